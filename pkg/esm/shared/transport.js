import { backoffMs, unlessAborted, withDeadline, extended, noteWorkerStart, WorkerStoppedError, sha256, Semaphore } from './basics.js';
import { shareAcrossCopies, emitWarning, systemClock, sleep, wholeNumber, inBackground, refuseUnknown, optionalFunction, onAbort, Waiters, optionalObject } from './boundary.js';
import { setMaxListeners, EventEmitter, once } from 'node:events';
import { isUtf8 } from 'node:buffer';

/** Headers from `redriveOptions`, with the Buffers that JSON wrote as objects made Buffers again. */
function revivedHeaders(headers) {
    const revive = (_, value) => value?.type === 'Buffer' && Array.isArray(value.data) ? Buffer.from(value.data) : value;
    return headers && JSON.parse(JSON.stringify(headers), revive);
}
function serverOf({ hostname, port, protocol }) {
    return { address: hostname, port: Number(port) || (protocol === 'https:' ? 443 : 80) };
}
const PUBLISH_ID_HEADER = 'queue-contract-id';
/** For a broker that gives a batch's messages no ids, or none before they are sent. */
const MESSAGE_ID_HEADER = 'queue-contract-message-id';
const JOB_KEY_HEADER = 'queue-contract-job-key';
const PUBLISHED_AT_HEADER = 'queue-contract-published-at';
/** The message's group, for a broker on which a message need not be in any group. */
function orderingKeyOf({ groupId, hasCommonGroup }) {
    return hasCommonGroup ? undefined : groupId;
}
/** The headers to send with the body. Ours come first, in case the broker limits their number. */
function headersOf({ jobKey, publishedAt, publishId, traceContext }, withPublishId = true) {
    const headers = {};
    if (jobKey)
        headers[JOB_KEY_HEADER] = jobKey;
    if (publishedAt !== undefined)
        headers[PUBLISHED_AT_HEADER] = String(publishedAt);
    if (publishId && withPublishId)
        headers[PUBLISH_ID_HEADER] = publishId;
    return Object.assign(headers, traceContext);
}
/** Reads the headers that `headersOf` wrote, as members of a delivery. */
function carriedIn(headers) {
    const text = (value) => (typeof value === 'string' && value !== '' ? value : undefined);
    return {
        jobKey: text(headers?.[JOB_KEY_HEADER]),
        publishId: text(headers?.[PUBLISH_ID_HEADER]),
        publishedAt: Number(headers?.[PUBLISHED_AT_HEADER]) || undefined,
    };
}
/**
 * Removes this package's headers from those that a handler sees. A handler that copies its headers
 * to a new message would otherwise make that message a duplicate of its own.
 */
function withoutCarried(headers) {
    const others = {};
    for (const name in headers)
        if (!name.startsWith('queue-contract-'))
            others[name] = headers[name];
    return others;
}
/**
 * Returns a function to call with each message. It warns once for each of `members` that a message
 * sets, since `broker` ignores them.
 */
function warnOfUnsupported(broker, members) {
    const notYetWarnedOf = new Set(members);
    return (message) => {
        for (const member of notYetWarnedOf) {
            if (!message[member] || (member === 'groupId' && message.hasDefaultGroup))
                continue;
            notYetWarnedOf.delete(member);
            emitWarning('UNSUPPORTED_OPTION', `${broker} has no use for ${member}, and ignores it.`);
        }
    };
}
/** The bytes of a message that its broker counts. */
function sizeFor(transport, message) {
    return transport.sizeOf?.(message) ?? message.body.length;
}
/** Returns the receipt from a batch of one message, or throws that message's error. */
function onlyReceipt([result]) {
    if (result instanceof TransportError)
        throw result;
    return result;
}
/** A valid message that the broker did not confirm. */
class TransportError extends Error {
    constructor(code, message, options = {}) {
        super(message, options);
        this.name = 'TransportError';
        this.code = code;
        this.retryable = code === 'BROKER_UNAVAILABLE' || code === 'BROKER_RATE_LIMITED';
        this.retryAfterMs = options.retryAfterMs;
        this.status = options.status;
        const isOverLimit = code === 'TOO_LARGE_FOR_BROKER' || code === 'DELAY_TOO_LONG';
        this.blamesMessage = isOverLimit || options.blamesMessage;
    }
}
shareAcrossCopies(TransportError, 'TransportError');

