import { checkCatalog, shareAcrossCopies, openLayers, decodeJob, AsynchronousSchemaError, identifyUnchecked, InvalidMessageError, issueDetails, bindingOf, bytesOf, NO_IDENTITY, refuseUnknown, checkName, checkStore, optionalFunction, checkEnvelope, optionalObject, wholeNumber, spanMs, sleep, emitWarning, ContractDefinitionError, systemClock, unwrapEnvelope } from './boundary.js';
import { isCode, is, SnoozeError, WorkerStoppedError, StoreError, LeaseLostError, TerminalError, RateLimitedError, backoffMs, RetryableError, contentHashOfRefused, sha256, letterHash, subjectHash, tombstoneOf, withDeadline, extended, unrecordedEffect, OutcomeUnknownError, stepKey, checkTransaction, TimeoutError, callAuditHook, sdk, SCOPE, senderOf, isInStartUpSpan, CONSUMER_SPAN, withActiveSpan, FAILED, DURATION_BUCKETS, jobKey } from './basics.js';
import { keyOfRefused, KeyError, keyOf, spelledKeyOf, occurrenceOf, keyToCarry, asLabel, MAX_KEPT_BYTES, ownNameIn, checkRetention, offloaderOf, kindOf, auditEntryOf, fromStored, isKeyless, runsAnonymously, contentHashesOf, toStored, ownActivity, CONDITIONS, anonymousId, FAILURES_IN_A_ROW, publishIdOf, CorrectionError, asRecorded } from './store.js';
import { PULSE_MS } from './transport.js';

// The handlers of a catalog's job types, as a router and a BullMQ processor both take them.
/** Returns the handlers by type, for the types that the queue carries. */
function handlersIn({ catalog, types = catalog?.types, handlers, }) {
    checkCatalog(catalog);
    checkTypes(types, 'types', catalog.types, `the catalog '${catalog.name}'`);
    if (types.length === 0)
        throw new TypeError('types must name at least one type.');
    if (typeof handlers !== 'object' || handlers === null) {
        throw new TypeError('handlers must be an object with a function for each type.');
    }
    // Only a plain object is checked for unknown keys. A class instance may have other fields.
    if (Object.getPrototypeOf(handlers) === Object.prototype) {
        checkTypes(Object.keys(handlers), 'handlers', catalog.types, `the catalog '${catalog.name}'`);
    }
    const routes = new Map();
    for (const type of types) {
        const given = handlers[type] === Object(Object.prototype)[type] ? undefined : handlers[type];
        const route = typeof given === 'function' ? { handler: methodOf(handlers, given) } : given;
        if (typeof route?.handler === 'function')
            routes.set(type, route);
    }
    const missing = types.filter((type) => !routes.has(type));
    if (missing.length === 0)
        return routes;
    throw new TypeError(`handlers has no function for '${missing.join("', '")}'. If this queue carries only some types, list them in \`types\`.`);
}
function checkTypes(given, option, known, place) {
    if (!Array.isArray(given))
        throw new TypeError(`${option} must be a list of types.`);
    const unknown = given.findIndex((type) => !known.includes(type));
    if (unknown >= 0)
        throw new TypeError(`${option} has '${given[unknown]}', which is not in ${place}.`);
}
/** A bound function has no source text, which is what tells two handlers under one name apart. */
function methodOf(owner, method) {
    return Object.assign(method.bind(owner), { toString: () => String(method) });
}

const LONG_NUMBER = /\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|[\d.eE+-]+/g;
/**
 * Serialises a body that a broker's client has already parsed. Parsing may have rounded an integer
 * beyond 2^53. Such an integer is written with `.0`, so that no contract takes it for an exact big
 * integer.
 */
function textOfParsed(value) {
    const text = JSON.stringify(value);
    if (!LONG_NUMBER.test(text))
        return text;
    return text.replace(STRING_OR_NUMBER, (token) => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `${token}.0` : token);
}

// Decides what a thrown error means for its job, and what may be recorded about the error.
/** An attempt cannot start, because this process is still running the job's previous attempt. */
class StillRunningError extends Error {
    constructor() {
        super('The handler of an earlier attempt has timed out, and has not returned.');
        this.name = 'StillRunningError';
    }
}
shareAcrossCopies(StillRunningError, 'StillRunningError');
/**
 * A rate limit uses up no attempt, so without a minimum `Retry-After: 0` would cause a busy loop.
 */
const SHORTEST_WAIT_MS$1 = 1_000;
/** PostgreSQL's serialization failure, and Prisma's code for it. */
const SERIALIZATION_FAILURE_CODES = ['40001', 'P2034'];
const FIRST_WAIT_AFTER_RACE_MS = 100;
function respondTo(error, { attempt, deferrals, ageMs }, { retry, clock, isTerminal }, { hasTransacted, control }) {
    const exhausted = { action: 'dead-letter', reason: 'RETRIES_EXHAUSTED' };
    const backoff = (failures) => backoffMs(failures, retry, clock.random);
    const isTooOld = ageMs >= retry.maxAgeMs;
    const defer = (reason, delayMs) => ({ action: 'defer', reason, delayMs });
    const snoozeMs = is(error, SnoozeError) ? error.delayMs : control?.postponedMs(error);
    if (snoozeMs !== undefined)
        return defer('SNOOZED', snoozeMs);
    if (is(error, WorkerStoppedError))
        return defer('WORKER_STOPPED', 0);
    if (is(error, StillRunningError)) {
        return isTooOld ? exhausted : defer('IN_PROGRESS', Math.max(backoff(deferrals + 1), 1));
    }
    // `maxAgeMs` applies, since the job itself may cause the error, as by idling in a transaction.
    if (is(error, StoreError)) {
        return isTooOld ? exhausted : { action: 'store-down', delayMs: backoff(attempt + deferrals) };
    }
    if (is(error, LeaseLostError))
        return { action: 'lease-lost' };
    if (is(error, TerminalError))
        return { action: 'dead-letter', reason: error.reason };
    if (is(error, RateLimitedError)) {
        const shortest = Math.min(retry.baseMs, SHORTEST_WAIT_MS$1);
        const delayMs = Math.max(error.retryAfterMs ?? backoff(attempt + deferrals), shortest);
        if (ageMs + delayMs <= retry.maxAgeMs)
            return defer('RATE_LIMITED', delayMs);
        return { ...exhausted, pauseMs: Math.min(delayMs, retry.maxMs, retry.maxAgeMs) };
    }
    // The transaction may have conflicted with the store's own writes, so no attempt is used up.
    if (hasTransacted &&
        !isTooOld &&
        collectFromCauses(error, isSerializationFailure).includes(true)) {
        const policy = { baseMs: Math.min(retry.baseMs, FIRST_WAIT_AFTER_RACE_MS), maxMs: retry.maxMs };
        return defer('SERIALIZATION_FAILURE', backoffMs(deferrals + 1, policy, clock.random));
    }
    const finalTests = [isUnrecoverable, control?.isFinal, isTerminal];
    if (!is(error, RetryableError) && finalTests.some((test) => holds(test, error))) {
        return { action: 'dead-letter', reason: 'TERMINAL_ERROR' };
    }
    if (attempt >= retry.maxAttempts || isTooOld)
        return exhausted;
    const askedMs = is(error, RetryableError) ? error.delayMs : undefined;
    const delayMs = askedMs ?? Math.min(backoff(attempt), Math.ceil(retry.maxAgeMs - ageMs));
    return { action: 'retry', delayMs };
}
/** Prisma gives a raw query's errors one code of its own, and keeps the SQLSTATE further in. */
function isSerializationFailure(error) {
    const { code, originalCode, meta } = Object(error);
    const codes = [code, originalCode, meta?.code, meta?.driverAdapterError?.cause?.originalCode];
    return codes.some((it) => SERIALIZATION_FAILURE_CODES.includes(it));
}
/**
 * Calls a user's predicate on an error. A predicate that throws or returns a promise counts as
 * false.
 */
function holds(test, error) {
    try {
        const answer = test?.(error);
        if (!(answer instanceof Promise))
            return Boolean(answer);
        answer.catch(() => { });
        return false;
    }
    catch {
        return false;
    }
}
/**
 * Recognizes BullMQ's UnrecoverableError. As BullMQ does, it accepts the error's name or its class.
 */
function isUnrecoverable(error) {
    if (Object(error).name === 'UnrecoverableError')
        return true;
    let type = Object(error).constructor;
    while (type && type.name !== 'UnrecoverableError')
        type = Object.getPrototypeOf(type);
    return Boolean(type);
}
/** Accepts anything that can be thrown, including a revoked proxy. */
function summarize(thrown) {
    try {
        if (typeof thrown !== 'object' || thrown === null)
            return { name: typeof thrown };
        const { name } = thrown;
        const names = thrown instanceof Error && name !== 'Error' ? [name] : [];
        const [code] = collectFromCauses(thrown, codeOf);
        const [httpStatus] = collectFromCauses(thrown, httpStatusOf);
        return {
            name: [...names, thrown.constructor?.name].find(isCode) ?? 'Object',
            ...(code && { code }),
            ...(httpStatus && { httpStatus }),
        };
    }
    catch {
        return { name: 'Object' };
    }
}
/** Words an error for a log, in which its message must not appear. */
function nameAndCodeOf(thrown) {
    const { name, code } = summarize(thrown);
    return code ? `${name} ${code}` : name;
}
/**
 * Joins the messages of an error and its first causes. They may quote the payload, so the text is
 * only for a dead letter.
 */
function explain(thrown) {
    const messageOf = (link) => String(Object(link).message ?? link).slice(0, 1000);
    return collectFromCauses(thrown, messageOf, '(unreadable)').join(' Caused by: ');
}
/** Joins the stacks of an error and its first causes. This text too is only for a dead letter. */
function stackOf(thrown) {
    const stacks = collectFromCauses(thrown, (link) => {
        const { stack } = Object(link);
        if (typeof stack !== 'string')
            return undefined;
        // Keep the end, where the frames are. The message before them may be a provider's whole
        // response.
        return stack.length > 4000 ? `${stack.slice(0, 1000)} [...] ${stack.slice(-3e3)}` : stack;
    });
    return stacks.join('\nCaused by: ') || undefined;
}
const MOST_CAUSES = 4;
/** Collects what `read` finds in an error and its first causes. Any of their getters may throw. */
function collectFromCauses(thrown, read, unreadable) {
    const found = [];
    try {
        for (let link = thrown; link !== undefined && found.length < MOST_CAUSES;) {
            found.push(read(link));
            link = Object(link).cause;
        }
    }
    catch {
        found.push(unreadable);
    }
    return found.filter((value) => value !== undefined);
}
function codeOf(error) {
    // A DOMException's code is an obsolete number for its name.
    if (error instanceof DOMException)
        return undefined;
    const { code, responseCode } = Object(error);
    // Nodemailer's code says only which command failed, and the server's reply says why.
    if (isCode(code) && Number.isInteger(responseCode))
        return `${code}-${responseCode}`.slice(0, 64);
    return [typeof code === 'number' ? String(code) : code].find(isCode);
}
/**
 * Looks where fetch, Node's http, axios, got and the AWS SDK put the status. Values below 300 are
 * ignored, because they may be a process's exit status.
 */
function httpStatusOf(error) {
    const { status, statusCode, response, $metadata } = Object(error);
    const ofResponse = [response?.status, response?.statusCode, $metadata?.httpStatusCode];
    return [status, statusCode, ...ofResponse].find((value) => Number.isInteger(value) && value >= 300 && value < 600);
}

/** As milliseconds this is in 1973, and as seconds in 5138. */
const SECONDS_BELOW = 1e11;
/**
 * Reads a broker's time as epoch milliseconds. Brokers and producers count in seconds, microseconds
 * and nanoseconds too. A misread time would drop a job as erased, or run one that is.
 */
function epochMsOf(time) {
    let count = typeof time === 'string' && Number.isNaN(+time) ? Date.parse(time) : Number(time);
    if (!(count > 0 && count < Infinity))
        return undefined;
    // A whole second counts as its end, so that a job from just after an erasure still runs.
    if (count < SECONDS_BELOW)
        return count * 1000 + (Number.isInteger(count) ? 999 : 0);
    if (count < SECONDS_BELOW * 1000)
        return count;
    while (count >= SECONDS_BELOW * 1000)
        count = Math.round(count / 1000);
    // A count that comes out before 2001 is in another unit or epoch, as .NET's ticks are.
    return count < 1e12 ? undefined : count;
}

// Reads a delivery: whether its message is valid, which job it is, and who its subject is.
/** Removes the envelope. A type or an id in the envelope replaces the one from the broker. */
function openEnvelope(received, envelope) {
    if (envelope === undefined || received.refusal)
        return received;
    const { delivery } = received;
    try {
        const { body, type = delivery.type, id, sender } = openLayers(received.inner, envelope);
        const ids = id === undefined ? {} : { messageId: id, publishId: eventIdOf([id, sender], body, delivery) };
        return { ...received, inner: body, delivery: { ...delivery, type, ...ids } };
    }
    catch (error) {
        return { ...received, refusal: refusalOf(error) };
    }
}
/**
 * Identifies an event, which keeps its id when it is delivered twice. Two senders may choose the
 * same id, and most envelopes do not name theirs, so the body counts too. A corrected event carries
 * its original's identity. That is kept, or a topic's other readers would run the event again.
 */
function eventIdOf(idAndSender, body, { publishId }) {
    const prefix = sha256(JSON.stringify(idAndSender)).slice(0, 32);
    return String(publishId).startsWith(prefix)
        ? String(publishId)
        : prefix + sha256(body).slice(0, 32);
}
function readMessage(received, settings) {
    const { contract } = settings;
    const { inner: body, delivery } = received;
    let { refusal } = received;
    let identity;
    try {
        const decoded = refusal ? undefined : decodeJob(body, contract);
        identity = decoded?.identity;
        if (decoded?.ok === false)
            throw decoded.error;
        if (decoded)
            return validMessage(received, settings, decoded);
    }
    catch (error) {
        if (error instanceof AsynchronousSchemaError)
            throw error;
        refusal = refusalOf(error);
    }
    identity ??= identifyUnchecked(body, contract);
    const key = keyOfRefused(delivery, settings, { body, contract, identity });
    return Object.assign(describe$1(received, settings, identity, key), {
        refusal: refusal,
        contentHash: key === undefined ? undefined : contentHashOfRefused(body, contract),
    });
}
function validMessage(received, settings, decoded) {
    const { inner: body, delivery } = received;
    const { identity, content, comparable, spelledComparable } = decoded;
    const key = keyOf(delivery, settings, { body, contract: settings.contract, identity });
    const contentHash = sha256(content);
    const read = describe$1(received, settings, identity, key);
    const spelledKey = spelledKeyOf(delivery, settings, identity);
    return Object.assign(read, {
        job: decoded.value,
        contentHash,
        comparableHash: comparable === content ? contentHash : sha256(comparable),
        // Only ignored fields and a default version make these two texts differ.
        lacksVersion: spelledComparable !== content &&
            !bindingOf(settings.contract).settings.conflictIgnores?.length,
        asSpelled: spelledKey ? describe$1(received, settings, identity, spelledKey) : undefined,
        spelledComparableHash: spelledComparable === comparable ? undefined : sha256(spelledComparable),
    });
}
/**
 * Returns the message as its handler has edited it, if that is still valid and has the same key.
 */
