// How records are encoded in Redis. docs/guides/redis.md lists the keys.
//
// A record has three lines: the time of its writing, its revision and its JSON. The script adds the
// first line. A time that is relative to the writing is stored that way, and is resolved when the
// record is read.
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
import * as layout1 from './layout-1.js';

/**
 * A letter lists each audit trail that mentions it, because a correction may give it another job
 * key.
 */
export type WithTrails<Letter> = Letter & { readonly trails?: readonly string[] };

const asRecord = (revision: number, value: unknown) => `\n${revision}\n${JSON.stringify(value)}`;

function parseRecord(text: string) {
  const [at, revision, json] = text.split('\n');
  return { revision: Number(revision), at: Number(at), value: JSON.parse(json) };
}

// Jobs and events are written for every delivery, so their JSON is built by hand. `JSON.stringify`
// takes several times as long.
const json = (value: unknown) => (value === undefined ? 'null' : JSON.stringify(value));
const quoted = (text: string | undefined) => (text === undefined ? 'null' : `"${text}"`);
const quotedList = (list: readonly string[]) =>
  list.length === 0 ? '[]' : `["${list.length === 1 ? list[0] : list.join('","')}"]`;
const timeText = (time: Time) => (typeof time === 'number' ? time : `[${time.afterMs}]`);

const TEXT = Symbol('text');

/** The text is cached on the message object, which most changes to a job leave as it is. */
function messageText(
  message: MessageRecord & { [TEXT]?: { of: MessageRecord; text: string } },
): string {
  if (message[TEXT]?.of === message) return message[TEXT].text;
  const { contract, type, version = null, contentHashes, subjectHashes, identifiers } = message;
  const hashes = `${quotedList(contentHashes)},${quotedList(subjectHashes)}`;
  const origin = message.origin === undefined ? '' : `,"${message.origin}"`;
  const text = `[${json(contract)},${json(type)},${version},${hashes},${json(identifiers)}${origin}]`;
  message[TEXT] = { of: message, text };
  return text;
}

/** Jobs are most of what Redis holds, so a job is stored as an array, without member names. */
export function jobText(job: JobRecord<Time>): string {
  const counts = `${job.attempts},${job.deferrals},${job.takeovers}`;
  const times = `[${timeText(job.createdAt)},${timeText(job.openedAt)},${timeText(job.updatedAt)},${timeText(job.dueAt)}]`;
  const start = `${json(job.consumer)},"${job.state}",${quoted(job.token)},${counts},${times}`;
  const end = `${json(job.reason)},${quoted(job.deadLetterId)},${json(job.result)}`;
  return `\n${job.revision}\n[${start},${messageText(job.message)},${end}]`;
}

export function toJob(key: string, text: string): JobRecord {
  if (layout1.isOfLayout(text)) return layout1.toJob(key, text);
  const { revision, at, value } = parseRecord(text);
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
  if (layout1.isOfLayout(text)) return layout1.toStep(name, text);
  const { at, value } = parseRecord(text);
  return stepAt({ ...value, name }, at);
}

/** `createdAt` comes first, so that the search by time can find it without parsing the JSON. */
export function letterText({
  revision,
  createdAt,
  ...rest
}: WithTrails<LetterRecord<Time>>): string {
  return asRecord(revision, { createdAt, ...rest });
}

export function toLetter(text: string): WithTrails<LetterRecord> {
  if (layout1.isOfLayout(text)) return layout1.toLetter(text);
  const { revision, at, value } = parseRecord(text);
  return letterAt({ ...value, revision }, at);
}

/**
 * An event's second line is its dead letter's id rather than a revision. The personal data is on a
 * last line of its own, which erasure cuts off.
 */
export function eventText(trailEvent: TrailEvent): string {
  const { event, attempt, reason, delayMs, error, paths, version, bytes, actor } = trailEvent;
  const { messageId, step, resolvedAs } = trailEvent;
  const hasDetails = (reason ?? delayMs ?? error ?? paths ?? actor) !== undefined;
  const details = hasDetails ? `,${JSON.stringify({ reason, delayMs, error, paths, actor })}` : '';
  const facts = `["${event}",${attempt ?? null},${version ?? null},${bytes ?? null}${details}]`;
  const personal =
    (messageId ?? step) === undefined ? '' : JSON.stringify({ messageId, step, resolvedAs });
  return `\n${trailEvent.deadLetterId ?? ''}\n${facts}\n${personal}`;
}

export function toEvent(text: string): HistoryEvent {
  if (layout1.isOfLayout(text)) return layout1.toEvent(text);
  const [at, letterId, facts, personal] = text.split('\n');
  const [event, attempt, version, bytes, details] = JSON.parse(
    facts,
    (_, value) => value ?? undefined,
  );
  const members = { event, attempt, version, bytes, ...details, ...JSON.parse(personal || '{}') };
  return compact({ at: new Date(Number(at)), ...members, deadLetterId: letterId || undefined });
}
