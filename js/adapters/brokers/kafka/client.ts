// One interface over the two supported clients, kafkajs and Confluent's. They differ mainly in
// where their settings go.
import { confluentProducerConfig } from './confluent.js';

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

export interface Connectable {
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

export interface KafkajsAdmin extends Connectable {
  describeConfigs(request: object): Promise<{
    resources: { configEntries: { configValue: string }[] }[];
  }>;
  fetchOffsets(request: object): Promise<{ partitions: StoredOffset[] }[]>;
}

/** A partition without an offset has a negative one, or none at all. */
export interface StoredOffset {
  readonly partition: number;
  readonly offset: string | null;
  readonly metadata?: string | null;
}

/** The resource type of a topic in Kafka's protocol. */
const TOPIC_RESOURCE = 2;

export function checkKafka(kafka: Kafka): void {
  if (typeof kafka?.producer === 'function' && typeof kafka.consumer === 'function') return;
  throw new TypeError(
    "The first argument must be a Kafka, from kafkajs or from @confluentinc/kafka-javascript's KafkaJS.",
  );
}

export const isKafkajs = (kafka: Kafka) => 'logger' in kafka;

/**
 * A producer that waits for every in-sync replica, and does not create a topic whose name is
 * misspelled.
 */
export function producerOf(kafka: Kafka, maxBytes: number): KafkaProducer {
  const config = isKafkajs(kafka) ? KAFKAJS_PRODUCER : confluentProducerConfig(maxBytes);
  return kafka.producer(config as never) as KafkaProducer;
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
