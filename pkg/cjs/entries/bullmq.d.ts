export { type BullmqProcessorOptions, bullmqProcessor } from '../adapters/bullmq/processor.js';
export { type BullmqTransportOptions, bullmqTransport } from '../adapters/bullmq/transport.js';
export { type BullmqWorkerOptions, bullmqWorker } from '../adapters/bullmq/worker.js';
export type { RateLimit, Worker } from '../transport/worker.js';
