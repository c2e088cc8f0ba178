import { refuseUnknown, checkName, wholeNumber, sleep } from '../shared/boundary.js';
import { headersOf, orderingKeyOf, MESSAGE_ID_HEADER, carriedIn, withoutCarried, splitTiming, answerOf, TransportError, controllerUnder, workerSettings, ConcurrencyGate, Supervisor, Lanes } from '../shared/transport.js';

// One interface over the two supported clients, kafkajs and Confluent's. They differ mainly in
// where their settings go.
/**
 * How long the broker may hold a fetch open. A resumed partition may wait this long to be fetched.
 */
const FETCH_WAIT_MS = 250;
const CONFLUENT_BATCH_RECORDS = 1_000;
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
function producerOf(kafka) {
    const allowAutoTopicCreation = false;
    // kafkajs waits for all in-sync replicas by default. It gets few retries, because this package's
    // producer retries a failed send itself.
    const config = isKafkajs(kafka)
        ? { allowAutoTopicCreation, retry: { retries: 2 } }
        : { kafkaJS: { allowAutoTopicCreation, acks: -1, idempotent: true }, 'linger.ms': 0 };
    return kafka.producer(config);
}
/** A group member that never commits offsets by itself. A new group starts at the oldest record. */
function memberOf(kafka, { topic, group, sessionTimeoutMs }) {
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
        : {
            kafkaJS: { ...common, fromBeginning, autoCommit },
            'js.consumer.max.batch.size': CONFLUENT_BATCH_RECORDS,
        };
    const consumer = kafka.consumer(config);
    let assigned = [];
    return {
        async start(onBatch, onFailure) {
            if (usesKafkajs) {
                consumer.on('consumer.crash', ({ payload }) => onFailure(payload.error));
                consumer.on('consumer.group_join', ({ payload }) => {
                    assigned = payload.memberAssignment[topic] ?? [];
                });
            }
            await consumer.connect();
            await consumer.subscribe({ topics: [topic], ...(usesKafkajs && { fromBeginning }) });
            async function eachBatch({ batch, resolveOffset }) {
                // Without this, Confluent's client would redeliver a batch that causes its partition to be
                // paused.
                const last = batch.messages.at(-1);
                if (last)
                    resolveOffset(last.offset);
                onBatch(batch);
            }
            consumer.run({ eachBatch, ...(usesKafkajs && { autoCommit }) }).catch(onFailure);
        },
        owns: (partition) => usesKafkajs
            ? assigned.includes(partition)
            : consumer.assignment().some((one) => one.partition === partition),
        setPaused: (partition, isPaused) => void consumer[isPaused ? 'pause' : 'resume']([{ topic, partitions: [partition] }]),
        commit: (offsets) => consumer.commitOffsets(offsets.map((one) => ({ topic, ...one }))),
        leave: () => consumer.disconnect(),
    };
}
/** The first numeric Kafka error code in an error or in its chain of causes. */
function errorCodeOf(error) {
    const { code, cause } = Object(error);
    return typeof code === 'number' ? code : cause && errorCodeOf(cause);
}

function recordOf(message) {
    const { body, deduplicationId, type, native, redriveOptions } = message;
    const { key: originalKey } = redriveOptions?.kafka ?? {};
    const defaultHeaders = {
        [MESSAGE_ID_HEADER]: deduplicationId,
        ...(type !== undefined && { type }),
    };
    return {
        key: native?.key ??
            (originalKey === undefined
                ? (orderingKeyOf(message) ?? null)
                : Buffer.from(originalKey, 'base64')),
        value: body,
        headers: { ...defaultHeaders, ...headersOf(message), ...native?.headers },
        ...(native?.partition !== undefined && { partition: native.partition }),
    };
}
function deliveryOf(record, topic, partition) {
    const { key, offset, timestamp } = record;
    const headers = {};
    for (const name in record.headers) {
        const last = [record.headers[name]].flat().at(-1);
        if (last !== null && last !== undefined)
            headers[name] = String(last);
    }
    return {
        system: 'kafka',
        destination: topic,
        messageId: headers[MESSAGE_ID_HEADER] ?? `${partition}:${offset}`,
        enqueuedAt: Number(timestamp) > 0 ? Number(timestamp) : undefined,
        traceContext: withoutCarried(headers),
        type: headers.type,
        native: { ...record, topic, partition, headers: withoutCarried(record.headers) },
        ...carriedIn(headers),
        redriveOptions: key ? { kafka: { key: key.toString('base64') } } : undefined,
        deferIfPaused: true,
    };
}

/**
 * Upper bounds on the framing of a record with its batch, and on the framing of one key or header
 * string.
 */
const [RECORD_BYTES, HEADER_BYTES] = [128, 8];
/** Error codes of Kafka's protocol. -188 is librdkafka's own code for an unknown topic. */
const TOO_LARGE = [10, 18];
const REFUSED = [3, 17, 29, 58, 87, -188];
/**
 * Makes a transport that sends each message as a Kafka record, and waits until every in-sync
 * replica has it. It cannot delay a message.
 */
