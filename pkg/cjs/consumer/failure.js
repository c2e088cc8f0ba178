"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.respondTo = respondTo;
const backoff_js_1 = require("../retry/backoff.js");
const errors_js_1 = require("./errors.js");
/** A rate limit spends no attempt, so `Retry-After: 0` must not make a busy loop of it. */
const SHORTEST_WAIT_MS = 1_000;
/** What to do about a failed attempt. `ageMs` is the time since the job's first claim. */
function respondTo(error, attempt, ageMs, retry) {
    const exhausted = { action: 'dead-letter', reason: 'RETRIES_EXHAUSTED' };
    const backoff = (0, backoff_js_1.backoffMs)(attempt, retry);
    const isTooOld = ageMs >= retry.maxAgeMs;
    // The job itself may be the cause, as when the server ends its transaction for idling.
    if ((0, errors_js_1.is)(error, errors_js_1.StoreError))
        return isTooOld ? exhausted : { action: 'store-down' };
    if ((0, errors_js_1.is)(error, errors_js_1.LeaseLostError))
        return { action: 'lease-lost' };
    if ((0, errors_js_1.is)(error, errors_js_1.TerminalError))
        return { action: 'dead-letter', reason: error.reason };
    if ((0, errors_js_1.is)(error, errors_js_1.RateLimitedError)) {
        const shortest = Math.min(retry.baseMs, SHORTEST_WAIT_MS);
        const delayMs = Math.max(error.retryAfterMs ?? backoff, shortest);
        if (ageMs + delayMs <= retry.maxAgeMs)
            return { action: 'wait', delayMs };
        // A wait that outlasts the job may be a provider's mistake: the others try again sooner.
        return { ...exhausted, pauseMs: Math.min(delayMs, retry.maxMs, retry.maxAgeMs) };
    }
    if (attempt >= retry.maxAttempts || isTooOld)
        return exhausted;
    return { action: 'retry', delayMs: Math.min(backoff, Math.ceil(retry.maxAgeMs - ageMs)) };
}
