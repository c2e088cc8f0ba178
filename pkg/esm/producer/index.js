export { createProducer } from './create-producer.js';
export { httpTransport } from './http-transport.js';
export { TransportError, } from './transport.js';
export { guardWebhook } from './webhook-guard.js';
