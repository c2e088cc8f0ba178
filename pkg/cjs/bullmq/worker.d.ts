import { type ConnectionOptions, type WorkerOptions as NativeOptions } from 'bullmq';
import { type Worker, type WorkerOptions } from '../worker/worker.js';
export interface BullmqWorkerOptions extends WorkerOptions {
    /** The queue's name. */
    readonly queue: string;
    /** BullMQ's own worker options, such as `prefix`, `lockDuration` and `removeOnComplete`. */
    readonly settings?: Omit<NativeOptions, 'connection' | 'concurrency' | 'limiter' | 'autorun' | 'maxStalledCount'> | undefined;
}
/** Feeds a BullMQ queue to a consumer. Resolves once Redis has answered. */
export declare function bullmqWorker(connection: ConnectionOptions, options: BullmqWorkerOptions): Promise<Worker>;
