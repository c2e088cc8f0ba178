export { bullmqProcessor } from '../adapters/bullmq/processor.js';
export { bullmqTransport } from '../adapters/bullmq/transport.js';
export { bullmqWorker } from '../adapters/bullmq/worker.js';
