// Narrows down where the unfinished jobs are. An index on a job's state would find them, but every
// claim and completion would then have to write to all of the table's indexes.
import type { Query } from './sql.js';
import { interval, isAmong } from './sql.js';

const CUTOFF = "coalesce($cutoff::text, '-infinity')::timestamptz";

/**
 * SQL for the unfinished jobs. A job becomes unfinished only by being created or reopened, and both
 * record their time in an indexed column.
 */
export const UNFINISHED_JOBS = `(select * from (
    select * from queue_contract.jobs where created_at > ${CUTOFF}
    union all select * from queue_contract.jobs
      where opened_at > created_at and opened_at > ${CUTOFF} and created_at <= ${CUTOFF}
    union all select * from queue_contract.jobs
      where ${isAmong('key', '$older::text::bytea[]')} and opened_at <= ${CUTOFF}
  ) candidates where state in ('running', 'waiting'))`;

/**
 * The parameters of `UNFINISHED_JOBS`. Every unfinished job was created or reopened after `cutoff`,
 * or has its key in `older`.
 */
export interface Bounds {
  readonly cutoff: string | undefined;
  readonly older: string | undefined;
}

const NO_BOUNDS: Bounds = { cutoff: undefined, older: undefined };
/**
 * How far the cutoff stays in the past. This is far longer than the time between a write's
 * timestamp and its commit.
 */
const MARGIN_MS = 300_000;
/** With more old jobs than this, looking each one up saves little. */
const MOST_OLDER = 20_000;
/** A table with fewer rows than this is quick to scan, and gets no bounds. */
const FEWEST_JOBS = 50_000;
/**
 * How long bounds are used before the whole table is scanned again. That scan finds any rows that
 * were restored or edited by hand.
 */
const TRUSTED_FOR_MS = 3_600_000;

const NEXT_BOUNDS = `
  with next as (select now() - ${interval(String(MARGIN_MS))} as cutoff)
  select (select to_json(cutoff) #>> '{}' from next) as cutoff, count(*)::integer as count,
    coalesce(array_agg(key), '{}')::text as older
  from (select key from ${UNFINISHED_JOBS} job
    where opened_at <= (select cutoff from next) limit ${MOST_OLDER + 1}) found`;

const IS_LARGE = `select reltuples >= ${FEWEST_JOBS} as "isLarge"
  from pg_class where oid = 'queue_contract.jobs'::regclass`;

/**
 * Returns a function that gives the bounds. Only its first call waits for a scan of the whole
 * table.
 */
export function unfinishedBounds(query: Query): () => Promise<Bounds> {
  let [bounds, scannedAt] = [NO_BOUNDS, 0];

  async function narrow(from: Bounds): Promise<Bounds> {
    const isWhole = from === NO_BOUNDS;
    if (isWhole) scannedAt = Date.now();
    const [{ count, ...next }] = await query<Bounds & { count: number }>(NEXT_BOUNDS, from);
    // Do not overwrite bounds that a scan of the whole table has set in the meantime.
    if (isWhole || bounds === from) bounds = count > MOST_OLDER ? NO_BOUNDS : next;
    return bounds;
  }

  return async () => {
    if (bounds === NO_BOUNDS) {
      const [{ isLarge }] = await query<{ isLarge: boolean }>(IS_LARGE);
      if (!isLarge) return bounds;
    } else if (Date.now() - scannedAt > TRUSTED_FOR_MS) {
      narrow(NO_BOUNDS).catch(() => {});
    }
    return narrow(bounds);
  };
}
