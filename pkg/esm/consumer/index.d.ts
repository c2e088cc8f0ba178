export type { AuditRecord } from './audit.js';
export { createConsumer } from './consumer.js';
export type { Consumer, Delivery, RetryPolicy } from './consumer-api.js';
export type { JobContext, OnceOptions, Transaction } from './context.js';
export { RateLimitedError, RetryableError, TerminalError } from './errors.js';
export type { ConsumerOptions } from './options.js';
export type { Outcome } from './outcome.js';
