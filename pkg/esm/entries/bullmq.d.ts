export { type BullmqProcessorOptions, bullmqProcessor, } from '../adapters/brokers/bullmq/processor.js';
export { type BullmqTransportOptions, bullmqTransport, } from '../adapters/brokers/bullmq/transport.js';
export { type BullmqWorkerOptions, bullmqWorker } from '../adapters/brokers/bullmq/worker.js';
export type { RateLimit, Worker } from '../transport/worker.js';
