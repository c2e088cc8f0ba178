"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.renew = renew;
exports.settle = settle;
exports.findCommit = findCommit;
exports.note = note;
const stored_js_1 = require("../stored.js");
const decision_js_1 = require("./decision.js");
/** A renewal that arrives after the attempt has ended must not undo its backoff. */
function renew(known, { lease }) {
    const job = (0, decision_js_1.jobUnder)(known, lease);
    if (job?.state !== 'running')
        return (0, decision_js_1.lacksJob)(known, lease.key) ?? { answer: job !== undefined };
    return { answer: true, change: { job: (0, decision_js_1.revise)(job, { dueAt: { afterMs: lease.leaseMs } }) } };
}
/** It answers whether the attempt has ended so. It may be repeated after a lost reply. */
function settle(known, command) {
    const job = (0, decision_js_1.jobUnder)(known, command.lease);
    if (!job)
        return (0, decision_js_1.lacksJob)(known, command.lease.key) ?? { answer: false };
    const changes = ending(job, command);
    if (job.state === 'running') {
        return {
            answer: true,
            change: { job: (0, decision_js_1.revise)(job, changes), event: (0, decision_js_1.eventOf)(command, job.key) },
        };
    }
    const isRepeated = job.state === changes.state && !('isInTransaction' in command);
    return isRepeated ? { answer: true, change: (0, decision_js_1.confirm)(job) } : { answer: false };
}
function ending(job, command) {
    if (command.type === 'complete') {
        const reason = command.error && 'RESULT_NOT_STORED';
        return { state: 'completed', reason, dueAt: stored_js_1.NOW, result: (0, decision_js_1.textOf)(command.result) };
    }
    const dueAt = { afterMs: Math.ceil(command.delayMs) };
    if (command.type === 'retry')
        return { state: 'waiting', reason: undefined, dueAt };
    const refund = { attempts: job.attempts - 1, deferrals: job.deferrals + 1 };
    return { state: 'waiting', reason: command.reason, dueAt, ...refund };
}
/** A transaction that is still open has the job locked, so a write that lands shows that none is. */
function findCommit(known, { lease }) {
    const job = (0, decision_js_1.jobUnder)(known, lease);
    if (!job)
        return (0, decision_js_1.lacksJob)(known, lease.key) ?? { answer: 'lease-lost' };
    if (job.state === 'completed')
        return { answer: 'committed', change: (0, decision_js_1.confirm)(job) };
    return { answer: 'rolled-back', change: { job: (0, decision_js_1.revise)(job, {}) }, ifLocked: 'open' };
}
/**
 * It answers whether the outcome still stands. A message is acknowledged only on this write: what
 * was merely read may not have reached a standby, and a failover would then lose the job.
 */
function note(known, command) {
    const { key, subjectHashes } = command.message;
    const { job } = known;
    const isErased = command.reason === 'ERASED';
    if (!job)
        return (key ? (0, decision_js_1.lacksJob)(known, key) : undefined) ?? { answer: isErased };
    const { state } = job;
    const expected = { duplicate: 'completed', 'dead-lettered': 'dead-lettered', deferred: state };
    if (!isErased && state !== expected[command.status] && state !== 'erased')
        return { answer: false };
    // A broker's message id may be made from the subject's, so it is kept only where erasure looks.
    const isErasable = !isErased &&
        state !== 'erased' &&
        subjectHashes.every((it) => job.message.subjectHashes.includes(it));
    const event = {
        ...(0, decision_js_1.eventOf)(command, job.key),
        deadLetterId: state === 'dead-lettered' ? job.deadLetterId : undefined,
        ...(!isErasable && { messageId: undefined }),
    };
    return { answer: true, change: { job: { before: job }, event } };
}
