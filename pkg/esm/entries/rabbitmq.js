import { refuseUnknown, optionalType, sleep } from '../shared/boundary.js';
import { withDeadline, sha256, extended, unlessAborted, Deadline } from '../shared/basics.js';
import { Watchdog, revivedHeaders, asManyAsFit, carriedIn, BODY_MARK_HEADER, markOf, withoutCarried, PUBLISH_ID_HEADER, TransportError, splitTiming, warnOfUnsupported, orderingKeyOf, headersOf, controllerUnder, answerOf, headersFor, warnOfSetting, workerSettings, ConcurrencyGate, Supervisor } from '../shared/transport.js';
import { errorMonitor } from 'node:events';
import { anonymousId } from '../shared/store.js';

// Everything that this adapter uses of amqplib's internals: a connection's socket, and the function
// that opens another connection.
function requireConnection(connection, what = 'The first argument') {
    if (typeof connection?.createConfirmChannel !== 'function') {
        throw new TypeError(`${what} must be a connection: await amqplib's \`connect\`.`);
    }
}
function socketOf(connection) {
    const internals = connection;
    return (internals._core?._model ?? internals).connection;
}
/** Under a memory or disk alarm, RabbitMQ stops reading from a connection that has published. */
function isBlocked(connection) {
    return socketOf(connection)?.blocked === true;
}
const BLOCKED = 'RabbitMQ has blocked the connection, because of a memory or disk alarm.';
/** Why each connection last failed, until it is open again. */
const lastFaults = new WeakMap();
/** amqplib tells only a connection's own listeners why it has closed, or cannot recover. */
function listenForFaults(connection) {
    if (lastFaults.has(connection))
        return;
    lastFaults.set(connection, undefined);
    const events = connection;
    for (const event of [errorMonitor, 'disconnect', 'connect-failed'])
        events.on?.(event, (fault) => lastFaults.set(connection, fault));
    events.on?.('connect', () => lastFaults.set(connection, undefined));
}
function withLastFault(text, connection) {
    const fault = lastFaults.get(connection);
    return fault ? `${text} The connection's last error: ${fault.message}` : text;
}
/**
 * A watchdog that destroys the socket when RabbitMQ stops answering. To amqplib that is a network
 * failure, which starts its recovery.
 */
function amqpWatchdog(connection, timing, report) {
    listenForFaults(connection);
    return new Watchdog(() => {
        const socket = socketOf(connection);
        if (socket?.blocked) {
            report?.(new Error(BLOCKED));
            return { answer: Promise.resolve(), onSilence() { } };
        }
        const ping = async () => (await connection.createChannel()).on('error', () => { }).close();
        return {
            answer: ping(),
            onSilence() {
                const silence = `RabbitMQ has not answered for ${timing.brokerTimeoutMs} ms.`;
                const error = new Error(socket?.blocked ? BLOCKED : withLastFault(silence, connection));
                report?.(error);
                // A blocked connection is healthy, so it is kept. Older releases of amqplib do not say
                // whether a connection is blocked, so theirs is kept too.
                if (socket?.blocked === false)
                    socket.stream?.destroy(error);
            },
        };
    }, timing);
}
function sharing(connection) {
    return async () => ({ connection, release() { } });
}
/**
 * Opens further connections with the address and credentials of a connection that has `recovery`.
 * Returns undefined for any other connection, because amqplib keeps neither for it.
 */
function siblingsOf(connection, timing) {
    const open = connection._core?._openModel;
    if (!open)
        return undefined;
    const { brokerTimeoutMs, clock } = timing;
    const missed = () => new Error(`RabbitMQ has not answered for ${brokerTimeoutMs} ms.`);
    function release(sibling) {
        // A blocked or silent socket would otherwise keep the process alive.
        const destroy = () => socketOf(sibling)?.stream?.destroy();
        withDeadline(sibling.close(), brokerTimeoutMs, missed, clock).then(destroy, destroy);
    }
    return async () => {
        // The error event can be ignored: a fault also closes the channel, which the caller notices.
        const opening = open().then((sibling) => sibling.on('error', () => { }));
        try {
            const sibling = await withDeadline(opening, brokerTimeoutMs, missed, clock);
            let isReleased = false;
            return {
                connection: sibling,
                release() {
                    if (!isReleased)
                        release(sibling);
                    isReleased = true;
                },
            };
        }
        catch (error) {
            opening.then(release, () => { });
            const text = `The second connection, for retries, has failed: ${Object(error).message}`;
            const advice = 'If RabbitMQ limits your connections, pass one as retryConnection.';
            throw new Error(`${text}. ${advice}`, { cause: error });
        }
    };
}

