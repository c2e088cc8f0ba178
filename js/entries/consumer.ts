export type { AuditRecord } from '../consumer/audit.js';
export { createConsumer } from '../consumer/consumer.js';
export type { JobContext, OnceOptions, Transaction } from '../consumer/context.js';
export type { ConsumerOptions } from '../consumer/options.js';
export { RateLimitedError, RetryableError, TerminalError } from '../errors.js';
export type { Consumer, Delivery, Outcome, RetryPolicy } from '../transport/delivery.js';