/** An invalid delay throws, so that it is not silently treated as no delay. */
function checkDelay(delayMs = 0) {
    if (Number.isFinite(delayMs) && delayMs >= 0)
        return delayMs;
    throw new TypeError('delayMs must be a number of milliseconds, 0 or more.');
}
function beyondLimits(size, delayMs, { maxBytes = Infinity, maxDelayMs = 0 }) {
    if (size > maxBytes) {
        const text = `With its attributes and wrapping the message is ${size} bytes, and the broker takes ${maxBytes}. The option offload of a producer, an outbox or a correction can store it, and send a pointer.`;
        return new TransportError('TOO_LARGE_FOR_BROKER', text);
    }
    if (delayMs > maxDelayMs) {
        const most = maxDelayMs === 0 ? 'cannot delay a message' : `delays by at most ${maxDelayMs} ms`;
        return new TransportError('DELAY_TOO_LONG', `delayMs is ${delayMs}, and this queue ${most}.`);
    }
    return undefined;
}
/** Goes through the items in order, and keeps each one for which there is still room. */
function asManyAsFit(items, room, sizeOf) {
    let left = room;
    return items.filter((item) => {
        const size = sizeOf(item);
        if (size > left)
            return false;
        left -= size;
        return true;
    });
}
/** Collects a stream's bytes. As soon as they pass `limit` it stops, and returns undefined. */
async function readAtMost(limit, chunks) {
    const kept = [];
    let bytes = 0;
    for await (const chunk of chunks) {
        bytes += chunk.byteLength;
        if (bytes > limit)
            return undefined;
        kept.push(chunk);
    }
    return Buffer.concat(kept, bytes);
}

