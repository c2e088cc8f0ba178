import type { Identifiers } from '../boundary/identity.js';
import type { DeadLetterIssue, ErrorSummary, Resend } from './commands.js';
import type { DeadLetterState } from './dead-letters.js';
import type { HistoryEvent, JobState } from './history.js';
/** In a change, a time may be given as so long after the moment of its writing. */
export type Time = number | {
    readonly afterMs: number;
};
export declare const NOW: Time;
export declare function timeOf(time: Time, now: number): number;
export interface JobRecord<At = number> {
    readonly key: string;
    /** A whole number below 2^31 that is drawn anew for each change, also of a step. */
    revision: number;
    readonly consumer: string;
    readonly state: JobState;
    /** Of the last claim. It stays, which is how a repeat after a lost reply knows its own write. */
    readonly token?: string | undefined;
    readonly attempts: number;
    readonly deferrals: number;
    readonly takeovers: number;
    readonly createdAt: At;
    /** The first claim, or the last redrive. */
    readonly openedAt: At;
    readonly updatedAt: At;
    /** When its lease ends, or its next attempt may start. */
    readonly dueAt: At;
    readonly reason?: string | undefined;
    readonly deadLetterId?: string | undefined;
    /** JSON text. */
    readonly result?: string | undefined;
    readonly message: MessageRecord;
}
/** What a job knows of its message. A change that keeps it has the very same object. */
export interface MessageRecord {
    readonly contract?: string | undefined;
    readonly type?: string | undefined;
    readonly version?: number | undefined;
    /** At most two. */
    readonly contentHashes: readonly string[];
    readonly subjectHashes: readonly string[];
    readonly identifiers: Identifiers;
}
/** It is done once it has `finishedAt`. Until then it is uncertain while any call is open. */
export interface StepRecord<At = number> {
    readonly name: string;
    /** UUIDs. */
    readonly openCalls: readonly string[];
    readonly startedAt: At;
    readonly finishedAt?: At | undefined;
    readonly result?: string | undefined;
}
export interface LetterRecord<At = number> {
    readonly id: string;
    revision: number;
    /** These three tell it from every other letter, and never change. */
    readonly consumer: string;
    readonly hash: string;
    readonly reason: string;
    readonly state: DeadLetterState;
    readonly deliveries: number;
    readonly createdAt: number;
    readonly lastSeenAt: At;
    readonly jobKey?: string | undefined;
    readonly version?: number | undefined;
    readonly bytes: number;
    readonly error?: ErrorSummary | undefined;
    readonly issues: readonly DeadLetterIssue[];
    readonly hint?: string | undefined;
    /** Whether its job has an uncertain step. */
    readonly isUncertain: boolean;
    readonly isCorrected: boolean;
    /** Whether the message did not say whose it is, whatever a correction has said since. */
    readonly isOwnerless: boolean;
    readonly subjectHashes: readonly string[];
    readonly identifiers: Identifiers;
    readonly messageId?: string | undefined;
    readonly type?: string | undefined;
    readonly resend?: Resend | undefined;
}
/** The large part of a dead letter, which is read only on request. */
export interface LetterContent {
    readonly body?: Buffer | undefined;
    readonly correctedBody?: Buffer | undefined;
    readonly errorMessage?: string | undefined;
    readonly stack?: string | undefined;
}
/** An entry of the audit trail. The store adds the time. */
export interface TrailEvent extends Omit<HistoryEvent, 'at'> {
    readonly consumer: string;
    readonly jobKey: string | undefined;
}
export declare function isUnfinished({ state }: Pick<JobRecord, 'state'>): boolean;
export declare function isUncertain(step: StepRecord<Time>): boolean;
/** A job as it stands once it has been written at `now`. These two do the same for the others. */
export declare function jobAt(job: JobRecord<Time>, now: number): JobRecord;
export declare function stepAt(step: StepRecord<Time>, now: number): StepRecord;
export declare function letterAt(letter: LetterRecord<Time>, now: number): LetterRecord;
/** A copy, without the members that say nothing. */
export declare function compact<T extends object>(record: {
    [K in keyof T]: T[K] | undefined;
}): T;
