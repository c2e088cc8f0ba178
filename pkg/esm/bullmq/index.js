export { bullmqTransport } from './transport.js';
export { bullmqWorker } from './worker.js';