function readEdited(read, settings) {
    const { delivery, letter, facts } = read;
    const body = bytesOf(delivery.control?.savedBody ?? '');
    if (body.length === 0)
        return undefined;
    const outer = {
        body,
        inner: body,
        delivery,
        brokerType: letter.resend?.type,
        router: letter.router,
    };
    const edited = readMessage(openEnvelope(outer, settings.envelope), settings);
    const isEdit = !edited.refusal && edited.contentHash !== read.contentHash;
    return isEdit && edited.facts.key === facts.key ? edited : undefined;
}
/**
 * Reads a message that matches no route, and so has no job. Its subject is looked for under each of
 * `contracts`, so that erasure can find its dead letter.
 */
function readUnrouted(received, settings, contracts) {
    const subjects = contracts.flatMap((contract) => identifyUnchecked(received.inner, contract).subjects);
    const read = describe$1(received, settings, { ...NO_IDENTITY, subjects }, undefined);
    return { ...read, refusal: received.refusal };
}
function refusalOf(error) {
    if (error instanceof KeyError)
        return { reason: 'INVALID_KEY', error };
    // A body that makes the decoder throw would do so on every redelivery, so it is refused too.
    if (!(error instanceof InvalidMessageError))
        return { reason: 'DECODE_FAILED', error };
    const issues = issueDetails(error).map(({ maskedPath, offset }, i) => ({
        path: maskedPath,
        keyword: error.issues[i].keyword,
        offset,
    }));
    return { reason: error.code, error, issues, hint: error.hint };
}
function describe$1({ body, brokerType, delivery, router, mayBeKeyedById, refusal }, { name, key: keyOption, contract }, { version, subjects, identifiers }, key) {
    // A router's own dead letter has no job key, so only its hash can tell equal bodies apart.
    const isRouted = mayBeKeyedById !== undefined;
    const occurrence = occurrenceOf(delivery);
    const isFromBody = !keyOption && contract.idempotencyKey && !occurrence && delivery.jobKey === undefined;
    const carriedJobKey = key && !isFromBody ? keyToCarry(key, name) : undefined;
    const carriedWithoutKey = occurrence ?? (key ? undefined : delivery.jobKey);
    const carried = carriedJobKey ?? carriedWithoutKey;
    const bodyHash = sha256(body);
    const hashes = [letterHash(bodyHash, brokerType, carried)];
    if (carriedJobKey)
        hashes.push(letterHash(bodyHash, brokerType, carriedWithoutKey));
    const { publishId } = delivery;
    for (const id of [mayBeKeyedById ? delivery.messageId : undefined, isRouted && publishId]) {
        if (!id)
            continue;
        const byId = letterHash(bodyHash, brokerType, `${carriedWithoutKey} ${id}`);
        if (router === undefined)
            hashes.unshift(byId);
        else
            hashes.push(byId);
    }
    // A letter can resume one message, so each that a parent awaits has a letter of its own.
    const { control } = delivery;
    if (control?.isAwaited)
        hashes.unshift(letterHash(bodyHash, brokerType, control.identity));
    // The first release stored a dead letter under the hash of its body alone.
    if (hashes[0] !== bodyHash)
        hashes.push(bodyHash);
    const publishedAt = epochMsOf(delivery.publishedAt) ?? epochMsOf(delivery.enqueuedAt);
    return {
        facts: {
            consumer: name,
            key,
            subjectHashes: (subjects.length > 1 ? [...new Set(subjects.map(String))] : subjects).map(subjectHash),
            identifiers,
            version,
            bytes: body.length,
            messageId: delivery.messageId?.toString(),
            publishedAt,
            objectTombstone: refusal?.tombstone,
        },
        delivery,
        letter: {
            body: body.length > MAX_KEPT_BYTES ? body.subarray(0, MAX_KEPT_BYTES) : body,
            jobType: asLabel(delivery.type?.toString()),
            router,
            resend: {
                type: brokerType,
                jobKey: carried,
                redriveOptions: delivery.redriveOptions,
                publishedAt,
                publishId,
            },
        },
        letters: { consumers: router === undefined ? [name] : [name, router], hashes },
    };
}

/** For each store, the consumers of this process that workers are driving, once for each worker. */
const driven = new WeakMap();
/** `change` is 1 when a worker starts to drive this consumer, and -1 when it has stopped. */
function watchForNamesakes(state, change) {
    const { records, name, contract, handler } = state.settings;
    const all = driven.get(records) ?? [];
    driven.set(records, all);
    if (change < 0 && all.includes(state))
        all.splice(all.indexOf(state), 1);
    if (change <= 0)
        return;
    // One function's closures are taken for one handler, as when a consumer is made for each queue.
    const isNamesake = ({ settings }) => settings.name === name &&
        settings.contract.name === contract.name &&
        String(settings.handler) !== String(handler);
    if (all.some(isNamesake)) {
        const text = 'another handler runs under this name, so only one of them gets each job.';
        state.warn('NAME_IN_USE', `${text} If both must, give each consumer a name of its own.`);
    }
    all.push(state);
}

const MOST_FAILING_POINTERS = 10_000;
/**
 * Wraps `receive`, so that it gets the offloaded message in place of each pointer. A dead letter
 * still stores only the pointer.
 */
function followingPointers(offloader, receive, mostBytes, { settings: { retry, clock }, warn, heart }) {
    /** When this process first failed to follow each pointer, by the pointer's hash. */
    const failingSince = new Map();
    async function fetch(received, address) {
        try {
            const inner = await offloader.fetch(address, mostBytes);
            if (failingSince.size > 0 && failingSince.delete(sha256(received.body)))
                heart.endStreak();
            return { ...received, inner };
        }
        catch (error) {
            const refusal = error instanceof TerminalError
                ? { reason: error.reason, hint: error.message, error }
                : unavailable(received, error);
            const [tombstone] = ownNameIn(received.body).map(tombstoneOf);
            return { ...received, refusal: { ...refusal, tombstone } };
        }
    }
    /**
     * The message is deferred, for longer each time, since brokers count redeliveries. In the end it is
     * dead-lettered, or its broker would drop it unseen.
     */
    function unavailable({ body, delivery }, error) {
        const [pointer, now] = [sha256(body), clock.monotonic()];
        const since = failingSince.get(pointer) ?? now;
        failingSince.set(pointer, since);
        if (failingSince.size > MOST_FAILING_POINTERS) {
            failingSince.delete(failingSince.keys().next().value);
        }
        const cause = `Fetching from ${offloader.home.id} fails with ${nameAndCodeOf(error)}.`;
        warn('OFFLOAD_UNAVAILABLE', `large messages are deferred. ${cause}`);
        const refusal = { reason: 'OFFLOAD_UNAVAILABLE', error, hint: cause };
        const failingMs = now - since;
        // A message from a backlog may be old when it first comes, so its age alone does not end it.
        const ageMs = clock.now() - (epochMsOf(delivery.enqueuedAt) ?? clock.now());
        if (failingMs >= retry.maxAgeMs || (failingMs >= retry.maxMs && ageMs >= retry.maxAgeMs)) {
            failingSince.delete(pointer);
            return refusal;
        }
        const policy = { baseMs: Math.max(failingMs, retry.baseMs), maxMs: retry.maxMs };
        return { ...refusal, deferMs: backoffMs(1, policy, clock.random) };
    }
    async function follow(received, address) {
        const outcome = await receive(await fetch(received, address));
        // A retry or a duplicate will need the object again, so keep it as long as the job's record.
        await offloader.keep(received.body, 'delayMs' in outcome ? outcome.delayMs : 0).catch(() => { });
        return outcome;
    }
    return (received) => {
        const address = offloader.addressIn(received.body);
        return address ? follow(received, address) : receive(received);
    };
}

const DEFAULT_MAX_AGE_MS = 86_400_000;
function commonSettings(options, call) {
    const { name, store, envelope, offload, onAudit, onError, prune = false, ...rest } = options;
    refuseUnknown(rest, call);
    checkName(name, 'name');
    checkStore(store);
    optionalFunction(onAudit, 'onAudit');
    optionalFunction(onError, 'onError');
    const layers = envelope === undefined ? undefined : checkEnvelope(envelope);
    if (typeof prune !== 'boolean')
        optionalObject(prune, 'prune, unless it is true or false,', '{ jobsMs: 86_400_000 }');
    const pruning = prune
        ? {
            retention: checkRetention({ offload, ...Object(prune) }),
            run: Object(store)['~pruneInTurn'],
        }
        : undefined;
    const records = store['~records'];
    const leavePulse = Object(store)['~leavePulse'];
    const offloader = offloaderOf(offload);
    return { name, records, envelope: layers, offloader, onAudit, onError, pruning, leavePulse };
}
function consumerSettings({ contract, ...options }, clock) {
    const settings = routeSettings(options, clock, 'createConsumer');
    // Throws now, rather than for each message, if this only looks like a contract, as a parsed file
    // does.
    bindingOf(contract);
    return { ...settings, contract };
}
/** Returns every setting but the contract, which a catalog compiles only when it is needed. */
function routeSettings(options, clock, call) {
    const { handler, key, tenant, isTerminal, breaker = true, ...others } = options;
    const { retry, leaseMs, timeoutMs, onConflict, ...common } = others;
    const settings = commonSettings(common, call);
    optionalFunction(key, 'key');
    optionalFunction(tenant, 'tenant');
    if (typeof handler !== 'function')
        throw new TypeError('handler must be a function.');
    optionalFunction(isTerminal, 'isTerminal');
    if (typeof breaker !== 'boolean')
        throw new TypeError('breaker must be true or false.');
    if (![undefined, 'dead-letter', 'duplicate'].includes(onConflict)) {
        throw new TypeError("onConflict must be 'dead-letter' or 'duplicate'.");
    }
    return {
        ...settings,
        handler,
        key,
        tenant,
        isTerminal,
        clock,
        retry: retryPolicy(retry),
        leaseMs: wholeNumber(leaseMs ?? 30_000, 'leaseMs', 1),
        timeoutMs: checkTimeout(timeoutMs ?? 600_000),
        hasBreaker: breaker,
        ignoresConflicts: onConflict === 'duplicate',
    };
}
function checkTimeout(timeoutMs) {
    return timeoutMs === Infinity ? Infinity : wholeNumber(timeoutMs, 'timeoutMs', 1);
}
function retryPolicy(retry) {
    optionalObject(retry, 'retry', '{ maxAttempts: 5 }');
    const { maxAttempts, baseMs, maxMs, maxAgeMs, ...rest } = retry ?? {};
    refuseUnknown(rest, 'retry');
    return Object.freeze({
        maxAttempts: wholeNumber(maxAttempts ?? 12, 'retry.maxAttempts', 1, 1e9),
        baseMs: spanMs(baseMs ?? 5_000, 'retry.baseMs', 0),
        maxMs: spanMs(maxMs ?? 900_000, 'retry.maxMs', 0),
        maxAgeMs: spanMs(maxAgeMs ?? DEFAULT_MAX_AGE_MS, 'retry.maxAgeMs', 1),
    });
}

/**
 * The least time to wait for a write, so that a short lease does not turn a slow one into an
 * outage.
 */
const SHORTEST_DEADLINE_MS = 5_000;
/** How long a write that could not be sent is kept, and tried again in the background. */
const KEEP_UNSENT_MS = 3_600_000;
const FIRST_HOLD_MS = 1_000;
/**
 * Tracks whether the store is up, and probes it until it is back. Its timers keep no process alive.
 */
