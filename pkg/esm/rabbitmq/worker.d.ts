import { type Worker, type WorkerOptions } from '../worker/worker.js';
import { type Connection } from './publisher.js';
export interface RabbitmqWorkerOptions extends WorkerOptions {
    /** The name of a queue that exists. */
    readonly queue: string;
    /**
     * The queue's `delivery-limit`, which AMQP cannot ask for. It changes nothing but the warning at
     * start. Default 20, as in RabbitMQ 4; -1 is none.
     */
    readonly deliveryLimit?: number | undefined;
    /** The server's `consumer_timeout`, likewise only for the warning. Default 30 minutes. */
    readonly consumerTimeoutMs?: number | undefined;
}
/** Feeds a RabbitMQ queue to a consumer. Rejects if there is no such queue. */
export declare function rabbitmqWorker(connection: Connection, options: RabbitmqWorkerOptions): Promise<Worker>;
