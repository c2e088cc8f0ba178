/** The connection inside `ctx.transaction`. It is closed once the function has returned. */
export interface Transaction {
    query<Row = Record<string, unknown>>(text: string, values?: readonly unknown[]): Promise<{
        rows: Row[];
        rowCount: number;
    }>;
}
export interface OnceOptions {
    /**
     * What to do when nobody knows whether the effect happened: after a crash, or a throw.
     * `'review'` dead-letters the job as `OUTCOME_UNKNOWN`. `{ retryWithinMs }` calls the function
     * again with the same key for that long after the first call, and then goes to review.
     */
    readonly ifUncertain: 'review' | {
        readonly retryWithinMs: number;
    };
}
export interface JobContext {
    /** From 1. A deferral does not count. */
    readonly attempt: number;
    /** The message's schema version; undefined if the contract has none. */
    readonly version: number | undefined;
    /** Aborts at `timeoutMs`, and when the job is no longer this worker's to finish. */
    readonly signal: AbortSignal;
    /**
     * Runs an effect that must not be repeated. Later attempts get its recorded result, which must
     * be JSON. `key` is the same for every call of this step of this job.
     */
    once<T>(step: string, fn: (key: string) => T | Promise<T>, options: OnceOptions): Promise<T>;
    /**
     * The handler's last act: its SQL and the job's completion commit together or not at all, and
     * what `fn` returns is the job's result.
     */
    transaction<T>(fn: (transaction: Transaction) => T | Promise<T>): Promise<T>;
}
