import type { Transaction } from '../store/records.js';
import type { Recorded } from '../store/results.js';
import type { Delivery } from '../transport/delivery.js';

/** The options of `ctx.once`. */
export interface OnceOptions {
  /**
   * What to do when a crash or a throw leaves it unknown whether the effect happened. There is no
   * default. `'review'` dead-letters the job as `OUTCOME_UNKNOWN`, for an operator to resolve.
   * `{ retryWithinMs }` calls the function again with the same key for that long after the first
   * call, and after that acts as `'review'` does.
   */
  readonly ifUncertain: 'review' | { readonly retryWithinMs: number };
  /**
   * Returns true for an error which proves that the effect did not happen, such as a refused
   * connection. The step is then not uncertain, and a retry calls the function again. Default: only
   * a TerminalError, a RateLimitedError, a SnoozeError or a RetryableError with `notPerformed`
   * counts as such proof.
   */
  readonly notPerformed?: ((error: unknown) => boolean) | undefined;
}

/** A handler's second argument, `ctx`: facts about this attempt, and ways to run effects safely. */
export interface JobContext {
  /** The number of this attempt, starting at 1. A deferral does not count as an attempt. */
  readonly attempt: number;
  /** The message's schema version; undefined if the contract has none. */
  readonly version: number | undefined;
  /** What the broker knows about this delivery, with its client's own message as `native`. */
  readonly delivery: Delivery;
  /** Aborts at `timeoutMs`, and when the job is no longer this worker's to finish. */
  readonly signal: AbortSignal;
  /**
   * Runs an effect that must not be repeated, such as sending an email. It returns the result in
   * its recorded form, so the first attempt and later ones get the same value. `key` is the same
   * for every call of this step of this job: pass it to the provider as an idempotency key. Each
   * effect needs its own step name. Using a name twice dead-letters the job as `STEP_REPEATED`.
   */
  once<T>(
    step: string,
    fn: (key: string) => T | Promise<T>,
    options: OnceOptions,
  ): Promise<Recorded<T>>;
  /**
   * Runs `fn` in a transaction, so that its SQL and the job's completion commit together or not at
   * all. What `fn` returns is the job's result. This must be the handler's last call on `ctx`.
   */
  transaction<T>(fn: (transaction: Transaction) => T | Promise<T>): Promise<T>;
  /**
   * Writes the job's completion in a transaction of your own. The job is complete if and only if
   * that transaction commits. It throws if this worker no longer holds the job. Let that error roll
   * your transaction back.
   */
  completeIn(transaction: Transaction, result?: unknown): Promise<void>;
}

const ABORT = Symbol('abort');

/**
 * Node creates a controller's signal on first use, and most handlers never read it, so `signal` is
 * a getter. It is an own property of each context, so that `{ ...ctx }` copies it. All contexts
 * share one getter function, so that V8 gives them the same shape.
 */
const LAZY_SIGNAL = {
  enumerable: true,
  configurable: true,
  get(this: { [ABORT]: AbortController }): AbortSignal {
    return this[ABORT].signal;
  },
};

/** @internal */
export function withSignal(members: Omit<JobContext, 'signal'>, abort: AbortController) {
  Object.defineProperty(members, ABORT, { value: abort });
  return Object.defineProperty(members, 'signal', LAZY_SIGNAL) as JobContext;
}