class StoreLink {
    #settings;
    #warn;
    #downSince;
    #isWatching = false;
    #recoveredAt = Number.NEGATIVE_INFINITY;
    #probing;
    /** How often the store has gone down since it last served a delivery. */
    #failuresInARow = 0;
    #heldDownUntil = 0;
    constructor(settings, warn) {
        this.#settings = settings;
        this.#warn = warn;
    }
    get isUp() {
        return this.#downSince === undefined;
    }
    /**
     * A store may pass every probe and still fail every job, as when its disk is nearly full. So
     * after repeated failures it is left alone for a while, even if it is up.
     */
    get isWorthTrying() {
        return this.isUp && (this.#failuresInARow < 2 || this.#now() >= this.#heldDownUntil);
    }
    markServed() {
        this.#failuresInARow = 0;
    }
    /**
     * True for one `leaseMs` after an outage. Nobody could renew a lease during the outage, so a job
     * with an expired lease may still be running.
     */
    get hasJustRecovered() {
        return this.#now() - this.#recoveredAt < this.#settings.leaseMs;
    }
    markDown(error, since = this.#now()) {
        if (this.isUp) {
            const holdMs = FIRST_HOLD_MS * 2 ** (++this.#failuresInARow - 2);
            this.#heldDownUntil = this.#now() + Math.min(holdMs, this.#settings.leaseMs);
        }
        this.#downSince ??= since;
        const cause = error instanceof StoreError ? ` ${error.message}` : '';
        this.#warn('STORE_UNAVAILABLE', `messages are deferred until the store is back.${cause}`);
        if (!this.#isWatching)
            void this.#probeUntilUp();
    }
    /** Rejects if the store is still down. */
    probe() {
        this.#probing ??= this.withinLease(this.#settings.records.probe())
            .then(() => {
            const now = this.#now();
            // A shorter outage expires no lease. If it counted, frequent ones would prevent every
            // takeover.
            if (now - (this.#downSince ?? now) >= this.#settings.leaseMs / 3)
                this.#recoveredAt = now;
            this.#downSince = undefined;
        })
            .finally(() => {
            this.#probing = undefined;
        });
        return this.#probing;
    }
    /**
     * Waits for a write for `leaseMs`, or 5 s if that is longer. The write may still succeed
     * afterwards.
     */
    withinLease(write, timers = this.#settings.clock) {
        const ms = Math.max(this.#settings.leaseMs, SHORTEST_DEADLINE_MS);
        const missed = () => new StoreError(`The store did not answer within ${ms} ms.`, { code: 'ETIMEDOUT' });
        const sentAt = this.#now();
        return withDeadline(write, ms, missed, timers).catch((error) => {
            this.markDown(error, sentAt);
            throw error;
        });
    }
    /** Repeats a write until it succeeds, for up to an hour. */
    async withStoreRetry(write) {
        const deadline = this.#now() + KEEP_UNSENT_MS;
        for (let failures = 1;; failures++) {
            try {
                return await write();
            }
            catch (error) {
                this.markDown(error);
                if (this.#now() > deadline)
                    throw error;
                await this.#backOff(failures);
            }
        }
    }
    async #probeUntilUp() {
        this.#isWatching = true;
        for (let failures = 1; !this.isUp; failures++) {
            await this.#backOff(failures);
            if (!this.isUp)
                await this.probe().catch(() => { });
        }
        this.#isWatching = false;
    }
    /**
     * The wait is well under a lease, so that a queued write succeeds before its job can be taken
     * over.
     */
    #backOff(failures) {
        const { leaseMs, clock } = this.#settings;
        const policy = { baseMs: 50, maxMs: Math.min(1_000, leaseMs / 4) };
        return sleep(backoffMs(failures, policy, clock.random), { clock, isBackground: true });
    }
    #now() {
        return this.#settings.clock.monotonic();
    }
}
/**
 * Sends one delivery's writes in order. They outlast an outage, and even the delivery itself. An
 * email that was sent must be recorded as sent before its job is released to another worker.
 */
class WriteQueue {
    #link;
    #timers;
    #last;
    /** Once `signal` has aborted, as when a worker has stopped, no write keeps the process alive. */
    constructor(link, clock, signal) {
        this.#link = link;
        this.#timers = {
            setTimer: (ms, callback) => clock.setTimer(ms, callback, { isBackground: signal?.aborted }),
        };
    }
    /** Sends a write without retrying it. Later writes still wait for its answer. */
    tryOnce(write) {
        return this.#link.withinLease(this.#append(write), this.#timers);
    }
    /**
     * Sends a write, and retries it. The call rejects after about `leaseMs`, but the write stays
     * queued.
     */
    send(write) {
        return this.tryOnce(() => this.#link.withStoreRetry(write));
    }
    sendInBackground(write) {
        this.#append(() => this.#link.withStoreRetry(write)).catch(() => { });
    }
    #append(write) {
        const answer = this.#last ? this.#last.then(write, write) : write();
        this.#last = answer;
        return answer;
    }
}

const NO_DETAILS = { reason: undefined, delayMs: undefined, deadLetterId: undefined };
/**
 * Records the outcomes that any delivery can have, valid or not, such as a dead letter or a
 * deferral.
 */
class DeliveryRun {
    constructor(state, message, report) {
        this.state = state;
        this.settings = state.settings;
        this.message = message;
        this.report = report;
        this.writes = new WriteQueue(state.link, state.settings.clock, message.delivery.signal);
    }
    async refuse() {
        const { error, deferMs, reason, issues, hint } = this.message.refusal;
        if (deferMs !== undefined)
            return this.defer('OFFLOAD_UNAVAILABLE', deferMs, { thrown: error });
        const { contentHash, letter } = this.message;
        const kind = kindOf(this.settings.contract, letter.jobType);
        const refused = { ...kind, contentHash, origin: this.origin };
        const cause = { reason, issues, hint, refused, errorMessage: explain(error) };
        return this.withStore(() => this.deadLetter(cause, { thrown: error }));
    }
    /** Identifies the broker's message, if its handler may edit or postpone it. */
    get origin() {
        const { control } = this.message.delivery;
        return control && sha256(control.identity);
    }
    async withStore(work) {
        const { link } = this.state;
        try {
            if (!link.isUp)
                await link.probe();
            const outcome = await work();
            if (!('reason' in outcome && outcome.reason === 'STORE_UNAVAILABLE'))
                link.markServed();
            return outcome;
        }
        catch (error) {
            const { retry, clock } = this.settings;
            return this.defer('STORE_UNAVAILABLE', backoffMs(1, retry, clock.random), { thrown: error });
        }
    }
    defer(reason, delayMs, failure) {
        const error = failure && summarize(failure.thrown);
        this.report({ event: 'deferred', reason, delayMs, error, ...failure });
        return { status: 'deferred', reason, delayMs };
    }
    async deadLetter({ lease, attempt, reason, contentHashes, refused, ...diagnosis }, failure) {
        const { facts, letter, letters } = this.message;
        const command = {
            type: 'deadLetter',
            message: facts,
            lease,
            attempt,
            reason,
            error: failure && summarize(failure.thrown),
            letter: extended(letter, diagnosis),
            letters,
            contentHashes,
            refused,
        };
        const write = () => this.settings.records.deadLetter(command);
        const stored = await (lease ? this.writes.send(write) : this.writes.tryOnce(write));
        if (!stored) {
            return lease
                ? this.leaseLost(lease, attempt, failure)
                : this.defer('IN_PROGRESS', this.settings.leaseMs);
        }
        const { id: deadLetterId, isNew: isNewDeadLetter } = stored;
        this.report(Object.assign(auditEntryOf(command), { deadLetterId, isNewDeadLetter }, failure));
        return { status: 'dead-lettered', reason, deadLetterId };
    }
    async leaseLost({ key, leaseMs }, attempt, failure) {
        const hasEnded = await this.writes.tryOnce(() => this.settings.records.hasEnded(key));
        const delayMs = hasEnded ? 0 : leaseMs;
        return this.answer({ status: 'deferred', reason: 'LEASE_LOST', delayMs }, { attempt }, failure);
    }
    /**
     * Records and returns an outcome that needs no change to the job. A deferral is returned even if
     * its audit record cannot be stored. Any other outcome removes the message from its queue, so it
     * is returned only once the audit record has committed, which proves that the outcome is durable.
     */
    async answer(outcome, details, failure) {
        const { status, reason, delayMs, deadLetterId } = { ...NO_DETAILS, ...outcome };
        const { facts: message } = this.message;
        const error = failure && summarize(failure.thrown);
        const command = {
            type: 'note',
            message,
            status,
            reason,
            delayMs,
            error,
            ...details,
        };
        const noting = this.writes.tryOnce(() => this.settings.records.note(command, this.claimedWith));
        if (status === 'deferred')
            await noting.catch(() => { });
        else if (!(await noting))
            return this.defer('IN_PROGRESS', 0);
        this.report({ ...auditEntryOf(command), deadLetterId, ...failure });
        return outcome;
    }
}

function runUnlessPaused(state, job) {
    const { settings, tenants, pause } = state;
    if (settings.tenant) {
        const tenant = tenantOf(state, job.message);
        return tenants.during(tenant, (ofTenant) => runForTenant(pause, job, tenant, ofTenant));
    }
    const deferred = deferIfAllArePaused(pause, job);
    if (deferred)
        return Promise.resolve(deferred);
    return runWatched(job, pause, pause.breaker?.watch(job.message.facts.key));
}
/** All jobs that have no tenant share the tenant ''. */
function tenantOf({ settings, warn }, { job }) {
    try {
        return String(settings.tenant?.(job) ?? '');
    }
    catch (error) {
        warn('TENANT_FAILED', `tenant threw ${summarize(error).name}. The job runs without a tenant.`);
        return '';
    }
}
/**
 * A worker keeps fetching while one tenant is paused, so that tenant's jobs are deferred here. The
 * tenant's breaker counts failing jobs, and the consumer's counts failing tenants.
 */
async function runForTenant(ofAll, job, tenant, pause) {
    const { delivery, facts } = job.message;
    const [reason, pauseMs] = pauseOf(pause, true);
    if (pauseMs > 0) {
        const { rateLimit } = delivery;
        const delayMs = pause.placeInLine(pauseMs, rateLimit);
        // Under a rate limit, the lines of many tenants could use up all of it.
        return job.defer(reason, rateLimit ? ofAll.pace(delayMs, rateLimit) : delayMs);
    }
    const deferred = !ofAll.breaker?.isSearchingFor(tenant) && deferIfAllArePaused(ofAll, job);
    if (deferred)
        return deferred;
    const watchers = [pause.breaker?.watch(facts.key), ofAll.breaker?.watch(tenant)];
    return runWatched(job, pause, (fate) => {
        for (const tell of watchers)
            tell?.(fate);
    });
}
function deferIfAllArePaused(pause, job) {
    const { delivery, letter } = job.message;
    const [reason, pauseMs] = pauseOf(pause, delivery.deferIfPaused || pause.breaker?.isSearching);
    if (pauseMs === 0)
        return undefined;
    if (delivery.rateLimit)
        pause.breaker?.countPassedJob(delivery.rateLimit);
    if (letter.router === undefined)
        return job.defer(reason, pauseMs);
    // A router's worker keeps fetching for the other types.
    return job.defer(reason, pause.pace(pauseMs, delivery.rateLimit));
}
async function runWatched(job, pause, tell) {
    const outcome = await job.run(pause);
    tell?.(job.fate());
    return outcome;
}
function pauseOf({ rateLimitedMs, breaker }, heedsBreaker = false) {
    if (rateLimitedMs > 0)
        return ['RATE_LIMITED', rateLimitedMs];
    return ['PAUSED', (heedsBreaker && breaker?.remainingMs) || 0];
}

const ABORT = Symbol('abort');
/**
 * Node creates a controller's signal on first use, and most handlers never read it, so `signal` is
 * a getter. It is an own property of each context, so that `{ ...ctx }` copies it. All contexts
 * share one getter function, so that V8 gives them the same shape.
 */
const LAZY_SIGNAL = {
    enumerable: true,
    configurable: true,
    get() {
        return this[ABORT].signal;
    },
};
/** @internal */
function withSignal(members, abort) {
    Object.defineProperty(members, ABORT, { value: abort });
    return Object.defineProperty(members, 'signal', LAZY_SIGNAL);
}

const TRIES_TO_RENEW = 5;
function checkStep(name, fn, options) {
    checkName(name, "ctx.once's step");
    if (typeof fn !== 'function') {
        throw unrecordedEffect('ctx.once needs a function to call. Write `() => send()`, not `send()`.');
    }
    const { ifUncertain, notPerformed, ...rest } = options ?? {};
    optionalFunction(notPerformed, 'notPerformed');
    const { retryWithinMs, ...restOfChoice } = ifUncertain === 'review' ? {} : Object(ifUncertain);
    if (ifUncertain !== 'review' && retryWithinMs === undefined) {
        throw new TypeError("ctx.once needs ifUncertain: 'review' or { retryWithinMs }.");
    }
    refuseUnknown({ ...rest, ...restOfChoice }, 'ctx.once');
    const ms = ifUncertain === 'review' ? 0 : spanMs(retryWithinMs, 'retryWithinMs', 1);
    return { name, fn, notPerformed, retryWithinMs: ms };
}
/**
 * Records that the step is about to be called, calls its function, and then records the result or
 * that the call had no effect.
 */
async function runStep({ settings: { records, clock }, held, writes, toStored, control }, step, attempt) {
    const { lease } = held;
    const { fn } = step;
    const call = { step: step.name, id: clock.uuid() };
    const cancel = () => records.cancelStep(lease, call);
    const stop = (error) => {
        attempt.interrupt(error);
        throw error;
    };
    // Cancels the call, whose beginning may have been committed even if the reply was lost.
    const withdraw = (error) => {
        writes.sendInBackground(cancel);
        return stop(error);
    };
    let askedAt = 0;
    const begin = () => {
        askedAt = clock.monotonic();
        return records.beginStep(lease, call, step.retryWithinMs);
    };
    const decision = await writes.send(begin).catch(withdraw);
    if (decision.found === 'done')
        return fromStored(decision.result);
    if (decision.found === 'uncertain')
        throw new OutcomeUnknownError(step.name);
    if (decision.found !== 'go')
        return withdraw(new LeaseLostError());
    const key = stepKey(lease.key, step.name);
    // If this process has stalled, confirm the lease before the call. An operator may meanwhile have
    // resolved this step as not sent, and another worker may have sent it.
    for (let tries = 0; !held.isCertain && !attempt.interruption; tries++) {
        if (tries === TRIES_TO_RENEW)
            withdraw(new StoreError('Renewing the lease takes longer than leaseMs.'));
        if (!(await writes.send(() => held.renew()).catch(withdraw)))
            withdraw(new LeaseLostError());
    }
    if (attempt.interruption)
        withdraw(attempt.interruption);
    // A stall may also have outlasted the provider's memory of the key.
    if (clock.monotonic() - askedAt >= (decision.repeatableMs ?? Infinity)) {
        await writes.send(cancel).catch(stop);
        throw new OutcomeUnknownError(step.name);
    }
    let value;
    try {
        value = await fn(key);
    }
    catch (error) {
        const isPostponed = control?.postponedMs(error) !== undefined;
        if (!isPostponed && !hadNoEffect(step, error))
            throw inDoubt(step, error);
        await writes.send(cancel).catch(stop);
        throw error;
    }
    const result = toStored(value);
    await writes.send(() => records.finishStep(lease, call, result)).catch(stop);
    return fromStored(result);
}
function hadNoEffect({ notPerformed }, error) {
    // If a nested step is uncertain, this step is uncertain too.
    if (is(error, OutcomeUnknownError))
        return false;
    if (is(error, RetryableError) && error.notPerformed)
        return true;
    if (is(error, RateLimitedError) || is(error, SnoozeError))
        return true;
    return is(error, TerminalError) || holds(notPerformed, error);
}
/** What `ctx.once` throws when its function has thrown, and may have had its effect. */
function inDoubt({ name, retryWithinMs }, error) {
    return retryWithinMs === 0 ? new OutcomeUnknownError(name, { cause: error }) : error;
}
/**
 * A step name may be used once. A second call would get the first call's result, and its own effect
 * would silently not happen.
 */
function repeated(name) {
    const advice = "Give each effect its own name, such as 'send:' and the recipient's id.";
    return new TerminalError('STEP_REPEATED', {
        message: `The step '${name}' was used twice. ${advice}`,
    });
}
/**
 * Without a key or an id, a redelivery would be a new job that knows nothing of this job's steps.
 */
function anonymous() {
    const problem = 'ctx.once cannot tell a redelivery of this message from a new one, since it has no key and no id.';
    const advice = 'Give the contract an idempotencyKey, publish with createProducer, or set a message id.';
    return new TerminalError('NO_JOB_IDENTITY', { message: `${problem} ${advice}` });
}

const OPEN_TRANSACTION_POLL_MS = 50;
const HAS_RETURNED = 'the handler has ended';
const COMPLETE_IN_CALLED = 'ctx.completeIn has been called';
/** The handler's COMMIT may have overtaken the completion. */
const notAwaited = (cause) => unrecordedEffect('ctx.completeIn was not awaited, so its transaction may lack it.', cause);
/** A promise that calls `onHandled` when a rejection handler is attached to it, as by `await`. */
class WatchedPromise extends Promise {
    // biome-ignore lint/suspicious/noThenProperty: it is a promise.
    then(onValue, onError) {
        const next = super.then(onValue, onError);
        if (onError)
            this.onHandled?.();
        else
            next.onHandled = this.onHandled;
        return next;
    }
}
/** One run of the handler, and the rules for its `ctx`. */
class Attempt {
    #scope;
    #abort;
    /** The names of the steps that are running or have returned. */
    #steps;
    #inFlight;
    /** The `ctx` calls that nothing awaits or catches. A forgotten `await` must not complete a job. */
    #unhandled;
    /**
     * Set by an event that decides the attempt, whatever the handler then catches, throws or returns.
     */
    #forcedEnding;
    #closedBecause;
    /** What `ctx.completeIn` last wrote. Only the store knows whether it was committed. */
    #writtenCompletion;
    #hasCalledCompleteIn;
    /** Why `ctx.completeIn` last failed. */
    #completeInFailure;
    /** The argument of `ctx.transaction`'s function, while that runs. */
    #ownTransaction;
    #stopWaiting;
    constructor(scope) {
        this.#abort = new AbortController();
        this.#inFlight = new Set();
        /** The `ctx` calls that nothing awaits or catches. A forgotten `await` must not complete a job. */
        this.#unhandled = new Set();
        this.#hasCalledCompleteIn = false;
        /** Whether the job's completion was to be written in a transaction. */
        this.hasTransacted = false;
        this.#scope = scope;
    }
    /**
     * Resolves when the handler has ended or is interrupted. A handler that hangs is left running.
     */
    async run(job, { attempt, version, delivery }) {
        const { timeoutMs, clock } = this.#scope.settings;
        const { signal } = delivery;
        const onAbort = () => {
            if (is(signal?.reason, WorkerStoppedError))
                this.interrupt(signal.reason);
            else
                this.#abort.abort(signal?.reason);
        };
        if (signal?.aborted)
            onAbort();
        if (this.#forcedEnding)
            return this.#forcedEnding;
        signal?.addEventListener('abort', onAbort);
        const timeOut = () => this.interrupt(new TimeoutError(timeoutMs));
        const cancel = timeoutMs === Infinity ? undefined : clock.setTimer(timeoutMs, timeOut);
        const members = {
            attempt,
            version,
            delivery,
            once: (step, fn, options) => this.#track(this.#once(step, fn, options)),
            transaction: (fn) => this.#track(this.#transaction(fn)),
            completeIn: (transaction, result) => this.#track(this.#completeIn(transaction, result), notAwaited),
        };
        const ctx = withSignal(Object.assign(members, this.#scope.control?.context), this.#abort);
        const ending = await new Promise((resolve) => {
            this.#stopWaiting = resolve;
            this.handlerEnded = this.#callHandler(job, ctx).then((end) => {
                this.handlerEnded = undefined;
                if (end.failed)
                    this.thrown = end;
                resolve(this.#hasCalledCompleteIn ? this.#findCommit(end) : end);
            });
        });
        cancel?.();
        signal?.removeEventListener('abort', onAbort);
        return this.#forcedEnding ?? ending;
    }
    interrupt(error) {
        this.#forcedEnding ??= { failed: true, error };
        this.interruption ??= error;
        this.#abort.abort(error);
        this.#stopWaiting?.(this.#forcedEnding);
    }
    async #callHandler(job, ctx) {
        let ending;
        try {
            ending = { failed: false, value: await this.#scope.settings.handler(job, ctx) };
        }
        catch (error) {
            ending = { failed: true, error };
        }
        this.#closedBecause = ending.failed ? 'the handler has thrown' : HAS_RETURNED;
        // Wait for any step that is still running, as after Promise.all has rejected. Otherwise that
        // step would look uncertain to the next attempt.
        const leftBehind = this.#inFlight.size > 0 ? await Promise.allSettled(this.#inFlight) : [];
        if (ending.failed)
            return ending;
        // The handler cannot have handled a failure that came after it returned.
        const late = leftBehind.find((call) => call.status === 'rejected');
        return this.#unhandledFailure() ?? (late ? { failed: true, error: late.reason } : ending);
    }
    async #once(name, fn, options) {
        this.#refuseIfClosed('ctx.once');
        const step = checkStep(name, fn, options);
        this.#steps ??= new Set();
        if (this.#scope.isAnonymous || this.#steps.has(name)) {
            const error = this.#scope.isAnonymous ? anonymous() : repeated(name);
            this.#forcedEnding ??= { failed: true, error };
            throw error;
        }
        this.#steps.add(name);
        try {
            return (await runStep(this.#scope, step, this));
        }
        catch (error) {
            this.#steps.delete(name);
            // Even if the handler catches this error, a job with an uncertain step must not complete.
            if (is(error, OutcomeUnknownError))
                this.#forcedEnding ??= { failed: true, error };
            throw error;
        }
    }
    async #transaction(fn) {
        this.#refuseIfClosed('ctx.transaction');
        if (this.#inFlight.size > 0) {
            throw new TypeError('ctx.transaction was called while a ctx.once step is still running.');
        }
        const { settings, held, completion } = this.#scope;
        const { records, timeoutMs } = settings;
        if (!records.transact) {
            throw new TypeError('ctx.transaction needs a store in your database, such as postgresStore.');
        }
        const unhandled = this.#unhandledFailure();
        if (unhandled)
            throw unhandled.error;
        this.#closedBecause = "ctx.transaction is the handler's last act";
        this.hasTransacted = true;
        let value;
        let committed;
        const work = async (transaction) => {
            this.#ownTransaction = transaction;
            value = await fn(transaction);
            committed = this.#writtenCompletion?.committed ?? completion(value);
            held.isCommitting = true;
            return committed;
        };
        try {
            await records.transact({ lease: held.lease, signal: this.#abort.signal, timeoutMs, work });
        }
        catch (error) {
            if (is(error, StoreError) || is(error, LeaseLostError))
                this.interrupt(error);
            throw error;
        }
        finally {
            held.isCommitting = false;
            this.#ownTransaction = undefined;
        }
        this.#forcedEnding = this.#writtenCompletion ?? { failed: false, value, committed };
        return value;
    }
    /**
     * The handler may call this again, as when it reruns a transaction after a serialization failure.
     */
    async #completeIn(transaction, value) {
        checkTransaction(transaction, "ctx.completeIn's transaction");
        const { settings, completion } = this.#scope;
        const written = { failed: false, value, committed: completion(value) };
        // `ctx.transaction` writes the completion itself, when its function returns.
        if (transaction !== this.#ownTransaction) {
            if (this.#forcedEnding?.failed || this.#closedBecause !== COMPLETE_IN_CALLED) {
                this.#refuseIfClosed('ctx.completeIn');
            }
            if (this.#inFlight.size > 0) {
                throw new TypeError('ctx.completeIn was called while another ctx call is still running.');
            }
            if (!settings.records.completeIn) {
                throw new TypeError('ctx.completeIn needs a store in your database, such as postgresStore.');
            }
            const unhandled = this.#unhandledFailure();
            if (unhandled)
                throw unhandled.error;
            this.#closedBecause = COMPLETE_IN_CALLED;
            this.#hasCalledCompleteIn = true;
            this.hasTransacted = true;
            try {
                await settings.records.completeIn(transaction, written.committed);
            }
            catch (error) {
                // Even if the handler catches this error, the job has not been completed.
                this.#completeInFailure = { failed: true, error };
                throw error;
            }
            // An attempt that ended meanwhile has been reported as failed.
            if (this.#forcedEnding?.failed)
                throw this.#forcedEnding.error;
        }
        this.#writtenCompletion = written;
    }
    /**
     * Asks the database whether the completion was committed. If it was, the job is complete whatever
     * the handler returned or threw.
     */
    async #findCommit(ending) {
        const { settings, held, writes } = this.#scope;
        const find = async () => settings.records.findCommit?.(held.lease);
        try {
            while (!this.interruption) {
                const commit = await writes.tryOnce(find);
                if (commit === 'committed' && this.#writtenCompletion)
                    return this.#writtenCompletion;
                if (commit === 'lease-lost')
                    throw new LeaseLostError();
                if (commit !== 'open')
                    break;
                await sleep(OPEN_TRANSACTION_POLL_MS, { clock: settings.clock });
            }
        }
        catch (error) {
            return { failed: true, error };
        }
        if (ending.failed)
            return ending;
        const error = new Error('The transaction that was given to ctx.completeIn did not commit.');
        return this.#completeInFailure ?? { failed: true, error };
    }
    #refuseIfClosed(call) {
        if (this.#forcedEnding?.failed)
            throw this.#forcedEnding.error;
        // The job is completed without this call, and the caller may well swallow the refusal.
        if (this.#closedBecause === HAS_RETURNED) {
            const text = `${call} came after its handler had returned, so it did nothing. Await it.`;
            this.#scope.warn('CALL_AFTER_RETURN', text);
        }
        if (this.#closedBecause)
            throw new TypeError(`${call} is refused: ${this.#closedBecause}.`);
    }
    #unhandledFailure() {
        for (const { failure } of this.#unhandled)
            if (failure)
                return failure;
        return undefined;
    }
    /** `ifUnhandled` gives the error that fails the attempt if nothing awaits or catches the call. */
    #track(call, ifUnhandled = (error) => error) {
        const record = {};
        this.#inFlight.add(call);
        this.#unhandled.add(record);
        call.then(() => this.#inFlight.delete(call), (error) => {
            this.#inFlight.delete(call);
            record.failure = { failed: true, error: ifUnhandled(error) };
        });
        const watched = new WatchedPromise((resolve) => resolve(call));
        // The attempt reports an unhandled failure itself, so the rejection must not end the process.
        watched.catch(() => { });
        watched.onHandled = () => this.#unhandled.delete(record);
        return watched;
    }
}

function conflictHint({ otherContract, isOtherType }, isKeyless) {
    if (otherContract !== undefined) {
        const renamed = `If this contract was renamed, give it formerNames: ['${otherContract}'] and redrive: the job keeps its steps.`;
        const other = 'Only if they are different kinds of job, give each a consumer name of its own.';
        return `A job of the contract '${otherContract}' has this key. ${renamed} ${other}`;
    }
    if (isOtherType)
        return 'A job of another type has this key. If they are different jobs, give each type a consumer of its own.';
    if (!isKeyless)
        return undefined;
    const cure = 'A service that copies headers to new messages must leave out those that start with queue-contract-.';
    return `A message with another body had this publish id. ${cure} If this is a job of its own, publish it again.`;
}

const RENEWALS_IN_A_LEASE = 3;
/** A second renewal may start while one is stuck on a dead connection. More would fill the pool. */
const MOST_RENEWALS_AT_ONCE = 2;
/**
 * Limits `holdFor` when there is no timeout, since a dead worker's job waits for the whole hold.
 */
const LONGEST_HOLD_MS = 600_000;
/**
 * Keeps a lease renewed until `release`, and tracks until when the lease is certain to be valid.
 */
class HeldLease {
    #records;
    #clock;
    #onLost;
    /**
     * When the last write that extended the lease was sent. The store counts from a later moment, so
     * this errs on the safe side.
     */
    #extendedAt;
    /** When the timer last ran. Under `holdFor`, it is when the hold ends. */
    #awakeAt;
    #longestStallMs;
    #renewalsInFlight;
    #isReleased;
    #cancelTimer;
    constructor(lease, claimedAt, { records, clock }, onLost) {
        this.#longestStallMs = 0;
        this.#renewalsInFlight = 0;
        this.#isReleased = false;
        /**
         * Set while the job's own transaction has its record locked. A renewal could only wait, so none
         * is sent.
         */
        this.isCommitting = false;
        this.lease = lease;
        this.#extendedAt = claimedAt;
        this.#awakeAt = clock.monotonic();
        this.#records = records;
        this.#clock = clock;
        this.#onLost = onLost;
        this.#cancelTimer = this.#scheduleRenewal();
    }
    /** False after a stall of this process: another worker may have the job by now. */
    get isCertain() {
        return this.#clock.monotonic() < this.#extendedAt + this.lease.leaseMs;
    }
    /** The longest time for which this process has run no timer, and so could renew nothing. */
    get longestStallMs() {
        return Math.max(this.#longestStallMs, this.#clock.monotonic() - this.#awakeAt);
    }
    release() {
        this.#isReleased = true;
        this.#cancelTimer();
    }
    /**
     * Extends the lease once for a whole attempt, instead of renewing it periodically. Each renewal
     * changes the job's record. A transaction that reads from one snapshot would then fail to write
     * the job's completion.
     */
    async holdFor(timeoutMs) {
        this.#cancelTimer();
        const ms = timeoutMs === Infinity ? LONGEST_HOLD_MS : timeoutMs;
        if (ms < timeoutMs && !this.#isReleased)
            this.#cancelTimer = this.#scheduleRenewal(ms);
        const sentAt = this.#clock.monotonic();
        this.#awakeAt = sentAt + ms;
        const isHeld = await this.#records.renew({ ...this.lease, leaseMs: this.lease.leaseMs + ms });
        if (isHeld)
            this.#extendedAt = sentAt + ms;
        return isHeld;
    }
    #scheduleRenewal(ms = this.lease.leaseMs / RENEWALS_IN_A_LEASE) {
        return this.#clock.setTimer(ms, () => this.#renewInTurn(), { isBackground: true });
    }
    async #renewInTurn() {
        this.#longestStallMs = this.longestStallMs;
        this.#awakeAt = this.#clock.monotonic();
        this.#cancelTimer = this.#scheduleRenewal();
        if (this.isCommitting || this.#renewalsInFlight === MOST_RENEWALS_AT_ONCE)
            return;
        this.#renewalsInFlight++;
        // A store error is not a lost lease: while the store is down, nobody else can take the job.
        const isHeld = await this.renew().catch(() => true);
        this.#renewalsInFlight--;
        if (!isHeld && !this.#isReleased)
            this.#onLost();
    }
    async renew() {
        const sentAt = this.#clock.monotonic();
        const isHeld = await this.#records.renew(this.lease);
        if (isHeld)
            this.#extendedAt = Math.max(this.#extendedAt, sentAt);
        return isHeld;
    }
}

const WAIT_FOR_OWN_ATTEMPT_MS = 1_000;
/** Takes one valid message through its claim and its attempt to an outcome. */
class JobRun extends DeliveryRun {
    #jobKey = this.message.facts.key;
    #fate;
    #pause = this.state.pause;
    run(isolation) {
        return runUnlessPaused(this.state, {
            message: this.message,
            run: (pause) => this.#runUnder(pause, isolation),
            defer: (reason, delayMs) => this.defer(reason, delayMs),
            fate: () => this.#fate,
        });
    }
    #runUnder(pause, isolation) {
        this.#pause = pause;
        return this.withStore(async () => (await isolation.run(false, () => this.#claimBesideOthers())) ??
            isolation.run(true, () => this.#claimAlone()));
    }
    /**
     * Returns undefined if the job must run alone. The job is not claimed yet, so waiting for its
     * turn uses up no attempt.
     */
    async #claimBesideOthers() {
        if (this.message.asSpelled)
            await this.#adoptSpelledKey();
        const first = await this.#claim(false);
        const { claim } = first;
        if (claim.found !== 'running' || claim.dueInMs > 0 || !this.#mayTakeOver()) {
            return await this.#carryOut(first);
        }
        return this.#mustRunAlone(claim) ? undefined : this.#carryOut(await this.#claim(true));
    }
    /**
     * A job may be stored under a key that hashed its dates as they were spelled. The delivery then
     * uses that key, so that the job keeps its steps.
     */
    async #adoptSpelledKey() {
        const { facts, letter, letters } = this.message.asSpelled;
        if (!(await this.writes.tryOnce(() => this.settings.records.exists(facts.key))))
            return;
        // `facts` is changed in place, because the report refers to the same object.
        Object.assign(this.message.facts, facts);
        Object.assign(this.message, { letter, letters });
    }
    async #claimAlone() {
        return this.#carryOut(await this.#claim(this.#mayTakeOver()));
    }
    #mayTakeOver() {
        return !this.state.running.has(this.#jobKey) && !this.state.link.hasJustRecovered;
    }
    /**
     * Whether a job with an expired lease must run alone. It must if its lease has expired before, or
     * if another job's crash could use up its last attempt.
     */
    #mustRunAlone({ attempts, takeovers }) {
        const attemptsLeft = this.settings.retry.maxAttempts - attempts;
        return attemptsLeft === 1 || (attemptsLeft > 1 && takeovers > 0);
    }
    async #claim(takesOver) {
        const { records, clock, leaseMs, ignoresConflicts } = this.settings;
        const { facts, contentHash, comparableHash, spelledComparableHash, letter, letters } = this.message;
        const { contract, formerNames, jobType } = kindOf(this.settings.contract, letter.jobType);
        const lease = { key: facts.key, token: clock.uuid(), leaseMs, memory: undefined };
        const command = {
            type: 'claim',
            message: facts,
            lease,
            contract,
            formerNames,
            jobType,
            spelledComparableHash,
            lacksVersion: this.message.lacksVersion,
            contentHash,
            comparableHash,
            origin: this.origin,
            ignoresConflicts,
            takesOver,
            letters,
        };
        const sentAt = clock.monotonic();
        try {
            return { lease, sentAt, claim: await this.writes.tryOnce(() => records.claim(command)) };
        }
        catch (error) {
            // The claim may have been committed although its reply was lost.
            this.#refundAttempt(lease, error);
            throw error;
        }
    }
    #carryOut({ lease, sentAt, claim }) {
        this.claimedWith = lease;
        if (claim.found !== 'claimed')
            return this.#answerUnclaimed(claim);
        const { attempt, reason } = claim;
        this.report({ event: 'claimed', attempt, reason });
        if (attempt > this.settings.retry.maxAttempts) {
            // The job itself may be what crashes its workers, so it is not run again.
            const errorMessage = 'The last attempt ended without a word from its worker.';
            const contentHashes = this.#adoptEdits();
            const hint = 'The job may kill its worker, or block it for longer than leaseMs.';
            const cause = { reason: 'RETRIES_EXHAUSTED', errorMessage, hint };
            return this.deadLetter({ lease, ...cause, contentHashes });
        }
        if (!this.state.running.has(this.#jobKey))
            return this.#attempt(lease, sentAt, claim);
        return this.#fail(lease, claim, new StillRunningError(), false);
    }
    /**
     * Answers a delivery that could not claim its job, because the job is held, not due or has ended.
     */
    #answerUnclaimed(claim) {
        switch (claim.found) {
            case 'conflict': {
                const hint = conflictHint(claim, isKeyless(this.settings, this.settings.contract));
                return this.deadLetter({ reason: 'KEY_CONFLICT', hint });
            }
            case 'completed':
                return this.answer({ status: 'duplicate', result: fromStored(claim.result) });
            case 'erased':
                return this.answer({ status: 'duplicate', result: undefined }, { reason: 'ERASED' });
            case 'dead-lettered': {
                const { reason, deadLetterId } = claim;
                if (this.message.delivery.control?.isAwaited && !claim.isSameMessage) {
                    const hint = `A flow waits for this copy of dead letter ${deadLetterId}. Redrive both.`;
                    return this.deadLetter({ reason, hint });
                }
                return this.answer({ status: 'dead-lettered', reason, deadLetterId });
            }
            default: {
                const isDue = claim.dueInMs <= 0;
                const reason = claim.found === 'waiting' && !isDue ? 'NOT_DUE' : 'IN_PROGRESS';
                const waitMs = isDue ? this.settings.leaseMs : claim.dueInMs;
                // The handler has requeued this same message, and is about to release the job.
                const isAhead = claim.found === 'running' && claim.isSameMessage;
                const delayMs = isAhead ? Math.min(waitMs, WAIT_FOR_OWN_ATTEMPT_MS) : waitMs;
                return this.answer({ status: 'deferred', reason, delayMs });
            }
        }
    }
    async #attempt(lease, sentAt, claim) {
        const { settings, writes } = this;
        const { attempt } = claim;
        const { job, facts, delivery } = this.message;
        const completion = (value) => {
            const { result, error } = this.#toStored(value);
            return { type: 'complete', message: facts, lease, attempt, result, error };
        };
        const claimedAt = settings.clock.monotonic();
        const held = new HeldLease(lease, sentAt, settings, () => running.interrupt(new LeaseLostError()));
        const toStored = (value) => this.#toStored(value).result;
        const { control } = delivery;
        const isAnonymous = runsAnonymously(delivery, settings, settings.contract);
        const { warn } = this.state;
        const scope = { settings, held, writes, control, isAnonymous, toStored, completion, warn };
        const running = new Attempt(scope);
        this.state.running.add(this.#jobKey);
        try {
            if (claim.deferredFor === 'SERIALIZATION_FAILURE') {
                const isHeld = await writes.send(() => held.holdFor(settings.timeoutMs));
                if (!isHeld)
                    return await this.leaseLost(lease, attempt);
            }
            const ending = await running.run(job, { attempt, version: facts.version, delivery });
            if (!ending.failed) {
                const command = ending.committed ?? completion(ending.value);
                return await this.#complete(command, ending, running.thrown);
            }
            const ageMs = claim.ageMs + settings.clock.monotonic() - claimedAt;
            return await this.#fail(lease, { ...claim, ageMs }, ending.error, running.hasTransacted);
        }
        finally {
            held.release();
            if (held.longestStallMs > lease.leaseMs)
                this.#warnOfStall(held.longestStallMs);
            this.#forgetWhenHandlerEnds(running);
        }
    }
    #warnOfStall(ms) {
        const stall = `this process stood still for ${Math.round(ms)} ms during a job, so another worker may run it too.`;
        const advice = 'Move blocking calls off the main thread, or raise leaseMs.';
        this.state.warn('PROCESS_STALLED', `${stall} ${advice}`);
    }
    #forgetWhenHandlerEnds({ handlerEnded }) {
        const forget = () => void this.state.running.delete(this.#jobKey);
        if (!handlerEnded)
            forget();
        else {
            const { clock, leaseMs } = this.settings;
            const text = `a handler has ignored its signal for ${leaseMs} ms, and keeps one of its worker's places. Pass ctx.signal to its calls.`;
            const warn = () => this.state.warn('HANDLER_HANGS', text);
            const cancelWarning = clock.setTimer(leaseMs, warn, { isBackground: true });
            const ended = handlerEnded.then(forget).then(cancelWarning);
            this.message.delivery.onLeftRunning?.(ended);
        }
    }
    async #complete(command, ending, afterCommit) {
        this.#fate = 'completed';
        const write = () => this.settings.records.complete(command);
        const isHeld = ending.committed || (await this.writes.send(write));
        if (!isHeld)
            return this.leaseLost(command.lease, command.attempt);
        if (afterCommit) {
            const text = `the handler threw ${summarize(afterCommit.error).name} after its transaction had completed the job, so the rest of it never runs. Make the transaction its last act.`;
            this.state.warn('ERROR_AFTER_COMMIT', text);
        }
        const entry = auditEntryOf(command);
        this.report(afterCommit ? { ...entry, afterCommit } : entry);
        return { status: 'completed', result: ending.value };
    }
    async #fail(lease, claim, error, hasTransacted) {
        const { attempt } = claim;
        const { control } = this.message.delivery;
        const response = respondTo(error, claim, this.settings, { hasTransacted, control });
        const thrown = is(error, OutcomeUnknownError) ? (error.cause ?? error) : error;
        if (response.action === 'lease-lost')
            return this.leaseLost(lease, attempt);
        if (response.action === 'dead-letter') {
            const { reason, pauseMs = 0 } = response;
            if (reason === 'RETRIES_EXHAUSTED' || reason === 'OUTCOME_UNKNOWN')
                this.#fate = 'failed';
            this.#pause.rateLimit(pauseMs);
            const errorDetails = { errorMessage: explain(error), stack: stackOf(thrown) };
            const contentHashes = this.#adoptEdits();
            return this.deadLetter({ lease, attempt, reason, contentHashes, ...errorDetails }, { thrown });
        }
        const { action, delayMs } = response;
        if (action === 'store-down') {
            this.state.link.markDown(thrown);
            this.#refundAttempt(lease, thrown);
            return this.defer('STORE_UNAVAILABLE', delayMs, { thrown });
        }
        if (action === 'retry')
            this.#fate = 'failed';
        const reason = response.action === 'defer' ? response.reason : undefined;
        if (reason === 'RATE_LIMITED')
            this.#pause.rateLimit(delayMs);
        const { records } = this.settings;
        const fields = {
            message: this.message.facts,
            lease,
            attempt,
            delayMs,
            error: summarize(thrown),
        };
        const command = reason
            ? { type: 'defer', reason, ...fields }
            : { type: 'retry', ...fields };
        const isHeld = await this.writes.send(() => command.type === 'retry' ? records.retry(command) : records.defer(command));
        if (!isHeld)
            return this.leaseLost(lease, attempt, { thrown });
        this.report({ ...auditEntryOf(command), thrown });
        return command.type === 'retry'
            ? { status: 'retry', delayMs }
            : { status: 'deferred', reason: command.reason, delayMs };
    }
    /**
     * Puts the handler's edits of its message into the dead letter, so that a redrive resumes from
     * them. Returns the hashes of the body that the letter will hold.
     */
    #adoptEdits() {
        const edited = readEdited(this.message, this.settings) ?? this.message;
        const { letter, letters, contentHash, comparableHash } = edited;
        Object.assign(this.message, { letter, letters });
        return contentHashesOf(contentHash, comparableHash);
    }
    /**
     * Refunds the attempt once the store is back. The job is due at once, because the broker delays
     * the message.
     */
    #refundAttempt(lease, thrown) {
        this.writes.sendInBackground(() => this.settings.records.defer({
            type: 'defer',
            message: this.message.facts,
            lease,
            reason: 'STORE_UNAVAILABLE',
            delayMs: 0,
            error: summarize(thrown),
        }));
    }
    /** A value that cannot be stored is recorded as undefined, since the work is done regardless. */
    #toStored(value) {
        try {
            return { result: toStored(value) };
        }
        catch (problem) {
            const text = 'a handler or step returned what cannot be recorded. It is recorded as undefined.';
            this.state.warn('RESULT_NOT_STORED', text);
            return { result: null, error: summarize(problem) };
        }
    }
}

