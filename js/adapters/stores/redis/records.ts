// How records are written in Redis. docs/redis.md lists the keys.
//
// A record is the time of its writing, its revision and its JSON, with a line feed between them. The
// script puts the time in front, so a time that is relative to it stays so until it is read.
import type { HistoryEvent } from '../../../store/audit.js';
import {
  compact,
  type JobRecord,
  type LetterRecord,
  letterAt,
  type MessageRecord,
  type StepRecord,
  stepAt,
  type Time,
  type TrailEvent,
} from '../../../store/stored.js';
import * as first from './layout-1.js';

/** A letter notes each trail that names it, since a correction may give it another key. */
export type WithTrails<Letter> = Letter & { readonly trails?: readonly string[] };

const asRecord = (revision: number, value: unknown) => `\n${revision}\n${JSON.stringify(value)}`;

function opened(text: string) {
  const [at, revision, json] = text.split('\n');
  return { revision: Number(revision), at: Number(at), value: JSON.parse(json) };
}

// The next two are written for every job, and JSON.stringify takes several times as long.
const json = (value: unknown) => (value === undefined ? 'null' : JSON.stringify(value));
const word = (text: string | undefined) => (text === undefined ? 'null' : `"${text}"`);
const words = (list: readonly string[]) =>
  list.length === 0 ? '[]' : `["${list.length === 1 ? list[0] : list.join('","')}"]`;
const packed = (time: Time) => (typeof time === 'number' ? time : `[${time.afterMs}]`);

const TEXT = Symbol('text');

/** It is kept with the message, which most changes of a job leave as it is. */
function messageText(
  message: MessageRecord & { [TEXT]?: { of: MessageRecord; text: string } },
): string {
  if (message[TEXT]?.of === message) return message[TEXT].text;
  const { contract, type, version = null, contentHashes, subjectHashes, identifiers } = message;
  const hashes = `${words(contentHashes)},${words(subjectHashes)}`;
  const origin = message.origin === undefined ? '' : `,"${message.origin}"`;
  const text = `[${json(contract)},${json(type)},${version},${hashes},${json(identifiers)}${origin}]`;
  message[TEXT] = { of: message, text };
  return text;
}

/** Jobs are most of what Redis holds, so theirs is a list without names. */
export function jobText(job: JobRecord<Time>): string {
  const counts = `${job.attempts},${job.deferrals},${job.takeovers}`;
  const times = `[${packed(job.createdAt)},${packed(job.openedAt)},${packed(job.updatedAt)},${packed(job.dueAt)}]`;
  const start = `${json(job.consumer)},"${job.state}",${word(job.token)},${counts},${times}`;
  const end = `${json(job.reason)},${word(job.deadLetterId)},${json(job.result)}`;
  return `\n${job.revision}\n[${start},${messageText(job.message)},${end}]`;
}

export function toJob(key: string, text: string): JobRecord {
  if (first.isOfLayout(text)) return first.toJob(key, text);
  const { revision, at, value } = opened(text);
  const [consumer, state, token, attempts, deferrals, takeovers, times, message] = value;
  const [contract, type, version, contentHashes, subjectHashes, identifiers, origin] = message;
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
      origin,
      subjectHashes,
      identifiers,
    },
  };
}

export const stepText = ({ name, ...step }: StepRecord<Time>): string => asRecord(0, step);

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
}: WithTrails<LetterRecord<Time>>): string {
  return asRecord(revision, { createdAt, ...rest });
}

export function toLetter(text: string): WithTrails<LetterRecord> {
  if (first.isOfLayout(text)) return first.toLetter(text);
  const { revision, at, value } = opened(text);
  return letterAt({ ...value, revision }, at);
}

/** In place of a revision it has its letter's id. What erasure removes is on a last line of its own. */
export function eventText(told: TrailEvent): string {
  const { event, attempt, reason, delayMs, error, paths, version, bytes, actor } = told;
  const { messageId, step, resolvedAs } = told;
  const hasDetails = (reason ?? delayMs ?? error ?? paths ?? actor) !== undefined;
  const details = hasDetails ? `,${JSON.stringify({ reason, delayMs, error, paths, actor })}` : '';
  const facts = `["${event}",${attempt ?? null},${version ?? null},${bytes ?? null}${details}]`;
  const personal =
    (messageId ?? step) === undefined ? '' : JSON.stringify({ messageId, step, resolvedAs });
  return `\n${told.deadLetterId ?? ''}\n${facts}\n${personal}`;
}

export function toEvent(text: string): HistoryEvent {
  if (first.isOfLayout(text)) return first.toEvent(text);
  const [at, letterId, facts, personal] = text.split('\n');
  const [event, attempt, version, bytes, details] = JSON.parse(
    facts,
    (_, value) => value ?? undefined,
  );
  const told = { event, attempt, version, bytes, ...details, ...JSON.parse(personal || '{}') };
  return compact({ at: new Date(Number(at)), ...told, deadLetterId: letterId || undefined });
}
