export { type HttpTransportOptions, httpTransport } from '../adapters/brokers/http/transport.js';
export type {
  CatalogProducerOptions,
  ProducerAuditRecord,
  ProducerOptions,
  PublishAllOptions,
  PublishOptions,
} from '../producer/options.js';
export {
  type CatalogProducer,
  createProducer,
  type NamedCommand,
  type Producer,
} from '../producer/producer.js';
export { PublishAllError, type Published, type PublishResult } from '../producer/results.js';
export type { Offload } from '../store/offloads.js';
export {
  type OutgoingMessage,
  type Receipt,
  type Transport,
  TransportError,
  type TransportErrorCode,
  type TransportLimits,
} from '../transport/transport.js';
export {
  guardWebhook,
  type WebhookAuditRecord,
  type WebhookOptions,
  type WebhookResult,
} from '../webhook/guard.js';
