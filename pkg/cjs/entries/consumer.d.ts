export { createConsumer } from '../consumer/consumer.js';
export type { JobContext, OnceOptions } from '../consumer/context.js';
export type { ConsumerOptions } from '../consumer/options.js';
export { createRouter, type RouterOptions } from '../consumer/router.js';
export { RateLimitedError, RetryableError, TerminalError } from '../errors.js';
export type { AuditRecord } from '../store/audit.js';
export type { Transaction } from '../store/records.js';
export type { Recorded } from '../store/results.js';
export type { Consumer, Delivery, Outcome, RetryPolicy } from '../transport/delivery.js';
