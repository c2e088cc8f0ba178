import type { Queue } from 'bullmq';
import { type Transport } from '../producer/transport.js';
export interface BullmqTransportOptions {
    /** The name that dashboards and existing workers see on each job. Default: the queue's name. */
    readonly jobName?: string | undefined;
}
/** Adds each message to `queue` as a job with plain data, under the queue's `defaultJobOptions`. */
export declare function bullmqTransport(queue: Pick<Queue, 'name' | 'defaultJobOptions' | 'addBulk'>, options?: BullmqTransportOptions): Transport;
