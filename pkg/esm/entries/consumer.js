export { createConsumer } from '../consumer/consumer.js';
export { createRouter } from '../consumer/router.js';
export { RateLimitedError, RetryableError, TerminalError } from '../errors.js';
