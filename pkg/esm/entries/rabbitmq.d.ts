export { type RabbitmqTransportOptions, rabbitmqTransport, } from '../adapters/brokers/rabbitmq/transport.js';
export { type RabbitmqWorkerOptions, rabbitmqWorker } from '../adapters/brokers/rabbitmq/worker.js';
export type { RateLimit, Worker } from '../transport/worker.js';
