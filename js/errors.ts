import { shareAcrossCopies } from './brand.js';
import { LONGEST_SPAN_MS } from './options.js';
import { retryAfterMs } from './retry-after.js';

/**
 * Whether a value is a short code, such as `ECONNREFUSED`. Any other text may quote the payload, so
 * it is kept out of logs and metrics.
 */
export function isCode(value: unknown): value is string {
  return typeof value === 'string' && /^[\w.-]{1,64}$/.test(value);
}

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
export class RetryableError extends Error {
  override readonly name: string = 'RetryableError';
  /** Whether the step's effect certainly did not happen. */
  readonly notPerformed: boolean;
  /** The wait before the next attempt, in milliseconds, or undefined to use the backoff. */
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
  /** How long to wait before the job runs again, in milliseconds. It is required. */
  readonly delayMs: number;
}

/**
 * Throw this from a handler to run the job again after `delayMs`. The job does not use up an
 * attempt, and other jobs are not paused.
 */
export class SnoozeError extends Error {
  override readonly name: string = 'SnoozeError';
  /** The wait before the job runs again, in milliseconds. */
  readonly delayMs: number;

  constructor(options: SnoozeErrorOptions) {
    super(options?.message ?? 'The job was snoozed.', options);
    this.delayMs = checkedDelay(options?.delayMs);
  }
}
shareAcrossCopies(SnoozeError, 'SnoozeError');

/** A negative delay counts as 0, since it may be computed from a time that has just passed. */
function checkedDelay(delayMs: unknown): number {
  if (typeof delayMs !== 'number' || !(delayMs <= LONGEST_SPAN_MS)) {
    throw new TypeError('delayMs must be a number of milliseconds, and at most a century.');
  }
  return Math.max(0, Math.ceil(delayMs));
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
export class RateLimitedError extends Error {
  override readonly name: string = 'RateLimitedError';
  /** `retryAfter` in milliseconds. It is undefined if `retryAfter` was missing or unreadable. */
  readonly retryAfterMs: number | undefined;

  constructor(options: RateLimitedErrorOptions = {}) {
    super(options.message ?? 'The job was rate-limited.', options);
    this.retryAfterMs = retryAfterMs(options.retryAfter);
  }
}
shareAcrossCopies(RateLimitedError, 'RateLimitedError');

/** Throw this from a handler when a retry cannot help. The message is dead-lettered at once. */
export class TerminalError extends Error {
  override readonly name: string = 'TerminalError';
  /** The code that is recorded as the dead letter's reason. */
  readonly reason: string;

  /**
   * @param reason The dead letter's reason, a code such as `TEMPLATE_GONE`. It may have up to 64
   * letters, digits, `_`, `.` and `-`. Any other text is used only as the message, and the reason
   * is then `TERMINAL_ERROR`.
   */
  constructor(reason: string, options: FailureOptions = {}) {
    super(options.message ?? reason, options);
    this.reason = isCode(reason) ? reason : 'TERMINAL_ERROR';
  }
}
shareAcrossCopies(TerminalError, 'TerminalError');

/**
 * The store's database failed to carry out a statement. If a handler throws this error, the job is
 * deferred without using up an attempt.
 */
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

/** The abort reason of `ctx.signal` when this worker no longer holds the job's lease. */
export class LeaseLostError extends Error {
  override readonly name = 'LeaseLostError';

  constructor() {
    super('The job was taken over by another worker, or erased.');
  }
}
shareAcrossCopies(LeaseLostError, 'LeaseLostError');

/** The abort reason of `ctx.signal` after `timeoutMs`. `AbortSignal.timeout` uses the same name. */
export class TimeoutError extends Error {
  override readonly name = 'TimeoutError';

  constructor(timeoutMs: number) {
    super(`The handler did not finish within ${timeoutMs} ms.`);
  }
}
shareAcrossCopies(TimeoutError, 'TimeoutError');

/** The abort reason of `ctx.signal` when `worker.stop({ timeoutMs })` has run out of time. */
export class WorkerStoppedError extends Error {
  override readonly name = 'WorkerStoppedError';

  constructor() {
    super('The worker has stopped, and the job goes back to its queue.');
  }
}
shareAcrossCopies(WorkerStoppedError, 'WorkerStoppedError');

/** A `ctx.once` step may or may not have taken effect, so the job is dead-lettered. */
export class OutcomeUnknownError extends TerminalError {
  /** Under its parent's name, an operator would look for the handler that has thrown it. */
  override readonly name = 'OutcomeUnknownError';

  constructor(step: string, options?: ErrorOptions) {
    const message = `Nobody knows whether step '${step}' took effect.`;
    super('OUTCOME_UNKNOWN', { ...options, message });
  }
}

/** An `instanceof` that never throws. The operator itself throws on a revoked proxy. */
export function is<T>(thrown: unknown, type: abstract new (...args: never) => T): thrown is T {
  try {
    return thrown instanceof type;
  } catch {
    return false;
  }
}

/** A handler's effect may have happened with no record of it, so a retry would repeat it. */
export function unrecordedEffect(message: string, cause?: unknown): TerminalError {
  return new TerminalError('UNRECORDED_EFFECT', { message, cause });
}
