export { createConsumer, createRouter } from '../shared/consumer.js';
export { RateLimitedError, RetryableError, SnoozeError, TerminalError } from '../shared/basics.js';
