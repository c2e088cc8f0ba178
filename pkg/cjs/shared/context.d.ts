import { Transaction } from './transport.js';
import { Delivery } from './delivery.js';

type Unrecordable = ((...args: never) => unknown) | symbol | Promise<unknown> | RegExp | WeakMap<object, unknown>;
type RecordedUnchanged = string | number | boolean | bigint | null | undefined | Date | ArrayBuffer | NodeJS.TypedArray;
/**
 * A value as a store gives it back. Dates, big integers, bytes, maps and sets keep their types, other
 * values go through `toJSON`, and a member that cannot be recorded, such as a method, is left out.
 */
type Recorded<T> = unknown extends T ? T : T extends RecordedUnchanged ? T : T extends Unrecordable ? undefined : T extends ReadonlyMap<infer Key, infer Value> ? Map<Recorded<Key>, Recorded<Value>> : T extends ReadonlySet<infer Item> ? Set<Recorded<Item>> : T extends {
    toJSON(): infer Json;
} ? Recorded<Json> : T extends readonly unknown[] ? {
    [At in keyof T]: Recorded<T[At]>;
} : {
    [Name in keyof T as IsLeftOut<T[Name]> extends true ? never : Name]: Recorded<T[Name]>;
};
type IsLeftOut<Member> = unknown extends Member ? false : [Member] extends [Unrecordable] ? true : false;

/** The options of `ctx.once`. */
interface OnceOptions {
    /**
     * What to do when a crash or a throw leaves it unknown whether the effect happened. There is no
     * default. `'review'` dead-letters the job as `OUTCOME_UNKNOWN`, for an operator to resolve.
     * `{ retryWithinMs }` calls the function again with the same key for that long after the first
     * call, and after that acts as `'review'` does.
     */
    readonly ifUncertain: 'review' | {
        readonly retryWithinMs: number;
    };
    /**
     * Returns true for an error which proves that the effect did not happen, such as a refused
     * connection. The step is then not uncertain, and a retry calls the function again. Default: only
     * a TerminalError, a RateLimitedError, a SnoozeError or a RetryableError with `notPerformed`
     * counts as such proof.
     */
    readonly notPerformed?: ((error: unknown) => boolean) | undefined;
}
/** A handler's second argument, `ctx`: facts about this attempt, and ways to run effects safely. */
interface JobContext {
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
    once<T>(step: string, fn: (key: string) => T | Promise<T>, options: OnceOptions): Promise<Recorded<T>>;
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

export type { JobContext, OnceOptions, Recorded };
