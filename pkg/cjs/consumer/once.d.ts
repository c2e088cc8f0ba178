import type { AttemptScope } from './attempt.js';
import type { OnceOptions } from './context.js';
interface Step {
    readonly step: string;
    readonly fn: (key: string) => unknown;
    /** 0 for `'review'`. */
    readonly retryWithinMs: number;
}
/** Returns for how long an uncertain call may be repeated. */
export declare function checkOnceCall(step: string, fn: unknown, options: OnceOptions): number;
/** Commits the decision, calls the function, and commits what is then known of its effect. */
export declare function runStep({ settings: { records }, lease, writes, toStored }: AttemptScope, { step, fn, retryWithinMs }: Step, signal: AbortSignal, interrupt: (error: Error) => void): Promise<unknown>;
export {};
