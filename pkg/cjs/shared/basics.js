'use strict';

var boundary = require('./boundary.js');
var crypto = require('node:crypto');

function _interopDefault (e) { return e && e.__esModule ? e : { default: e }; }

var crypto__default = /*#__PURE__*/_interopDefault(crypto);

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const TIME = String.raw `(?<hour>\d\d):(?<minute>\d\d):(?<second>\d\d)`;
/**
 * The three forms of an HTTP date (RFC 9110, section 5.6.7). Date.parse is not used, because it
 * would read the third form in the local time zone.
 */
const HTTP_DATES = [
    String.raw `[a-z]{3}, (?<day>\d\d?) (?<month>[a-z]{3}) (?<year>\d{4}) ${TIME} GMT`,
    String.raw `[a-z]{6,9}, (?<day>\d\d)-(?<month>[a-z]{3})-(?<year>\d\d) ${TIME} GMT`,
    String.raw `[a-z]{3} (?<month>[a-z]{3})  ?(?<day>\d\d?) ${TIME} (?<year>\d{4})`,
].map((form) => new RegExp(`^${form}$`, 'i'));
/**
 * Returns the wait that a `Retry-After` value asks for, in whole milliseconds. A number means
 * seconds, as in the header. A date in the past gives 0, and a missing or unreadable value gives
 * undefined. The result can be as large as Number.MAX_SAFE_INTEGER, which is far more than a timer
 * accepts.
 */
function retryAfterMs(value, now = Date.now()) {
    const text = String(value).trim();
    if (/^\d+(\.\d+)?$/.test(text)) {
        return Math.min(Math.ceil(Number(text) * 1000), Number.MAX_SAFE_INTEGER);
    }
    const time = value instanceof Date ? value.getTime() || undefined : parseHttpDate(text, now);
    return time === undefined ? undefined : Math.max(0, time - now);
}
function parseHttpDate(text, now) {
    const parts = HTTP_DATES.map((form) => form.exec(text)?.groups).find(Boolean);
    if (!parts)
        return undefined;
    const month = MONTHS.indexOf(parts.month.toLowerCase());
    const [day, hour, minute, second] = [parts.day, parts.hour, parts.minute, parts.second].map(Number);
    const year = parts.year.length === 2 ? fullYear(Number(parts.year), now) : Number(parts.year);
    const isRealDay = month >= 0 && new Date(Date.UTC(year, month, day)).getUTCDate() === day;
    if (!isRealDay || hour > 23 || minute > 59 || second > 60)
        return undefined;
    return Date.UTC(year, month, day, hour, minute, second);
}
/** The latest year with these two digits that is at most 50 years ahead. */
function fullYear(twoDigits, now) {
    const latest = new Date(now).getUTCFullYear() + 50;
    return latest - ((latest - twoDigits) % 100);
}

/**
 * Whether a value is a short code, such as `ECONNREFUSED`. Any other text may quote the payload, so
 * it is kept out of logs and metrics.
 */
function isCode(value) {
    return typeof value === 'string' && /^[\w.-]{1,64}$/.test(value);
}
/**
 * Throw this from a handler for a temporary failure. The job uses up an attempt and is retried. An
 * ordinary error is retried too, but this class can also set `notPerformed` and `delayMs`.
 */
class RetryableError extends Error {
    constructor(first, second) {
        const options = typeof first === 'string' ? { ...second, message: first } : (first ?? {});
        super(options.message ?? 'The job failed for now.', options);
        this.name = 'RetryableError';
        this.notPerformed = options.notPerformed === true;
        this.delayMs = options.delayMs === undefined ? undefined : checkedDelay(options.delayMs);
    }
}
boundary.shareAcrossCopies(RetryableError, 'RetryableError');
/**
 * Throw this from a handler to run the job again after `delayMs`. The job does not use up an
 * attempt, and other jobs are not paused.
 */
class SnoozeError extends Error {
    constructor(options) {
        super(options?.message ?? 'The job was snoozed.', options);
        this.name = 'SnoozeError';
        this.delayMs = checkedDelay(options?.delayMs);
    }
}
boundary.shareAcrossCopies(SnoozeError, 'SnoozeError');
/** A negative delay counts as 0, since it may be computed from a time that has just passed. */
function checkedDelay(delayMs) {
    if (typeof delayMs !== 'number' || !(delayMs <= boundary.LONGEST_SPAN_MS)) {
        throw new TypeError('delayMs must be a number of milliseconds, and at most a century.');
    }
    return Math.max(0, Math.ceil(delayMs));
}
/**
 * Throw this from a handler when a provider has rate-limited the job. The job is deferred without
 * using up an attempt, and the consumer or the tenant pauses in this process.
 */
