import type { Identifiers } from '../boundary/identity.js';
import type { AuditRecord } from './audit.js';
import { type Desk } from './desk.js';
import { type Subject } from './keys.js';
import type { Known } from './rules/decision.js';
import { type StepRecord } from './stored.js';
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
export declare function inOrder({ steps }: Known): StepRecord[];
export declare function history(desk: Desk, jobKey: string): Promise<JobHistory | undefined>;
export declare function subjectHistory(desk: Desk, subject: Subject, options?: SubjectHistoryOptions): Promise<JobHistory[]>;
export declare function selectedKey(job: JobSelector): string;
export interface SubjectHistoryOptions {
    /** Only this many of the newest jobs. Default: all. */
    readonly limit?: number | undefined;
}
export {};
