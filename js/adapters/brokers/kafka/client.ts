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
  readonly headers: Record<string, HeaderValue>;
  readonly partition?: number | undefined;
}

export interface KafkaProducer extends Connectable {
  /** Resolves with an entry for each partition that was written to. */
  send(request: { topic: string; messages: OutgoingRecord[] }): Promise<{ partition: number }[]>;
}

interface KafkajsAdmin extends Connectable {
  describeConfigs(request: object): Promise<{
    resources: { configEntries: { configValue: string }[] }[];
  }>;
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
  readonly report: (error: unknown) => void;
}

type Partitions = { topic: string; partitions: number[] }[];

interface KafkaConsumer extends Connectable {
  subscribe(subscription: object): Promise<void>;
  run(handlers: object): Promise<void>;
  pause(partitions: Partitions): unknown;
  resume(partitions: Partitions): unknown;
  commitOffsets(offsets: { topic: string; partition: number; offset: string }[]): Promise<void>;
  /** Only kafkajs has `on` and `describeGroup`, and only Confluent's client has `assignment`. */
  on(event: string, listener: (event: { payload: KafkajsEvent }) => void): void;
  describeGroup(): Promise<{ members: { memberMetadata: Buffer }[] }>;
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
/** The resource type of a topic in Kafka's protocol. */
const TOPIC_RESOURCE = 2;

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

/**
 * Whether Kafka keeps only the last record of each key in this topic. False if that cannot be
 * learned: Confluent's client has no call for it, and the user may lack the permission.
 */
export async function isCompacted(kafka: Kafka, topic: string): Promise<boolean> {
  if (!isKafkajs(kafka)) return false;
  const admin: KafkajsAdmin = Object(kafka).admin({ retry: { retries: 0 } });
  try {
    await admin.connect();
    const { resources } = await admin.describeConfigs({
      resources: [{ type: TOPIC_RESOURCE, name: topic, configNames: ['cleanup.policy'] }],
    });
    return resources[0].configEntries[0].configValue.includes('compact');
  } catch {
    return false;
  } finally {
    await admin.disconnect();
  }
}

/** A group member that never commits offsets by itself. A new group starts at the oldest record. */
export function memberOf(
  kafka: Kafka,
  { topic, group, sessionTimeoutMs, report }: Membership,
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
  let joining: Promise<void> | undefined;

  /** kafkajs shares out the leader's topic among all members, whatever topics they have asked for. */
  async function reportOtherTopics(): Promise<void> {
    // A member's metadata lists its topics, each after its length in two bytes.
    const listed = Buffer.concat([Buffer.of(0, topic.length), Buffer.from(topic)]);
    const { members } = await consumer.describeGroup();
    const lists = members.map(({ memberMetadata }) => memberMetadata);
    if (lists.every((list) => list.length === 0 || list.includes(listed))) return;
    const fault = `The group "${group}" reads another topic besides "${topic}", so kafkajs leaves partitions unread.`;
    report(new Error(`${fault} Give each topic a group of its own.`));
  }

  return {
    async start(onBatch, onFailure) {
      if (usesKafkajs) {
        consumer.on('consumer.crash', ({ payload }) => onFailure(payload.error));
        consumer.on('consumer.group_join', ({ payload }) => {
          assigned = payload.memberAssignment[topic] ?? [];
          reportOtherTopics().catch(() => {});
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
      joining = consumer.run({ eachBatch, ...(usesKafkajs && { autoCommit }) }).catch(onFailure);
    },
    owns: (partition) =>
      usesKafkajs
        ? assigned.includes(partition)
        : consumer.assignment().some((one) => one.partition === partition),
    setPaused: (partition, isPaused) =>
      void consumer[isPaused ? 'pause' : 'resume']([{ topic, partitions: [partition] }]),
    commit: (offsets) => consumer.commitOffsets(offsets.map((one) => ({ topic, ...one }))),
    async leave() {
      // kafkajs leaves only a group that it has finished joining. Otherwise the member would keep
      // its partitions until its session times out.
      await joining;
      await consumer.disconnect();
    },
  };
}

/** Kafka's code for an unknown topic, and librdkafka's own. */
export const UNKNOWN_TOPIC: readonly unknown[] = [3, -188];

/** The first numeric Kafka error code in an error or in its chain of causes. */
export function errorCodeOf(error: unknown): number | undefined {
  const { code, cause } = Object(error);
  return typeof code === 'number' ? code : cause && errorCodeOf(cause);
}
