import type { JobsOptions, Queue } from 'bullmq';
import { type Transport } from '../../../transport/transport.js';
import { type BrokerTimeoutOptions } from '../../../transport/watchdog.js';
export interface BullmqTransportOptions extends BrokerTimeoutOptions {
    /** The name of a job whose message has no `type`. Default: the queue's name. */
    readonly jobName?: string | undefined;
}
/** Adds each message to `queue` as a job with plain data, under the queue's `defaultJobOptions`. */
export declare function bullmqTransport(queue: Pick<Queue, 'name' | 'defaultJobOptions' | 'addBulk'> & Partial<Pick<Queue, 'getJob'>>, options?: BullmqTransportOptions): Transport<JobsOptions>;