/** The longest step is 2^22 s, because older servers hold a TTL in 32 bits of milliseconds. */
const STEPS = Array.from({ length: 23 }, (_, power) => 2 ** power);
/** About 97 days, which is the sum of all the steps. */
const MAX_DELAY_MS = (2 ** STEPS.length - 1) * 1000;
const STEP_HEADER = 'queue-contract-delay-';
/** A publication that reaches `queue` after `delayMs`, rounded up to whole seconds. */
function delayed(queue, delayMs, body, properties) {
    const seconds = Math.ceil(Math.min(Math.max(delayMs, 1), MAX_DELAY_MS) / 1000);
    const steps = STEPS.filter((step) => step <= seconds);
    const headers = Object.fromEntries([
        ...Object.entries(properties.headers ?? {}).filter(([name]) => !name.startsWith(STEP_HEADER)),
        ...steps.filter((step) => seconds & step).map((step) => [`${STEP_HEADER}${step}s`, true]),
    ]);
    return {
        exchange: `${queue}.delay.${steps.at(-1)}s`,
        routingKey: queue,
        body,
        properties: { ...properties, headers },
        declare: (channel) => declareSteps(channel, queue, steps),
    };
}
/**
 * Binds the queue to the exchange of messages whose delay is over. A queue that was deleted and
 * recreated has lost that binding, and delayed messages could not reach it.
 */
async function rebind(channel, queue) {
    await channel.bindQueue(queue, `${queue}.delay.due`, '');
}
/**
 * Declares an exchange and a queue for each step. The exchange routes a message into the step's
 * queue if the message has that step's header, and otherwise to the next shorter step.
 */
async function declareSteps(channel, queue, steps) {
    let next = `${queue}.delay.due`;
    await channel.assertExchange(next, 'fanout');
    await channel.bindQueue(queue, next, '');
    for (const step of steps) {
        const name = `${queue}.delay.${step}s`;
        await channel.assertQueue(name, {
            messageTtl: step * 1000,
            deadLetterExchange: next,
            arguments: {
                'x-queue-type': 'quorum',
                // Without both of these, a message can be lost between two queues.
                'x-dead-letter-strategy': 'at-least-once',
                'x-overflow': 'reject-publish',
            },
        });
        await channel.assertExchange(name, 'headers', { alternateExchange: next });
        await channel.bindQueue(name, name, '', { 'x-match': 'all', [`${STEP_HEADER}${step}s`]: true });
        next = name;
    }
}

/**
 * amqplib writes a message's headers into a buffer of this size, and does not check that they fit.
 * Clients in other languages can send more.
 */
const MOST_HEADER_BYTES = 65_536;
/** An upper bound on the bytes that AMQP takes for a header's value, or for a table of headers. */
function encodedSizeOf(value) {
    // A value has a tag and a length, or else a tag and a number of at most eight bytes.
    if (typeof value === 'string' || value instanceof Buffer)
        return 5 + Buffer.byteLength(value);
    if (typeof value !== 'object')
        return 9;
    let bytes = 5;
    for (const name in value) {
        bytes += 1 + Buffer.byteLength(name) + encodedSizeOf(value[name]);
    }
    return bytes;
}

/**
 * Gives a publish id to a message from another producer, in a header that copies of the message
 * keep. RabbitMQ assigns no id, and a publisher may reuse a `messageId`, so the id is a hash that
 * also covers the timestamp, the type, the routing key and the body. Returns true if the message
 * has no `messageId`, and so got a newly generated id.
 */
function identify(message, clock) {
    const { properties, content } = message;
    if (carriedIn(properties.headers).publishId)
        return false;
    const { timestamp, type } = properties;
    const messageId = properties.messageId ?? celeryTaskIn(properties)?.id;
    const bodyHash = sha256(content);
    const id = messageId
        ? sha256(JSON.stringify([messageId, timestamp, type, firstRoutingKeyOf(message), bodyHash]))
        : anonymousId(clock);
    const ours = { [PUBLISH_ID_HEADER]: id, [BODY_MARK_HEADER]: markOf(bodyHash) };
    properties.headers = { ...properties.headers, ...ours };
    return !messageId;
}
/**
 * Celery puts a task's name and id in headers, and repeats the id as the correlation id. Without
 * that sign, a header named `id` may be about anything.
 */
