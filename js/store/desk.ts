// What one operator call works with: the adapter for searches, and a ledger for changes.
import type { Clock } from '../clock.js';
import type { StoreAdapter } from './adapter.js';
import type { Page, Selection } from './dead-letter-filter.js';
import { Ledger } from './ledger.js';
import type { LetterRecord } from './stored.js';

const PAGE_SIZE = 200;

export class Desk {
  readonly adapter: StoreAdapter;
  readonly clock: Clock;
  /**
   * This ledger's batches hold only this call's work, so they may join the caller's transaction.
   */
  readonly ledger: Ledger;

  constructor(adapter: StoreAdapter, clock: Clock) {
    this.adapter = adapter;
    this.clock = clock;
    this.ledger = new Ledger(adapter, clock, { most: adapter.mostInABatch, isPatient: true });
  }

  async letter(letterId: string): Promise<LetterRecord | undefined> {
    return (await this.ledger.read({ letterId })).letters?.[0];
  }

  /** All the selected letters, a page at a time, the oldest first. */
  async *pages(selection: Selection, state: Page['state'], limit = PAGE_SIZE) {
    for (let after: string | undefined; ; ) {
      const page = { state, isNewestFirst: false, after, limit };
      const letters = await this.adapter.findLetters(selection, page);
      if (letters.length > 0) yield letters;
      if (letters.length < limit) return;
      after = letters[limit - 1].id;
    }
  }

  async letters(selection: Selection, state: Page['state']): Promise<LetterRecord[]> {
    const all: LetterRecord[] = [];
    for await (const page of this.pages(selection, state)) all.push(...page);
    return all;
  }
}

/**
 * Works on `size` items at a time: enough to share batches, but too few to fill a connection pool.
 */
export async function inChunks<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
  size = 64,
): Promise<Result[]> {
  const results: Result[] = [];
  for (let from = 0; from < items.length; from += size) {
    results.push(...(await Promise.all(items.slice(from, from + size).map(work))));
  }
  return results;
}
