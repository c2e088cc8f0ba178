export {
  type RabbitmqTransportOptions,
  rabbitmqTransport,
} from '../adapters/brokers/rabbitmq/transport.js';
export { type RabbitmqWorkerOptions, rabbitmqWorker } from '../adapters/brokers/rabbitmq/worker.js';
export type { RateLimit, StopOptions, Worker } from '../transport/worker.js';
