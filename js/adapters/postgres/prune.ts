import { spanMs } from '../../consumer/options.js';
import { refuseUnknown, wholeNumber } from '../../options.js';
import { interval, type Query } from './database.js';

export interface Retention {
  /**
   * How long a job's record outlives its last change. A message that is redelivered after that is
   * a new job, so keep this above the broker's own retention. Default 30 days.
   */
  readonly jobsMs?: number | undefined;
  /** How long a dead letter, open or not, is kept after it was last set aside. Default 30 days. */
  readonly deadLettersMs?: number | undefined;
  /** Records removed in one statement. Default 1,000. */
  readonly batchSize?: number | undefined;
}

/** How many records of each kind were removed. Steps and audit records go with their owners. */
export interface Pruned {
  readonly jobs: number;
  readonly deadLetters: number;
  readonly payloads: number;
}

const THIRTY_DAYS_MS = 30 * 86_400_000;
const CUTOFF = `now() - ${interval('$retentionMs')}`;

// Each statement removes one batch, and says where the next may start: without that, every batch
// would step over the dead index entries of all those before it.

/** Without its open letter a job could never be redriven, so the next delivery may claim it. */
const DEAD_LETTERS = `
  with removed as (
    delete from queue_contract.dead_letters where id = any (array(
      select id from queue_contract.dead_letters
      where id >= coalesce($from::text::bigint, 0) and last_seen_at <= ${CUTOFF}
      order by id limit $batchSize for update skip locked))
    returning id, job_key, state
  ), released as (
    update queue_contract.jobs job set dead_letter_id = null, attempts = 0 from removed
    where key = job_key and dead_letter_id = removed.id
      and removed.state = 'open' and job.state = 'dead-lettered'
  ), trails as (
    delete from queue_contract.audit where dead_letter_id = any (array(select id from removed))
      and not exists (select from queue_contract.jobs where key = job_key)
  )
  select count(*)::integer as count, max(id)::text as next from removed`;

/** While its dead letter can be redriven a job stays, since its steps say what was sent already. */
const JOBS = `
  with removed as (
    delete from queue_contract.jobs where key = any (array(
      select key from queue_contract.jobs job
      where created_at between coalesce($from::text::timestamptz, '-infinity') and ${CUTOFF}
        and greatest(updated_at, due_at) <= ${CUTOFF}
        and not exists (
          select from queue_contract.dead_letters where job_key = job.key and state = 'open')
      order by created_at limit $batchSize for update skip locked))
    returning key, created_at
  ), steps as (
    delete from queue_contract.steps where job_key = any (array(select key from removed))
  ), trails as (
    delete from queue_contract.audit where job_key = any (array(select key from removed))
  )
  select count(*)::integer as count, to_json(max(created_at)) #>> '{}' as next from removed`;

const PAYLOADS = `
  with removed as (
    delete from queue_contract.payloads where key_hash = any (array(
      select key_hash from queue_contract.payloads
      where expires_at between coalesce($from::text::timestamptz, '-infinity') and now()
      order by expires_at limit $batchSize for update skip locked))
    returning expires_at
  )
  select count(*)::integer as count, to_json(max(expires_at)) #>> '{}' as next from removed`;

export async function prune(query: Query, retention: Retention = {}): Promise<Pruned> {
  if (typeof retention !== 'object') {
    throw new TypeError('retention must be an object, such as { jobsMs: 86_400_000 }.');
  }
  const {
    jobsMs = THIRTY_DAYS_MS,
    deadLettersMs = THIRTY_DAYS_MS,
    batchSize = 1000,
    ...rest
  } = retention;
  refuseUnknown(rest, 'prune');
  spanMs(jobsMs, 'jobsMs', 0);
  spanMs(deadLettersMs, 'deadLettersMs', 0);
  wholeNumber(batchSize, 'batchSize', 1, 1_000_000);

  async function inBatches(sql: string, retentionMs?: number): Promise<number> {
    let total = 0;
    for (let from: string | undefined; ; ) {
      const [{ count, next }] = await query<{ count: number; next: string }>(sql, {
        retentionMs,
        batchSize,
        from,
      });
      total += count;
      if (count < batchSize) return total;
      from = next;
    }
  }

  const deadLetters = await inBatches(DEAD_LETTERS, deadLettersMs);
  return { jobs: await inBatches(JOBS, jobsMs), deadLetters, payloads: await inBatches(PAYLOADS) };
}
