export { rabbitmqTransport, } from '../adapters/brokers/rabbitmq/transport.js';
export { rabbitmqWorker } from '../adapters/brokers/rabbitmq/worker.js';
