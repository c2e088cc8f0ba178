export type { PubsubMessageOptions } from '../adapters/brokers/pubsub/message.js';
export {
  type PubsubTransport,
  type PubsubTransportOptions,
  pubsubTransport,
} from '../adapters/brokers/pubsub/transport.js';
export { type PubsubWorkerOptions, pubsubWorker } from '../adapters/brokers/pubsub/worker.js';
export type { RateLimit, StopOptions, Worker } from '../transport/worker.js';
