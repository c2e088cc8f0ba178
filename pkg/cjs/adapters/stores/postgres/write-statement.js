"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.isArray = void 0;
exports.writeStatement = writeStatement;
// The one statement that writes changes. It locks each record that still has its revision, adds the
// new ones, and then writes the rest of the changes for which both have succeeded.
const migrations_js_1 = require("./migrations.js");
const sql_js_1 = require("./sql.js");
const write_columns_js_1 = require("./write-columns.js");
/** See `timeOf` in write-columns.ts. */
const time = (column) => `case when ${column} < 0 then to_timestamp(-${column} / 1000)
  else statement_timestamp() + ${(0, sql_js_1.interval)(column)} end`;
const sqlTypeOf = ({ type }) => (type === 'hash' ? 'bytea' : type);
const isArray = ({ isOwn }, arrays) => arrays === 'all' || (arrays === 'own' && isOwn);
exports.isArray = isArray;
function givenRows(shape, arrays) {
    const columns = (0, write_columns_js_1.columnsOf)(shape).map((column) => {
        const value = `$${column.name}::${sqlTypeOf(column)}`;
        // Told how short the arrays are, the server would plan the statement anew each time.
        return `${(0, exports.isArray)(column, arrays) ? `unnest((select ${value}[]))` : value} as ${column.name}`;
    });
    if (!(shape & write_columns_js_1.HAS.letter))
        return `select ${columns}`;
    return `select *, json_populate_record(null::queue_contract.dead_letters, letter_row::json) as letter
    from (select ${columns}) given offset 0`;
}
/** The rows of `source` with the columns that were left out, which costs nothing once it is planned. */
function filledUp(source, shape) {
    const absent = write_columns_js_1.COLUMNS.filter(({ parts }) => !(parts & shape));
    return `select ${['*', ...absent.map((column) => `null::${sqlTypeOf(column)} as ${column.name}`)]} from ${source}`;
}
/** The columns of `jobs` that are set, with their values. */
function jobValues(shape, isNew) {
    const parts = isNew ? shape : shape & ~write_columns_js_1.HAS.newJob;
    const stays = (column) => (isNew ? 'null' : `job.${column}`);
    const values = write_columns_js_1.JOB_COLUMNS.filter((column) => column.parts & parts).map(({ name }) => [
        name,
        `change.${name}${name === 'other_subjects' ? '::bytea[]' : ''}`,
    ]);
    values.push(['due_at', `coalesce(${time('due')}, ${stays('due_at')})`]);
    if (!(shape & write_columns_js_1.HAS.details))
        return isNew ? values : [...values, ['updated_at', 'statement_timestamp()']];
    values.push(['opened_at', `coalesce(${time('opened')}, ${stays('opened_at')})`]);
    return [...values, ['updated_at', time('updated')]];
}
const LETTER = `revision, state, deliveries, job_key, version, bytes, path, diagnosis, error_name,
  error_code, http_status, is_uncertain, subject_hash, other_subjects, identifiers, message_id, type,
  resend`.split(/,\s+/);
const CONTENT = ['body', 'corrected_body', 'error_message', 'stack'];
const lockJob = (condition, strength) => `
  select ctid as place, cohort from queue_contract.jobs
  where ${condition} and key = given.key and revision = given.was for ${strength} skip locked`;
const LOCK_LETTER = `select id from queue_contract.dead_letters
  where given.letter_was is not null and id = (given.letter).id and revision = given.letter_was
  for update skip locked`;
/** An erased letter or a tombstone is rare, so one refuses all of these new jobs. */
const NO_ERASED_LETTER = `not exists (select from queue_contract.dead_letters where state = 'erased'
  and consumer = any ((select $consumers::text[])::text[])
  and body_hash = any ((select $hashes::bytea[])::bytea[]))`;
const NO_TOMBSTONE = `not exists (select from queue_contract.tombstones
  where hash = any ((select $tombstones::bytea[])::bytea[]))`;
