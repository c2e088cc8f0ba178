export { createConsumer } from './consumer.js';
export { RateLimitedError, RetryableError, TerminalError } from './errors.js';
