// Builds the statement that writes a batch of changes. The statement locks each existing record
// whose revision is still the expected one, and inserts the new records. It then writes the rest of
// each change whose locks and inserts have all succeeded.
//
// `@name` stands for one of a change's columns, from write-columns.ts.
import { MIGRATIONS } from './migrations.js';
import { DURABLY, epochMs, interval, ONE_ROW_EXPECTED } from './sql.js';
import { COLUMNS, columnsOf, HAS, JOB_COLUMNS, type WrittenColumn } from './write-columns.js';

/** SQL that decodes a time which `timeOf` in write-columns.ts has encoded. */
function time(column: string): string {
  return `case when ${column} < 0 then 'epoch' else statement_timestamp() end
    + ${interval(`abs(${column})`)}`;
}

const sqlTypeOf = ({ type }: WrittenColumn) => (type === 'hash' ? 'bytea' : type);

/**
 * Which columns are passed as arrays: none, those marked `isOwn`, or all. Each array costs time,
 * while a single value for all changes costs almost nothing.
 */
export type Arrays = 'none' | 'own' | 'all';

export const isArray = ({ isOwn }: WrittenColumn, arrays: Arrays) =>
  arrays === 'all' || (arrays === 'own' && isOwn);

/** Selects one row for each change, with the columns that are passed as arrays. */
function givenRows(shape: number, arrays: Arrays): string {
  // The subselect hides the array's length. If the planner saw how short the arrays are, it would
  // replan the statement on every call.
  const columns = columnsOf(shape)
    .filter((column) => isArray(column, arrays))
    .map((column) => `unnest((select $${column.name}::${sqlTypeOf(column)}[])) as @${column.name}`);
  if (!(shape & HAS.letter)) return `select ${columns}`;
  return `select *, json_populate_record(null::queue_contract.dead_letters, @letter_row::json) as letter
    from (select ${columns}) arrays offset 0`;
}

/**
 * Replaces each `@name` by a column of `givenRows`, by a parameter, or by null. The server could do
 * this with subqueries, but behind a pooler it would then do so for every call.
 */
function withColumnsResolved(sql: string, shape: number, arrays: Arrays): string {
  return sql.replace(/@(\w+)/g, (_, name) => {
    const column = COLUMNS.find((it) => it.name === name) as WrittenColumn;
    if (!(column.parts & shape)) return `null::${sqlTypeOf(column)}`;
    return isArray(column, arrays) ? `given_${name}` : `$${name}::${sqlTypeOf(column)}`;
  });
}

/** The columns of `jobs` that the statement sets, each with the SQL for its value. */
function jobValues(shape: number, isNew: boolean): [string, string][] {
  const parts = isNew ? shape : shape & ~HAS.newJob;
  const timeOrAsBefore = (given: string, column: string) =>
    isNew ? time(given) : `coalesce(${time(given)}, job.${column})`;
  const values = JOB_COLUMNS.filter((column) => column.parts & parts).map(
    ({ name }): [string, string] => [
      name,
      `@${name}${name === 'other_subjects' ? '::bytea[]' : ''}`,
    ],
  );
  if (parts & (HAS.newJob | HAS.progress))
    values.push(['due_at', timeOrAsBefore('@due', 'due_at')]);
  if (!(shape & HAS.details))
    return isNew ? values : [...values, ['updated_at', 'statement_timestamp()']];
  values.push(['opened_at', timeOrAsBefore('@opened', 'opened_at')]);
  return [...values, ['updated_at', time('@updated')]];
}

const LETTER = `revision, state, deliveries, job_key, version, bytes, path, diagnosis, error_name,
  error_code, http_status, is_uncertain, subject_hash, other_subjects, identifiers, message_id, type,
  router, resend`.split(/,\s+/);
const CONTENT = ['body', 'corrected_body', 'error_message', 'stack'];

const lockJob = (condition: string, strength: string) => `
  select ctid as place, cohort from queue_contract.jobs
  where ${condition} and key = @key and revision = @was for ${strength} skip locked`;

const LOCK_LETTER = `select id from queue_contract.dead_letters
  where @letter_was is not null and id = (letter).id and revision = @letter_was
  for update skip locked`;

/**
 * If any erased letter or tombstone matches, every new job in the batch is refused. Matches are
 * rare, so checking each job separately is not worth its cost.
 */
const NO_ERASED_LETTER = `not exists (select from queue_contract.dead_letters where state = 'erased'
  and consumer = any ((select $consumers::text[])::text[])
  and body_hash = any ((select $hashes::bytea[])::bytea[]))`;
