// How records are written in Redis. docs/redis.md lists the keys.
//
// A record is its revision, the time of its writing and its JSON, with a line feed between them.
// Only the script knows that time, so a time that is relative to it stays so until it is read.
import type { HistoryEvent } from '../../../store/history.js';
import {
  compact,
  type JobRecord,
  type LetterRecord,
  letterAt,
  type StepRecord,
  stepAt,
  type Time,
  type TrailEvent,
} from '../../../store/stored.js';
import * as first from './layout-1.js';

/** A letter notes each trail that names it, since a correction may give it another key. */
export type WithTrails<Letter> = Letter & { readonly trails?: readonly string[] };

/** The text before and after the time, which the script joins. */
export type Stamped = readonly [before: string, after: string];

const stamped = (revision: number, value: unknown): Stamped => [
  `${revision}\n`,
  `\n${JSON.stringify(value)}`,
];

function opened(text: string) {
  const [revision, at, json] = text.split('\n');
  return { revision: Number(revision), at: Number(at), value: JSON.parse(json) };
}

const packed = (time: Time) => (typeof time === 'number' ? time : [time.afterMs]);

/** Jobs are most of what Redis holds, so theirs is a list without names. */
export function jobText(job: JobRecord<Time>): Stamped {
  const { contract, type, version, contentHashes, subjectHashes, identifiers } = job.message;
  return stamped(job.revision, [
    job.consumer,
    job.state,
    job.token,
    job.attempts,
    job.deferrals,
    job.takeovers,
    [packed(job.createdAt), packed(job.openedAt), packed(job.updatedAt), packed(job.dueAt)],
    [contract, type, version, contentHashes, subjectHashes, identifiers],
    job.reason,
    job.deadLetterId,
    job.result,
  ]);
}

export function toJob(key: string, text: string): JobRecord {
  if (first.isOfLayout(text)) return first.toJob(key, text);
  const { revision, at, value } = opened(text);
  const [consumer, state, token, attempts, deferrals, takeovers, times, message] = value;
  const [contract, type, version, contentHashes, subjectHashes, identifiers] = message;
  const timeAt = (place: number) =>
    Array.isArray(times[place]) ? at + times[place][0] : times[place];
  return {
    key,
    revision,
    consumer,
    state,
    token: token ?? undefined,
    attempts,
    deferrals,
    takeovers,
    createdAt: timeAt(0),
    openedAt: timeAt(1),
    updatedAt: timeAt(2),
    dueAt: timeAt(3),
    reason: value[8] ?? undefined,
    deadLetterId: value[9] ?? undefined,
    result: value[10] ?? undefined,
    message: {
      contract: contract ?? undefined,
      type: type ?? undefined,
      version: version ?? undefined,
      contentHashes,
      subjectHashes,
      identifiers,
    },
  };
}

export const stepText = ({ name, ...step }: StepRecord<Time>): Stamped => stamped(0, step);

export function toStep(name: string, text: string): StepRecord {
  if (first.isOfLayout(text)) return first.toStep(name, text);
  const { at, value } = opened(text);
  return stepAt({ ...value, name }, at);
}

/** `createdAt` comes first, where the search by time finds it without parsing. */
export function letterText({
  revision,
  createdAt,
  ...rest
}: WithTrails<LetterRecord<Time>>): Stamped {
  return stamped(revision, { createdAt, ...rest });
}

export function toLetter(text: string): WithTrails<LetterRecord> {
  if (first.isOfLayout(text)) return first.toLetter(text);
  const { revision, at, value } = opened(text);
  return letterAt({ ...value, revision }, at);
}

/** In place of a revision it has its letter's id. What erasure removes is on a last line of its own. */
export function eventText(told: TrailEvent): Stamped {
  const { event, attempt, reason, delayMs, error, paths, version, bytes, actor } = told;
  const { messageId, step, resolvedAs } = told;
  const facts = JSON.stringify({
    event,
    attempt,
    reason,
    delayMs,
    error,
    paths,
    version,
    bytes,
    actor,
  });
  const personal =
    (messageId ?? step) === undefined ? '' : JSON.stringify({ messageId, step, resolvedAs });
  return [`${told.deadLetterId ?? ''}\n`, `\n${facts}\n${personal}`];
}

export function toEvent(text: string): HistoryEvent {
  if (first.isOfLayout(text)) return first.toEvent(text);
  const [letterId, at, facts, personal] = text.split('\n');
  const told = { ...JSON.parse(facts), ...JSON.parse(personal || '{}') };
  return compact({ at: new Date(Number(at)), ...told, deadLetterId: letterId || undefined });
}
