'use strict';

var boundary = require('./boundary.js');
var basics = require('./basics.js');
var node_util = require('node:util');
var types = require('node:util/types');
var transport = require('./transport.js');
var crypto = require('node:crypto');
var node_buffer = require('node:buffer');
var promises = require('node:fs/promises');

/** The most characters of a message id or a job type that a store keeps. */
const MAX_LABEL_LENGTH = 256;
/**
 * Truncates a label without splitting a surrogate pair. Half a character would not survive a round
 * trip through a URL or a terminal.
 */
function asLabel(text) {
    return text?.slice(0, MAX_LABEL_LENGTH).replace(/\p{Cs}$/u, '');
}
/** A claim's entry has no attempt or reason, because only the store's answer gives them. */
function auditEntryOf(command) {
    switch (command.type) {
        case 'claim':
            return { event: 'claimed' };
        case 'complete': {
            const { attempt, error } = command;
            return { event: 'completed', attempt, reason: error && 'RESULT_NOT_STORED', error };
        }
        case 'retry': {
            const { attempt, delayMs, error } = command;
            return { event: 'retry', attempt, delayMs, error };
        }
        case 'deadLetter': {
            const { attempt, reason, error, letter } = command;
            const paths = letter.issues?.map((issue) => issue.path);
            return { event: 'dead-lettered', attempt, reason, error, paths };
        }
        default: {
            const { attempt, reason, delayMs, error } = command;
            const event = command.type === 'note' ? command.status : 'deferred';
            return { event, attempt, reason, delayMs, error };
        }
    }
}
/**
 * Escapes a name that holds a NUL or a lone surrogate, which a database's text type may not be able
 * to store. The name can then be compared with its stored form.
 */
function asStoredName(name) {
    return /[\0\p{Cs}]/u.test(name) ? JSON.stringify(name).slice(1, -1) : name;
}

const NOW = { afterMs: 0 };
function timeOf(time, now) {
    return typeof time === 'number' ? time : now + time.afterMs;
}
/** Whether a job is running or waiting. */
function isUnfinished({ state }) {
    return state === 'running' || state === 'waiting';
}
function isUncertain(step) {
    return step.finishedAt === undefined && step.openCalls.length > 0;
}
/** Every write copies its job twice. Naming each member is several times as fast as a spread. */
function copyOfJob(job) {
    return {
        key: job.key,
        revision: job.revision,
        consumer: job.consumer,
        state: job.state,
        token: job.token,
        attempts: job.attempts,
        deferrals: job.deferrals,
        takeovers: job.takeovers,
        createdAt: job.createdAt,
        openedAt: job.openedAt,
        updatedAt: job.updatedAt,
        dueAt: job.dueAt,
        reason: job.reason,
        deadLetterId: job.deadLetterId,
        result: job.result,
        message: job.message,
    };
}
/** Returns a job as it is once written at `now`, with its relative times made absolute. */
function jobAt(job, now) {
    const copy = copyOfJob(job);
    copy.createdAt = timeOf(job.createdAt, now);
    copy.openedAt = timeOf(job.openedAt, now);
    copy.updatedAt = timeOf(job.updatedAt, now);
    copy.dueAt = timeOf(job.dueAt, now);
    return copy;
}
/** Returns a step as it is once written at `now`, with its relative times made absolute. */
function stepAt(step, now) {
    const finishedAt = step.finishedAt === undefined ? undefined : timeOf(step.finishedAt, now);
    return basics.extended(step, { startedAt: timeOf(step.startedAt, now), finishedAt });
}
/** Returns a dead letter as it is once written at `now`, with its relative time made absolute. */
function letterAt(letter, now) {
    return { ...letter, lastSeenAt: timeOf(letter.lastSeenAt, now) };
}
/** Returns a shallow copy of the record without its undefined members. */
function compact(record) {
    const members = Object.entries(record).filter(([, value]) => value !== undefined);
    return Object.fromEntries(members);
}
/** Whether a job is unfinished, and no worker holds it. */
function isUnattended({ state, dueAt }, now) {
    return state === 'waiting' || (state === 'running' && dueAt <= now);
}
/** Whether a relay wrote this letter, for a message that no consumer has seen. */
function isFromOutbox({ error, reason }) {
    return error === undefined && (reason === 'BROKER_REJECTED' || reason === 'TOO_LARGE_FOR_BROKER');
}

const NOTHING_KNOWN = { wanted: {} };
/** Returns a request to read `wanted`, or undefined if all of it has been read. */
function lacks(known, wanted) {
    const isRead = ([part, value]) => {
        const asked = known.wanted[part];
        return !value || (typeof value === 'string' ? asked === value : Boolean(asked));
    };
    return Object.entries(wanted).every(isRead) ? undefined : { needs: wanted };
}
/** Like `lacks`, for one job. It is faster when the job is already known. */
function lacksJob(known, key, steps = false) {
    return known.job && (known.steps || !steps) ? undefined : lacks(known, { key, steps });
}
/** Returns the job if it still has this lease's token. */
function jobUnder({ job }, { token }) {
    return job?.token === token ? job : undefined;
}
function revise(job, changes) {
    const after = copyOfJob(job);
    after.updatedAt = NOW;
    return { before: job, after: Object.assign(after, changes) };
}
/**
 * A change that writes nothing new. The store still commits it, which makes sure that the records
 * read before it are durable too.
 */
function confirm(job) {
    return { job: { before: job } };
}
const NO_MESSAGE = { contentHashes: [], subjectHashes: [], identifiers: {} };
/** The record left in place of an erased job. It stops a later copy of the message from running. */
function erasedJob(key, consumer, version) {
    const counts = { revision: 0, attempts: 0, deferrals: 0, takeovers: 0 };
    const times = { createdAt: NOW, openedAt: NOW, updatedAt: NOW, dueAt: NOW };
    return {
        key,
        consumer,
        state: 'erased',
        ...counts,
        ...times,
        message: { ...NO_MESSAGE, version },
    };
}
/**
 * Returns the job that this dead letter ended. The letter of a conflicting message has a job's key
 * too, but did not end that job.
 */
function jobOfLetter({ job }, letter) {
    return job?.deadLetterId === letter.id && job.key === letter.jobKey ? job : undefined;
}
function eventOf(command, jobKey) {
    const { consumer, version, bytes, messageId } = command.message;
    const { event, attempt, reason, delayMs, error, paths } = auditEntryOf(command);
    return {
        consumer,
        jobKey,
        event,
        attempt,
        reason,
        delayMs,
        error,
        paths,
        version,
        bytes,
        messageId: asLabel(messageId),
    };
}
/** The dead letters and tombstones to read, to learn whether a message has been erased. */
function signsOfErasure(message, lettersAt) {
    const isDated = message.publishedAt !== undefined && message.subjectHashes.length > 0;
    const ofSubjects = isDated ? message.subjectHashes.map(basics.tombstoneOf) : undefined;
    const { objectTombstone } = message;
    return { lettersAt, tombstones: objectTombstone ? [objectTombstone] : ofSubjects };
}
/** Whether the message was published before its subject was erased. */
function predatesErasure({ erasedAt }, message) {
    if (erasedAt === undefined)
        return false;
    return message.objectTombstone !== undefined || (message.publishedAt ?? Infinity) <= erasedAt;
}
function hasErasedLetter({ letters = [] }) {
    return letters.some(({ state }) => state === 'erased');
}
const textOf = (result) => result?.toString();
const bytesOf = (result) => result === undefined ? null : Buffer.from(result);

/** Why a corrected body was not sent. Its message holds no value from the payload. */
class CorrectionError extends Error {
    constructor(code, message) {
        super(message);
        this.code = code;
    }
}
boundary.shareAcrossCopies(CorrectionError, 'CorrectionError');
function jobIsBusy(id) {
    return new CorrectionError('KEY_TAKEN', `The job of dead letter ${id} is being worked on. Look at it again later.`);
}

// Works out which job a delivery belongs to. A consumer and a correction must get the same key.
class KeyError extends TypeError {
}
// A key that did not come from the body travels with a redrive as `jobKey`, in one of two forms.
/**
 * A job's key, followed by a short hash of its consumer's name. That mark lets another consumer of
 * the same message ignore the key, since each consumer has keys of its own.
 */
const CARRIED_KEY = /^([0-9a-f]{64})([0-9a-f]{16})$/;
/** The hash of an occurrence, for a message that was refused before it had a key. */
const CARRIED_OCCURRENCE = /^[0-9a-f]{64}$/;
/**
 * Caches each consumer's mark by name. A process has few consumers, so the cache needs no bound.
 */
const marks = new Map();
function markOf(consumer) {
    if (!marks.has(consumer))
        marks.set(consumer, basics.sha256(consumer).slice(0, 16));
    return marks.get(consumer);
}
function occurrenceOf({ occurrence, jobKey: carried }) {
    if (carried !== undefined && CARRIED_OCCURRENCE.test(carried))
        return carried;
    return occurrence === undefined ? undefined : basics.sha256(String(occurrence));
}
/** The `jobKey` that a redrive sends, for a key that did not come from the body. */
function keyToCarry(key, consumer) {
    return key + markOf(consumer);
}
function carriedKeyOf({ jobKey: carried = '' }, consumer) {
    const [, key, mark] = CARRIED_KEY.exec(carried) ?? [];
    return key && mark === markOf(consumer) ? key : undefined;
}
const ANONYMOUS = 'anonymous:';
/**
 * Makes an id for a message that came without one. A redelivery may get a different id, and would
 * then run as a separate job.
 */
const anonymousId = (clock) => ANONYMOUS + clock.uuid();
const isAnonymous = (publishId) => publishId?.startsWith(ANONYMOUS);
/**
 * Identifies one publish of a message. The enqueue time is included because a broker may reuse a
 * message id, as BullMQ does once a job is removed.
 */
function publishIdOf(delivery) {
    const { publishId, messageId, enqueuedAt, destination, control } = delivery;
    if (publishId)
        return String(publishId);
    if ((messageId ?? '') === '')
        return undefined;
    if (delivery.hasUniqueId)
        return String(messageId);
    return basics.sha256(control?.identity ?? JSON.stringify([destination, messageId, Number(enqueuedAt)]));
}
function isKeyless({ key }, { idempotencyKey }) {
    return !key && !idempotencyKey;
}
/** A redriven message is never anonymous, because every copy of it carries the job's key. */
function runsAnonymously(delivery, rule, contract) {
    if (!isKeyless(rule, contract) || !isAnonymous(delivery.publishId))
        return false;
    return carriedKeyOf(delivery, rule.name) === undefined;
}
function keyOf(delivery, rule, message) {
    const key = keyIfWhole(delivery, rule, message);
    if (key === undefined)
        throw new KeyError('The message lacks a field of its idempotency key.');
    return key;
}
/** A missing field is no error here: in a storm of bad messages, one for each would be slow. */
function keyIfWhole(delivery, rule, message) {
    const carried = carriedKeyOf(delivery, rule.name);
    if (carried)
        return carried;
    const { identity, contract } = message;
    if (isKeyless(rule, contract)) {
        const publishId = publishIdOf(delivery);
        if (publishId !== undefined)
            return hashed([publishId], delivery, rule);
        throw new KeyError('The job has no key, and its message has no id.');
    }
    if (!rule.key) {
        return boundary.hasWholeKey(identity, contract) ? hashed(identity.key, delivery, rule) : undefined;
    }
    try {
        // `key` gets the message as it was sent, so that changing a transform or an upgrade changes no
        // key.
        const values = rule.key(asSent(message), delivery);
        if (!Array.isArray(values) || values.length === 0)
            throw new TypeError('`key` did not return a non-empty array.');
        return hashed(values, delivery, rule);
    }
    catch (cause) {
        if (cause instanceof KeyError)
            throw cause;
        throw new KeyError('`key` must return one or more JSON values.', { cause });
    }
}
function asSent({ body, contract }) {
    if (boundary.bindingOf(contract).settings.bigIntegers)
        return boundary.decodeForConsume(body, boundary.anyPayload);
    return JSON.parse(new TextDecoder().decode(body));
}
/** The key of a refused message, or undefined if part of it is missing or invalid. */
function keyOfRefused(delivery, rule, message) {
    try {
        return keyIfWhole(delivery, rule, message);
    }
    catch {
        return undefined;
    }
}
/**
 * The key that a release before 0.3.0 gave this job, which hashed dates as the message spelled
 * them. Undefined if that is the same as the current key.
 */
function spelledKeyOf(delivery, rule, { spelledKey, key }) {
    if (!spelledKey || rule.key || carriedKeyOf(delivery, rule.name))
        return undefined;
    const isSame = JSON.stringify(spelledKey) === JSON.stringify(key);
    return isSame ? undefined : hashed(spelledKey, delivery, rule);
}
function hashed(values, delivery, { name }) {
    const occurrence = occurrenceOf(delivery);
    // Otherwise all messages with a blank key would be one job, and only the first would run.
    if (occurrence === undefined && values.every((value) => value === null || value === '')) {
        throw new KeyError("The job's key is null or empty, so it does not tell one job from another.");
    }
    return basics.jobKey(name, values.concat(occurrence ?? []));
}

/** How much of a dead letter's body is stored. */
const MAX_KEPT_BYTES = 16 * 1024 * 1024;

// Stores a message that is too large for its broker, and fetches it again by its pointer.
const STORE_HOME = 'store';
/**
 * The name of an object that we stored: a UUID, and the hash of the body. The hash is part of the
 * name because other clients refuse a pointer that has an extra member.
 */
const OWN_NAME = /[0-9a-f]{32}\.([0-9a-f]{64})/;
/** An S3 key has up to 1,024 bytes, which JSON may escape. */
const MOST_POINTER_BYTES = 8_192;
class Offloader {
    #records;
    constructor(home, records, thresholdBytes = Infinity) {
        if (thresholdBytes !== Infinity)
            boundary.wholeNumber(thresholdBytes, 'thresholdBytes', 0);
        [this.home, this.#records, this.thresholdBytes] = [home, records, thresholdBytes];
    }
    /**
     * Stores a message, and resolves to its pointer. The record is written first, so that a crash
     * leaves no object without a record. Calls with the same `id` and body share one object.
     */
    async put(body, subjectHashes, delayMs, id) {
        const { home } = this;
        const name = `${basics.sha256(id ?? crypto.randomUUID()).slice(0, 32)}.${basics.sha256(body)}`;
        const record = { name, home: home.id, subjectHashes, data: home.write ? undefined : body };
        await this.#records?.add(record, delayMs);
        if (home.write) {
            await home.write(name, body);
            // An erasure may have removed the record during the upload.
            await this.#records?.add(record, delayMs);
        }
        // An earlier call may have added the record, which is then needed from now on too.
        if (id !== undefined)
            await this.#records?.keep([name], delayMs);
        return boundary.encodeForPublish([home.pointerClasses[0], home.addressOf(name)], boundary.anyJson);
    }
    /** Returns the address in a pointer, or undefined if the body is not a pointer. */
    addressIn(body) {
        const { pointerClasses } = this.home;
        if (body.length > MOST_POINTER_BYTES)
            return undefined;
        if (!pointerClasses.some((name) => body.includes(name)))
            return undefined;
        const read = boundary.tryDecodeForConsume(body, boundary.anyJson);
        const [first, address] = read.ok && Array.isArray(read.value) ? read.value : [];
        return pointerClasses.includes(first) ? Object(address) : undefined;
    }
    /**
     * Rejects with a TerminalError if the pointer or its object is at fault. Any other error is an
     * outage.
     */
    async fetch(address, mostBytes) {
        const { home } = this;
        const fault = (reason, message) => new basics.TerminalError(reason, { message });
        const name = home.nameAt(address);
        if (name === undefined) {
            throw fault('OFFLOAD_FOREIGN', `The pointer leads outside ${home.id}, and was not followed.`);
        }
        const body = await home.read(name, mostBytes);
        if (!body)
            throw fault('OFFLOAD_MISSING', `The pointer's object is not in ${home.id}.`);
        if (body.length > mostBytes) {
            throw fault('MESSAGE_TOO_LARGE', `The pointer's object has more than ${mostBytes} bytes.`);
        }
        const hash = OWN_NAME.exec(name)?.[1];
        if (hash === undefined || hash === basics.sha256(body))
            return body;
        throw fault('OFFLOAD_ALTERED', "The pointer's object is not the one that was stored.");
    }
    async keep(pointer, forMs) {
        const names = ownNameIn(pointer);
        if (names.length > 0)
            await this.#records?.keep(names, forMs);
    }
}
const ownNameIn = (pointer) => OWN_NAME.exec(pointer?.toString('latin1') ?? '')?.slice(0, 1) ?? [];
function offloaderOf(offload) {
    if (offload === undefined)
        return undefined;
    if (offload?.['~offload'])
        return offload['~offload'];
    throw new TypeError('offload must come from s3Offload() or storeOffload().');
}
function offloadRecordsOf(store) {
    boundary.checkStore(store);
    return Object(store)['~adapter']?.offloads;
}

// Lets concurrent calls share one round trip, and therefore one commit. A batch holds the calls
// that arrived while earlier batches were in flight, so a call that is alone is sent at once.
/**
 * Two batches may be in flight, so that a call need not wait for the previous batch's reply. A full
 * batch is sent however many are in flight.
 */
const MOST_BATCHES_IN_FLIGHT = 2;
/** How long calls wait for slow batches, whose connections may have gone silent. */
const LONGEST_WAIT_MS = 25;
class Batches {
    #batching;
    #waiting = [];
    /**
     * Counts the batches in flight. It is replaced by a new counter when those batches are too slow
     * to wait for. A Set would not do, because its outgrown hash tables would keep every batch alive.
     */
    #inFlight = { count: 0 };
    #isScheduled = false;
    #cancelTimer;
    constructor(batching) {
        this.#batching = batching;
    }
    send(item) {
        const { most, send, isLarge } = this.#batching;
        if (most === 1 || isLarge?.(item))
            return send([item]).then(([answer]) => answer);
        return new Promise((resolve, reject) => {
            this.#waiting.push({ item, resolve, reject });
            this.#schedule();
        });
    }
    /**
     * Sends only after the pending promise callbacks have run. The jobs that one batch has answered
     * then all make their next call in time for the same batch.
     */
    #schedule() {
        if (this.#isScheduled)
            return;
        this.#isScheduled = true;
        process.nextTick(() => {
            this.#isScheduled = false;
            this.#sendReadyBatches();
        });
    }
    #sendReadyBatches() {
        while (this.#waiting.length >= this.#batching.most)
            void this.#sendBatch();
        if (this.#waiting.length > 0 && this.#inFlight.count < MOST_BATCHES_IN_FLIGHT) {
            void this.#sendBatch();
        }
        if (this.#waiting.length === 0)
            return;
        this.#cancelTimer ??= boundary.systemClock.setTimer(LONGEST_WAIT_MS, () => {
            this.#inFlight = { count: 0 };
            this.#sendReadyBatches();
        });
    }
    async #sendBatch() {
        this.#cancelTimer?.();
        this.#cancelTimer = undefined;
        const batch = this.#takeBatch();
        const inFlight = this.#inFlight;
        inFlight.count++;
        try {
            const answers = await this.#batching.send(batch.map(({ item }) => item));
            for (let at = 0; at < batch.length; at++)
                batch[at].resolve(answers[at]);
        }
        catch (error) {
            for (const { reject } of batch)
                reject(error);
        }
        inFlight.count--;
        if (this.#waiting.length > 0)
            this.#schedule();
    }
    #takeBatch() {
        const { most, namesOf } = this.#batching;
        const first = this.#waiting.splice(0, most);
        if (!namesOf || first.length === 1)
            return first;
        const taken = new Set();
        const batch = [];
        const later = [];
        for (const waiting of first) {
            const count = taken.size;
            const names = namesOf(waiting.item);
            for (const name of names)
                taken.add(name);
            (taken.size === count + names.length ? batch : later).push(waiting);
        }
        this.#waiting.unshift(...later);
        return batch;
    }
}

/** A renewal that arrives after the attempt has ended must not undo its backoff. */
function renew(known, { lease }) {
    const job = jobUnder(known, lease);
    if (job?.state !== 'running')
        return lacksJob(known, lease.key) ?? { answer: job !== undefined };
    return { answer: true, change: { job: revise(job, { dueAt: { afterMs: lease.leaseMs } }) } };
}
/**
 * Ends an attempt, and answers whether the attempt has ended as the command says. The command may
 * be repeated after a lost reply.
 */
function settle(known, command) {
    const job = jobUnder(known, command.lease);
    if (!job)
        return lacksJob(known, command.lease.key) ?? { answer: false };
    const changes = ending(job, command);
    if (job.state === 'running') {
        return {
            answer: true,
            change: { job: revise(job, changes), event: eventOf(command, job.key) },
        };
    }
    const isRepeated = job.state === changes.state && !('isInTransaction' in command);
    return isRepeated ? { answer: true, change: confirm(job) } : { answer: false };
}
function ending(job, command) {
    if (command.type === 'complete') {
        const reason = command.error && 'RESULT_NOT_STORED';
        return { state: 'completed', reason, dueAt: NOW, result: textOf(command.result) };
    }
    const dueAt = { afterMs: Math.ceil(command.delayMs) };
    if (command.type === 'retry')
        return { state: 'waiting', reason: undefined, dueAt };
    // `deferrals` lengthens later waits, which a wait of the handler's own choosing must not do.
    const deferrals = job.deferrals + (command.reason === 'SNOOZED' ? 0 : 1);
    const refund = { attempts: job.attempts - 1, deferrals };
    return { state: 'waiting', reason: command.reason, dueAt, ...refund };
}
/**
 * An open transaction keeps the job locked. So if a write to the job succeeds, the caller's
 * transaction has ended.
 */
function findCommit(known, { lease }) {
    const job = jobUnder(known, lease);
    if (!job)
        return lacksJob(known, lease.key) ?? { answer: 'lease-lost' };
    if (job.state === 'completed')
        return { answer: 'committed', change: confirm(job) };
    return { answer: 'rolled-back', change: { job: revise(job, {}) }, ifLocked: 'open' };
}
/**
 * Records a delivery that changed nothing, and answers whether its outcome is still true. The
 * message is acknowledged only after this write. A record that was merely read may not have reached
 * a standby yet, and a failover would then lose the job.
 */
