export { rabbitmqTransport, } from '../adapters/rabbitmq/transport.js';
export { rabbitmqWorker } from '../adapters/rabbitmq/worker.js';