function celeryTaskIn({ headers, correlationId }) {
    if (typeof headers?.task !== 'string')
        return undefined;
    return { name: headers.task, id: headers.id === correlationId ? correlationId : undefined };
}
function deliveryOf(message, queue) {
    const { messageId, timestamp, headers, type, priority, correlationId, replyTo } = message.properties;
    // AMQP's timestamp is in seconds, but many publishers fill it from Date.now().
    const enqueuedAt = headers?.timestamp_in_ms ?? (timestamp < 1e11 ? timestamp * 1000 : timestamp);
    const { jobKey, publishId, publishedAt } = carriedIn(headers);
    // A timestamp in seconds is rounded up to the end of its second. Otherwise a message published
    // just after an erasure could seem to be from before it, and would not run.
    const endOfSecond = headers?.timestamp_in_ms === undefined && timestamp < 1e11 ? enqueuedAt + 999 : undefined;
    const task = celeryTaskIn(message.properties);
    const visibleHeaders = withoutCarried(headers);
    return {
        system: 'rabbitmq',
        destination: queue,
        messageId: messageId ?? task?.id,
        enqueuedAt: typeof enqueuedAt === 'number' ? enqueuedAt : undefined,
        traceContext: visibleHeaders,
        type: type ?? task?.name,
        native: extended(message, {
            properties: extended(message.properties, { headers: visibleHeaders }),
        }),
        jobKey,
        publishId,
        publishedAt: publishedAt ?? endOfSecond,
        redriveOptions: { rabbitmq: { priority, correlationId, replyTo, headers: visibleHeaders } },
        deferIfPaused: true,
    };
}
/**
 * How many times this message has returned to a quorum queue from a worker that did not settle it.
 */
function redeliveriesOf({ properties }) {
    return Number(properties.headers?.['x-delivery-count']) || 0;
}
/**
 * Headers that a republished copy must not keep. Most are the broker's record of earlier
 * deliveries. With `x-death`, the broker would take another pass through a delay queue for a cycle.
 * `CC` would send the copy to other queues.
 */
const HEADER_NOT_TO_COPY = /^(x-death|x-(first|last)-death-.*|x-(delivery|acquired)-count|CC)$/;
/**
 * The properties under which to publish a message again. An `expiration` would cut its delay short,
 * and the broker refuses a `userId` that is not the worker's own.
 */
function propertiesToResend({ properties }) {
    const { expiration: _expiration, userId: _userId, headers = {}, ...kept } = properties;
    const entries = Object.entries(headers).filter(([name]) => !HEADER_NOT_TO_COPY.test(name));
    return { ...kept, headers: Object.fromEntries(entries) };
}
/** Plugins would drop or delay a redriven message that kept one of these. */
const PLUGIN_HEADERS = ['x-deduplication-header', 'x-delay'];
/** This leaves room for the headers that a redrive adds. */
const MOST_REDRIVEN_BYTES = MOST_HEADER_BYTES - 1024;
/** The properties that a redriven message had when it became a dead letter. */
function redrivenProperties(options) {
    if (!options?.rabbitmq)
        return undefined;
    const { headers, ...properties } = options.rabbitmq;
    const entries = Object.entries(revivedHeaders(headers) ?? {}).filter(([name]) => !HEADER_NOT_TO_COPY.test(name) && !PLUGIN_HEADERS.includes(name));
    const kept = asManyAsFit(entries, MOST_REDRIVEN_BYTES, encodedSizeOf);
    return { ...properties, headers: Object.fromEntries(kept) };
}
/** The broker's record of each queue that has dead-lettered this message, and why. */
function deathsOf({ properties }) {
    const deaths = properties.headers?.['x-death'];
    return Array.isArray(deaths) ? deaths.map(Object) : [];
}
/** A dead-letter exchange may change the routing key. The earliest death comes last. */
function firstRoutingKeyOf(message) {
    return deathsOf(message).at(-1)?.['routing-keys']?.[0] ?? message.fields.routingKey;
}
/** Whether `queue` has rejected this message before, and its dead-letter exchange led back here. */
function wasRejectedBy(message, queue) {
    return deathsOf(message).some((death) => death.queue === queue && death.reason === 'rejected');
}
/** Whether a length limit has pushed this message out of one of the delay queues of `queue`. */
function wasEvicted(message, queue) {
    return deathsOf(message).some((death) => death.reason === 'maxlen' && String(death.queue).startsWith(`${queue}.delay.`));
}

/**
 * How long a declaration is trusted. Nothing tells a publisher that a queue or a binding was
 * deleted, so the publisher declares them again after this time.
 */
const DECLARED_FOR_MS = 1000;
/**
 * Publishes persistent, mandatory messages on a confirm channel, which it reopens after a failure.
 */
