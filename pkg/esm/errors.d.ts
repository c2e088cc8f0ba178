/** One short word. Anything else may quote the payload, and stays out of logs and metrics. */
export declare function isCode(value: unknown): value is string;
interface FailureOptions {
    readonly message?: string | undefined;
    readonly cause?: unknown;
}
interface RetryableErrorOptions extends FailureOptions {
    /** Inside `ctx.once`: the effect certainly did not happen, so the step may run again. */
    readonly notPerformed?: boolean | undefined;
}
/** A temporary failure. Any other throw is retried too, but only this one can say `notPerformed`. */
export declare class RetryableError extends Error {
    readonly name: string;
    readonly notPerformed: boolean;
    constructor(options?: RetryableErrorOptions);
    constructor(message: string, options?: RetryableErrorOptions);
}
interface RateLimitedErrorOptions extends FailureOptions {
    /** A `Retry-After` value as it came: seconds, or an HTTP date. Without one, backoff applies. */
    readonly retryAfter?: string | number | null | undefined;
}
/** A provider turned the work away for now. It spends no attempt, and pauses the consumer. */
export declare class RateLimitedError extends Error {
    readonly name: string;
    /** Undefined if `retryAfter` was missing or unreadable. */
    readonly retryAfterMs: number | undefined;
    constructor(options?: RateLimitedErrorOptions);
}
/** A failure for which retrying will not help. The message becomes a dead letter at once. */
export declare class TerminalError extends Error {
    readonly name: string;
    readonly reason: string;
    /**
     * @param reason A code such as `TEMPLATE_GONE`: up to 64 letters, digits, `_`, `.` and `-`. Other
     * text is kept as the message only, under the reason `TERMINAL_ERROR`.
     */
    constructor(reason: string, options?: FailureOptions);
}
/** The database did not carry out a statement. Thrown through a handler, it defers the job. */
export declare class StoreError extends Error {
    readonly name = "StoreError";
    /** The SQLSTATE, or a system code such as `ECONNREFUSED`. */
    readonly code: string | undefined;
    constructor(message: string, options?: ErrorOptions & {
        code?: string | undefined;
    });
}
/** Why `ctx.signal` aborts when the job is no longer this worker's. */
export declare class LeaseLostError extends Error {
    readonly name = "LeaseLostError";
    constructor();
}
/** Why `ctx.signal` aborts after `timeoutMs`. It has the name that `AbortSignal.timeout` gives. */
export declare class TimeoutError extends Error {
    readonly name = "TimeoutError";
    constructor(timeoutMs: number);
}
export declare class OutcomeUnknownError extends TerminalError {
    constructor(step: string, options?: ErrorOptions);
}
/** `instanceof` itself throws on a revoked proxy. */
export declare function is<T>(thrown: unknown, type: abstract new (...args: never) => T): thrown is T;
export {};
