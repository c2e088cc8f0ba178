import type { DeadLetter, DeadLetterGroup } from '../../store/dead-letters.js';
import { type FilterParameters } from '../filter.js';
import { type Html } from '../markup.js';
export declare function causeTable(groups: readonly DeadLetterGroup[], within?: FilterParameters): Html;
export declare function letterLink(id: string): Html;
/** With `isOneCause`, what all have in common is left out. */
export declare function letterTable(letters: readonly DeadLetter[], isOneCause?: boolean): Html;
