export type { RateLimit, Worker } from '../worker/worker.js';
export { type RabbitmqTransportOptions, rabbitmqTransport } from './transport.js';
export { type RabbitmqWorkerOptions, rabbitmqWorker } from './worker.js';
