// A member of a consumer group, on either client.
import {
  type Batch,
  type Connectable,
  isKafkajs,
  type Kafka,
  type KafkajsAdmin,
  type StoredOffset,
} from './client.js';
import { confluentConsumerConfig, onComplaint, onConsumeError } from './confluent.js';

/** One member of a consumer group, from joining until leaving. */
export interface GroupMember {
  /**
   * Resolves once the broker has answered. Batches arrive later, when the member has joined the
   * group.
   */
  start(onBatch: (batch: Batch) => void, onFailure: (error: unknown) => void): Promise<void>;
  /** The last fault of a connection that the client has only logged. */
  complaint(): string | undefined;
  assigned(): readonly number[];
  setPaused(partition: number, isPaused: boolean): void;
  commit(offsets: { partition: number; offset: string }[]): Promise<void>;
  /** Tells in which of these partitions the group has an offset. */
  withOffset(partitions: number[]): Promise<Set<number>>;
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
  /** Only kafkajs has the next two, and only Confluent's client has the two after them. */
  on(event: string, listener: (event: { payload: KafkajsEvent }) => void): void;
  describeGroup(): Promise<{ members: { memberMetadata: Buffer }[] }>;
  assignment(): { partition: number }[];
  committed(
    partitions: { topic: string; partition: number }[],
    ms: number,
  ): Promise<StoredOffset[]>;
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
/** Confluent's client gives an offset of 0 as none. This, committed with it, tells the two apart. */
const COMMIT_MARK = 'queue-contract';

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
    : confluentConsumerConfig(common);
  const consumer = kafka.consumer(config as never) as KafkaConsumer;
  let assigned: readonly number[] = [];
  let hasLeft = false;
  let complaint: string | undefined;
  let joining: Promise<void> | undefined;
  const admin: KafkajsAdmin | undefined = usesKafkajs
    ? Object(kafka).admin({ retry: { retries: 2 } })
    : undefined;

  async function storedOffsets(partitions: number[]): Promise<StoredOffset[]> {
    const wanted = partitions.map((partition) => ({ topic, partition }));
    if (!admin) return consumer.committed(wanted, sessionTimeoutMs);
    try {
      return (await admin.fetchOffsets({ groupId: group, topics: [topic] }))[0].partitions;
    } finally {
      // The call is several requests, and each connects again if it must.
      if (hasLeft) await admin.disconnect();
    }
  }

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
      const connecting = consumer.connect();
      onComplaint(consumer, (text) => {
        complaint = text;
      });
      onConsumeError(consumer, (cause) =>
        report(new Error(`Kafka cannot deliver "${topic}": ${Object(cause).message}`, { cause })),
      );
      await connecting;
      await admin?.connect();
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
    complaint: () => complaint,
    assigned: () => (usesKafkajs ? assigned : consumer.assignment().map((one) => one.partition)),
    setPaused: (partition, isPaused) =>
      void consumer[isPaused ? 'pause' : 'resume']([{ topic, partitions: [partition] }]),
    commit: (offsets) =>
      consumer.commitOffsets(offsets.map((one) => ({ topic, ...one, metadata: COMMIT_MARK }))),
    async withOffset(partitions) {
      const known = (await storedOffsets(partitions)).filter(
        ({ offset, metadata }) => Number(offset ?? -1) >= 0 || metadata === COMMIT_MARK,
      );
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
