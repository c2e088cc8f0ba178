import { randomBytes } from 'node:crypto';
import type { Database } from './database.js';
import { LATEST_MIGRATION, refuseNewer } from './migrations.js';

const DISK_FULL = '53100';
/**
 * After a full disk, the probe writes this much. It is more than the free space that a table's
 * pages are likely to have left, so the table must grow.
 */
const FILLER_BYTES = 256 * 1024;

/**
 * A real write, to a payload row that nothing refers to. It fails on a replica, when the newest
 * tables or the right to write are missing, and while a synchronous standby is down.
 */
const WRITE = `
  with allowed as (update queue_contract.jobs set revision = 0 where false), written as (
    insert into queue_contract.payloads (key_hash, data, expires_at) values ('', $filler, now())
    on conflict (key_hash) do update set data = excluded.data
  )
  select ${LATEST_MIGRATION} as migration`;

const CLEAR = "delete from queue_contract.payloads where key_hash = ''";

export async function probe(database: Database): Promise<void> {
  const filler = database.lastFailure === DISK_FULL ? randomBytes(FILLER_BYTES) : undefined;
  const [{ migration }] = await database.prepared<{ migration: number }>(WRITE, { filler });
  await database.prepared(CLEAR);
  database.lastFailure = undefined;
  refuseNewer(migration);
}
