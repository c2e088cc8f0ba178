'use strict';

var boundary = require('../shared/boundary.js');
var transport = require('../shared/transport.js');
var pubsub = require('@google-cloud/pubsub');
var store = require('../shared/store.js');
var basics = require('../shared/basics.js');

/** gRPC status codes. */
const INVALID_ARGUMENT = 3;
const DEADLINE_EXCEEDED = 4;
const NOT_FOUND = 5;
const PERMISSION_DENIED = 7;
const RESOURCE_EXHAUSTED = 8;
const codeOf = (error) => Object(error).code;
function checkPubSub(pubsub) {
    if (typeof pubsub?.getClientConfig === 'function')
        return;
    throw new TypeError('The first argument must be a PubSub, from @google-cloud/pubsub.');
}
/**
 * Resolves to undefined if permission is denied. A role may be allowed to use a topic or a
 * subscription, but not to read its settings.
 */
function ifPermitted(call) {
    return call.catch((error) => codeOf(error) === PERMISSION_DENIED ? undefined : Promise.reject(error));
}
/** Turns off the client library's retries, which would hide a failure for a minute. */
const ONE_TRY = { retry: null };
/**
 * gRPC's own deadline is this much later than ours. It ends a call that we have given up on, so
 * that the connection can close.
 */
const GRPC_GRACE_MS = 500;
/**
 * Low-level gRPC clients that have the settings of the user's `PubSub`. The `PubSub` is not used
 * directly, because its streams lease any number of messages, and its connections cannot be
 * replaced when they go silent.
 */
