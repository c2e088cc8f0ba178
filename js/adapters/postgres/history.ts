import type { AuditRecord } from '../../consumer/audit.js';
import { jobKey, stepKey } from '../../consumer/keys.js';
import { checkName } from '../../consumer/options.js';
import type { Identifiers } from '../../telemetry/audit.js';
import type { Query } from './database.js';
import { IS_UNCERTAIN } from './steps.js';
import { hashOfSubject, type Subject } from './subject.js';

/** This list may gain members. */
export const JOB_STATES = ['running', 'waiting', 'completed', 'dead-lettered', 'erased'] as const;
export type JobState = (typeof JOB_STATES)[number];

/** A job by the values of its idempotency key, in the contract's order, or by its hashed key. */
export type JobSelector =
  { readonly consumer: string; readonly key: readonly unknown[] } | { readonly jobKey: string };

export interface HistoryEvent
  extends Omit<AuditRecord, 'consumer' | 'event' | 'jobKey' | 'identifiers' | 'bytes'> {
  readonly event: AuditRecord['event'] | 'redriven' | 'discarded' | 'resolved' | 'erased';
  readonly bytes?: number;
  readonly step?: string;
  readonly resolvedAs?: 'sent' | 'not-sent';
}

export interface StepHistory {
  readonly name: string;
  /** The idempotency key that its function was given: what to ask the provider about. */
  readonly key: string;
  /** A step whose call is under way is `uncertain` too. */
  readonly state: 'done' | 'uncertain' | 'not-performed';
  readonly startedAt: Date;
  readonly finishedAt?: Date;
}

export interface JobHistory {
  readonly consumer: string;
  readonly jobKey: string;
  readonly identifiers: Identifiers;
  /** A message that was refused before any claim counts as `dead-lettered`. */
  readonly state: JobState;
  readonly reason?: string;
  readonly version?: number;
  /** Spent since the first claim, or the last redrive. */
  readonly attempts: number;
  /** When its lease ends, or its next attempt may start. */
  readonly dueAt?: Date;
  readonly deadLetterId?: string;
  readonly steps: readonly StepHistory[];
  readonly events: readonly HistoryEvent[];
}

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
    'events', array(
      select json_build_object('at', at, 'event', event, 'attempt', attempt, 'version', version,
        'bytes', bytes, 'messageId', message_id, 'reason', reason,
        'deadLetterId', dead_letter_id::text, 'detail', detail)
      from queue_contract.audit where job_key = wanted.key order by position)
  ))::text as history
  from (${keys}) wanted (key)
  left join queue_contract.jobs job on job.key = wanted.key
  left join lateral (
    select * from queue_contract.dead_letters where job_key = wanted.key and job.key is null
    order by last_seen_at desc limit 1
  ) letter on true
  where job.key is not null or letter.id is not null
  order by coalesce(job.created_at, letter.created_at)`;

const OF_JOB = historyOf('select $key::bytea');
const OF_SUBJECT = historyOf(`
  select key from queue_contract.jobs where subject_hash = $subjectHash
  union select job_key from queue_contract.dead_letters where subject_hash = $subjectHash`);

export async function history(query: Query, job: JobSelector): Promise<JobHistory | undefined> {
  const [row] = await query<{ history: string }>(OF_JOB, { key: keyOf(job) });
  return row && parseHistory(row.history);
}

export async function subjectHistory(query: Query, subject: Subject): Promise<JobHistory[]> {
  const rows = await query<{ history: string }>(OF_SUBJECT, {
    subjectHash: hashOfSubject(subject),
  });
  return rows.map((row) => parseHistory(row.history));
}

function keyOf(job: JobSelector): Buffer {
  if ('jobKey' in job) {
    if (/^[0-9a-f]{64}$/i.test(job.jobKey)) return Buffer.from(job.jobKey, 'hex');
    throw new TypeError('jobKey must be 64 hexadecimal digits.');
  }
  checkName(job.consumer, 'consumer');
  if (Array.isArray(job.key)) return jobKey(job.consumer, job.key);
  throw new TypeError("key must list the values of the contract's idempotencyKey, in its order.");
}

function parseHistory(text: string): JobHistory {
  const job = JSON.parse(text, (name, value) =>
    name === 'at' || name.endsWith('At') ? new Date(value) : value,
  );
  const key = Buffer.from(job.jobKey, 'hex');
  return {
    ...job,
    identifiers: JSON.parse(job.identifiers ?? '{}'),
    steps: job.steps.map((step: StepHistory) => ({ ...step, key: stepKey(key, step.name) })),
    events: job.events.map(({ detail = '{}', ...event }) => ({ ...event, ...JSON.parse(detail) })),
  };
}
