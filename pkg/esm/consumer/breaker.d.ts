import type { BackoffPolicy } from '../backoff.js';
import type { Clock } from '../clock.js';
/** Whatever holds a whole consumer back, some job finds out within this time whether it still does. */
export declare const LONGEST_PAUSE_MS = 60000;
/** Undefined for a delivery that says nothing about an outage, such as a duplicate. */
export type Verdict = 'completed' | 'failed' | undefined;
/**
 * Pauses a consumer whose jobs all fail, so that an outage costs a few jobs their attempts and not
 * the whole backlog. After each pause one job probes, and the first to complete ends the pausing.
 */
export declare class Breaker {
    #private;
    constructor({ baseMs, maxMs }: BackoffPolicy, clock: Clock);
    get remainingMs(): number;
    /** Of those who have waited for a pause to end, only one is to fetch the probe. */
    takeTurn(): boolean;
    /** For each delivery of a job. Returns the function to call when it has ended. */
    watch(job: string): (verdict: Verdict) => void;
}
