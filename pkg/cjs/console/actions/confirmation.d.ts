import type { DeadLetterFilter } from '../../store/dead-letter-filter.js';
import { type DeadLetterGroup } from '../../store/dead-letters.js';
import { type FilterParameters } from '../filter.js';
import { type Page } from '../layout.js';
import { type Content, type Html, type Parameters } from '../markup.js';
import { type Visit } from '../visit.js';
import type { Plan, Task } from './tasks.js';
interface Confirmation {
    readonly action: string;
    /** What comes back with the form, such as the numbers that were shown. */
    readonly fields: Parameters;
    readonly content: Content;
    readonly label: string;
    readonly isFinal?: boolean;
    readonly back: string;
}
export declare function confirmationForm({ action, fields, content, label, isFinal, back, }: Confirmation): Html;
export declare function begin(visit: Visit, plan: Omit<Plan, 'actor'>): Promise<Page | Response>;
export declare function backTo(parameters: FilterParameters): string;
/** The page that confirms `verb` for the letters of `groups`. */
export declare function confirmLetters(verb: 'Redrive' | 'Resolve' | 'Discard', parameters: FilterParameters, groups: readonly DeadLetterGroup[], content: Content): Page;
/** In place of a confirmation. */
export declare function cannot(title: string, why: Content, back: string): Page;
/**
 * Begins an action on the confirmed letters. `throughId` keeps out newer ones, but a redriven
 * letter that fails again reopens under its old id. So the ids are listed and counted first, and
 * `run` is given only those.
 */
export declare function beginOnLetters(visit: Visit, verb: string, filter: DeadLetterFilter, run: (batches: () => Iterable<DeadLetterFilter>, task: Task) => Promise<Content>): Promise<Page | Response>;
export {};