class AmqpPublisher {
    #source;
    #timing;
    #connection;
    #link;
    constructor(source, timing) {
        this.#source = source;
        this.#timing = timing;
    }
    get isBlocked() {
        return this.#connection !== undefined && isBlocked(this.#connection);
    }
    /** Resolves once a queue has the message, and otherwise rejects with a `TransportError`. */
    async publish(publication) {
        const { exchange, routingKey, body, properties, declare } = publication;
        if (encodedSizeOf(properties.headers) > MOST_HEADER_BYTES) {
            const problem = "The message's headers are over the 64 KiB that amqplib can send.";
            throw new TransportError('BROKER_REJECTED', problem, { blamesMessage: true });
        }
        let link;
        try {
            this.#link ??= this.#open();
            link = await this.#link;
            if (declare)
                await link.watchdog.during(this.#declare(link, exchange, declare));
            await link.watchdog.during(confirmed(link.channel, publication));
        }
        catch (error) {
            // After a property that it cannot encode, an older amqplib matches confirms to the wrong
            // messages. So the channel must be replaced.
            if (error instanceof TypeError)
                await link?.watchdog.during(link.channel.close()).catch(() => { });
            throw explain(link?.fault ?? error, body);
        }
        // RabbitMQ confirms an unroutable message too, just after returning it.
        if (takeOne(link.returned, properties.messageId)) {
            const route = exchange ? `bound to "${exchange}" for "${routingKey}"` : `"${routingKey}"`;
            throw new TransportError('BROKER_REJECTED', `RabbitMQ has no queue ${route}.`, {
                blamesMessage: false,
            });
        }
    }
    /**
     * Does not wait for a channel that is still opening, because the connection may be down for a
     * long time.
     */
    close() {
        this.#link
            ?.then(({ channel, release }) => Promise.all([channel.close(), release()]))
            .catch(() => { });
    }
    async #declare({ channel, declared }, exchange, declare) {
        if (!declared.has(exchange)) {
            const forget = () => declared.delete(exchange);
            const forgetLater = () => {
                this.#timing.clock.setTimer(DECLARED_FOR_MS, forget, { isBackground: true });
            };
            declared.set(exchange, declare(channel).then(forgetLater));
        }
        await declared.get(exchange);
    }
    async #open() {
        let release = () => { };
        const forget = () => {
            this.#link = this.#connection = undefined;
            release();
        };
        try {
            const taken = await this.#source();
            const { connection } = taken;
            release = taken.release;
            this.#connection = connection;
            const watchdog = amqpWatchdog(connection, this.#timing);
            const channel = await watchdog.during(connection.createConfirmChannel());
            channel.on('close', forget);
            return linkOver(channel, watchdog, release);
        }
        catch (error) {
            forget();
            throw error;
        }
    }
}
function confirmed(channel, publication) {
    const { exchange, routingKey, body, properties } = publication;
    return new Promise((resolve, reject) => {
        const options = extended(properties, { persistent: true, mandatory: true });
        channel.publish(exchange, routingKey, body, options, (error) => error ? reject(error) : resolve());
    });
}
function linkOver(channel, watchdog, release) {
    const link = {
        channel,
        watchdog,
        release,
        declared: new Map(),
        returned: new Map(),
    };
    channel.on('error', (error) => {
        link.fault = error;
    });
    channel.on('return', ({ properties: { messageId } }) => {
        link.returned.set(messageId, (link.returned.get(messageId) ?? 0) + 1);
    });
    return link;
}
function takeOne(counts, key) {
    const count = counts.get(key) ?? 0;
    if (count > 1)
        counts.set(key, count - 1);
    else
        counts.delete(key);
    return count > 0;
}
/** AMQP's reply codes for access refused, not found, and precondition failed. */
const REFUSALS = [403, 404, 406];
const NACKED = 'a queue has refused it, as one does at its length limit or without a leader.';
function explain(cause, body) {
    // One oversized message closes the channel, which fails every message in flight with the same
    // error. The messages that are within the limit may be retried.
    const limit = Number(/larger than (?:configured )?max size (\d+)/.exec(cause.message)?.[1]);
    if (body.length > limit) {
        const problem = `The message is ${body.length} bytes, and RabbitMQ's max_message_size is ${limit}.`;
        return new TransportError('TOO_LARGE_FOR_BROKER', problem, { cause });
    }
    // amqplib throws a TypeError for a property that it cannot encode.
    const isRefusal = cause instanceof TypeError || (!limit && REFUSALS.includes(cause.code));
    const code = isRefusal ? 'BROKER_REJECTED' : 'BROKER_UNAVAILABLE';
    const why = cause.message === 'message nacked' ? NACKED : cause.message;
    const problem = `RabbitMQ did not take the message: ${why}`;
    return new TransportError(code, problem, {
        cause,
        blamesMessage: cause instanceof TypeError || undefined,
    });
}

