"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.erase = erase;
const settlements_js_1 = require("./settlements.js");
const sql_js_1 = require("./sql.js");
const HAS_NO_SUBJECT = "letter.subject_hash is null and letter.state <> 'erased'";
/** First, since a relay may be making a dead letter of one. A redriven one is known by its letter. */
const OUTBOX = `
  delete from queue_contract.outbox
  where subject_hash = $subjectHash::bytea
    or subject_hash is null and body in (
      select body from queue_contract.dead_letters letter
      where ${(0, sql_js_1.hasSubject)('letter', '$subjectHash::bytea')})
  returning id::text`;
const FIND_LETTERS = `
  select id::text from queue_contract.dead_letters letter
  where ${(0, sql_js_1.hasSubject)('letter', '$subjectHash::bytea')}
    or ${HAS_NO_SUBJECT} and position($mention::bytea in body) > 0 and not exists (
      select from queue_contract.jobs where key = job_key and dead_letter_id = letter.id)`;
/** Without one, a later contract that accepts the message would run it. */
const TOMBSTONES = `
  insert into queue_contract.jobs (key, consumer, state, attempts, due_at, version)
  select job_key, consumer, 'erased', 0, now(), version from queue_contract.dead_letters
  where id = any ($ids::text[]::bigint[]) and job_key is not null
  on conflict (key) do nothing`;
const LOCK_JOBS = `
  select encode(key, 'hex') as key from queue_contract.jobs job
  where ${(0, sql_js_1.hasSubject)('job', '$subjectHash::bytea')} order by job.key for update`;
const ERASED_KEYS = "array(select decode(key, 'hex') from unnest($keys::text[]) key)";
const LETTERS = `
  update queue_contract.dead_letters letter set
    state = 'erased', ${Object.keys(settlements_js_1.PERSONAL_COLUMNS).map((name) => `${name} = null`)}
  where id = any ($ids::text[]::bigint[] || array(
    select letter.id from queue_contract.dead_letters letter
    where ${(0, sql_js_1.hasSubject)('letter', '$subjectHash::bytea')}
    union
    select letter.id
    from queue_contract.jobs job join queue_contract.dead_letters letter on letter.job_key = job.key
    where job.key = any (${ERASED_KEYS})
      and (${HAS_NO_SUBJECT} or ${(0, sql_js_1.hasSubject)('job', 'letter.subject_hash')})))
  returning id::text`;
/** Without its token a running attempt can store nothing more, and soon finds that out. */
const REST = `
  with jobs as (
    update queue_contract.jobs set
      state = 'erased', token = null, subject_hash = null, other_subjects = null, identifiers = null,
      content_hash = null, comparable_hash = null, result = null, reason = null,
      due_at = now(), updated_at = now()
    where key = any (${ERASED_KEYS})
    returning consumer, key
  ), payloads as (
    update queue_contract.payloads set subject_hash = null, content_hash = null, data = null
    where subject_hash = $subjectHash
    returning true
  ), steps as (
    delete from queue_contract.steps where job_key = any (${ERASED_KEYS})
  ), trails as (
    update queue_contract.audit set
      message_id = null, detail = case when event <> 'resolved' then detail end
    where job_key = any (${ERASED_KEYS}) or dead_letter_id = any ($ids::text[]::bigint[])
  ), audited as (
    insert into queue_contract.audit (consumer, event, job_key) select consumer, 'erased', key from jobs
  )
  select count(*)::integer as payloads from payloads`;
function erase(database, command) {
    return database.transaction(async (query) => {
        const idsOf = async (sql, parameters) => (await query(sql, { ...command, ...parameters })).map(({ id }) => id);
        const { length: outbox } = await idsOf(OUTBOX, {});
        const found = await idsOf(FIND_LETTERS, {});
        await query(TOMBSTONES, { ids: found });
        const keys = (await query(LOCK_JOBS, command)).map(({ key }) => key);
        const ids = await idsOf(LETTERS, { ids: found, keys });
        const [{ payloads }] = await query(REST, { ...command, keys, ids });
        return { jobs: keys.length, deadLetters: ids.length, payloads, ...(outbox > 0 && { outbox }) };
    });
}
