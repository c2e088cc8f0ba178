export { type HttpTransportOptions, httpTransport } from '../adapters/http/transport.js';
export { createProducer } from '../producer/create-producer.js';
export type {
  Producer,
  ProducerAuditRecord,
  ProducerOptions,
  PublishOptions,
  PublishResult,
} from '../producer/producer-api.js';
export {
  type OutgoingMessage,
  type Receipt,
  type Transport,
  TransportError,
  type TransportErrorCode,
  type TransportLimits,
} from '../transport/transport.js';
export type { WebhookAuditRecord, WebhookOptions, WebhookResult } from '../webhook/api.js';
export { guardWebhook } from '../webhook/guard.js';
