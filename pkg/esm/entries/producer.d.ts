export { type HttpTransportOptions, httpTransport } from '../adapters/brokers/http/transport.js';
export { createProducer, type Producer, type ProducerAuditRecord, type ProducerOptions, type PublishOptions, } from '../producer/producer.js';
export { PublishAllError, type PublishResult } from '../producer/results.js';
export { type OutgoingMessage, type Receipt, type Transport, TransportError, type TransportErrorCode, type TransportLimits, } from '../transport/transport.js';
export { guardWebhook, type WebhookAuditRecord, type WebhookOptions, type WebhookResult, } from '../webhook/guard.js';