function note(known, command) {
    const { key, subjectHashes } = command.message;
    const { job } = known;
    const isErased = command.reason === 'ERASED';
    if (!job)
        return (key ? lacksJob(known, key) : undefined) ?? { answer: isErased };
    const { state } = job;
    const expected = { duplicate: 'completed', 'dead-lettered': 'dead-lettered', deferred: state };
    if (!isErased && state !== expected[command.status] && state !== 'erased')
        return { answer: false };
    // A broker's message id may contain the subject's id, so it is kept only where erasure will find
    // it.
    const isErasable = !isErased &&
        state !== 'erased' &&
        subjectHashes.every((it) => job.message.subjectHashes.includes(it));
    const event = {
        ...eventOf(command, job.key),
        deadLetterId: state === 'dead-lettered' ? job.deadLetterId : undefined,
        ...(!isErasable && { messageId: undefined }),
    };
    return { answer: true, change: { job: { before: job }, event } };
}

// Whether a message is of the same kind as the job that is stored under its key.
function kindOf({ name, formerNames }, jobType) {
    return { contract: asStoredName(name), formerNames, jobType: jobType && asStoredName(jobType) };
}
function compareKinds({ message: { contract, type } }, kind) {
    const isFormer = (name) => kind.formerNames?.includes(name);
    const isOurs = (name) => name === kind.contract || isFormer(name);
    const otherContract = contract === undefined || isOurs(contract) ? undefined : contract;
    // In a catalog a contract is named by its type, so a rename of one is a rename of both.
    const isRenamed = type !== undefined && isFormer(type) && kind.jobType === kind.contract;
    const isOtherType = type !== undefined && (kind.jobType ?? type) !== type && !isRenamed;
    return { otherContract, isOtherType };
}
function isOfKind(job, kind) {
    const { otherContract, isOtherType } = compareKinds(job, kind);
    return otherContract === undefined && !isOtherType;
}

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
        const unlessErased = signsOfErasure(message, letters);
        const { lettersAt, tombstones } = unlessErased;
        const needs = { key, lettersAt, tombstones, startedAt: command.takesOver };
        if (!known.isLikelyNew)
            return { needs };
        return { answer: FIRST_ATTEMPT, change: create(command, unlessErased), ifRefused: needs };
    }
    if (job)
        return claimExisting(known, job, command, now);
    if (hasErasedLetter(known))
        return { answer: ERASED };
    if (!predatesErasure(known, message))
        return { answer: FIRST_ATTEMPT, change: create(command) };
    const { consumer, version } = message;
    const event = { consumer, jobKey: key, event: 'erased' };
    return { answer: ERASED, change: { job: { after: erasedJob(key, consumer, version) }, event } };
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
        createdAt: NOW,
        openedAt: NOW,
        updatedAt: NOW,
        dueAt: { afterMs: lease.leaseMs },
        reason: undefined,
        deadLetterId: undefined,
        result: undefined,
        message: messageOf(command),
    };
    return {
        job: { after },
        event: Object.assign(eventOf(command, key), { attempt: 1 }),
        unlessErased,
    };
}
function claimExisting(known, job, command, now) {
    const { state, attempts, takeovers, reason = '', deadLetterId } = job;
    if (state === 'erased' || predatesErasure(known, command.message))
        return { answer: ERASED };
    if (state === 'running' && job.token === command.lease.token) {
        // The client has sent this claim again, after losing its reply.
        return { answer: claimed(job, now), change: confirm(job) };
    }
    const conflict = findConflict(known, job, command);
    if (conflict)
        return conflict;
    if (state === 'completed')
        return { answer: { found: state, result: bytesOf(job.result) } };
    if (state === 'dead-lettered' && deadLetterId !== undefined) {
        return {
            answer: { found: state, reason, deadLetterId, isSameMessage: isSameMessage(job, command) },
        };
    }
    // A job that is still dead-lettered here has lost its letter to `prune`, and so starts afresh.
    const found = state === 'waiting' ? state : 'running';
    const unavailable = {
        found,
        dueInMs: Math.ceil(job.dueAt - now),
        attempts,
        takeovers,
        isSameMessage: isSameMessage(job, command),
    };
    const isFree = state !== 'running' || (command.takesOver && !mayStillRun(known, job, command, now));
    // A copy must not shorten the wait. But the very message that was delayed has most likely been
    // released on purpose, as by BullMQ's `promote`.
    const isDue = job.dueAt <= now || (state === 'waiting' && unavailable.isSameMessage);
    if (!isDue || !isFree)
        return { answer: unavailable };
    return { ...takeOver(job, command, now), ifLocked: unavailable };
}
const wasSnoozed = ({ state, reason }) => state === 'waiting' && reason === 'SNOOZED';
function isSameMessage({ message }, { origin }) {
    return origin !== undefined && origin === message.origin;
}
/**
 * No lease can be renewed while the database restarts. So the holder of a lease from before the
 * restart gets one more `leaseMs` before its job is taken over.
 */
function mayStillRun({ startedAt }, job, { lease }, now) {
    return startedAt !== undefined && job.updatedAt < startedAt && now < startedAt + lease.leaseMs;
}
function findConflict(known, job, command) {
    const { version, contentHashes } = job.message;
    const { contentHash, comparableHash, spelledComparableHash = comparableHash } = command;
    // A message never conflicts with itself, even if its handler has edited it.
    const hasSameContent = isSameMessage(job, command) ||
        [contentHash, comparableHash, spelledComparableHash].some((it) => contentHashes.includes(it));
    const { otherContract, isOtherType } = compareKinds(job, command);
    const conflict = { answer: { found: 'conflict', otherContract, isOtherType } };
    const isSameVersion = version === command.message.version || (version === undefined && command.lacksVersion);
    const isComparable = !command.ignoresConflicts && isSameVersion;
    if (isOtherType || (isComparable && !hasSameContent))
        return conflict;
    if (otherContract === undefined)
        return undefined;
    if (!isUnfinished(job) || !hasSameContent)
        return conflict;
    // While a contract's rename is being deployed, old workers meet jobs under the new name, so the
    // claim is allowed. It is refused once the job has steps, because a job that really belongs to
    // another contract would take those steps for its own.
    return lacks(known, { steps: true }) ?? (known.steps?.size ? conflict : undefined);
}
function takeOver(job, command, now) {
    const hasExpired = job.state === 'running';
    // The time that a job spends snoozed does not count toward `retry.maxAgeMs`.
    const startsAfresh = job.state === 'dead-lettered' || wasSnoozed(job);
    const changes = {
        state: 'running',
        token: command.lease.token,
        attempts: job.attempts + 1,
        takeovers: job.takeovers + Number(hasExpired),
        reason: hasExpired ? 'LEASE_EXPIRED' : undefined,
        openedAt: startsAfresh ? now : job.openedAt,
        deadLetterId: undefined,
        message: mergeMessages(job.message, messageOf(command)),
    };
    const revised = revise(job, { ...changes, dueAt: { afterMs: command.lease.leaseMs } });
    const event = { ...eventOf(command, job.key), attempt: changes.attempts, reason: changes.reason };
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
    const { message, contract, jobType: type, contentHash, comparableHash, origin } = command;
    const { version, identifiers, subjectHashes } = message;
    const contentHashes = contentHashesOf(contentHash, comparableHash);
    return {
        contract,
        type,
        version,
        contentHashes,
        origin,
        subjectHashes,
        identifiers,
    };
}
function contentHashesOf(content, comparable) {
    return content === comparable ? [content] : [content, comparable];
}
/** A job keeps its earlier subjects too, since its steps may hold their data. */
function mergeMessages(known, latest) {
    const { contract, version, origin } = latest;
    // A handler may have edited its message. Copies still have the content that was published.
    const isEdited = origin !== undefined && origin === known.origin && version === known.version;
    const { contentHashes } = isEdited ? known : latest;
    const type = latest.type ?? known.type;
    const subjectHashes = [...new Set([...known.subjectHashes, ...latest.subjectHashes])];
    const isSame = contract === known.contract &&
        type === known.type &&
        version === known.version &&
        origin === known.origin &&
        contentHashes.join() === known.contentHashes.join() &&
        subjectHashes.length === known.subjectHashes.length;
    return isSame
        ? known
        : { ...known, contract, type, version, contentHashes, origin, subjectHashes };
}

// How a message becomes a dead letter.
/** A dead letter's members as erasure leaves them. Erasure also removes the letter's content. */
const IMPERSONAL = {
    isOwnerless: false,
    isCorrected: false,
    isUncertain: false,
    subjectHashes: [],
    identifiers: {},
    messageId: undefined,
    type: undefined,
    resend: undefined,
};
/** The answer is undefined if the job is another attempt's. */
function deadLetter$1(known, command) {
    const { message, lease, letters } = command;
    const key = message.key && message.key;
    const wanted = {
        key,
        steps: Boolean(lease ?? jobOfRefused(known, command)),
        newLetter: true,
        ...signsOfErasure(message, letters),
    };
    return (lacks(known, wanted) ??
        (lease ? deadLetterJob(known, command, lease) : deadLetterMessage(known, command)));
}
/** Returns the unfinished job that a refused message began, while its contract still took it. */
function jobOfRefused({ job }, { refused }) {
    if (!job || !refused || !isUnfinished(job))
        return undefined;
    const hasSameContent = job.message.contentHashes[0] === refused.contentHash;
    return (hasSameContent && isOfKind(job, refused)) || isSameMessage(job, refused)
        ? job
        : undefined;
}
const hasUncertainStep = ({ steps }) => [...(steps?.values() ?? [])].some(isUncertain);
/**
 * Dead-letters a job that ran. Its letter is opened and reported as new, whatever an operator did
 * with the letter of an earlier failure.
 */
function deadLetterJob(known, command, lease) {
    const job = jobUnder(known, lease);
    if (job?.state === 'dead-lettered' && job.deadLetterId !== undefined) {
        return { answer: { id: job.deadLetterId, isNew: true }, change: confirm(job) };
    }
    if (job?.state !== 'running')
        return { answer: undefined };
    const { before, after } = withDeliveryCounted(known, command);
    const { id: deadLetterId, reason } = after;
    const opened = basics.extended(after, { state: 'open', jobKey: job.key });
    const letter = withMessage(before, opened, command, hasUncertainStep(known));
    // Without an attempt, the handler did not run.
    const attempts = job.attempts - Number(command.attempt === undefined);
    const { contentHashes } = command;
    const isEdited = contentHashes && contentHashes[0] !== job.message.contentHashes[0];
    const edited = isEdited && { message: { ...job.message, contentHashes } };
    const ending = { state: 'dead-lettered', reason, deadLetterId, attempts, dueAt: NOW };
    const ended = revise(job, { ...ending, ...edited });
    const event = Object.assign(eventOf(command, job.key), { deadLetterId });
    return { answer: { id: deadLetterId, isNew: true }, change: { job: ended, letter, event } };
}
/**
 * Dead-letters a message that has not been claimed, and any job that it began. The same message
 * reopens a letter that was redriven, but not one that was discarded or erased. A copy of an erased
 * job leaves an erased letter.
 */
function deadLetterMessage(known, command) {
    const { job, now = 0 } = known;
    const begun = jobOfRefused(known, command);
    if (begun?.state === 'running' && begun.dueAt > now)
        return { answer: undefined };
    const isUncertain = begun !== undefined && hasUncertainStep(known);
    const { before, after } = withDeliveryCounted(known, command);
    const isErased = job?.state === 'erased' || hasErasedLetter(known) || predatesErasure(known, command.message);
    let letter = { before, after };
    if (!before) {
        letter = isErased
            ? { after: { ...after, state: 'erased' } }
            : withMessage(before, after, command, isUncertain);
    }
    else if (before.state === 'open' || before.state === 'redriven') {
        const resend = before.isCorrected ? before.resend : command.letter.resend;
        const ofJob = begun && { jobKey: begun.key, isUncertain };
        letter = { before, after: { ...after, state: 'open', resend, ...ofJob } };
    }
    const state = letter.after?.state;
    const event = {
        ...eventOf(command, known.wanted.key),
        deadLetterId: after.id,
        ...(state !== 'open' && { messageId: undefined }),
    };
    const ending = { state: 'dead-lettered', reason: after.reason, deadLetterId: after.id };
    // Under a closed letter nobody would see that the job is unfinished, so it stays overdue.
    const ended = begun && state === 'open' && { job: revise(begun, { ...ending, dueAt: NOW }) };
    return {
        answer: { id: after.id, isNew: state === 'open' && before?.state !== 'open' },
        change: { ...(ended || (job && confirm(job))), letter, event },
    };
}
/** Returns the message's letter with this delivery counted. */
function withDeliveryCounted(known, command) {
    const { message, reason, error } = command;
    const hash = command.letters.hashes[0];
    const { issues = [], hint, router } = command.letter;
    const before = known.letters?.find((it) => it.consumer === message.consumer && it.hash === hash && it.reason === reason);
    const deliveries = (before?.deliveries ?? 0) + 1;
    const delivery = { deliveries, lastSeenAt: NOW, error, issues, hint, router };
    const after = basics.extended(before ?? newLetter(known, command), delivery);
    return { before, after };
}
/** A new letter has no personal data yet. */
function newLetter(known, { message, reason, letters }) {
    const { id, createdAt } = known.newLetter;
    const { consumer, version, bytes } = message;
    const [hash, jobKey] = [letters.hashes[0], known.wanted.key];
    const letter = { id, createdAt, revision: 0, consumer, hash, reason, jobKey, version, bytes };
    return Object.assign(letter, { state: 'open' }, IMPERSONAL);
}
function withMessage(before, letter, { message, letter: input }, isUncertain) {
    const { body, errorMessage, stack, resend, jobType } = input;
    const after = basics.extended(letter, {
        isOwnerless: message.subjectHashes.length === 0,
        isCorrected: false,
        isUncertain,
        subjectHashes: message.subjectHashes,
        identifiers: message.identifiers,
        messageId: asLabel(message.messageId),
        type: jobType,
        resend,
    });
    return { before, after, content: { body, errorMessage, stack } };
}

// What `ctx.once` records around a call.
const GO = { found: 'go' };
/**
 * Records that a call is about to be made. It refuses if the step is done, or if an earlier call is
 * still open and the step began more than `retryWithinMs` ago.
 */
function beginStep(known, command) {
    const { lease, call, retryWithinMs } = command;
    const lacking = lacksJob(known, lease.key, true);
    if (lacking)
        return lacking;
    const job = jobUnder(known, lease);
    if (job?.state !== 'running')
        return { answer: { found: 'lease-lost' } };
    const step = known.steps?.get(call.step);
    if (step?.finishedAt !== undefined) {
        return { answer: { found: 'done', result: bytesOf(step.result) }, change: confirm(job) };
    }
    // The client sends a call again after losing its reply.
    const isResent = step?.openCalls.includes(call.id);
    const opening = (opened) => isResent ? confirm(job) : { job: revise(job, {}), step: opened };
    if (!step?.openCalls.some((id) => id !== call.id)) {
        const first = { name: call.step, openCalls: [call.id], startedAt: NOW };
        return { answer: GO, change: opening(first) };
    }
    if (known.now === undefined)
        return { needs: {} };
    const repeatableMs = step.startedAt + retryWithinMs - known.now;
    const mayRepeat = retryWithinMs > 0 && repeatableMs > 0;
    if (!mayRepeat && !isResent)
        return { answer: { found: 'uncertain' } };
    const change = opening({ ...step, openCalls: [...step.openCalls, call.id] });
    return { answer: { found: 'go', repeatableMs }, change };
}
/**
 * Records a call's result, or that the call had no effect. This needs no lease, because the fact is
 * true whoever holds the job now. Only the step's first result is kept. Until there is a result,
 * the step's other calls stay open.
 */
function endStep(known, command) {
    const { key, call } = command;
    const lacking = lacksJob(known, key, true);
    if (lacking)
        return lacking;
    const { job } = known;
    const step = known.steps?.get(call.step);
    if (!job || !step)
        return { answer: undefined };
    if (step.finishedAt !== undefined)
        return { answer: undefined, change: confirm(job) };
    const ended = command.type === 'finishStep'
        ? basics.extended(step, { openCalls: [], finishedAt: NOW, result: textOf(command.result) })
        : { ...step, openCalls: step.openCalls.filter((id) => id !== call.id) };
    const { deadLetterId: letterId } = job;
    return ((letterId === undefined ? undefined : lacks(known, { letterId })) ?? {
        answer: undefined,
        change: withStep(known, job, ended),
    });
}
/**
 * Writes a step, and updates `isUncertain` on the job's dead letter. A call may end after its job
 * was dead-lettered because that call's outcome was unknown.
 */
function withStep(known, job, step) {
    const change = { job: revise(job, {}), step };
    const letter = known.letters?.find(({ id }) => id === job.deadLetterId);
    if (!letter)
        return change;
    const others = [...(known.steps?.values() ?? [])].filter(({ name }) => name !== step.name);
    const after = { ...letter, isUncertain: [step, ...others].some(isUncertain) };
    return { ...change, letter: { before: letter, after } };
}

function actOnLetter(known, command) {
    const { id: letterId, type } = command;
    const letter = known.letters?.find(({ id }) => id === letterId);
    const adopted = type === 'correct' && command.begunWith ? command.key : undefined;
    const key = adopted ?? (letter ? letter.jobKey : command.jobKey);
    const tombstones = type === 'correct' ? command.tombstones : undefined;
    const lacking = lacks(known, { letterId, key, steps: type === 'resolve', tombstones });
    if (lacking)
        return lacking;
    const job = letter && jobOfLetter(known, letter);
    const change = letter && changeOf(known, letter, job, command);
    return letter && change ? { answer: { letter, job }, change } : { answer: undefined };
}
function changeOf(known, letter, job, command) {
    const isOpen = letter.state === 'open';
    const actor = 'actor' in command ? command.actor : undefined;
    const { consumer, jobKey, id: deadLetterId } = letter;
    const auditEvent = (event) => ({
        consumer,
        jobKey,
        deadLetterId,
        actor,
        event,
    });
    switch (command.type) {
        case 'discard':
            return isOpen ? { ...discard$1(letter, job), event: auditEvent('discarded') } : undefined;
        case 'resolve':
            if (command.asOf !== undefined && (!isOpen || Math.floor(letter.lastSeenAt) > command.asOf))
                return undefined;
            return job && resolve$1(known, job, command, auditEvent('resolved'));
        case 'correct':
            if (!isOpen || known.erasedAt !== undefined)
                return undefined;
            if (command.begunWith)
                return adopt(known, letter, command, auditEvent('corrected'));
            return correct$1(letter, job, command, auditEvent('corrected'));
        case 'reopen':
            return isOpen && !letter.isUncertain ? reopen(letter, job) : undefined;
        case 'closeAgain': {
            if (!isOpen || job?.state !== 'waiting' || job.token !== undefined)
                return undefined;
            const { attempts, deferrals, openedAt } = command.was;
            return { job: revise(job, { ...closed(letter), attempts, deferrals, openedAt }) };
        }
        case 'markRedriven': {
            // If `deliveries` has risen, the message has failed again already.
            const isSent = isOpen && letter.deliveries === command.deliveries;
            return {
                letter: altered(letter, isSent ? { state: 'redriven' } : {}),
                event: auditEvent('redriven'),
            };
        }
        case 'eraseLetter':
            return letter.state === 'erased'
                ? undefined
                : { ...erase$1(known, letter), event: auditEvent('erased') };
        case 'pruneLetter':
            return letter.revision === command.revision ? prune$1(letter, job) : undefined;
    }
}
function altered(letter, changes) {
    return { before: letter, after: { ...letter, ...changes } };
}
const closed = ({ reason }) => ({ state: 'dead-lettered', reason });
/**
 * Erasure finds a letter that has no subject by searching its body. Discarding removes the body, so
 * it also removes from such a letter's events whatever erasure could no longer find.
 */
function discard$1(letter, job) {
    const { isOwnerless, subjectHashes, type } = letter;
    const kept = { isOwnerless, subjectHashes, type, isUncertain: letter.isUncertain };
    return {
        letter: { ...altered(letter, { ...IMPERSONAL, ...kept, state: 'discarded' }), content: {} },
        forgets: isOwnerless ? 'letter' : undefined,
        // An interrupted redrive may have left the job waiting. Close it, or it would be overdue for
        // ever.
        ...(job?.state === 'waiting' && { job: revise(job, closed(letter)) }),
    };
}
function resolve$1(known, job, command, auditEvent) {
    const step = known.steps?.get(command.step);
    if (!step || !isUncertain(step))
        return undefined;
    const ending = command.as === 'sent' && { finishedAt: NOW, result: textOf(command.result) };
    const event = { ...auditEvent, step: step.name, resolvedAs: command.as };
    return { ...withStep(known, job, { ...step, openCalls: [], ...ending }), event };
}
function correct$1(letter, job, command, auditEvent, ending) {
    const { resend, version, body: correctedBody } = command;
    const jobKey = command.key;
    const subjectHashes = [...new Set([...letter.subjectHashes, ...command.subjectHashes])];
    const contentHashes = contentHashesOf(command.contentHash, command.comparableHash);
    return {
        letter: {
            ...altered(letter, { jobKey, resend, subjectHashes, isCorrected: true }),
            correctedBody,
        },
        event: { ...auditEvent, jobKey },
        // The job takes the corrected body's hashes, so that the redriven message does not conflict
        // with it.
        ...(job?.key === jobKey && {
            job: revise(job, { ...ending, message: { ...job.message, version, contentHashes } }),
        }),
    };
}
/** Corrects a letter, and ends under it the job that its message began. */
function adopt({ job, now = 0 }, letter, command, auditEvent) {
    if (!job || !isUnattended(job, now) || job.message.contentHashes[0] !== command.begunWith)
        return undefined;
    const ending = { ...closed(letter), deadLetterId: letter.id, token: undefined, dueAt: NOW };
    return correct$1(letter, job, command, auditEvent, ending);
}
/** The job starts afresh, but keeps its steps. Its old lease token stops being valid. */
function reopen(letter, job) {
    const checked = { letter: altered(letter, {}) };
    if (job?.state !== 'dead-lettered' && job?.state !== 'waiting')
        return checked;
    const fresh = { token: undefined, reason: undefined, attempts: 0, deferrals: 0 };
    return {
        ...checked,
        job: revise(job, { state: 'waiting', ...fresh, openedAt: NOW, dueAt: NOW }),
    };
}
/**
 * If no job has the letter's key, an erased job is added under that key. Otherwise a later contract
 * that accepts the message would run it.
 */
function erase$1({ job }, letter) {
    const { jobKey, consumer, version } = letter;
    return {
        letter: { ...altered(letter, { ...IMPERSONAL, state: 'erased' }), content: {} },
        forgets: 'letter',
        ...(jobKey !== undefined && !job && { job: { after: erasedJob(jobKey, consumer, version) } }),
    };
}
/**
 * Once its open letter is pruned, a job could never be redriven, so its next delivery may claim it.
 * The letter's events that stay in a job's trail lose their personal data, since the letter may
 * belong to another subject than the job.
 */
