export { httpTransport } from '../adapters/brokers/http/transport.js';
export { createProducer, } from '../producer/producer.js';
export { PublishAllError } from '../producer/results.js';
export { TransportError, } from '../transport/transport.js';
export { guardWebhook, } from '../webhook/guard.js';
