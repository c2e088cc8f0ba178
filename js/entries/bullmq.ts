export type { BullmqContext } from '../adapters/brokers/bullmq/delivery.js';
export {
  type BullmqCatalogOptions,
  type BullmqHandlers,
  type BullmqProcessorOptions,
  bullmqProcessor,
} from '../adapters/brokers/bullmq/processor.js';
export {
  type BullmqTransportOptions,
  bullmqTransport,
} from '../adapters/brokers/bullmq/transport.js';
export { type BullmqWorkerOptions, bullmqWorker } from '../adapters/brokers/bullmq/worker.js';
export type { RateLimit, StopOptions, Worker } from '../transport/worker.js';