function prune$1(letter, job) {
    const isStranded = letter.state === 'open' && job?.state === 'dead-lettered';
    const released = { deadLetterId: undefined, attempts: 0 };
    return {
        letter: { before: letter },
        forgets: 'letter',
        ...(isStranded && { job: revise(job, { ...released, updatedAt: job.updatedAt }) }),
    };
}
/**
 * Erasure removes the job's token. A running attempt can then store nothing more, and soon learns
 * that its lease is lost. The job keeps its due time, so that it is not pruned before its message
 * has come back.
 */
function eraseJob(known, command) {
    const { key: jobKey, actor, hasLetter } = command;
    const { job } = known;
    if (job?.state === 'erased')
        return { answer: false };
    // A database that has evicted the record may still hold the job's steps and events.
    const remains = { job: { after: erasedJob(jobKey, command.consumer) }, forgets: 'job' };
    if (!job)
        return lacks(known, { key: jobKey }) ?? { answer: true, change: remains };
    const { contract, version } = job.message;
    const emptied = { token: undefined, result: undefined, reason: undefined };
    const erased = revise(job, {
        state: 'erased',
        ...emptied,
        message: { ...NO_MESSAGE, contract, version },
    });
    const event = { consumer: job.consumer, jobKey, actor, event: 'erased' };
    return {
        answer: true,
        change: { job: erased, forgets: 'job', event: hasLetter ? undefined : event },
    };
}

function decide(known, command) {
    switch (command.type) {
        case 'claim':
            return claim(known, command);
        case 'renew':
            return renew(known, command);
        case 'complete':
        case 'retry':
        case 'defer':
            return settle(known, command);
        case 'findCommit':
            return findCommit(known, command);
        case 'note':
            return note(known, command);
        case 'deadLetter':
            return deadLetter$1(known, command);
        case 'beginStep':
            return beginStep(known, command);
        case 'finishStep':
        case 'cancelStep':
            return endStep(known, command);
        case 'eraseJob':
            return eraseJob(known, command);
        default:
            return actOnLetter(known, command);
    }
}

// Carries out commands with optimistic concurrency. The ledger reads what the rules need, and
// writes what they decide if the records have not changed meanwhile. Otherwise it reads the records
// again, and asks the rules again.
const LONGEST_PAUSE_MS = 200;
/**
 * The pauses between tries to write a locked record. They are short, because a worker that went
 * silent before its COMMIT may keep its job locked for a long time.
 */
const PAUSES_WHILE_LOCKED_MS = [1, 2, 5, 10, 20, 40, 80, 150, LONGEST_PAUSE_MS];
/** An operator's call cannot be deferred as a delivery can, so it waits for a minute longer. */
const MORE_PAUSES_FOR_AN_OPERATOR = 300;
/** This bound is rarely reached, because in each round one of the competing writers succeeds. */
const MOST_ROUNDS = 1000;
const LARGE_BYTES = 64 * 1024;
const REVISIONS = 2 ** 31;
class Ledger {
    #reads;
    #writes;
    #clock;
    #mostPauses;
    constructor(records, clock, { most = 1, isShared = false, isPatient } = {}) {
        this.#clock = clock;
        this.#mostPauses =
            PAUSES_WHILE_LOCKED_MS.length + (isPatient ? MORE_PAUSES_FOR_AN_OPERATOR : 0);
        this.#reads = new Batches({ most, send: (wanted) => records.read(wanted, isShared) });
        this.#writes = new Batches({
            most,
            send: (changes) => records.write(changes, isShared),
            namesOf,
            isLarge: (change) => sizeOf$1(change) > LARGE_BYTES,
        });
    }
    async read(wanted) {
        const found = await this.#reads.send(wanted);
        const steps = wanted.steps ? new Map(found.steps?.map((step) => [step.name, step])) : undefined;
        return { ...found, wanted, steps };
    }
    async run(command, memory = { known: NOTHING_KNOWN }) {
        let { known } = memory;
        for (let round = 0, pauses = 0; round < MOST_ROUNDS; round++) {
            const decision = decide(known, command);
            if ('needs' in decision) {
                known = await this.read({ ...known.wanted, ...decision.needs });
                continue;
            }
            const { answer, change } = decision;
            if (change) {
                let now;
                try {
                    now = await this.#writes.send(withNewRevisions(change));
                }
                catch (error) {
                    // The write may have been made all the same, so the next command must read again.
                    memory.known = NOTHING_KNOWN;
                    throw error;
                }
                if (now !== undefined) {
                    memory.known = remembered(known, change, now);
                    return answer;
                }
            }
            else if (known.now !== undefined) {
                memory.known = remembered(known);
                return answer;
            }
            known = await this.read({ ...known.wanted, ...decision.ifRefused });
            if (!change || !isUnchanged(change, known))
                continue;
            if (decision.ifLocked !== undefined)
                return decision.ifLocked;
            if (pauses === this.#mostPauses)
                break;
            await boundary.sleep(PAUSES_WHILE_LOCKED_MS[pauses++] ?? LONGEST_PAUSE_MS, { clock: this.#clock });
        }
        throw new basics.StoreError('Another transaction holds the record.', { code: 'RECORD_LOCKED' });
    }
}
function namesOf({ job, letter }) {
    const key = (job?.before ?? job?.after)?.key;
    const names = key === undefined ? [] : [key];
    const hash = (letter?.before ?? letter?.after)?.hash;
    return hash === undefined ? names : [...names, `letter ${hash}`];
}
/**
 * A revision is random. A counter could reach the same number again in a job that was pruned and
 * has run a second time.
 */
function withNewRevisions(change) {
    const revision = (1 + Math.random() * (REVISIONS - 1)) | 0;
    if (change.job?.after)
        change.job.after.revision = revision;
    if (change.letter?.after)
        change.letter.after.revision = revision;
    return change;
}
/**
 * Whether a refused change's records still have the revisions that it expected. If so, the change
 * must have been refused because one of them was locked.
 */
function isUnchanged({ job, letter }, known) {
    const found = known.letters?.find(({ id }) => id === letter?.before?.id);
    return ((!job || (job.before !== undefined && job.before.revision === known.job?.revision)) &&
        (!letter || (letter.before !== undefined && letter.before.revision === found?.revision)));
}
/**
 * Only the job and its steps are remembered, since the job's revision shows if they are out of
 * date.
 */
function remembered(known, change, now = 0) {
    const after = change?.job?.after;
    const job = after ? jobAt(after, now) : known.job;
    if (!job)
        return NOTHING_KNOWN;
    // The map is changed in place, or a job with many steps would copy it for each step. That is
    // safe: a command that holds the map with an earlier revision will have its write refused.
    const steps = (known.job ? known.steps : new Map());
    if (change?.step)
        steps?.set(change.step.name, stepAt(change.step, now));
    return { wanted: { key: job.key, steps: steps !== undefined }, job, steps };
}
function sizeOf$1({ job, step, letter }) {
    const large = letter?.content?.body ?? letter?.correctedBody ?? step?.result ?? job?.after?.result;
    return large?.length ?? 0;
}

const PAGE_SIZE = 200;
class Desk {
    constructor(adapter, clock) {
        this.adapter = adapter;
        this.clock = clock;
        this.ledger = new Ledger(adapter, clock, { most: adapter.mostInABatch, isPatient: true });
    }
    async letter(letterId) {
        return (await this.ledger.read({ letterId })).letters?.[0];
    }
    /** All the selected letters, a page at a time, the oldest first. */
    async *pages(selection, state, limit = PAGE_SIZE) {
        for (let after;;) {
            const page = { state, isNewestFirst: false, after, limit };
            const letters = await this.adapter.findLetters(selection, page);
            if (letters.length > 0)
                yield letters;
            if (letters.length < limit)
                return;
            after = letters[limit - 1].id;
        }
    }
    async letters(selection, state) {
        const all = [];
        for await (const page of this.pages(selection, state))
            all.push(...page);
        return all;
    }
}
/**
 * Works on `size` items at a time: enough to share batches, but too few to fill a connection pool.
 */
async function inChunks(items, work, size = 64) {
    const results = [];
    for (let from = 0; from < items.length; from += size) {
        results.push(...(await Promise.all(items.slice(from, from + size).map(work))));
    }
    return results;
}

// Removes offloaded messages once nothing needs them.
/** The "needed until" time of a record that an erasure has released. */
const RELEASED = 0;
const NAMES_AT_ONCE = 100;
const REMOVALS_AT_ONCE = 20;
/**
 * Keeps the offloaded objects that dead letters point to, since a letter holds only the pointer.
 * Each object is marked as needed now. It therefore also outlives a letter that is redriven and
 * then pruned straight away.
 */
async function keepObjectsOfLetters(desk) {
    const { adapter } = desk;
    if (await adapter.offloads.isEmpty())
        return;
    for await (const page of desk.pages({}, 'any')) {
        const small = page.filter(({ bytes }) => bytes <= MOST_POINTER_BYTES);
        const contents = await adapter.readContents(small.map(({ id }) => id));
        const names = contents.flatMap(({ body }) => ownNameIn(body));
        if (names.length > 0)
            await adapter.offloads.keep(names, 0);
    }
}
/** Each object is deleted before its record, so that an interrupted removal can be run again. */
async function removeSpentObjects(records, offloader, { until, mayBeUploading = false, isStopped = () => false }) {
    let total = 0;
    for (const id of new Set([STORE_HOME, offloader?.home.id ?? STORE_HOME])) {
        const home = id === STORE_HOME ? undefined : offloader?.home;
        while (!isStopped()) {
            const names = await records.findSpent(id, until, NAMES_AT_ONCE);
            if (names.length === 0)
                break;
            const deleteObjects = () => inChunks(names, async (name) => home?.remove?.(name), REMOVALS_AT_ONCE);
            await deleteObjects();
            await records.remove(names);
            // An upload that ends after this point adds its record again, but one that has just ended
            // found the record still there.
            if (mayBeUploading)
                await deleteObjects();
            total += names.length;
        }
    }
    return total;
}

// A pulse is a heartbeat: a report on itself that each worker writes to the store every few
// seconds. This file combines the pulses into each consumer's activity.
/** A worker whose last pulse is older than this counts as gone. */
const ALIVE_FOR_MS = 3.5 * transport.PULSE_MS;
const SUPERSEDED_AFTER_MS = 600_000;
/** A consumer counts as failing only after this many attempts in a row have failed. */
const FAILURES_IN_A_ROW = 3;
/** What a consumer may be doing. Later releases may add values. */
const CONDITIONS = ['working', 'failing', 'paused', 'rate-limited', 'absent'];
async function readPulses(records) {
    const { now, pulses } = await records.list();
    return {
        now,
        storedPulses: pulses.map(({ id, text, at }) => ({ ...JSON.parse(text), id, at })),
    };
}
const inStoreTime = ({ at, now }, time = -Infinity) => at + time - now;
/**
 * Returns what the workers have reported: each consumer's activity by name, and a way to look up a
 * router's routes. A consumer that no worker has reported on is left out.
 */
async function readReports(records) {
    const { now, storedPulses } = await readPulses(records);
    const byConsumer = new Map();
    for (const pulse of storedPulses) {
        for (const name of [pulse.consumer, ...pulse.routes]) {
            if (!byConsumer.get(name)?.push(pulse))
                byConsumer.set(name, [pulse]);
        }
    }
    return {
        activities: new Map([...byConsumer].map(([name, all]) => [name, activityOf(name, all, now)])),
        routesOf: (name) => new Set(storedPulses.flatMap(({ consumer, router, routes }) => consumer === name ? routes : router === name ? [consumer] : [])),
    };
}
/** The activity that one process's pulse would show if no other process were running. */
function ownActivity(pulse) {
    return activityOf(pulse.consumer, [{ ...pulse, id: '', at: pulse.now }], pulse.now);
}
function activityOf(consumer, all, now) {
    const workersOf = (pulses) => new Set(pulses.map(({ worker }) => worker));
    const stopped = workersOf(all.filter(({ life }) => life === 'stopped'));
    const alive = workersOf(all.filter((it) => it.at > now - ALIVE_FOR_MS && !stopped.has(it.worker)));
    const own = all.filter((pulse) => pulse.consumer === consumer);
    const ofLiveWorkers = own.filter(({ worker }) => alive.has(worker));
    const paused = ofLiveWorkers.filter(({ isBreakerOpen }) => isBreakerOpen).length;
    const rateLimited = ofLiveWorkers.filter((it) => inStoreTime(it, it.rateLimitedUntil) > now).length;
    const failures = own.flatMap((pulse) => currentFailures(pulse, now));
    const failingSince = failingSinceOf(own, now);
    const latest = all.reduce((a, b) => (b.at > a.at ? b : a));
    const hasOwnWorker = all.some(({ worker, life }) => worker === latest.worker && life !== undefined);
    function conditionOf() {
        if (alive.size === 0 && hasOwnWorker)
            return 'absent';
        if (rateLimited > 0)
            return 'rate-limited';
        if (paused > 0)
            return 'paused';
        if (failingSince === undefined)
            return 'working';
        const last = failures.reduce((a, b) => (b.lastAt > a.lastAt ? b : a));
        return last.isRateLimit ? 'rate-limited' : 'failing';
    }
    return {
        condition: conditionOf(),
        ...(failingSince !== undefined && { failingSince: new Date(failingSince) }),
        failures: byError(failures),
        workers: { alive: alive.size, paused, rateLimited, lastSeenAt: new Date(latest.at) },
        pausedTenants: Math.max(0, ...ofLiveWorkers.map(({ pausedTenants }) => pausedTenants)),
    };
}
/** The pulse's failures that have not lapsed, with their times converted to the store's clock. */
function currentFailures(pulse, now) {
    return pulse.failures.flatMap((tally) => {
        const [since, lastAt, until] = [tally.since, tally.lastAt, tally.until].map((time) => inStoreTime(pulse, time));
        return until > now ? { ...tally, since, lastAt, until } : [];
    });
}
/**
 * One worker may fail for a reason of its own. So the consumer does not count as failing if another
 * worker has completed a job since the failures began.
 */
function failingSinceOf(pulses, now) {
    const streaks = pulses.flatMap((pulse) => pulse.streak && currentFailures(pulse, now).length > 0
        ? { count: pulse.streak.count, since: inStoreTime(pulse, pulse.streak.since) }
        : []);
    if (streaks.reduce((sum, { count }) => sum + count, 0) < FAILURES_IN_A_ROW)
        return undefined;
    const since = Math.min(...streaks.map((streak) => streak.since));
    const completedAt = (pulse) => inStoreTime(pulse, pulse.completedAt);
    if (pulses.some((pulse) => !pulse.streak && completedAt(pulse) > since))
        return undefined;
    return Math.max(since, ...pulses.map(completedAt));
}
function byError(tallies) {
    const groups = new Map();
    for (const tally of tallies) {
        const name = JSON.stringify(tally.error);
        groups.set(name, [...(groups.get(name) ?? []), tally]);
    }
    const sums = Array.from(groups.values(), (group) => ({
        error: group[0].error,
        count: group.reduce((sum, { count }) => sum + count, 0),
        since: new Date(Math.min(...group.map(({ since }) => since))),
        lastAt: new Date(Math.max(...group.map(({ lastAt }) => lastAt))),
    }));
    return sums.sort((a, b) => b.count - a.count);
}
/**
 * Removes outdated pulses. Each consumer's latest pulse stays for `keptMs`, so that the consumer
 * can still be shown as absent.
 */
async function sweepPulses(records, keptMs = Infinity) {
    const { now, storedPulses } = await readPulses(records);
    const latest = new Map(storedPulses.toSorted((a, b) => a.at - b.at).map((it) => [it.consumer, it]));
    const isSpent = (pulse) => latest.get(pulse.consumer) === pulse
        ? pulse.at < now - Math.max(keptMs, SUPERSEDED_AFTER_MS)
        : pulse.at < now - SUPERSEDED_AFTER_MS && currentFailures(pulse, now).length === 0;
    const ids = storedPulses.filter(isSpent).map(({ id }) => id);
    if (ids.length > 0)
        await records.remove(ids);
}
const SWEEP_EVERY_MS = 3_600_000;
function pulseWriter(records) {
    let sweptAt = Number.NEGATIVE_INFINITY;
    return async (pulse) => {
        await records.put(JSON.stringify([pulse.consumer, pulse.worker]), JSON.stringify(pulse));
        if (Math.abs(pulse.now - sweptAt) < SWEEP_EVERY_MS)
            return;
        sweptAt = pulse.now;
        await sweepPulses(records);
    };
}

// Removes the records that are past their retention.
const THIRTY_DAYS_MS = 30 * 86_400_000;
function checkRetention(retention = {}) {
    boundary.optionalObject(retention, 'retention', '{ jobsMs: 86_400_000 }');
    const { jobsMs = THIRTY_DAYS_MS, deadLettersMs = THIRTY_DAYS_MS, ...others } = retention;
    const { openDeadLettersMs, batchSize = 1000, offload, ...rest } = others;
    boundary.refuseUnknown(rest, 'prune');
    boundary.spanMs(jobsMs, 'jobsMs', 0);
    boundary.spanMs(deadLettersMs, 'deadLettersMs', 0);
    if (openDeadLettersMs !== undefined)
        boundary.spanMs(openDeadLettersMs, 'openDeadLettersMs', 0);
    boundary.wholeNumber(batchSize, 'batchSize', 1, 1_000_000);
    offloaderOf(offload);
    return { jobsMs, deadLettersMs, openDeadLettersMs, batchSize, offload };
}
const WHOLE_STORE = { has: () => true, othersNeedMs: 0 };
/** `isStopped` is called before each batch, and ends the pruning early if it returns true. */
async function prune(desk, retention, share = WHOLE_STORE, isStopped = () => false) {
    const { jobsMs, deadLettersMs, openDeadLettersMs, batchSize, offload } = checkRetention(retention);
    const now = (await desk.ledger.read({})).now;
    await keepObjectsOfLetters(desk);
    const closed = ['redriven', 'discarded', 'erased'];
    let deadLetters = 0;
    for (const state of openDeadLettersMs === undefined ? closed : [...closed, 'open']) {
        const seenUntil = now - (state === 'open' ? openDeadLettersMs : deadLettersMs);
        // `until` selects nothing less, since a letter is created before it is last seen. It is here
        // because a store can search quickly by creation time.
        for await (const page of desk.pages({ seenUntil, until: seenUntil + 1 }, state)) {
            if (isStopped())
                break;
            // An outbox has no worker that could prune for it.
            const isCommon = (letter) => state !== 'open' && isFromOutbox(letter) && letter.lastSeenAt <= now - share.othersNeedMs;
            const own = page.filter((letter) => share.has(letter.consumer) || isCommon(letter));
            const removed = await inChunks(own, ({ id, jobKey, revision }) => desk.ledger.run({ type: 'pruneLetter', id, jobKey, revision }));
            deadLetters += removed.filter(Boolean).length;
        }
    }
    const jobs = await pruneJobs(desk, share, { cutoff: now - jobsMs, limit: batchSize }, isStopped);
    const commonMs = Math.max(jobsMs, share.othersNeedMs);
    const expiry = { tombstonesMs: commonMs, countsMs: Math.max(commonMs, deadLettersMs), batchSize };
    if (!isStopped())
        await sweepPulses(desk.adapter.pulses, commonMs);
    const payloads = isStopped() ? 0 : await desk.adapter.removeExpired(expiry);
    // The extra millisecond stops a retention of 0 from removing the objects kept for letters above.
    const until = Math.max(0, now - commonMs - 1);
    const objects = await removeSpentObjects(desk.adapter.offloads, offloaderOf(offload), {
        until,
        isStopped,
    });
    return { jobs, deadLetters, payloads: payloads + objects };
}
/**
 * A job is kept while an open dead letter has its key. A redrive needs the job's steps to know
 * which effects have already happened. A letter without a key may be that of any job that was left
 * unfinished before it, so such jobs are kept too.
 */
async function pruneJobs(desk, share, { cutoff, limit }, isStopped) {
    let total = 0;
    let keylessAt;
    for (let after;;) {
        const page = await desk.adapter.findJobs({ createdUntil: cutoff, after, limit });
        if (page.length === 0 || isStopped())
            return total;
        after = page.at(-1);
        const old = page.filter(({ consumer, updatedAt, dueAt }) => share.has(consumer) && Math.max(updatedAt, dueAt) <= cutoff);
        if (old.length === 0)
            continue;
        const open = await desk.letters({ jobKeys: old.map(({ key }) => key) }, 'open');
        const kept = new Set(open.map(({ jobKey }) => jobKey));
        for (const { key, updatedAt } of old.filter(isUnfinished)) {
            keylessAt ??= await lastKeylessLetterAt(desk);
            if (updatedAt <= keylessAt)
                kept.add(key);
        }
        total += await desk.adapter.removeJobs(old.filter(({ key }) => !kept.has(key)));
    }
}
async function lastKeylessLetterAt(desk) {
    let last = Number.NEGATIVE_INFINITY;
    for await (const page of desk.pages({}, 'open')) {
        for (const { jobKey, lastSeenAt } of page)
            if (!jobKey)
                last = Math.max(last, lastSeenAt);
    }
    return last;
}

// In a stored result, each part that JSON cannot hold is written as `{ $: type, value }`.
const LEFT_OUT = Symbol('left out');
/** No object starts deeper than this, so that the JSON and its tags keep to the wire's limit. */
const DEEPEST = 59;
const tagged = (type, value) => ({
    $: type,
    value,
});
/** Returns the JSON of a value that is not an object, or `LEFT_OUT`. */
function taggedScalar(value) {
    if (value === undefined)
        return tagged('undefined');
    if (typeof value === 'bigint')
        return tagged('BigInt', String(value));
    if (typeof value === 'number') {
        return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : tagged('Number', String(value));
    }
    if (typeof value === 'string')
        return value.isWellFormed() ? value : tagged('String', JSON.stringify(value));
    return typeof value === 'boolean' || value === null ? value : LEFT_OUT;
}
const VIEWS = {
    Int8Array,
    Uint8Array,
    Uint8ClampedArray,
    Int16Array,
    Uint16Array,
    Int32Array,
    Uint32Array,
    BigInt64Array,
    BigUint64Array,
    Float32Array,
    Float64Array,
};
const isView = (type) => type in VIEWS;
/** Returns the JSON of a Buffer, an ArrayBuffer or a typed array, and otherwise undefined. */
function taggedBytes(value, type) {
    if (type === 'ArrayBuffer')
        return tagged(type, Buffer.from(value).toString('base64'));
    if (!ArrayBuffer.isView(value) || !isView(type))
        return undefined;
    const base64 = Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('base64');
    return tagged(Buffer.isBuffer(value) ? 'Buffer' : type, base64);
}
/** The bytes are copied, because a small Buffer shares its memory with others. */
const arrayBufferOf = (base64) => new Uint8Array(Buffer.from(base64, 'base64')).buffer;
const FROM_CONTENT = {
    undefined: () => undefined,
    BigInt,
    Number,
    String: (json) => JSON.parse(json),
    Object: Object.fromEntries,
    Date: (time) => new Date(time),
    Map: (entries) => new Map(entries),
    Set: (items) => new Set(items),
    Buffer: (base64) => Buffer.from(base64, 'base64'),
    ArrayBuffer: arrayBufferOf,
};
function untag(json) {
    if (typeof json !== 'object' || json === null)
        return json;
    if (Array.isArray(json))
        return json.map(untag);
    if (!('$' in json))
        return mapValues(json, untag);
    const { $: type, value } = json;
    if (isView(type))
        return Reflect.construct(VIEWS[type], [arrayBufferOf(value)]);
    return FROM_CONTENT[type](untag(value));
}
function mapValues(object, change) {
    return Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value)]));
}