const QUIET_MS = 60_000;
/**
 * Emits process warnings for problems that an outcome cannot show, at most once a minute for each
 * code.
 */
function createWarn(consumer, clock) {
    const quietUntil = new Map();
    return (code, text) => {
        if (clock.monotonic() < (quietUntil.get(code) ?? 0))
            return;
        quietUntil.set(code, clock.monotonic() + QUIET_MS);
        emitWarning(code, `Consumer ${consumer}: ${text}`);
    };
}
function createReport({ settings: { clock, onAudit, onError }, warn, heart, }, facts, observation) {
    if (!observation && !onAudit && !onError)
        return (entry) => heart.count(entry);
    // Each hook gets a copy, because parts of the record may still be waiting to be stored.
    const call = (hook, record, name) => void callAuditHook(hook, structuredClone(record), (thrown) => {
        const code = name === 'onAudit' ? 'AUDIT_HOOK_FAILED' : 'ERROR_HOOK_FAILED';
        warn(code, `${name} threw ${summarize(thrown).name}. No outcome is changed.`);
    });
    return ({ isNewDeadLetter = false, thrown, afterCommit, ...entry }) => {
        heart.count(entry);
        const { consumer, key, identifiers, version, bytes, messageId } = facts;
        const at = new Date(clock.now());
        const jobKey = key;
        const record = { at, consumer, jobKey, identifiers, version, bytes, messageId, ...entry };
        observation?.record(record, isNewDeadLetter);
        if (onAudit)
            call(onAudit, record, 'onAudit');
        const hasFailed = entry.error && entry.event !== 'completed' && entry.reason !== 'SNOOZED';
        if (onError && hasFailed)
            call((info) => onError(thrown, info), record, 'onError');
        if (onError && afterCommit)
            call((info) => onError(afterCommit.error, info), record, 'onError');
    };
}

