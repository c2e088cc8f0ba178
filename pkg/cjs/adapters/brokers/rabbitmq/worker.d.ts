import { type Worker, type WorkerOptions } from '../../../transport/worker.js';
import { type Connection } from './connection.js';
export interface RabbitmqWorkerOptions extends WorkerOptions {
    /** The name of a queue that exists. */
    readonly queue: string;
    /**
     * The queue's `delivery-limit`, which AMQP cannot ask for. A message that nears it is replaced by a
     * copy. Default 20, as in RabbitMQ 4; -1 is none.
     */
    readonly deliveryLimit?: number | undefined;
    /** The server's `consumer_timeout`, only for the warning at start. Default 30 minutes. */
    readonly consumerTimeoutMs?: number | undefined;
    /**
     * Where retries are published: under an alarm RabbitMQ blocks a connection that publishes. Default:
     * one that the worker opens, if the first has `recovery`, and otherwise the first.
     */
    readonly retryConnection?: Connection | undefined;
}
/** Feeds a RabbitMQ queue to a consumer. Rejects if there is no such queue. */
export declare function rabbitmqWorker(connection: Connection, options: RabbitmqWorkerOptions): Promise<Worker>;
