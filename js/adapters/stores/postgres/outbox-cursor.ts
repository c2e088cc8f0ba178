// Tracks the floor: the outbox position at which a relay starts to search. While a backup or a long
// report holds a snapshot, the index keeps the entries of messages that were already sent. A search
// from the start of the index would read all of them every time.
//
// A transaction takes its position before it commits, so a row with a low position may still
// appear. The floor moves past a position only once every transaction that may hold a lower one has
// ended.
import type { Query } from './sql.js';

const IDLE_POLLS_BETWEEN_MARKS = 20;

/**
 * Takes a mark: the latest position, and a new transaction id. Every transaction that has taken a
 * position up to `last` has a lower id than `markedBy`.
 */
const MARK = `
  select last_value::text as last, pg_postmaster_start_time()::text as server,
    case when last_value > $floor::text::bigint then txid_current()::text end as "markedBy"
  from queue_contract.outbox_position_seq`;

interface Mark {
  readonly last: string;
  readonly server: string;
  readonly markedBy: string | null;
}

export class OutboxCursor {
  /** No entry that is ready to send has a position below this, and none ever will. */
  floor = 0n;
  readonly #query: Query;
  #mark: Mark | undefined;
  #idlePolls = 0;

  constructor(query: Query) {
    this.#query = query;
  }

  /**
   * Raises the floor after a search. `first` is the first position that the search found, and
   * `oldestRunning` is the id of the oldest transaction whose writes it could not see.
   */
  async advance(first: string | null, oldestRunning: string | null): Promise<void> {
    if (oldestRunning === null) return;
    const { last = '0', markedBy, server } = this.#mark ?? {};
    const hasPassed = Boolean(markedBy) && BigInt(oldestRunning) > BigInt(markedBy as string);
    if (hasPassed)
      this.floor = BigInt(first !== null && BigInt(first) < BigInt(last) ? first : last);
    const isMarkDue =
      first !== null ? hasPassed || !markedBy : ++this.#idlePolls % IDLE_POLLS_BETWEEN_MARKS === 0;
    if (!isMarkDue) return;
    [this.#mark] = await this.#query<Mark>(MARK, { floor: String(this.floor) });
    // After a failover or a restore, positions may be given out again.
    if (this.#mark.server !== server || BigInt(this.#mark.last) < this.floor) this.floor = 0n;
  }
}
