// Where a relay starts to look. While a backup or a long report holds a snapshot, the index keeps
// the entries of messages that were sent, and a search from its start would read them all each time.
//
// A transaction takes its position before it commits, so a low position may still appear. The floor
// passes a position only once every transaction that may hold one below it has ended.
import type { Query } from './sql.js';

const IDLE_POLLS_BETWEEN_MARKS = 20;

/** Whoever has taken a position up to `last` has a lower transaction id than this statement. */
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
  /** No entry below this position is in line, and none ever will be. */
  floor = 0n;
  readonly #query: Query;
  #mark: Mark | undefined;
  #idlePolls = 0;

  constructor(query: Query) {
    this.#query = query;
  }

  /** With the first position that a search found, and the oldest transaction that it could not see. */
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