/** Batches are large, because a batch of any size waits only once for the broker's disk. */
const BATCH_LIMITS = { maxBatchCount: 1000, maxBatchBytes: 4 << 20 };
/**
 * Makes a transport that publishes to RabbitMQ, and waits for the broker to confirm each message.
 * Its channel is opened on the first send, and closes with the connection.
 */
function rabbitmqTransport(connection, options) {
    requireConnection(connection);
    const [timing, { queue, exchange = '', routingKey = queue, ...rest }] = splitTiming(options);
    refuseUnknown(rest, 'rabbitmqTransport');
    if (typeof routingKey !== 'string' || (queue ? exchange || routingKey !== queue : !exchange)) {
        throw new TypeError('rabbitmqTransport needs either `queue`, or `exchange` and `routingKey`.');
    }
    optionalType(exchange, 'string', 'exchange');
    const publisher = new AmqpPublisher(sharing(connection), timing);
    const warnOfLoss = warnOfUnsupported(`RabbitMQ's "${queue ?? exchange}"`, ['groupId']);
    const send = async (message) => {
        const { body, delayMs, deduplicationId, type, native, redriveOptions } = message;
        warnOfLoss(message);
        if (delayMs && native?.expiration !== undefined) {
            const text = 'RabbitMQ cannot delay a message that has an `expiration`: leave one of them out.';
            throw new TransportError('BROKER_REJECTED', text, { blamesMessage: true });
        }
        const now = timing.clock.now();
        const defaults = {
            messageId: deduplicationId,
            type,
            contentType: 'application/json',
            timestamp: Math.floor(now / 1000),
        };
        const original = redrivenProperties(redriveOptions);
        const headers = Object.assign(headersOf(message), original?.headers, { timestamp_in_ms: now }, native?.headers);
        if (message.publishId || message.jobKey)
            headers[BODY_MARK_HEADER] = markOf(sha256(body));
        const properties = Object.assign(defaults, original, native, { headers });
        await publisher.publish(queue && delayMs
            ? delayed(queue, delayMs, body, properties)
            : { exchange, routingKey, body, properties });
        return { messageId: properties.messageId };
    };
    return {
        system: 'rabbitmq',
        groupOf: orderingKeyOf,
        destination: queue ?? exchange,
        limits: () => ({ maxDelayMs: queue ? MAX_DELAY_MS : 0, ...BATCH_LIMITS }),
        send,
        sendBatch: (messages) => Promise.all(messages.map((message) => send(message).catch((error) => error))),
    };
}

/** With this invalid limit, a declaration cannot create a queue. */
const NEVER_VALID = { 'x-max-length': -1 };
/** A queue that the server has named cannot be declared again, and is nearly always temporary. */
const isServerNamed = (queue) => queue.startsWith('amq.');
/** A refusal closes its channel, so each request has one of its own. */
async function refusalOf(connection, ask) {
    const channel = await connection.createChannel();
    channel.on('error', () => { });
    return ask(channel).then(() => channel.close().then(() => ''), String);
}
function refusalToDeclare(connection, queue, flags) {
    const options = { ...flags, autoDelete: false, arguments: NEVER_VALID };
    return refusalOf(connection, (channel) => channel.assertQueue(queue, options));
}
/** False too if the worker has no right to declare the queue, and so cannot find out. */
async function isAutoDelete(connection, queue) {
    if (isServerNamed(queue))
        return true;
    // RabbitMQ names the first flag that differs: `exclusive`, `durable`, and then `auto_delete`.
    let flags = { exclusive: false, durable: true };
    let refusal = await refusalToDeclare(connection, queue, flags);
    if (refusal.includes('RESOURCE_LOCKED')) {
        flags = { ...flags, exclusive: true };
        refusal = await refusalToDeclare(connection, queue, flags);
    }
    if (refusal.includes("arg 'durable'"))
        refusal = await refusalToDeclare(connection, queue, { ...flags, durable: false });
    return refusal.includes("arg 'auto_delete'");
}
/** Other queues refuse this priority as no number. A stream refuses any, and names its own type. */
async function isStream(connection, queue) {
    const options = { arguments: { 'x-priority': 'none' } };
    const refusal = await refusalOf(connection, (it) => it.consume(queue, () => { }, options));
    return refusal.includes('rabbit_stream_queue');
}
async function lacksRightToDelay(connection, queue) {
    if (isServerNamed(queue))
        return false;
    return (await refusalToDeclare(connection, `${queue}.delay.1s`)).includes('ACCESS_REFUSED');
}

/**
 * How long a message that is being republished keeps its concurrency slot. If its copy is not
 * confirmed by then, the message is parked: it waits without a slot.
 */