class RateLimitedError extends Error {
    constructor(options = {}) {
        super(options.message ?? 'The job was rate-limited.', options);
        this.name = 'RateLimitedError';
        this.retryAfterMs = retryAfterMs(options.retryAfter);
    }
}
boundary.shareAcrossCopies(RateLimitedError, 'RateLimitedError');
/** Throw this from a handler when a retry cannot help. The message is dead-lettered at once. */
class TerminalError extends Error {
    /**
     * @param reason The dead letter's reason, a code such as `TEMPLATE_GONE`. It may have up to 64
     * letters, digits, `_`, `.` and `-`. Any other text is used only as the message, and the reason
     * is then `TERMINAL_ERROR`.
     */
    constructor(reason, options = {}) {
        super(options.message ?? reason, options);
        this.name = 'TerminalError';
        this.reason = isCode(reason) ? reason : 'TERMINAL_ERROR';
    }
}
boundary.shareAcrossCopies(TerminalError, 'TerminalError');
/**
 * The store's database failed to carry out a statement. If a handler throws this error, the job is
 * deferred without using up an attempt.
 */
class StoreError extends Error {
    constructor(message, options = {}) {
        super(message, options);
        this.name = 'StoreError';
        this.code = options.code;
    }
}
boundary.shareAcrossCopies(StoreError, 'StoreError');
/** The abort reason of `ctx.signal` when this worker no longer holds the job's lease. */
class LeaseLostError extends Error {
    constructor() {
        super('The job was taken over by another worker, or erased.');
        this.name = 'LeaseLostError';
    }
}
boundary.shareAcrossCopies(LeaseLostError, 'LeaseLostError');
/** The abort reason of `ctx.signal` after `timeoutMs`. `AbortSignal.timeout` uses the same name. */
class TimeoutError extends Error {
    constructor(timeoutMs) {
        super(`The handler did not finish within ${timeoutMs} ms.`);
        this.name = 'TimeoutError';
    }
}
boundary.shareAcrossCopies(TimeoutError, 'TimeoutError');
/** The abort reason of `ctx.signal` when `worker.stop({ timeoutMs })` has run out of time. */
class WorkerStoppedError extends Error {
    constructor() {
        super('The worker has stopped, and the job goes back to its queue.');
        this.name = 'WorkerStoppedError';
    }
}
boundary.shareAcrossCopies(WorkerStoppedError, 'WorkerStoppedError');
/** A `ctx.once` step may or may not have taken effect, so the job is dead-lettered. */
class OutcomeUnknownError extends TerminalError {
    constructor(step, options) {
        const message = `Nobody knows whether step '${step}' took effect.`;
        super('OUTCOME_UNKNOWN', { ...options, message });
        /** Under its parent's name, an operator would look for the handler that has thrown it. */
        this.name = 'OutcomeUnknownError';
    }
}
/** An `instanceof` that never throws. The operator itself throws on a revoked proxy. */
function is(thrown, type) {
    try {
        return thrown instanceof type;
    }
    catch {
        return false;
    }
}
/** A handler's effect may have happened with no record of it, so a retry would repeat it. */
function unrecordedEffect(message, cause) {
    return new TerminalError('UNRECORDED_EFFECT', { message, cause });
}

/** In hexadecimal, as every key and hash of a store is. */
function sha256(bytes) {
    // Node has `hash` from 20.12. It takes a third of the time.
    return crypto__default.default.hash
        ? crypto__default.default.hash('sha256', bytes)
        : crypto__default.default.createHash('sha256').update(bytes).digest('hex');
}

