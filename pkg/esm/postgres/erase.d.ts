import type { Database } from './database.js';
import { type Subject } from './subject.js';
/** How many records of each kind held something of the subject's. */
export interface Erased {
    readonly jobs: number;
    readonly deadLetters: number;
    readonly payloads: number;
}
export declare function erase(database: Database, subject: Subject): Promise<Erased>;
