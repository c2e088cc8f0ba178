'use strict';

var boundary = require('../shared/boundary.js');
var transport = require('../shared/transport.js');
var basics = require('../shared/basics.js');
var store = require('../shared/store.js');

// What Confluent's client needs beyond kafkajs's interface. Settings that matter are given under
// librdkafka's own names, since the user's settings of those names would win over a `kafkaJS` one.
const BATCH_BYTES = 65_536;
const BATCH_RECORDS = 1_000;
/**
 * librdkafka makes its own batches. When it gives one up it goes on with the next, whose records
 * would overtake the others of their keys. So it is left no reason to give one up: it retries until
 * `brokerTimeoutMs` ends the connection, and its batches are small enough for any usual topic.
 */
function confluentProducerConfig(maxBytes) {
    return {
        kafkaJS: { allowAutoTopicCreation: false },
        acks: -1,
        'enable.idempotence': true,
        retries: 2 ** 31 - 1,
        'batch.size': Math.min(maxBytes, BATCH_BYTES),
        'linger.ms': 0,
        // `maxBytes` is the limit, so librdkafka's own is set as high as it goes.
        'message.max.bytes': 1e9,
    };
}
function confluentConsumerConfig(kafkaJS) {
    return {
        kafkaJS,
        'group.id': kafkaJS.groupId,
        // Under the newer protocol, the broker would choose the session's timeout.
        'group.protocol': 'classic',
        'auto.offset.reset': 'earliest',
        'enable.auto.commit': false,
        'js.consumer.max.batch.size': BATCH_RECORDS,
    };
}
/** Undefined for kafkajs, whose errors tell all that it knows. */
const internalClientOf = (client) => Object(client)._getInternalClient?.();
/** Hears why a connection or a login has failed, which the client tells only to its log. */
function onComplaint(client, hear) {
    internalClientOf(client)?.on('event.log', ({ fac, message }) => {
        if (fac === 'FAIL' || fac === 'FATAL')
            hear(message.replace(/^\[thrd:.*?\]: /, ''));
    });
}
/** Hears a consumer's errors, such as a missing right. The client only logs them, and goes on. */
function onConsumeError(consumer, hear) {
    const client = internalClientOf(consumer);
    if (!client)
        return;
    const consume = client.consume.bind(client);
    client.consume = (count, callback) => consume(count, (error, records) => {
        if (error)
            hear(error);
        callback(error, records);
    });
}

// One interface over the two supported clients, kafkajs and Confluent's. They differ mainly in
// where their settings go.
/** The resource type of a topic in Kafka's protocol. */
const TOPIC_RESOURCE = 2;
function checkKafka(kafka) {
    if (typeof kafka?.producer === 'function' && typeof kafka.consumer === 'function')
        return;
    throw new TypeError("The first argument must be a Kafka, from kafkajs or from @confluentinc/kafka-javascript's KafkaJS.");
}
const isKafkajs = (kafka) => 'logger' in kafka;
/**
 * A producer that waits for every in-sync replica, and does not create a topic whose name is
 * misspelled.
 */
function producerOf(kafka, maxBytes) {
    const config = isKafkajs(kafka) ? KAFKAJS_PRODUCER : confluentProducerConfig(maxBytes);
    return kafka.producer(config);
}
/**
 * kafkajs waits for all in-sync replicas by default. It must not retry: it would skip the brokers
 * that have answered, and so confirm records whose leader has moved to one of them, unsent.
 */
const KAFKAJS_PRODUCER = { allowAutoTopicCreation: false, retry: { retries: 0 } };
/**
 * Whether Kafka keeps only the last record of each key in this topic. False if that cannot be
 * learned: Confluent's client has no call for it, and the user may lack the permission.
 */
async function isCompacted(kafka, topic) {
    if (!isKafkajs(kafka))
        return false;
    const admin = Object(kafka).admin({ retry: { retries: 0 } });
    try {
        await admin.connect();
        const { resources } = await admin.describeConfigs({
            resources: [{ type: TOPIC_RESOURCE, name: topic, configNames: ['cleanup.policy'] }],
        });
        return resources[0].configEntries[0].configValue.includes('compact');
    }
    catch {
        return false;
    }
    finally {
        await admin.disconnect();
    }
}