function kafkaTransport(kafka, options) {
    checkKafka(kafka);
    const [timing, { topic, maxBytes = 1_000_000, ...rest }] = splitTiming(options);
    refuseUnknown(rest, 'kafkaTransport');
    checkName(topic, 'topic');
    wholeNumber(maxBytes, 'maxBytes', 1);
    let current;
    async function connect() {
        const producer = producerOf(kafka);
        await producer.connect();
        return producer;
    }
    async function close() {
        const closing = current?.then((producer) => producer.disconnect());
        current = undefined;
        await answerOf('Kafka', closing, timing).catch(() => { });
    }
    async function sendBatch(messages) {
        current ??= connect();
        const used = current;
        try {
            const request = { topic, messages: messages.map(recordOf) };
            await answerOf('Kafka', used.then((producer) => producer.send(request)), timing);
        }
        catch (cause) {
            const error = explain(cause, topic);
            // The producer's connection may have gone silent, so the next attempt gets a new producer.
            // So does the attempt after a refusal, which may have been of the login.
            if (error.code !== 'TOO_LARGE_FOR_BROKER' && current === used)
                void close();
            throw error;
        }
        return messages.map(({ deduplicationId }) => ({ messageId: deduplicationId }));
    }
    return {
        system: 'kafka',
        ignoresCommonGroup: true,
        destination: topic,
        limits: () => ({ maxBytes, maxBatchCount: 1_000, maxBatchBytes: maxBytes }),
        sizeOf(message) {
            const { key, value, headers } = recordOf(message);
            const texts = [key ?? '', ...Object.entries(headers).flat()];
            const sizes = texts.map((text) => Buffer.byteLength(text) + HEADER_BYTES);
            return sizes.reduce((sum, size) => sum + size, value.length + RECORD_BYTES);
        },
        send: async (message) => (await sendBatch([message]))[0],
        sendBatch,
        close,
    };
}
function explain(cause, topic) {
    const code = errorCodeOf(cause);
    if (TOO_LARGE.includes(code)) {
        const text = `"${topic}" takes fewer bytes than this. Pass its max.message.bytes as maxBytes.`;
        return new TransportError('TOO_LARGE_FOR_BROKER', text, { cause });
    }
    const text = `Kafka has not confirmed a record for "${topic}": ${Object(cause).message}`;
    const isRefused = REFUSED.includes(code);
    return new TransportError(isRefused ? 'BROKER_REJECTED' : 'BROKER_UNAVAILABLE', text, { cause });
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
        this.released = controllerUnder(ending);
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
    #fault;
    constructor(parts) {
        this.#parts = parts;
        this.#ending = controllerUnder(parts.stopping);
    }
    async start() {
        const started = this.#parts.member.start((batch) => this.#receive(batch), (fault) => this.#fail(fault));
        await this.#withinTimeout(started).catch((fault) => {
            this.#fail(fault);
            // If the client does connect after the deadline, it must not stay in the group.
            void started.finally(() => this.#parts.member.leave()).catch(() => { });
            throw fault;
        });
        return this;
    }
    /** Commits offsets until the worker stops. It throws if a fault ends the session first. */
    async run() {
        const { member, gate, clock } = this.#parts;
        const { signal } = this.#ending;
        while (!signal.aborted) {
            await sleep(COMMIT_EVERY_MS, { signal, clock });
            await this.#commit().catch((fault) => this.#fail(fault));
        }
        if (this.#fault === undefined) {
            await gate.idle();
            await this.#commit().catch((fault) => this.#fail(fault));
        }
        await this.#withinTimeout(member.leave()).catch(() => { });
        if (this.#fault !== undefined)
            throw this.#fault;
    }
    #withinTimeout(call) {
        return answerOf('Kafka', call, this.#parts);
    }
    #fail(fault) {
        this.#fault ??= fault;
        this.#ending.abort();
    }
    #receive({ partition: partitionId, messages }) {
        const { topic, lanes, member } = this.#parts;
        // A batch of a partition that is no longer ours could overtake the records that we gave up.
        if (messages.length === 0 || !member.owns(partitionId))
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
    async #commit() {
        const { member } = this.#parts;
        for (const partitionId of this.#partitions.keys())
            if (!member.owns(partitionId))
                this.#release(partitionId);
        const moved = [...this.#partitions]
            .map(([partitionId, held]) => ({ held, partition: partitionId, offset: held.committable }))
            .filter(({ held, offset }) => offset !== held.committed);
        if (moved.length === 0)
            return;
        try {
            await this.#withinTimeout(member.commit(moved.map(({ held, ...offset }) => offset)));
            for (const { held, offset } of moved)
                held.committed = offset;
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
    const { topic, group = options.consumer?.name, sessionTimeoutMs = 30_000, ...shared } = options;
    const settings = workerSettings(shared);
    checkKafka(kafka);
    checkName(topic, 'topic');
    checkName(group, 'group');
    wholeNumber(sessionTimeoutMs, 'sessionTimeoutMs', 1);
    const gate = new ConcurrencyGate(settings);
    const supervisor = new Supervisor(settings);
    const lanes = new Lanes(settings, gate, supervisor);
    const parts = { ...settings, topic, lanes, gate, stopping: supervisor.stopping };
    function join() {
        const member = memberOf(kafka, { topic, group, sessionTimeoutMs });
        return new Session({ ...parts, member }).start();
    }
    const joined = [await join()];
    const running = supervisor.keepTrying(async () => (joined.pop() ?? (await join())).run());
    return supervisor.worker(running.then(() => gate.idle()));
}

export { kafkaTransport, kafkaWorker };
