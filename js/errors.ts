import { shareAcrossCopies } from './brand.js';
import { LONGEST_SPAN_MS } from './options.js';
import { retryAfterMs } from './retry-after.js';

/** One short word. Anything else may quote the payload, and stays out of logs and metrics. */
export function isCode(value: unknown): value is string {
  return typeof value === 'string' && /^[\w.-]{1,64}$/.test(value);
}

interface FailureOptions {
  readonly message?: string | undefined;
  readonly cause?: unknown;
}

interface RetryableErrorOptions extends FailureOptions {
  /** Inside `ctx.once`: the effect certainly did not happen, so the step may run again. */
  readonly notPerformed?: boolean | undefined;
  /** The wait before the next attempt, in place of the backoff. */
  readonly delayMs?: number | undefined;
}

/** A temporary failure. Any other throw is retried too, but only this one can say `notPerformed`. */
export class RetryableError extends Error {
  override readonly name: string = 'RetryableError';
  readonly notPerformed: boolean;
  readonly delayMs: number | undefined;

  constructor(options?: RetryableErrorOptions);
  constructor(message: string, options?: RetryableErrorOptions);
  constructor(first?: string | RetryableErrorOptions, second?: RetryableErrorOptions) {
    const options = typeof first === 'string' ? { ...second, message: first } : (first ?? {});
    super(options.message ?? 'The job failed for now.', options);
    this.notPerformed = options.notPerformed === true;
    this.delayMs = options.delayMs === undefined ? undefined : checkedDelay(options.delayMs);
  }
}
shareAcrossCopies(RetryableError, 'RetryableError');

interface SnoozeErrorOptions extends FailureOptions {
  readonly delayMs: number;
}

/** This job is to run again later. It spends no attempt, and holds no other job back. */
export class SnoozeError extends Error {
  override readonly name: string = 'SnoozeError';
  readonly delayMs: number;

  constructor(options: SnoozeErrorOptions) {
    super(options?.message ?? 'The job was snoozed.', options);
    this.delayMs = checkedDelay(options?.delayMs);
  }
}
shareAcrossCopies(SnoozeError, 'SnoozeError');

/** A wait that is computed from a time which has just passed is none. */
function checkedDelay(delayMs: unknown): number {
  if (typeof delayMs !== 'number' || !(delayMs <= LONGEST_SPAN_MS)) {
    throw new TypeError('delayMs must be a number of milliseconds.');
  }
  return Math.max(0, Math.ceil(delayMs));
}

interface RateLimitedErrorOptions extends FailureOptions {
  /** A `Retry-After` value as it came: seconds, or an HTTP date. Without one, backoff applies. */
  readonly retryAfter?: string | number | null | undefined;
}

/** A provider turned the work away for now. It spends no attempt, and pauses the consumer or the tenant. */
export class RateLimitedError extends Error {
  override readonly name: string = 'RateLimitedError';
  /** Undefined if `retryAfter` was missing or unreadable. */
  readonly retryAfterMs: number | undefined;

  constructor(options: RateLimitedErrorOptions = {}) {
    super(options.message ?? 'The job was rate-limited.', options);
    this.retryAfterMs = retryAfterMs(options.retryAfter);
  }
}
shareAcrossCopies(RateLimitedError, 'RateLimitedError');

/** A failure for which retrying will not help. The message becomes a dead letter at once. */
export class TerminalError extends Error {
  override readonly name: string = 'TerminalError';
  readonly reason: string;

  /**
   * @param reason A code such as `TEMPLATE_GONE`: up to 64 letters, digits, `_`, `.` and `-`. Other
   * text is kept as the message only, under the reason `TERMINAL_ERROR`.
   */
  constructor(reason: string, options: FailureOptions = {}) {
    super(options.message ?? reason, options);
    this.reason = isCode(reason) ? reason : 'TERMINAL_ERROR';
  }
}
shareAcrossCopies(TerminalError, 'TerminalError');

/** The database did not carry out a statement. Thrown through a handler, it defers the job. */
export class StoreError extends Error {
  override readonly name = 'StoreError';
  /** The SQLSTATE, or a system code such as `ECONNREFUSED`. */
  readonly code: string | undefined;

  constructor(message: string, options: ErrorOptions & { code?: string | undefined } = {}) {
    super(message, options);
    this.code = options.code;
  }
}
shareAcrossCopies(StoreError, 'StoreError');

/** Why `ctx.signal` aborts when the job is no longer this worker's. */
export class LeaseLostError extends Error {
  override readonly name = 'LeaseLostError';

  constructor() {
    super('The job was taken over by another worker, or erased.');
  }
}
shareAcrossCopies(LeaseLostError, 'LeaseLostError');

/** Why `ctx.signal` aborts after `timeoutMs`. It has the name that `AbortSignal.timeout` gives. */
export class TimeoutError extends Error {
  override readonly name = 'TimeoutError';

  constructor(timeoutMs: number) {
    super(`The handler did not finish within ${timeoutMs} ms.`);
  }
}
shareAcrossCopies(TimeoutError, 'TimeoutError');

/** Why `ctx.signal` aborts when `worker.stop({ timeoutMs })` has run out of time. */
export class WorkerStoppedError extends Error {
  override readonly name = 'WorkerStoppedError';

  constructor() {
    super('The worker has stopped, and the job goes back to its queue.');
  }
}
shareAcrossCopies(WorkerStoppedError, 'WorkerStoppedError');

export class OutcomeUnknownError extends TerminalError {
  constructor(step: string, options?: ErrorOptions) {
    const message = `Nobody knows whether step '${step}' took effect.`;
    super('OUTCOME_UNKNOWN', { ...options, message });
  }
}

/** `instanceof` itself throws on a revoked proxy. */
export function is<T>(thrown: unknown, type: abstract new (...args: never) => T): thrown is T {
  try {
    return thrown instanceof type;
  } catch {
    return false;
  }
}
