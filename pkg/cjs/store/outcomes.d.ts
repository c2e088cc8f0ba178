import type { Outcome } from '../transport/delivery.js';
export interface OutcomesOptions {
    /** Default: all together. */
    readonly consumer?: string | undefined;
    /** Default: an hour before `until`. It is moved back to a multiple of `stepMs`. */
    readonly since?: Date | undefined;
    /** Default: now. The last step is the one that it falls in. */
    readonly until?: Date | undefined;
    /** Whole minutes, and long enough for at most 1,500 steps. Default: what gives about 60. */
    readonly stepMs?: number | undefined;
}
/** The deliveries that ended in the step that begins `at`. */
export interface OutcomeCounts {
    readonly at: Date;
    readonly completed: number;
    readonly duplicate: number;
    readonly retry: number;
    readonly deferred: number;
    readonly deadLettered: number;
}
/** `since` is in epoch milliseconds. It and `stepMs` are whole minutes, so counts by minute serve. */
export interface OutcomesQuery {
    readonly consumer: string | undefined;
    readonly since: number;
    readonly stepMs: number;
    readonly steps: number;
}
/** A number of audit records. Several with one event and step are added up. The first step is 0. */
export interface OutcomeTally {
    readonly event: Outcome['status'];
    readonly step: number;
    readonly count: number;
}
export declare const OUTCOME_EVENTS: ["completed", "duplicate", "retry", "deferred", "dead-lettered"];
export declare function outcomesQuery(options: OutcomesOptions | undefined, now: number): OutcomesQuery;
export declare function countsByStep({ since, stepMs, steps }: OutcomesQuery, tallies: readonly OutcomeTally[]): OutcomeCounts[];
