import type { Transaction } from '../store/records.js';
import type { Recorded } from '../store/results.js';
import type { Delivery } from '../transport/delivery.js';

export interface OnceOptions {
  /**
   * What to do when nobody knows whether the effect happened: after a crash, or a throw.
   * `'review'` dead-letters the job as `OUTCOME_UNKNOWN`. `{ retryWithinMs }` calls the function
   * again with the same key for that long after the first call, and then goes to review.
   */
  readonly ifUncertain: 'review' | { readonly retryWithinMs: number };
  /**
   * Says which of the function's throws mean that nothing left, such as a refused connection. The
   * step is then not uncertain, and a retry calls the function again.
   */
  readonly notPerformed?: ((error: unknown) => boolean) | undefined;
}

export interface JobContext {
  /** From 1. A deferral does not count. */
  readonly attempt: number;
  /** The message's schema version; undefined if the contract has none. */
  readonly version: number | undefined;
  /** What the broker knows about this delivery, with its client's own message as `native`. */
  readonly delivery: Delivery;
  /** Aborts at `timeoutMs`, and when the job is no longer this worker's to finish. */
  readonly signal: AbortSignal;
  /**
   * Runs an effect that must not be repeated, and returns its result as it is recorded, in the first
   * attempt as in later ones. `key` is the same for every call of this step of this job. Each effect
   * needs a name of its own: one that is used twice dead-letters the job as `STEP_REPEATED`.
   */
  once<T>(
    step: string,
    fn: (key: string) => T | Promise<T>,
    options: OnceOptions,
  ): Promise<Recorded<T>>;
  /**
   * The handler's last act: its SQL and the job's completion commit together or not at all, and
   * what `fn` returns is the job's result.
   */
  transaction<T>(fn: (transaction: Transaction) => T | Promise<T>): Promise<T>;
  /**
   * Writes the job's completion in a transaction of your own: the job is complete if that commits,
   * and only then. It throws if the job is no longer this worker's. Let that roll your work back.
   */
  completeIn(transaction: Transaction, result?: unknown): Promise<void>;
}

const ABORT = Symbol('abort');

/**
 * Node builds a signal on first use, and most handlers never ask. The getter is each context's own,
 * so that `{ ...ctx }` has a signal, but all share its function, so that V8 gives them one shape.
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
