import type { CompleteCommand } from '../store/commands.js';
import type { StoredResult } from '../store/results.js';
import type { JobContext } from './context.js';
import type { HeldLease } from './lease.js';
import type { Settings } from './options.js';
import type { WriteQueue } from './store-link.js';
export interface AttemptScope {
    readonly settings: Settings;
    readonly held: HeldLease;
    readonly writes: WriteQueue;
    toStored(value: unknown): StoredResult;
    completion(value: unknown): CompleteCommand;
}
export type Ending = 
/** With `committed`, a transaction has completed the job already. */
{
    readonly failed: false;
    readonly value: unknown;
    readonly committed?: CompleteCommand;
} | {
    readonly failed: true;
    readonly error: unknown;
};
/** One run of the handler, and the rules for its `ctx`. */
export declare class Attempt {
    #private;
    /** The reason of `ctx.signal`, which can be read without building one. */
    interruption: Error | undefined;
    /** Whether the job's completion was to be written in a transaction. */
    hasTransacted: boolean;
    constructor(scope: AttemptScope);
    /** Resolves when the handler has ended or is interrupted. A hung one is left behind. */
    run(job: unknown, { attempt, version, delivery }: Pick<JobContext, 'attempt' | 'version' | 'delivery'>): Promise<Ending>;
    interrupt(error: Error): void;
}
