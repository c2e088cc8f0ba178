export type { KafkaRecordOptions } from '../adapters/brokers/kafka/record.js';
export {
  type KafkaTransport,
  type KafkaTransportOptions,
  kafkaTransport,
} from '../adapters/brokers/kafka/transport.js';
export { type KafkaWorkerOptions, kafkaWorker } from '../adapters/brokers/kafka/worker.js';
export type { RateLimit, StopOptions, Worker } from '../transport/worker.js';
