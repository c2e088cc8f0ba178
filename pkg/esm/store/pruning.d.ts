import { type Desk } from './desk.js';
export interface Retention {
    /**
     * How long a job's record outlives its last change. A message that is redelivered after that is
     * a new job, so keep this above the broker's own retention. Default 30 days.
     */
    readonly jobsMs?: number | undefined;
    /** How long a closed dead letter is kept after it was last dead-lettered. Default 30 days. */
    readonly deadLettersMs?: number | undefined;
    /**
     * The same for one that is still open. Default: for ever, and so is its job. An open letter may be
     * the only copy of its message, and its job the only record that a mail may have left.
     */
    readonly openDeadLettersMs?: number | undefined;
    /** Records removed in one statement. Default 1,000. */
    readonly batchSize?: number | undefined;
}
/** How many records of each kind were removed. Steps and audit records go with their owners. */
export interface Pruned {
    readonly jobs: number;
    readonly deadLetters: number;
    readonly payloads: number;
}
export declare function prune(desk: Desk, retention?: Retention): Promise<Pruned>;