const SLOT_GRACE_MS = 500;
/**
 * With more parked messages than this, they keep their slots, so the worker stops taking new ones.
 */
const MAX_PARKED = 1000;
const DECLARE_EVERY_MS = 1000;
/**
 * A worker's use of one channel. RabbitMQ redelivers whatever is unsettled when the channel closes.
 */
class Subscription {
    #parts;
    #closed = controllerUnder();
    /** Aborts when the channel closes or the worker stops. */
    #ending;
    #parked = new Set();
    #fault;
    #consuming;
    #cancelled;
    #interrupt = () => { };
    #hasWarnedOfReturn = false;
    constructor(parts) {
        this.#parts = parts;
        this.#ending = controllerUnder(parts.supervisor.stopping);
        this.#ending.signal.addEventListener('abort', () => this.#cancel());
        parts.channel.on('error', (error) => this.#fail(error));
        parts.channel.on('close', () => {
            this.#closed.abort();
            this.#ending.abort();
        });
    }
    /**
     * Consumes whenever the consumer is ready. It always ends by throwing the reason why it stopped.
     */
    async run() {
        const { connection, channel, queue, consumer, gate, publisher } = this.#parts;
        const { signal } = this.#ending;
        try {
            for (;;) {
                // Each `consume` gets a full prefetch count, on top of the messages that the worker holds
                // already. So wait until there is room.
                await this.#keepingQueueAlive(async () => {
                    await unlessAborted(gate.room(), signal);
                    await consumer.ready({ signal });
                });
                signal.throwIfAborted();
                const interrupted = new Promise((resolve) => {
                    this.#interrupt = resolve;
                });
                this.#consuming = channel.consume(queue, (message) => this.#receive(message));
                await unlessAborted(this.#consuming, signal);
                await interrupted;
            }
        }
        catch (error) {
            if (this.#fault || !this.#closed.signal.aborted)
                throw this.#fault ?? error;
            // A connection tells why it has closed only after its channels have.
            const text = `The channel that consumes "${queue}" has closed.`;
            throw new Error(withLastFault(text, connection));
        }
        finally {
            this.#ending.abort();
            if (!this.#closed.signal.aborted)
                await gate.idle();
            await Promise.all(this.#parked);
            publisher.close();
            await this.#withinTimeout(channel.close()).catch(() => { });
        }
    }
    /** A queue with an expiry is deleted while it has no consumer, unless it is declared again. */
    async #keepingQueueAlive(pause) {
        const { channel, queue, clock } = this.#parts;
        const resumed = new AbortController();
        const { signal } = resumed;
        async function declareAgain() {
            for (;;) {
                await sleep(DECLARE_EVERY_MS, { signal, clock });
                if (signal.aborted)
                    return;
                await channel.checkQueue(queue);
            }
        }
        // A failure closes the channel, and is reported from there.
        declareAgain().catch(() => { });
        await pause().finally(() => resumed.abort());
    }
    /**
     * Adds a deadline to a call. The watchdog leaves a blocked connection open, so it would not end
     * the call.
     */
    #withinTimeout(call) {
        return answerOf('RabbitMQ', unlessAborted(call, this.#closed.signal), this.#parts);
    }
    /**
     * Stops deliveries. This must come before the next acknowledgement, which would make room for
     * another delivery.
     */
    #cancel() {
        const consuming = this.#consuming;
        this.#consuming = undefined;
        if (consuming) {
            const cancelling = consuming.then(({ consumerTag }) => this.#parts.channel.cancel(consumerTag));
            this.#cancelled = this.#withinTimeout(cancelling).then(this.#interrupt, this.#interrupt);
        }
        return this.#cancelled;
    }
    #fail(fault) {
        this.#fault ??= fault;
        this.#ending.abort();
    }
    #receive(message) {
        const { queue, maxRedeliveries, consumer, clock, report } = this.#parts;
        if (!message) {
            this.#fail(new Error(`RabbitMQ cancelled the consumer of "${queue}".`));
            return;
        }
        const { properties, content } = message;
        properties.headers &&= headersFor(content, properties.headers);
        if (wasEvicted(message, queue)) {
            const text = `A policy's length limit ends delays early. It must not match "${queue}.delay.*".`;
            report(new Error(text));
        }
        // An id that was generated here survives only in a republished copy. Without the copy, each
        // redelivery would get a new id, and the job's crashes would never be counted.
        const needsCopy = consumer.hasKeylessJobs && identify(message, clock) && message.fields.redelivered;
        if (!needsCopy && redeliveriesOf(message) < maxRedeliveries)
            this.#enqueue(message);
        // Republish at once, without waiting for a slot: the job ahead may be the one that kills the
        // process.
        else
            void this.#redeliverLater(message, 0);
    }
    #enqueue(message) {
        const { gate, report, consumer, mayCancel } = this.#parts;
        const { signal } = this.#ending;
        const start = () => void gate.run(() => this.#handle(message), signal).catch(report);
        if (mayCancel || consumer.isReady)
            start();
        else
            consumer.ready({ signal }).then(start, () => { });
    }
    #handle(message) {
        const { supervisor, queue } = this.#parts;
        const settle = (outcome) => this.#settle(message, outcome);
        return supervisor.handle(message.content, deliveryOf(message, queue), settle);
    }
    async #settle(message, outcome) {
        const { channel, queue, consumer, mayCancel } = this.#parts;
        if ((mayCancel && !consumer.isReady) || this.#ending.signal.aborted)
            await this.#cancel();
        if (this.#closed.signal.aborted)
            return;
        if ('delayMs' in outcome)
            return this.#redeliverLater(message, outcome.delayMs);
        if (outcome.status !== 'dead-lettered')
            return channel.ack(message);
        if (!wasRejectedBy(message, queue))
            return channel.reject(message, false);
        channel.ack(message);
        this.#warnOfReturn(outcome.deadLetterId);
    }
    #warnOfReturn(deadLetterId) {
        if (this.#hasWarnedOfReturn)
            return;
        this.#hasWarnedOfReturn = true;
        warnOfSetting(`Dead letter ${deadLetterId} has come back to "${this.#parts.queue}", as by a shovel, and ` +
            'was dropped. The store keeps it. To run such jobs, use dead-letters redrive.');
    }
    /**
     * Republishes a message with a delay, and resolves once the original is settled or parked. Under
     * a memory or disk alarm the broker accepts no copy, and only consuming messages lifts the alarm.
     * So a message that waits for its copy must not use up a slot or the prefetch count.
     */
    async #redeliverLater(message, delayMs) {
        const { clock, mayCancel } = this.#parts;
        const done = new AbortController();
        const waiting = this.#resendOrHold(message, delayMs).finally(() => {
            this.#parked.delete(waiting);
            done.abort();
        });
        this.#parked.add(waiting);
        await sleep(SLOT_GRACE_MS, { signal: done.signal, clock });
        if (done.signal.aborted)
            return;
        await (mayCancel && this.#parked.size <= MAX_PARKED ? this.#cancel() : waiting);
    }
    async #resendOrHold(message, delayMs) {
        const { queue, clock } = this.#parts;
        // The copy of an evicted message would evict another, and so on without end.
        const mayResend = delayMs === 0 || !wasEvicted(message, queue);
        if ((mayResend && (await this.#resend(message, delayMs))) || this.#closed.signal.aborted)
            return;
        // A requeued message would come straight back and soon reach the delivery limit, so the worker
        // holds it for the delay instead.
        await sleep(Math.max(delayMs, 1000), { signal: this.#ending.signal, clock });
        this.#enqueue(message);
    }
    /** Replaces a message with a delayed copy, and returns whether it could. */
    async #resend(message, delayMs) {
        const { channel, queue, publisher, report } = this.#parts;
        try {
            // Do not write to a blocked connection. Every attempt's copy would arrive when the alarm
            // ends.
            if (publisher.isBlocked)
                throw new Error(BLOCKED);
            const { content, fields } = message;
            const copy = delayed(queue, delayMs, content, propertiesToResend(message));
            // Keep the original routing key, because the queue's dead-letter exchange routes by it.
            await this.#withinTimeout(publisher.publish({ ...copy, routingKey: fields.routingKey }));
            channel.ack(message);
            return true;
        }
        catch (error) {
            if (!this.#closed.signal.aborted)
                report(publisher.isBlocked ? new Error(BLOCKED) : error);
            return false;
        }
    }
}

const LOW_DELIVERY_LIMIT = 6;
/**
 * A message is copied long before the limit, so that many deliveries remain if the worker dies
 * again before the copy is confirmed.
 */
function maxRedeliveriesUnder(deliveryLimit) {
    return deliveryLimit < 0 ? Infinity : deliveryLimit < LOW_DELIVERY_LIMIT ? 1 : 3;
}
/** Feeds a RabbitMQ queue to a consumer. Rejects if the queue is missing, or is a stream. */
async function rabbitmqWorker(connection, options) {
    const { queue, deliveryLimit = 20, consumerTimeoutMs = 1_800_000, retryConnection, ...shared } = options;
    const settings = workerSettings(shared);
    if (typeof queue !== 'string' || !queue)
        throw new TypeError('rabbitmqWorker needs a `queue`.');
    requireConnection(connection);
    if (retryConnection !== undefined)
        requireConnection(retryConnection, 'retryConnection');
    optionalType(deliveryLimit, 'number', 'deliveryLimit');
    optionalType(consumerTimeoutMs, 'number', 'consumerTimeoutMs');
    const maxRedeliveries = maxRedeliveriesUnder(deliveryLimit);
    const retries = retryConnection
        ? sharing(retryConnection)
        : (siblingsOf(connection, settings) ?? sharing(connection));
    const watchdog = amqpWatchdog(connection, settings, settings.report);
    const gate = new ConcurrencyGate(settings);
    const supervisor = new Supervisor(settings);
    const signal = supervisor.stopping;
    async function openChannel() {
        // This is refused if no message was ever delayed, since the delay exchange is then missing.
        await refusalOf(connection, (channel) => rebind(channel, queue));
        const channel = await connection.createChannel();
        // The event can be ignored until the subscription listens: a fault also rejects the call that
        // caused it.
        channel.on('error', () => { });
        await reportingIfSlow(channel.checkQueue(queue));
        await channel.prefetch(Math.min(settings.concurrency, 65_535));
        if (signal.aborted)
            await channel.close();
        return channel;
    }
    /** RabbitMQ takes a minute to refuse a call about a queue that it cannot reach. */
    function reportingIfSlow(call) {
        const { brokerTimeoutMs, clock, report } = settings;
        const text = `"${queue}" has given no answer for ${brokerTimeoutMs} ms. Its node may be down.`;
        const deadline = new Deadline(brokerTimeoutMs, () => report(new Error(text)), clock);
        return call.finally(() => deadline.cancel());
    }
    async function subscribe() {
        const channel = opened.pop() ?? (await unlessAborted(openChannel(), signal));
        const publisher = new AmqpPublisher(retries, settings);
        const parts = { ...settings, queue, channel, publisher, gate, supervisor, maxRedeliveries };
        await new Subscription({ ...parts, connection, mayCancel }).run();
    }
    async function openFirstChannel() {
        const channel = await openChannel();
        try {
            await refuseStream(connection, queue);
            if (deliveryLimit >= 0)
                await requireRightToDelay(retryConnection ?? connection, queue);
            return channel;
        }
        catch (error) {
            await channel.close().catch(() => { });
            throw error;
        }
    }
    const opened = [await watchdog.during(openFirstChannel())];
    const mayCancel = !(await watchdog.during(isAutoDelete(connection, queue)));
    warnOfLimits(connection, { queue, deliveryLimit, consumerTimeoutMs }, settings);
    const running = supervisor.keepTrying(subscribe).then(() => gate.idle());
    return supervisor.worker(watchdog.during(running));
}
async function refuseStream(connection, queue) {
    if (!(await isStream(connection, queue)))
        return;
    throw new Error(`"${queue}" is a stream, which keeps no place for a worker, so jobs would be skipped. ` +
        'Use a quorum queue.');
}
async function requireRightToDelay(connection, queue) {
    if (!(await lacksRightToDelay(connection, queue)))
        return;
    throw new Error(`This user may not declare "${queue}.delay.*", where retries wait. The worker would hold ` +
        'them, and each restart would bring them nearer to the delivery limit. Grant configure, ' +
        'write and read on those names, or pass deliveryLimit: -1 if the queue has no limit.');
}
function warnOfLimits(connection, { queue, deliveryLimit, consumerTimeoutMs }, { consumer, concurrency, rateLimit }) {
    if (!('waitForConnect' in connection)) {
        warnOfSetting(`The worker for "${queue}" cannot outlive its connection. Connect with { recovery: true }, ` +
            'which amqplib has from 1.1.');
    }
    if (deliveryLimit >= 0 && deliveryLimit < LOW_DELIVERY_LIMIT) {
        warnOfSetting(`With a delivery limit of ${deliveryLimit}, a few crashes in a row can make "${queue}" drop ` +
            'a job. Raise it to 20 or more, and pass it as `deliveryLimit`.');
    }
    const waitMs = rateLimit ? Math.ceil(concurrency / rateLimit.max) * rateLimit.perMs : 0;
    const heldMs = waitMs + consumer.timeoutMs;
    if (heldMs >= consumerTimeoutMs && consumerTimeoutMs !== Infinity) {
        warnOfSetting(`A message of "${queue}" may be held for ${heldMs} ms, and RabbitMQ takes it back after ` +
            `${consumerTimeoutMs} ms. Raise consumer_timeout, and pass it as \`consumerTimeoutMs\`.`);
    }
}

export { rabbitmqTransport, rabbitmqWorker };
