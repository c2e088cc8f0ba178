// Each statement sees what was stored before the one above it took its locks. Whatever writes about
// a job locks its row first, so nothing can be stored in between.
import type { EraseCommand, Erased } from '../../../store/removal.js';
import { isOfJob } from './audit.js';
import type { Database, Query } from './database.js';
import { insertOperatorAudit } from './operator-audit.js';
import { PERSONAL_COLUMNS } from './settlements.js';
import { hasSubject } from './sql.js';

const HAS_NO_SUBJECT = "letter.subject_hash is null and letter.state <> 'erased'";

/** Orders an erasure against a correction that would give a letter its subject. */
export const LOCK_TOMBSTONE = `
  select pg_advisory_xact_lock(('x' || left(encode($tombstone::bytea, 'hex'), 16))::bit(64)::bigint)`;

const LEAVE_TOMBSTONE = `
  insert into queue_contract.tombstones (hash) values ($tombstone::bytea)
  on conflict (hash) do update set created_at = now()`;

const FIND_LETTERS = `
  select id::text from queue_contract.dead_letters letter
  where ${hasSubject('letter', '$subjectHash::bytea')}
    or ${HAS_NO_SUBJECT}
      and (position($mention::bytea in body) > 0 or position($mention::bytea in corrected_body) > 0)
      and not exists (
        select from queue_contract.jobs where key = job_key and dead_letter_id = letter.id)`;

/** Without one, a later contract that accepts the message would run it. */
const ERASED_JOBS = `
  insert into queue_contract.jobs (key, consumer, state, attempts, due_at, version)
  select job_key, consumer, 'erased', 0, now(), version from queue_contract.dead_letters
  where id = any ($ids::text[]::bigint[]) and job_key is not null
  on conflict (key) do nothing`;

const JOBS = `queue_contract.jobs job where ${hasSubject('job', '$subjectHash::bytea')}`;

const LOCK_JOBS = `select encode(key, 'hex') as key from ${JOBS} order by job.key for update`;

const ERASED_KEYS = "array(select decode(key, 'hex') from unnest($keys::text[]) key)";

const GOES_WITH_JOB = `letter.job_key = job.key
  and (${HAS_NO_SUBJECT} or ${hasSubject('job', 'letter.subject_hash')})`;

const LETTERS = `
  update queue_contract.dead_letters letter set
    state = 'erased', ${Object.keys(PERSONAL_COLUMNS).map((name) => `${name} = null`)}
  where id = any ($ids::text[]::bigint[] || array(
    select letter.id from queue_contract.dead_letters letter
    where ${hasSubject('letter', '$subjectHash::bytea')}
    union
    select letter.id from queue_contract.jobs job join queue_contract.dead_letters letter on ${GOES_WITH_JOB}
    where job.key = any (${ERASED_KEYS})))
  returning id::text`;

const ALL_LETTERS = `${FIND_LETTERS}
  union
  select id::text from (select * from ${JOBS}) job
  join queue_contract.dead_letters letter on ${GOES_WITH_JOB}`;

/** A redriven message is known by its letter. */
const UNSENT = `queue_contract.outbox
  where subject_hash = $subjectHash::bytea
    or subject_hash is null and body in (
      select unnest(array[body, corrected_body]) from queue_contract.dead_letters
      where id = any (array(${ALL_LETTERS})::bigint[]))`;

/** First, since a relay may be making a dead letter of one. */
const OUTBOX = `delete from ${UNSENT} returning id::text`;

/** It takes no locks, so a look at what would go holds up no worker. */
const COUNT = `
  select (select count(*) from ${JOBS})::integer as jobs,
    (select count(*) from (${ALL_LETTERS}) letters)::integer as "deadLetters",
    (select count(*) from queue_contract.payloads where subject_hash = $subjectHash)::integer as payloads,
    (select count(*) from ${UNSENT})::integer as outbox`;

const CLEAR_AUDIT = `update queue_contract.audit set
  message_id = null, detail = case when event <> 'resolved' then detail end`;

/** Without its token a running attempt can store nothing more, and soon finds that out. */
const REST = `
  with jobs as (
    update queue_contract.jobs set
      state = 'erased', token = null, subject_hash = null, other_subjects = null, identifiers = null,
      content_hash = null, comparable_hash = null, result = null, reason = null,
      due_at = now(), updated_at = now()
    where key = any (${ERASED_KEYS})
    returning consumer, key, cohort
  ), payloads as (
    update queue_contract.payloads set subject_hash = null, content_hash = null, data = null
    where subject_hash = $subjectHash
    returning true
  ), steps as (
    delete from queue_contract.steps where job_key = any (${ERASED_KEYS})
  ), job_trails as (
    ${CLEAR_AUDIT} from jobs where ${isOfJob('jobs.key', 'jobs.cohort')}
  ), letter_trails as (
    ${CLEAR_AUDIT} where dead_letter_id = any ($ids::text[]::bigint[])
  ), letters as (
    select consumer, job_key, id from queue_contract.dead_letters where id = any ($ids::text[]::bigint[])
  ), erased as (
    select * from letters
    union all
    select consumer, key, null from jobs where not exists (select from letters where job_key = key)
  ), audited as (${insertOperatorAudit('erased', 'erased')})
  select count(*)::integer as payloads from payloads`;

export function erase(database: Database, command: EraseCommand): Promise<Erased> {
  if (command.isDryRun) return count(database.maintenance, command);
  return database.transaction(async (query) => {
    await query(LOCK_TOMBSTONE, command);
    await query(LEAVE_TOMBSTONE, command);
    const idsOf = async (sql: string, parameters: object) =>
      (await query<{ id: string }>(sql, { ...command, ...parameters })).map(({ id }) => id);
    const { length: outbox } = await idsOf(OUTBOX, {});
    const found = await idsOf(FIND_LETTERS, {});
    await query(ERASED_JOBS, { ids: found });
    const keys = (await query<{ key: string }>(LOCK_JOBS, command)).map(({ key }) => key);
    const ids = await idsOf(LETTERS, { ids: found, keys });
    const [{ payloads }] = await query<{ payloads: number }>(REST, { ...command, keys, ids });
    return { jobs: keys.length, deadLetters: ids.length, payloads, ...(outbox > 0 && { outbox }) };
  });
}

async function count(query: Query, command: EraseCommand): Promise<Erased> {
  const [{ outbox, ...counts }] = await query<Required<Erased>>(COUNT, command);
  return { ...counts, ...(outbox > 0 && { outbox }) };
}
