// One interface over the two supported clients, kafkajs and Confluent's. They differ mainly in
// where their settings go.

/** `new Kafka(…)` of kafkajs, or `new KafkaJS.Kafka(…)` of @confluentinc/kafka-javascript. */
export interface Kafka {
  producer(config?: never): object;
  consumer(config: never): object;
}

type HeaderValue = Buffer | string | (Buffer | string)[] | null | undefined;

/** A consumed record, in the shape that both clients share. */
export interface KafkaRecord {
  readonly key: Buffer | null;
  readonly value: Buffer | null;
  readonly offset: string;
  readonly timestamp: string;
  readonly headers?: Readonly<Record<string, HeaderValue>>;
}

export interface Batch {
  readonly partition: number;
  readonly messages: readonly KafkaRecord[];
}

interface Connectable {
  connect(): Promise<void>;
  disconnect(): Promise<void>;
}

export interface OutgoingRecord {
  readonly key: Buffer | string | null;
  readonly value: Buffer;
  readonly headers: Record<string, string>;
  readonly partition?: number | undefined;
}

export interface KafkaProducer extends Connectable {
  send(request: { topic: string; messages: OutgoingRecord[] }): Promise<unknown>;
}

/** One member of a consumer group, from joining until leaving. */
export interface GroupMember {
  /**
   * Resolves once the broker has answered. Batches arrive later, when the member has joined the
   * group.
   */
  start(onBatch: (batch: Batch) => void, onFailure: (error: unknown) => void): Promise<void>;
  owns(partition: number): boolean;
  setPaused(partition: number, isPaused: boolean): void;
  commit(offsets: { partition: number; offset: string }[]): Promise<void>;
  leave(): Promise<void>;
}

export interface Membership {
  readonly topic: string;
  readonly group: string;
  readonly sessionTimeoutMs: number;
}

type Partitions = { topic: string; partitions: number[] }[];

interface KafkaConsumer extends Connectable {
  subscribe(subscription: object): Promise<void>;
  run(handlers: object): Promise<void>;
  pause(partitions: Partitions): unknown;
  resume(partitions: Partitions): unknown;
  commitOffsets(offsets: { topic: string; partition: number; offset: string }[]): Promise<void>;
  /** Only kafkajs has `on`, and only Confluent's client has `assignment`. */
  on(event: string, listener: (event: { payload: KafkajsEvent }) => void): void;
  assignment(): { partition: number }[];
}

interface BatchPayload {
  readonly batch: Batch;
  /** Advances the client's fetch position in the partition. It commits nothing. */
  resolveOffset(offset: string): void;
}

interface KafkajsEvent {
  readonly error: unknown;
  readonly memberAssignment: Record<string, number[] | undefined>;
}

/**
 * How long the broker may hold a fetch open. A resumed partition may wait this long to be fetched.
 */
const FETCH_WAIT_MS = 250;
const CONFLUENT_BATCH_RECORDS = 1_000;

export function checkKafka(kafka: Kafka): void {
  if (typeof kafka?.producer === 'function' && typeof kafka.consumer === 'function') return;
  throw new TypeError(
    "The first argument must be a Kafka, from kafkajs or from @confluentinc/kafka-javascript's KafkaJS.",
  );
}

const isKafkajs = (kafka: Kafka) => 'logger' in kafka;

/**
 * A producer that waits for every in-sync replica, and does not create a topic whose name is
 * misspelled.
 */
export function producerOf(kafka: Kafka): KafkaProducer {
  const allowAutoTopicCreation = false;
  // kafkajs waits for all in-sync replicas by default. It gets few retries, because this package's
  // producer retries a failed send itself.
  const config = isKafkajs(kafka)
    ? { allowAutoTopicCreation, retry: { retries: 2 } }
    : { kafkaJS: { allowAutoTopicCreation, acks: -1, idempotent: true }, 'linger.ms': 0 };
  return kafka.producer(config as never) as KafkaProducer;
}

/** A group member that never commits offsets by itself. A new group starts at the oldest record. */
export function memberOf(
  kafka: Kafka,
  { topic, group, sessionTimeoutMs }: Membership,
): GroupMember {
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
  const consumer = kafka.consumer(config as never) as KafkaConsumer;
  let assigned: readonly number[] = [];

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
      async function eachBatch({ batch, resolveOffset }: BatchPayload): Promise<void> {
        // Without this, Confluent's client would redeliver a batch that causes its partition to be
        // paused.
        const last = batch.messages.at(-1);
        if (last) resolveOffset(last.offset);
        onBatch(batch);
      }
      consumer.run({ eachBatch, ...(usesKafkajs && { autoCommit }) }).catch(onFailure);
    },
    owns: (partition) =>
      usesKafkajs
        ? assigned.includes(partition)
        : consumer.assignment().some((one) => one.partition === partition),
    setPaused: (partition, isPaused) =>
      void consumer[isPaused ? 'pause' : 'resume']([{ topic, partitions: [partition] }]),
    commit: (offsets) => consumer.commitOffsets(offsets.map((one) => ({ topic, ...one }))),
    leave: () => consumer.disconnect(),
  };
}

/** The first numeric Kafka error code in an error or in its chain of causes. */
export function errorCodeOf(error: unknown): number | undefined {
  const { code, cause } = Object(error);
  return typeof code === 'number' ? code : cause && errorCodeOf(cause);
}