/** Always true. An erasure that went silent may hold a key that is to be inserted. */
const WAITS_BRIEFLY = "(select set_config('lock_timeout', '500ms', true) <> '')";
const NO_LATER_MIGRATION = `not exists (select from queue_contract.migrations
  where number > ${migrations_js_1.MIGRATIONS.length})`;
/** Looking first keeps the insert from waiting for a transaction that is changing the job. */
function insertJobs(shape, conditionAndOrder) {
    const values = jobValues(shape, true);
    return `insert into queue_contract.jobs (key, consumer, ${values.map(([name]) => name)})
    select key, consumer, ${values.map(([, value]) => value)} from held change
    where ${NO_LATER_MIGRATION} and ${NO_ERASED_LETTER} ${shape & write_columns_js_1.HAS.tombstones ? `and ${NO_TOMBSTONE}` : ''}
      and (select true from queue_contract.jobs where key = change.key) is null and ${conditionAndOrder}
    on conflict (key) do nothing returning key, cohort`;
}
const updateJobs = (shape, source, place) => `
  update queue_contract.jobs job set ${jobValues(shape, false).map((pair) => pair.join(' = '))}
  from ${source} change where job.ctid = ${place}`;
const WRITE_STEPS = `
  insert into queue_contract.steps (job_key, name, open_calls, started_at, finished_at, result)
  select key, step, calls::uuid[], ${time('started')}, ${time('finished')}, step_result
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
    ${CONTENT.map((name) => `${name} = coalesce((letter).${name}, case when has_content is null then stored.${name} end)`)}
  from done where stored.id = (letter).id and letter_was is not null and seen is not null`;
const DELETE_LETTERS = `
  delete from queue_contract.dead_letters
  where id = any (array(select (letter).id from done where seen is null))`;
const insertEvents = (cohort) => `
  insert into queue_contract.audit (consumer, event, cohort, job_key, dead_letter_id, attempt,
    version, bytes, message_id, reason, actor, detail)
  select consumer, event, ${cohort}, coalesce(key, event_key), event_letter, attempt,
    event_version, bytes, message_id, event_reason, actor, detail
  from done where event is not null`;