const NO_TOMBSTONE = `not exists (select from queue_contract.tombstones
  where hash = any ((select $tombstones::bytea[])::bytea[]))`;

/**
 * A condition that is always true, and sets a short lock timeout as a side effect. An erasure whose
 * connection has gone silent may hold a lock on a key that is to be inserted.
 */
const SET_LOCK_TIMEOUT = "(select set_config('lock_timeout', '500ms', true) <> '')";

const NO_LATER_MIGRATION = `not exists (select from queue_contract.migrations
  where number > ${MIGRATIONS.length})`;

/**
 * The statement first checks that the key is absent. ON CONFLICT alone would wait for any
 * transaction that is changing the existing job.
 */
function insertJobs(shape: number, source: string, conditionAndOrder: string): string {
  const values = jobValues(shape, true);
  return `insert into queue_contract.jobs (key, consumer, ${values.map(([name]) => name)})
    select @key, @consumer, ${values.map(([, value]) => value)} ${source}
    where ${NO_LATER_MIGRATION} and ${NO_ERASED_LETTER} ${shape & HAS.tombstones ? `and ${NO_TOMBSTONE}` : ''}
      and (select true from queue_contract.jobs where key = @key) is null and ${conditionAndOrder}
    on conflict (key) do nothing returning key, cohort`;
}

const updateJobs = (shape: number, source: string, place: string) => `
  update queue_contract.jobs job set ${jobValues(shape, false).map((pair) => pair.join(' = '))}
  ${source} where job.ctid = ${place}`;

const writeSteps = (source: string) => `
  insert into queue_contract.steps (job_key, name, open_calls, started_at, finished_at, result)
  select @key, @step, @calls::uuid[], ${time('@started')}, ${time('@finished')}, @step_result
  from ${source} where @step is not null
  on conflict (job_key, name) do update set (open_calls, started_at, finished_at, result) =
    (excluded.open_calls, excluded.started_at, excluded.finished_at, excluded.result)`;

const NEW_LETTER = ['id', 'consumer', 'body_hash', 'reason', 'created_at', ...LETTER, ...CONTENT];

const INSERT_LETTERS = `
  insert into queue_contract.dead_letters (${NEW_LETTER}, last_seen_at) overriding system value
  select ${NEW_LETTER.map((name) => `(letter).${name}`)}, ${time('@seen')}
  from current where @letter_was is null and (letter).id is not null
  order by (letter).body_hash on conflict do nothing returning id`;

const UPDATE_LETTERS = `
  update queue_contract.dead_letters stored set ${LETTER.map((name) => `${name} = (letter).${name}`)},
    last_seen_at = ${time('@seen')},
    ${CONTENT.map(
      (name) =>
        `${name} = coalesce((letter).${name}, case when @has_content is null then stored.${name} end)`,
    )}
  from done where stored.id = (letter).id and @letter_was is not null and @seen is not null`;

const DELETE_LETTERS = `
  delete from queue_contract.dead_letters
  where id = any (array(select (letter).id from done where @seen is null))`;

function insertEvents(shape: number, source: string, cohort: string): string {
  const [details, values] =
    shape & HAS.details
      ? [
          ', dead_letter_id, reason, actor, detail',
          ', @event_letter, @event_reason, @actor, @detail',
        ]
      : ['', ''];
  return `insert into queue_contract.audit
      (consumer, event, cohort, job_key, attempt, version, bytes, message_id ${details})
    select @consumer, @event, ${cohort}, coalesce(@key, @event_key), @attempt, @event_version,
      @bytes, @message_id ${values}
    from ${source} where @event is not null`;
}

const NOW = `${epochMs('statement_timestamp()')} as now`;

/** `shape` is a sum of members of `HAS`. Nothing is written unless `guard` holds. */
export function writeStatement(shape: number, arrays: Arrays, guard?: string): string {
  const waits = shape & HAS.newJob && !(shape & HAS.letter) ? SET_LOCK_TIMEOUT : 'true';
  const sql =
    arrays === 'none'
      ? forOneJob(shape, guard ?? waits)
      : forAnyChanges(shape, arrays, guard ?? waits);
  return withColumnsResolved(sql, shape, arrays);
}

/**
 * The statement for a single change to a job. The server initializes every node of a plan on each
 * call, and this plan has half as many nodes as the general one.
 */
