import { type Job, type WorkerOptions } from 'bullmq';
import type { Consumer, Delivery, Outcome } from '../../../transport/delivery.js';
import { type WorkerSettings } from '../../../transport/worker.js';
export interface BullmqProcessorOptions {
    /**
     * Makes the handler's result every job's return value. Erasure does not reach it in Redis, so by
     * default only a flow's child returns it.
     */
    readonly returnResults?: boolean | undefined;
    /** Told when a job cannot be delayed; it then stalls, and comes back. Default: a process warning. */
    readonly onError?: ((error: Error) => void) | undefined;
}
/** A processor for BullMQ's own `Worker`, or for the `process` method of a NestJS `WorkerHost`. */
export declare function bullmqProcessor(consumer: Consumer, options?: BullmqProcessorOptions): (job: Job, token?: string) => Promise<unknown>;
export declare function checkReturnResults(returnResults?: unknown): void;
export declare function deliveryOf(job: Job): Delivery;
/** Tells BullMQ the outcome as a processor does: by what it returns or throws. */
export declare function settle(job: Job, token: string | undefined, outcome: Outcome, returnsResult: boolean | undefined, { clock, report }: WorkerSettings): Promise<unknown>;
/** Warns where BullMQ would fail a job that still has attempts, and so leave no dead letter. */
export declare function warnOfStartLimit(queue: string, options: Partial<WorkerOptions> | undefined): void;
