// A bad week, written by SQL as consumers would have written it: five consumers, a million jobs,
// two or three audit rows for each, and 100,000 open dead letters.
const JOBS = 1_000_000;

/** It has one job in a hundred. Other subjects have about twenty each. */
export const HEAVY_SUBJECT = 'customer_large';

const HANDLER_FAILED = "reason <> 'SCHEMA_VIOLATION'";

/** Every tenth job is a dead letter, and six in ten of those are one consumer's. */
const PLAN = `
  create temporary table plan as
  select *, sha256(format('["%s","%s","job-%s"]', consumer, subject, n)::bytea) as key,
    format('{"customer_id":"%s","job_id":"job-%s"}', subject, n) as identifiers,
    case when n % 10 = 0 then 'dead-lettered' when n % 499 = 0 then 'waiting'
      when n > ${JOBS - 50} then 'running' else 'completed' end as state,
    case when n % 10 = 0 then n / 10 end as letter_id,
    case when n % 10 > 0 then null when n % 100 = 0 then 'OUTCOME_UNKNOWN'
      when n % 100 < 30 then 'SCHEMA_VIOLATION' else 'RETRIES_EXHAUSTED' end as reason,
    case when n % 100 < 70 then '{"name":"Error","httpStatus":503}' else '{"name":"TypeError"}' end as error
  from (
    select n, now() - interval '7 days' * (1 - n::float8 / ${JOBS}) as at,
      'consumer-' || case when n % 20 = 0 then 0 else n / 20 % 5 end as consumer,
      case when n % 100 = 7 then '${HEAVY_SUBJECT}' else 'customer_' || n % 50021 end as subject
    from generate_series(1, ${JOBS}) n
  ) numbered`;

const JOB_ROWS = `
  insert into queue_contract.jobs (key, consumer, state, attempts, due_at, opened_at, created_at,
    updated_at, version, content_hash, comparable_hash, contract, subject_hash, identifiers, reason,
    dead_letter_id, cohort, result)
  select key, consumer, state, 1, at, at, at, at, 1, key, key, 'weeklyDigest', sha256(subject::bytea),
    identifiers, reason, letter_id, date_part('epoch', at) * 1000,
    case when state = 'completed' then '{"id":"mail_81"}'::bytea end
  from plan`;

const AUDIT_ROWS = `
  insert into queue_contract.audit (at, consumer, event, job_key, dead_letter_id, attempt, version,
    bytes, message_id, cohort, reason, detail)
  select at, consumer, event, key, case when event = state then letter_id end, 1, 1, 120, n,
    case when event = 'dead-lettered' then 0 else date_part('epoch', at) * 1000 end,
    case when event = state then reason end,
    case when event in ('retry', 'dead-lettered') then format('{"error":%s}', error) end
  from plan, unnest(array['claimed', case when n % 10 = 0 or state = 'waiting' then 'retry' end,
    case when state in ('completed', 'dead-lettered') then state end]) event
  where event is not null`;

const LETTER_ROWS = `
  insert into queue_contract.dead_letters (id, consumer, body_hash, reason, created_at, last_seen_at,
    job_key, subject_hash, identifiers, message_id, version, bytes, path, diagnosis, error_message,
    stack, error_name, error_code, http_status, is_uncertain, resend, body)
  overriding system value
  select letter_id, consumer, key, reason, at, at, key, sha256(subject::bytea), identifiers, n, 1, 120,
    case when not ${HANDLER_FAILED} then '/digest_ref' end,
    case when ${HANDLER_FAILED} then format('{"error":%s}', error)
      else '{"error":{"name":"InvalidMessageError","code":"SCHEMA_VIOLATION"},"issues":[{"path":"/digest_ref","keyword":"type","offset":14}]}' end,
    'The provider is unavailable',
    case when ${HANDLER_FAILED} then repeat(e'\\n    at send (file:///app/node_modules/provider/dist/client.js:214:42)', 10) end,
    case when ${HANDLER_FAILED} then error::json ->> 'name' else 'InvalidMessageError' end,
    case when not ${HANDLER_FAILED} then reason end,
    case when ${HANDLER_FAILED} then (error::json ->> 'httpStatus')::integer end,
    reason = 'OUTCOME_UNKNOWN',
    '{}', format('{"digest_ref":7,"schema_version":1,"customer_id":"%s","job_id":"job-%s"}', subject, n)::bytea
  from plan where letter_id is not null`;

/** Every other completed job sent something. */
const STEP_ROWS = `
  insert into queue_contract.steps (job_key, name, open_calls, started_at, finished_at)
  select key, 'send', case when state = 'completed' then '{}' else array[gen_random_uuid()] end, at,
    case when state = 'completed' then at end
  from plan where reason = 'OUTCOME_UNKNOWN' or state = 'completed' and n % 2 = 1`;

const OUTBOX_ROWS = `
  insert into queue_contract.outbox (name, delay_ms, envelope, body)
  select 'consumer-1', 0, '{}', identifiers::bytea from plan limit 5000`;

export async function fill(pool) {
  const tables = [PLAN, JOB_ROWS, AUDIT_ROWS, LETTER_ROWS, STEP_ROWS, OUTBOX_ROWS];
  await pool.query([...tables, 'drop table plan'].join(';'));
  // As autovacuum would have, over a week.
  await pool.query('vacuum analyze');
  await pool.query('checkpoint');
}
