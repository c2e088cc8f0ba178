export { bullmqProcessor, } from '../adapters/brokers/bullmq/processor.js';
export { bullmqTransport, } from '../adapters/brokers/bullmq/transport.js';
export { bullmqWorker } from '../adapters/brokers/bullmq/worker.js';
