// What the rules are given, what they return, and the pieces that they share.
import type { Change, Found, Wanted } from '../adapter.js';
import { asLabel, auditEntryOf } from '../audit.js';
import type { ConsumerCommand, Lease, LetterAddresses, MessageFacts } from '../commands.js';
import { tombstoneOf } from '../keys.js';
import type { StoredResult } from '../results.js';
import {
  type JobRecord,
  type LetterRecord,
  type MessageRecord,
  NOW,
  type StepRecord,
  type Time,
  type TrailEvent,
} from '../stored.js';

/**
 * What is known of the records. Without `now` it is only remembered, which is safe: a change is
 * written only if its records are still so, and an answer without a change is asked for anew.
 */
export interface Known extends Omit<Found, 'now' | 'steps'> {
  /** What has been asked for, so that a record that is absent differs from one that is not read. */
  readonly wanted: Wanted;
  readonly now?: number | undefined;
  /** Then a claim writes its job without a look, which is all that a new one needs. */
  readonly isLikelyNew?: boolean;
  readonly steps?: ReadonlyMap<string, StepRecord> | undefined;
}

export type Decision<Answer> =
  /** The rule cannot decide until this has been read. */
  | { readonly needs: Wanted }
  | {
      readonly answer: Answer;
      /** The answer holds only if this is written. */
      readonly change?: Change | undefined;
      /** The answer instead, if another transaction holds the record. Otherwise it is waited for. */
      readonly ifLocked?: Answer;
      /** What to read, beside what has been, if the change is refused. */
      readonly ifRefused?: Wanted;
    };

export const NOTHING_KNOWN: Known = { wanted: {} };

/** Undefined if all of `wanted` has been read. */
export function lacks(known: Known, wanted: Wanted): { needs: Wanted } | undefined {
  const isRead = ([part, value]: [string, unknown]) => {
    const asked = known.wanted[part as keyof Wanted];
    return !value || (typeof value === 'string' ? asked === value : Boolean(asked));
  };
  return Object.entries(wanted).every(isRead) ? undefined : { needs: wanted };
}

/** The same for one job, and quick where that is at hand. */
export function lacksJob(known: Known, key: string, steps = false) {
  return known.job && (known.steps || !steps) ? undefined : lacks(known, { key, steps });
}

/** The job of this lease, unless another token has taken its place. */
export function jobUnder({ job }: Known, { token }: Lease): JobRecord | undefined {
  return job?.token === token ? job : undefined;
}

export function revise(job: JobRecord, changes: Partial<JobRecord<Time>>) {
  return { before: job, after: Object.assign({ ...job, updatedAt: NOW }, changes) };
}

/** Writes nothing new. A store commits it all the same, and so everything that was read before. */
export function confirm(job: JobRecord): Change {
  return { job: { before: job } };
}

export const NO_MESSAGE: MessageRecord = { contentHashes: [], subjectHashes: [], identifiers: {} };

/** It keeps a later copy of the message from running. */
export function erasedJob(key: string, consumer: string, version?: number): JobRecord<Time> {
  const counts = { revision: 0, attempts: 0, deferrals: 0, takeovers: 0 };
  const times = { createdAt: NOW, openedAt: NOW, updatedAt: NOW, dueAt: NOW };
  return {
    key,
    consumer,
    state: 'erased',
    ...counts,
    ...times,
    message: { ...NO_MESSAGE, version },
  };
}

/** A conflicting message has a job's key, but is not that job's letter. */
export function jobOfLetter({ job }: Known, letter: LetterRecord): JobRecord | undefined {
  return job?.deadLetterId === letter.id && job.key === letter.jobKey ? job : undefined;
}

export function eventOf(command: ConsumerCommand, jobKey: string | undefined): TrailEvent {
  const { consumer, version, bytes, messageId } = command.message;
  const { event, attempt, reason, delayMs, error, paths } = auditEntryOf(command);
  return {
    consumer,
    jobKey,
    event,
    attempt,
    reason,
    delayMs,
    error,
    paths,
    version,
    bytes,
    messageId: asLabel(messageId),
  };
}

/** What would show that a message has been erased. */
export function signsOfErasure(message: MessageFacts, lettersAt: LetterAddresses) {
  const isDated = message.publishedAt !== undefined && message.subjectHashes.length > 0;
  const tombstones = isDated ? message.subjectHashes.map(tombstoneOf) : undefined;
  return { lettersAt, tombstones };
}

/** Whether the message was published before its subject was erased. */
export function predatesErasure({ erasedAt }: Known, { publishedAt }: MessageFacts): boolean {
  return erasedAt !== undefined && publishedAt !== undefined && publishedAt <= erasedAt;
}

export function hasErasedLetter({ letters = [] }: Known): boolean {
  return letters.some(({ state }) => state === 'erased');
}

export const textOf = (result: StoredResult): string | undefined => result?.toString();

export const bytesOf = (result: string | undefined): StoredResult =>
  result === undefined ? null : Buffer.from(result);
