import { TerminalError } from '../errors.js';
import type { Attempt, AttemptScope } from './attempt.js';
import type { OnceOptions } from './context.js';
export interface Step extends Pick<OnceOptions, 'notPerformed'> {
    readonly name: string;
    readonly fn: (key: string) => unknown;
    /** For how long an uncertain call may be repeated: 0 for `'review'`. */
    readonly retryWithinMs: number;
}
export declare function checkStep(name: string, fn: Step['fn'], options: OnceOptions): Step;
/** Commits the decision, calls the function, and commits what is then known of its effect. */
export declare function runStep({ settings: { records, clock }, held, writes, toStored }: AttemptScope, step: Step, attempt: Pick<Attempt, 'interrupt' | 'interruption'>): Promise<unknown>;
export declare function hadNoEffect({ notPerformed }: Step, error: unknown): boolean;
/** What `ctx.once` throws when its function has thrown, and may have had its effect. */
export declare function inDoubt({ name, retryWithinMs }: Step, error: unknown): unknown;
/** The second call would get the first one's result, and its own effect would silently not happen. */
export declare function repeated(name: string): TerminalError;