// Recognizes the parts of a library's reply that hold credentials, so that no result keeps them.
/**
 * Whether this is a socket, a client or another emitter, which may lead to passwords and to the
 * requests of other jobs. An HTTP reply is an emitter too, but is wanted.
 */
function isConnection(value) {
    return (typeof value.on === 'function' && typeof value.emit === 'function' && !('statusCode' in value));
}
/**
 * HTTP clients keep the request in their replies and their errors. It is told from a user's own
 * data by its hooks, as in axios, or else by the reply that a `toJSON` has put it in.
 */
function isSentRequest(name, member, fromToJson) {
    if (name !== 'config' && name !== 'req' && name !== 'request')
        return false;
    const request = Object(member);
    if (!('headers' in request && 'method' in request))
        return false;
    const { status, statusCode = status, header, headers = header } = Object(fromToJson);
    return ((typeof statusCode === 'number' && headers !== undefined) ||
        'transformRequest' in request ||
        Object.values(request).some((option) => typeof option === 'function'));
}
/** An error's other texts and its objects may quote a URL, a command or a client's options. */
function safeFieldsOf(error) {
    const { name, code } = error;
    const fields = Object.entries(error).filter(([, it]) => /^(number|boolean)$/.test(typeof it));
    return { name, ...(typeof code === 'string' && { code }), ...Object.fromEntries(fields) };
}

// Reads a value once, into a graph of the parts that can be recorded. Entities of an ORM refer to
// each other, so a result is not always a tree.
const MOST_OBJECTS = 1_000_000;
/**
 * Getters and `toJSON` may make new objects without end. Far from the root, only so many of theirs
 * are read.
 */
const MOST_MADE_FAR_AWAY = 20_000;
const FAR_AWAY = 12;
/** An object or a collection. */
class Vertex {
    constructor(type, distance) {
        /** An object's member names, in the order of `members`. */
        this.names = [];
        /** Each is a vertex, `LEFT_OUT`, or the JSON of a scalar. */
        this.members = [];
        /** One entry for each reference to this vertex. */
        this.parents = [];
        /** About how many bytes of JSON it takes, without the vertices among its members. */
        this.size = 2;
        /** How many of its members lead into a cycle. */
        this.cyclicMembers = 0;
        this.type = type;
        this.distance = distance;
    }
}
/** Calls `onLoss` for each part that it leaves out, or that loses its type. */
function graphOf(value, onLoss) {
    const parts = new Map();
    const unread = [];
    let madeFarAway = 0;
    /** A getter, a `toJSON` or a proxy may throw. */
    function unlessThrown(read) {
        try {
            return read();
        }
        catch {
            return LEFT_OUT;
        }
    }
    function made(value, distance) {
        const counts = distance > FAR_AWAY && typeof value === 'object';
        return counts && ++madeFarAway > MOST_MADE_FAR_AWAY ? LEFT_OUT : value;
    }
    /** `toJsonCalls` counts the calls in a row that have led to this value. */
    function partOf(value, distance, toJsonCalls = 0) {
        if (typeof value !== 'object' || value === null)
            return taggedScalar(value);
        const part = parts.get(value) ?? newPart(value, distance, toJsonCalls);
        parts.set(value, part);
        return part;
    }
    function newPart(source, distance, toJsonCalls) {
        if (distance + toJsonCalls > DEEPEST)
            return LEFT_OUT;
        if (types.isDate(source))
            return tagged('Date', taggedScalar(source.getTime()));
        if (typeOf(source) === 'Object') {
            const tag = boundary.tagOf(source);
            const bytes = taggedBytes(source, tag);
            if (bytes)
                return bytes;
            const { toJSON } = source;
            if (typeof toJSON === 'function') {
                const json = made(toJSON.call(source), distance);
                // An object may return itself, or a copy of its fields with this function among them.
                const isItself = json === source ||
                    (Object.hasOwn(Object(json), 'toJSON') && Object(json).toJSON === toJSON);
                if (isItself)
                    return vertexOf(json, distance, true);
                return partOf(json, distance, toJsonCalls + 1);
            }
            if (distance > 0 && isConnection(source))
                return LEFT_OUT;
            if (tag !== 'Object') {
                onLoss();
                if (types.isNativeError(source) || source instanceof Error)
                    return vertexOf(safeFieldsOf(source), distance, false);
                if (isOpaque(source))
                    return LEFT_OUT;
            }
        }
        return vertexOf(source, distance, toJsonCalls > 0);
    }
    function vertexOf(source, distance, isFromToJson) {
        const vertex = new Vertex(typeOf(source), distance);
        unread.push({ vertex, source, isFromToJson });
        return vertex;
    }
    function add(vertex, read) {
        const part = unlessThrown(() => partOf(read(), vertex.distance + 1));
        vertex.members.push(part);
        vertex.size += sizeOf(part);
        if (!(part instanceof Vertex))
            return;
        part.parents.push(vertex);
        vertex.cyclicMembers++;
    }
    function readMembers({ vertex, source, isFromToJson }) {
        if (vertex.type !== 'Object') {
            for (const item of source)
                add(vertex, () => item);
            return;
        }
        // A class instance is recorded as its own fields, as the encoder would record it.
        for (const name of Object.keys(source)) {
            vertex.names.push(name);
            vertex.size += name.length + 3;
            add(vertex, () => {
                const value = Reflect.get(source, name);
                const isMade = Object.getOwnPropertyDescriptor(source, name)?.get !== undefined;
                const member = isMade ? made(value, vertex.distance) : value;
                return isSentRequest(name, member, isFromToJson ? source : undefined) ? LEFT_OUT : member;
            });
        }
    }
    const root = unlessThrown(() => partOf(value, 0));
    if (root === LEFT_OUT)
        onLoss();
    // The list grows as it is read, so the search is breadth first.
    for (const next of unread) {
        if (unread.length > MOST_OBJECTS)
            throw new RangeError('It has more than a million objects.');
        const hasThrown = unlessThrown(() => readMembers(next)) === LEFT_OUT;
        if (hasThrown || next.vertex.members.includes(LEFT_OUT))
            onLoss();
    }
    const vertices = unread.map(({ vertex }) => vertex);
    discountAcyclic(vertices);
    return { root, vertices };
}
/** Whether an object of a built-in or a tagged class has no fields that stand for its value. */
function isOpaque(value) {
    return 'then' in value || types.isBoxedPrimitive(value) || Object.keys(value).length === 0;
}
function typeOf(value) {
    return Array.isArray(value) ? 'Array' : types.isMap(value) ? 'Map' : types.isSet(value) ? 'Set' : 'Object';
}
function sizeOf(part) {
    const content = typeof part === 'string' ? part : Object(part).value;
    return 8 + (typeof content === 'string' ? content.length : 0);
}
/** At first every member counts as cyclic. One that has no cyclic member itself is not. */
function discountAcyclic(vertices) {
    const acyclic = vertices.filter(({ cyclicMembers }) => cyclicMembers === 0);
    for (const { parents } of acyclic) {
        for (const parent of parents)
            if (--parent.cyclicMembers === 0)
                acyclic.push(parent);
    }
}

// Writes a value as a tree of JSON. An object is repeated wherever it is reached, but a link that
// closes a cycle is left out.
/**
 * The paths may be too many to follow, so the first of these that fits is used. Each of them has
 * every entity, with all its own data, at the place that is nearest to the root.
 */
const REACHES = [
    { detour: Infinity, isOnce: false, repeatBytes: 2 ** 18 },
    // A list and its item are two steps.
    { detour: 2, isOnce: false, repeatBytes: 2 ** 22 },
    { detour: 0, isOnce: true, repeatBytes: Infinity },
];
/** Returns `LEFT_OUT` if nothing can be kept. Calls `onLoss` for each part that it leaves out. */
function tag(value, onLoss = () => { }) {
    const graph = graphOf(value, onLoss);
    let json;
    for (const reach of REACHES) {
        const writer = new TreeWriter(graph, reach, onLoss);
        json = writer.write(graph.root, 0, 0);
        if (!writer.hasGivenUp)
            break;
    }
    return json;
}
class TreeWriter {
    #reach;
    #onLoss;
    /** The ancestors of the vertex that is being written, or under `isOnce` every entity so far. */
    #entered = new Set();
    /** The JSON of each shared vertex that leads into no cycle, for each depth that it has had. */
    #shared = new Map();
    #reachedWithin = new Map();
    #mostBytes;
    #bytes = 0;
    constructor({ vertices }, reach, onLoss) {
        this.#reach = reach;
        this.#onLoss = onLoss;
        this.#mostBytes = vertices.reduce((sum, { size }) => sum + size, reach.repeatBytes);
    }
    get hasGivenUp() {
        return this.#bytes > this.#mostBytes;
    }
    /** `steps` counts the vertices on the way here, and `depth` the levels of JSON and its tags. */
    write(part, steps, depth) {
        if (!(part instanceof Vertex))
            return part;
        if (this.hasGivenUp)
            return LEFT_OUT;
        if (depth > DEEPEST)
            return this.#leaveOut();
        if (part.cyclicMembers > 0)
            return this.#writeEntity(part, steps, depth);
        if (part.parents.length < 2)
            return this.#writeMembers(part, steps, depth);
        const byDepth = this.#shared.get(part) ?? [];
        this.#shared.set(part, byDepth);
        const before = this.#bytes;
        byDepth[depth] ??= {
            json: this.#writeMembers(part, steps, depth),
            bytes: this.#bytes - before,
        };
        this.#bytes = before + byDepth[depth].bytes;
        return byDepth[depth].json;
    }
    #writeEntity(vertex, steps, depth) {
        const { detour, isOnce } = this.#reach;
        if (this.#entered.has(vertex) || steps - detour > this.#distanceOf(vertex)) {
            return this.#leaveOut();
        }
        this.#entered.add(vertex);
        const json = this.#writeMembers(vertex, steps, depth);
        if (!isOnce)
            this.#entered.delete(vertex);
        return json;
    }
    /** A list counts as no nearer than its items, so that it is left out where it would have none. */
    #distanceOf(vertex) {
        const { type, members, cyclicMembers, distance } = vertex;
        if (type === 'Object' || cyclicMembers < members.length)
            return distance;
        const known = this.#reachedWithin.get(vertex) ??
            members.reduce((most, item) => Math.max(most, item.distance - 1), -1);
        this.#reachedWithin.set(vertex, known);
        return known;
    }
    #writeMembers({ type, names, members, size }, steps, depth) {
        this.#bytes += size;
        const isPlain = type === 'Array' ||
            (type === 'Object' && names.every((name) => name !== '$' && name.isWellFormed()));
        const inner = depth + (isPlain ? 1 : type === 'Object' ? 3 : 2);
        const written = members.map((member) => this.write(member, steps + 1, inner));
        if (type === 'Map')
            return tagged(type, written.filter((entry) => entry !== LEFT_OUT));
        if (type !== 'Object') {
            const items = written.map((json) => (json === LEFT_OUT ? tagged('undefined') : json));
            return isPlain ? items : tagged(type, items);
        }
        const entries = names.flatMap((name, at) => written[at] === LEFT_OUT ? [] : [[isPlain ? name : taggedScalar(name), written[at]]]);
        return isPlain ? Object.fromEntries(entries) : tagged(type, entries);
    }
    #leaveOut() {
        this.#onLoss();
        return LEFT_OUT;
    }
}

// What a handler or a step returned, as a store keeps it.
const TAGGED = 0x0a;
/**
 * Throws if no part of the value can be recorded, or if the value is too large. With
 * `isExact`, it also throws rather than leave a member out.
 */
function toStored(value, { isExact = false } = {}) {
    if (value === undefined)
        return null;
    try {
        return boundary.encodeForPublish(value, boundary.anyJson);
    }
    catch (error) {
        const json = tag(value, () => {
            if (isExact)
                throw error;
        });
        if (json === LEFT_OUT)
            throw error;
        return Buffer.concat([Buffer.of(TAGGED), boundary.encodeForPublish(json, boundary.anyJson)]);
    }
}
function fromStored(stored) {
    if (stored === null)
        return undefined;
    const json = boundary.decodeForConsume(stored, boundary.anyJson);
    return stored[0] === TAGGED ? untag(json) : json;
}
/** Returns what a store would give back for the value. It is undefined if nothing can be recorded. */
function asRecorded(value) {
    try {
        return fromStored(toStored(value));
    }
    catch {
        return undefined;
    }
}

/**
 * Makes an `offload` that keeps large messages in the store itself. The store's `prune` and `erase`
 * remove them.
 */
function storeOffload(store, options = {}) {
    boundary.optionalObject(options, "storeOffload's options", '{ thresholdBytes: 100_000 }');
    const { thresholdBytes, ...rest } = options;
    boundary.refuseUnknown(rest, 'storeOffload');
    const records = offloadRecordsOf(store);
    const home = {
        id: STORE_HOME,
        pointerClasses: ['queue-contract.StoredMessage'],
        addressOf: (name) => ({ name }),
        nameAt: ({ name }) => (typeof name === 'string' && /^[\w.-]+$/.test(name) ? name : undefined),
        read: (name) => records.readData(name),
    };
    return { '~offload': new Offloader(home, records, thresholdBytes) };
}

const OPTIONAL_MEMBERS = [
    'path',
    'version',
    'type',
    'errorName',
    'errorCode',
    'httpStatus',
    'router',
];
const CAUSE_MEMBERS = ['consumer', 'reason', ...OPTIONAL_MEMBERS];
/** Returns the cause by which a dead letter is grouped. Its `path` is that of the first issue. */
function causeOf(letter) {
    const { consumer, reason, issues, version, type, error, router } = letter;
    return {
        consumer,
        reason,
        path: issues[0]?.path ?? null,
        version: version ?? null,
        type: type ?? null,
        errorName: error?.name ?? null,
        errorCode: error?.code ?? null,
        httpStatus: error?.httpStatus ?? null,
        router: router ?? null,
    };
}
/**
 * Names the consumers and routers that received these letters' messages. Each has its own queue.
 */
function receiversOf(groups) {
    // A letter has no router if it was stored before its consumer became a router's route.
    const routers = new Map(groups.filter(({ router }) => router).map((it) => [it.consumer, it.router]));
    const names = groups.map(({ consumer, router }) => router ?? routers.get(consumer) ?? consumer);
    return [...new Set(names)].sort();
}
/**
 * Groups dead letters by cause, for an adapter that cannot do so in its database. Pass the letters
 * in ascending order of id.
 */
function groupsOf(letters) {
    const groups = new Map();
    for (const letter of letters) {
        const [lastId, newestAt] = [letter.id, new Date(letter.createdAt)];
        const cause = causeOf(letter);
        const name = JSON.stringify(cause);
        const { count = 0, oldestAt = newestAt, lastSeenAt: seen = 0 } = groups.get(name) ?? {};
        const lastSeenAt = new Date(Math.max(Number(seen), letter.lastSeenAt));
        groups.set(name, { ...cause, count: count + 1, oldestAt, newestAt, lastSeenAt, lastId });
    }
    return [...groups.values()];
}

function selectionOf(filter) {
    if (typeof filter !== 'object' || filter === null || Array.isArray(filter)) {
        throw new TypeError("A filter is an object, such as { ids: ['42'] } or { reason: 'KEY_CONFLICT' }.");
    }
    const { ids, throughId, uncertain, subject, since, until, ...cause } = filter;
    // A null is more likely to come from a failed lookup than to mean "letters without this member".
    const [nullMember] = Object.entries(filter).find(([, value]) => value === null) ?? [];
    if (nullMember)
        throw new TypeError(`${nullMember} must not be null.`);
    if (ids !== undefined && !Array.isArray(ids))
        throw new TypeError('ids must be an array.');
    if (uncertain !== undefined && typeof uncertain !== 'boolean') {
        throw new TypeError('uncertain must be true or false.');
    }
    for (const date of [since, until]) {
        if (date !== undefined && !Number.isFinite(date.getTime?.())) {
            throw new TypeError('since and until must be valid Dates.');
        }
    }
    return {
        ...wantedCause(cause),
        ids: ids?.map(checkId),
        throughId: throughId === undefined ? undefined : checkId(throughId),
        uncertain,
        subjectHash: subject === undefined ? undefined : basics.checkedSubjectHash(subject),
        since: since?.getTime(),
        until: until?.getTime(),
    };
}
function wantedCause({ without = [], ...cause }) {
    const { consumer, router, reason, path, version, type, ...ofError } = cause;
    const { errorName, errorCode, httpStatus, ...rest } = ofError;
    boundary.refuseUnknown(rest, 'A dead letter filter');
    for (const [name, text] of Object.entries({ consumer, router, reason, path })) {
        boundary.optionalType(text, 'string', name);
    }
    for (const [name, text] of Object.entries({ type, errorName, errorCode })) {
        if (text !== undefined && typeof text !== 'string') {
            throw new TypeError(`${name} must be a string.`);
        }
    }
    for (const [name, number] of Object.entries({ version, httpStatus })) {
        if (number !== undefined && !Number.isSafeInteger(number)) {
            throw new TypeError(`${name} must be a whole number.`);
        }
    }
    if (!Array.isArray(without) || !without.every((name) => OPTIONAL_MEMBERS.includes(name))) {
        throw new TypeError(`without must list some of ${OPTIONAL_MEMBERS.join(', ')}.`);
    }
    const given = OPTIONAL_MEMBERS.find((name) => without.includes(name) && cause[name] !== undefined);
    if (given)
        throw new TypeError(`A filter cannot both give ${given} and be without it.`);
    return {
        ...cause,
        type: asLabel(type),
        ...Object.fromEntries(without.map((name) => [name, null])),
    };
}
/**
 * Validates the filter of a call that changes records. An undefined member is refused, because a
 * caller's failed lookup must not widen the filter.
 */
function exactSelectionOf(filter, call) {
    const selection = selectionOf(filter);
    const [undefinedMember] = Object.entries(filter).find(([, value]) => value === undefined) ?? [];
    if (undefinedMember === undefined)
        return selection;
    throw new TypeError(`${call}'s filter has ${undefinedMember} as undefined. Give it a value, or leave it out.`);
}
/**
 * Validates the filter of a call that cannot be undone. An empty filter is refused too, because a
 * forgotten filter must not select every dead letter.
 */
function narrowSelectionOf(filter, call) {
    const selection = exactSelectionOf(filter, call);
    if (Object.values(selection).some((value) => value !== undefined))
        return selection;
    throw new TypeError(`${call} needs a filter. For all dead letters, pass { until: new Date() }.`);
}
/** Validates a dead letter's id, and returns it without leading zeros. */
function checkId(id) {
    if (/^\d{1,18}$/.test(id))
        return String(BigInt(id));
    throw new TypeError("A dead letter's id is made of digits, such as '42'.");
}
/** A page that holds every open dead letter, the oldest first. */
const EVERY_OPEN = {
    state: 'open',
    isNewestFirst: false,
    after: undefined,
    limit: Infinity,
};
/** A router's name selects the letters of its routes too. */
function hasCause(cause, wanted) {
    return CAUSE_MEMBERS.every((name) => wanted[name] === undefined ||
        wanted[name] === cause[name] ||
        (name === 'consumer' && wanted.consumer === cause.router));
}
/** Whether a dead letter matches a selection, for an adapter that filters in JavaScript. */
function isSelected(letter, selection) {
    const { ids, throughId, jobKeys, subjectHash, uncertain, isOwnerless } = selection;
    const { since = -Infinity, until = Infinity, seenUntil = Infinity } = selection;
    return (hasCause(causeOf(letter), selection) &&
        (ids === undefined || ids.includes(letter.id)) &&
        (throughId === undefined || BigInt(letter.id) <= BigInt(throughId)) &&
        (jobKeys === undefined || jobKeys.includes(letter.jobKey)) &&
        (subjectHash === undefined || letter.subjectHashes.includes(subjectHash)) &&
        (uncertain === undefined || uncertain === letter.isUncertain) &&
        (isOwnerless === undefined || letter.isOwnerless) &&
        letter.createdAt >= since &&
        letter.createdAt < until &&
        letter.lastSeenAt <= seenUntil);
}

