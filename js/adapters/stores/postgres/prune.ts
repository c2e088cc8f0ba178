import type { PruneCommand, Pruned } from '../../../store/removal.js';
import { isOfJob } from './audit.js';
import type { Database } from './database.js';
import { interval } from './sql.js';

interface Sweep {
  /**
   * Removes one batch. It returns each record's id, and last the place where the next batch may
   * start: without that, every batch would step over the dead index entries of all before it.
   */
  readonly batch: string;
  /** Removes what belongs to them. As a later statement, it sees what was written meanwhile. */
  readonly dependents?: string;
}

const CUTOFF = `now() - ${interval('$retentionMs')}`;
const FROM_TIME = "coalesce($from::text::timestamptz, '-infinity')";

const DEAD_LETTERS: Sweep = {
  batch: `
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
    )
    select id::text, id::text as place from removed order by removed.id`,
  // What stays in a job's trail loses its message id, since the letter may be another subject's.
  dependents: `
    with kept as (
      update queue_contract.audit set message_id = null
      where dead_letter_id = any ($ids::text[]::bigint[])
        and exists (select from queue_contract.jobs where key = job_key)
    )
    delete from queue_contract.audit where dead_letter_id = any ($ids::text[]::bigint[])
      and not exists (select from queue_contract.jobs where key = job_key)`,
};

const JOBS: Sweep = {
  batch: `
    with removed as (
      delete from queue_contract.jobs where key = any (array(
        select key from queue_contract.jobs job
        where created_at between ${FROM_TIME} and ${CUTOFF}
          and greatest(updated_at, due_at) <= ${CUTOFF}
          and not exists (
            select from queue_contract.dead_letters where job_key = job.key and state = 'open')
        order by created_at limit $batchSize for update skip locked))
      returning key, cohort, created_at
    )
    select encode(key, 'hex') as id, cohort::text, to_json(created_at) #>> '{}' as place
    from removed order by created_at`,
  // Told how many jobs there are, the server might scan the trail for each batch.
  dependents: `
    with removed as (
      select decode(id, 'hex') as key, cohort::bigint
      from unnest((select $ids::text[]), (select $cohorts::text[])) given (id, cohort)
    ), steps as (
      delete from queue_contract.steps where job_key = any (array(select key from removed))
    )
    delete from queue_contract.audit using removed where ${isOfJob('removed.key', 'removed.cohort')}`,
};

const PAYLOADS: Sweep = {
  batch: `
    with removed as (
      delete from queue_contract.payloads where key_hash = any (array(
        select key_hash from queue_contract.payloads where expires_at between ${FROM_TIME} and now()
        order by expires_at limit $batchSize for update skip locked))
      returning expires_at
    )
    select to_json(expires_at) #>> '{}' as place from removed order by expires_at`,
};

const TOMBSTONES = `delete from queue_contract.tombstones where created_at <= ${CUTOFF}`;

export async function prune(database: Database, command: PruneCommand): Promise<Pruned> {
  const { jobsMs, deadLettersMs, batchSize } = command;

  async function sweep({ batch, dependents }: Sweep, retentionMs?: number): Promise<number> {
    let total = 0;
    for (let from: string | undefined; ; ) {
      const removed = await database.transaction(async (query) => {
        const parameters = { retentionMs, batchSize, from };
        const rows = await query<{ id: string; cohort?: string; place: string }>(batch, parameters);
        if (dependents) {
          const ids = rows.map(({ id }) => id);
          await query(dependents, { ids, cohorts: rows.map(({ cohort }) => cohort) });
        }
        return rows;
      });
      total += removed.length;
      if (removed.length < batchSize) return total;
      from = removed.at(-1)?.place;
    }
  }

  const deadLetters = await sweep(DEAD_LETTERS, deadLettersMs);
  await database.maintenance(TOMBSTONES, { retentionMs: jobsMs });
  return { jobs: await sweep(JOBS, jobsMs), deadLetters, payloads: await sweep(PAYLOADS) };
}
