import { type Subject } from './keys.js';
/** Selects the dead letters that match every member given. */
export interface DeadLetterFilter {
    readonly ids?: readonly string[] | undefined;
    readonly consumer?: string | undefined;
    readonly reason?: string | undefined;
    /** The first issue's path, as the summary shows it. */
    readonly path?: string | undefined;
    readonly version?: number | undefined;
    readonly subject?: Subject | undefined;
    /** On when it first became a dead letter: from `since`, and before `until`. */
    readonly since?: Date | undefined;
    readonly until?: Date | undefined;
}
/** A filter that has been checked. Its times are epoch milliseconds. */
export interface Selection extends Omit<DeadLetterFilter, 'subject' | 'since' | 'until'> {
    readonly subjectHash?: Buffer | undefined;
    readonly since?: number | undefined;
    readonly until?: number | undefined;
}
export declare function selectionOf(filter: DeadLetterFilter): Selection;
export declare function checkId(id: string): string;
