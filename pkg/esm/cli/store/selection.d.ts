import type { DeadLetterFilter, Store } from '../../entries/postgres.js';
import type { Output } from '../output.js';
/** Keeps a mistyped id or filter from passing for a job well done. */
export declare function checkSelection({ deadLetters }: Store, filter: DeadLetterFilter, output: Output): Promise<void>;
