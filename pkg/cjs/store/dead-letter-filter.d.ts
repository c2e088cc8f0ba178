import { type Cause, OPTIONAL_MEMBERS } from './cause.js';
import { type Subject } from './keys.js';
/** Selects the dead letters that match every member given. */
export interface DeadLetterFilter {
    readonly ids?: readonly string[] | undefined;
    /** The highest id. With a group's `lastId`, it leaves out letters that came after the summary. */
    readonly throughId?: string | undefined;
    readonly consumer?: string | undefined;
    readonly reason?: string | undefined;
    /** The first issue's path, as the summary shows it. */
    readonly path?: string | undefined;
    readonly version?: number | undefined;
    /** The job's type. */
    readonly type?: string | undefined;
    /** The error's class, such as `TypeError`. */
    readonly errorName?: string | undefined;
    readonly errorCode?: string | undefined;
    readonly httpStatus?: number | undefined;
    /** Only letters that have none of these. */
    readonly without?: readonly (typeof OPTIONAL_MEMBERS)[number][] | undefined;
    /** Whether a step must be resolved before a redrive. */
    readonly uncertain?: boolean | undefined;
    readonly subject?: Subject | undefined;
    /** On when it first became a dead letter: from `since`, and before `until`. */
    readonly since?: Date | undefined;
    readonly until?: Date | undefined;
}
type AnyCause = {
    readonly [Member in keyof Cause]?: Cause[Member] | undefined;
};
/**
 * A filter that has been checked. Null selects the letters that lack the member, and undefined any.
 * Its times are epoch milliseconds.
 */
export interface Selection extends AnyCause, Pick<DeadLetterFilter, 'ids' | 'throughId' | 'uncertain'> {
    readonly subjectHash?: string | undefined;
    /** The letters that have one of these keys. */
    readonly jobKeys?: readonly string[] | undefined;
    readonly isOwnerless?: true | undefined;
    /** The latest `lastSeenAt`. */
    readonly seenUntil?: number | undefined;
    readonly since?: number | undefined;
    readonly until?: number | undefined;
}
export declare function selectionOf(filter: DeadLetterFilter): Selection;
/** For a call that changes records: a lookup that found nothing must not widen the filter. */
export declare function exactSelectionOf(filter: DeadLetterFilter, call: string): Selection;
/** For one that cannot be undone either: a forgotten filter must not mean every dead letter. */
export declare function narrowSelectionOf(filter: DeadLetterFilter, call: string): Selection;
/** Returns it without leading zeros. */
export declare function checkId(id: string): string;
export {};
