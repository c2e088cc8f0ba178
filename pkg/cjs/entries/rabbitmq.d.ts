import { ChannelModel, Options } from 'amqplib';
import { Transport } from './producer.js';
import { BrokerTimeoutOptions, WorkerOptions, Worker } from '../shared/worker.js';
export { RateLimit, StopOptions } from '../shared/worker.js';
import '../shared/delivery.js';
import '../shared/contract-types.js';
import '../shared/checks.js';
import '../shared/errors.js';

/** What amqplib's `connect` resolves to, with or without its `recovery` option. */
type AmqpConnection = Pick<ChannelModel, 'createChannel' | 'createConfirmChannel'>;

/**
 * The options of `rabbitmqTransport`. Give either `queue`, or `exchange` and `routingKey`. Only
 * messages that are sent straight to a queue can be delayed.
 */
type RabbitmqTransportOptions = BrokerTimeoutOptions & ({
    readonly queue: string;
    readonly exchange?: undefined;
    readonly routingKey?: undefined;
} | {
    readonly exchange: string;
    readonly routingKey: string;
    readonly queue?: undefined;
});
/**
 * Makes a transport that publishes to RabbitMQ, and waits for the broker to confirm each message.
 * Its channel is opened on the first send, and closes with the connection.
 */
declare function rabbitmqTransport(connection: AmqpConnection, options: RabbitmqTransportOptions): Transport<Options.Publish>;

/** The options of `rabbitmqWorker`. */
interface RabbitmqWorkerOptions extends WorkerOptions {
    /** The queue to consume. It must exist already. */
    readonly queue: string;
    /**
     * The queue's `delivery-limit`, which a client cannot read through AMQP. A message is replaced by
     * a fresh copy well before it reaches this limit, so that RabbitMQ does not drop it. Default 20,
     * as in RabbitMQ 4. Pass -1 if the queue has no limit.
     */
    readonly deliveryLimit?: number | undefined;
    /**
     * The server's `consumer_timeout`. It is used only to warn at start if a job could outlast it.
     * Pass `Infinity` if the timeout is off. Default 30 minutes.
     */
    readonly consumerTimeoutMs?: number | undefined;
    /**
     * The connection on which retries are published. Under a memory or disk alarm RabbitMQ blocks any
     * connection that publishes, so a separate one lets the worker go on consuming. Default: a second
     * connection that the worker opens, if the main connection has `recovery`, and otherwise the main
     * connection.
     */
    readonly retryConnection?: AmqpConnection | undefined;
}
/** Feeds a RabbitMQ queue to a consumer. Rejects if the queue is missing, or is a stream. */
declare function rabbitmqWorker(connection: AmqpConnection, options: RabbitmqWorkerOptions): Promise<Worker>;

export { Worker, rabbitmqTransport, rabbitmqWorker };
export type { RabbitmqTransportOptions, RabbitmqWorkerOptions };
