import type { Identifiers } from '../boundary/identity.js';
import type { AuditRecord } from './audit.js';
/** This list may gain members. */
export declare const JOB_STATES: readonly ['running', 'waiting', 'completed', 'dead-lettered', 'erased'];
export type JobState = (typeof JOB_STATES)[number];
/** A job by the values of its idempotency key, in the contract's order, or by its hashed key. */
export type JobSelector = {
    readonly consumer: string;
    readonly key: readonly unknown[];
} | {
    readonly jobKey: string;
};
type OperatorEvent = 'redriven' | 'corrected' | 'discarded' | 'resolved' | 'erased';
export interface HistoryEvent extends Omit<AuditRecord, 'consumer' | 'event' | 'jobKey' | 'identifiers' | 'bytes'> {
    readonly event: AuditRecord['event'] | OperatorEvent;
    /** Who took an operator's action, if the call said. */
    readonly actor?: string | undefined;
    readonly bytes?: number;
    readonly step?: string;
    readonly resolvedAs?: 'sent' | 'not-sent';
}
export interface StepHistory {
    readonly name: string;
    /** The idempotency key that its function was given: what to ask the provider about. */
    readonly key: string;
    /** A step whose call is under way is `uncertain` too. */
    readonly state: 'done' | 'uncertain' | 'not-performed';
    readonly startedAt: Date;
    readonly finishedAt?: Date;
}
export interface JobHistory {
    readonly consumer: string;
    readonly jobKey: string;
    readonly identifiers: Identifiers;
    /** A message that was refused before any claim counts as `dead-lettered`. */
    readonly state: JobState;
    readonly reason?: string;
    readonly version?: number;
    /** Spent since the first claim, or the last redrive. */
    readonly attempts: number;
    /** When its lease ends, or its next attempt may start. */
    readonly dueAt?: Date;
    readonly deadLetterId?: string;
    readonly steps: readonly StepHistory[];
    readonly events: readonly HistoryEvent[];
}
/** A history as a store has it, of one moment. Members that say nothing are absent. */
export interface StoredHistory extends Omit<JobHistory, 'steps'> {
    readonly steps: readonly Omit<StepHistory, 'key'>[];
}
export declare function withStepKeys(job: StoredHistory): JobHistory;
export declare function selectedKey(job: JobSelector): Buffer;
export interface SubjectHistoryOptions {
    /** Only this many of the newest jobs. Default: all. */
    readonly limit?: number | undefined;
}
export declare function limitOf(options?: SubjectHistoryOptions): number | undefined;
export {};
