"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.claim = claim;
exports.contentHashesOf = contentHashesOf;
const stored_js_1 = require("../stored.js");
const decision_js_1 = require("./decision.js");
const ERASED = { found: 'erased', result: null };
const FIRST_ATTEMPT = {
    found: 'claimed',
    attempt: 1,
    deferrals: 0,
    ageMs: 0,
    reason: undefined,
    deferredFor: undefined,
};
function claim(known, command) {
    const { message, lease, letters } = command;
    const { job, now } = known;
    const { key } = lease;
    if (now === undefined) {
        const unlessErased = (0, decision_js_1.signsOfErasure)(message, letters);
        const { lettersAt, tombstones } = unlessErased;
        const needs = { key, lettersAt, tombstones, startedAt: command.takesOver };
        if (!known.isLikelyNew)
            return { needs };
        return { answer: FIRST_ATTEMPT, change: create(command, unlessErased), ifRefused: needs };
    }
    if (job)
        return claimKnown(known, job, command, now);
    if ((0, decision_js_1.hasErasedLetter)(known))
        return { answer: ERASED };
    if (!(0, decision_js_1.predatesErasure)(known, message))
        return { answer: FIRST_ATTEMPT, change: create(command) };
    const { consumer, version } = message;
    const event = { consumer, jobKey: key, event: 'erased' };
    return { answer: ERASED, change: { job: { after: (0, decision_js_1.erasedJob)(key, consumer, version) }, event } };
}
function create(command, unlessErased) {
    const { message, lease } = command;
    const { key } = lease;
    const after = {
        key,
        revision: 0,
        consumer: message.consumer,
        state: 'running',
        token: lease.token,
        attempts: 1,
        deferrals: 0,
        takeovers: 0,
        createdAt: stored_js_1.NOW,
        openedAt: stored_js_1.NOW,
        updatedAt: stored_js_1.NOW,
        dueAt: { afterMs: lease.leaseMs },
        reason: undefined,
        deadLetterId: undefined,
        result: undefined,
        message: messageOf(command),
    };
    return {
        job: { after },
        event: Object.assign((0, decision_js_1.eventOf)(command, key), { attempt: 1 }),
        unlessErased,
    };
}
function claimKnown(known, job, command, now) {
    const { state, attempts, takeovers, reason = '', deadLetterId } = job;
    if (state === 'erased' || (0, decision_js_1.predatesErasure)(known, command.message))
        return { answer: ERASED };
    if (state === 'running' && job.token === command.lease.token) {
        // The client has sent this claim again, after losing its reply.
        return { answer: claimed(job, now), change: (0, decision_js_1.confirm)(job) };
    }
    const conflict = findConflict(known, job, command);
    if (conflict)
        return conflict;
    if (state === 'completed')
        return { answer: { found: state, result: (0, decision_js_1.bytesOf)(job.result) } };
    if (state === 'dead-lettered' && deadLetterId !== undefined) {
        return { answer: { found: state, reason, deadLetterId } };
    }
    // What is left of a dead-lettered job has lost its letter to `prune`, and so starts afresh.
    const found = state === 'waiting' ? state : 'running';
    const unavailable = {
        found,
        dueInMs: Math.ceil(job.dueAt - now),
        attempts,
        takeovers,
    };
    const isFree = state !== 'running' || (command.takesOver && !mayStillRun(known, job, command, now));
    if (job.dueAt > now || !isFree)
        return { answer: unavailable };
    return { ...takeOver(job, command, now), ifLocked: unavailable };
}
/** A lease from before a restart could not be renewed, so its holder gets one more lease's time. */
function mayStillRun({ startedAt }, job, { lease }, now) {
    return startedAt !== undefined && job.updatedAt < startedAt && now < startedAt + lease.leaseMs;
}
function findConflict(known, job, command) {
    const { contract, type, version, contentHashes } = job.message;
    const { contentHash, comparableHash, spelledComparableHash = comparableHash } = command;
    const hasSameContent = [contentHash, comparableHash, spelledComparableHash].some((hash) => contentHashes.includes(hash));
    const isOurs = (name) => name === command.contract || command.formerNames?.includes(name);
    const otherContract = contract === undefined || isOurs(contract) ? undefined : contract;
    const isOtherType = type !== undefined && (command.jobType ?? type) !== type;
    const conflict = { answer: { found: 'conflict', otherContract, isOtherType } };
    const isComparable = !command.ignoresConflicts && version === command.message.version;
    if (isOtherType || (isComparable && !hasSameContent))
        return conflict;
    if (otherContract === undefined)
        return undefined;
    if (!(0, stored_js_1.isUnfinished)(job) || !hasSameContent)
        return conflict;
    // While a rename is deployed, old workers meet the new name. That is not risked once the job has
    // steps, which another contract's job would take for its own.
    return (0, decision_js_1.lacks)(known, { steps: true }) ?? (known.steps?.size ? conflict : undefined);
}
function takeOver(job, command, now) {
    const hasExpired = job.state === 'running';
    const startsAfresh = job.state === 'dead-lettered';
    const changes = {
        state: 'running',
        token: command.lease.token,
        attempts: job.attempts + 1,
        takeovers: job.takeovers + Number(hasExpired),
        reason: hasExpired ? 'LEASE_EXPIRED' : undefined,
        openedAt: startsAfresh ? now : job.openedAt,
        deadLetterId: undefined,
        message: updated(job.message, messageOf(command)),
    };
    const revised = (0, decision_js_1.revise)(job, { ...changes, dueAt: { afterMs: command.lease.leaseMs } });
    const event = { ...(0, decision_js_1.eventOf)(command, job.key), attempt: changes.attempts, reason: changes.reason };
    const deferredFor = job.state === 'waiting' ? job.reason : undefined;
    const answer = { ...claimed({ ...job, ...changes }, now), deferredFor };
    return { answer, change: { job: revised, event } };
}
function claimed({ attempts, deferrals, openedAt, reason }, now) {
    const ageMs = now - openedAt;
    return {
        ...FIRST_ATTEMPT,
        attempt: attempts,
        deferrals,
        ageMs,
        reason: reason,
    };
}
function messageOf(command) {
    const { message, contract, jobType: type, contentHash, comparableHash } = command;
    const { version, identifiers, subjectHashes } = message;
    const contentHashes = contentHashesOf(contentHash, comparableHash);
    return {
        contract,
        type,
        version,
        contentHashes,
        subjectHashes: subjectHashes,
        identifiers,
    };
}
function contentHashesOf(content, comparable) {
    return content === comparable ? [content] : [content, comparable];
}
/** A job stays its earlier subjects' too, since its steps may hold their data. */
function updated(known, latest) {
    const { contract, version, contentHashes } = latest;
    const type = latest.type ?? known.type;
    const subjectHashes = [...new Set([...known.subjectHashes, ...latest.subjectHashes])];
    const isSame = contract === known.contract &&
        type === known.type &&
        version === known.version &&
        contentHashes.join() === known.contentHashes.join() &&
        subjectHashes.length === known.subjectHashes.length;
    return isSame ? known : { ...known, contract, type, version, contentHashes, subjectHashes };
}
