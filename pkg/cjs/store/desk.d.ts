import type { Clock } from '../clock.js';
import type { StoreAdapter } from './adapter.js';
import type { Selection } from './dead-letter-filter.js';
import type { Page } from './dead-letters.js';
import { Ledger } from './ledger.js';
import type { LetterRecord } from './stored.js';
export declare class Desk {
    readonly adapter: StoreAdapter;
    readonly clock: Clock;
    /** Its batches hold this call's work alone, so the call may join its caller's transaction. */
    readonly ledger: Ledger;
    constructor(adapter: StoreAdapter, clock: Clock);
    letter(letterId: string): Promise<LetterRecord | undefined>;
    /** All the selected letters, a page at a time, the oldest first. */
    pages(selection: Selection, state: Page['state'], limit?: number): AsyncGenerator<LetterRecord<number>[], void, unknown>;
    letters(selection: Selection, state: Page['state']): Promise<LetterRecord[]>;
}
/** Works on a few items at a time, so that they share batches and yet fill no pool. */
export declare function inChunks<Item, Result>(items: readonly Item[], work: (item: Item) => Promise<Result>, size?: number): Promise<Result[]>;
