import { type StoredGroup } from '../../store/cause.js';
import type { Selection } from '../../store/dead-letter-filter.js';
import type { DeadLetter, Page } from '../../store/dead-letters.js';
import type { Connection } from './connection.js';
import { type Script } from './script.js';
/** The parts of a script that calls `search`. */
export declare const WITH_SEARCH: string[];
/** Runs a script that calls `search` until it has been through the page, and yields what it finds. */
export declare function search<Found>(redis: Connection, searching: Script, selection: Selection, { page, ...extra }?: {
    page?: Page;
    action?: string;
}): AsyncGenerator<Found[]>;
export declare function list(redis: Connection, selection: Selection, page: Page): Promise<DeadLetter[]>;
export declare function summary(redis: Connection, selection: Selection): Promise<StoredGroup[]>;
