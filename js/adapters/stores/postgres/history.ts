import type { HistoryEvent, StoredHistory } from '../../../store/history.js';
import { isOfJob } from './audit.js';
import type { Query } from './database.js';
import { hasSubject } from './sql.js';
import { IS_UNCERTAIN } from './steps.js';

const eventsWhere = (condition: string) => `array(
  select json_build_object('at', at, 'event', event, 'attempt', attempt, 'version', version,
    'bytes', bytes, 'messageId', message_id, 'reason', reason, 'actor', actor,
    'deadLetterId', dead_letter_id::text, 'detail', detail)
  from queue_contract.audit where ${condition} order by position)`;

/** One statement, so that state, steps and events are of one moment. */
const historyOf = (keys: string) => `
  select json_strip_nulls(json_build_object(
    'consumer', coalesce(job.consumer, letter.consumer),
    'jobKey', encode(wanted.key, 'hex'),
    'identifiers', case when job.key is null then letter.identifiers else job.identifiers end,
    'state', coalesce(job.state, case when letter.state = 'erased' then 'erased' else 'dead-lettered' end),
    'reason', coalesce(job.reason, letter.reason),
    'version', coalesce(job.version, letter.version),
    'attempts', coalesce(job.attempts, 0),
    'dueAt', case when job.state in ('running', 'waiting') then job.due_at end,
    'deadLetterId', coalesce(job.dead_letter_id, letter.id)::text,
    'steps', array(
      select json_build_object('name', name, 'startedAt', started_at, 'finishedAt', finished_at,
        'state', case when finished_at is not null then 'done'
          when ${IS_UNCERTAIN} then 'uncertain' else 'not-performed' end)
      from queue_contract.steps step where job_key = wanted.key order by started_at, name),
    'events', ${eventsWhere(isOfJob('wanted.key', 'job.cohort'))}
  ))::text as history
  from (${keys}) wanted (key)
  left join queue_contract.jobs job on job.key = wanted.key
  left join lateral (
    select * from queue_contract.dead_letters where job_key = wanted.key and job.key is null
    order by last_seen_at desc limit 1
  ) letter on true
  where job.key is not null or letter.id is not null
  order by coalesce(job.created_at,
    (select min(created_at) from queue_contract.dead_letters where job_key = wanted.key))`;

const OF_JOB = historyOf('select $key::bytea');
const OF_SUBJECT = historyOf(`
  select key from (
    select key, created_at from queue_contract.jobs job
    where ${hasSubject('job', '$subjectHash::bytea')}
    union all
    select job_key, coalesce(job.created_at, letter.created_at)
    from queue_contract.dead_letters letter left join queue_contract.jobs job on key = job_key
    where job_key is not null and ${hasSubject('letter', '$subjectHash::bytea')}
  ) found group by key order by min(created_at) desc limit $limit::integer`);

const OF_LETTER = `
  select json_strip_nulls(to_json(${eventsWhere('dead_letter_id = $id::text::bigint')}))::text as events`;

export async function history(query: Query, key: Buffer): Promise<StoredHistory | undefined> {
  const [row] = await query<{ history: string }>(OF_JOB, { key });
  return row && parseHistory(row.history);
}

export async function subjectHistory(
  query: Query,
  subjectHash: Buffer,
  limit: number | undefined,
): Promise<StoredHistory[]> {
  const rows = await query<{ history: string }>(OF_SUBJECT, { subjectHash, limit });
  return rows.map((row) => parseHistory(row.history));
}

export async function letterEvents(query: Query, id: string): Promise<HistoryEvent[]> {
  const [{ events }] = await query<{ events: string }>(OF_LETTER, { id });
  return parseWithDates(events).map(toEvent);
}

function parseHistory(text: string): StoredHistory {
  const job = parseWithDates(text);
  const identifiers = JSON.parse(job.identifiers ?? '{}');
  return { ...job, identifiers, events: job.events.map(toEvent) };
}

function parseWithDates(text: string) {
  return JSON.parse(text, (name, value) =>
    name === 'at' || name.endsWith('At') ? new Date(value) : value,
  );
}

function toEvent({ detail = '{}', ...event }): HistoryEvent {
  return { ...event, ...JSON.parse(detail) };
}
