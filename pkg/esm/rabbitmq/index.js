export { rabbitmqTransport } from './transport.js';
export { rabbitmqWorker } from './worker.js';