/**
 * The usual buckets are extended, since a handler may run for minutes and a backlog may be a day
 * old.
 */
const BUCKETS = [...DURATION_BUCKETS, 30, 60, 300, 900, 3600, 86_400];
function createInstruments(provider) {
    const meter = provider.getMeter(SCOPE);
    const count = (name, description) => meter.createCounter(name, { description, unit: '{message}' });
    const seconds = (name, description) => meter.createHistogram(name, {
        description,
        unit: 's',
        advice: { explicitBucketBoundaries: BUCKETS },
    });
    /** Held weakly, so that a consumer that is dropped can be collected. */
    const hearts = new Map();
    const each = (observe) => {
        for (const [consumer, held] of hearts) {
            const heart = held.deref();
            if (heart)
                observe(ownActivity(heart.pulse), { 'queue_contract.consumer': consumer });
            else
                hearts.delete(consumer);
        }
    };
    const description = "1 for the consumer's condition in this process, and 0 for the others";
    meter.createObservableGauge('queue_contract.condition', { description }).addCallback((gauge) => each((activity, attributes) => {
        for (const condition of CONDITIONS) {
            const labels = { ...attributes, 'queue_contract.condition': condition };
            gauge.observe(Number(activity.condition === condition), labels);
        }
    }));
    return {
        provider,
        hearts,
        consumed: count('messaging.client.consumed.messages', 'Deliveries, by outcome'),
        duration: seconds('messaging.process.duration', 'From a delivery to its outcome'),
        age: seconds('queue_contract.queue.age', 'From enqueueing to a delivery'),
        deadLetters: count('queue_contract.dead_letters', 'New dead letters, by reason'),
        retries: count('queue_contract.retries', 'Failed attempts that will be retried'),
        completion: seconds('queue_contract.completion.duration', 'From a claim to the recorded result'),
    };
}
let lastInstruments;
function observe(consumer, delivery, heart) {
    const { metrics, trace, diag } = sdk();
    if (!metrics && !trace)
        return undefined;
    try {
        if (lastInstruments?.provider !== metrics)
            lastInstruments = metrics && createInstruments(metrics);
        const instruments = lastInstruments;
        if (heart && instruments?.hearts.get(consumer)?.deref() !== heart)
            instruments?.hearts.set(consumer, new WeakRef(heart));
        const common = {
            'messaging.operation.name': 'process',
            'messaging.operation.type': 'process',
            'messaging.system': delivery.system ?? SCOPE,
            'queue_contract.consumer': consumer,
        };
        if (delivery.destination)
            common['messaging.destination.name'] = delivery.destination;
        const { traceContext, enqueuedAt } = delivery;
        const producer = trace && traceContext && senderOf(traceContext);
        const name = delivery.destination ? `process ${delivery.destination}` : 'process';
        const span = trace?.getTracer(SCOPE).startSpan(name, {
            kind: CONSUMER_SPAN,
            root: isInStartUpSpan(),
            attributes: common,
            links: producer ? [{ context: producer }] : [],
        });
        const ageMs = Date.now() - (epochMsOf(enqueuedAt) ?? Number.NaN);
        if (Number.isFinite(ageMs))
            instruments?.age.record(Math.max(0, ageMs) / 1000, common);
        const startedAt = performance.now();
        let claimedAt = startedAt;
        const finish = (record, isNewDeadLetter) => {
            const now = performance.now();
            const attributes = Object.assign(outcomeAttributes(record), common);
            if (instruments) {
                const { consumed, duration, deadLetters, retries, completion } = instruments;
                consumed.add(1, attributes);
                duration.record((now - startedAt) / 1000, attributes);
                if (record.event === 'completed')
                    completion.record((now - claimedAt) / 1000, common);
                if (record.event === 'retry')
                    retries.add(1, attributes);
                if (isNewDeadLetter)
                    deadLetters.add(1, attributes);
            }
            if (span?.isRecording())
                describe(span, record, attributes);
            span?.end();
        };
        return {
            within: (work) => withActiveSpan(span, work),
            record(record, isNewDeadLetter) {
                try {
                    if (record.event === 'claimed')
                        claimedAt = performance.now();
                    else
                        finish(record, isNewDeadLetter);
                }
                catch (error) {
                    diag?.error(SCOPE, error);
                }
            },
        };
    }
    catch (error) {
        diag?.error(SCOPE, error);
        return undefined;
    }
}
/** The deferrals that are reported as errors. */
const FAILED_DEFERRALS = [
    'STORE_UNAVAILABLE',
    'OFFLOAD_UNAVAILABLE',
    'LEASE_LOST',
    'RATE_LIMITED',
];
/** These attributes have few distinct values, so they are safe to use on a metric. */
function outcomeAttributes({ event, reason, error }) {
    const attributes = { 'queue_contract.outcome': event };
    if (reason)
        attributes['queue_contract.reason'] = reason;
    if (event === 'retry')
        attributes['error.type'] = error?.name ?? '_OTHER';
    if (event === 'dead-lettered' || FAILED_DEFERRALS.includes(reason))
        attributes['error.type'] = reason;
    return attributes;
}
function describe(span, record, attributes) {
    span.setAttributes({
        ...attributes,
        'messaging.message.id': record.messageId,
        'queue_contract.bytes': record.bytes,
        'queue_contract.schema_version': record.version,
        'queue_contract.attempt': record.attempt,
        'queue_contract.dead_letter.id': record.deadLetterId,
        'queue_contract.error.code': record.error?.code,
    });
    for (const [name, value] of Object.entries(record.identifiers)) {
        span.setAttribute(`queue_contract.id.${name}`, value);
    }
    if ('error.type' in attributes)
        span.setStatus(FAILED);
}