function forOneJob(shape: number, guard: string): string {
  const lock = (column: string, strength: string) => `select ${column} from queue_contract.jobs
    where ${guard} and key = @key and revision = @was for ${strength} skip locked`;
  let job = lock('cohort', 'key share');
  if (shape & HAS.newJob) job = insertJobs(shape, '', guard);
  if (shape & HAS.changedJob) {
    job = `${updateJobs(shape, '', `(${lock('ctid', 'no key update')})`)} returning cohort`;
  }
  return `with job as (${job})
    ${shape & HAS.step ? `, steps as (${writeSteps('job')})` : ''}
    ${shape & HAS.event ? `, events as (${insertEvents(shape, 'job', 'coalesce(cohort, 0)')})` : ''}
    select ${NOW}, ${DURABLY}, '[0]' as done from job`;
}

function forAnyChanges(shape: number, arrays: Arrays, guard: string): string {
  const has = (parts: number) => (shape & parts) !== 0;
  const ifAny = <T>(parts: number, ...items: T[]) => (has(parts) ? items : []);
  const locks = locksOf(shape);
  const cohort = `coalesce(${[...locks.keys()]
    .filter((name) => name !== 'locked')
    .map((name) => `${name}.cohort`)
    .concat('null::bigint')})`;
  const hasJobLock = has(HAS.changedJob | HAS.checkedJob);
  const current = `select given.*, ${cohort} as cohort ${ifAny(HAS.changedJob, ', job.place')}
    from (${givenRows(shape, arrays)}) given
    ${[...locks].map(([name, lock]) => `left join lateral (${lock}) ${name} on true`).join(' ')}
    where ${guard} ${hasJobLock ? `and (@was is null or ${cohort} is not null)` : ''}
      ${ifAny(HAS.letter, 'and (@letter_was is null or locked.id is not null)')}
    ${ONE_ROW_EXPECTED}`;
  const isCreated = '@key in (select key from created)';
  const isAdded = [
    hasJobLock ? `(@was is not null or @key is null or ${isCreated})` : `(${isCreated}) is true`,
    ...ifAny(
      HAS.letter,
      '(@letter_was is not null or (letter).id is null or (letter).id in (table added))',
    ),
  ];
  const newCohort = ifAny(
    HAS.newJob,
    'case when @key is not null then (select cohort from created limit 1) end',
  );
  const done = has(HAS.newJob) ? 'done' : 'current';
  const parts = [
    `current as materialized (${current})`,
    // An insert waits for another transaction's insert of the same key. Inserting in key order
    // prevents deadlocks.
    ...ifAny(
      HAS.newJob,
      `created as (${insertJobs(shape, 'from current', '@was is null and @key is not null order by 1')})`,
    ),
    ...ifAny(HAS.letter, `added as (${INSERT_LETTERS})`),
    ...ifAny(
      HAS.newJob,
      `done as materialized (select * from current where ${isAdded.join(' and ')})`,
    ),
    ...ifAny(HAS.changedJob, `jobs as (${updateJobs(shape, `from ${done}`, 'place')})`),
    ...ifAny(HAS.step, `steps as (${writeSteps(done)})`),
    ...ifAny(HAS.letter, `letters as (${UPDATE_LETTERS})`, `removed as (${DELETE_LETTERS})`),
    ...ifAny(
      HAS.event,
      `events as (${insertEvents(shape, done, `coalesce(${['cohort', ...newCohort, 0]})`)})`,
    ),
  ];
  return `with ${parts.join(',\n')} select ${NOW}, ${DURABLY}, coalesce(json_agg(@n), '[]')::text as done from ${done}`;
}

/** The locking subqueries, by the alias under which each is joined. */
function locksOf(shape: number): Map<string, string> {
  const locks = new Map<string, string>();
  const isMixed = Boolean(shape & HAS.changedJob && shape & (HAS.newJob | HAS.checkedJob));
  // Erasure takes FOR UPDATE, which also excludes a change that only checks the job. Such a change
  // could otherwise add an event during the erasure.
  const strength = shape & HAS.forgets ? 'update' : 'no key update';
  const isChanged = isMixed ? '@revision is not null and @was is not null' : 'true';
  if (shape & HAS.changedJob) locks.set('job', lockJob(isChanged, strength));
  const isChecked = shape & (HAS.newJob | HAS.changedJob) ? '@revision is null' : 'true';
  if (shape & HAS.checkedJob) locks.set('checked', lockJob(isChecked, 'key share'));
  if (shape & HAS.letter) locks.set('locked', LOCK_LETTER);
  return locks;
}