const DEFAULT_SEND_POLICY = {
    maxAttempts: 4,
    baseMs: 500,
    maxMs: 60_000,
    timeoutMs: 30_000,
};
const STOP_GRACE_MS = 2_000;
const refusedWith = (value) => ({ value, attempts: 0, isRefused: true });
/** Adds a deadline and retries to a transport's calls. No method rejects. */
class Sender {
    #transport;
    #policy;
    #clock;
    #stopping;
    #limits;
    /** Once `stopping` has aborted, nothing is retried, and a call under way is soon given up. */
    constructor(transport, policy, clock = systemClock, stopping) {
        this.#stopping = stopping;
        this.#transport = transport;
        this.#policy = policy;
        this.#clock = clock;
    }
    limits() {
        this.#limits ??= this.#retry([this.#transport], async ([transport]) => [
            await this.#attempt(() => transport.limits?.() ?? {}),
        ]).then(([{ value }]) => {
            if (value instanceof TransportError)
                this.#limits = undefined;
            return value;
        });
        return this.#limits;
    }
    /** Reads the limits again, and tells whether the size limit is another than before. */
    async hasNewSizeLimit() {
        const before = await this.limits();
        this.#limits = undefined;
        const now = await this.limits();
        return Object(before).maxBytes !== Object(now).maxBytes;
    }
    sizeOf(message) {
        return sizeFor(this.#transport, message);
    }
    /** Sends one message, unless it is beyond the broker's limits. */
    async sendAlone(message) {
        const limits = await this.limits();
        if (limits instanceof TransportError)
            return { value: limits, attempts: 0 };
        const refusal = beyondLimits(this.sizeOf(message), message.delayMs ?? 0, limits);
        if (refusal)
            return refusedWith(refusal);
        const value = resultIn(await this.#attempt(() => this.#transport.send(message)));
        if (!(value instanceof TransportError))
            return { value, attempts: 1 };
        return (await this.#retry([message], (batch) => this.#sendOnce(batch), [value]))[0];
    }
    /** Returns an answer for each message. A retry sends only the messages that failed. */
    send(messages) {
        return this.#retry(messages, (batch) => this.#sendOnce(batch));
    }
    /**
     * Whether the wait that the broker asked for is within `maxMs`. Retrying sooner would ignore the
     * broker's request, so a longer wait is left to the caller.
     */
    willWaitFor({ retryAfterMs = 0 }) {
        return retryAfterMs <= this.#policy.maxMs;
    }
    async #sendOnce(batch) {
        const transport = this.#transport;
        if (batch.length === 1 || !transport.sendBatch) {
            const send = (message) => this.#attempt(() => transport.send(message));
            return (await Promise.all(batch.map(send))).map(resultIn);
        }
        const results = await this.#attempt(() => transport.sendBatch?.(batch));
        if (results instanceof TransportError)
            return batch.map(() => results);
        return batch.map((_, index) => {
            const result = results?.[index];
            if (result !== undefined && result !== null)
                return resultIn(result);
            return new TransportError('BROKER_UNAVAILABLE', 'The batch had no result for this message.');
        });
    }
    async #retry(inputs, call, 
    /** The results of the first attempt, if that has been made. */
    first) {
        const answers = [];
        let open = inputs.map((_, index) => index);
        for (let attempts = 1;; attempts++) {
            const values = (attempts === 1 && first) || (await call(open.map((index) => inputs[index])));
            let waitMs = backoffMs(attempts, this.#policy, () => this.#clock.random());
            open = open.filter((index, position) => {
                const value = values[position];
                answers[index] = { value, attempts };
                if (!(value instanceof TransportError && value.retryable))
                    return false;
                if (!this.willWaitFor(value))
                    return false;
                waitMs = Math.max(waitMs, value.retryAfterMs ?? 0);
                return true;
            });
            if (open.length === 0 || attempts >= this.#policy.maxAttempts)
                return answers;
            await sleep(waitMs, { clock: this.#clock, signal: this.#stopping });
            if (this.#stopping?.aborted)
                return answers;
        }
    }
    #unlessStopped(answer) {
        const stopping = this.#stopping;
        if (!stopping)
            return answer;
        const stopped = () => new TransportError('BROKER_UNAVAILABLE', 'Sending was stopped before the broker answered.');
        return unlessAborted(Promise.resolve(answer), stopping).catch((error) => {
            if (!stopping.aborted)
                throw error;
            return withDeadline(answer, STOP_GRACE_MS, stopped, this.#clock);
        });
    }
    /**
     * Makes one call under a deadline, because some clients wait for ever for a broker that is down.
     */
    async #attempt(call) {
        const { timeoutMs } = this.#policy;
        const missed = () => new TransportError('BROKER_UNAVAILABLE', `The broker did not answer within ${timeoutMs} ms.`);
        try {
            return await withDeadline(this.#unlessStopped(call()), timeoutMs, missed, this.#clock);
        }
        catch (cause) {
            return asTransportError(cause);
        }
    }
}
/**
 * A user's transport may return a failure in place of throwing it, as `Promise.allSettled` and
 * `fetch` do. Taken for a receipt, that would lose the message.
 */
function resultIn(answer) {
    const { status, value, reason, ok } = Object(answer);
    if (answer instanceof Error || ok === false)
        return asTransportError(answer);
    if (status === 'rejected')
        return asTransportError(reason ?? answer);
    return status === 'fulfilled' && value ? resultIn(value) : (answer ?? {});
}
function asTransportError(cause) {
    if (cause instanceof TransportError)
        return cause;
    const message = "The call to the broker failed. This error's cause is the client's error.";
    return new TransportError('BROKER_UNAVAILABLE', message, { cause });
}

const DEFAULT_BATCH_COUNT = 100;
/**
 * After this many batches in a row fail, the rest are not tried. With the broker down, a long list
 * would otherwise wait through the retries of every batch.
 */
const MAX_FAILED_BATCHES = 3;
/** Fills batches up to a queue's limits and sends them in order, one at a time. */
class Batcher {
    #sender;
    #clock;
    #stopping;
    #batch = [];
    #bytes = 0;
    #sending;
    #failedBatches = 0;
    /** Of the last batch's temporary failures, the one that asked for the longest wait. */
    #outage;
    /** Once `stopping` has aborted, the entries that have not been sent never get an answer. */
    constructor(sender, clock, stopping) {
        this.#stopping = stopping;
        this.#sender = sender;
        this.#clock = clock;
    }
    /**
     * Adds an entry. If it does not fit in the current batch, that batch is sent first. The next
     * batch fills while the previous one is in flight.
     */
    async add(entry, limits) {
        const { maxBatchCount = DEFAULT_BATCH_COUNT, maxBatchBytes = Infinity } = limits;
        if (this.#batch.length >= maxBatchCount || this.#bytes + entry.size > maxBatchBytes) {
            await this.#sending;
            this.#sending = this.#sendBatch();
        }
        this.#batch.push(entry);
        this.#bytes += entry.size;
    }
    async flush() {
        if (this.#sending)
            await this.#sending;
        await this.#sendBatch();
    }
    async #sendBatch() {
        const batch = this.#batch.splice(0);
        this.#bytes = 0;
        if (batch.length === 0 || this.#stopping?.aborted)
            return;
        const answers = await this.#send(batch.map(({ message }) => message));
        for (const [index, { onAnswer }] of batch.entries())
            onAnswer(answers[index]);
    }
    async #send(messages) {
        const untried = this.#reasonNotToTry();
        if (untried)
            return messages.map(() => ({ value: untried, attempts: 0 }));
        if (this.#outage?.retryAfterMs)
            await sleep(this.#outage.retryAfterMs, { clock: this.#clock });
        const answers = await this.#sender.send(messages);
        const outages = answers.flatMap(({ value }) => value instanceof TransportError && value.retryable ? [value] : []);
        this.#failedBatches = outages.length === messages.length ? this.#failedBatches + 1 : 0;
        [this.#outage] = outages.sort((a, b) => (b.retryAfterMs ?? 0) - (a.retryAfterMs ?? 0));
        return answers;
    }
    #reasonNotToTry() {
        const cause = this.#outage;
        if (!cause)
            return undefined;
        const { code, message, retryAfterMs } = cause;
        const because = (why) => new TransportError(code, `Not tried: ${why}. ${message}`, { cause, retryAfterMs });
        if (!this.#sender.willWaitFor(cause)) {
            return because(`the broker had asked for a wait of ${retryAfterMs} ms`);
        }
        if (this.#failedBatches < MAX_FAILED_BATCHES)
            return undefined;
        return because(`${MAX_FAILED_BATCHES} batches in a row had failed`);
    }
}

/**
 * Sends a batch as one request for each value of `partOf`, for a broker whose requests cannot mix
 * those values. The requests run side by side.
 */
async function sendInParts(batch, partOf, sendPart) {
    const parts = new Map();
    for (const [index, message] of batch.entries()) {
        const part = partOf(message);
        if (!parts.get(part)?.push(index))
            parts.set(part, [index]);
    }
    const results = [];
    async function send(indexes) {
        const sent = await sendPart(indexes.map((index) => batch[index]));
        for (const [at, index] of indexes.entries())
            results[index] = sent[at];
    }
    await Promise.all(Array.from(parts.values(), send));
    return results;
}
/**
 * Sends a batch to a broker that refuses it whole because of one bad message. Each message is then
 * sent alone and in order, so that the others get through.
 */
async function sendAllThatPass(batch, sendTogether) {
    try {
        return await sendTogether(batch);
    }
    catch (error) {
        const mayBeOneMessage = error instanceof TransportError && !concernsEveryMessage(error);
        if (!mayBeOneMessage || batch.length === 1)
            throw error;
        const results = [];
        for (const message of batch)
            results.push(...(await sendTogether([message]).catch((error) => [error])));
        return results;
    }
}
function concernsEveryMessage({ retryable, blamesMessage }) {
    return retryable || blamesMessage === false;
}

// A connection can stay open and carry nothing, as when a load balancer has dropped its state.
// Broker clients wait on such a connection for minutes or for ever, and report no error.
/** Splits a call's options into the timing options and the rest. */
function splitTiming(options) {
    const { brokerTimeoutMs = 15_000, clock = systemClock, ...rest } = options;
    return [{ brokerTimeoutMs: wholeNumber(brokerTimeoutMs, 'brokerTimeoutMs', 1), clock }, rest];
}
/** Rejects if `broker` takes too long over this one call. */
function answerOf(broker, call, timing) {
    const { brokerTimeoutMs, clock } = timing;
    const missed = () => new Error(`${broker} has not answered for ${brokerTimeoutMs} ms.`);
    return withDeadline(call, brokerTimeoutMs, missed, clock);
}
/**
 * Pings a broker while any call is waiting on it, and closes a connection that does not answer.
 * That fails or repeats every call on the connection, so it acts as a deadline for all of them. A
 * call that is merely slow is not interrupted.
 */
class Watchdog {
    #ping;
    #timing;
    #waiting = 0;
    #isWatching = false;
    constructor(ping, timing) {
        this.#ping = ping;
        this.#timing = timing;
    }
    async during(work) {
        this.#waiting++;
        if (!this.#isWatching)
            void this.#watch();
        try {
            return await work;
        }
        finally {
            this.#waiting--;
        }
    }
    async #watch() {
        const { brokerTimeoutMs } = this.#timing;
        const clock = inBackground(this.#timing.clock);
        this.#isWatching = true;
        for (;;) {
            await sleep(brokerTimeoutMs / 3, { clock });
            if (this.#waiting === 0)
                break;
            const { answer, onSilence } = this.#ping();
            const answered = withDeadline(Promise.allSettled([answer]), brokerTimeoutMs, () => { }, clock);
            await answered.catch(() => {
                if (this.#waiting > 0)
                    onSilence();
            });
        }
        this.#isWatching = false;
    }
}

/** Checks the options that are left once an adapter has taken out its own, and fills in defaults. */
function workerSettings(options) {
    const [timing, given] = splitTiming(options);
    const { consumer, concurrency = 1, rateLimit, onError, ...rest } = given;
    refuseUnknown(rest, 'This worker');
    if (typeof consumer?.process !== 'function') {
        throw new TypeError('A worker needs a `consumer`, made by createConsumer.');
    }
    optionalFunction(onError, 'onError');
    wholeNumber(concurrency, 'concurrency', 1);
    if (rateLimit !== undefined) {
        const { max, perMs, ...others } = rateLimit;
        wholeNumber(max, 'rateLimit.max', 1);
        wholeNumber(perMs, 'rateLimit.perMs', 1);
        refuseUnknown(others, 'rateLimit');
    }
    const tellUser = reporter(onError);
    function report(error) {
        consumer['~countBrokerError']?.(error);
        tellUser(error);
    }
    return { consumer, concurrency, rateLimit, report, ...timing };
}
/**
 * Wraps `onError` so that it never throws. An async one's rejection would otherwise end the
 * process.
 */
function reporter(onError = warnOfError) {
    return (error) => {
        new Promise((resolve) => resolve(onError(error))).catch(warnOfError);
    };
}
/**
 * A controller that any number of messages may listen to, and that aborts when `parent` does.
 * Abort it when done. `AbortSignal.any` would leak here, on Node 20, for as long as `parent` lives.
 */
function controllerUnder(parent) {
    const controller = new AbortController();
    setMaxListeners(0, controller.signal);
    if (parent?.aborted)
        controller.abort();
    else if (parent) {
        const leaveParent = onAbort(parent, () => controller.abort());
        controller.signal.addEventListener('abort', leaveParent);
    }
    return controller;
}
/**
 * Warns of a broker setting under which the broker could give a job up before the consumer does.
 */
function warnOfSetting(message) {
    emitWarning('BROKER_SETTING', message);
}
/**
 * How many deliveries a broker must allow. An attempt that kills its worker costs a second
 * delivery, which finds the lease still held.
 */
const deliveriesFor = (maxAttempts) => 2 * maxAttempts + 1;
function warnOfError(error) {
    emitWarning('BROKER_ERROR', String(error));
}

const UPKEEP_EVERY_MS = 60_000;
/** A running worker leaves a pulse in the store this often. */
const PULSE_MS = 10_000;
/** How long a stop waits for the last pulse to be written, in case the store is down. */
const LAST_BEAT_MS = 500;
/**
 * After a stop's timeout, how much longer it waits for the store to refund the interrupted
 * attempts, and then again for the broker to answer.
 */
const GRACE_MS = 2_000;
const RECONNECTING = { baseMs: 200, maxMs: 10_000 };
/**
 * An attempt that lasted this long had a working broker, so the reconnection backoff starts again.
 */
const STEADY_MS = 10_000;
const ABANDONED = { status: 'deferred', reason: 'WORKER_STOPPED', delayMs: 0 };
/** The part that all workers share: it passes messages to the consumer, and stops gracefully. */
class Supervisor {
    #settings;
    #stopping = controllerUnder();
    #outOfTime = controllerUnder();
    /** Each function ends one pending wait for the consumer. */
    #waits = new Waiters();
    constructor(settings) {
        this.#settings = settings;
    }
    /** Aborts when the worker is to take no more messages. */
    get stopping() {
        return this.#stopping.signal;
    }
    /** For a worker that its user closes, and that waits for its own jobs. */
    stop() {
        this.#stopping.abort();
    }
    /**
     * Processes a message, and then settles it. A handler that has timed out may still be running by
     * then, and still counts toward the worker's concurrency. So this resolves only when the handler
     * has returned too, or the worker is stopping.
     */
    async handle(body, delivery, settle) {
        let leftRunning;
        const processing = this.#settings.consumer.process(body, extended(delivery, {
            signal: delivery.signal ?? this.#outOfTime.signal,
            rateLimit: this.#settings.rateLimit,
            onLeftRunning(ended) {
                leftRunning = ended;
            },
        }));
        try {
            return await settle(await this.#unlessAbandoned(processing, ABANDONED));
        }
        finally {
            if (leftRunning)
                await unlessAborted(leftRunning, this.stopping).catch(() => { });
        }
    }
    /**
     * Calls `attempt` repeatedly until the worker stops. Each failure is reported, and is followed by
     * a wait. The wait grows while attempts keep failing quickly.
     */
    async keepTrying(attempt) {
        const { clock, report } = this.#settings;
        const { stopping: signal } = this;
        for (let failures = 0; !signal.aborted;) {
            const startedAt = clock.monotonic();
            try {
                await attempt();
                failures = 0;
            }
            catch (error) {
                if (!signal.aborted)
                    report(error);
                if (clock.monotonic() - startedAt > STEADY_MS)
                    failures = 0;
                await sleep(backoffMs(++failures, RECONNECTING, () => clock.random()), { signal, clock });
            }
        }
    }
    /**
     * Returns the user's handle on the worker. `ended` must resolve once the worker has stopped and
     * settled its messages.
     */
    worker(ended) {
        noteWorkerStart();
        const stopped = Promise.all([
            ended,
            this.#unlessAbandoned(this.#runUpkeep(), undefined),
            this.beatUntil(ended),
        ]);
        return {
            stop: async (options) => {
                const timeoutMs = timeoutIn(options);
                this.#stopping.abort();
                const over = controllerUnder();
                const timing = timeoutMs === Infinity ? [] : [this.#runOutOfTime(timeoutMs, over.signal)];
                await Promise.race([stopped, ...timing]).finally(() => over.abort());
            },
        };
    }
    /** Gives up on the handlers, then the store, and then the broker, unless `signal` aborts. */
    async #runOutOfTime(timeoutMs, signal) {
        const { clock } = this.#settings;
        await sleep(timeoutMs, { signal, clock });
        if (signal.aborted)
            return;
        this.#outOfTime.abort(new WorkerStoppedError());
        await sleep(GRACE_MS, { signal, clock });
        if (signal.aborted)
            return;
        this.#waits.callAll();
        await sleep(GRACE_MS + LAST_BEAT_MS, { signal, clock });
    }
    /** Settles as a call to the broker does, but waits only briefly once a stop is out of time. */
    withinStop(call) {
        const { signal } = this.#outOfTime;
        return unlessAborted(call, signal).catch(() => withDeadline(call, GRACE_MS, () => signal.reason, this.#settings.clock));
    }
    /**
     * Resolves to `otherwise` if a stop gives up on `work`. The consumer's writes go on in the
     * background. If one is lost, the job's lease expires and another worker takes over.
     */
    #unlessAbandoned(work, otherwise) {
        return new Promise((resolve, reject) => {
            work.then(resolve, reject).then(this.#waits.add(() => resolve(otherwise)));
        });
    }
    /** Tells the store that this worker is alive, and then that it has stopped. */
    async beatUntil(ended) {
        const { consumer, clock } = this.#settings;
        const beat = consumer['~beat'];
        if (!beat)
            return;
        const over = controllerUnder();
        const end = () => over.abort();
        ended.then(end, end);
        for (let change = 1; !over.signal.aborted; change = 0) {
            void beat(change);
            await sleep(PULSE_MS, { signal: over.signal, clock, isBackground: true });
        }
        await withDeadline(beat(-1), LAST_BEAT_MS, () => undefined, clock).catch(() => { });
    }
    async #runUpkeep() {
        const { consumer, clock } = this.#settings;
        const { stopping: signal } = this;
        while (consumer['~upkeep'] && !signal.aborted) {
            await consumer['~upkeep'](signal);
            await sleep(UPKEEP_EVERY_MS, { signal, clock, isBackground: true });
        }
        // Wait for any pruning that a delivery has started, since the caller is about to close the
        // store.
        await consumer['~upkeep']?.(signal);
    }
}
function timeoutIn(options) {
    optionalObject(options, "stop's options", '{ timeoutMs: 20_000 }');
    const { timeoutMs = Infinity, ...rest } = options ?? {};
    refuseUnknown(rest, 'stop');
    return timeoutMs === Infinity ? timeoutMs : wholeNumber(timeoutMs, 'timeoutMs', 0);
}

// Builds a deduplication id that contains the publish id. A broker that keeps the deduplication id,
// as BullMQ does, then needs no header for the publish id.
const UUID = '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}';
const IS_UUID = new RegExp(`^${UUID}$`);
const HOLDS_PUBLISH_ID = new RegExp(`^${UUID}-qc[0-9a-f]{10}$`);
/**
 * Returns undefined unless `id` is a UUID, whose characters every broker accepts. `scope` is a hash
 * of the contract's name and the job type.
 */
function ownDeduplicationId(id, scope, isKeyless) {
    return IS_UUID.test(id) ? `${id}-${isKeyless ? 'qc' : ''}${scope.slice(0, 10)}` : undefined;
}
function publishIdIn(deduplicationId) {
    const holdsOne = deduplicationId !== undefined && HOLDS_PUBLISH_ID.test(deduplicationId);
    return holdsOne ? deduplicationId.slice(0, deduplicationId.lastIndexOf('-')) : undefined;
}

// Stream processors and integration frameworks copy a message's headers to each message that they
// make from it. Our ids would make all of those one job, so the ids are bound to their body.
const BODY_MARK_HEADER = 'queue-contract-body';
/** Stands in for a mark where only its length matters. */
const ANY_MARK = '0'.repeat(16);
const markOf = (bodyHash) => bodyHash.slice(0, ANY_MARK.length);
/** Returns the headers, without this package's if those were written for another body. */
function headersFor(body, headers) {
    const mark = headers[BODY_MARK_HEADER];
    return mark === undefined || mark === markOf(sha256(body)) ? headers : withoutCarried(headers);
}

/** Enforces a worker's concurrency and rate limit, for a broker whose client does not. */
class ConcurrencyGate {
    #concurrency;
    #rateLimit;
    #clock;
    #slots;
    /** Tasks wait for the rate limit one at a time, so that they start in order. */
    #rateLimitLine = new Semaphore(1);
    /** When each of the recent starts stops counting against the rate limit, the earliest first. */
    #expiries = [];
    #events = new EventEmitter().setMaxListeners(0);
    /** How many tasks are running or waiting. */
    #held = 0;
    constructor({ concurrency, rateLimit, clock }) {
        this.#concurrency = concurrency;
        this.#rateLimit = rateLimit;
        this.#clock = clock;
        this.#slots = new Semaphore(concurrency);
    }
    /**
     * Calls `task` in its turn, first come first served. If `signal` has aborted by then, it calls
     * `giveBack` instead.
     */
    async run(task, signal, giveBack) {
        const start = async () => (signal?.aborted ? giveBack?.() : task());
        const rateLimit = this.#rateLimit;
        this.#held++;
        try {
            await this.#slots.run(rateLimit ? () => this.#paced(start, rateLimit, signal) : start);
        }
        finally {
            this.#held--;
            this.#events.emit('left');
        }
    }
    /** Resolves, once there is room, to the number of tasks that there is room for. */
    async room() {
        while (this.#held >= this.#concurrency)
            await once(this.#events, 'left');
        return this.#concurrency - this.#held;
    }
    async idle() {
        while (this.#held > 0)
            await once(this.#events, 'left');
    }
    /**
     * Counts from when each task really started, so that timers which fire late cannot cause a burst.
     */
    async #paced(start, { max, perMs }, signal) {
        const clock = this.#clock;
        const expiries = this.#expiries;
        let running;
        await this.#rateLimitLine.run(async () => {
            while (!signal?.aborted) {
                while (expiries[0] <= clock.monotonic())
                    expiries.shift();
                if (expiries.length < max)
                    break;
                await sleep(expiries[0] - clock.monotonic(), { signal, clock });
            }
            running = start();
            expiries.push(clock.monotonic() + perMs);
        });
        await running;
    }
}

// Keeps messages in order and delays them inside the worker, for a broker that cannot hold one
// message back while it delivers the next.
/**
 * Runs the messages of one lane in order, each to a final outcome. Different lanes run
 * concurrently.
 */
class Lanes {
    #settings;
    #gate;
    #supervisor;
    /** For each lane, a promise that resolves when its last message has ended. */
    #tails = new Map();
    constructor(settings, gate, supervisor) {
        [this.#settings, this.#gate, this.#supervisor] = [settings, gate, supervisor];
    }
    add(lane, message) {
        const run = () => this.#runToItsEnd(message);
        const tail = (this.#tails.get(lane)?.then(run) ?? run()).then(() => {
            if (this.#tails.get(lane) === tail)
                this.#tails.delete(lane);
        });
        this.#tails.set(lane, tail);
    }
    async #runToItsEnd(message) {
        const { clock } = this.#settings;
        const { released: signal } = message;
        if (message.delayMs && message.delayMs > 0)
            await sleep(message.delayMs, { signal, clock });
        while (!signal.aborted) {
            const delayMs = await this.#attempt(message);
            if (delayMs === undefined)
                return;
            await sleep(delayMs, { signal, clock });
        }
    }
    /** Resolves to the wait before the next attempt, if there is to be one. */
    async #attempt(message) {
        const { consumer, report } = this.#settings;
        const { released: signal } = message;
        let delayMs = AFTER_A_FAULT_MS;
        const task = async () => {
            if (!consumer.isReady)
                await consumer.ready({ signal });
            await this.#supervisor.handle(...message.read(), (outcome) => {
                delayMs = 'delayMs' in outcome ? outcome.delayMs : undefined;
                if (delayMs === undefined)
                    message.settle();
            });
        };
        await this.#gate.run(task, signal).catch((error) => signal.aborted || report(error));
        return delayMs;
    }
}
/**
 * The wait after `process` rejects. This package's consumers never reject, but if a user's own
 * does, its message must not be skipped.
 */
const AFTER_A_FAULT_MS = 1_000;

// For a broker that takes text, a producer encodes straight to a string. Such a message gets its
// `body` only when something uses it, such as a user's wrapper around the transport.
const textBodies = new WeakMap();
/** Whoever has the bytes may change them, so the text no longer counts once they exist. */
function replaceText(message, body) {
    textBodies.delete(message);
    Object.defineProperty(message, 'body', { value: body, writable: true });
    return body;
}
/** It is an own, enumerable member, so that a copy of the message has a body too. */
const BODY_ON_DEMAND = {
    enumerable: true,
    configurable: true,
    get() {
        return replaceText(this, Buffer.from(textBodies.get(this)?.text));
    },
    set(body) {
        replaceText(this, body);
    },
};
/** Adds the body to a message, in place. */
function withBody(fields, body) {
    const message = fields;
    if (typeof body === 'string') {
        textBodies.set(message, { text: body, bytes: Buffer.byteLength(body) });
        Object.defineProperty(message, 'body', BODY_ON_DEMAND);
    }
    else
        message.body = body;
    return message;
}
function bodySizeOf(message) {
    return textBodies.get(message)?.bytes ?? message.body.length;
}
/**
 * Returns undefined unless the body is UTF-8. A redriven body may hold any bytes, and decoding it
 * would silently replace the invalid ones.
 */
function bodyTextOf(message) {
    const text = textBodies.get(message)?.text;
    return text ?? (isUtf8(message.body) ? message.body.toString() : undefined);
}

/**
 * Extends the time for which a broker hides a held message from other workers. The calls passed to
 * it must report their own failures, and never reject.
 */
class Extensions {
    #inFlight;
    /** Starts one extension, without waiting for the broker's answer. */
    start(extend) {
        const earlier = this.#inFlight;
        this.#inFlight = extend().then(() => earlier);
    }
    /**
     * Extends after each third of `deadlineMs`. If one call fails or hangs, the next is still in time.
     * Resolves once `signal` has aborted and every call has ended, because a late extension would
     * undo the settling of its message.
     */
    async repeat(extend, deadlineMs, { signal, clock }) {
        for (;;) {
            await sleep(deadlineMs / 3, { signal, clock });
            if (signal.aborted)
                break;
            this.start(extend);
        }
        await this.#inFlight;
    }
}

// What the errors of AWS's clients mean. SQS and S3 share them.
/** The members in which S3 gives back a request's signed headers, or its expired token. */
const QUOTES_TOKEN = /^(Token-\d+|CanonicalRequest(Bytes)?)$/;
const TOKEN_HEADER = /(x-amz-security-token:)\S+/gi;
/** Rethrows an error without the session token that AWS quotes when it refuses a signature. */
function throwWithoutToken(error) {
    for (const name of Object.getOwnPropertyNames(Object(error))) {
        const text = Reflect.get(error, name);
        if (QUOTES_TOKEN.test(name))
            Reflect.deleteProperty(error, name);
        else if (typeof text === 'string')
            Reflect.set(error, name, text.replace(TOKEN_HEADER, '$1…'));
    }
    throw error;
}
/** STS's refusal of a role has the same name and status as a service's refusal of a call. */
function lacksCredentials({ name, message }) {
    return (name === 'CredentialsProviderError' ||
        /^(Resolved credential|Credential is)|to perform:? sts:/.test(message));
}
/** Returns undefined unless the client lacks its credentials or its region. */
function unconfiguredClient(error, service) {
    const lack = lacksCredentials(error) ? 'AWS credentials' : 'region';
    if (lack === 'region' && error.message !== 'Region is missing')
        return undefined;
    const problem = `The ${service} client has no ${lack}.`;
    return new TransportError('BROKER_REJECTED', problem, { cause: error, blamesMessage: false });
}
/** These have the status of a refusal, but the same request may succeed when it is sent again. */
const PASSES = /^(RequestTimeout|IncompleteBody|OperationAborted|TemporaryRedirect)/;
/** `isSendersFault` stands in for a status, which one entry of a batch does not have. */
function codeOfRefusal(name, status, isSendersFault = false) {
    // AWS throttles with a 400 or a 403.
    if (status === 429 || /Throttl/.test(name))
        return 'BROKER_RATE_LIMITED';
    if (status === 408 || PASSES.test(name))
        return 'BROKER_UNAVAILABLE';
    const isFinal = status === undefined ? isSendersFault : status >= 300 && status < 500;
    return isFinal ? 'BROKER_REJECTED' : 'BROKER_UNAVAILABLE';
}

export { ANY_MARK, BODY_MARK_HEADER, Batcher, ConcurrencyGate, DEFAULT_SEND_POLICY, Extensions, Lanes, MESSAGE_ID_HEADER, PUBLISH_ID_HEADER, PULSE_MS, Sender, Supervisor, TransportError, Watchdog, answerOf, asManyAsFit, beyondLimits, bodySizeOf, bodyTextOf, carriedIn, checkDelay, codeOfRefusal, concernsEveryMessage, controllerUnder, deliveriesFor, headersFor, headersOf, lacksCredentials, markOf, onlyReceipt, orderingKeyOf, ownDeduplicationId, publishIdIn, readAtMost, refusedWith, reporter, revivedHeaders, sendAllThatPass, sendInParts, serverOf, sizeFor, splitTiming, throwWithoutToken, unconfiguredClient, warnOfSetting, warnOfUnsupported, withBody, withoutCarried, workerSettings };