/** Takes one message to a recorded outcome. A router's routes share its `isolation`. */
function processDelivery(state, read, delivery, isolation = state.isolation) {
    const observation = observe(state.settings.name, delivery, state.heart);
    const message = read();
    const report = createReport(state, message.facts, observation);
    const run = () => message.refusal
        ? new DeliveryRun(state, message, report).refuse()
        : new JobRun(state, message, report).run(isolation);
    return observation ? observation.within(run) : run();
}

const SHORTEST_WAIT_MS = 60_000;
/** Returns undefined unless the consumer has the option `prune`. */
function prunerOf({ settings: { name, pruning, clock }, warn }, consumers = { name }) {
    if (!pruning)
        return undefined;
    const { retention, run } = pruning;
    let dueAt = Number.NEGATIVE_INFINITY;
    let running = Promise.resolve();
    /** The stop signal of the last worker that called. It also ends a run that a delivery started. */
    let stopping;
    async function prune() {
        let waitMs = 0;
        try {
            waitMs = await run(retention, consumers, () => stopping?.aborted === true);
        }
        catch (error) {
            warn('PRUNE_FAILED', `pruning failed, with ${nameAndCodeOf(error)}.`);
        }
        dueAt = clock.monotonic() + Math.max(waitMs, SHORTEST_WAIT_MS);
    }
    return (signal) => {
        stopping = signal ?? stopping;
        if (clock.monotonic() >= dueAt && !stopping?.aborted) {
            dueAt = Number.POSITIVE_INFINITY;
            running = prune();
        }
        return running;
    };
}
/** A router prunes for its routes, but a route that has the option itself keeps its retention. */
function prunerOfRouter(router, routes) {
    const selfPruning = routes.filter(({ settings }) => settings.pruning);
    const consumers = {
        name: router.settings.name,
        routes: router.heart.routes.toSorted(),
        except: selfPruning.map(({ settings }) => settings.name).sort(),
    };
    const all = [prunerOf(router, consumers), ...selfPruning.map((route) => prunerOf(route))];
    const pruners = all.filter((pruner) => pruner !== undefined);
    if (pruners.length <= 1)
        return pruners[0];
    return async (signal) => void (await Promise.all(pruners.map((pruner) => pruner(signal))));
}

const MOST_BODIES = 10_000;
/**
 * Gives an id to each message that has neither a key nor an id. A message that is redelivered to
 * this consumer gets the same id again, so that its attempts are counted. Messages with equal
 * bodies may swap ids. That is harmless, because each acknowledged delivery has still either run
 * the handler or become a dead letter.
 */
class AnonymousMessages {
    #clock;
    /** The ids of the messages that are expected to be redelivered, by the hash of their body. */
    #idsAwaitingRedelivery = new Map();
    constructor(clock) {
        this.#clock = clock;
    }
    withId(body, process) {
        const idsAwaitingRedelivery = this.#idsAwaitingRedelivery;
        const hash = sha256(body);
        const id = idsAwaitingRedelivery.get(hash)?.shift() ?? anonymousId(this.#clock);
        if (idsAwaitingRedelivery.get(hash)?.length === 0)
            idsAwaitingRedelivery.delete(hash);
        return process(id).then((outcome) => {
            if (outcome.status === 'retry' ||
                (outcome.status === 'deferred' && !mayHaveCompleted(outcome))) {
                if (!idsAwaitingRedelivery.get(hash)?.push(id))
                    idsAwaitingRedelivery.set(hash, [id]);
                if (idsAwaitingRedelivery.size > MOST_BODIES)
                    idsAwaitingRedelivery.delete(idsAwaitingRedelivery.keys().next().value);
            }
            return outcome;
        });
    }
}
/**
 * After these deferrals the job may have completed. Reusing its id could then make an equal message
 * that has not run look like a duplicate.
 */
const mayHaveCompleted = ({ reason }) => reason === 'STORE_UNAVAILABLE' || reason === 'LEASE_LOST';

/**
 * How soon after a delivery a pulse is written. It limits both the number of writes and how long a
 * failure takes to show.
 */
const REPORT_AFTER_MS = PULSE_MS / 2;
/** How long after its job was due again a failure still counts. */
const REMEMBERED_MS = 300_000;
/** A worker tries its broker again well within this time, so an outage has ended if none fails. */
const BROKER_ERROR_LAPSES_MS = 60_000;
const MOST_ERRORS = 10;
/** These deferrals carry an error, but do not mean that the job failed. */
const HARMLESS_DEFERRALS = ['SNOOZED', 'WORKER_STOPPED', 'LEASE_LOST'];
class Heart {
    #settings;
    #pause;
    #tenants;
    #failures;
    #completedAt;
    #streak;
    /** The broker's errors since its last delivery. */
    #brokerOutage;
    /** How many of this package's workers drive the consumer. Undefined if none ever has. */
    #runningWorkers;
    #cancelReport;
    #isWriting;
    constructor(settings, pause, tenants) {
        this.routes = [];
        this.#failures = new Map();
        this.#isWriting = false;
        [this.#settings, this.#pause, this.#tenants] = [settings, pause, tenants];
    }
    count({ event, attempt, reason, error, delayMs = 0 }) {
        if (event === 'claimed')
            return;
        const { clock, leavePulse, tenant } = this.#settings;
        if (leavePulse && !this.#cancelReport) {
            const report = () => void this.beat();
            this.#cancelReport = clock.setTimer(REPORT_AFTER_MS, report, { isBackground: true });
        }
        const wasTried = attempt !== undefined || reason === 'OFFLOAD_UNAVAILABLE';
        if (event === 'completed') {
            this.#completedAt = clock.monotonic();
            this.#streak = undefined;
        }
        else if (wasTried && error && !HARMLESS_DEFERRALS.includes(reason)) {
            const now = clock.monotonic();
            const isRateLimit = reason === 'RATE_LIMITED';
            const tally = this.#tallyOf({
                error,
                isRateLimit,
                count: 0,
                since: now,
                lastAt: 0,
                until: 0,
            });
            tally.count++;
            tally.lastAt = now;
            tally.until = Math.max(tally.until, now + delayMs + REMEMBERED_MS);
            this.#streak ??= { count: 0, since: now };
            // One rate limit pauses every job, so no more failures may follow. It counts as a full
            // streak.
            this.#streak.count += isRateLimit && !tenant ? FAILURES_IN_A_ROW : 1;
        }
    }
    countBrokerError(error) {
        const now = this.#settings.clock.monotonic();
        const { count = 0, since = now } = this.#outageAt(now) ?? {};
        const until = now + BROKER_ERROR_LAPSES_MS;
        this.#brokerOutage = { error, isRateLimit: false, count: count + 1, since, lastAt: now, until };
    }
    endBrokerOutage() {
        this.#brokerOutage = undefined;
    }
    #outageAt(now) {
        return this.#brokerOutage && this.#brokerOutage.until > now ? this.#brokerOutage : undefined;
    }
    /** A router completes no job itself, so it learns this way that its fetches work again. */
    endStreak() {
        this.#streak = undefined;
    }
    #tallyOf(first) {
        const failures = this.#failures;
        const name = JSON.stringify([first.error, first.isRateLimit]);
        const known = failures.get(name);
        const tally = known && known.until > first.since ? known : first;
        // Reinserting keeps the map in order of last use, so the least recently seen error is evicted.
        failures.delete(name);
        failures.set(name, tally);
        if (failures.size > MOST_ERRORS)
            failures.delete(failures.keys().next().value);
        return tally;
    }
    get pulse() {
        const { name: consumer, clock, pruning } = this.#settings;
        const now = clock.monotonic();
        this.worker ??= clock.uuid();
        const outage = this.#outageAt(now);
        // An error or two, as from one lost connection, are no outage.
        const lasting = outage && outage.count >= FAILURES_IN_A_ROW ? outage : undefined;
        return {
            ...{ consumer, worker: this.worker, now, routes: this.routes, router: this.router },
            life: this.#runningWorkers === undefined
                ? undefined
                : this.#runningWorkers > 0
                    ? 'running'
                    : 'stopped',
            jobsMs: pruning?.retention.jobsMs ?? this.routersJobsMs,
            isBreakerOpen: this.#pause.breaker?.isOpen === true,
            rateLimitedUntil: this.#pause.rateLimitedMs > 0 ? now + this.#pause.rateLimitedMs : undefined,
            pausedTenants: this.#tenants.pausedCount,
            completedAt: this.#completedAt,
            streak: lasting ? { count: lasting.count, since: lasting.since } : this.#streak,
            failures: [...this.#failures.values(), lasting ?? []]
                .flat()
                .filter(({ until }) => until > now),
        };
    }
    /**
     * Writes a pulse. `change` is 1 when a worker starts, and -1 when it has stopped. It never
     * rejects.
     */
    async beat(change = 0) {
        if (change !== 0)
            this.#runningWorkers = (this.#runningWorkers ?? 0) + change;
        this.#cancelReport?.();
        this.#cancelReport = undefined;
        // While the store is silent, pulses must not pile up in front of the jobs' writes.
        if (this.#isWriting && change === 0)
            return;
        this.#isWriting = true;
        await this.#settings.leavePulse?.(this.pulse).catch(() => { });
        this.#isWriting = false;
    }
    /** Writes any pulse that is scheduled, before the caller closes the store. */
    async flush() {
        if (this.#cancelReport)
            await this.beat();
    }
}

/**
 * The longest that jobs wait for others to end. A job may run for hours, so after this time they
 * start beside it.
 */
const LONGEST_WAIT_MS = 60_000;
/**
 * Lets a job that may be crashing its workers run alone, so that it takes no other job with it.
 * Jobs start in order of arrival, so neither that job nor the others starve.
 */
class Isolation {
    #clock;
    #waiting = [];
    #cohort = { running: 0, isAlone: false };
    #cancelTimer;
    constructor(clock) {
        this.#clock = clock;
    }
    /** Whether a job that starts now would have to wait. */
    get isHeld() {
        return this.#cohort.isAlone || this.#waiting.length > 0;
    }
    async run(isAlone, task) {
        const cohort = isAlone || this.isHeld ? await this.#wait(isAlone) : this.#admit(false);
        try {
            return await task();
        }
        finally {
            if (--cohort.running === 0 && cohort === this.#cohort && this.isHeld)
                this.#startNextCohort();
        }
    }
    #wait(isAlone) {
        return new Promise((start) => {
            this.#waiting.push({ isAlone, start });
            if (this.#cohort.running === 0)
                this.#startNextCohort();
            else
                this.#limitWait();
        });
    }
    #admit(isAlone) {
        this.#cohort.running++;
        this.#cohort.isAlone = isAlone;
        return this.#cohort;
    }
    /** Starts the first waiting job if it runs alone, and otherwise all that come before such a job. */
    #startNextCohort() {
        this.#cancelTimer?.();
        this.#cancelTimer = undefined;
        this.#cohort = { running: 0, isAlone: false };
        const firstAlone = this.#waiting.findIndex(({ isAlone }) => isAlone);
        const count = firstAlone === -1 ? this.#waiting.length : Math.max(firstAlone, 1);
        for (const { isAlone, start } of this.#waiting.splice(0, count))
            start(this.#admit(isAlone));
        if (this.isHeld)
            this.#limitWait();
    }
    #limitWait() {
        this.#cancelTimer ??= this.#clock.setTimer(LONGEST_WAIT_MS, () => this.#startNextCohort(), {
            isBackground: true,
        });
    }
}

