// The two clients, kafkajs and Confluent's, behind one face. They differ in where settings go.

/** `new Kafka(…)` of kafkajs, or `new KafkaJS.Kafka(…)` of @confluentinc/kafka-javascript. */
export interface Kafka {
  producer(config?: never): object;
  consumer(config: never): object;
}

type HeaderValue = Buffer | string | (Buffer | string)[] | undefined;

/** A record as both clients give it. */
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

/** One membership of a consumer group. */
export interface GroupMember {
  /** Resolves once the broker has answered. Records come from when the group has let it in. */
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
  /** Only kafkajs has these events, and only Confluent's has the assignment. */
  on(event: string, listener: (event: { payload: KafkajsEvent }) => void): void;
  assignment(): { partition: number }[];
}

interface BatchPayload {
  readonly batch: Batch;
  /** Moves the client's own place in the partition. It commits nothing. */
  resolveOffset(offset: string): void;
}

interface KafkajsEvent {
  readonly error: unknown;
  readonly memberAssignment: Record<string, number[] | undefined>;
}

/** It is also how long a partition that is resumed may wait for its next fetch. */
const FETCH_WAIT_MS = 250;
const CONFLUENT_BATCH_RECORDS = 1_000;

export function checkKafka(kafka: Kafka): void {
  if (typeof kafka?.producer === 'function' && typeof kafka.consumer === 'function') return;
  throw new TypeError(
    "The first argument must be a Kafka, from kafkajs or from @confluentinc/kafka-javascript's KafkaJS.",
  );
}

const isKafkajs = (kafka: Kafka) => 'logger' in kafka;

/** Every in-sync replica must have a record, and a misspelled topic must not be created. */
export function producerOf(kafka: Kafka): KafkaProducer {
  const allowAutoTopicCreation = false;
  // kafkajs asks for all replicas by default. The sender retries, so the clients do so only briefly.
  const config = isKafkajs(kafka)
    ? { allowAutoTopicCreation, retry: { retries: 2 } }
    : { kafkaJS: { allowAutoTopicCreation, acks: -1, idempotent: true }, 'linger.ms': 0 };
  return kafka.producer(config as never) as KafkaProducer;
}

/** It commits nothing by itself, and a new group starts at the oldest record. */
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
  const [fromBeginning, autoCommit, isOwn] = [true, false, isKafkajs(kafka)];
  const config = isOwn
    ? { ...common, retry: { retries: 2, restartOnFailure: async () => false } }
    : {
        kafkaJS: { ...common, fromBeginning, autoCommit },
        'js.consumer.max.batch.size': CONFLUENT_BATCH_RECORDS,
      };
  const consumer = kafka.consumer(config as never) as KafkaConsumer;
  let assigned: readonly number[] = [];

  return {
    async start(onBatch, onFailure) {
      if (isOwn) {
        consumer.on('consumer.crash', ({ payload }) => onFailure(payload.error));
        consumer.on('consumer.group_join', ({ payload }) => {
          assigned = payload.memberAssignment[topic] ?? [];
        });
      }
      await consumer.connect();
      await consumer.subscribe({ topics: [topic], ...(isOwn && { fromBeginning }) });
      async function eachBatch({ batch, resolveOffset }: BatchPayload): Promise<void> {
        // Confluent's client would otherwise deliver again the batch that makes its partition pause.
        const last = batch.messages.at(-1);
        if (last) resolveOffset(last.offset);
        onBatch(batch);
      }
      consumer.run({ eachBatch, ...(isOwn && { autoCommit }) }).catch(onFailure);
    },
    owns: (partition) =>
      isOwn
        ? assigned.includes(partition)
        : consumer.assignment().some((one) => one.partition === partition),
    setPaused: (partition, isPaused) =>
      void consumer[isPaused ? 'pause' : 'resume']([{ topic, partitions: [partition] }]),
    commit: (offsets) => consumer.commitOffsets(offsets.map((one) => ({ topic, ...one }))),
    leave: () => consumer.disconnect(),
  };
}

/** The number of Kafka's protocol that is in an error or its causes. */
export function errorCodeOf(error: unknown): number | undefined {
  const { code, cause } = Object(error);
  return typeof code === 'number' ? code : cause && errorCodeOf(cause);
}
