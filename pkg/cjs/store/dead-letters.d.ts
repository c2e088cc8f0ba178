import type { Identifiers } from '../boundary/identity.js';
import { type ActionOptions } from './action.js';
import { type StoredGroup } from './cause.js';
import type { DeadLetterIssue, ErrorSummary } from './commands.js';
import { type DeadLetterFilter, type Selection } from './dead-letter-filter.js';
import { type Desk } from './desk.js';
import { type HistoryEvent } from './history.js';
import { type LetterRecord } from './stored.js';
/** Only an `open` one waits for an operator. This list may gain members. */
export declare const DEAD_LETTER_STATES: readonly ['open', 'redriven', 'discarded', 'erased'];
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
export declare const EVERY_OPEN: Page;
export declare function summary({ adapter }: Desk, filter?: DeadLetterFilter): Promise<DeadLetterGroup[]>;
export declare function list(desk: Desk, options?: ListOptions): Promise<DeadLetter[]>;
export declare function describeLetter({ ledger }: Desk, letter: LetterRecord): Promise<DeadLetter>;
/** Those that are open now, the oldest first. A redrive must not be fed by the letters it causes. */
export declare function openLetters(desk: Desk, selection: Selection): Promise<{
    groups: StoredGroup[];
    letters: AsyncGenerator<DeadLetter, void, unknown>;
}>;
export declare function lastIdOf(groups: readonly {
    readonly lastId: string;
}[]): string;
export declare function totalOf(groups: readonly {
    readonly count: number;
}[]): number;
export declare function show(desk: Desk, id: string, { body, ...rest }?: {
    readonly body?: boolean | undefined;
}): Promise<DeadLetter | undefined>;
export declare function letterHistory(desk: Desk, id: string): Promise<HistoryEvent[]>;
export declare function discard(desk: Desk, filter: DeadLetterFilter, options?: ActionOptions): Promise<number>;
