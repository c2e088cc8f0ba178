// The jobs, dead letters and events that an operator asks for.
import type { StoreAdapter } from '../../../store/adapter.js';
import { CAUSE_MEMBERS, type StoredGroup } from '../../../store/cause.js';
import type { Selection } from '../../../store/dead-letter-filter.js';
import { spellingsAsIdentifier } from '../../../store/search.js';
import type { Database } from './database.js';
import {
  EVENT_COLUMNS,
  JOB_COLUMNS,
  LETTER_COLUMNS,
  type Row,
  toEvent,
  toJob,
  toLetter,
} from './rows.js';
import type { Query } from './sql.js';
import { base64, byteArray, bytea, epochMs, isAmong, withoutNul } from './sql.js';
import { type Bounds, UNFINISHED_JOBS } from './unfinished.js';

/**
 * The condition that an event belongs to a job, written so that it uses the index
 * `audit_by_cohort`. An event that was written without its job has cohort 0.
 */
export function isOfJob(key: string, cohort: string): string {
  return `audit.job_key = ${key} and audit.cohort = any (array[0, ${cohort}])`;
}

const HAS_SUBJECT = `(subject_hash = $subjectHash::text::bytea
  or other_subjects @> array[$subjectHash::text::bytea])`;
const at = (parameter: string) => `to_timestamp(${parameter}::float8 / 1000)`;

const JOBS_OF_SUBJECT = `select ${JOB_COLUMNS} from queue_contract.jobs job
  where ${HAS_SUBJECT} order by created_at desc limit $limit::integer`;
/** The next page starts at `created`, which as a float would be rounded by `extra_float_digits`. */
const OLDEST_JOBS = `
  select ${JOB_COLUMNS}, (date_part('epoch', created_at) * 1000000)::bigint as "createdMicros"
  from queue_contract.jobs job
  where created_at between ${at('$from')} and ${at('$createdUntil')}
    and (created_at, job.key) > (${at('$from')}, $key::text::bytea)
  order by created_at, job.key limit $limit::integer`;

const WAITING_JOBS = `select ${JOB_COLUMNS} from ${UNFINISHED_JOBS} job
  where consumer = $waitingOf::text and state = 'waiting' order by due_at, job.key limit $limit::integer`;

const MENTIONS = `
  with newest as materialized (
    select key, cohort, created_at, identifiers from queue_contract.jobs
    order by created_at desc limit $most::integer)
  select encode(key, 'hex') as key from newest
  where exists (select from unnest($spellings::text[]) spelling where strpos(identifiers, spelling) > 0)
    or (select true from queue_contract.audit where audit.cohort = newest.cohort
      and job_key = newest.key and message_id = $text::text limit 1)
  order by created_at desc`;

const CAUSE = {
  consumer: 'consumer',
  reason: 'reason',
  path: 'path',
  version: 'version',
  type: 'type',
  errorName: 'error_name',
  errorCode: 'error_code',
  httpStatus: 'http_status',
  router: 'router',
};

const CONDITIONS = {
  ids: isAmong('id', '$ids::text[]::bigint[]'),
  throughId: 'id <= $throughId::text::bigint',
  jobKeys: isAmong('job_key', '$jobKeys::text::bytea[]'),
  subjectHash: HAS_SUBJECT,
  isOwnerless: "subject_hash is null and state <> 'erased'",
  uncertain: 'is_uncertain = $uncertain::boolean',
  since: `created_at >= ${at('$since')}`,
  until: `created_at < ${at('$until')}`,
  seenUntil: `last_seen_at <= ${at('$seenUntil')}`,
};

function whereClauseOf(selection: Selection): { where: string; parameters: object } {
  const { jobKeys, subjectHash } = selection;
  const parameters: Record<string, unknown> = {
    ...selection,
    jobKeys: jobKeys && byteArray(jobKeys),
    subjectHash: bytea(subjectHash),
  };
  const conditions = Object.entries(CONDITIONS).flatMap(([name, sql]) =>
    parameters[name] === undefined ? [] : sql,
  );
  const causeConditions = CAUSE_MEMBERS.flatMap((name) => {
    const wanted = selection[name];
    if (wanted === undefined) return [];
    parameters[name] = withoutNul(wanted?.toString());
    if (name === 'consumer') return '$consumer::text in (consumer, router)';
    return `${CAUSE[name]}::text ${wanted === null ? 'is null' : `= $${name}::text`}`;
  });
  // `coalesce` hides these conditions from the planner. If it saw them one by one, it would expect
  // a single row, and would sort every matching letter to return one page.
  if (causeConditions.length > 0)
    conditions.push(`coalesce(${causeConditions.join(' and ')}, false)`);
  return { where: conditions.join(' and ') || 'true', parameters };
}

