import type { Identifiers } from '../boundary/identity.js';
import { type ActionOptions } from './action.js';
import { type StoredGroup } from './cause.js';
import type { DeadLetterIssue, ErrorSummary, Resend } from './commands.js';
import { type DeadLetterFilter, type Selection } from './dead-letter-filter.js';
import type { HistoryEvent } from './history.js';
import type { StoredResult } from './results.js';
/** Only an `open` one waits for an operator. This list may gain members. */
declare const DEAD_LETTER_STATES: readonly ['open', 'redriven', 'discarded', 'erased'];
export type DeadLetterState = (typeof DEAD_LETTER_STATES)[number];
export interface DeadLetter {
    readonly id: string;
    readonly consumer: string;
    /** The job's type, if it had one. */
    readonly type?: string;
    readonly reason: string;
    readonly state: DeadLetterState;
    readonly jobKey: string | undefined;
    readonly identifiers: Identifiers;
    readonly messageId: string | undefined;
    readonly version: number | undefined;
    /** The body's true size. Only its first 16 MiB are kept. */
    readonly bytes: number;
    /** How often this message was dead-lettered for this reason. */
    readonly deliveries: number;
    readonly createdAt: Date;
    readonly lastSeenAt: Date;
    readonly error: ErrorSummary | undefined;
    readonly issues: readonly DeadLetterIssue[];
    readonly hint: string | undefined;
    /** Steps that must be resolved before a redrive. */
    readonly uncertainSteps: readonly string[];
    /** Present while it has a corrected body, which is then what a redrive sends. */
    readonly isCorrected?: true;
    /** Only on request, and gone once discarded or erased. */
    readonly body?: Buffer;
    readonly correctedBody?: Buffer;
    /** It and the stack come with the body, since they may quote the payload. */
    readonly errorMessage?: string;
    readonly stack?: string;
}
export interface DeadLetterGroup {
    readonly consumer: string;
    readonly reason: string;
    readonly path: string | undefined;
    readonly version: number | undefined;
    readonly type: string | undefined;
    readonly error: ErrorSummary | undefined;
    readonly count: number;
    readonly oldestAt: Date;
    readonly newestAt: Date;
    /** The highest id. */
    readonly lastId: string;
    /** Selects this group and no other, within the filter that the summary was given. */
    readonly filter: DeadLetterFilter;
}
export interface ListOptions extends DeadLetterFilter {
    /** Default `'open'`. */
    readonly state?: DeadLetterState | 'any' | undefined;
    /** Which come first. Default `'oldest'`. */
    readonly order?: 'oldest' | 'newest' | undefined;
    /** The last id of the page before. */
    readonly after?: string | undefined;
    /** Default 100, at most 10,000. */
    readonly limit?: number | undefined;
}
export interface Page {
    readonly state: DeadLetterState | 'any';
    readonly isNewestFirst: boolean;
    /** The page begins after this id, in its own order. */
    readonly after: string | undefined;
    readonly limit: number;
}
export interface ResolveCommand {
    readonly id: string;
    readonly step: string;
    readonly as: 'sent' | 'not-sent';
    readonly result: StoredResult;
    readonly actor: string | undefined;
}
/** Gives a dead letter a second body, and keeps its first. */
export interface CorrectCommand {
    readonly id: string;
    readonly body: Buffer;
    /**
     * These two replace the letter's own, since its key may have been the faulty field. They stay if
     * the original is refused again, or the next redrive would run as another job.
     */
    readonly key: Buffer;
    readonly resend: Resend;
    /** The letter is found by it too from now on. One that had no subject is still erased as such. */
    readonly subjectHash: Buffer | undefined;
    /** These three replace those of the letter's job, if it has one, so that the body is no conflict. */
    readonly version: number | undefined;
    readonly contentHash: Buffer;
    readonly comparableHash: Buffer;
    /** What an erasure of the subject has left. If the store holds it, nothing is changed. */
    readonly tombstone: Buffer | undefined;
    readonly actor: string | undefined;
    /** Gives the same answer, and changes nothing. */
    readonly isDryRun: boolean;
}
export interface Reopened {
    readonly deliveries: number;
    /** The corrected one, if there is one. */
    readonly body: Buffer;
    readonly resend: Resend;
}
/**
 * What a store does with its dead letters. Ids rise. Each change but `reopen` adds an event to the
 * audit trail, with its `actor`.
 */
export interface DeadLetterRecords {
    /** The open ones by cause, in any order. */
    summary(selection: Selection): Promise<StoredGroup[]>;
    list(selection: Selection, page: Page): Promise<DeadLetter[]>;
    /** `resend` comes with the body. */
    show(id: string, withBody: boolean): Promise<(DeadLetter & {
        resend?: Resend;
    }) | undefined>;
    /** The audit trail's events that name this letter, in order. */
    events(id: string): Promise<HistoryEvent[]>;
    /** A job that a failed redrive left reopened is closed again, or it would be overdue for ever. */
    discard(selection: Selection, actor: string | undefined): Promise<number>;
    /** False unless the step is uncertain, and this is its job's dead letter. */
    resolve(command: ResolveCommand): Promise<boolean>;
    correct(command: CorrectCommand): Promise<'corrected' | 'not-open' | 'erased'>;
    /**
     * Lets the letter's job start afresh but for its steps, and ends its old token. Undefined unless
     * the letter is open and has no uncertain step.
     */
    reopen(id: string): Promise<Reopened | undefined>;
    /** If `deliveries` has risen, the message has failed again already, and the letter stays open. */
    markRedriven(id: string, deliveries: number, actor: string | undefined): Promise<void>;
}
export declare function summary(records: DeadLetterRecords, filter?: DeadLetterFilter): Promise<DeadLetterGroup[]>;
export declare function list(records: DeadLetterRecords, options?: ListOptions): Promise<DeadLetter[]>;
/** Those that are open now, the oldest first. A redrive must not be fed by the letters it causes. */
export declare function openLetters(records: DeadLetterRecords, selection: Selection): Promise<{
    groups: StoredGroup[];
    letters: AsyncGenerator<DeadLetter, void, unknown>;
}>;
export declare function lastIdOf(groups: readonly {
    readonly lastId: string;
}[]): string;
export declare function totalOf(groups: readonly {
    readonly count: number;
}[]): number;
export declare function show(records: DeadLetterRecords, id: string, { body, ...rest }?: {
    readonly body?: boolean | undefined;
}): Promise<DeadLetter | undefined>;
export declare function discard(records: DeadLetterRecords, filter: DeadLetterFilter, options?: ActionOptions): Promise<number>;
export {};
