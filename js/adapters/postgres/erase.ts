import type { Database } from './database.js';
import { hashOfSubject, type Subject } from './subject.js';

/** How many records of each kind held something of the subject's. */
export interface Erased {
  readonly jobs: number;
  readonly deadLetters: number;
  readonly payloads: number;
}

/** Without its token a running attempt can store nothing more, and soon finds that out. */
const JOBS = `
  update queue_contract.jobs set
    state = 'erased', token = null, subject_hash = null, identifiers = null, content_hash = null,
    result = null, reason = null, due_at = now(), updated_at = now()
  where subject_hash = $subjectHash
  returning encode(key, 'hex') as key`;

/** A later statement than JOBS, so that it sees whatever those attempts stored before the lock. */
const REST = `
  with erased_jobs as (select decode(key, 'hex') as key from unnest($keys::text[]) key),
  letters as (
    update queue_contract.dead_letters set
      state = 'erased', subject_hash = null, identifiers = null, message_id = null,
      error_message = null, body = null
    where subject_hash = $subjectHash
    returning id
  ), payloads as (
    update queue_contract.payloads set subject_hash = null, content_hash = null, data = null
    where subject_hash = $subjectHash
    returning true
  ), steps as (
    delete from queue_contract.steps where job_key in (select key from erased_jobs)
  ), trails as (
    update queue_contract.audit set
      message_id = null, detail = case when event <> 'resolved' then detail end
    where job_key = any (array(select key from erased_jobs))
      or dead_letter_id = any (array(select id from letters))
  ), audited as (
    insert into queue_contract.audit (consumer, event, job_key)
    select consumer, 'erased', key from queue_contract.jobs join erased_jobs using (key)
  )
  select (select count(*) from letters)::integer as "deadLetters",
    (select count(*) from payloads)::integer as payloads`;

export async function erase(database: Database, subject: Subject): Promise<Erased> {
  const subjectHash = hashOfSubject(subject);
  return database.transaction(async (query) => {
    const keys = (await query<{ key: string }>(JOBS, { subjectHash })).map((job) => job.key);
    const [rest] = await query<Omit<Erased, 'jobs'>>(REST, { subjectHash, keys });
    return { jobs: keys.length, ...rest };
  });
}
