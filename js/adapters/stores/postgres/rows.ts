// The columns that are selected from each table, and the conversion of their rows to records.
import type { HistoryEvent } from '../../../store/audit.js';
import {
  compact,
  type JobRecord,
  type LetterRecord,
  type StepRecord,
} from '../../../store/stored.js';
import { epochMs } from './sql.js';

const hex = (column: string) => `encode(${column}, 'hex')`;
const SUBJECTS = `${hex('subject_hash')} as subject, case when other_subjects is not null
  then array(select ${hex('other')} from unnest(other_subjects) other) end as others`;

/** A job's columns, except for `result`, which may be large. */
export const JOB_COLUMNS = `
  ${hex('key')} as key, revision, consumer, state, lease_token as token, attempts, deferrals, takeovers,
  ${epochMs('created_at')} as created, ${epochMs('opened_at')} as opened,
  ${epochMs('updated_at')} as updated, ${epochMs('due_at')} as due,
  reason, dead_letter_id::text as letter, contract, type, version, identifiers,
  ${hex('content_hash')} as content, ${hex('comparable_hash')} as comparable,
  ${hex('origin')} as origin, ${SUBJECTS}`;

export const RESULT_COLUMN = "convert_from(result, 'UTF8') as result";

export const STEP_COLUMNS = `name, open_calls as calls,
  ${epochMs('started_at')} as started, ${epochMs('finished_at')} as finished, ${RESULT_COLUMN}`;

export const LETTER_COLUMNS = `
  id::text as "letterId", revision, consumer, ${hex('body_hash')} as hash, reason, state, deliveries,
  ${epochMs('created_at')} as created, ${epochMs('last_seen_at')} as seen, ${hex('job_key')} as key,
  version, bytes, diagnosis, is_uncertain as uncertain, corrected_body is not null as corrected,
  identifiers, message_id as "messageId", type, router, resend, ${SUBJECTS}`;

export const EVENT_COLUMNS = `
  ${epochMs('at')} as at, event, attempt, version, bytes, message_id as "messageId", reason, actor,
  dead_letter_id::text as "deadLetterId", detail`;

/** A row, as parsed from JSON. */
// biome-ignore lint/suspicious/noExplicitAny: The functions below are what gives a row its type.
export type Row = Record<string, any>;

const subjectsOf = ({ subject, others }: Row): string[] => [subject ?? [], others ?? []].flat();

export function toJob(row: Row): JobRecord {
  return {
    key: row.key,
    revision: row.revision,
    consumer: row.consumer,
    state: row.state,
    token: row.token ?? undefined,
    attempts: row.attempts,
    deferrals: row.deferrals,
    takeovers: row.takeovers,
    createdAt: row.created,
    openedAt: row.opened,
    updatedAt: row.updated,
    dueAt: row.due,
    reason: row.reason ?? undefined,
    deadLetterId: row.letter ?? undefined,
    result: row.result ?? undefined,
    message: {
      contract: row.contract ?? undefined,
      type: row.type ?? undefined,
      version: row.version ?? undefined,
      contentHashes: [row.content, row.comparable].filter((hash) => hash !== null),
      origin: row.origin ?? undefined,
      subjectHashes: subjectsOf(row),
      identifiers: JSON.parse(row.identifiers ?? '{}'),
    },
  };
}

export function toStep({ name, calls, started, finished, result }: Row): StepRecord {
  return {
    name,
    openCalls: calls,
    startedAt: started,
    finishedAt: finished ?? undefined,
    result: result ?? undefined,
  };
}

export function toLetter(row: Row): LetterRecord {
  const { revision, consumer, hash, reason, state, deliveries, bytes } = row;
  const { error, issues = [], hint } = JSON.parse(row.diagnosis);
  return {
    ...{ id: row.letterId, revision, consumer, hash, reason, state, deliveries, bytes },
    ...{ error, issues, hint, createdAt: row.created, lastSeenAt: row.seen },
    jobKey: row.key ?? undefined,
    version: row.version ?? undefined,
    isUncertain: row.uncertain,
    isCorrected: row.corrected,
    isOwnerless: row.subject === null && state !== 'erased',
    subjectHashes: subjectsOf(row),
    identifiers: JSON.parse(row.identifiers ?? '{}'),
    messageId: row.messageId ?? undefined,
    type: row.type ?? undefined,
    router: row.router ?? undefined,
    resend: row.resend === null ? undefined : JSON.parse(row.resend),
  };
}

export function toEvent({ at, detail, ...columns }: Row): HistoryEvent {
  const given = Object.entries(columns).filter(([, value]) => value !== null);
  return compact({ at: new Date(at), ...Object.fromEntries(given), ...JSON.parse(detail ?? '{}') });
}
