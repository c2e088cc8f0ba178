const IDLE_POLLS_BETWEEN_MARKS = 20;
/** Whoever has taken a position up to `last` has a lower transaction id than this statement. */
const MARK = `
  select last_value::text as last, pg_postmaster_start_time()::text as server,
    case when last_value > $floor::text::bigint then txid_current()::text end as "markedBy"
  from queue_contract.outbox_position_seq`;
export class OutboxCursor {
    #query;
    #mark;
    #idlePolls;
    constructor(query) {
        /** No entry below this position is in line, and none ever will be. */
        this.floor = 0n;
        this.#idlePolls = 0;
        this.#query = query;
    }
    /** With the first position that a search found, and the oldest transaction that it could not see. */
    async advance(first, oldestRunning) {
        if (oldestRunning === null)
            return;
        const { last = '0', markedBy, server } = this.#mark ?? {};
        const hasPassed = Boolean(markedBy) && BigInt(oldestRunning) > BigInt(markedBy);
        if (hasPassed)
            this.floor = BigInt(first !== null && BigInt(first) < BigInt(last) ? first : last);
        const isMarkDue = first !== null ? hasPassed || !markedBy : ++this.#idlePolls % IDLE_POLLS_BETWEEN_MARKS === 0;
        if (!isMarkDue)
            return;
        [this.#mark] = await this.#query(MARK, { floor: String(this.floor) });
        // After a failover or a restore, positions may be given out again.
        if (this.#mark.server !== server || BigInt(this.#mark.last) < this.floor)
            this.floor = 0n;
    }
}
