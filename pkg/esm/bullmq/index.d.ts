export type { RateLimit, Worker } from '../worker/worker.js';
export { type BullmqTransportOptions, bullmqTransport } from './transport.js';
export { type BullmqWorkerOptions, bullmqWorker } from './worker.js';
