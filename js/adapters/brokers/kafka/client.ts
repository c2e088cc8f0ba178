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
const CONFLUENT_BATCH_BYTES = 65_536;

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
 * kafkajs waits for all in-sync replicas by default. It gets few retries, because this package's
 * producer retries a failed send itself.
 */
const KAFKAJS_PRODUCER = { allowAutoTopicCreation: false, retry: { retries: 2 } };

/**
 * librdkafka makes its own batches. When it gives one up it goes on with the next, whose records
 * would overtake the others of their keys. So it is left no reason to give one up: it retries until
 * `brokerTimeoutMs` ends the connection, and its batches are small enough for any usual topic.
 */
function confluentProducerConfig(maxBytes: number): object {
  return {
    kafkaJS: { allowAutoTopicCreation: false, acks: -1, idempotent: true },
    retries: 2 ** 31 - 1,
    'batch.size': Math.min(maxBytes, CONFLUENT_BATCH_BYTES),
    'linger.ms': 0,
    // `maxBytes` is the limit, so librdkafka's own is set as high as it goes.
    'message.max.bytes': 1e9,
  };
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

/** Kafka's code for an unknown topic, and librdkafka's own. */
export const UNKNOWN_TOPIC: readonly unknown[] = [3, -188];

/** The first numeric Kafka error code in an error or in its chain of causes. */
export function errorCodeOf(error: unknown): number | undefined {
  const { code, cause } = Object(error);
  return typeof code === 'number' ? code : cause && errorCodeOf(cause);
}