// These hashes are stored, and step keys are sent to providers: they must never change.
/** Equal JSON values have the same hash, however they were spelled. */
function canonicalHash(value) {
    return sha256(boundary.encodeForPublish(value, boundary.anyJson));
}
function jobKey(consumer, keyValues) {
    // A big integer counts as its digits, as it does in a contract's own key.
    return canonicalHash([
        consumer,
        ...keyValues.map((it) => (typeof it === 'bigint' ? String(it) : it)),
    ]);
}
/** The content hash that a message had while a contract still accepted it. */
function contentHashOfRefused(body, { maxBytes }) {
    const read = body.length > maxBytes ? undefined : boundary.tryDecodeForConsume(body, boundary.anyPayload);
    return sha256(read?.ok ? boundary.encodeForPublish(read.value, boundary.anyPayload) : body);
}
/** The idempotency key that `ctx.once` hands to a provider: 64 hexadecimal digits. */
function stepKey(job, step) {
    return canonicalHash([job, step]);
}
/** The number 42 and the string "42" are the same subject, since an operator types both alike. */
function subjectHash(subject) {
    return sha256(String(subject));
}
/**
 * Validates and hashes a subject that a caller passed. A subject read from a message is not
 * validated.
 */
function checkedSubjectHash(subject) {
    if ((typeof subject === 'string' && subject !== '') || Number.isFinite(subject)) {
        return subjectHash(subject);
    }
    throw new TypeError('subject must be a non-empty string or a number.');
}
/**
 * The hash that records a subject's erasure. It differs from the subject's hash in other records,
 * so the two cannot be matched by comparing them.
 */
function tombstoneOf(hashOfSubject) {
    return sha256(`erased ${hashOfSubject}`);
}
/**
 * A dead letter is identified by this hash, its consumer and its reason. Equal bodies are different
 * messages if they have different types, or different keys that did not come from the body.
 */
function letterHash(bodyHash, type, carriedKey) {
    if (type === undefined && carriedKey === undefined)
        return bodyHash;
    return sha256(JSON.stringify([bodyHash, type, carriedKey]));
}
/** The hashes under which erasure is to find a stored copy of this message. */
function ownersOf({ subject, subjectHashes }) {
    return subjectHashes ?? (subject === undefined ? [] : [subjectHash(subject)]);
}

/**
 * Equivalent to `{ ...base, ...more }`, which takes ten times as long on Node 20. Use it in code
 * that runs for every message.
 */
function extended(base, more) {
    return Object.assign({}, base, more);
}

/**
 * Returns the wait after failure number `failures` (counted from 1), in whole milliseconds. The
 * ceiling doubles from `baseMs` up to `maxMs`, and the wait is a random time between half the
 * ceiling and the ceiling. This jitter spreads out jobs that failed together, and retries none of
 * them immediately.
 */
function backoffMs(failures, { baseMs, maxMs }, random = Math.random) {
    // The exponent is capped because a base of 0 times Infinity would be NaN.
    const ceiling = Math.min(maxMs, baseMs * 2 ** Math.min(failures - 1, 64));
    return Math.ceil((ceiling * (1 + random())) / 2);
}

// Ways to stop waiting for a promise. The underlying work continues unless it is aborted.
const STEPS_IN_A_DEADLINE = 10;
/**
 * The time that a server has for an answer. After the event loop has stalled, timers fire before
 * any socket is read, so a single timer would blame a server that has long since answered. The time
 * therefore passes in steps, and a stall of any length uses up only one of them.
 */
class Deadline {
    #stepMs;
    #onMissed;
    #clock;
    #leftMs;
    #cancelStep;
    constructor(ms, onMissed, clock = boundary.systemClock) {
        this.#stepMs = Math.min(Math.ceil(ms / STEPS_IN_A_DEADLINE), boundary.LONGEST_TIMER_MS);
        this.#onMissed = onMissed;
        this.#clock = clock;
        this.#leftMs = ms;
        this.#step();
    }
    /** The answer will be awaited for at least this long. */
    get leftMs() {
        return this.#leftMs;
    }
    cancel() {
        this.#leftMs = 0;
        this.#cancelStep?.();
    }
    #step() {
        const ms = Math.min(this.#stepMs, this.#leftMs);
        this.#leftMs -= ms;
        const next = this.#leftMs > 0 ? () => this.#step() : this.#onMissed;
        this.#cancelStep = this.#clock.setTimer(ms, next);
    }
}
/** Settles as `work` does, or at a deadline of `ms` rejects with what `onMissed` returns. */
function withDeadline(work, ms, onMissed, clock = boundary.systemClock) {
    return new Promise((resolve, reject) => {
        const deadline = new Deadline(ms, () => reject(onMissed()), clock);
        Promise.resolve(work).then((value) => {
            deadline.cancel();
            resolve(value);
        }, (error) => {
            deadline.cancel();
            reject(error);
        });
    });
}
/**
 * Like `withDeadline`, for a call that can be aborted. It is also aborted by `stopping`. Some
 * clients ignore their signal at times, as AWS's do while they wait for credentials, so the wait
 * ends here in either case.
 */