/**
 * The longest that a whole consumer is paused. After this, a job tests whether the cause remains.
 */
const LONGEST_PAUSE_MS = 60_000;
const FAILED_JOBS_TO_OPEN = 10;
/**
 * How long a worker that was given the turn has to start the probe, before another gets the turn.
 */
const TURN_MS = 1_000;
const TENANTS_TRIED_IN_A_SEARCH = 10;
/**
 * A circuit breaker. It pauses a consumer whose jobs all fail, so that an outage uses up the
 * attempts of a few jobs rather than of the whole backlog. After each pause, one job runs as a
 * probe. The first job to complete closes the breaker.
 *
 * If it counts tenants, the probes may all come from the backlog of a few broken ones. So some
 * pauses are spent on a search: the worker fetches past those tenants' jobs, and tries other
 * tenants. A search defers every job that it passes, so each comes twice as late as the last.
 */
class Breaker {
    #clock;
    #firstPauseMs;
    #longestPauseMs;
    #failedInARow = new Set();
    /** Undefined while the breaker is closed. */
    #open;
    #countsTenants;
    #failedProbes = 0;
    #triesLeftInSearch = 0;
    /** How much of a worker's rate limit this pause has used, as a time at the limit's pace. */
    #usedOfLimitMs = 0;
    constructor({ baseMs, maxMs }, clock, countsTenants) {
        this.#countsTenants = countsTenants;
        this.#clock = clock;
        this.#longestPauseMs = Math.min(maxMs, LONGEST_PAUSE_MS);
        this.#firstPauseMs = Math.min(baseMs, this.#longestPauseMs);
    }
    get remainingMs() {
        return this.#open ? Math.max(0, Math.ceil(this.#open.until - this.#clock.monotonic())) : 0;
    }
    get isOpen() {
        return this.#open !== undefined;
    }
    get isSearching() {
        const isWithinLimit = this.#usedOfLimitMs < (this.#open?.pauseMs ?? 0);
        return this.#triesLeftInSearch > 0 && this.remainingMs > 0 && isWithinLimit;
    }
    get hasFailures() {
        return this.#failedInARow.size > 0;
    }
    /**
     * Returns true for only one of the callers that waited for a pause to end. It fetches the probe.
     */
    takeTurn() {
        if (!this.#open)
            return true;
        const now = this.#clock.monotonic();
        if (now < this.#open.turnEndsAt)
            return false;
        this.#open.turnEndsAt = now + Math.min(TURN_MS, this.#open.pauseMs);
        return true;
    }
    /** A search must not use up a quota that the jobs will need once the outage is over. */
    countPassedJob({ max, perMs }) {
        this.#usedOfLimitMs += perMs / max;
    }
    /** Whether a job of this tenant may run during the pause. */
    isSearchingFor(tenant) {
        return this.isSearching && !this.#failedInARow.has(tenant);
    }
    /**
     * Call this when a delivery starts. It returns the function to call when the delivery has ended.
     */
    watch(job) {
        if (this.isSearchingFor(job))
            return this.#watchInSearch(job);
        // The next pause starts now, rather than when the probe ends, because the probe may hang.
        const probed = this.#open && this.remainingMs === 0 && this.#pause(this.#open.pauseMs);
        return (fate) => {
            if (fate === 'completed') {
                this.#close();
            }
            else if (!this.#open) {
                if (fate === 'failed')
                    this.#failedInARow.add(job);
                if (this.#failedInARow.size >= FAILED_JOBS_TO_OPEN)
                    this.#pause(this.#firstPauseMs);
            }
            else if (probed && fate === 'failed') {
                this.#pause(Math.min(2 * this.#open.pauseMs, this.#longestPauseMs));
                if (this.#countsTenants)
                    this.#noteFailedProbe(job);
            }
            else if (probed === this.#open) {
                probed.until = 0;
            }
        };
    }
    #noteFailedProbe(tenant) {
        this.#failedInARow.add(tenant);
        const isTimeToSearch = ++this.#failedProbes > 1 && Number.isInteger(Math.log2(this.#failedProbes));
        if (isTimeToSearch)
            this.#triesLeftInSearch = TENANTS_TRIED_IN_A_SEARCH;
    }
    #watchInSearch(tenant) {
        const search = this.#open;
        // The tenant counts as failed meanwhile, so that only one of its jobs is tried.
        this.#failedInARow.add(tenant);
        this.#triesLeftInSearch--;
        return (fate) => {
            if (fate === 'completed')
                this.#close();
            else if (fate === undefined && search === this.#open) {
                this.#failedInARow.delete(tenant);
                this.#triesLeftInSearch++;
            }
        };
    }
    #close() {
        this.#open = undefined;
        this.#failedInARow.clear();
        this.#failedProbes = 0;
    }
    #pause(pauseMs) {
        this.#triesLeftInSearch = this.#usedOfLimitMs = 0;
        this.#open = { pauseMs, until: this.#clock.monotonic() + pauseMs, turnEndsAt: 0 };
        return this.#open;
    }
}

/**
 * The most tenants that are tracked. Beyond this, the one that has been tracked longest is
 * forgotten.
 */
const MOST_TENANTS = 10_000;
const OF_A_TENANT = { shortestGapMs: 20, shareOfRateLimit: 0.1 };
const OF_A_TYPE = { shortestGapMs: 4, shareOfRateLimit: 0.5 };
const LONGEST_LINE_MS = 900_000;
/**
 * The time between two jobs' returns. A window's share of a rate limit may come back at once, so
 * the first `freeMs` of a line cost no wait. Otherwise a daily quota would stretch a short pause.
 */
