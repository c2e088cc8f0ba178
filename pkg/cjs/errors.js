"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.OutcomeUnknownError = exports.TimeoutError = exports.LeaseLostError = exports.StoreError = exports.TerminalError = exports.RateLimitedError = exports.RetryableError = void 0;
exports.isCode = isCode;
exports.is = is;
const brand_js_1 = require("./brand.js");
const retry_after_js_1 = require("./retry-after.js");
/** One short word. Anything else may quote the payload, and stays out of logs and metrics. */
function isCode(value) {
    return typeof value === 'string' && /^[\w.-]{1,64}$/.test(value);
}
/** A temporary failure. Any other throw is retried too, but only this one can say `notPerformed`. */
class RetryableError extends Error {
    constructor(first, second) {
        const options = typeof first === 'string' ? { ...second, message: first } : (first ?? {});
        super(options.message ?? 'The job failed for now.', options);
        this.name = 'RetryableError';
        this.notPerformed = options.notPerformed === true;
    }
}
exports.RetryableError = RetryableError;
(0, brand_js_1.shareAcrossCopies)(RetryableError, 'RetryableError');
/** A provider turned the work away for now. It spends no attempt, and pauses the consumer. */
class RateLimitedError extends Error {
    constructor(options = {}) {
        super(options.message ?? 'The job was rate-limited.', options);
        this.name = 'RateLimitedError';
        this.retryAfterMs = (0, retry_after_js_1.retryAfterMs)(options.retryAfter);
    }
}
exports.RateLimitedError = RateLimitedError;
(0, brand_js_1.shareAcrossCopies)(RateLimitedError, 'RateLimitedError');
/** A failure for which retrying will not help. The message becomes a dead letter at once. */
class TerminalError extends Error {
    /**
     * @param reason A code such as `TEMPLATE_GONE`: up to 64 letters, digits, `_`, `.` and `-`. Other
     * text is kept as the message only, under the reason `TERMINAL_ERROR`.
     */
    constructor(reason, options = {}) {
        super(options.message ?? reason, options);
        this.name = 'TerminalError';
        this.reason = isCode(reason) ? reason : 'TERMINAL_ERROR';
    }
}
exports.TerminalError = TerminalError;
(0, brand_js_1.shareAcrossCopies)(TerminalError, 'TerminalError');
/** The database did not carry out a statement. Thrown through a handler, it defers the job. */
class StoreError extends Error {
    constructor(message, options = {}) {
        super(message, options);
        this.name = 'StoreError';
        this.code = options.code;
    }
}
exports.StoreError = StoreError;
(0, brand_js_1.shareAcrossCopies)(StoreError, 'StoreError');
/** Why `ctx.signal` aborts when the job is no longer this worker's. */
class LeaseLostError extends Error {
    constructor() {
        super('The job was taken over by another worker, or erased.');
        this.name = 'LeaseLostError';
    }
}
exports.LeaseLostError = LeaseLostError;
(0, brand_js_1.shareAcrossCopies)(LeaseLostError, 'LeaseLostError');
/** Why `ctx.signal` aborts after `timeoutMs`. It has the name that `AbortSignal.timeout` gives. */
class TimeoutError extends Error {
    constructor(timeoutMs) {
        super(`The handler did not finish within ${timeoutMs} ms.`);
        this.name = 'TimeoutError';
    }
}
exports.TimeoutError = TimeoutError;
(0, brand_js_1.shareAcrossCopies)(TimeoutError, 'TimeoutError');
class OutcomeUnknownError extends TerminalError {
    constructor(step, options) {
        const message = `Nobody knows whether step '${step}' took effect.`;
        super('OUTCOME_UNKNOWN', { ...options, message });
    }
}
exports.OutcomeUnknownError = OutcomeUnknownError;
/** `instanceof` itself throws on a revoked proxy. */
function is(thrown, type) {
    try {
        return thrown instanceof type;
    }
    catch {
        return false;
    }
}
