// What the rules are given, what they return, and the pieces that they share.
import type { Change, Found, Wanted } from '../adapter.js';
import { asLabel, auditEntryOf } from '../audit.js';
import type { ConsumerCommand, Lease, LetterAddresses, MessageFacts } from '../commands.js';
import { tombstoneOf } from '../keys.js';
import type { StoredResult } from '../results.js';
import {
  copyOfJob,
  type JobRecord,
  type LetterRecord,
  type MessageRecord,
  NOW,
  type StepRecord,
  type Time,
  type TrailEvent,
} from '../stored.js';

/**
 * What is known of the records. If `now` is absent, the records were remembered from an earlier
 * command and may be out of date. That is safe: a change is written only if its records are
 * unchanged, and an answer without a change is decided again after a fresh read.
 */
export interface Known extends Omit<Found, 'now' | 'steps'> {
  /**
   * What has been asked for. It tells a record that does not exist from one that has not been read.
   */
  readonly wanted: Wanted;
  readonly now?: number | undefined;
  /**
   * If true, a claim tries to insert its job without reading first. A new job needs nothing more.
   */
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
      /**
       * The answer to give if another transaction has the record locked. Without it, the ledger
       * waits.
       */
      readonly ifLocked?: Answer;
      /** What else to read if the change is refused. */
      readonly ifRefused?: Wanted;
    };

export const NOTHING_KNOWN: Known = { wanted: {} };

/** Returns a request to read `wanted`, or undefined if all of it has been read. */
export function lacks(known: Known, wanted: Wanted): { needs: Wanted } | undefined {
  const isRead = ([part, value]: [string, unknown]) => {
    const asked = known.wanted[part as keyof Wanted];
    return !value || (typeof value === 'string' ? asked === value : Boolean(asked));
  };
  return Object.entries(wanted).every(isRead) ? undefined : { needs: wanted };
}

/** Like `lacks`, for one job. It is faster when the job is already known. */
export function lacksJob(known: Known, key: string, steps = false) {
  return known.job && (known.steps || !steps) ? undefined : lacks(known, { key, steps });
}

/** Returns the job if it still has this lease's token. */
export function jobUnder({ job }: Known, { token }: Lease): JobRecord | undefined {
  return job?.token === token ? job : undefined;
}

export function revise(job: JobRecord, changes: Partial<JobRecord<Time>>) {
  const after = copyOfJob(job);
  after.updatedAt = NOW;
  return { before: job, after: Object.assign(after, changes) };
}

/**
 * A change that writes nothing new. The store still commits it, which makes sure that the records
 * read before it are durable too.
 */
export function confirm(job: JobRecord): Change {
  return { job: { before: job } };
}

export const NO_MESSAGE: MessageRecord = { contentHashes: [], subjectHashes: [], identifiers: {} };

/** The record left in place of an erased job. It stops a later copy of the message from running. */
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

/**
 * Returns the job that this dead letter ended. The letter of a conflicting message has a job's key
 * too, but did not end that job.
 */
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

/** The dead letters and tombstones to read, to learn whether a message has been erased. */
export function signsOfErasure(message: MessageFacts, lettersAt: LetterAddresses) {
  const isDated = message.publishedAt !== undefined && message.subjectHashes.length > 0;
  const ofSubjects = isDated ? message.subjectHashes.map(tombstoneOf) : undefined;
  const { objectTombstone } = message;
  return { lettersAt, tombstones: objectTombstone ? [objectTombstone] : ofSubjects };
}

/** Whether the message was published before its subject was erased. */
export function predatesErasure({ erasedAt }: Known, message: MessageFacts): boolean {
  if (erasedAt === undefined) return false;
  return message.objectTombstone !== undefined || (message.publishedAt ?? Infinity) <= erasedAt;
}

export function hasErasedLetter({ letters = [] }: Known): boolean {
  return letters.some(({ state }) => state === 'erased');
}

export const textOf = (result: StoredResult): string | undefined => result?.toString();

export const bytesOf = (result: string | undefined): StoredResult =>
  result === undefined ? null : Buffer.from(result);
