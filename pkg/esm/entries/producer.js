export { httpTransport } from '../adapters/http/transport.js';
export { createProducer, } from '../producer/producer.js';
export { TransportError, } from '../transport/transport.js';
export { guardWebhook, } from '../webhook/guard.js';
