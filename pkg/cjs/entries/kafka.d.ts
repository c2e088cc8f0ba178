import { Transport } from './producer.js';
import { BrokerTimeoutOptions, WorkerOptions, Worker } from '../shared/worker.js';
export { RateLimit, StopOptions } from '../shared/worker.js';
import '../shared/delivery.js';
import '../shared/contract-types.js';
import '../shared/checks.js';
import '../shared/errors.js';

/** `new Kafka(…)` of kafkajs, or `new KafkaJS.Kafka(…)` of @confluentinc/kafka-javascript. */
interface Kafka {
    producer(config?: never): object;
    consumer(config: never): object;
}

/** Kafka's own settings for one record, given as the `native` option of a publish. */
interface KafkaRecordOptions {
    /**
     * The record's key. Records with the same key go to one partition and are handled in order.
     * Default: a hash of the producer's `groupId`, or else of the message's subject, or else no key.
     */
    readonly key?: Buffer | string | undefined;
    /** The partition to write to, whatever the key. Default: the client's partitioner chooses. */
    readonly partition?: number | undefined;
    /** Extra headers. They replace any of this package's headers with the same name. Default: none. */
    readonly headers?: Readonly<Record<string, string>> | undefined;
}

/** The options of `kafkaTransport`. */
interface KafkaTransportOptions extends BrokerTimeoutOptions {
    /** The topic to publish to. It must exist already. */
    readonly topic: string;
    /**
     * The largest record that the topic takes, including its key and headers. A larger message is not
     * sent. Default 1,000,000, which is just under Kafka's default `max.message.bytes`.
     */
    readonly maxBytes?: number | undefined;
}
/** A transport to one Kafka topic. It has a connection of its own, so close it when you are done. */
interface KafkaTransport extends Transport<KafkaRecordOptions> {
    /**
     * Waits for the sends in flight, and disconnects the producer. A later send connects again, and
     * disconnects when it has ended.
     */
    close(): Promise<void>;
}
/**
 * Makes a transport that sends each message as a Kafka record, and waits until every in-sync
 * replica has it. It cannot delay a message.
 */
declare function kafkaTransport(kafka: Kafka, options: KafkaTransportOptions): KafkaTransport;

/** The options of `kafkaWorker`. */
interface KafkaWorkerOptions extends WorkerOptions {
    /** The topic to consume. It must exist already. */
    readonly topic: string;
    /**
     * The consumer group, under which Kafka keeps the offsets. A new group starts at the oldest
     * record. Default: the consumer's name, a dot and the topic.
     */
    readonly group?: string | undefined;
    /**
     * How long Kafka waits after a worker has died before it gives that worker's partitions to
     * another. A short timeout may also evict a worker that is only stalled. Default 30 s.
     */
    readonly sessionTimeoutMs?: number | undefined;
}
/**
 * Feeds a Kafka topic to a consumer. Records with the same key run in order, and records with
 * different keys may run concurrently. Resolves once Kafka has answered.
 */
declare function kafkaWorker(kafka: Kafka, options: KafkaWorkerOptions): Promise<Worker>;

export { Worker, kafkaTransport, kafkaWorker };
export type { KafkaRecordOptions, KafkaTransport, KafkaTransportOptions, KafkaWorkerOptions };