async function abortAtDeadline(call, ms, onMissed, { clock, stopping } = {}) {
    stopping?.throwIfAborted();
    const calling = new AbortController();
    try {
        const answer = call(calling.signal);
        return await withDeadline(stopping ? unlessAborted(answer, stopping) : answer, ms, onMissed, clock);
    }
    catch (error) {
        calling.abort();
        throw error;
    }
}
/** Settles as `work` does, or rejects with the reason when `signal` aborts. */
function unlessAborted(work, signal) {
    return new Promise((resolve, reject) => {
        const abort = () => reject(signal.reason);
        if (signal.aborted)
            abort();
        const cancel = boundary.onAbort(signal, abort);
        work.then(resolve, reject).then(cancel);
    });
}

const SDK = Symbol.for('opentelemetry.js.api.1');
const SPAN = Symbol.for('OpenTelemetry Context Key SPAN');
const NO_SDK = {};
const PRODUCER_SPAN = 3;
const CONSUMER_SPAN = 4;
const FAILED = { code: 2 };
/** The name of our tracer and our meter. */
const SCOPE = 'queue-contract';
/** In seconds, as the messaging conventions advise. The SDK's default buckets suit milliseconds. */
const DURATION_BUCKETS = [
    0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10,
];
/** The SDK is looked up on each call, since it may be registered after this package has loaded. */
function sdk() {
    return globalThis[SDK] ?? NO_SDK;
}
function withActiveSpan(span, work) {
    const { context } = sdk();
    return context && span ? context.with(context.active().setValue(SPAN, span), work) : work();
}
const startUpSpans = new WeakSet();
const activeSpan = () => sdk().context?.active().getValue(SPAN);
/** A worker's callbacks inherit the span in which it was started, for as long as it runs. */
function noteWorkerStart() {
    const span = activeSpan();
    if (span)
        startUpSpans.add(span);
}
const isInStartUpSpan = () => startUpSpans.has(activeSpan());
/** The active trace as propagation headers, such as `traceparent`. Empty when nothing is traced. */
function currentTraceContext() {
    const { context, propagation } = sdk();
    const headers = {};
    const set = (_, name, value) => Reflect.set(headers, name, value);
    propagation?.inject(context?.active() ?? contextOf(new Map()), headers, { set });
    return headers;
}
/** The span that sent these propagation headers. */
function senderOf(headers) {
    const getter = { keys: Object.keys, get: Reflect.get };
    const extracted = sdk().propagation?.extract(contextOf(new Map()), headers, getter);
    return extracted?.getValue(SPAN)?.spanContext();
}
function contextOf(values) {
    const setValue = (key, value) => contextOf(new Map(values).set(key, value));
    return { getValue: (key) => values.get(key), setValue, deleteValue: setValue };
}

function checkTransaction(transaction, what) {
    // TypeORM's objects have a `query` method too, but its result has a different form.
    const isTypeorm = 'createQueryBuilder' in Object(transaction) || 'manager' in Object(transaction);
    if (typeof transaction?.query === 'function' && !isTypeorm)
        return;
    throw new TypeError(`${what} must be a pg client, or an ORM's transaction wrapped as in fromPrisma(tx).`);
}
/** A property and not a WeakMap, since the producer may come from another copy of the package. */
const PUBLISHES = '~publishes';
/**
 * Runs `work`, and then waits for the publishes that it has left running in `transaction`. One
 * that is not awaited would otherwise come after the commit, and its message would be lost.
 */
async function withPublishes(transaction, work) {
    const running = new Set();
    const value = await work(Object.defineProperty(transaction, PUBLISHES, { value: running }));
    while (running.size > 0)
        await Promise.all(running);
    return value;
}
/** Makes a transaction of `withPublishes` wait for this publish. */
function awaitedBy(transaction, publish) {
    const running = transaction && Object(transaction)[PUBLISHES];
    return running?.add(publish) ? publish.finally(() => running.delete(publish)) : publish;
}