class PubsubConnection {
    #pubsub;
    #timing;
    #clients;
    constructor(pubsub, timing) {
        [this.#pubsub, this.#timing] = [pubsub, timing];
    }
    /** The full resource name. A short name is taken to be in the client's own project. */
    async fullName(kind, name) {
        if (name.startsWith('projects/'))
            return name;
        // The client learns its project while it looks for its credentials.
        await this.call(async () => { });
        return `projects/${this.#pubsub.projectId}/${kind}/${name}`;
    }
    /** Creates the clients if there are none. Each client connects when it is first used. */
    #connect() {
        this.#clients ??= this.#pubsub.getClientConfig().then((config) => {
            const ownConfig = { ...config, 'grpc.use_local_subchannel_pool': 1 };
            return {
                publisher: new pubsub.v1.PublisherClient(ownConfig),
                subscriber: new pubsub.v1.SubscriberClient(ownConfig),
            };
        }, (error) => {
            this.#clients = undefined;
            throw error;
        });
        return this.#clients;
    }
    /** Makes one call under a deadline. If it gets no answer, the next call uses a new connection. */
    async call(use) {
        const used = this.#connect();
        const options = { ...ONE_TRY, timeout: this.#timing.brokerTimeoutMs + GRPC_GRACE_MS };
        try {
            return await transport.answerOf('Pub/Sub', used.then((clients) => use(clients, options)), this.#timing);
        }
        catch (error) {
            if (codeOf(error) === undefined && this.#clients === used)
                void this.close();
            throw error;
        }
    }
    /** Closes the clients. Calls that are in flight are allowed to finish. */
    async close() {
        const closing = this.#clients?.then((all) => Promise.all(Object.values(all).map((client) => client.close())));
        this.#clients = undefined;
        await closing?.catch(() => { });
    }
}

/**
 * The attribute that holds the time at which a delayed message is due. Pub/Sub cannot delay a
 * message, so the worker that pulls the message holds it until then.
 */
const NOT_BEFORE = 'queue-contract-not-before';
/** A delayed message waits in a worker's memory, and holds back its ordering key. */
const LONGEST_DELAY_MS = 3_600_000;
const MOST_ATTRIBUTE_BYTES = 1024;
function messageOf(message, now) {
    const { body, type, delayMs, hasDefaultGroup, native, redriveOptions } = message;
    const original = redriveOptions?.gcp_pubsub ?? {};
    // Drop a header that is too long, such as a large `baggage`, or Pub/Sub would refuse the message.
    const headers = Object.entries(transport.headersOf(message)).filter(([, value]) => Buffer.byteLength(value) <= MOST_ATTRIBUTE_BYTES);
    const attributes = {
        ...original.attributes,
        ...Object.fromEntries(headers),
        ...(type !== undefined && { type }),
        ...(delayMs && { [NOT_BEFORE]: String(now + delayMs) }),
        ...native?.attributes,
    };
    // With its subject's ordering key, a delayed message would hold back that subject's later
    // messages.
    const defaultKey = delayMs && hasDefaultGroup ? undefined : transport.orderingKeyOf(message);
    const orderingKey = native?.orderingKey ?? original.orderingKey ?? defaultKey ?? '';
    return { data: body, attributes, orderingKey };
}
const notBeforeOf = ({ attributes }) => Number(attributes?.[NOT_BEFORE]) || 0;
function deliveryOf(message, subscription) {
    const { messageId, orderingKey, publishTime, attributes } = message;
    const { seconds, nanos } = publishTime ?? {};
    const visibleAttributes = transport.withoutCarried(attributes ?? undefined);
    const carried = transport.carriedIn(attributes ?? undefined);
    const published = {
        messageId: messageId ?? undefined,
        enqueuedAt: Number(seconds) * 1000 + Math.floor(Number(nanos) / 1e6) || undefined,
    };
    // Google adds attributes of its own, and refuses them in a publish.
    const publishable = Object.entries(visibleAttributes).filter(([name]) => !/^goog/i.test(name));
    const original = {
        ...(orderingKey && { orderingKey }),
        ...(publishable.length > 0 && { attributes: Object.fromEntries(publishable) }),
    };
    return {
        system: 'gcp_pubsub',
        destination: subscription,
        ...published,
        traceContext: visibleAttributes,
        type: visibleAttributes.type,
        native: { ...message, attributes: visibleAttributes },
        ...carried,
        // A redrive reaches every subscription. It carries this id, which is the same in all of them,
        // so that those which have run the job see a duplicate.
        publishId: carried.publishId ?? store.publishIdOf(published),
        redriveOptions: { gcp_pubsub: original },
        deferIfPaused: true,
    };
}

/**
 * A publish request may have 10 MB, including the topic's name. Delays are limited to an hour,
 * because a delayed message waits in a worker's memory.
 */
const MAX_BYTES = 10_000_000 - 1_000;
const LIMITS = {
    maxBytes: MAX_BYTES,
    maxBatchBytes: MAX_BYTES,
    maxBatchCount: 1_000,
    maxDelayMs: LONGEST_DELAY_MS,
};
/** An upper bound on the framing of a message, or of one attribute. */
const FRAMING_BYTES = 16;
const CODES = new Map([
    [INVALID_ARGUMENT, 'BROKER_REJECTED'],
    [NOT_FOUND, 'BROKER_REJECTED'],
    [PERMISSION_DENIED, 'BROKER_REJECTED'],
    [RESOURCE_EXHAUSTED, 'BROKER_RATE_LIMITED'],
]);
/**
 * Makes a transport that publishes to a Pub/Sub topic. It refuses to publish to a topic that has no
 * subscription and no retention, because Pub/Sub would drop every message.
 */
function pubsubTransport(pubsub, options) {
    checkPubSub(pubsub);
    const [timing, { topic: name, ...rest }] = transport.splitTiming(options);
    boundary.refuseUnknown(rest, 'pubsubTransport');
    boundary.checkName(name, 'topic');
    const connection = new PubsubConnection(pubsub, timing);
    function explain(cause) {
        const text = `Pub/Sub has not confirmed a message for "${name}": ${Object(cause).message}`;
        return new transport.TransportError(CODES.get(codeOf(cause)) ?? 'BROKER_UNAVAILABLE', text, { cause });
    }
    async function sendBatch(batch) {
        const topic = await connection.fullName('topics', name);
        const all = batch.map((message) => messageOf(message, timing.clock.now()));
        async function publish(messages) {
            try {
                const [{ messageIds }] = await connection.call((clients, options) => clients.publisher.publish({ topic, messages }, options));
                return messages.map((_, at) => ({ messageId: messageIds?.[at] }));
            }
            catch (cause) {
                return messages.map(() => explain(cause));
            }
        }
        // One request may hold only one ordering key.
        return transport.sendInParts(all, ({ orderingKey }) => orderingKey, publish);
    }
    return {
        system: 'gcp_pubsub',
        groupOf: (message) => message.native?.orderingKey ?? transport.orderingKeyOf(message),
        delaysInWorker: true,
        destination: name,
        async limits() {
            const topic = await connection.fullName('topics', name);
            const isDropped = await dropsMessages(connection, topic).catch((cause) => {
                throw explain(cause);
            });
            if (!isDropped)
                return LIMITS;
            const text = `"${name}" has no subscription, so Pub/Sub would drop each message. Create one first.`;
            throw new transport.TransportError('BROKER_REJECTED', text, { blamesMessage: false });
        },
        sizeOf(message) {
            const { data, attributes, orderingKey } = messageOf(message, timing.clock.now());
            const texts = [orderingKey, ...Object.entries(attributes).flat()];
            return texts.reduce((sum, text) => sum + Buffer.byteLength(text) + FRAMING_BYTES, data.length);
        },
        send: (message) => sendBatch([message]).then(transport.onlyReceipt),
        sendBatch,
        close: () => connection.close(),
    };
}
/**
 * Whether a topic has neither a subscription nor message retention. False if the role may not list
 * the topic's subscriptions.
 */
async function dropsMessages(connection, topic) {
    const found = await ifPermitted(connection.call((clients, options) => clients.publisher.listTopicSubscriptions({ topic, pageSize: 1 }, { ...options, autoPaginate: false })));
    if (found?.[0].length !== 0)
        return false;
    const topicSettings = await ifPermitted(connection.call((clients, options) => clients.publisher.getTopic({ topic }, options)));
    return !topicSettings?.[0].messageRetentionDuration;
}

/** An ack id takes up to about 200 bytes, and a request that lists ack ids may have 512 KB. */
const IDS_IN_A_REQUEST = 2_000;
/** When its unsettled messages reach either limit, a worker pulls no more until some have ended. */
const MOST_MESSAGES = 10_000;
const MOST_BYTES = 64 * 1024 * 1024;
/**
 * Keeps extending the ack deadlines of the messages that a worker holds, so that Pub/Sub does not
 * give them to another worker.
 */
class Leases {
    #parts;
    /** The size of each held message, by its ack id. */
    #held = new Map();
    #bytes = 0;
    #toAcknowledge = [];
    #acknowledging;
    #extensions = new transport.Extensions();
    constructor(parts) {
        this.#parts = parts;
    }
    get isFull() {
        return this.#held.size >= MOST_MESSAGES || this.#bytes >= MOST_BYTES;
    }
    /**
     * Starts to hold these messages. Their deadlines are extended at once, because they arrive with
     * the subscription's own ack deadline, which may be shorter than ours.
     */
    take(sizes) {
        for (const [ackId, bytes] of sizes) {
            this.#held.set(ackId, bytes);
            this.#bytes += bytes;
        }
        this.#extensions.start(() => this.#setDeadline([...sizes.keys()], this.#parts.deadlineSeconds));
    }
    /**
     * Acknowledgements that are made while a request is in flight are sent together in the next
     * request.
     */
    acknowledge(ackId) {
        this.#bytes -= this.#held.get(ackId) ?? 0;
        this.#held.delete(ackId);
        this.#toAcknowledge.push(ackId);
        this.#acknowledging ??= this.#acknowledgeAll();
    }
    /**
     * Extends the deadlines until `signal` aborts, and then returns the unsettled messages to
     * Pub/Sub.
     */
    async keepUntil(signal) {
        const { deadlineSeconds, clock } = this.#parts;
        const extendAll = () => this.#setDeadline([...this.#held.keys()], deadlineSeconds);
        await this.#extensions.repeat(extendAll, deadlineSeconds * 1000, { signal, clock });
        await this.#acknowledging;
        // After a deadline of 0, Google's emulator lets a key's later messages overtake these. It keeps
        // their order if the deadline expires.
        await this.#setDeadline([...this.#held.keys()], 1);
    }
    async #setDeadline(all, ackDeadlineSeconds) {
        const { connection, subscription, report } = this.#parts;
        const requests = Array.from({ length: Math.ceil(all.length / IDS_IN_A_REQUEST) }, () => {
            const request = { subscription, ackIds: all.splice(0, IDS_IN_A_REQUEST), ackDeadlineSeconds };
            return connection
                .call((clients, options) => clients.subscriber.modifyAckDeadline(request, options))
                .catch(report);
        });
        await Promise.all(requests);
    }
    /**
     * If an acknowledgement fails, the message is delivered again and the store recognizes a
     * duplicate.
     */
    async #acknowledgeAll() {
        const { connection, subscription, report } = this.#parts;
        while (this.#toAcknowledge.length > 0) {
            const request = { subscription, ackIds: this.#toAcknowledge.splice(0, IDS_IN_A_REQUEST) };
            await connection
                .call((clients, options) => clients.subscriber.acknowledge(request, options))
                .catch(report);
        }
        this.#acknowledging = undefined;
    }
}

const LONGEST_DEADLINE_MS = 600_000;
const LONG_POLL_MS = 20_000;
const MOST_IN_A_PULL = 1_000;
const PAUSE_WHILE_FULL_MS = 100;
/**
 * Feeds a Pub/Sub subscription to a consumer. A message that is to be retried stays with this
 * worker, so Pub/Sub does not count the retry as a delivery attempt. Rejects if there is no such
 * subscription.
 */
async function pubsubWorker(pubsub, options) {
    const defaultDeadlineMs = Math.min(options.consumer?.leaseMs, LONGEST_DEADLINE_MS);
    const { subscription: name, ackDeadlineMs = defaultDeadlineMs, ...shared } = options;
    const settings = transport.workerSettings(shared);
    const { consumer, clock } = settings;
    checkPubSub(pubsub);
    boundary.checkName(name, 'subscription');
    boundary.wholeNumber(ackDeadlineMs, 'ackDeadlineMs', 1, LONGEST_DEADLINE_MS);
    const connection = new PubsubConnection(pubsub, settings);
    const subscription = await connection.fullName('subscriptions', name);
    const deadlineSeconds = Math.ceil(ackDeadlineMs / 1000);
    const leases = new Leases({ ...settings, connection, subscription, deadlineSeconds });
    const gate = new transport.ConcurrencyGate(settings);
    const supervisor = new transport.Supervisor(settings);
    const lanes = new transport.Lanes(settings, gate, supervisor);
    const signal = supervisor.stopping;
    /**
     * Long-polls for messages. A pull that finds nothing looks the same as a silent connection. So
     * after a pull times out, a call that always gets an answer tests the connection.
     */
    async function pull(maxMessages) {
        const subscriber = await connection.call(async (clients) => {
            await clients.subscriber.initialize();
            return clients.subscriber;
        });
        if (signal.aborted)
            return {};
        const headers = { 'x-goog-request-params': `subscription=${encodeURIComponent(subscription)}` };
        // `subscriber.pull` makes this same call, but does not expose `cancel`.
        const call = subscriber.innerApiCalls.pull({ subscription, maxMessages }, 
        // The server must know the deadline. Google's emulator goes on handing messages to a pull that
        // was only cancelled.
        { ...ONE_TRY, timeout: LONG_POLL_MS, otherArgs: { headers } });
        try {
            return (await basics.unlessAborted(call, signal))[0];
        }
        catch (error) {
            if (!signal.aborted && codeOf(error) !== DEADLINE_EXCEEDED)
                throw error;
            call.cancel();
            if (!signal.aborted)
                await basics.unlessAborted(describe(connection, subscription), signal);
            return {};
        }
    }
    async function poll() {
        const room = await gate.room();
        await consumer.ready({ signal });
        if (leases.isFull || signal.aborted)
            return boundary.sleep(PAUSE_WHILE_FULL_MS, { signal, clock });
        const { receivedMessages } = await pull(Math.min(room, MOST_IN_A_PULL));
        const received = new Map(receivedMessages?.map((it) => [it.ackId, it.message ?? {}]));
        leases.take(new Map(Array.from(received, ([ackId, { data }]) => [ackId, data?.length ?? 0])));
        for (const [ackId, message] of received) {
            const { orderingKey, messageId, data } = message;
            lanes.add(orderingKey ? `key ${orderingKey}` : `id ${messageId}`, {
                released: signal,
                delayMs: Math.min(notBeforeOf(message) - clock.now(), LONGEST_DELAY_MS),
                read: () => [data, deliveryOf(message, name)],
                settle: () => leases.acknowledge(ackId),
            });
        }
    }
    await checkSubscription(connection, subscription, consumer.retry).catch(async (error) => {
        await connection.close();
        throw error;
    });
    const idle = new AbortController();
    void supervisor.keepTrying(poll).then(() => gate.idle().then(() => idle.abort()));
    return supervisor.worker(leases.keepUntil(idle.signal).then(() => connection.close()));
}
async function describe(connection, subscription) {
    const call = connection.call((clients, options) => clients.subscriber.getSubscription({ subscription }, options));
    return (await ifPermitted(call))?.[0];
}
/**
 * Throws if the subscription's dead-letter topic would drop messages. Warns if Pub/Sub could give
 * up on a job before the consumer's retry policy does.
 */
async function checkSubscription(connection, name, retry) {
    const details = await describe(connection, name);
    if (!details) {
        return transport.warnOfSetting(`The dead-letter policy and retention of "${name}" were not checked: this role lacks pubsub.subscriptions.get.`);
    }
    if (details.topic === '_deleted-topic_') {
        transport.warnOfSetting(`The topic of "${name}" has been deleted, so it gets no new message, even from a new topic of that name. Once it is drained, make it again.`);
    }
    const { deadLetterTopic, maxDeliveryAttempts } = details.deadLetterPolicy ?? {};
    if (deadLetterTopic && (await dropsMessages(connection, deadLetterTopic))) {
        throw new Error(`"${name}" forwards messages to "${deadLetterTopic}", which has no subscription and would drop them. Create one, or remove the dead-letter policy.`);
    }
    const [allowed, needed] = [maxDeliveryAttempts || 5, transport.deliveriesFor(retry.maxAttempts)];
    if (deadLetterTopic && allowed < needed) {
        transport.warnOfSetting(`"${name}" forwards a message after ${allowed} deliveries, which restarts can use up before its ${retry.maxAttempts} attempts are spent. Set maxDeliveryAttempts to at least ${needed}.`);
    }
    const retentionMs = Number(details.messageRetentionDuration?.seconds) * 1000;
    if (retentionMs <= retry.maxAgeMs) {
        transport.warnOfSetting(`"${name}" deletes messages after ${retentionMs} ms, and a job may be retried for ${retry.maxAgeMs} ms. Raise its retention, or lower retry.maxAgeMs.`);
    }
}

exports.pubsubTransport = pubsubTransport;
exports.pubsubWorker = pubsubWorker;
