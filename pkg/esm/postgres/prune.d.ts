import { type Query } from './database.js';
export interface Retention {
    /**
     * How long a job's record outlives its last change. A message that is redelivered after that is
     * a new job, so keep this above the broker's own retention. Default 30 days.
     */
    readonly jobsMs?: number | undefined;
    /** How long a dead letter, open or not, is kept after it was last set aside. Default 30 days. */
    readonly deadLettersMs?: number | undefined;
    /** Records removed in one statement. Default 1,000. */
    readonly batchSize?: number | undefined;
}
/** How many records of each kind were removed. Steps and audit records go with their owners. */
export interface Pruned {
    readonly jobs: number;
    readonly deadLetters: number;
    readonly payloads: number;
}
export declare function prune(query: Query, retention?: Retention): Promise<Pruned>;
