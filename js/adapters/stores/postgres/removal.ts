// Removes records. A record's steps and events are removed by a second statement in the same
// transaction. That statement sees everything that was written before the first one took its locks.
import type { Change, Expiry, Written } from '../../../store/adapter.js';
import type { JobRecord } from '../../../store/stored.js';
import type { Database } from './database.js';
import { isOfJob } from './lists.js';
import { asJson, byteArray, bytea, interval, ONE_ROW_EXPECTED, recordsOf } from './sql.js';
import { write } from './write.js';

const FORGET = `update queue_contract.audit set
  message_id = null, detail = case when event <> 'resolved' then detail end`;

const FORGET_JOBS = `
  with steps as (delete from queue_contract.steps where job_key = any ($keys::text::bytea[]))
  ${FORGET} from queue_contract.jobs job
  where job.key = any ($keys::text::bytea[]) and ${isOfJob('job.key', 'job.cohort')}`;

const FORGET_LETTERS = `${FORGET} where dead_letter_id = any ($ids::text[]::bigint[])`;

const REMOVE_EVENTS_OF_LETTERS = `
  delete from queue_contract.audit where dead_letter_id = any ($ids::text[]::bigint[])
    and (select true from queue_contract.jobs where key = job_key) is null`;

export function writeAndForget(database: Database, changes: readonly Change[]): Promise<Written[]> {
  return database.transaction(async (query) => {
    const written = await write(query, changes);
    const done = changes.filter((_, at) => written[at] !== undefined);
    const keys = done.flatMap(({ forgets, job }) => (forgets === 'job' && job?.after?.key) || []);
    const letters = done.flatMap(({ forgets, letter }) => (forgets === 'letter' && letter) || []);
    const idsOf = (some: typeof letters) => ({ ids: some.map(({ before }) => before?.id) });
    const removed = letters.filter(({ after }) => !after);
    if (keys.length > 0) await query(FORGET_JOBS, { keys: byteArray(keys) });
    if (removed.length > 0) await query(REMOVE_EVENTS_OF_LETTERS, idsOf(removed));
    if (letters.length > 0) await query(FORGET_LETTERS, idsOf(letters));
    return written;
  });
}

const REMOVE_JOBS = `
  delete from queue_contract.jobs where ctid = any (array(
    select place from (${recordsOf('$jobs', 'key bytea, revision integer')}) given, lateral (
      select ctid as place from queue_contract.jobs where key = given.key and revision = given.revision
      for update skip locked) locked))
  returning '\\x' || encode(key, 'hex') as key, cohort::text`;

const REMOVE_STEPS_AND_EVENTS = `
  with removed as (${recordsOf('$jobs', 'key bytea, cohort bigint')}),
  steps as (delete from queue_contract.steps where job_key = any (array(select key from removed)))
  delete from queue_contract.audit using (table removed ${ONE_ROW_EXPECTED}) removed
  where ${isOfJob('removed.key', 'removed.cohort')}`;

export function removeJobs(database: Database, jobs: readonly JobRecord[]): Promise<number> {
  const given = jobs.map(({ key, revision }) => ({ key: bytea(key), revision }));
  return database.transaction(async (query) => {
    const removed = await query(REMOVE_JOBS, { jobs: asJson(given) });
    await query(REMOVE_STEPS_AND_EVENTS, { jobs: asJson(removed) });
    return removed.length;
  });
}

const REMOVE_TOMBSTONES = `
  delete from queue_contract.tombstones where created_at <= now() - ${interval('$tombstonesMs')}`;

/** Without `$from`, each batch would step over the dead index entries of all the earlier batches. */
const REMOVE_PAYLOADS = `
  with removed as (
    delete from queue_contract.payloads where key_hash = any (array(
      select key_hash from queue_contract.payloads
      where expires_at between $from::text::timestamptz and now()
      order by expires_at limit $batchSize for update skip locked))
    returning expires_at
  )
  select count(*)::integer as count, to_json(max(expires_at)) #>> '{}' as last from removed`;

export async function removeExpired({ maintenance }: Database, expiry: Expiry): Promise<number> {
  await maintenance(REMOVE_TOMBSTONES, expiry);
  for (let [total, from] = [0, '-infinity']; ; ) {
    const [batch] = await maintenance<{ count: number; last: string }>(REMOVE_PAYLOADS, {
      ...expiry,
      from,
    });
    [total, from] = [total + batch.count, batch.last];
    if (batch.count < expiry.batchSize) return total;
  }
}