const groups = (where: string) => `
  select ${Object.entries(CAUSE).map(([name, column]) => `${column} as "${name}"`)},
    count(*), max(id)::text as "lastId",
    ${epochMs('min(created_at)')} as "oldestAt", ${epochMs('max(created_at)')} as "newestAt",
    ${epochMs('max(last_seen_at)')} as "lastSeenAt"
  from queue_contract.dead_letters where state = 'open' and ${where} group by ${Object.values(CAUSE)}`;

const openIds = (where: string) => `
  select string_agg(id::text, ',') as ids from queue_contract.dead_letters where state = 'open' and ${where}`;

const letters = (where: string, isNewestFirst: boolean) => `
  select ${LETTER_COLUMNS} from queue_contract.dead_letters
  where $state::text in (state, 'any') and ${where}
    and ($after::text is null or id ${isNewestFirst ? '<' : '>'} $after::text::bigint)
  order by id ${isNewestFirst ? 'desc' : ''} limit $limit`;

const CONTENTS = `
  select ${base64('body')} as body, ${base64('corrected_body')} as corrected, error_message, stack
  from unnest($ids::text[]::bigint[]) with ordinality given (id, n)
  left join queue_contract.dead_letters using (id) order by n`;

const events = (condition: string) =>
  `select ${EVENT_COLUMNS} from queue_contract.audit where ${condition} order by position`;
const EVENTS_OF_LETTER = events('dead_letter_id = $id::text::bigint');
const EVENTS_OF_JOB = events(
  isOfJob(
    '$key::text::bytea',
    '(select cohort from queue_contract.jobs where key = $key::text::bytea)',
  ),
);

async function rowsOf(query: Query, sql: string, parameters: object): Promise<Row[]> {
  const rows = await query<Row>(
    `select to_json(found)::text as found from (${sql}) found`,
    parameters,
  );
  return rows.map(({ found }) => JSON.parse(found));
}

type Lists =
  | 'findJobs'
  | 'findMentions'
  | 'findLetters'
  | 'findLetterIds'
  | 'groupLetters'
  | 'readContents'
  | 'readTrail';

export function lists(
  { query, maintenance }: Database,
  boundsOf: () => Promise<Bounds>,
): Pick<StoreAdapter, Lists> {
  return {
    async findJobs(wanted) {
      if ('waitingOf' in wanted) {
        const parameters = { ...wanted, ...(await boundsOf()) };
        return (await rowsOf(maintenance, WAITING_JOBS, parameters)).map(toJob);
      }
      if ('subjectHash' in wanted) {
        const parameters = { ...wanted, subjectHash: bytea(wanted.subjectHash) };
        return (await rowsOf(maintenance, JOBS_OF_SUBJECT, parameters)).map(toJob);
      }
      const { createdAt: from = 0, key = '' } = wanted.after ?? {};
      const rows = await rowsOf(maintenance, OLDEST_JOBS, { ...wanted, from, key: bytea(key) });
      return rows.map((row) => toJob({ ...row, created: row.createdMicros / 1000 }));
    },
    async findLetters(selection, page) {
      const { where, parameters } = whereClauseOf(selection);
      const sql = letters(where, page.isNewestFirst);
      // PostgreSQL has no infinite integer, and takes a null limit as no limit.
      const limit = page.limit === Infinity ? null : page.limit;
      return (await rowsOf(maintenance, sql, { ...parameters, ...page, limit })).map(toLetter);
    },
    async findMentions(text, most) {
      const parameters = { text: withoutNul(text), spellings: spellingsAsIdentifier(text), most };
      return (await maintenance<Row>(MENTIONS, parameters)).map(({ key }) => key);
    },
    async findLetterIds(selection) {
      const { where, parameters } = whereClauseOf(selection);
      const [{ ids }] = await maintenance<Row>(openIds(where), parameters);
      return ids?.split(',') ?? [];
    },
    async groupLetters(selection) {
      const { where, parameters } = whereClauseOf(selection);
      return (await rowsOf(maintenance, groups(where), parameters)).map(
        ({ oldestAt, newestAt, lastSeenAt, ...rest }) =>
          ({
            ...rest,
            oldestAt: new Date(oldestAt),
            newestAt: new Date(newestAt),
            lastSeenAt: new Date(lastSeenAt),
          }) as StoredGroup,
      );
    },
    async readContents(ids) {
      const bytesOf = (text: string | null) =>
        text === null ? undefined : Buffer.from(text, 'base64');
      return (await query<Row>(CONTENTS, { ids })).map((row) => ({
        body: bytesOf(row.body),
        correctedBody: bytesOf(row.corrected),
        errorMessage: row.error_message ?? undefined,
        stack: row.stack ?? undefined,
      }));
    },
    async readTrail(of) {
      const rows = await ('id' in of
        ? rowsOf(query, EVENTS_OF_LETTER, of)
        : rowsOf(query, EVENTS_OF_JOB, { key: bytea(of.jobKey) }));
      return rows.map(toEvent);
    },
  };
}
