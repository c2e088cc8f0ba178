import type { Settings } from './options.js';
import type { Completion, Lease } from './records.js';
import type { StoredResult } from './results.js';
import type { WriteQueue } from './store-link.js';
export interface AttemptScope {
    readonly settings: Settings;
    readonly lease: Lease;
    readonly writes: WriteQueue;
    toStored(value: unknown): StoredResult;
    completion(value: unknown): Completion;
}
export type Ending = 
/** With `committed`, `ctx.transaction` has completed the job already. */
{
    readonly failed: false;
    readonly value: unknown;
    readonly committed?: Completion;
} | {
    readonly failed: true;
    readonly error: unknown;
};
/** One run of the handler, and the rules for its `ctx`. */
export declare class Attempt {
    #private;
    constructor(scope: AttemptScope);
    /** Resolves when the handler has ended or is interrupted. A hung one is left behind. */
    run(job: unknown, attempt: number, version: number | undefined): Promise<Ending>;
    interrupt(error: Error): void;
}