function maskedPathsOf(error) {
    if (!(error instanceof boundary.InvalidMessageError) || error.issues.length === 0)
        return undefined;
    return boundary.issueDetails(error).map(({ maskedPath }) => maskedPath);
}
/** Calls a hook with a copy of the record that has no undefined members. It never rejects. */
async function callAuditHook(onAudit, record, onFailure = warnOfHook) {
    try {
        const members = Object.entries(record).filter(([, value]) => value !== undefined);
        await onAudit(Object.fromEntries(members));
    }
    catch (thrown) {
        onFailure(thrown);
    }
}
function warnOfHook() {
    boundary.emitWarning('AUDIT_HOOK_FAILED', 'onAudit threw. No result is changed.');
}

// Control codes, line separators, lone surrogates, and the marks that reorder or hide text.
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\u200b\ufeff]/gu;
/** Escapes unprintable characters as `\uXXXX`, so that a line of JSON keeps its meaning. */
function printable(text) {
    return text.replace(UNPRINTABLE, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Limits how many tasks run at once. The other tasks wait, first come first served. */
class Semaphore {
    #waiting = new boundary.Waiters();
    #free;
    constructor(slots) {
        this.#free = slots;
    }
    /**
     * Runs `task` as soon as a slot is free. Rejects if `signal` aborts while the task is waiting.
     */
    async run(task, signal) {
        if (this.#free > 0)
            this.#free--;
        else
            await this.#waitForSlot(signal);
        try {
            return await task();
        }
        finally {
            if (this.#waiting.isEmpty)
                this.#free++;
            else
                this.#waiting.callFirst();
        }
    }
    #waitForSlot(signal) {
        signal?.throwIfAborted();
        return new Promise((resolve, reject) => {
            const leaveLine = this.#waiting.add(() => {
                stopListening?.();
                resolve();
            });
            const giveUp = () => {
                leaveLine();
                reject(signal?.reason);
            };
            const stopListening = signal && boundary.onAbort(signal, giveUp);
        });
    }
}

exports.CONSUMER_SPAN = CONSUMER_SPAN;
exports.DURATION_BUCKETS = DURATION_BUCKETS;
exports.Deadline = Deadline;
exports.FAILED = FAILED;
exports.LeaseLostError = LeaseLostError;
exports.OutcomeUnknownError = OutcomeUnknownError;
exports.PRODUCER_SPAN = PRODUCER_SPAN;
exports.RateLimitedError = RateLimitedError;
exports.RetryableError = RetryableError;
exports.SCOPE = SCOPE;
exports.Semaphore = Semaphore;
exports.SnoozeError = SnoozeError;
exports.StoreError = StoreError;
exports.TerminalError = TerminalError;
exports.TimeoutError = TimeoutError;
exports.WorkerStoppedError = WorkerStoppedError;
exports.abortAtDeadline = abortAtDeadline;
exports.awaitedBy = awaitedBy;
exports.backoffMs = backoffMs;
exports.callAuditHook = callAuditHook;
exports.checkTransaction = checkTransaction;
exports.checkedSubjectHash = checkedSubjectHash;
exports.contentHashOfRefused = contentHashOfRefused;
exports.currentTraceContext = currentTraceContext;
exports.extended = extended;
exports.is = is;
exports.isCode = isCode;
exports.isInStartUpSpan = isInStartUpSpan;
exports.jobKey = jobKey;
exports.letterHash = letterHash;
exports.maskedPathsOf = maskedPathsOf;
exports.noteWorkerStart = noteWorkerStart;
exports.ownersOf = ownersOf;
exports.printable = printable;
exports.retryAfterMs = retryAfterMs;
exports.sdk = sdk;
exports.senderOf = senderOf;
exports.sha256 = sha256;
exports.stepKey = stepKey;
exports.subjectHash = subjectHash;
exports.tombstoneOf = tombstoneOf;
exports.unlessAborted = unlessAborted;
exports.unrecordedEffect = unrecordedEffect;
exports.withActiveSpan = withActiveSpan;
exports.withDeadline = withDeadline;
exports.withPublishes = withPublishes;
