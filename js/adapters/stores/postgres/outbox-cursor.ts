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
 * Where a search starts. After a failover or a restore, positions may be given out again, so the
 * floor holds only in one era: while the server has not restarted and the table has the same file.
 */
export const START = `
    select era, case when era = $era::text and last_value >= $floor::text::bigint
      then $floor::text::bigint else 0 end as floor
    from queue_contract.outbox_position_seq, concat_ws(' ', pg_relation_filenode('queue_contract.outbox'),
      date_part('epoch', pg_postmaster_start_time())) era`;

/**
 * Takes a mark: the latest position, and a new transaction id. Every transaction that has taken a
 * position up to `last` has a lower id than `markedBy`.
 */
const MARK = `
  select last_value::text as last,
    case when last_value > $floor::text::bigint then txid_current()::text end as "markedBy"
  from queue_contract.outbox_position_seq`;

interface Mark {
  readonly last: string;
  readonly markedBy: string | null;
}

/** What a search tells of itself. */
export interface Search {
  readonly era: string;
  /** The position that it started at. */
  readonly floor: string;
  /** The first position that it found. */
  readonly first: string | null;
  /** The id of the oldest transaction whose writes it could not see. */
  readonly oldestRunning: string | null;
}

export class OutboxCursor {
  readonly #query: Query;
  #era = '';
  /** No entry that is ready to send has a position below this, and none ever will. */
  #floor = 0n;
  #mark: Mark | undefined;
  #idlePolls = 0;

  constructor(query: Query) {
    this.#query = query;
  }

  /** The parameters of `START`. */
  get parameters() {
    return { era: this.#era, floor: String(this.#floor) };
  }

  /** Raises the floor after a search. */
  async advance({ era, floor, first, oldestRunning }: Search): Promise<void> {
    if (era !== this.#era || BigInt(floor) !== this.#floor) {
      [this.#era, this.#floor, this.#mark] = [era, 0n, undefined];
    }
    if (oldestRunning === null) return;
    const { last = '0', markedBy } = this.#mark ?? {};
    const hasPassed = Boolean(markedBy) && BigInt(oldestRunning) > BigInt(markedBy as string);
    if (hasPassed)
      this.#floor = BigInt(first !== null && BigInt(first) < BigInt(last) ? first : last);
    const isMarkDue =
      first !== null ? hasPassed || !markedBy : ++this.#idlePolls % IDLE_POLLS_BETWEEN_MARKS === 0;
    if (isMarkDue) [this.#mark] = await this.#query<Mark>(MARK, this.parameters);
  }
}
