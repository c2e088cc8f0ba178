import type { ConnectionOptions, WorkerOptions as NativeOptions } from 'bullmq';
import { type Worker, type WorkerOptions } from '../../../transport/worker.js';
export interface BullmqWorkerOptions extends WorkerOptions {
    /** The queue's name. */
    readonly queue: string;
    /** BullMQ's own worker options, such as `prefix`, `lockDuration` and `removeOnComplete`. */
    readonly settings?: Omit<NativeOptions, 'connection' | 'concurrency' | 'limiter' | 'autorun' | 'maxStalledCount'> | undefined;
    /**
     * Makes the handler's result every job's return value. Erasure does not reach it in Redis, so by
     * default only a flow's child returns it.
     */
    readonly returnResults?: boolean | undefined;
}
/** Feeds a BullMQ queue to a consumer. Resolves once Redis has answered. */
export declare function bullmqWorker(connection: ConnectionOptions, options: BullmqWorkerOptions): Promise<Worker>;