// Reads the errors of both clients. Kafka's own codes are positive, and librdkafka's are negative.
const UNKNOWN_TOPIC = [3, -188];
const UNKNOWN_PARTITION = -190;
const LOGIN_REFUSED = 58;
/** The user may not use the topic, the group or the cluster, or could not log in. */
const NOT_ALLOWED = [29, 30, 31, LOGIN_REFUSED];
const TOO_LARGE = [10, 18];
/** Besides those: an invalid topic, an invalid record, and settings that librdkafka refuses. */
const REFUSED = [...UNKNOWN_TOPIC, ...NOT_ALLOWED, 17, 87, -172];
/** The first numeric Kafka error code in an error or in its chain of causes. */
function errorCodeOf(error) {
    const { code, name, cause } = Object(error);
    if (name === 'KafkaJSSASLAuthenticationError')
        return LOGIN_REFUSED;
    return typeof code === 'number' ? code : cause && errorCodeOf(cause);
}
/** Adds what the client has logged to an error, unless that holds an answer of the broker's. */
function withComplaint(error, complaint) {
    if (complaint === undefined || (errorCodeOf(error) ?? 0) > 0)
        return error;
    const explained = new Error(`${Object(error).message} (${complaint})`, { cause: error });
    const isRefused = /SASL authentication error|authorization failed/i.test(complaint);
    return isRefused ? Object.assign(explained, { code: LOGIN_REFUSED }) : explained;
}
/** Whether a client has reported this fault, and it may be gone in a moment. */
const mayPass = (error) => /^KafkaJS/.test(Object(error).name) && !NOT_ALLOWED.includes(errorCodeOf(error));
const isTooLarge = (error) => TOO_LARGE.includes(errorCodeOf(error));
/** Tells why a record was not written. */
function explain(cause, topic) {
    if (cause instanceof transport.TransportError)
        return cause;
    if (isTooLarge(cause)) {
        const text = `"${topic}" takes fewer bytes than this. Pass its max.message.bytes as maxBytes.`;
        return new transport.TransportError('TOO_LARGE_FOR_BROKER', text, { cause });
    }
    const text = `Kafka has not confirmed a record for "${topic}": ${Object(cause).message}`;
    const isRefused = REFUSED.includes(errorCodeOf(cause));
    return new transport.TransportError(isRefused ? 'BROKER_REJECTED' : 'BROKER_UNAVAILABLE', text, { cause });
}
/** Tells why a worker could not join its group, or had to leave it. */
function explainToWorker(cause, topic) {
    const code = errorCodeOf(cause);
    if (UNKNOWN_TOPIC.includes(code))
        return new Error(`Kafka has no topic "${topic}".`, { cause });
    if (code !== undefined || !/group coordinator/.test(Object(cause).message))
        return cause;
    // kafkajs drops the broker's reason.
    const reasons = 'Either it is down, or the user is not authorized to read the group.';
    return new Error(`Kafka has named no coordinator for the group. ${reasons}`, { cause });
}

