// The one statement that writes changes. It locks each record that still has its revision, adds the
// new ones, and then writes the rest of the changes for which both have succeeded.
import { LATEST_MIGRATION, MIGRATIONS } from './migrations.js';
import { epochMs, interval, ONE_ROW_EXPECTED, recordsOf } from './sql.js';

/** What the changes hold between them. Each part of the statement costs time even when idle. */
export const HAS = {
  newJob: 1,
  changedJob: 2,
  changedMessage: 4,
  checkedJob: 8,
  step: 16,
  letter: 32,
  event: 64,
  unlessErased: 128,
  tombstones: 256,
  forgets: 512,
} as const;

/** See `timeColumn` in write.ts. */
const time = (column: string) => `case when ${column} < 0 then to_timestamp(-${column} / 1000)
  else statement_timestamp() + ${interval(column)} end`;

/** By a table's column: the type of the change's column of that name, or else the value in SQL. */
const JOB = {
  revision: 'bigint',
  state: 'text',
  lease_token: 'uuid',
  attempts: 'integer',
  deferrals: 'integer',
  takeovers: 'integer',
  reason: 'text',
  dead_letter_id: 'bigint',
};
const MESSAGE = {
  contract: 'text',
  type: 'text',
  version: 'bigint',
  content_hash: 'bytea',
  comparable_hash: 'bytea',
  subject_hash: 'bytea',
  other_subjects: 'bytea[]',
  identifiers: 'text',
};
const TIMES = ['opened_at', 'updated_at', 'due_at'];
const LETTER = `revision, state, deliveries, job_key, version, bytes, path, diagnosis, error_name,
  error_code, http_status, is_uncertain, subject_hash, other_subjects, identifiers, message_id, type,
  resend`.split(/,\s+/);
const CONTENT = ['body', 'corrected_body', 'error_message', 'stack'];

const declared = (columns: object) => Object.entries(columns).map((pair) => pair.join(' '));
const JOB_GIVEN = [...declared(JOB), ...TIMES.map((name) => `${name} float8`), 'result text'];
const STEP_GIVEN = 'step text, calls uuid[], started float8, finished float8, step_result text';
const LETTER_GIVEN = `letter queue_contract.dead_letters, letter_was bigint, seen float8,
  has_content boolean`;
const EVENT_GIVEN = `event text, event_key bytea, event_letter bigint, attempt integer, bytes bigint,
  event_version bigint, message_id text, event_reason text, actor text, detail text`;

const lockJob = (condition: string, strength: string) => `
  select ctid as place, cohort from queue_contract.jobs
  where ${condition} and key = given.key and revision = given.was for ${strength} skip locked`;

const LOCK_LETTER = `select id from queue_contract.dead_letters
  where given.letter_was is not null and id = (given.letter).id and revision = given.letter_was
  for update skip locked`;

/** An erased letter or a tombstone is rare, so one refuses all of these new jobs. */
const NO_ERASED_LETTER = `not exists (select from queue_contract.dead_letters where state = 'erased'
  and consumer = any ((select $consumers::text::text[])::text[])
  and body_hash = any ((select $hashes::text::bytea[])::bytea[]))`;
const NO_TOMBSTONE = `not exists (select from queue_contract.tombstones
  where hash = any ((select $tombstones::text::bytea[])::bytea[]))`;

/** An insert waits for another's insert of its key, so all insert in one order. */
const insertJobs = (conditions: string[]) => {
  const columns = ['key', 'consumer', ...Object.keys({ ...JOB, ...MESSAGE })];
  return `insert into queue_contract.jobs (${columns}, ${TIMES})
    select ${columns}, ${TIMES.map(time)} from held
    where was is null and key is not null and ${conditions.join(' and ')}
      and (select true from queue_contract.jobs where key = held.key) is null
    order by key on conflict (key) do nothing returning key, cohort`;
};

const updateJobs = (columns: object) => `
  update queue_contract.jobs job set ${Object.keys(columns).map((name) => `${name} = done.${name}`)},
    ${TIMES.map((name) => `${name} = coalesce(${time(`done.${name}`)}, job.${name})`)},
    result = convert_to(done.result, 'UTF8')
  from done where job.ctid = done.place`;

const WRITE_STEPS = `
  insert into queue_contract.steps (job_key, name, open_calls, started_at, finished_at, result)
  select key, step, calls, ${time('started')}, ${time('finished')}, convert_to(step_result, 'UTF8')
  from done where step is not null
  on conflict (job_key, name) do update set (open_calls, started_at, finished_at, result) =
    (excluded.open_calls, excluded.started_at, excluded.finished_at, excluded.result)`;

const NEW_LETTER = ['id', 'consumer', 'body_hash', 'reason', 'created_at', ...LETTER, ...CONTENT];