const UNITS = [
    ['d', 86_400_000],
    ['h', 3_600_000],
    ['min', 60_000],
    ['s', 1000],
];
function duration(ms) {
    const [unit, size] = UNITS.find(([, size]) => ms >= 2 * size) ?? ['ms', 1];
    return `${Math.round(ms / size).toLocaleString('en-US')} ${unit}`;
}
function utc(date) {
    return date.toISOString().replace(/T(.{8}).*/, ' $1 UTC');
}
function distance(date, now) {
    const ms = now - date.getTime();
    if (Math.abs(ms) < 2000)
        return 'just now';
    return ms > 0 ? `${duration(ms)} ago` : `in ${duration(-ms)}`;
}
/** Formats a time for use in a sentence: in UTC, and relative to now. */
function moment(date, now) {
    return `${utc(date)} (${distance(date, now)})`;
}
function counted(count, noun) {
    return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
function errorText(error) {
    const status = error?.httpStatus && `HTTP ${error.httpStatus}`;
    return error && [error.name, error.code, status].filter(Boolean).join(' ');
}
/** The empty JSON Pointer is the message as a whole. */
function pathText(path) {
    return path === '' ? '(message)' : (path ?? '-');
}
/**
 * Lists every key that the typed words may stand for. Typed text cannot tell 42 from "42", but
 * those are different keys.
 */
function keyReadings([word, ...rest]) {
    if (word === undefined)
        return [[]];
    const values = [...new Set([word, asInstant(word)])];
    if (/^-?(0|[1-9]\d*)$/.test(word) && Number.isSafeInteger(+word))
        values.push(+word);
    if (word === 'true' || word === 'false')
        values.push(word === 'true');
    return keyReadings(rest).flatMap((tail) => values.map((value) => [value, ...tail]));
}
/** A date in a key counts as its instant, however the message spelled it. */
function asInstant(value) {
    const isDate = typeof value === 'string' && /^\d{4}-\d\d-\d\dT/i.test(value);
    return (isDate && new Date(value).toJSON()) || value;
}
function notSearchedText(count) {
    return `${counted(count, 'dead letter')} without a subject could not be searched. Look at them, and discard any that are this subject's.`;
}
function notDeletedText(count) {
    return `The bucket still has ${counted(count, 'offloaded message')} of this subject's, which the next prune that is given \`offload\` deletes.`;
}

// What the calls by which an operator changes the store have in common.
function actionOf(options, call) {
    boundary.optionalObject(options, `${call}'s options`, '{ dryRun: true }');
    const { actor, dryRun = false, ...rest } = options ?? {};
    boundary.refuseUnknown(rest, call);
    if (actor !== undefined)
        boundary.checkName(actor, 'actor');
    if (typeof dryRun !== 'boolean')
        throw new TypeError('dryRun must be true or false.');
    return { actor, isDryRun: dryRun };
}

// Checks that a corrected body is still the same job, for the same subject.
/**
 * Throws if the contract refuses `corrected`. A key or subject field may change only where it is
 * missing or at fault, and never once the job has run.
 */
function compareBodies(original, corrected, route, outer, recorded) {
    const { body, delivery } = unwrapBody(corrected, route, outer);
    const job = boundary.decodeJob(body, route.contract);
    if (!job.ok)
        throw job.error;
    const after = { body, identity: job.identity, delivery };
    const key = keyOf(delivery, route, { ...after, contract: route.contract });
    const before = readOriginal(original, route, outer, recorded);
    const keyChange = (route.key ? changeInKeyFunction : changeInKeyFields)(before, after, route);
    const change = keyChange ?? changeInSubject(before, after, route);
    const fields = identityFields(before, route);
    const lacksKey = route.key && !keyByFunction(before, route);
    const notCompared = [...(lacksKey ? ['key'] : []), ...fields.filter(before.mayChange)];
    const lacksIdentity = fields.length > 0 && fields.every((it) => before.identity.missing.includes(it));
    const originalHash = basics.contentHashOfRefused(before.body, route.contract);
    const spelledKey = spelledKeyOf(delivery, route, job.identity);
    return { job, key, spelledKey, change, notCompared, lacksIdentity, originalHash };
}
/** Lists the fields that hold the original's key and subject. */
function identityFields({ identity: { version } }, route) {
    const { settings } = boundary.bindingOf(route.contract);
    const fieldsOfKey = route.key ? [] : (boundary.keyFields(settings, version) ?? []);
    return [...new Set([...fieldsOfKey, boundary.subjectField(settings, version) ?? []].flat())];
}
function keyByFunction({ delivery, ...message }, route) {
    const { contract } = route;
    return unlessUnreadable(() => keyOf({ ...delivery, jobKey: undefined }, route, { ...message, contract }));
}
function unwrapBody(bytes, { envelope }, outer) {
    const { body, type = outer.type, id = outer.messageId } = boundary.unwrapEnvelope(bytes, envelope);
    return { body, delivery: { ...outer, type, messageId: id } };
}
function unlessUnreadable(read) {
    try {
        return read();
    }
    catch {
        return undefined;
    }
}
function readOriginal(bytes, route, outer, recorded) {
    // The original may have been refused because it came without its envelope.
    const { body = bytes, delivery = outer } = unlessUnreadable(() => unwrapBody(bytes, route, outer)) ?? {};
    const decoded = boundary.decodeJob(body, route.contract);
    const faults = decoded.ok ? [] : decoded.error.issues.map(({ path }) => `${path}/`);
    function mayChange(field) {
        const pointer = field.startsWith('/')
            ? field
            : `/${field.replaceAll('~', '~0').replaceAll('/', '~1')}`;
        const isAtFault = faults.some((path) => path.startsWith(`${pointer}/`));
        return !recorded.hasRun && (isAtFault || decoded.identity.missing.includes(field));
    }
    return { body, identity: decoded.identity, delivery, mayChange, ...recorded };
}
function changeInKeyFields(before, after, route) {
    const { version, key } = before.identity;
    const changed = boundary.keyFields(boundary.bindingOf(route.contract).settings, version)?.find((field, at) => {
        // A refused message's dates are not normalized, so compare with both forms of the new key.
        const spellings = [after.identity.key, after.identity.spelledKey ?? after.identity.key];
        const isKept = spellings.some((values) => node_util.isDeepStrictEqual(values[at], key[at]));
        // The key of a job that has run is known without its fields, and the caller compares that.
        return !isKept && !before.mayChange(field) && !before.identity.missing.includes(field);
    });
    if (changed === undefined)
        return undefined;
    return { code: 'KEY_CHANGED', message: `${changed} is part of the job's key, and must stay.` };
}
/**
 * We cannot know which fields a `key` function reads. So if the function can make a key from the
 * original, it must make the same key from the correction.
 */
function changeInKeyFunction(before, after, route) {
    const [first, second] = [before, after].map((reading) => keyByFunction(reading, route));
    if (!first || second === first)
        return undefined;
    return {
        code: 'KEY_CHANGED',
        message: "The correction changes what the consumer's `key` function returns.",
    };
}
function changeInSubject(before, after, route) {
    const { version, subjects } = before.identity;
    const field = boundary.subjectField(boundary.bindingOf(route.contract).settings, version);
    const [subject] = after.identity.subjects;
    const known = [...subjects.map(basics.subjectHash), ...before.subjectHashes];
    const isKept = subject === undefined ? known.length === 0 : known.includes(basics.subjectHash(subject));
    if (field === undefined || isKept || before.mayChange(field))
        return undefined;
    return { code: 'SUBJECT_CHANGED', message: `${field} is the job's subject, and must stay.` };
}

function inOrder({ steps }) {
    const byStart = (a, b) => a.startedAt - b.startedAt || (a.name < b.name ? -1 : 1);
    return [...(steps?.values() ?? [])].sort(byStart);
}
const NEWEST_LETTERS$1 = { state: 'any', isNewestFirst: true, after: undefined, limit: 100 };
async function history({ ledger, adapter }, jobKey, withResult = false) {
    const known = await ledger.read({ key: jobKey, steps: true });
    const { job } = known;
    const events = await adapter.readTrail({ jobKey });
    const mayHaveLetters = !job || job.deadLetterId || events.some((event) => event.deadLetterId);
    const letters = mayHaveLetters
        ? await adapter.findLetters({ jobKeys: [jobKey] }, NEWEST_LETTERS$1)
        : [];
    const facts = job ? factsOfJob(job) : factsOfLetters(letters);
    if (!facts)
        return undefined;
    const briefs = letters.map(({ id, reason, state, error }) => ({ id, reason, state, error }));
    return compact({
        ...facts,
        jobKey,
        deadLetters: briefs.length > 0 ? structuredClone(briefs) : undefined,
        result: withResult && job?.result ? fromStored(bytesOf(job.result)) : undefined,
        steps: inOrder(known).map((step) => describeStep(jobKey, step)),
        events,
    });
}
/** A typical pool has ten connections, and most of them must stay free for the workers. */
const HISTORIES_AT_ONCE = 4;
async function histories(desk, keys, withResult = false) {
    const all = await inChunks(keys, (key) => history(desk, key, withResult), HISTORIES_AT_ONCE);
    return all.filter((found) => found !== undefined);
}
function wantsResult(options = {}) {
    boundary.optionalObject(options, "history's options", '{ result: true }');
    const { result = false, ...rest } = options;
    boundary.refuseUnknown(rest, 'history');
    boundary.optionalType(result, 'boolean', 'result');
    return result;
}
function factsOfJob(job) {
    const { consumer, state, reason, attempts, deadLetterId, message } = job;
    const dueAt = isUnfinished(job) ? new Date(job.dueAt) : undefined;
    const { version, identifiers } = structuredClone(message);
    return { consumer, identifiers, state, reason, version, attempts, dueAt, deadLetterId };
}
/**
 * A message that was only ever refused has no job record, so its latest dead letter describes it.
 */
function factsOfLetters(letters) {
    const [letter] = letters.toSorted((a, b) => b.lastSeenAt - a.lastSeenAt);
    if (!letter)
        return undefined;
    const { consumer, reason, version, id: deadLetterId } = letter;
    const state = letter.state === 'erased' ? 'erased' : 'dead-lettered';
    const identifiers = { ...letter.identifiers };
    return {
        consumer,
        identifiers,
        state,
        reason,
        version,
        attempts: 0,
        dueAt: undefined,
        deadLetterId,
    };
}
function describeStep(jobKey, step) {
    const { name, startedAt, finishedAt } = step;
    const about = {
        name,
        key: basics.stepKey(jobKey, name),
        startedAt: new Date(startedAt),
    };
    if (finishedAt !== undefined)
        return { ...about, state: 'done', finishedAt: new Date(finishedAt) };
    return { ...about, state: isUncertain(step) ? 'uncertain' : 'not-performed' };
}
async function subjectHistory(desk, subject, options) {
    const subjectHash = basics.checkedSubjectHash(subject);
    const limit = limitOf(options);
    const jobs = await desk.adapter.findJobs({ subjectHash, limit });
    const createdAt = new Map(jobs.reverse().map((job) => [job.key, job.createdAt]));
    const letters = await desk.letters({ subjectHash }, 'any');
    const lettersOfOtherJobs = letters.filter(({ jobKey }) => jobKey !== undefined && !createdAt.has(jobKey));
    const known = await inChunks(lettersOfOtherJobs, ({ jobKey: key }) => desk.ledger.read({ key }));
    for (const [at, letter] of lettersOfOtherJobs.entries()) {
        const key = letter.jobKey;
        if (!createdAt.has(key))
            createdAt.set(key, (known[at].job ?? letter).createdAt);
    }
    const oldestFirst = [...createdAt].sort(([, a], [, b]) => a - b).slice(-(limit ?? Infinity));
    return histories(desk, oldestFirst.map(([key]) => key));
}
function selectedKey(job) {
    // Any record that has a `jobKey`, such as a dead letter, may be passed as it is.
    if ('jobKey' in job) {
        if (/^[0-9a-f]{64}$/i.test(job.jobKey))
            return job.jobKey.toLowerCase();
        throw new TypeError('jobKey must be 64 hexadecimal digits.');
    }
    const { consumer, key, ...rest } = job;
    boundary.refuseUnknown(rest, 'history');
    boundary.checkName(consumer, 'consumer');
    if (Array.isArray(key))
        return basics.jobKey(consumer, key);
    throw new TypeError("key must list the values of the contract's idempotencyKey, in its order.");
}
function limitOf(options = {}) {
    boundary.optionalObject(options, "subjectHistory's options", '{ limit: 50 }');
    const { limit, ...rest } = options;
    boundary.refuseUnknown(rest, 'subjectHistory');
    return limit === undefined ? undefined : boundary.wholeNumber(limit, 'limit', 1);
}

async function correctedJob(desk, letter, { original, body, route, delivery, owners, mayBeWrapped }) {
    const compare = (ran) => compareBodies(original, body, route, delivery, {
        hasRun: ran !== undefined,
        subjectHashes: [...owners, ...(ran?.message.subjectHashes ?? [])],
    });
    const first = compare();
    const { key, stored, isFree } = await jobUnderKeyOf(desk, first);
    const ended = await jobEndedBy(desk, letter);
    // A letter does not know its job if the contract could no longer read the job's key.
    const isBegun = !ended &&
        !!stored &&
        isUnfinished(stored) &&
        isOfKind(stored, kindOf(route.contract, letter.type)) &&
        stored.message.contentHashes[0] === first.originalHash;
    if (isBegun && !isFree)
        throw jobIsBusy(letter.id);
    const ran = isBegun ? stored : ended;
    const { job, change, notCompared, lacksIdentity } = ran ? compare(ran) : first;
    // Without this check, any key and subject would pass for the ones that cannot be found.
    const wasRead = owners.length > 0 || notCompared.some((field) => field in letter.identifiers);
    if (lacksIdentity && wasRead && mayBeWrapped && !letter.isCorrected && !ran) {
        const text = 'needs its consumer, envelope or offload: this contract finds no key in its body';
        throw new CorrectionError('WRONG_CONSUMER', `Dead letter ${letter.id} ${text}.`);
    }
    if (change)
        throw new CorrectionError(change.code, change.message);
    if (!ran)
        checkKeyIsFree(await history(desk, key), letter);
    else if (key !== ran.key) {
        throw new CorrectionError('KEY_CHANGED', "By this contract, the body has another job's key.");
    }
    return { job, key, notCompared, begunWith: isBegun ? first.originalHash : undefined };
}
/** The job that ran, and ended in this letter. */
async function jobEndedBy(desk, { id, jobKey: key }) {
    const known = key ? await history(desk, key) : undefined;
    if (!wasClaimed(known) || known?.deadLetterId !== id)
        return undefined;
    return (await desk.ledger.read({ key })).job;
}
/** The key that a consumer will give the corrected body, and any job that is stored under it. */
async function jobUnderKeyOf({ ledger }, { key, spelledKey }) {
    const asSpelled = spelledKey === undefined ? undefined : await ledger.read({ key: spelledKey });
    const { job: stored, now = 0 } = asSpelled?.job ? asSpelled : await ledger.read({ key });
    return {
        key: stored?.key ?? key,
        stored,
        isFree: stored !== undefined && isUnattended(stored, now),
    };
}
/** Having a history does not show that a job ran, since a refused message has a history too. */
function wasClaimed(job) {
    return job?.events.some(({ event }) => event === 'claimed') ?? false;
}
function checkKeyIsFree(job, { id }) {
    if (job?.state === 'erased')
        throw new CorrectionError('ERASED', "The job with the corrected body's key has been erased.");
    const advice = 'Discard this dead letter, or publish a new job under another key.';
    if (wasClaimed(job)) {
        throw new CorrectionError('KEY_TAKEN', `A job with this key is ${job?.state}. ${advice}`);
    }
    const last = job?.events.at(-1);
    if (last?.event === 'redriven' && last.deadLetterId !== id) {
        const text = `Dead letter ${last.deadLetterId} has this key, and is on its way. ${advice}`;
        throw new CorrectionError('KEY_TAKEN', text);
    }
}

// The states of a job and of a dead letter.
/** Later releases may add states. */
const JOB_STATES = ['running', 'waiting', 'completed', 'dead-lettered', 'erased'];
/** Later releases may add states. */
const DEAD_LETTER_STATES = ['open', 'redriven', 'discarded', 'erased'];

// Dead letters: how they are read and discarded.
async function summary({ adapter }, filter = {}) {
    const groups = await adapter.groupLetters(selectionOf(filter));
    const hasRouters = groups.some(({ router }) => router !== null);
    return groups.sort(largestFirst).map((group) => describeGroup(group, filter, hasRouters));
}
async function openIds({ adapter }, filter = {}) {
    const ids = await adapter.findLetterIds(selectionOf(filter));
    return Array.from(Float64Array.from(ids, Number).sort(), String);
}
/** Groups of equal size are ordered by their causes. A group that lacks a member comes last. */
function largestFirst(a, b) {
    if (a.count !== b.count)
        return b.count - a.count;
    const name = CAUSE_MEMBERS.find((member) => a[member] !== b[member]) ?? 'reason';
    const [first, second] = [a[name], b[name]];
    return second === null || (first !== null && first < second) ? -1 : 1;
}
function describeGroup(group, within, hasRouters) {
    const { path, version, type, errorName, errorCode, httpStatus, router, ...rest } = group;
    const present = CAUSE_MEMBERS.filter((name) => group[name] !== null);
    const details = {
        ...(errorCode !== null && { code: errorCode }),
        ...(httpStatus !== null && { httpStatus }),
    };
    return {
        ...rest,
        ...(router !== null && { router }),
        path: path ?? undefined,
        version: version ?? undefined,
        type: type ?? undefined,
        error: errorName === null ? undefined : { name: errorName, ...details },
        filter: {
            ...compact(within),
            ...Object.fromEntries(present.map((name) => [name, group[name]])),
            without: OPTIONAL_MEMBERS.filter((name) => group[name] === null && (hasRouters || name !== 'router')),
        },
    };
}
async function list(desk, options = {}) {
    const { state = 'open', order = 'oldest', after, limit = 100, ...filter } = options;
    if (state !== 'any' && !DEAD_LETTER_STATES.includes(state)) {
        throw new TypeError(`state must be one of ${DEAD_LETTER_STATES.join(', ')} or any.`);
    }
    if (order !== 'oldest' && order !== 'newest') {
        throw new TypeError("order must be 'oldest' or 'newest'.");
    }
    const letters = await desk.adapter.findLetters(selectionOf(filter), {
        state,
        isNewestFirst: order === 'newest',
        after: after === undefined ? undefined : checkId(after),
        limit: boundary.wholeNumber(limit, 'limit', 1, 10_000),
    });
    return inChunks(letters, (letter) => describeLetter(desk, letter));
}
async function describeLetter({ ledger }, letter) {
    const { id, consumer, type, reason, state, jobKey, messageId, version, bytes, deliveries } = letter;
    const known = letter.isUncertain ? await ledger.read({ key: jobKey, steps: true }) : undefined;
    const steps = known && jobOfLetter(known, letter) ? inOrder(known) : [];
    return {
        id,
        consumer,
        ...(letter.router !== undefined && { router: letter.router }),
        ...(type !== undefined && { type }),
        reason,
        state,
        jobKey,
        identifiers: { ...letter.identifiers },
        messageId,
        version,
        bytes,
        deliveries,
        createdAt: new Date(letter.createdAt),
        lastSeenAt: new Date(letter.lastSeenAt),
        error: letter.error && { ...letter.error },
        issues: letter.issues.map(compact),
        hint: letter.hint,
        uncertainSteps: steps.filter(isUncertain).map(({ name }) => name),
        ...(letter.isCorrected && { isCorrected: true }),
    };
}
/**
 * Yields the letters that are open now, the oldest first. Later letters are left out, so that a
 * redrive never picks up the dead letters that it causes itself.
 */
async function openLetters(desk, selection) {
    const groups = await desk.adapter.groupLetters(selection);
    async function* letters() {
        for await (const page of desk.pages({ ...selection, throughId: lastIdOf(groups) }, 'open')) {
            yield* await inChunks(page, (letter) => describeLetter(desk, letter));
        }
    }
    return { groups, letters: letters() };
}
function lastIdOf(groups) {
    return groups.reduce((id, { lastId }) => (BigInt(lastId) > BigInt(id) ? lastId : id), '0');
}
function totalOf(groups) {
    return groups.reduce((sum, { count }) => sum + count, 0);
}
async function show(desk, id, { body = false, ...rest } = {}) {
    boundary.refuseUnknown(rest, 'deadLetters.show');
    boundary.optionalType(body, 'boolean', 'body');
    const letter = await desk.letter(checkId(id));
    if (!letter)
        return undefined;
    const [content = {}] = body ? await desk.adapter.readContents([letter.id]) : [];
    const { errorMessage, stack, ...bodies } = content;
    const shown = { ...bodies, errorMessage: errorMessage || undefined, stack: stack || undefined };
    return { ...(await describeLetter(desk, letter)), ...compact(shown) };
}
async function letterHistory(desk, id) {
    const letter = await desk.letter(checkId(id));
    return letter ? desk.adapter.readTrail(letter) : [];
}
async function discard(desk, filter, options) {
    const selection = narrowSelectionOf(filter, 'discard');
    const { actor, isDryRun } = actionOf(options, 'discard');
    const groups = await desk.adapter.groupLetters(selection);
    if (isDryRun)
        return totalOf(groups);
    let count = 0;
    for await (const page of desk.pages({ ...selection, throughId: lastIdOf(groups) }, 'open')) {
        const discarded = await inChunks(page, ({ id, jobKey }) => desk.ledger.run({ type: 'discard', id, jobKey, actor }));
        count += discarded.filter(Boolean).length;
    }
    return count;
}

/**
 * Wraps a transport, so that it sends a pointer in place of each message that is too large for it.
 */
function offloading(transport$1, offloader, usualOwners = []) {
    let maxBytes = Infinity;
    /** Remembers each message's pointer, so that a retry does not store the message again. */
    const pointers = new WeakMap();
    async function offloadIfTooLarge(given) {
        const { subject, subjectHashes, ...message } = given;
        const { body, delayMs = 0, deduplicationId, publishedAt } = message;
        const fits = body.length <= offloader.thresholdBytes && transport.sizeFor(transport$1, message) <= maxBytes;
        // A redriven message may be a pointer already, and is then sent as it is.
        if (fits || offloader.addressIn(body))
            return message;
        const owners = (subject ?? subjectHashes) === undefined ? usualOwners : basics.ownersOf(given);
        // A relay reads its message anew for each attempt, so these two must name the object.
        const id = publishedAt === undefined ? undefined : `${deduplicationId} ${publishedAt}`;
        const pointer = pointers.get(given) ??
            (await offloader.put(body, owners, delayMs, id).catch(throwAsTransportError));
        pointers.set(given, pointer);
        return { ...message, body: pointer, offloadedBytes: body.length };
    }
    const { system, destination, server } = transport$1;
    const sendBatch = transport$1.sendBatch?.bind(transport$1);
    return {
        ...{ system, destination, server },
        async limits() {
            const limits = (await transport$1.limits?.()) ?? {};
            maxBytes = limits.maxBytes ?? Infinity;
            return limits;
        },
        // A large message counts as the broker's maximum. If only its pointer's few bytes counted, one
        // batch could hold any number of large messages.
        sizeOf: (message) => Math.min(transport.sizeFor(transport$1, message), maxBytes),
        send: async (message) => transport$1.send(await offloadIfTooLarge(message)),
        ...(sendBatch && {
            sendBatch: async (all) => sendBatch(await Promise.all(all.map(offloadIfTooLarge))),
        }),
    };
}
function throwAsTransportError(cause) {
    if (cause instanceof transport.TransportError)
        throw cause;
    const place = cause instanceof basics.StoreError ? 'the store' : 'its bucket';
    const text = `The message was not sent, since ${place} did not take it. This error's cause says why.`;
    throw new transport.TransportError('BROKER_UNAVAILABLE', text, { cause });
}

/**
 * Puts a body into JSON without changing a byte: as text if it is UTF-8, and otherwise as base64.
 */
function bodyAsJson(body) {
    return node_buffer.isUtf8(body) ? { body: body.toString() } : { bodyBase64: body.toString('base64') };
}
/** Appends redriven messages to a file that only its owner may read. */
class JsonLinesFile {
    #file;
    constructor(file) {
        this.#file = file;
    }
    static async open(path) {
        return new JsonLinesFile(await promises.open(path, 'a', 0o600));
    }
    /** Resolves once the line is on disk, since the dead letter is then marked as dealt with. */
    async append({ id, consumer, reason }, outgoing) {
        const { body, hasDefaultGroup: _isDefault, hasCommonGroup: _isCommon, ...message } = outgoing;
        const line = JSON.stringify({ id, consumer, reason, ...message, ...bodyAsJson(body) });
        await this.#file.appendFile(`${line}\n`);
        if ((await this.#file.stat()).isFile())
            await this.#file.datasync();
    }
    close() {
        return this.#file.close();
    }
}

async function redrive(desk, filter, options = {}) {
    const { to, dryRun, perSecond = Infinity, onProgress, signal, ...rest } = options;
    boundary.optionalType(dryRun, 'boolean', 'dryRun');
    const { actor, isDryRun } = actionOf({ ...rest, dryRun: Boolean(dryRun) }, 'redrive');
    if (typeof perSecond !== 'number' || !(perSecond > 0)) {
        throw new TypeError('perSecond must be a number above 0.');
    }
    boundary.optionalFunction(onProgress, 'onProgress');
    if (signal !== undefined && !(signal instanceof AbortSignal)) {
        throw new TypeError('signal must be an AbortSignal.');
    }
    const { clock } = desk;
    const { groups, letters } = await openLetters(desk, exactSelectionOf(filter, 'redrive'));
    const consumers = receiversOf(groups);
    if (isTransport(to) && consumers.length > 1) {
        const names = consumers.join(', ');
        throw new Error(`A transport leads to one queue, so name one consumer or router in the filter: ${names}.`);
    }
    const total = totalOf(groups);
    const awaitTurn = pace(perSecond, clock, signal);
    async function redriveEach(send) {
        const { redriven, skipped } = { redriven: [], skipped: [] };
        const reportProgress = () => onProgress?.({ total, redriven: redriven.length, skipped: skipped.length });
        reportProgress();
        for await (const letter of letters) {
            let obstacle = obstacleTo(letter);
            if (send && !obstacle)
                await awaitTurn();
            if (signal?.aborted)
                return { redriven, skipped, stopped: true };
            try {
                if (send)
                    obstacle ??= await redriveOne(desk, letter, send, actor, redriven.length);
            }
            catch (error) {
                const isCutShort = signal?.aborted && Object(error).cause instanceof transport.TransportError;
                if (isCutShort)
                    return { redriven, skipped, stopped: true };
                throw error;
            }
            if (obstacle)
                skipped.push({ id: letter.id, ...obstacle });
            else
                redriven.push(letter.id);
            reportProgress();
        }
        return { redriven, skipped };
    }
    return isDryRun ? redriveEach() : sendingTo(to, clock, signal, redriveEach);
}
function isTransport(to) {
    return typeof to === 'object' && to !== null && 'send' in to;
}
/**
 * Calls `work` with a function that sends to `to`. Each send gets a new deduplication id, because a
 * broker that remembers the original id would silently drop the message.
 */
async function sendingTo(to, clock, signal, work) {
    if (isTransport(to)) {
        const sender = new transport.Sender(to, transport.DEFAULT_SEND_POLICY, clock, signal);
        return work(async (_, message) => {
            const { value: answer } = await sender.sendAlone({
                ...message,
                deduplicationId: clock.uuid(),
            });
            if (answer instanceof transport.TransportError)
                throw answer;
        });
    }
    if (typeof to?.jsonLines !== 'string') {
        throw new TypeError('to must be a transport, or { jsonLines: path }.');
    }
    const file = await JsonLinesFile.open(to.jsonLines);
    try {
        return await work((letter, message) => file.append(letter, { ...message, deduplicationId: clock.uuid() }));
    }
    finally {
        await file.close();
    }
}
/**
 * The pacing catches up after a timer that fires up to this late. It does not catch up after a
 * longer stall, because that would send a burst.
 */
const TIMER_SLACK_MS = 5;
/** Returns a function that resolves when the next message may be sent. */
function pace(perSecond, clock, signal) {
    let dueAt;
    return async () => {
        const now = clock.monotonic();
        const turn = Math.max(dueAt ?? now, now - TIMER_SLACK_MS);
        dueAt = turn + 1000 / perSecond;
        if (turn > now)
            await boundary.sleep(turn - now, { clock, signal });
    };
}
function obstacleTo({ uncertainSteps, bytes, isCorrected }) {
    if (uncertainSteps.length > 0) {
        return { reason: 'UNCERTAIN_STEP', detail: uncertainSteps.join(', ') };
    }
    return bytes > MAX_KEPT_BYTES && !isCorrected ? { reason: 'BODY_TRUNCATED' } : undefined;
}
/**
 * Reopens the job, sends the message, and only then marks the letter as redriven. A crash at any
 * point therefore leaves the letter open, and a second send is handled as a duplicate.
 */
async function redriveOne({ ledger, adapter }, letter, send, actor, sentBefore) {
    const { id, jobKey } = letter;
    const reopened = await ledger.run({ type: 'reopen', id, jobKey });
    const [{ body: original, correctedBody: body = original } = {}] = reopened
        ? await adapter.readContents([id])
        : [];
    if (!reopened || !body)
        return { reason: 'NO_LONGER_OPEN' };
    const { resend, deliveries, isCorrected } = reopened.letter;
    try {
        await send(letter, { ...resend, body, ...(isCorrected && { isCorrected }) });
    }
    catch (error) {
        // If the message did arrive, it finds its job dead-lettered, and its letter is still open.
        if (reopened.job)
            await ledger.run({ type: 'closeAgain', id, jobKey, was: reopened.job });
        if (error instanceof transport.TransportError && !error.retryable) {
            return { reason: 'REFUSED_BY_BROKER', detail: error.message };
        }
        const why = [error, Object(error).cause].flatMap((link) => link?.message ?? []).join(' ');
        const progress = `Dead letter ${id} could not be sent, and stays open; ${sentBefore} were sent before it.`;
        throw new Error(`${progress} ${why}`, { cause: error });
    }
    const marked = await ledger.run({ type: 'markRedriven', id, jobKey, deliveries, actor });
    const wasStopped = marked?.letter.state === 'discarded' && marked.job?.state === 'dead-lettered';
    return wasStopped
        ? { reason: 'NO_LONGER_OPEN', detail: 'It was discarded meanwhile.' }
        : undefined;
}

// Redrives a dead letter with a corrected body, which must run as the same job as the original.
async function correct(desk, id, correction) {
    const { body: given, consumer, contract, catalog, envelope, to, offload, ...rest } = { ...correction };
    const offloader = offloaderOf(offload) ?? offloaderOfConsumer(consumer);
    const action = actionOf(rest, 'correct');
    const body = boundary.bytesOf(given);
    if (!body)
        throw new TypeError('body must be a Uint8Array, an ArrayBuffer or a string.');
    if (body.length > MAX_KEPT_BYTES)
        throw new TypeError('body must be at most 16 MiB.');
    const letter = await show(desk, id, { body: true });
    if (letter?.state !== 'open' || !letter.body)
        throw notOpen(id, letter);
    if (letter.uncertainSteps.length > 0) {
        const steps = letter.uncertainSteps.join(', ');
        throw new CorrectionError('UNCERTAIN_STEP', `Resolve the uncertain step first: ${steps}.`);
    }
    const { resend = {}, messageId, subjectHashes: owners = [], } = (await desk.letter(letter.id)) ?? {};
    const delivery = {
        type: resend.type,
        jobKey: resend.jobKey,
        publishId: resend.publishId,
        messageId,
    };
    const route = routeFor(letter, body, delivery, correction);
    const original = await messageBehind(letter.body, offloader);
    const mayBeWrapped = !consumer && !offloader?.addressIn(letter.body);
    const bodies = { original, body, route, delivery, owners, mayBeWrapped };
    const { job, key, begunWith, notCompared } = await correctedJob(desk, letter, bodies);
    const subjectHashes = job.identity.subjects.map(basics.subjectHash);
    const command = {
        type: 'correct',
        actor: action.actor,
        id: letter.id,
        body,
        key,
        // A key that is not read from the body may depend on the message's id. A redrive gives the
        // message a new id, so it must carry the key itself.
        resend: route.key || !route.contract.idempotencyKey
            ? { ...resend, jobKey: keyToCarry(key, route.name) }
            : resend,
        begunWith,
        subjectHashes,
        tombstones: subjectHashes.map(basics.tombstoneOf),
        version: job.identity.version,
        contentHash: basics.sha256(job.content),
        comparableHash: basics.sha256(job.comparable),
    };
    if (action.isDryRun)
        return refuseIfErased(desk, command).then(() => ({ notCompared }));
    const target = offloader && isTransport(to) ? offloading(to, offloader, subjectHashes) : to;
    await sendingTo(target, desk.clock, undefined, async (send) => {
        await storeCorrection(desk, command);
        const obstacle = await redriveOne(desk, letter, send, action.actor, 0);
        if (!obstacle)
            return;
        if (obstacle.reason !== 'REFUSED_BY_BROKER')
            throw notOpen(id, await show(desk, id));
        throw new CorrectionError(obstacle.reason, `The broker refused it. ${obstacle.detail}`);
    });
    return { notCompared };
}
const offloaderOfConsumer = (consumer) => Object(consumer)['~offloader'];
/** If the object is missing or wrong, the pointer stands in for a message that cannot be read. */
async function messageBehind(body, offloader) {
    const address = offloader?.addressIn(body);
    if (!offloader || !address)
        return body;
    return offloader
        .fetch(address, MAX_KEPT_BYTES)
        .catch((error) => (error instanceof basics.TerminalError ? body : Promise.reject(error)));
}
async function refuseIfErased({ ledger }, { tombstones }) {
    if ((await ledger.read({ tombstones })).erasedAt === undefined)
        return;
    throw new CorrectionError('ERASED', "The corrected body's subject has been erased.");
}
/**
 * Stores the correction, and then checks for an erasure. A concurrent erasure therefore either
 * finds the corrected letter, or is found by this check.
 */
async function storeCorrection(desk, command) {
    const { id, actor } = command;
    const isCorrected = await desk.ledger.run(command);
    await refuseIfErased(desk, command).catch(async (error) => {
        if (isCorrected && error instanceof CorrectionError) {
            await desk.ledger.run({ type: 'eraseLetter', id, actor });
        }
        throw error;
    });
    if (!isCorrected)
        throw notOpen(id, await show(desk, id));
}
function notOpen(id, letter) {
    if (letter?.state === 'open')
        return jobIsBusy(id);
    const text = letter ? `Dead letter ${id} was ${letter.state}.` : `There is no dead letter ${id}.`;
    return new CorrectionError('NOT_OPEN', text);
}
function routeFor(letter, body, delivery, { consumer, catalog, contract: given, envelope }) {
    const contract = given ?? catalog?.contractFor(letter.type);
    const wrongConsumer = (text) => new CorrectionError('WRONG_CONSUMER', `Dead letter ${letter.id} ${text}.`);
    if (contract && !consumer) {
        // The message of an outbox still has its publish id.
        const hasKey = contract.idempotencyKey || delivery.jobKey || isFromOutbox(letter);
        if (!hasKey || letter.reason === 'UNKNOWN_TYPE' || letter.reason === 'INVALID_KEY') {
            throw wrongConsumer('needs its consumer or router, since a contract cannot tell its key');
        }
        const layers = boundary.checkEnvelope(envelope ?? []);
        return { name: letter.consumer, contract: contract, envelope: layers };
    }
    const findRoute = Object(consumer)['~findRoute'];
    if (!findRoute || contract || envelope) {
        throw new TypeError('correct needs either a consumer, from createConsumer() or createRouter(), or a contract or catalog and any envelope.');
    }
    const route = findRoute(body, delivery);
    if (isFromOutbox(letter) || [route.name, consumer?.name].includes(letter.consumer))
        return route;
    throw wrongConsumer(`belongs to '${letter.consumer}', but this would go to '${route.name}'`);
}

// What each reason for a dead letter means, and what to do about it.
const BAD_BYTES = 'The same bytes would be refused again. Correct the body, or fix the producer, publish again and discard this.';
const REASONS = new Map(Object.entries({
    MESSAGE_TOO_LARGE: ["The message is over the contract's size limit.", BAD_BYTES],
    EMPTY_MESSAGE: ['The message has no bytes.', 'Discard it.'],
    INVALID_UTF8: ['The message is not UTF-8 text.', BAD_BYTES],
    MALFORMED_JSON: ['The message is not JSON.', BAD_BYTES],
    DUPLICATE_KEY: ['An object in the message has a key twice.', BAD_BYTES],
    UNSAFE_NUMBER: ['The message has a number that JavaScript would change.', BAD_BYTES],
    TOO_DEEP: ['The message is nested too deeply.', BAD_BYTES],
    INVALID_ENVELOPE: ['The message is not in the envelope that the consumer expects.', BAD_BYTES],
    SCHEMA_VIOLATION: ['The message does not match its contract.', BAD_BYTES],
    UNSUPPORTED_VERSION: [
        'The consumer does not know this version of the message.',
        'Deploy a consumer that does, then redrive.',
    ],
    UNKNOWN_TYPE: ['The router has no route for this type.', 'Deploy one, then redrive.'],
    OFFLOAD_MISSING: [
        'The message is a pointer, and its object is not there.',
        'Restore the object and redrive, or publish again and discard this.',
    ],
    OFFLOAD_UNAVAILABLE: [
        'The message is a pointer, and its object could not be fetched until the time ran out.',
        "Restore the consumer's access to the bucket, then redrive.",
    ],
    OFFLOAD_ALTERED: [
        'The message is a pointer, and its object has changed since it was stored.',
        'Restore the object and redrive, or publish again and discard this.',
    ],
    OFFLOAD_FOREIGN: [
        "The message is a pointer that leads outside the consumer's bucket and prefix.",
        'Give the producer and the consumer the same ones, then redrive.',
    ],
    KEY_CONFLICT: [
        'An earlier job has the same key and other content.',
        "Fix the producer's ids, then discard this.",
    ],
    OUTCOME_UNKNOWN: [
        'A step was begun, and its call ended without a clear answer.',
        'That has been resolved, so redrive it.',
    ],
    RETRIES_EXHAUSTED: [
        'The job failed until it ran out of attempts or time.',
        'Fix the cause, then redrive.',
    ],
}));
/** `isUncertain` says whether the job still has a step to resolve. */
function explanationOf(reason, isUncertain = reason === 'OUTCOME_UNKNOWN') {
    const [meaning, usual] = REASONS.get(reason) ?? [
        'It failed in a way for which retrying will not help.',
        'Fix the cause, then redrive.',
    ];
    const cure = isUncertain ? 'Ask the provider, resolve the step, then redrive.' : usual;
    return { meaning, cure, needsCorrecting: cure === BAD_BYTES };
}

const OVERDUE_AFTER_MS = 300_000;
function healthOf({ jobs, versions, ...rest }) {
    return { ...rest, running: jobs.running, waiting: jobs.waiting };
}
/** The most jobs that an adapter lists in a status's `oldestOverdue`. */
const MOST_OVERDUE_SHOWN = 10;
function statusQuery(options = {}, call = 'status') {
    const { consumer, overdueAfterMs = OVERDUE_AFTER_MS, ...rest } = options;
    boundary.refuseUnknown(rest, call);
    boundary.optionalType(consumer, 'string', 'consumer');
    return {
        consumer,
        overdueAfterMs: boundary.spanMs(overdueAfterMs, 'overdueAfterMs', 0),
        isBrief: false,
    };
}
function healthQuery({ newestJobs, ...options } = {}) {
    if (newestJobs !== undefined)
        boundary.wholeNumber(newestJobs, 'newestJobs', 1);
    return { ...statusQuery(options, 'health'), isBrief: true, newestJobs };
}
/** Helps an adapter to add up the status of each consumer. */
class StatusSheet {
    #tallies = new Map();
    /** Returns the consumer's status for the adapter to fill in. All its counts start at zero. */
    of(consumer) {
        const tally = this.#tallies.get(consumer) ?? {
            consumer,
            jobs: Object.fromEntries(JOB_STATES.map((state) => [state, 0])),
            openDeadLetters: 0,
            overdue: 0,
            oldestOverdue: [],
            versions: [],
        };
        this.#tallies.set(consumer, tally);
        return tally;
    }
    /** Returns every status, sorted by the consumer's name. */
    byName() {
        return [...this.#tallies.values()].sort((a, b) => (a.consumer < b.consumer ? -1 : 1));
    }
}
/**
 * Adds each consumer's activity to its status. A consumer with pulses but no records gets a status
 * too.
 */
function withActivities(statuses, activities, { consumer: wanted }) {
    const sheet = new StatusSheet();
    for (const status of statuses)
        Object.assign(sheet.of(status.consumer), status);
    for (const [consumer, activity] of activities) {
        if ((wanted ?? consumer) === consumer)
            sheet.of(consumer).activity = activity;
    }
    return sheet.byName();
}

// Describes in words what has become of a job. Each sentence claims only what the job's records
// show.
function verdict(tone, headline, ...parts) {
    const sentences = parts.flatMap((one) => (typeof one === 'string' ? { text: one } : one || []));
    return { tone, headline, sentences };
}
function verdictOf(job, now) {
    if (job.state === 'erased') {
        return verdict('plain', 'Erased.', "Its subject's data was removed, and it will never run.");
    }
    const own = { completed, 'dead-lettered': deadLettered, running, waiting }[job.state](job, now);
    const others = (job.deadLetters ?? [])
        .filter(({ id, state }) => state === 'open' && id !== job.deadLetterId)
        .map(({ id, reason }) => ({
        text: `A message with this job's key is an open dead letter, as ${reason}. ${explanationOf(reason).meaning}`,
        deadLetterId: id,
    }));
    if (others.length === 0)
        return own;
    const sentences = [...own.sentences, ...others];
    if (own.tone !== 'good')
        return { ...own, sentences };
    return {
        tone: 'warn',
        headline: 'Completed, but another message with its key has not run.',
        sentences,
    };
}
function stepsIn({ steps }, wanted) {
    return steps.flatMap(({ name, state }) => (state === wanted ? name : [])).join(', ');
}
function completed(job) {
    const done = stepsIn(job, 'done');
    if (done) {
        const advice = 'If nothing arrived, ask the provider.';
        return verdict('good', 'Completed.', `These steps took effect: ${done}.`, advice);
    }
    const meaning = 'The handler returned. If it sends through ctx.once, it chose to send nothing.';
    return verdict('good', 'Completed, with no step.', meaning);
}
function deadLettered(job) {
    const { reason = '', deadLetterId } = job;
    const letter = job.deadLetters?.find(({ id }) => id === deadLetterId);
    const headline = `Dead-lettered as ${reason}.`;
    if (!letter) {
        return verdict('bad', headline, 'Its dead letter was pruned, and cannot be redriven.');
    }
    const about = (text) => ({ text, deadLetterId: letter.id });
    if (letter.state === 'redriven') {
        return verdict('warn', 'Redriven.', about('No worker has claimed or refused it since.'));
    }
    const uncertain = stepsIn(job, 'uncertain');
    const { meaning, cure } = explanationOf(reason, uncertain !== '');
    return verdict('bad', headline, meaning, finalErrorText(letter), uncertain !== '' && `Nobody knows whether these steps took effect: ${uncertain}.`, about(letter.state === 'open' ? cure : `It was ${letter.state}, and will not run.`));
}
/**
 * The error is taken from the letter, because the trail may hold later errors of other messages.
 */
function finalErrorText({ reason, error }) {
    if (error)
        return error.name !== 'InvalidMessageError' && `It ended with ${errorText(error)}.`;
    return reason === 'RETRIES_EXHAUSTED' && 'Its last attempt ended without a word from its worker.';
}
function lastFailure({ events }) {
    // A redrive counts attempts from 1 again, so failures from before it are ignored.
    const failed = events.findLast(({ event, attempt }) => event === 'retry' || (event === 'claimed' && attempt === 1));
    return failed?.error && `Attempt ${failed.attempt} failed with ${errorText(failed.error)}.`;
}
const isOverdue = ({ dueAt }, now) => now - Number(dueAt) > OVERDUE_AFTER_MS;
function running(job, now) {
    const { attempts, dueAt = new Date(now) } = job;
    if (Number(dueAt) > now) {
        const lease = `Attempt ${attempts} has begun, and its lease lasts until ${moment(dueAt, now)}.`;
        return verdict('plain', 'Running.', lease, attempts > 1 && lastFailure(job));
    }
    return verdict(isOverdue(job, now) ? 'bad' : 'warn', isOverdue(job, now) ? 'Overdue.' : 'Interrupted.', `The lease of attempt ${attempts} ended at ${moment(dueAt, now)}: its worker has died, stalled or lost the store.`, 'No delivery has taken it over since.');
}
/**
 * Finds the event that made a job wait. Other deliveries of the job leave `deferred` events too,
 * but those have no error.
 */
function causeOfWaiting({ events, reason, attempts }) {
    if (reason === undefined && attempts === 0)
        return undefined;
    return events.findLast((it) => reason ? it.event === 'deferred' && it.reason === reason && it.error : it.event === 'retry');
}
function waiting(job, now) {
    const { reason, attempts, dueAt = new Date(now) } = job;
    const isRedriven = reason === undefined && attempts === 0;
    const error = errorText(causeOfWaiting(job)?.error);
    const why = isRedriven
        ? 'It was reopened by a redrive, and no worker has claimed it since.'
        : reason
            ? `It was put off as ${reason}${error ? `, after ${error}` : ''}, which cost no attempt.`
            : lastFailure(job);
    const when = Number(dueAt) > now
        ? `It is due at ${moment(dueAt, now)}.`
        : !isRedriven && `It has been due since ${moment(dueAt, now)}, and no worker has claimed it.`;
    if (isOverdue(job, now))
        return verdict('bad', 'Overdue.', why, when);
    const headline = isRedriven ? 'Redriven.' : `Waiting after ${counted(attempts, 'attempt')}.`;
    return verdict('warn', headline, why, when);
}

// Finds the jobs that match an operator's search text, and lists the jobs that are waiting.
/** Mentions are not indexed, so a store need search only this many of the newest jobs for one. */
const JOBS_SEARCHED = 10_000;
const NEWEST_LETTERS = {
    state: 'any',
    isNewestFirst: true,
    after: undefined,
    limit: 1_000,
};
const LETTERS_SHOWN = 25;
/** Each word that looks like a number doubles the keys to look up. */
const MOST_WORDS = 5;
/**
 * The forms that the text would take in the JSON of a job's identifiers, for a store that searches
 * that JSON as text.
 */
function spellingsAsIdentifier(text) {
    const values = keyReadings([text]).map(([value]) => JSON.stringify(value));
    return values.flatMap((json) => [`":${json},`, `":${json}}`]);
}
function pageOf(options, call) {
    const { offset = 0, limit = 25, ...rest } = options;
    boundary.refuseUnknown(rest, call);
    return { offset: boundary.wholeNumber(offset, 'offset', 0), limit: boundary.wholeNumber(limit, 'limit', 1, 1000) };
}
async function search(desk, text, options = {}) {
    if (typeof text !== 'string' || text === '')
        throw new TypeError('search needs a non-empty string to look for.');
    boundary.optionalObject(options, "search's options", '{ limit: 50 }');
    const { result = false, ...paging } = options;
    boundary.optionalType(result, 'boolean', 'result');
    const { offset, limit } = pageOf(paging, 'search');
    const { adapter, ledger } = desk;
    const hash = basics.subjectHash(text);
    const [ofSubject, ofKey, letters, { erasedAt }, inOutbox = 0] = await Promise.all([
        adapter.findJobs({ subjectHash: hash, limit: JOBS_SEARCHED }),
        keysNamedBy(desk, text),
        adapter.findLetters({ subjectHash: hash }, NEWEST_LETTERS),
        ledger.read({ tombstones: [basics.tombstoneOf(hash)] }),
        adapter.outbox?.erase(hash, [], true),
    ]);
    const isSubject = ofSubject.length + letters.length + inOutbox > 0 || erasedAt !== undefined;
    let mentioning = [];
    if (!isSubject && ofKey.length === 0) {
        const mentionsText = ({ identifiers, messageId }) => [messageId ?? [], Object.values(identifiers)].flat().map(String).includes(text);
        mentioning = await adapter.findMentions(text, JOBS_SEARCHED);
        letters.push(...(await adapter.findLetters({}, NEWEST_LETTERS)).filter(mentionsText));
    }
    const keys = [...new Set([...ofKey, ...keysByUrgency(ofSubject, letters), ...mentioning])];
    const isMention = keys.length + letters.length > 0 ? 'mention' : undefined;
    return {
        foundAs: isSubject ? 'subject' : ofKey.length > 0 ? 'key' : isMention,
        jobs: await histories(desk, keys.slice(offset, offset + limit), result),
        total: keys.length,
        deadLetters: await inChunks(letters.slice(0, LETTERS_SHOWN), (it) => describeLetter(desk, it)),
        inOutbox,
        ...(erasedAt !== undefined && { erasedAt: new Date(erasedAt) }),
    };
}
/** A message that was only ever refused has no job record, and is known by its letter's key. */
function keysByUrgency(jobs, letters) {
    const hasLetter = new Set(letters.map(({ state, jobKey }) => state === 'open' && jobKey));
    const all = [
        ...jobs.map(({ key, createdAt, state }) => {
            const isOver = state === 'completed' || state === 'dead-lettered' || state === 'erased';
            return { key, createdAt, rank: isOver ? (hasLetter.has(key) ? 1 : 2) : 0 };
        }),
        ...letters.flatMap(({ jobKey: key, createdAt, state }) => key === undefined ? [] : { key, createdAt, rank: state === 'open' ? 1 : 2 }),
    ];
    return all.sort((a, b) => a.rank - b.rank || b.createdAt - a.createdAt).map(({ key }) => key);
}
/** Returns the stored job keys that the text names, as a hashed key or as the values of a key. */
async function keysNamedBy(desk, text) {
    const json = boundary.tryDecodeForConsume(text, boundary.anyJson);
    const words = text.split(/,?\s+/);
    const isList = words.length > 1 && words.length <= MOST_WORDS;
    const readings = json.ok && Array.isArray(json.value)
        ? [json.value, json.value.map(asInstant)]
        : [...keyReadings([text]), ...(isList ? keyReadings(words) : [])];
    const query = { consumer: undefined, overdueAfterMs: 0, isBrief: true, newestJobs: 1 };
    // `status` leaves out a consumer that has only closed letters, so recent letters are read too.
    const named = await Promise.all([
        desk.adapter.status(query),
        desk.adapter.findLetters({}, { ...NEWEST_LETTERS, limit: LETTERS_SHOWN }),
    ]);
    const consumers = [...new Set(named.flat().map(({ consumer }) => consumer))];
    const keys = consumers.flatMap((consumer) => readings.map((key) => basics.jobKey(consumer, key)));
    if (/^[0-9a-f]{64}$/i.test(text))
        keys.unshift(text.toLowerCase());
    const known = await inChunks(keys, (key) => desk.ledger.read({ key }));
    const letters = keys.length > 0 ? await desk.letters({ jobKeys: keys }, 'any') : [];
    return keys.filter((key, at) => known[at].job || letters.some((it) => it.jobKey === key));
}
/** The jobs that are due soonest come first. */
async function waitingJobs(desk, consumer, options = {}) {
    boundary.checkName(consumer, 'consumer');
    boundary.optionalObject(options, "waitingJobs' options", '{ limit: 50 }');
    const { offset, limit } = pageOf(options, 'waitingJobs');
    const jobs = await desk.adapter.findJobs({ waitingOf: consumer, limit: offset + limit });
    return histories(desk, jobs.slice(offset).map(({ key }) => key));
}

function activityText(activity, now) {
    const { condition, failingSince, failures, workers, pausedTenants } = activity;
    const { alive, paused, rateLimited, lastSeenAt } = workers;
    const ofAlive = (count) => `${count} of ${counted(alive, 'worker')}`;
    const trouble = condition === 'rate-limited' ? 'Rate-limited' : 'Failing';
    const lastSeen = moment(lastSeenAt, now);
    return [
        condition === 'absent' && `No worker is running. The last was seen at ${lastSeen}.`,
        failingSince && `${trouble} since ${moment(failingSince, now)}: no attempt has completed.`,
        ...failures.map(({ count, error }) => `${counted(count, 'attempt')} failed with ${errorText(error)}.`),
        paused > 0 &&
            `Paused by the breaker: ${ofAlive(paused)}. Each tries a job now and then, and goes on when one completes.`,
        rateLimited > 0 && `Waiting out a rate limit: ${ofAlive(rateLimited)}.`,
        pausedTenants > 0 && `The jobs of ${counted(pausedTenants, 'tenant')} are held back.`,
        alive > 0 && paused + rateLimited === 0 && `${counted(alive, 'worker')} alive.`,
        alive === 0 && condition !== 'absent' && `The last delivery was at about ${lastSeen}.`,
    ].filter((sentence) => typeof sentence === 'string');
}

/** Each member is a method, or an object of methods. The type makes sure that none is left out. */
const REQUIRED = {
    read: true,
    write: true,
    migrate: true,
    probe: true,
    findJobs: true,
    findLetters: true,
    findLetterIds: true,
    findMentions: true,
    groupLetters: true,
    readContents: true,
    readTrail: true,
    status: true,
    outcomes: true,
    leaveTombstone: true,
    removeJobs: true,
    removeExpired: true,
    payloads: { put: true, get: true, erase: true },
    pulses: { put: true, list: true, remove: true },
    offloads: {
        add: true,
        isEmpty: true,
        readData: true,
        keep: true,
        release: true,
        findSpent: true,
        remove: true,
    },
};
function checkAdapter(adapter) {
    checkMembers(adapter, REQUIRED, 'adapter');
}
function checkMembers(value, required, path) {
    if (required === true) {
        if (typeof value !== 'function')
            throw new TypeError(`${path} must be a function.`);
        return;
    }
    if (typeof value !== 'object' || value === null) {
        throw new TypeError(`${path} must be an object.`);
    }
    for (const [name, inner] of Object.entries(required)) {
        checkMembers(Object(value)[name], inner, `${path}.${name}`);
    }
}

// Searches the dead letters that name no subject, for those that an erasure must remove.
const BYTES_AT_ONCE = 8 * 1024 * 1024;
/** Returns the letters that are the subject's, and the ids of those that may be. */
async function searchOwnerless(desk, subject) {
    const spellings = spellingsOf(subject);
    const headerSpellings = headerSpellingsOf(subject);
    const objects = await desk.adapter.offloads.release(basics.checkedSubjectHash(subject), true);
    const objectNames = new Set(objects.map(({ name }) => name));
    const mentioning = [];
    const undecided = [];
    for await (const page of desk.pages({ isOwnerless: true }, 'any')) {
        for await (const [letter, { body, correctedBody }] of withContents(desk, page)) {
            if (!body)
                continue;
            if (body.length <= MOST_POINTER_BYTES && objectNames.has(ownNameIn(body)[0])) {
                mentioning.push(letter);
                continue;
            }
            const headers = JSON.stringify(letter.resend?.redriveOptions ?? {});
            const isMentioned = spellings.some((text) => body.includes(text) || correctedBody?.includes(text)) ||
                headerSpellings.some((text) => headers.includes(text));
            if (!isMentioned) {
                if (letter.bytes > MAX_KEPT_BYTES || !node_buffer.isUtf8(body))
                    undecided.push(letter.id);
                continue;
            }
            // A match is not proof: a number may be a quantity, and a valid message may merely mention
            // the subject.
            const isValid = jobOfLetter(await desk.ledger.read({ key: letter.jobKey }), letter);
            if (isValid || !Number.isNaN(Number(subject)))
                undecided.push(letter.id);
            else
                mentioning.push(letter);
        }
    }
    return { mentioning, undecided };
}
/**
 * The forms that the subject may take in a body: a JSON string, with or without its non-ASCII
 * characters escaped, and encoded once or twice.
 */
function spellingsOf(subject) {
    if (!Number.isNaN(Number(subject)))
        return [String(subject)];
    const plain = JSON.stringify(subject);
    const escaped = plain.replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
    return [
        ...new Set([plain, escaped].flatMap((text) => [text, JSON.stringify(text).slice(1, -1)])),
    ];
}
/**
 * The JSON of a header or a key that is the subject, and what follows a value but never a name.
 * Bytes are stored as a list, or as base64.
 */
function headerSpellingsOf(subject) {
    const bytes = Buffer.from(String(subject));
    const forms = [String(subject), [...bytes], bytes.toString('base64')];
    return forms.flatMap((form) => [...',]}'].map((end) => JSON.stringify(form) + end));
}
async function* withContents({ adapter }, letters) {
    for (let from = 0, to = 0; from < letters.length; from = to) {
        for (let bytes = 0; to < letters.length && bytes < BYTES_AT_ONCE; to++)
            bytes += letters[to].bytes;
        const chunk = letters.slice(from, to);
        const contents = await adapter.readContents(chunk.map(({ id }) => id));
        yield* chunk.map((letter, at) => [letter, contents[at]]);
    }
}

// Finds every record that a store holds about one subject, and erases each through the rules.
const KEYS_AT_ONCE = 500;
/**
 * The tombstone is written first, so that no earlier message of the subject's is stored again. Each
 * job is erased after its dead letters, because some letters can be found only through their job.
 * An interrupted erasure can therefore be run again.
 */
async function erase(desk, subject, options) {
    const { adapter, ledger } = desk;
    const subjectHash = basics.checkedSubjectHash(subject);
    boundary.optionalObject(options, "erase's options", '{ dryRun: true }');
    const { offload, ...action } = options ?? {};
    const { actor, isDryRun } = actionOf(action, 'erase');
    const offloader = offloaderOf(offload);
    if (!isDryRun)
        await adapter.leaveTombstone(basics.tombstoneOf(subjectHash));
    const { mentioning, undecided } = await searchOwnerless(desk, subject);
    const jobs = new Map();
    const letterIds = new Set();
    let outbox = 0;
    // A worker may store a dead letter until its job is erased, so repeat until nothing new is found.
    for (let isFirst = true;; isFirst = false) {
        const newJobs = (await adapter.findJobs({ subjectHash, limit: undefined })).filter(({ key }) => !jobs.has(key));
        for (const job of newJobs)
            jobs.set(job.key, job);
        const found = [...mentioning, ...(await lettersOf(desk, subjectHash, jobs))];
        const letters = found.filter(({ id }) => !letterIds.has(id) && letterIds.add(id));
        if (!isFirst && newJobs.length + letters.length === 0)
            break;
        outbox +=
            (await adapter.outbox?.erase(subjectHash, letters.map(({ id }) => id), isDryRun)) ?? 0;
        if (isDryRun)
            break;
        await inChunks(letters, ({ id, jobKey }) => ledger.run({ type: 'eraseLetter', id, jobKey, actor }));
        const withLetters = new Set(letters.map(({ jobKey }) => jobKey));
        await inChunks(newJobs, ({ key, consumer }) => ledger.run({ type: 'eraseJob', key, consumer, actor, hasLetter: withLetters.has(key) }));
    }
    const notSearched = undecided.filter((id) => !letterIds.has(id)).length;
    const payloads = await adapter.payloads.erase(subjectHash, isDryRun);
    // A pointer may still be queued. Its object's tombstone tells the consumer that nothing was lost.
    const owned = isDryRun ? [] : await adapter.offloads.release(subjectHash, true);
    await inChunks(owned, ({ name }) => adapter.leaveTombstone(basics.tombstoneOf(name)));
    const homes = (await adapter.offloads.release(subjectHash, isDryRun)).map(({ home }) => home);
    const released = { until: RELEASED, mayBeUploading: true };
    if (!isDryRun)
        await removeSpentObjects(adapter.offloads, offloader, released);
    const notDeleted = homes.filter((id) => id !== STORE_HOME && id !== offloader?.home.id).length;
    return {
        jobs: jobs.size,
        deadLetters: letterIds.size,
        payloads: payloads + homes.length,
        ...(notDeleted > 0 && { notDeleted }),
        ...(outbox > 0 && { outbox }),
        ...(notSearched > 0 && { notSearched }),
    };
}
/** Finds the subject's dead letters, and any under its jobs' keys that belong to nobody else. */
async function lettersOf(desk, subjectHash, jobs) {
    const letters = await desk.letters({ subjectHash }, 'any');
    const keys = [...jobs.keys()];
    for (let from = 0; from < keys.length; from += KEYS_AT_ONCE) {
        const underKeys = await desk.letters({ jobKeys: keys.slice(from, from + KEYS_AT_ONCE) }, 'any');
        const goesWithJob = ({ isOwnerless, subjectHashes: [owner], jobKey = '' }) => isOwnerless || jobs.get(jobKey)?.message.subjectHashes.includes(owner);
        letters.push(...underKeys.filter(goesWithJob));
    }
    return letters;
}

const LIKELY_NEW = { wanted: {}, isLikelyNew: true };
/** After this many claims in a row find an existing job, the next claim reads before it writes. */
const EXISTING_JOBS_BEFORE_READING = 2;
const memoryOf = (lease) => lease?.memory;
function jobRecords(adapter, clock) {
    const ledger = new Ledger(adapter, clock, { most: adapter.mostInABatch, isShared: true });
    /**
     * Retries and duplicates come in runs. Trying to insert each of them would waste a round trip.
     */
    let existingJobsInARow = 0;
    return {
        probe: () => adapter.probe(),
        async claim(command) {
            const memory = {
                known: existingJobsInARow < EXISTING_JOBS_BEFORE_READING ? LIKELY_NEW : NOTHING_KNOWN,
            };
            const claim = await ledger.run(command, memory);
            command.lease.memory = memory;
            const isNew = claim.found === 'claimed' && claim.attempt === 1 && !claim.deferredFor;
            existingJobsInARow = isNew ? 0 : existingJobsInARow + 1;
            return claim;
        },
        renew: (lease) => ledger.run({ type: 'renew', lease }, memoryOf(lease)),
        complete: (command) => ledger.run(command, memoryOf(command.lease)),
        retry: (command) => ledger.run(command, memoryOf(command.lease)),
        defer: (command) => ledger.run(command, memoryOf(command.lease)),
        note: (command, claimedWith) => ledger.run(command, memoryOf(claimedWith)),
        deadLetter: (command) => deadLetter(ledger, command),
        exists: async (key) => (await ledger.read({ key })).job !== undefined,
        async hasEnded(key) {
            const { job } = await ledger.read({ key });
            return job !== undefined && !isUnfinished(job);
        },
        beginStep: (lease, call, retryWithinMs) => ledger.run({ type: 'beginStep', lease, call, retryWithinMs }, memoryOf(lease)),
        finishStep: (lease, call, result) => ledger.run({ type: 'finishStep', key: lease.key, call, result }, memoryOf(lease)),
        cancelStep: (lease, call) => ledger.run({ type: 'cancelStep', key: lease.key, call }, memoryOf(lease)),
        ...(adapter.transactions && {
            ...inTransactions(adapter.transactions, clock),
            findCommit: (lease) => ledger.run({ type: 'findCommit', lease }, memoryOf(lease)),
        }),
    };
}
/**
 * An erasure writes its tombstone and then looks for dead letters. This function stores its letter
 * and then looks for a tombstone. If the two run at once, at least one of them sees the other.
 */
async function deadLetter(ledger, command) {
    const { message, lease, letters } = command;
    const stored = await ledger.run(command);
    const { tombstones } = signsOfErasure(message, letters);
    if (!stored?.isNew || lease || !tombstones)
        return stored;
    if (!predatesErasure(await ledger.read({ tombstones }), message))
        return stored;
    await ledger.run({ type: 'eraseLetter', id: stored.id, actor: undefined });
    return { ...stored, isNew: false };
}
/**
 * A rollback leaves the lease's memory of the job out of date. That is safe, because the next write
 * is refused for its revision, and the job is then read again.
 */
function inTransactions(transactions, clock) {
    return {
        transact({ lease, signal, timeoutMs, work }) {
            const limits = { signal, timeoutMs, leaseMs: lease.leaseMs };
            return transactions.run(async (lend, records) => {
                const [ledger, memory] = [new Ledger(records, clock), memoryOf(lease)];
                // No connection is left for renewals, so lock the job with a write to keep other processes
                // away.
                if (transactions.blocksRenewals && !(await ledger.run({ type: 'renew', lease }, memory))) {
                    throw new basics.LeaseLostError();
                }
                await completeInTransaction(ledger, await lend(work));
            }, limits);
        },
        async completeIn(transaction, command) {
            const records = await transactions.join(transaction, command.lease.leaseMs);
            await completeInTransaction(new Ledger(records, clock), command);
        },
    };
}
async function completeInTransaction(ledger, command) {
    const isHeld = await ledger.run({ ...command, isInTransaction: true }, memoryOf(command.lease));
    if (!isHeld)
        throw new basics.LeaseLostError();
}

// Moves an outbox's messages to their broker. Every relay starts from the oldest message, and sends
// a group's next message only after the broker has confirmed the previous one. The first copy of
// each message therefore arrives in order, whatever happens to a relay. Relays take turns only to
// spare the broker duplicates.
const BATCH_COUNT = 200;
const PAUSE_BACKOFF = { baseMs: 200, maxMs: 10_000 };
/**
 * After this many failed tries, the relay looks past a refused message to the next ones in its
 * group, since the refusal may concern only that message.
 */
const TRIES_BEFORE_LOOKING_PAST = 4;
/**
 * How many messages of one group are tried, to learn whether the broker refuses one or all of them.
 */
const MOST_REFUSED_ROUNDS = 10;
/** The sender does not retry. The relay does its own waiting, so that `stop` can interrupt it. */
const ONE_TRY = { ...transport.DEFAULT_SEND_POLICY, maxAttempts: 1, maxMs: 0 };
async function startRelay(parts, options = {}) {
    boundary.optionalObject(options, "relay's options", '{ pollMs: 500 }');
    const { pollMs = 50, leaseMs = 10_000, onError, ...rest } = options;
    boundary.refuseUnknown(rest, 'relay');
    boundary.optionalFunction(onError, 'onError');
    boundary.wholeNumber(pollMs, 'pollMs', 1);
    const relay = new Relay(parts, boundary.wholeNumber(leaseMs, 'leaseMs', 1), transport.reporter(onError));
    // This first statement makes a missing table or permission fail the call, not the background
    // loop.
    await relay.endTurn();
    const running = relay.run(pollMs);
    return {
        stop() {
            relay.stopping.abort();
            return running;
        },
    };
}
class Relay {
    #parts;
    #turn;
    #sender;
    #report;
    /** It is looked up at most once for each batch. */
    #hasNewSizeLimit;
    constructor(parts, leaseMs, report) {
        this.stopping = new AbortController();
        const { name, transport: transport$1, offloader, clock } = parts;
        this.#parts = parts;
        this.#turn = { name, token: clock.uuid(), leaseMs };
        this.#sender = new transport.Sender(offloader ? offloading(transport$1, offloader) : transport$1, ONE_TRY, clock);
        this.#report = report;
    }
    async run(pollMs) {
        const { signal } = this.stopping;
        const { clock } = this.#parts;
        for (let failures = 0; !signal.aborted;) {
            try {
                const wasIdle = !(await this.#relayBatch(failures < TRIES_BEFORE_LOOKING_PAST ? 1 : MOST_REFUSED_ROUNDS));
                failures = 0;
                if (wasIdle)
                    await boundary.sleep(pollMs, { signal, clock });
            }
            catch (error) {
                this.#report(error);
                if (signal.aborted)
                    break;
                const askedMs = (error instanceof transport.TransportError && error.retryAfterMs) || 0;
                // Give up the turn, since another relay may be able to reach the broker. A rate limit would
                // apply to that relay too, so the turn is then kept.
                if (error instanceof transport.TransportError && !askedMs)
                    await this.endTurn().catch(this.#report);
                const pauseMs = Math.max(askedMs, basics.backoffMs(++failures, PAUSE_BACKOFF, clock.random));
                await boundary.sleep(pauseMs, { signal, clock });
            }
        }
        await this.endTurn().catch(this.#report);
    }
    endTurn() {
        return this.#parts.records.endTurn(this.#turn);
    }
    /** False if there was nothing to send, or it is another relay's turn. */
    async #relayBatch(mostRefusedRounds) {
        const { records, clock, batchBytes } = this.#parts;
        const renewAt = clock.monotonic() + this.#turn.leaseMs / 2;
        const entries = await records.take(this.#turn, { count: BATCH_COUNT, bytes: batchBytes });
        const waiting = entries.map(({ id, body, delayMs, envelope, subjectHashes, createdAt }) => {
            const stored = fromStored(envelope);
            const message = {
                publishedAt: Math.floor(createdAt),
                ...stored,
                body,
                delayMs: delayMs || undefined,
                ...(this.#parts.offloader && { subjectHashes }),
            };
            return { id, message, subjectHashes };
        });
        const done = [];
        this.#hasNewSizeLimit = undefined;
        try {
            // A refusal may be caused by the credentials or the queue, and would then apply to every
            // message. So a message is blamed only if the broker accepts another and then refuses this
            // one again.
            let suspects = [];
            let refusedRounds = 0;
            for (const round of inRounds(waiting, this.#parts.transport)) {
                const { hasAccepted, refused } = await this.#sendRound(round, done);
                suspects.push(...refused);
                if (hasAccepted) {
                    for (const [suspect] of suspects) {
                        const [again] = (await this.#sendRound([suspect], done)).refused;
                        if (again)
                            await this.#deadLetter(again, done);
                    }
                    [suspects, refusedRounds] = [[], 0];
                }
                else if (suspects.length > 0 && ++refusedRounds === mostRefusedRounds)
                    break;
                if (this.stopping.signal.aborted || clock.monotonic() > renewAt)
                    break;
            }
            if (suspects.length > 0)
                throw suspects[0][1];
        }
        finally {
            if (done.length > 0)
                await records.remove(done);
        }
        return entries.length > 0;
    }
    /**
     * Adds to `done` the ids of the entries that can leave the outbox. Throws if the relay must wait
     * for the broker.
     */
    async #sendRound(round, done) {
        const { records, clock, transport: transport$1 } = this.#parts;
        const limits = await this.#sender.limits();
        if (limits instanceof transport.TransportError)
            throw limits;
        const maxDelayMs = transport$1.delaysInWorker ? 0 : (limits.maxDelayMs ?? 0);
        const early = round.filter(({ message }) => (message.delayMs ?? 0) > maxDelayMs);
        const held = early.map(({ id, message }) => ({
            id,
            forMs: (message.delayMs ?? 0) - maxDelayMs,
        }));
        if (held.length > 0)
            await records.holdBack(held);
        const batcher = new transport.Batcher(this.#sender, clock, this.stopping.signal);
        const failed = [];
        const doneBefore = done.length;
        for (const waiting of round.filter((one) => !early.includes(one))) {
            const { id, message } = waiting;
            const onAnswer = ({ value }) => {
                if (value instanceof transport.TransportError)
                    failed.push([waiting, value]);
                else
                    done.push(id);
            };
            const size = this.#sender.sizeOf(message);
            const refusal = transport.beyondLimits(size, 0, limits);
            if (refusal)
                onAnswer({ value: refusal });
            else
                await batcher.add({ message, size, onAnswer }, limits);
        }
        await batcher.flush();
        const hasAccepted = done.length > doneBefore;
        for (const one of failed)
            if (one[1].blamesMessage)
                await this.#deadLetter(one, done);
        const outage = failed.map(([, error]) => error).find(transport.concernsEveryMessage);
        if (outage)
            throw outage;
        return { hasAccepted, refused: failed.filter(([, error]) => !error.blamesMessage) };
    }
    async #deadLetter([{ id, message, subjectHashes }, error], done) {
        // The broker's size limit may have changed since it was read. The next batch goes by the new one.
        this.#hasNewSizeLimit ??= await this.#sender.hasNewSizeLimit();
        if (this.#hasNewSizeLimit)
            throw error;
        const { body, type, jobKey, redriveOptions, publishedAt, publishId, deduplicationId } = message;
        const { groupId, hasDefaultGroup, hasCommonGroup } = message;
        const group = { groupId, hasDefaultGroup, hasCommonGroup };
        const { jobs, name: consumer } = this.#parts;
        const unread = { key: undefined, identifiers: {}, version: undefined, messageId: undefined };
        await jobs.deadLetter({
            type: 'deadLetter',
            message: {
                consumer,
                ...unread,
                subjectHashes,
                bytes: body.length,
                publishedAt,
            },
            reason: error.code,
            letter: {
                body,
                jobType: asLabel(type),
                hint: error.message,
                resend: { type, jobKey, redriveOptions, publishedAt, publishId, ...group },
            },
            letters: { consumers: [consumer], hashes: [basics.letterHash(basics.sha256(body), type, deduplicationId)] },
        });
        done.push(id);
        this.#report(error);
    }
}
/** Round n holds the n-th message of each group, so a round's messages may be sent together. */
function inRounds(all, transport) {
    const rounds = [];
    const counts = new Map();
    for (const waiting of all) {
        const { message } = waiting;
        const groupId = transport.groupOf ? transport.groupOf(message) : message.groupId;
        const place = (groupId && counts.get(groupId)) || 0;
        if (groupId)
            counts.set(groupId, place + 1);
        rounds[place] ??= [];
        rounds[place].push(waiting);
    }
    return rounds;
}

// A transport whose messages wait in the store, so that they commit with the caller's own rows.
/**
 * The most bytes that one statement writes or one relay holds, unless a single message is larger.
 */
const BATCH_BYTES = 4 * 1024 * 1024;
function createOutbox({ records, jobs, clock }, { name, transport, offload, ...rest }) {
    if (!records) {
        throw new TypeError('An outbox needs a store in your database, such as postgresStore.');
    }
    boundary.refuseUnknown(rest, 'outbox');
    boundary.checkName(name, 'name');
    if (typeof transport?.send !== 'function')
        throw new TypeError('An outbox needs a transport.');
    const offloader = offloaderOf(offload);
    const transportWritingIn = (transaction) => {
        async function sendBatch(messages) {
            await records?.add(name, messages.map(entryOf), transaction);
            // The receipts have no message id, because the broker has not seen the messages yet.
            return messages.map(() => ({}));
        }
        return {
            send: async (message) => (await sendBatch([message]))[0],
            sendBatch,
            limits: () => ({ maxBatchBytes: BATCH_BYTES, maxDelayMs: Infinity }),
            system: transport.system,
            destination: transport.destination,
        };
    };
    return {
        ...transportWritingIn(),
        inTransaction: transportWritingIn,
        ...{ '~offloader': offloader },
        relay: (options) => startRelay({ records, jobs, name, transport, offloader, clock, batchBytes: BATCH_BYTES }, options),
    };
}
function entryOf(message) {
    const { body, delayMs = 0, subject, subjectHashes, ...rest } = message;
    const present = Object.entries(rest).filter(([, value]) => value !== undefined);
    try {
        const envelope = toStored(Object.fromEntries(present), { isExact: true });
        return { body, delayMs, envelope, subjectHashes: basics.ownersOf(message) };
    }
    catch (cause) {
        const text = 'An outbox can keep only plain data as `native` options.';
        throw new transport.TransportError('BROKER_REJECTED', text, { cause });
    }
}

// Counts how many deliveries had each outcome, in each interval ("step") of a span of time.
/** The audit events that end a delivery, which an adapter's `outcomes` counts. */
const OUTCOME_EVENTS = [
    'completed',
    'duplicate',
    'retry',
    'deferred',
    'dead-lettered',
];
const MINUTE_MS = 60_000;
const MOST_STEPS = 1500;
function outcomesQuery(options = {}, now) {
    boundary.optionalObject(options, "outcomes' options", '{ stepMs: 60_000 }');
    const { consumer, since, until, stepMs: wanted, ...rest } = options;
    boundary.refuseUnknown(rest, 'outcomes');
    if (consumer !== undefined)
        boundary.checkName(consumer, 'consumer');
    const end = until === undefined ? now : until?.getTime?.();
    const start = since === undefined ? end - 60 * MINUTE_MS : since?.getTime?.();
    if (!(start >= 0 && start <= end)) {
        throw new TypeError('since and until must be valid Dates from 1970 on, in that order.');
    }
    const stepMs = wanted ?? Math.max(1, Math.round((end - start) / 60 / MINUTE_MS)) * MINUTE_MS;
    if (boundary.spanMs(stepMs, 'stepMs', MINUTE_MS) % MINUTE_MS !== 0) {
        throw new TypeError('stepMs must be a whole number of minutes.');
    }
    const first = Math.floor(start / stepMs);
    const steps = Math.floor(end / stepMs) - first + 1;
    if (steps > MOST_STEPS)
        throw new TypeError(`stepMs must give at most ${MOST_STEPS} steps.`);
    return { consumer, since: first * stepMs, stepMs, steps };
}
function countsByStep({ since, stepMs, steps }, tallies) {
    const none = { completed: 0, duplicate: 0, retry: 0, deferred: 0, deadLettered: 0 };
    const counts = Array.from({ length: steps }, (_, step) => ({
        at: new Date(since + step * stepMs),
        ...none,
    }));
    for (const { event, step, count } of tallies) {
        counts[step][event === 'dead-lettered' ? 'deadLettered' : event] += count;
    }
    return counts;
}

const REF = /^payload:([0-9a-f]{64})$/;
function payloads(records) {
    return {
        async put({ key, subject, data: value, ttlMs, ...rest }) {
            boundary.refuseUnknown(rest, 'payloads.put');
            if (typeof key !== 'string' || key === '') {
                throw new TypeError('key must be a non-empty string.');
            }
            boundary.spanMs(ttlMs, 'ttlMs', 1);
            const subjectHash = basics.checkedSubjectHash(subject);
            const data = boundary.encodeForPublish(value, boundary.anyJson);
            const keyHash = basics.sha256(key);
            const offered = { subjectHash, contentHash: basics.sha256(data), data };
            const { content, expiresAt } = await records.put(keyHash, offered, ttlMs);
            if (content && subjectHash !== content.subjectHash) {
                throw new TypeError("This key holds another subject's payload: make the subject part of the key.");
            }
            const contentHash = content?.contentHash;
            return { ref: `payload:${keyHash}`, contentHash, expiresAt };
        },
        async get(ref, options) {
            boundary.optionalObject(options, "payloads.get's options", "{ subject: 'cus_42' }");
            const { subject, ...rest } = { ...options };
            boundary.refuseUnknown(rest, 'payloads.get');
            if (subject === undefined) {
                throw new TypeError("payloads.get needs the payload's subject, as in get(ref, { subject }).");
            }
            const expected = basics.checkedSubjectHash(subject);
            const hex = REF.exec(ref)?.[1];
            const found = hex && (await records.get(hex));
            if (!found)
                throw new basics.TerminalError('PAYLOAD_MISSING');
            if (!found.content)
                throw new basics.TerminalError('PAYLOAD_ERASED');
            const { data, contentHash, subjectHash } = found.content;
            if (expected !== subjectHash)
                throw new basics.TerminalError('PAYLOAD_WRONG_SUBJECT');
            if (found.hasExpired)
                throw new basics.TerminalError('PAYLOAD_EXPIRED');
            if (basics.sha256(data) !== contentHash)
                throw new basics.TerminalError('PAYLOAD_CORRUPT');
            return boundary.decodeForConsume(data, boundary.anyJson);
        },
    };
}

// Records an operator's decision on whether an uncertain step took effect.
function resolveCommandOf(resolution, call) {
    const { as, step, result, asOf, actor, ...rest } = resolution;
    boundary.refuseUnknown(rest, call);
    if (as !== 'sent' && as !== 'not-sent')
        throw new TypeError("as must be 'sent' or 'not-sent'.");
    if (as === 'not-sent' && result !== undefined) {
        throw new TypeError('A step that was not sent has no result.');
    }
    if (asOf !== undefined && !(asOf instanceof Date && asOf.getTime() >= 0)) {
        throw new TypeError('asOf must be a valid Date.');
    }
    return {
        type: 'resolve',
        as,
        result: toStored(result),
        asOf: asOf?.getTime(),
        actor: actionOf({ actor }, call).actor,
    };
}
const FAILED_AGAIN = 'It has failed again since. Ask the provider about the new call.';
const hasFailedAgain = ({ lastSeenAt }, { asOf }) => asOf !== undefined && lastSeenAt > asOf;
/** Returns the name of the step that it resolved. */
async function resolve(desk, id, resolution) {
    const command = resolveCommandOf(resolution, 'resolve');
    const letter = await show(desk, id);
    if (!letter)
        throw new Error(`There is no dead letter ${id}.`);
    if (hasFailedAgain(letter, resolution))
        throw new Error(`Dead letter ${id} is not resolved. ${FAILED_AGAIN}`);
    const { uncertainSteps } = letter;
    const { step: named } = resolution;
    if (named === undefined && uncertainSteps.length > 1) {
        throw new Error(`Dead letter ${id} has several uncertain steps. Name one of: ${uncertainSteps.join(', ')}.`);
    }
    const step = named ?? uncertainSteps[0];
    if (await desk.ledger.run({ ...command, id: letter.id, step }))
        return step;
    throw new Error(`Dead letter ${id} has no uncertain step${named === undefined ? '' : ` '${named}'`}. An answer that was recorded is final.`);
}
async function resolveAll(desk, filter, options) {
    const selection = narrowSelectionOf(filter, 'resolveAll');
    const { dryRun, ...resolution } = { ...options };
    const command = resolveCommandOf(resolution, 'resolveAll');
    const { isDryRun } = actionOf({ dryRun }, 'resolveAll');
    const { step: named } = resolution;
    if (named !== undefined && typeof named !== 'string')
        throw new TypeError('step must be a string.');
    const report = { resolved: [], skipped: [] };
    const { letters } = await openLetters(desk, selection);
    for await (const letter of letters) {
        const { id, uncertainSteps } = letter;
        const steps = uncertainSteps.filter((name) => name === (named ?? name));
        if (steps.length === 0) {
            // A filter may match more than was meant, but a letter that is named is meant.
            const detail = `It has no uncertain step${named === undefined ? '' : ' of that name'}.`;
            if (filter.ids)
                report.skipped.push({ id, reason: 'NO_LONGER_UNCERTAIN', detail });
            continue;
        }
        const [step] = steps;
        if (steps.length > 1) {
            report.skipped.push({ id, reason: 'SEVERAL_STEPS', detail: steps.join(', ') });
        }
        else if (hasFailedAgain(letter, resolution)) {
            report.skipped.push({ id, reason: 'FAILED_AGAIN', detail: FAILED_AGAIN });
        }
        else if (isDryRun || (await desk.ledger.run({ ...command, id, step }))) {
            report.resolved.push({ id, step });
        }
        else {
            report.skipped.push({ id, reason: 'NO_LONGER_UNCERTAIN' });
        }
    }
    return report;
}

// Lets a consumer's workers prune its records. About once an hour, one of them does so.
const PRUNE_EVERY_MS = 3_600_000;
const LOCK_KEY = 'queue-contract/prune';
function pruneInTurn(adapter, clock) {
    return async (retention, consumers, isStopped) => {
        // A payload serves as the lock. A key keeps its first payload until that expires, so only one
        // worker's token is stored in each hour.
        const token = clock.uuid();
        const key = JSON.stringify([LOCK_KEY, consumers]);
        // A store that is full has no room for the lock, and needs pruning most of all.
        const lock = await payloads(adapter.payloads)
            .put({ key, subject: LOCK_KEY, data: token, ttlMs: PRUNE_EVERY_MS })
            .catch(() => undefined);
        if (!lock || lock.contentHash === basics.sha256(boundary.encodeForPublish(token, boundary.anyJson))) {
            const share = await shareOf(adapter, consumers);
            await prune(new Desk(adapter, clock), retention, share, isStopped);
        }
        return lock ? Math.min(lock.expiresAt.getTime() - clock.now(), PRUNE_EVERY_MS) : 0;
    };
}
async function shareOf(adapter, { name, routes, except = [] }) {
    const { storedPulses } = await readPulses(adapter.pulses);
    const own = new Set([name, ...(routes ?? [])]);
    // A name may look like a route's, but the consumer's pulses show that it is none.
    const strangers = new Set(storedPulses.filter(({ router }) => router !== name).map(({ consumer }) => consumer));
    const wasRoute = (consumer) => routes !== undefined && consumer.startsWith(`${name}/`) && !strangers.has(consumer);
    const has = (consumer) => (own.has(consumer) || wasRoute(consumer)) && !except.includes(consumer);
    const others = storedPulses.filter(({ consumer }) => !has(consumer));
    return {
        has,
        othersNeedMs: Math.max(0, ...others.map(({ jobsMs }) => jobsMs ?? THIRTY_DAYS_MS)),
    };
}

// A store as its users see it.
/**
 * Makes a store from an adapter for your own kind of database. The store validates its callers'
 * arguments and applies the rules that all stores share, so the adapter only keeps records.
 * Throws a TypeError if the adapter lacks a required member.
 */
function createStore(adapter, 
/** @internal The clock paces a redrive, and ends the default span of `outcomes`. */
clock = boundary.systemClock) {
    checkAdapter(adapter);
    const jobs = jobRecords(adapter, clock);
    const desk = () => new Desk(adapter, clock);
    async function status(query) {
        const { activities, routesOf } = await readReports(adapter.pulses);
        const read = async (wanted) => withActivities(await adapter.status(wanted), activities, wanted);
        const { consumer: name } = query;
        if (name === undefined)
            return read(query);
        const routes = routesOf(name);
        const own = routes.size === 0 ? await read(query) : [];
        // A router has no jobs of its own.
        if (own.some(({ jobs }) => Object.values(jobs).some(Boolean)))
            return own;
        // A route that has left no pulse is known only by its default name, `<router>/<type>`.
        const all = await read({ ...query, consumer: undefined });
        return all.filter(({ consumer }) => routes.has(consumer) || `${consumer}/`.startsWith(`${name}/`));
    }
    return {
        '~records': jobs,
        ...{ '~adapter': adapter },
        ...{ '~pruneInTurn': pruneInTurn(adapter, clock), '~leavePulse': pulseWriter(adapter.pulses) },
        async migrate(options) {
            boundary.optionalObject(options, "migrate's options", '{ onProgress }');
            const { onProgress = () => { }, ...rest } = options ?? {};
            boundary.refuseUnknown(rest, 'migrate');
            boundary.optionalFunction(onProgress, 'onProgress');
            return adapter.migrate(onProgress);
        },
        payloads: payloads(adapter.payloads),
        deadLetters: {
            summary: (filter) => summary(desk(), filter),
            ids: (filter) => openIds(desk(), filter),
            list: (options) => list(desk(), options),
            show: (id, options) => show(desk(), id, options),
            history: (id) => letterHistory(desk(), id),
            discard: (filter, options) => discard(desk(), filter, options),
            resolve: (id, resolution) => resolve(desk(), id, resolution),
            resolveAll: (filter, options) => resolveAll(desk(), filter, options),
            redrive: (filter, options) => redrive(desk(), filter, options),
            correct: (id, correction) => correct(desk(), id, correction),
        },
        outbox: (options) => createOutbox({ records: adapter.outbox, jobs, clock }, options),
        history: async (job, options) => history(desk(), selectedKey(job), wantsResult(options)),
        search: (text, options) => search(desk(), text, options),
        waitingJobs: (consumer, options) => waitingJobs(desk(), consumer, options),
        subjectHistory: (subject, options) => subjectHistory(desk(), subject, options),
        status: async (options) => status(statusQuery(options)),
        health: async (options) => (await status(healthQuery(options))).map(healthOf),
        async outcomes(options) {
            const query = outcomesQuery(options, clock.now());
            return countsByStep(query, await adapter.outcomes(query));
        },
        erase: (subject, options) => erase(desk(), subject, options),
        prune: (retention) => prune(desk(), retention),
    };
}

exports.CAUSE_MEMBERS = CAUSE_MEMBERS;
exports.CONDITIONS = CONDITIONS;
exports.CorrectionError = CorrectionError;
exports.DEAD_LETTER_STATES = DEAD_LETTER_STATES;
exports.EVERY_OPEN = EVERY_OPEN;
exports.FAILURES_IN_A_ROW = FAILURES_IN_A_ROW;
exports.JOBS_SEARCHED = JOBS_SEARCHED;
exports.KeyError = KeyError;
exports.MAX_KEPT_BYTES = MAX_KEPT_BYTES;
exports.MAX_LABEL_LENGTH = MAX_LABEL_LENGTH;
exports.MOST_OVERDUE_SHOWN = MOST_OVERDUE_SHOWN;
exports.NOW = NOW;
exports.NO_MESSAGE = NO_MESSAGE;
exports.OUTCOME_EVENTS = OUTCOME_EVENTS;
exports.Offloader = Offloader;
exports.STORE_HOME = STORE_HOME;
exports.StatusSheet = StatusSheet;
exports.activityText = activityText;
exports.anonymousId = anonymousId;
exports.asLabel = asLabel;
exports.asRecorded = asRecorded;
exports.auditEntryOf = auditEntryOf;
exports.causeOf = causeOf;
exports.causeOfWaiting = causeOfWaiting;
exports.checkRetention = checkRetention;
exports.compact = compact;
exports.contentHashesOf = contentHashesOf;
exports.createStore = createStore;
exports.distance = distance;
exports.duration = duration;
exports.erasedJob = erasedJob;
exports.errorText = errorText;
exports.explanationOf = explanationOf;
exports.fromStored = fromStored;
exports.groupsOf = groupsOf;
exports.hasCause = hasCause;
exports.isKeyless = isKeyless;
exports.isSelected = isSelected;
exports.isUnfinished = isUnfinished;
exports.jobAt = jobAt;
exports.keyOf = keyOf;
exports.keyOfRefused = keyOfRefused;
exports.keyToCarry = keyToCarry;
exports.kindOf = kindOf;
exports.letterAt = letterAt;
exports.messageBehind = messageBehind;
exports.notDeletedText = notDeletedText;
exports.notSearchedText = notSearchedText;
exports.occurrenceOf = occurrenceOf;
exports.offloadRecordsOf = offloadRecordsOf;
exports.offloaderOf = offloaderOf;
exports.offloaderOfConsumer = offloaderOfConsumer;
exports.offloading = offloading;
exports.ownActivity = ownActivity;
exports.ownNameIn = ownNameIn;
exports.pathText = pathText;
exports.publishIdOf = publishIdOf;
exports.revise = revise;
exports.runsAnonymously = runsAnonymously;
exports.selectionOf = selectionOf;
exports.spelledKeyOf = spelledKeyOf;
exports.spellingsAsIdentifier = spellingsAsIdentifier;
exports.stepAt = stepAt;
exports.storeOffload = storeOffload;
exports.tag = tag;
exports.toStored = toStored;
exports.totalOf = totalOf;
exports.untag = untag;
exports.utc = utc;
exports.verdictOf = verdictOf;
