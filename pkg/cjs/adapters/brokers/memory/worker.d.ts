import { type Worker, type WorkerOptions } from '../../../transport/worker.js';
import { type MemoryTransport } from './transport.js';
/** Feeds an in-memory queue to a consumer, with the options of the brokers' workers. */
export declare function memoryWorker(queue: MemoryTransport, options: WorkerOptions): Promise<Worker>;
