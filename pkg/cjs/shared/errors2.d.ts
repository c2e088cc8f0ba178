interface FailureOptions {
    /** The error's message. Default: a generic sentence, or a `TerminalError`'s reason. */
    readonly message?: string | undefined;
    /** The underlying error, which becomes this error's `cause`. Default: none. */
    readonly cause?: unknown;
}
interface RetryableErrorOptions extends FailureOptions {
    /**
     * Set this inside `ctx.once` if the step's effect certainly did not happen, so that the next
     * attempt may run the step again. Default: false, which leaves the step's outcome uncertain.
     */
    readonly notPerformed?: boolean | undefined;
    /** The wait before the next attempt, in milliseconds. Default: the retry policy's backoff. */
    readonly delayMs?: number | undefined;
}
/**
 * Throw this from a handler for a temporary failure. The job uses up an attempt and is retried. An
 * ordinary error is retried too, but this class can also set `notPerformed` and `delayMs`.
 */
declare class RetryableError extends Error {
    readonly name: string;
    /** Whether the step's effect certainly did not happen. */
    readonly notPerformed: boolean;
    /** The wait before the next attempt, in milliseconds, or undefined to use the backoff. */
    readonly delayMs: number | undefined;
    constructor(options?: RetryableErrorOptions);
    constructor(message: string, options?: RetryableErrorOptions);
}
interface SnoozeErrorOptions extends FailureOptions {
    /** How long to wait before the job runs again, in milliseconds. It is required. */
    readonly delayMs: number;
}
/**
 * Throw this from a handler to run the job again after `delayMs`. The job does not use up an
 * attempt, and other jobs are not paused.
 */
declare class SnoozeError extends Error {
    readonly name: string;
    /** The wait before the job runs again, in milliseconds. */
    readonly delayMs: number;
    constructor(options: SnoozeErrorOptions);
}
interface RateLimitedErrorOptions extends FailureOptions {
    /**
     * The value of a `Retry-After` header as it was received: seconds, or an HTTP date. A Date is
     * taken too. If it is missing or unreadable, the retry policy's backoff applies.
     */
    readonly retryAfter?: string | number | Date | null | undefined;
}
/**
 * Throw this from a handler when a provider has rate-limited the job. The job is deferred without
 * using up an attempt, and the consumer or the tenant pauses in this process.
 */
declare class RateLimitedError extends Error {
    readonly name: string;
    /** `retryAfter` in milliseconds. It is undefined if `retryAfter` was missing or unreadable. */
    readonly retryAfterMs: number | undefined;
    constructor(options?: RateLimitedErrorOptions);
}
/** Throw this from a handler when a retry cannot help. The message is dead-lettered at once. */
declare class TerminalError extends Error {
    readonly name: string;
    /** The code that is recorded as the dead letter's reason. */
    readonly reason: string;
    /**
     * @param reason The dead letter's reason, a code such as `TEMPLATE_GONE`. It may have up to 64
     * letters, digits, `_`, `.` and `-`. Any other text is used only as the message, and the reason
     * is then `TERMINAL_ERROR`.
     */
    constructor(reason: string, options?: FailureOptions);
}
/**
 * The store's database failed to carry out a statement. If a handler throws this error, the job is
 * deferred without using up an attempt.
 */
declare class StoreError extends Error {
    readonly name = "StoreError";
    /** The SQLSTATE, or a system code such as `ECONNREFUSED`. */
    readonly code: string | undefined;
    constructor(message: string, options?: ErrorOptions & {
        code?: string | undefined;
    });
}

export { RateLimitedError, RetryableError, SnoozeError, StoreError, TerminalError };