function spacingOf({ shortestGapMs, shareOfRateLimit }, limit) {
    const gapMs = limit ? limit.perMs / limit.max / shareOfRateLimit : 0;
    return limit && gapMs > shortestGapMs
        ? { gapMs, freeMs: limit.perMs }
        : { gapMs: shortestGapMs, freeMs: 0 };
}
class Pause {
    #clock;
    #rateLimitedUntil;
    #lineEndsAt;
    #pacedUntil;
    constructor({ hasBreaker, retry, clock }, countsTenants = false) {
        /** How many deliveries are in progress that may still change this pause. */
        this.users = 0;
        this.#rateLimitedUntil = 0;
        this.#lineEndsAt = Number.NEGATIVE_INFINITY;
        this.#pacedUntil = Number.NEGATIVE_INFINITY;
        this.breaker = hasBreaker ? new Breaker(retry, clock, countsTenants) : undefined;
        this.#clock = clock;
    }
    get rateLimitedMs() {
        return Math.max(0, Math.ceil(this.#rateLimitedUntil - this.#clock.monotonic()));
    }
    get isActive() {
        return this.rateLimitedMs > 0 || (this.breaker?.remainingMs ?? 0) > 0;
    }
    get stopsFetching() {
        return this.isActive && !this.breaker?.isSearching;
    }
    /** Whether this pause holds no state any more, and so may be dropped. */
    get isOver() {
        const isWaiting = this.rateLimitedMs > 0 || this.#lineEndsAt > this.#clock.monotonic();
        return this.users === 0 && !isWaiting && !this.breaker?.hasFailures;
    }
    /**
     * Returns the delay for a job that is deferred for at least `pauseMs`. Each job is scheduled
     * after those deferred before it, so that they do not all come back at once.
     */
    placeInLine(pauseMs, limit) {
        const { gapMs, freeMs } = spacingOf(OF_A_TENANT, limit);
        const now = this.#clock.monotonic();
        const lineMs = Math.max(pauseMs, this.#lineEndsAt + gapMs - now);
        if (lineMs - freeMs > LONGEST_LINE_MS)
            return Math.ceil(pauseMs + this.#clock.random() * LONGEST_LINE_MS);
        this.#lineEndsAt = now + lineMs;
        return Math.ceil(Math.max(pauseMs, lineMs - freeMs));
    }
    /**
     * Lengthens a delay only while a type's jobs are deferred faster than they may come back. So a
     * short pause stays short, and a large backlog cannot keep the worker busy with deferring it.
     */
    pace(delayMs, limit) {
        const { gapMs, freeMs } = spacingOf(OF_A_TYPE, limit);
        const now = this.#clock.monotonic();
        const owedMs = Math.min(Math.max(this.#pacedUntil - now, 0) + gapMs, freeMs + LONGEST_LINE_MS);
        this.#pacedUntil = now + owedMs;
        return Math.ceil(Math.max(delayMs, owedMs - freeMs));
    }
    /**
     * Pauses for `ms`, but for at most a minute, because a long wait may apply to only one recipient.
     * A shorter wait from a late reply never shortens a pause that is in force.
     */
    rateLimit(ms) {
        const until = this.#clock.monotonic() + Math.min(ms, LONGEST_PAUSE_MS);
        this.#rateLimitedUntil = Math.max(this.#rateLimitedUntil, until);
    }
}
/**
 * The pauses of the tenants that have a running or deferred job, a rate limit or a recent failure.
 */
class TenantPauses {
    #settings;
    #pauses = new Map();
    constructor(settings) {
        this.#settings = settings;
    }
    get size() {
        return this.#pauses.size;
    }
    get pausedCount() {
        return [...this.#pauses.values()].filter((pause) => pause.isActive).length;
    }
    async during(tenant, task) {
        const pauses = this.#pauses;
        const pause = pauses.get(tenant) ?? new Pause(this.#settings);
        pauses.set(tenant, pause);
        if (pauses.size > MOST_TENANTS)
            pauses.delete(pauses.keys().next().value);
        pause.users++;
        try {
            return await task(pause);
        }
        finally {
            pause.users--;
            if (pause.isOver && pauses.get(tenant) === pause)
                pauses.delete(tenant);
        }
    }
}

/** What one consumer's deliveries share. */
class ConsumerState {
    /** The routes of a catalog pass `link` in order to share it. */
    constructor(settings, link) {
        /**
         * The keys of the jobs whose handlers are running in this process, even if their leases have
         * expired.
         */
        this.running = new Set();
        this.settings = settings;
        this.warn = createWarn(settings.name, settings.clock);
        this.link = link ?? new StoreLink(settings, this.warn);
        this.pause = new Pause(settings, settings.tenant !== undefined);
        this.tenants = new TenantPauses(settings);
        this.heart = new Heart(settings, this.pause, this.tenants);
        this.isolation = new Isolation(settings.clock);
        this.anonymous = new AnonymousMessages(settings.clock);
    }
    get isReady() {
        return this.link.isWorthTrying && !this.pause.stopsFetching && !this.isolation.isHeld;
    }
}

const READY_POLL_MS = 50;
const states = new WeakMap();
/** Runs `handler` once for each job, however often and in however many processes it is delivered. */
function createConsumer(options) {
    return createConsumerOn(systemClock, options);
}
function createConsumerOn(clock, options) {
    const state = new ConsumerState(consumerSettings(options, clock));
    const consumer = consumerOf(state, {
        hasKeylessJobs: isKeyless(state.settings, options.contract),
        mostBytes: options.envelope ? undefined : options.contract.maxBytes,
        isReady: () => state.isReady,
        receive: (received) => receive(state, received),
        findRoute: () => routeOf(state.settings),
        beat(change) {
            watchForNamesakes(state, change);
            return state.heart.beat(change);
        },
        upkeep: prunerOf(state),
    });
    states.set(consumer, state);
    return consumer;
}
/** Returns undefined unless the consumer came from `createConsumer`. */
function stateOf(consumer) {
    return states.get(consumer);
}
function receive(state, outer, isolation) {
    const { settings } = state;
    const received = openEnvelope(outer, settings.envelope);
    const process = (message) => processDelivery(state, () => readMessage(message, settings), message.delivery, isolation);
    const { delivery, body } = received;
    if (!isKeyless(settings, settings.contract))
        return process(received);
    const withId = (publishId) => process(extended(received, { delivery: extended(delivery, { publishId }) }));
    if (delivery.publishId && typeof delivery.publishId === 'string')
        return process(received);
    const publishId = publishIdOf(delivery);
    return publishId === undefined ? state.anonymous.withId(body, withId) : withId(publishId);
}
/** `outer` is the envelope of the router in front of this consumer, if there is one. */
function routeOf({ name, contract, key, envelope }, outer) {
    return { name, contract, key, envelope: [outer ?? [], envelope ?? []].flat() };
}
/** What a worker sees of a consumer or a router. */
function consumerOf(state, behaviour) {
    const { name, contract, retry, leaseMs, timeoutMs, clock, offloader } = state.settings;
    const { isReady, hasKeylessJobs, upkeep, mostBytes = MAX_KEPT_BYTES } = behaviour;
    /** The fault is the caller's, not the message's: the broker keeps it until the code is fixed. */
    function wrongCall(advice) {
        state.warn('WRONG_CALL', advice);
        return { status: 'deferred', reason: 'WRONG_CALL', delayMs: retry.maxMs };
    }
    function receiveMessage(received) {
        try {
            return behaviour.receive(received);
        }
        catch (error) {
            // A schema is asynchronous, or a catalog's contract has turned out to have a mistake.
            if (!(error instanceof AsynchronousSchemaError || error instanceof ContractDefinitionError))
                throw error;
            return Promise.resolve(wrongCall(error.message));
        }
    }
    const receiveMessageOrPointer = offloader
        ? followingPointers(offloader, receiveMessage, mostBytes, state)
        : receiveMessage;
    async function process(given, facts) {
        const body = bytesOf(given);
        if (!body) {
            return wrongCall('process() takes bytes or a string. For a parsed value, call processValue().');
        }
        const delivery = facts ?? {};
        const received = { body, brokerType: delivery.type?.toString(), inner: body, delivery };
        state.heart.endBrokerOutage();
        void upkeep?.();
        return receiveMessageOrPointer(received);
    }
    return {
        // These members are private, like a store's '~records'. The spread keeps them out of the type.
        ...{ '~findRoute': behaviour.findRoute, '~offloader': offloader },
        name,
        contract,
        retry,
        leaseMs,
        timeoutMs,
        hasKeylessJobs,
        '~upkeep': upkeep,
        '~beat': behaviour.beat,
        '~countBrokerError': (error) => state.heart.countBrokerError(summarize(error)),
        get isReady() {
            return isReady();
        },
        async ready({ signal } = {}) {
            signal?.throwIfAborted();
            if (isReady())
                return;
            do {
                await sleep(READY_POLL_MS, { signal, clock });
                signal?.throwIfAborted();
            } while (!isReady() || state.pause.breaker?.takeTurn() === false);
        },
        process,
        async processValue(value, delivery) {
            let text;
            try {
                text = textOfParsed(value);
            }
            catch {
                return wrongCall('processValue() takes a value that was parsed from JSON.');
            }
            return process(text, delivery);
        },
    };
}

// A router's routes: consumers that its user has made, or one for each type of a catalog.
function routesOfConsumers(given) {
    const routes = new Map();
    for (const [type, consumer] of Object.entries(given ?? {})) {
        const route = stateOf(consumer);
        if (!route)
            throw new TypeError(`The route '${type}' must come from createConsumer(), in this same copy of the package.`);
        routes.set(type, route);
    }
    if (routes.size > 0)
        return withDistinctNames(routes);
    throw new TypeError("A router needs a catalog and handlers, or routes such as { 'send-invoice': sender }.");
}
/** The `shared` options apply to each route that does not override them. */
function routesOfCatalog(catalog, handlers, shared) {
    const routes = new Map();
    /**
     * Routes with the same `leaseMs` share a link, so that an outage is noticed and probed only once.
     */
    const links = new Map();
    for (const [type, own] of handlers) {
        const { name = `${shared.name}/${type}`, retry } = own;
        const merged = typeof retry === 'object' ? { retry: { ...shared.retry, ...retry } } : {};
        const options = { ...shared, ...own, ...merged, name };
        const settings = Object.defineProperty(routeSettings(options, systemClock, `The handler of '${type}'`), 'contract', { get: () => catalog.contractFor(type) });
        const route = new ConsumerState(settings, links.get(settings.leaseMs));
        links.set(settings.leaseMs, route.link);
        routes.set(type, route);
    }
    return withDistinctNames(routes);
}
function withDistinctNames(routes) {
    const byName = new Map();
    for (const [type, route] of routes) {
        const { name } = route.settings;
        const twin = byName.get(name);
        if (twin && twin.route !== route) {
            const problem = `The routes '${twin.type}' and '${type}' share the name '${name}', and so their jobs' keys.`;
            throw new TypeError(`${problem} Give each consumer its own name.`);
        }
        byName.set(name, { type, route });
    }
    return routes;
}

function createRouter(options) {
    if ('catalog' in options || 'handlers' in options) {
        const { catalog, types, handlers, ...rest } = options;
        const byType = handlersIn({ catalog, types, handlers });
        return catalogRouter(catalog, byType, rest, 'createRouter');
    }
    const { routes: given, typeField, ...common } = options;
    const own = commonSettings(common, 'createRouter');
    const routes = routesOfConsumers(given);
    const all = [...routes.values()].map(({ settings }) => settings);
    if (all.some(({ offloader }) => offloader && offloader !== own.offloader)) {
        throw new TypeError('Give offload to the router, which needs a message before it can route it.');
    }
    const hasKeylessJobs = all.some((route) => isKeyless(route, route.contract));
    return routerOf(own, routes, { typeField, contract: all[0].contract, hasKeylessJobs });
}
/** @internal */
function catalogRouter(catalog, handlers, options, call) {
    const { tenant, isTerminal, breaker, retry, leaseMs, timeoutMs, onConflict, ...rest } = options;
    const { typeField, ...common } = rest;
    const own = commonSettings(common, call);
    const { name, store, onAudit, onError } = common;
    const jobOptions = { tenant, isTerminal, breaker, retry, leaseMs, timeoutMs, onConflict };
    const routes = routesOfCatalog(catalog, handlers, {
        name,
        store,
        onAudit,
        onError,
        ...jobOptions,
    });
    // Some type is assumed to have no key, since finding out would mean compiling every contract.
    const contract = catalog.contractFor(undefined);
    return routerOf(own, routes, { typeField, contract, hasKeylessJobs: true });
}
function routerOf(own, routes, routing) {
    const { typeField, contract, hasKeylessJobs } = routing;
    const pointer = pointerTo(typeField);
    const members = [...new Set(routes.values())];
    const all = members.map(({ settings }) => settings);
    const mayBeKeyedById = all.some(({ key }) => readsDelivery(key));
    // A worker reads these to check its broker's limits, which must suit the most demanding route.
    const largest = (name, from) => Math.max(...from.map((values) => values[name]));
    const policies = all.map(({ retry }) => retry);
    const limits = Object.keys(policies[0]);
    const state = new ConsumerState({
        ...all[0],
        ...own,
        contract,
        key: undefined,
        hasBreaker: false,
        leaseMs: largest('leaseMs', all),
        timeoutMs: largest('timeoutMs', all),
        retry: Object.freeze(Object.fromEntries(limits.map((name) => [name, largest(name, policies)]))),
    });
    const onSameStore = members.filter(({ settings }) => settings.records === own.records);
    const links = [...new Set([state, ...onSameStore].map(({ link }) => link))];
    state.heart.routes = onSameStore.map(({ settings }) => settings.name);
    for (const { heart } of onSameStore) {
        heart.router ??= own.name;
        heart.routersJobsMs ??= own.pruning?.retention.jobsMs;
    }
    state.heart.worker = state.settings.clock.uuid();
    for (const { heart } of members)
        heart.worker ??= state.heart.worker;
    // The routes share one isolation, because a job that crashes its worker ends every route's jobs.
    const isolation = new Isolation(state.settings.clock);
    function deadLetter(received, refusal) {
        let { delivery } = received;
        if (hasKeylessJobs) {
            const publishId = publishIdOf(delivery) ?? anonymousId(state.settings.clock);
            delivery = { ...delivery, publishId };
        }
        const contracts = all.map((route) => route.contract);
        const read = () => readUnrouted({ ...received, delivery, refusal }, state.settings, contracts);
        return processDelivery(state, read, delivery);
    }
    function dispatch(outer) {
        const received = withType(openEnvelope(extended(outer, { mayBeKeyedById }), own.envelope), pointer);
        const { type } = received.delivery;
        const route = received.refusal || type === undefined ? undefined : routes.get(type);
        if (route)
            return { received, route };
        return { received, refusal: received.refusal ?? unknownType(type, [...routes.keys()]) };
    }
    return consumerOf(state, {
        hasKeylessJobs,
        upkeep: prunerOfRouter(state, members),
        isReady: () => !isolation.isHeld &&
            links.every((link) => link.isWorthTrying) &&
            members.some((route) => route.isReady),
        receive(outer) {
            const { received, route, refusal } = dispatch(outer);
            if (!route)
                return deadLetter(received, refusal);
            // A paused route defers its deliveries, because waiting for it would stop the other routes.
            const delivery = extended(received.delivery, { deferIfPaused: true });
            return receive(route, extended(received, { delivery, router: own.name }), isolation);
        },
        async beat(change) {
            for (const route of members)
                watchForNamesakes(route, change);
            const routeBeats = members.map((route) => onSameStore.includes(route) ? change < 0 && route.heart.flush() : route.heart.beat(change));
            await Promise.all([state.heart.beat(change), ...routeBeats]);
        },
        findRoute(body, delivery) {
            const { route, refusal } = dispatch({
                body,
                inner: body,
                brokerType: delivery.type,
                delivery,
            });
            if (route)
                return routeOf(route.settings, own.envelope);
            if (refusal.error instanceof InvalidMessageError)
                throw refusal.error;
            throw new CorrectionError('UNKNOWN_TYPE', refusal.hint ?? 'The message has no route.');
        },
    });
}
const readsDelivery = (key) => key !== undefined && key.length !== 1;
function pointerTo(field) {
    if (field === undefined)
        return undefined;
    if (typeof field !== 'string' || field === '') {
        throw new TypeError("typeField must be a field's name, or a JSON Pointer.");
    }
    return field.startsWith('/') ? field : `/${field.replaceAll('~', '~0').replaceAll('/', '~1')}`;
}
function withType(received, pointer) {
    if (pointer === undefined || received.refusal)
        return received;
    let type;
    try {
        type = unwrapEnvelope(received.inner, { payload: '', type: pointer }).type;
    }
    catch (error) {
        // INVALID_ENVELOPE here means that the field holds no string, so the message has no type.
        const hasNoType = error instanceof InvalidMessageError && error.code === 'INVALID_ENVELOPE';
        if (!hasNoType)
            return { ...received, refusal: refusalOf(error) };
    }
    return { ...received, delivery: { ...received.delivery, type } };
}
/**
 * The error does not quote the type, which may come from the payload. Only the dead letter has it.
 */
function unknownType(type, known) {
    const message = type === undefined ? 'The message has no type.' : 'No route has its type.';
    const error = new TerminalError('UNKNOWN_TYPE', { message });
    return { reason: error.reason, error, hint: `${message} The routes are: ${known.join(', ')}.` };
}

/** Makes a `ctx` for unit-testing a handler, with no consumer and no store. */
function testContext(options = {}) {
    optionalObject(options, "testContext's options", '{ attempt: 2 }');
    const { attempt = 1, version, delivery = {}, signal, steps, transaction, ...rest } = options;
    refuseUnknown(rest, 'testContext');
    const finished = new Map(Object.entries(steps ?? {}));
    const used = new Set();
    const job = jobKey('test', [delivery.jobKey ?? delivery.messageId ?? '']);
    let [hasTransacted, isInTransaction] = [false, false];
    let runningSteps = 0;
    let failure;
    let completion;
    function refuseIfClosed(call) {
        if (failure)
            throw failure;
        if (completion)
            throw new TypeError(`${call} is refused: ctx.completeIn has been called.`);
        if (!hasTransacted)
            return;
        throw new TypeError(`${call} is refused: ctx.transaction is the handler's last act.`);
    }
    function refuseBesideStep(call) {
        if (runningSteps === 0)
            return;
        throw new TypeError(`${call} was called while a ctx.once step is still running.`);
    }
    return {
        attempt: wholeNumber(attempt, 'attempt', 1),
        version,
        delivery,
        signal: signal ?? new AbortController().signal,
        get steps() {
            return Object.fromEntries(finished);
        },
        get completion() {
            return completion;
        },
        get failure() {
            return failure;
        },
        async completeIn(handle, result) {
            checkTransaction(handle, "ctx.completeIn's transaction");
            // A handler may call it again, when it reruns its own transaction.
            if (failure || (hasTransacted && !isInTransaction))
                refuseIfClosed('ctx.completeIn');
            refuseBesideStep('ctx.completeIn');
            completion = { result };
        },
        async once(name, fn, choices) {
            refuseIfClosed('ctx.once');
            const step = checkStep(name, fn, choices);
            if (used.has(name)) {
                failure = repeated(name);
                throw failure;
            }
            used.add(name);
            runningSteps++;
            try {
                const value = finished.has(name) ? finished.get(name) : await fn(stepKey(job, name));
                finished.set(name, asRecorded(value));
                return finished.get(name);
            }
            catch (thrown) {
                const error = hadNoEffect(step, thrown) ? thrown : inDoubt(step, thrown);
                if (is(error, OutcomeUnknownError))
                    failure ??= error;
                else
                    used.delete(name);
                throw error;
            }
            finally {
                runningSteps--;
            }
        },
        async transaction(fn) {
            refuseIfClosed('ctx.transaction');
            refuseBesideStep('ctx.transaction');
            if (!transaction)
                throw new TypeError('Give testContext a `transaction`, with a query method.');
            hasTransacted = isInTransaction = true;
            try {
                return await fn(transaction);
            }
            finally {
                isInTransaction = false;
            }
        },
    };
}

export { DEFAULT_MAX_AGE_MS, catalogRouter, checkTimeout, checkTypes, createConsumer, createConsumerOn, createRouter, handlersIn, holds, observe, stateOf, testContext, textOfParsed, withSignal };