const INSERT_LETTERS = `
  insert into queue_contract.dead_letters (${NEW_LETTER}, last_seen_at) overriding system value
  select ${NEW_LETTER.map((name) => `(letter).${name}`)}, ${time('seen')}
  from held where letter_was is null and (letter).id is not null
  order by (letter).body_hash on conflict do nothing returning id`;

const UPDATE_LETTERS = `
  update queue_contract.dead_letters stored set ${LETTER.map((name) => `${name} = (letter).${name}`)},
    last_seen_at = ${time('seen')},
    ${CONTENT.map(
      (name) =>
        `${name} = coalesce((letter).${name}, case when not has_content then stored.${name} end)`,
    )}
  from done where stored.id = (letter).id and letter_was is not null and seen is not null`;

const DELETE_LETTERS = `
  delete from queue_contract.dead_letters
  where id = any (array(select (letter).id from done where seen is null))`;

const insertEvents = (cohort: string) => `
  insert into queue_contract.audit (consumer, event, cohort, job_key, dead_letter_id, attempt,
    version, bytes, message_id, reason, actor, detail)
  select consumer, event, ${cohort}, coalesce(key, event_key), event_letter, attempt,
    event_version, bytes, message_id, event_reason, actor, detail
  from done where event is not null`;

/** `shape` is a sum of members of `HAS`. Nothing is written unless `guard` holds. */
export function writeStatement(shape: number, guard: string): string {
  const has = (parts: number) => (shape & parts) !== 0;
  const ifAny = <T>(parts: number, ...items: T[]) => (has(parts) ? items : []);
  const given = [
    'n integer, key bytea, consumer text, was bigint',
    ...JOB_GIVEN,
    ...ifAny(HAS.newJob | HAS.changedMessage, ...declared(MESSAGE)),
    ...ifAny(HAS.step, STEP_GIVEN),
    ...ifAny(HAS.letter, LETTER_GIVEN),
    ...ifAny(HAS.event, EVENT_GIVEN),
  ];
  // The strongest lock keeps off even a change that only checks the job, and so its event.
  const strength = has(HAS.forgets) ? 'update' : 'no key update';
  const locks = [
    ...ifAny(HAS.changedJob, [
      'job',
      lockJob('given.revision is not null and given.was is not null', strength),
    ]),
    ...ifAny(HAS.checkedJob, ['checked', lockJob('given.revision is null', 'key share')]),
    ...ifAny(HAS.letter, ['locked', LOCK_LETTER]),
  ];
  const cohorts = [
    ...ifAny(HAS.changedJob, 'job.cohort'),
    ...ifAny(HAS.checkedJob, 'checked.cohort'),
  ];
  const cohort = `coalesce(${[...cohorts, 'null::bigint']})`;
  const held = `select given.*, ${cohort} as cohort ${ifAny(HAS.changedJob, ', job.place')}
    from (${recordsOf('$changes', given.join())}) given
    ${locks.map(([name, lock]) => `left join lateral (${lock}) ${name} on true`).join(' ')}
    where ${guard} and (was is null or ${cohort} is not null)
      ${ifAny(HAS.letter, 'and (letter_was is null or locked.id is not null)')}
    ${ONE_ROW_EXPECTED}`;
  const mayCreate = [
    `${LATEST_MIGRATION} <= ${MIGRATIONS.length}`,
    ...ifAny(HAS.unlessErased, NO_ERASED_LETTER),
    ...ifAny(HAS.tombstones, NO_TOMBSTONE),
  ];
  const isAdded = [
    'true',
    ...ifAny(HAS.newJob, '(was is not null or key is null or key in (select key from created))'),
    ...ifAny(
      HAS.letter,
      '(letter_was is not null or (letter).id is null or (letter).id in (table added))',
    ),
  ];
  const newCohort = ifAny(
    HAS.newJob,
    'case when key is not null then (select cohort from created limit 1) end',
  );
  const parts = [
    `held as materialized (${held})`,
    ...ifAny(HAS.newJob, `created as (${insertJobs(mayCreate)})`),
    ...ifAny(HAS.letter, `added as (${INSERT_LETTERS})`),
    `done as not materialized (select * from held where ${isAdded.join(' and ')})`,
    ...ifAny(
      HAS.changedJob,
      `jobs as (${updateJobs(has(HAS.changedMessage) ? { ...JOB, ...MESSAGE } : JOB)})`,
    ),
    ...ifAny(HAS.step, `steps as (${WRITE_STEPS})`),
    ...ifAny(HAS.letter, `letters as (${UPDATE_LETTERS})`, `removed as (${DELETE_LETTERS})`),
    ...ifAny(HAS.event, `events as (${insertEvents(`coalesce(${['cohort', ...newCohort, 0]})`)})`),
  ];
  return `with ${parts.join(',\n')}
    select json_build_array(${epochMs('statement_timestamp()')}, array(select n from done))::text as answer`;
}
