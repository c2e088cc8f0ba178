export { type RabbitmqTransportOptions, rabbitmqTransport, } from '../adapters/rabbitmq/transport.js';
export { type RabbitmqWorkerOptions, rabbitmqWorker } from '../adapters/rabbitmq/worker.js';
export type { RateLimit, Worker } from '../transport/worker.js';