const NOW = `${(0, sql_js_1.epochMs)('statement_timestamp()')} as now`;
/** `shape` is a sum of members of `HAS`. Nothing is written unless `guard` holds. */
function writeStatement(shape, arrays, guard) {
    const waits = shape & write_columns_js_1.HAS.newJob && !(shape & write_columns_js_1.HAS.letter) ? WAITS_BRIEFLY : 'true';
    return arrays === 'none' && !(shape & write_columns_js_1.HAS.letter)
        ? forOneJob(shape, guard ?? waits)
        : forAnyChanges(shape, arrays, guard ?? waits);
}
/** The server starts each node of a plan anew for each call, and this plan has half as many. */
function forOneJob(shape, guard) {
    const lock = (column, strength) => `select ${column} from queue_contract.jobs
    where ${guard} and key = $key::bytea and revision = $was::integer for ${strength} skip locked`;
    let job = lock('cohort', 'key share');
    if (shape & write_columns_js_1.HAS.newJob)
        job = insertJobs(shape, guard);
    if (shape & write_columns_js_1.HAS.changedJob) {
        job = `${updateJobs(shape, 'held', `(${lock('ctid', 'no key update')})`)} returning cohort`;
    }
    return `with held as not materialized (${filledUp(`(${givenRows(shape, 'none')}) given`, shape)}),
    job as (${job}), done as not materialized (select held.*, cohort from held, job)
    ${shape & write_columns_js_1.HAS.step ? `, steps as (${WRITE_STEPS})` : ''}
    ${shape & write_columns_js_1.HAS.event ? `, events as (${insertEvents('coalesce(cohort, 0)')})` : ''}
    select ${NOW}, '[0]' as done from job`;
}
function forAnyChanges(shape, arrays, guard) {
    const has = (parts) => (shape & parts) !== 0;
    const ifAny = (parts, ...items) => (has(parts) ? items : []);
    const locks = locksOf(shape);
    const cohort = `coalesce(${[...locks.keys()]
        .filter((name) => name !== 'locked')
        .map((name) => `${name}.cohort`)
        .concat('null::bigint')})`;
    const hasJobLock = has(write_columns_js_1.HAS.changedJob | write_columns_js_1.HAS.checkedJob);
    const current = `select given.*, ${cohort} as cohort ${ifAny(write_columns_js_1.HAS.changedJob, ', job.place')}
    from (${givenRows(shape, arrays)}) given
    ${[...locks].map(([name, lock]) => `left join lateral (${lock}) ${name} on true`).join(' ')}
    where ${guard} ${hasJobLock ? `and (was is null or ${cohort} is not null)` : ''}
      ${ifAny(write_columns_js_1.HAS.letter, 'and (letter_was is null or locked.id is not null)')}
    ${sql_js_1.ONE_ROW_EXPECTED}`;
    const isCreated = 'key in (select key from created)';
    const isAdded = [
        'true',
        ...ifAny(write_columns_js_1.HAS.newJob, hasJobLock ? `(was is not null or key is null or ${isCreated})` : `(${isCreated}) is true`),
        ...ifAny(write_columns_js_1.HAS.letter, '(letter_was is not null or (letter).id is null or (letter).id in (table added))'),
    ];
    const newCohort = ifAny(write_columns_js_1.HAS.newJob, 'case when key is not null then (select cohort from created limit 1) end');
    const parts = [
        `current as materialized (${current})`,
        `held as not materialized (${filledUp('current', shape)})`,
        // An insert waits for another's insert of its key, so all insert in one order.
        ...ifAny(write_columns_js_1.HAS.newJob, `created as (${insertJobs(shape, 'was is null and key is not null order by key')})`),
        ...ifAny(write_columns_js_1.HAS.letter, `added as (${INSERT_LETTERS})`),
        `done as ${has(write_columns_js_1.HAS.newJob) ? '' : 'not'} materialized (select * from held where ${isAdded.join(' and ')})`,
        ...ifAny(write_columns_js_1.HAS.changedJob, `jobs as (${updateJobs(shape, 'done', 'change.place')})`),
        ...ifAny(write_columns_js_1.HAS.step, `steps as (${WRITE_STEPS})`),
        ...ifAny(write_columns_js_1.HAS.letter, `letters as (${UPDATE_LETTERS})`, `removed as (${DELETE_LETTERS})`),
        ...ifAny(write_columns_js_1.HAS.event, `events as (${insertEvents(`coalesce(${['cohort', ...newCohort, 0]})`)})`),
    ];
    return `with ${parts.join(',\n')} select ${NOW}, coalesce(json_agg(n), '[]')::text as done from done`;
}
/** By the name under which each is joined. */
function locksOf(shape) {
    const locks = new Map();
    const isMixed = Boolean(shape & write_columns_js_1.HAS.changedJob && shape & (write_columns_js_1.HAS.newJob | write_columns_js_1.HAS.checkedJob));
    // The strongest lock keeps off even a change that only checks the job, and so its event.
    const strength = shape & write_columns_js_1.HAS.forgets ? 'update' : 'no key update';
    const isChanged = isMixed ? 'given.revision is not null and given.was is not null' : 'true';
    if (shape & write_columns_js_1.HAS.changedJob)
        locks.set('job', lockJob(isChanged, strength));
    const isChecked = shape & (write_columns_js_1.HAS.newJob | write_columns_js_1.HAS.changedJob) ? 'given.revision is null' : 'true';
    if (shape & write_columns_js_1.HAS.checkedJob)
        locks.set('checked', lockJob(isChecked, 'key share'));
    if (shape & write_columns_js_1.HAS.letter)
        locks.set('locked', LOCK_LETTER);
    return locks;
}
