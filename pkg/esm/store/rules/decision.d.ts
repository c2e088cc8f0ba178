import type { Change, Found, Wanted } from '../adapter.js';
import type { Command, Lease, LetterAddresses, MessageFacts } from '../commands.js';
import type { StoredResult } from '../results.js';
import { type JobRecord, type LetterRecord, type MessageRecord, type StepRecord, type Time, type TrailEvent } from '../stored.js';
/**
 * What is known of the records. Without `now` it is only remembered, which is safe: a change is
 * written only if its records are still so, and an answer without a change is asked for anew.
 */
export interface Known extends Omit<Found, 'now' | 'steps'> {
    /** What has been asked for, so that a record that is absent differs from one that is not read. */
    readonly wanted: Wanted;
    readonly now?: number | undefined;
    /** Then a claim writes its job without a look, which is all that a new one needs. */
    readonly isLikelyNew?: boolean;
    readonly steps?: ReadonlyMap<string, StepRecord> | undefined;
}
export type Decision<Answer> = 
/** The rule cannot decide until this has been read. */
{
    readonly needs: Wanted;
} | {
    readonly answer: Answer;
    /** The answer holds only if this is written. */
    readonly change?: Change | undefined;
    /** The answer instead, if another transaction holds the record. Otherwise it is waited for. */
    readonly ifLocked?: Answer;
    /** What to read, beside what has been, if the change is refused. */
    readonly ifRefused?: Wanted;
};
export declare const NOTHING_KNOWN: Known;
/** Undefined if all of `wanted` has been read. */
export declare function lacks(known: Known, wanted: Wanted): {
    needs: Wanted;
} | undefined;
/** The same for one job, and quick where that is at hand. */
export declare function lacksJob(known: Known, key: string, steps?: boolean): {
    needs: Wanted;
} | undefined;
/** The job of this lease, unless another token has taken its place. */
export declare function jobUnder({ job }: Known, { token }: Lease): JobRecord | undefined;
export declare function revise(job: JobRecord, changes: Partial<JobRecord<Time>>): {
    before: JobRecord<number>;
    after: {
        updatedAt: Time;
        key: string;
        revision: number;
        consumer: string;
        state: import("../history.js").JobState;
        token?: string | undefined;
        attempts: number;
        deferrals: number;
        takeovers: number;
        createdAt: number;
        openedAt: number;
        dueAt: number;
        reason?: string | undefined;
        deadLetterId?: string | undefined;
        result?: string | undefined;
        message: MessageRecord;
    } & Partial<JobRecord<Time>>;
};
/** Writes nothing new. A store commits it all the same, and so everything that was read before. */
export declare function confirm(job: JobRecord): Change;
export declare const NO_MESSAGE: MessageRecord;
/** It keeps a later copy of the message from running. */
export declare function erasedJob(key: string, consumer: string, version?: number): JobRecord<Time>;
/** A conflicting message has a job's key, but is not that job's letter. */
export declare function jobOfLetter({ job }: Known, letter: LetterRecord): JobRecord | undefined;
export declare function eventOf(command: Command, jobKey: string | undefined): TrailEvent;
/** What would show that a message has been erased. */
export declare function signsOfErasure(message: MessageFacts, lettersAt: LetterAddresses): {
    lettersAt: LetterAddresses;
    tombstones: string[] | undefined;
};
/** Whether the message was published before its subject was erased. */
export declare function predatesErasure({ erasedAt }: Known, { publishedAt }: MessageFacts): boolean;
export declare function hasErasedLetter({ letters }: Known): boolean;
export declare const textOf: (result: StoredResult) => string | undefined;
export declare const bytesOf: (result: string | undefined) => StoredResult;