/** One producer's connection, which does not end under a call that is still using it. */
class ProducerConnection {
    #connected;
    #timing;
    #calls = new Set();
    /** The work that goes on although its call has timed out. */
    #abandoned = new Set();
    #complaint;
    constructor(kafka, topic, maxBytes, timing) {
        this.#timing = timing;
        const producer = producerOf(kafka, maxBytes);
        this.#connected = producer
            .connect()
            .then(async () => ({ producer, isCompacted: await isCompacted(kafka, topic) }));
        onComplaint(producer, (text) => {
            this.#complaint = text;
        });
    }
    get isIdle() {
        return this.#calls.size === 0;
    }
    async use(work) {
        let hasFailed = false;
        // A record must not be sent after its caller has been told that it failed.
        const unlessFailed = (value) => (hasFailed ? Promise.reject() : value);
        const wait = (ms) => boundary.sleep(ms, this.#timing).then(unlessFailed);
        const working = this.#connected.then(unlessFailed).then((connected) => work(connected, wait));
        const call = transport.answerOf('Kafka', working, this.#timing);
        this.#calls.add(call);
        try {
            const result = await call;
            this.#complaint = undefined;
            return result;
        }
        catch (error) {
            hasFailed = true;
            this.#abandoned.add(working);
            void Promise.allSettled([working]).then(() => this.#abandoned.delete(working));
            throw withComplaint(error, this.#complaint);
        }
        finally {
            this.#calls.delete(call);
        }
    }
    async end() {
        await Promise.allSettled(this.#calls);
        const disconnect = () => this.#connected.then(({ producer }) => producer.disconnect());
        const outliving = Promise.allSettled(this.#abandoned);
        await transport.answerOf('Kafka', disconnect(), this.#timing).catch(() => { });
        // kafkajs connects again in a send that has outlived its connection.
        outliving.then(disconnect).catch(() => { });
    }
}

// Converts an outgoing message to a Kafka record, and a consumed record to a delivery.
const originalOf = ({ redriveOptions }) => redriveOptions?.kafka ?? {};
/** The key that a user chose, now or when a redriven message was first published. */
function chosenKeyOf(message) {
    const { key } = originalOf(message);
    return message.native?.key ?? (key === undefined ? undefined : Buffer.from(key, 'base64'));
}
/** Names the records that are handled in order with this one. */
function laneOf(message) {
    const key = chosenKeyOf(message);
    return key === undefined ? transport.orderingKeyOf(message) : `key ${Buffer.from(key).toString('latin1')}`;
}
/**
 * The partition that a message must go to, if any. A redriven record returns to its own, because
 * clients hash keys differently and ours may choose another for that key.
 */
function partitionOf(message, topic) {
    const original = originalOf(message);
    return message.native?.partition ?? (original.topic === topic ? original.partition : undefined);
}
function recordOf(message, topic, mark = transport.markOf(basics.sha256(message.body))) {
    const { body, deduplicationId, type, native } = message;
    const partition = partitionOf(message, topic);
    const defaultHeaders = {
        [transport.MESSAGE_ID_HEADER]: deduplicationId,
        [transport.BODY_MARK_HEADER]: mark,
        ...(type !== undefined && { type }),
    };
    return {
        key: chosenKeyOf(message) ?? transport.orderingKeyOf(message) ?? null,
        value: body,
        headers: {
            ...transport.revivedHeaders(originalOf(message).headers),
            ...defaultHeaders,
            ...transport.headersOf(message),
            ...native?.headers,
        },
        ...(partition !== undefined && { partition }),
    };
}
function deliveryOf(record, topic, partition) {
    const { key, offset, timestamp } = record;
    const texts = {};
    for (const name in record.headers) {
        const last = [record.headers[name]].flat().at(-1);
        if (last !== null && last !== undefined)
            texts[name] = String(last);
    }
    const headers = transport.headersFor(record.value, texts);
    const carried = transport.carriedIn(headers);
    const visibleHeaders = transport.withoutCarried(record.headers);
    const published = {
        destination: topic,
        messageId: headers[transport.MESSAGE_ID_HEADER] ?? `${partition}:${offset}`,
        enqueuedAt: Number(timestamp) > 0 ? Number(timestamp) : undefined,
    };
    const original = {
        ...(key && { key: key.toString('base64'), topic, partition }),
        headers: visibleHeaders,
    };
    return {
        system: 'kafka',
        ...published,
        traceContext: transport.withoutCarried(headers),
        type: headers.type,
        native: { ...record, topic, partition, headers: visibleHeaders },
        ...carried,
        // A redrive reaches every consumer group. It carries this id, so that those which have run the
        // job see a duplicate.
        publishId: carried.publishId ?? store.publishIdOf(published),
        redriveOptions: { kafka: original },
        deferIfPaused: true,
    };
}

/** A new leader is usually known by then. Longer faults are left to the producer's retries. */
const WAITS_BEFORE_RESENDING_MS = [100, 800];
const receiptOf = ({ deduplicationId }) => ({ messageId: deduplicationId });
/** kafkajs sends one batch to each partition, and fails the send if any of them is refused. */
async function writeTogether({ producer, isCompacted }, topic, messages, wait) {
    if (isCompacted && messages.some((message) => chosenKeyOf(message) === undefined)) {
        const text = `"${topic}" is compacted, so Kafka may delete a job when a later one has its key. Use another topic, or choose each key with native.key.`;
        throw new transport.TransportError('BROKER_REJECTED', text, { blamesMessage: false });
    }
    const records = messages.map((message) => recordOf(message, topic));
    const send = ([waitMs, ...laterWaits]) => producer.send({ topic, messages: records }).catch((error) => {
        if (waitMs === undefined || error.name !== 'KafkaJSNumberOfRetriesExceeded')
            throw error;
        return wait(waitMs).then(() => send(laterWaits));
    });
    const written = await send(WAITS_BEFORE_RESENDING_MS);
    // kafkajs silently drops the records for a partition that it does not know.
    if (records[0].partition !== undefined && written.length === 0) {
        throw Object.assign(new Error('Unknown partition.'), { code: UNKNOWN_PARTITION });
    }
    return messages.map(receiptOf);
}
/**
 * Confluent's client makes its own batches, and writes the rest of a send in which one record is
 * too large. It tells which record that was only if each is given to it alone.
 */
async function writeEach({ producer }, topic, messages) {
    const write = (message) => producer.send({ topic, messages: [recordOf(message, topic)] }).then(() => receiptOf(message), (cause) => (isTooLarge(cause) ? explain(cause, topic) : Promise.reject(cause)));
    const results = await Promise.all(messages.map(write));
    let hasFitAlone = false;
    for (const [at, result] of results.entries()) {
        if (!(result instanceof transport.TransportError))
            continue;
        // Its batch may have been too large, rather than the record.
        results[at] = await write(messages[at]);
        hasFitAlone ||= !(results[at] instanceof transport.TransportError);
    }
    if (hasFitAlone) {
        const fault = `"${topic}" has refused a batch for its size, so records may have changed order.`;
        transport.warnOfSetting(`${fault} Pass its max.message.bytes as maxBytes.`);
    }
    return results;
}

/**
 * Upper bounds on the framing of a record with its batch, and on the framing of one key or header
 * string.
 */
const [RECORD_BYTES, HEADER_BYTES] = [128, 8];
/**
 * Makes a transport that sends each message as a Kafka record, and waits until every in-sync
 * replica has it. It cannot delay a message.
 */
function kafkaTransport(kafka, options) {
    checkKafka(kafka);
    const [timing, { topic, maxBytes = 1_000_000, ...rest }] = transport.splitTiming(options);
    boundary.refuseUnknown(rest, 'kafkaTransport');
    boundary.checkName(topic, 'topic');
    boundary.wholeNumber(maxBytes, 'maxBytes', 1);
    const write = isKafkajs(kafka) ? writeTogether : writeEach;
    let current;
    let isClosed = false;
    async function retire(connection) {
        if (current !== connection)
            return;
        current = undefined;
        await connection?.end();
    }
    /** Sends messages that all name the same partition, or none. */
    async function sendTogether(messages, isRepeat = false) {
        current ??= new ProducerConnection(kafka, topic, maxBytes, timing);
        const connection = current;
        try {
            return await connection.use((connected, wait) => write(connected, topic, messages, wait));
        }
        catch (cause) {
            if (isTooLarge(cause)) {
                if (messages.length === 1)
                    return [explain(cause, topic)];
                // The topic's limit applies to a whole batch, so each of these records may well fit.
                const half = messages.length >> 1;
                const first = await sendTogether(messages.slice(0, half));
                return first.concat(await sendTogether(messages.slice(half)));
            }
            // The connection may have gone silent, its login may have been refused, or it may not know of
            // a new partition. So the next attempt gets a new one.
            void retire(connection);
            if (errorCodeOf(cause) !== UNKNOWN_PARTITION)
                throw explain(cause, topic);
            if (!isRepeat)
                return await sendTogether(messages, true);
            const text = `"${topic}" has no partition ${partitionOf(messages[0], topic)}.`;
            const refusal = new transport.TransportError('BROKER_REJECTED', text, { cause, blamesMessage: true });
            return messages.map(() => refusal);
        }
        finally {
            if (isClosed && connection.isIdle)
                void retire(connection);
        }
    }
    // A partition that does not exist must not fail the records for the others.
    const sendBatch = (batch) => transport.sendInParts(batch, (message) => partitionOf(message, topic), sendTogether);
    return {
        system: 'kafka',
        groupOf: laneOf,
        destination: topic,
        limits: () => ({ maxBytes, maxBatchCount: 1_000, maxBatchBytes: maxBytes }),
        sizeOf(message) {
            const { key, value, headers } = recordOf(message, topic, transport.ANY_MARK);
            const texts = [key, ...Object.entries(headers).flat(2)];
            const sizes = texts.map((text) => Buffer.byteLength(text ?? '') + HEADER_BYTES);
            return sizes.reduce((sum, size) => sum + size, value.length + RECORD_BYTES);
        },
        send: (message) => sendBatch([message]).then(transport.onlyReceipt),
        sendBatch,
        close() {
            isClosed = true;
            return retire(current);
        },
    };
}

// A member of a consumer group, on either client.
/**
 * How long the broker may hold a fetch open. A resumed partition may wait this long to be fetched.
 */
const FETCH_WAIT_MS = 250;
/** Confluent's client gives an offset of 0 as none. This, committed with it, tells the two apart. */
const COMMIT_MARK = 'queue-contract';
/** A group member that never commits offsets by itself. A new group starts at the oldest record. */
function memberOf(kafka, { topic, group, sessionTimeoutMs, report }) {
    const common = {
        groupId: group,
        sessionTimeout: sessionTimeoutMs,
        heartbeatInterval: Math.min(3_000, Math.ceil(sessionTimeoutMs / 4)),
        maxWaitTimeInMs: FETCH_WAIT_MS,
        allowAutoTopicCreation: false,
    };
    const [fromBeginning, autoCommit, usesKafkajs] = [true, false, isKafkajs(kafka)];
    const config = usesKafkajs
        ? { ...common, retry: { retries: 2, restartOnFailure: async () => false } }
        : confluentConsumerConfig(common);
    const consumer = kafka.consumer(config);
    let assigned = [];
    let hasLeft = false;
    let complaint;
    let joining;
    const admin = usesKafkajs
        ? Object(kafka).admin({ retry: { retries: 2 } })
        : undefined;
    async function storedOffsets(partitions) {
        const wanted = partitions.map((partition) => ({ topic, partition }));
        if (!admin)
            return consumer.committed(wanted, sessionTimeoutMs);
        try {
            return (await admin.fetchOffsets({ groupId: group, topics: [topic] }))[0].partitions;
        }
        finally {
            // The call is several requests, and each connects again if it must.
            if (hasLeft)
                await admin.disconnect();
        }
    }
    /** kafkajs shares out the leader's topic among all members, whatever topics they have asked for. */
    async function reportOtherTopics() {
        // A member's metadata lists its topics, each after its length in two bytes.
        const listed = Buffer.concat([Buffer.of(0, topic.length), Buffer.from(topic)]);
        const { members } = await consumer.describeGroup();
        const lists = members.map(({ memberMetadata }) => memberMetadata);
        if (lists.every((list) => list.length === 0 || list.includes(listed)))
            return;
        const fault = `The group "${group}" reads another topic besides "${topic}", so kafkajs leaves partitions unread.`;
        report(new Error(`${fault} Give each topic a group of its own.`));
    }
    return {
        async start(onBatch, onFailure) {
            if (usesKafkajs) {
                consumer.on('consumer.crash', ({ payload }) => onFailure(payload.error));
                consumer.on('consumer.group_join', ({ payload }) => {
                    assigned = payload.memberAssignment[topic] ?? [];
                    reportOtherTopics().catch(() => { });
                });
            }
            const connecting = consumer.connect();
            onComplaint(consumer, (text) => {
                complaint = text;
            });
            onConsumeError(consumer, (cause) => report(new Error(`Kafka cannot deliver "${topic}": ${Object(cause).message}`, { cause })));
            await connecting;
            await admin?.connect();
            await consumer.subscribe({ topics: [topic], ...(usesKafkajs && { fromBeginning }) });
            async function eachBatch({ batch, resolveOffset }) {
                // Without this, Confluent's client would redeliver a batch that causes its partition to be
                // paused.
                const last = batch.messages.at(-1);
                if (last)
                    resolveOffset(last.offset);
                onBatch(batch);
            }
            joining = consumer.run({ eachBatch, ...(usesKafkajs && { autoCommit }) }).catch(onFailure);
        },
        complaint: () => complaint,
        assigned: () => (usesKafkajs ? assigned : consumer.assignment().map((one) => one.partition)),
        setPaused: (partition, isPaused) => void consumer[isPaused ? 'pause' : 'resume']([{ topic, partitions: [partition] }]),
        commit: (offsets) => consumer.commitOffsets(offsets.map((one) => ({ topic, ...one, metadata: COMMIT_MARK }))),
        async withOffset(partitions) {
            const known = (await storedOffsets(partitions)).filter(({ offset, metadata }) => Number(offset ?? -1) >= 0 || metadata === COMMIT_MARK);
            return new Set(known.map(({ partition }) => partition));
        },
        async leave() {
            // kafkajs leaves only a group that it has finished joining. Otherwise the member would keep
            // its partitions until its session times out.
            await joining;
            hasLeft = true;
            await Promise.all([consumer.disconnect(), admin?.disconnect()]);
        },
    };
}

/**
 * A partition is paused when its unsettled records reach either of these limits. It is resumed when
 * they are below half of both.
 */
const MOST_RECORDS = 10_000;
const MOST_BYTES = 16 * 1024 * 1024;
/** The records that a worker has received from one partition, in one unbroken run of fetches. */
class Partition {
    /** The size of each record that is not settled, by its offset. The earliest comes first. */
    #unsettled;
    #bytes;
    #lastOffset;
    constructor(ending) {
        this.isPaused = false;
        /** The size of each record that is not settled, by its offset. The earliest comes first. */
        this.#unsettled = new Map();
        this.#bytes = 0;
        this.#lastOffset = '-1';
        this.released = transport.controllerUnder(ending);
    }
    /**
     * Whether a record comes after all those received so far. If not, the client has rewound, as it
     * does after a rebalance.
     */
    isFollowedBy({ offset }) {
        return BigInt(offset) > BigInt(this.#lastOffset);
    }
    add({ offset, key, value }) {
        const bytes = (key?.length ?? 0) + (value?.length ?? 0);
        this.#unsettled.set(offset, bytes);
        this.#bytes += bytes;
        this.#lastOffset = offset;
    }
    settle({ offset }) {
        this.#bytes -= this.#unsettled.get(offset) ?? 0;
        this.#unsettled.delete(offset);
    }
    /** The offset that is safe to commit: every record before it is settled. */
    get committable() {
        const [first] = this.#unsettled.keys();
        return first ?? String(BigInt(this.#lastOffset) + 1n);
    }
    /** Whether there is an offset to commit, or a position from which fetching is to resume. */
    get isUnderWay() {
        return this.isPaused || this.committable !== this.committed;
    }
    get shouldPause() {
        const share = Math.max(this.#unsettled.size / MOST_RECORDS, this.#bytes / MOST_BYTES);
        return share >= (this.isPaused ? 0.5 : 1);
    }
}

/**
 * How often offsets are committed. After a crash, the records settled since the last commit are
 * delivered again, and the store recognizes them as duplicates.
 */
const COMMIT_EVERY_MS = 500;
/**
 * ILLEGAL_GENERATION, UNKNOWN_MEMBER_ID and REBALANCE_IN_PROGRESS. A commit that fails with one of
 * these is ignored, because the partition's next owner will commit.
 */
const REBALANCE_CODES = [22, 25, 27];
/**
 * One period of a worker's membership in its consumer group. The client's batch handler only queues
 * the records, so the client goes on polling however long a job or a backoff takes.
 *
 * A session need not notice a rebalance promptly. If it goes on with a partition that it has lost,
 * the store lets only one worker hold each job. Neither worker starts a record until the previous
 * record with the same key has ended.
 */
class Session {
    #parts;
    #ending;
    #partitions = new Map();
    /** For each assigned partition, whether the group is known to have had an offset in it. */
    #hadOffset = new Map();
    #fault;
    #failingSince;
    constructor(parts) {
        this.#parts = parts;
        this.#ending = transport.controllerUnder(parts.supervisor.stopping);
    }
    async start() {
        const started = this.#parts.member.start((batch) => this.#receive(batch), (fault) => this.#fail(fault));
        await this.#withinTimeout(started).catch((fault) => {
            this.#fail(fault);
            // If the client does connect after the deadline, it must not stay in the group.
            void started.finally(() => this.#parts.member.leave()).catch(() => { });
            throw this.#explain(fault);
        });
        return this;
    }
    /** Commits offsets until the worker stops. It throws if a fault ends the session first. */
    async run() {
        const { member, gate, clock } = this.#parts;
        const { signal } = this.#ending;
        void this.#reportSilence();
        while (!signal.aborted) {
            await boundary.sleep(COMMIT_EVERY_MS, { signal, clock });
            await this.#commitUnlessInterrupted();
        }
        if (this.#fault === undefined) {
            await gate.idle();
            await this.#commit().catch((fault) => this.#fail(fault));
        }
        await this.#withinTimeout(member.leave()).catch(() => { });
        if (this.#fault !== undefined)
            throw this.#explain(this.#fault);
    }
    /** An idle worker commits nothing, so nothing else would show that Kafka is silent. */
    async #reportSilence() {
        const { member, clock, brokerTimeoutMs, report } = this.#parts;
        const { signal } = this.#ending;
        for (;;) {
            await boundary.sleep(brokerTimeoutMs / 3, { signal, clock });
            if (signal.aborted)
                return;
            try {
                // While a member is joining, Confluent's client holds its other requests back.
                const assigned = member.assigned().slice(0, 1);
                if (assigned.length > 0)
                    await this.#withinTimeout(member.withOffset(assigned));
            }
            catch (fault) {
                if (!signal.aborted && !mayPass(fault))
                    report(this.#explain(fault));
            }
        }
    }
    #explain(fault) {
        const { topic, member } = this.#parts;
        return explainToWorker(withComplaint(fault, member.complaint()), topic);
    }
    /**
     * Commits fail for a moment whenever the group's coordinator moves. A member could not leave its
     * group then either, so its successor would have to wait for a whole session's timeout.
     */
    async #commitUnlessInterrupted() {
        const { clock, brokerTimeoutMs } = this.#parts;
        const startedAt = clock.monotonic();
        try {
            await this.#commit();
            this.#failingSince = undefined;
        }
        catch (fault) {
            this.#failingSince ??= startedAt;
            const isLasting = clock.monotonic() - this.#failingSince >= brokerTimeoutMs;
            if (isLasting || !mayPass(fault))
                this.#fail(fault);
        }
    }
    #withinTimeout(call) {
        return this.#parts.supervisor.withinStop(transport.answerOf('Kafka', call, this.#parts));
    }
    #fail(fault) {
        this.#fault ??= fault;
        this.#ending.abort();
    }
    #receive({ partition: partitionId, messages }) {
        const { topic, lanes, member } = this.#parts;
        // A batch of a partition that is no longer ours could overtake the records that we gave up.
        if (messages.length === 0 || !member.assigned().includes(partitionId))
            return;
        if (this.#partitions.get(partitionId)?.isFollowedBy(messages[0]) === false) {
            // While the session is ending, keep the old state, so that the running records can still be
            // committed.
            if (this.#ending.signal.aborted)
                return;
            this.#release(partitionId);
        }
        const partition = this.#partitions.get(partitionId) ?? new Partition(this.#ending.signal);
        this.#partitions.set(partitionId, partition);
        for (const record of messages) {
            const { key, value, offset } = record;
            partition.add(record);
            // A record without a value is a Kafka tombstone, which holds no job.
            if (value === null)
                partition.settle(record);
            else {
                const lane = key ? `${partitionId} ${key.toString('latin1')}` : `${partitionId}:${offset}`;
                lanes.add(lane, {
                    released: partition.released.signal,
                    read: () => [value, deliveryOf(record, topic, partitionId)],
                    settle: () => {
                        partition.settle(record);
                        if (partition.isPaused && !partition.released.signal.aborted)
                            this.#updatePause(partitionId);
                    },
                });
            }
        }
        this.#updatePause(partitionId);
    }
    #updatePause(partitionId, isPaused = this.#partitions.get(partitionId)?.shouldPause === true) {
        const partition = this.#partitions.get(partitionId);
        if (!partition || partition.isPaused === isPaused)
            return;
        partition.isPaused = isPaused;
        try {
            this.#parts.member.setPaused(partitionId, isPaused);
        }
        catch (fault) {
            this.#fail(fault);
        }
    }
    #release(partitionId) {
        this.#updatePause(partitionId, false);
        this.#partitions.get(partitionId)?.released.abort();
        this.#partitions.delete(partitionId);
    }
    /**
     * Kafka forgets a group's offsets when their topic is deleted. If one of that name is made again,
     * the old topic's offsets would skip its first records. So the session ends before it commits
     * them, and the next one starts at the oldest record.
     */
    async #throwIfOffsetsAreGone(assigned) {
        const { member, topic } = this.#parts;
        const hadOffset = this.#hadOffset;
        const toRead = assigned.filter((id) => !hadOffset.has(id) || (hadOffset.get(id) && this.#partitions.get(id)?.isUnderWay));
        if (toRead.length === 0)
            return;
        const stored = await this.#withinTimeout(member.withOffset(toRead));
        const gone = toRead.find((id) => hadOffset.get(id) && !stored.has(id));
        if (gone !== undefined) {
            const loss = `Kafka has dropped this group's offset in partition ${gone} of "${topic}"`;
            const outcome = 'It is read from its oldest record.';
            throw new Error(`${loss}, as it does with a deleted topic. ${outcome}`);
        }
        for (const id of toRead)
            hadOffset.set(id, stored.has(id));
    }
    async #commit() {
        const { member } = this.#parts;
        const assigned = member.assigned();
        for (const id of [...this.#partitions.keys(), ...this.#hadOffset.keys()]) {
            if (assigned.includes(id))
                continue;
            this.#release(id);
            this.#hadOffset.delete(id);
        }
        await this.#throwIfOffsetsAreGone(assigned);
        const moved = [...this.#partitions]
            .map(([partitionId, held]) => ({ held, partition: partitionId, offset: held.committable }))
            .filter(({ held, offset }) => offset !== held.committed);
        if (moved.length === 0)
            return;
        try {
            await this.#withinTimeout(member.commit(moved.map(({ held, ...offset }) => offset)));
            for (const { held, partition, offset } of moved) {
                held.committed = offset;
                this.#hadOffset.set(partition, true);
            }
        }
        catch (error) {
            if (!REBALANCE_CODES.includes(errorCodeOf(error)))
                throw error;
        }
    }
}

/**
 * Feeds a Kafka topic to a consumer. Records with the same key run in order, and records with
 * different keys may run concurrently. Resolves once Kafka has answered.
 */
async function kafkaWorker(kafka, options) {
    const { topic, group: givenGroup, sessionTimeoutMs = 30_000, ...shared } = options;
    const settings = transport.workerSettings(shared);
    checkKafka(kafka);
    boundary.checkName(topic, 'topic');
    // Under kafkajs, two topics that share a group are not read whole.
    const group = givenGroup ?? `${settings.consumer.name}.${topic}`;
    if (givenGroup !== undefined)
        boundary.checkName(givenGroup, 'group');
    boundary.wholeNumber(sessionTimeoutMs, 'sessionTimeoutMs', 1);
    const gate = new transport.ConcurrencyGate(settings);
    const supervisor = new transport.Supervisor(settings);
    const lanes = new transport.Lanes(settings, gate, supervisor);
    const parts = { ...settings, topic, lanes, gate, supervisor };
    function join() {
        const member = memberOf(kafka, { topic, group, sessionTimeoutMs, report: settings.report });
        return new Session({ ...parts, member }).start();
    }
    const joined = [await join()];
    const running = supervisor.keepTrying(async () => (joined.pop() ?? (await join())).run());
    return supervisor.worker(running.then(() => gate.idle()));
}

exports.kafkaTransport = kafkaTransport;
exports.kafkaWorker = kafkaWorker;
