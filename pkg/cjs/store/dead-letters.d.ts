import type { Identifiers } from '../boundary/identity.js';
import type { DeadLetterIssue, ErrorSummary, Resend } from './commands.js';
import { type DeadLetterFilter, type Selection } from './dead-letter-filter.js';
import { type StoredResult } from './results.js';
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
    /** Only on request, and gone once discarded or erased. */
    readonly body?: Buffer;
    /** Comes with the body, since it may quote the payload. */
    readonly errorMessage?: string;
}
export interface DeadLetterGroup {
    readonly consumer: string;
    readonly reason: string;
    readonly path: string | undefined;
    readonly version: number | undefined;
    readonly count: number;
    readonly oldestAt: Date;
    readonly newestAt: Date;
}
export interface ListOptions extends DeadLetterFilter {
    /** Default `'open'`. */
    readonly state?: DeadLetterState | 'any' | undefined;
    /** The last id of the page before. */
    readonly after?: string | undefined;
    /** Default 100, at most 10,000. */
    readonly limit?: number | undefined;
}
export interface Page {
    readonly state: DeadLetterState | 'any';
    readonly after: string;
    readonly limit: number;
}
export interface Resolution {
    /** Whether the step's effect happened. After a redrive, only `'not-sent'` calls it again. */
    readonly as: 'sent' | 'not-sent';
    /** Needed only where several steps are uncertain. */
    readonly step?: string | undefined;
    /** With `'sent'`: what `ctx.once` is to return, such as the provider's id. */
    readonly result?: unknown;
}
export interface ResolveCommand {
    readonly id: string;
    readonly step: string;
    readonly as: Resolution['as'];
    readonly result: StoredResult;
}
export interface Reopened {
    readonly deliveries: number;
    readonly body: Buffer;
    readonly resend: Resend;
}
/** What a store does with its dead letters. Ids rise. Each change adds to the audit trail. */
export interface DeadLetterRecords {
    /** The open ones by consumer, reason, path and version: the largest group first, then in that order. */
    summary(selection: Selection): Promise<DeadLetterGroup[]>;
    list(selection: Selection, page: Page): Promise<DeadLetter[]>;
    show(id: string, withBody: boolean): Promise<DeadLetter | undefined>;
    /** A job that a failed redrive left reopened is closed again, or it would be overdue for ever. */
    discard(selection: Selection): Promise<number>;
    /** False unless the step is uncertain, and this is its job's dead letter. */
    resolve(command: ResolveCommand): Promise<boolean>;
    /** The consumers that have open ones, and the highest id of those. */
    extent(selection: Selection): Promise<{
        consumers: string[];
        lastId: string;
    }>;
    /**
     * Lets the letter's job start afresh but for its steps, and ends its old token. Undefined unless
     * the letter is open and has no uncertain step.
     */
    reopen(id: string): Promise<Reopened | undefined>;
    /** If `deliveries` has risen, the message has failed again already, and the letter stays open. */
    markRedriven(id: string, deliveries: number): Promise<void>;
}
export declare function list(records: DeadLetterRecords, options?: ListOptions): Promise<DeadLetter[]>;
export declare function show(records: DeadLetterRecords, id: string, { body, ...rest }?: {
    readonly body?: boolean | undefined;
}): Promise<DeadLetter | undefined>;
export declare function discard(records: DeadLetterRecords, filter: DeadLetterFilter): Promise<number>;
/** Returns the name of the step that it resolved. */
export declare function resolve(records: DeadLetterRecords, id: string, resolution: Resolution): Promise<string>;
export {};
