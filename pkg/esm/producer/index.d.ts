export { createProducer } from './create-producer.js';
export { type HttpTransportOptions, httpTransport } from './http-transport.js';
export type { Producer, ProducerAuditRecord, ProducerOptions, PublishOptions, PublishResult, } from './producer-api.js';
export { type OutgoingMessage, type Receipt, type Transport, TransportError, type TransportErrorCode, type TransportLimits, } from './transport.js';
export type { WebhookAuditRecord, WebhookOptions, WebhookResult } from './webhook-api.js';
export { guardWebhook } from './webhook-guard.js';
