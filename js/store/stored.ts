// The records that a store keeps. Hashes are hexadecimal, and times are epoch milliseconds by the
// database's clock. A member that a store adds to a record is handed back to it in `after`.
import type { Identifiers } from '../boundary/identity.js';
import type { HistoryEvent } from './audit.js';
import type { DeadLetterIssue, ErrorSummary, Resend } from './commands.js';
import type { DeadLetterState, JobState } from './states.js';

/** In a change, a time may be given as so long after the moment of its writing. */
export type Time = number | { readonly afterMs: number };

export const NOW: Time = { afterMs: 0 };

export function timeOf(time: Time, now: number): number {
  return typeof time === 'number' ? time : now + time.afterMs;
}

export interface JobRecord<At = number> {
  readonly key: string;
  /** A whole number below 2^31 that is drawn anew for each change, also of a step. */
  revision: number;
  readonly consumer: string;
  readonly state: JobState;
  /** Of the last claim. It stays, which is how a repeat after a lost reply knows its own write. */
  readonly token?: string | undefined;
  readonly attempts: number;
  readonly deferrals: number;
  readonly takeovers: number;
  readonly createdAt: At;
  /** The first claim, or the last redrive. */
  readonly openedAt: At;
  readonly updatedAt: At;
  /** When its lease ends, or its next attempt may start. */
  readonly dueAt: At;
  readonly reason?: string | undefined;
  readonly deadLetterId?: string | undefined;
  /** JSON text. */
  readonly result?: string | undefined;
  readonly message: MessageRecord;
}

/** What a job knows of its message. A change that keeps it has the very same object. */
export interface MessageRecord {
  readonly contract?: string | undefined;
  readonly type?: string | undefined;
  readonly version?: number | undefined;
  /** At most two. */
  readonly contentHashes: readonly string[];
  /** A hash that stands for the broker's message which last claimed it. */
  readonly origin?: string | undefined;
  readonly subjectHashes: readonly string[];
  readonly identifiers: Identifiers;
}

/** It is done once it has `finishedAt`. Until then it is uncertain while any call is open. */
export interface StepRecord<At = number> {
  readonly name: string;
  /** UUIDs. */
  readonly openCalls: readonly string[];
  readonly startedAt: At;
  readonly finishedAt?: At | undefined;
  readonly result?: string | undefined;
}

export interface LetterRecord<At = number> {
  readonly id: string;
  revision: number;
  /** These three tell it from every other letter, and never change. */
  readonly consumer: string;
  readonly hash: string;
  readonly reason: string;
  readonly state: DeadLetterState;
  readonly deliveries: number;
  readonly createdAt: number;
  readonly lastSeenAt: At;
  readonly jobKey?: string | undefined;
  readonly version?: number | undefined;
  readonly bytes: number;
  readonly error?: ErrorSummary | undefined;
  readonly issues: readonly DeadLetterIssue[];
  readonly hint?: string | undefined;
  /** Whether its job has an uncertain step. */
  readonly isUncertain: boolean;
  readonly isCorrected: boolean;
  /** Whether the message did not say whose it is, whatever a correction has said since. */
  readonly isOwnerless: boolean;
  readonly subjectHashes: readonly string[];
  readonly identifiers: Identifiers;
  readonly messageId?: string | undefined;
  readonly type?: string | undefined;
  readonly router?: string | undefined;
  readonly resend?: Resend | undefined;
}

/** The large part of a dead letter, which is read only on request. */
export interface LetterContent {
  readonly body?: Buffer | undefined;
  readonly correctedBody?: Buffer | undefined;
  readonly errorMessage?: string | undefined;
  readonly stack?: string | undefined;
}

/** An entry of the audit trail. The store adds the time. */
export interface TrailEvent extends Omit<HistoryEvent, 'at'> {
  readonly consumer: string;
  readonly jobKey: string | undefined;
}

export function isUnfinished({ state }: Pick<JobRecord, 'state'>): boolean {
  return state === 'running' || state === 'waiting';
}

export function isUncertain(step: StepRecord<Time>): boolean {
  return step.finishedAt === undefined && step.openCalls.length > 0;
}

/** A job as it stands once it has been written at `now`. These two do the same for the others. */
export function jobAt(job: JobRecord<Time>, now: number): JobRecord {
  return {
    ...job,
    createdAt: timeOf(job.createdAt, now),
    openedAt: timeOf(job.openedAt, now),
    updatedAt: timeOf(job.updatedAt, now),
    dueAt: timeOf(job.dueAt, now),
  };
}

export function stepAt(step: StepRecord<Time>, now: number): StepRecord {
  const finishedAt = step.finishedAt === undefined ? undefined : timeOf(step.finishedAt, now);
  return { ...step, startedAt: timeOf(step.startedAt, now), finishedAt };
}

export function letterAt(letter: LetterRecord<Time>, now: number): LetterRecord {
  return { ...letter, lastSeenAt: timeOf(letter.lastSeenAt, now) };
}

/** A copy, without the members that say nothing. */
export function compact<T extends object>(record: { [K in keyof T]: T[K] | undefined }): T {
  const members = Object.entries(record).filter(([, value]) => value !== undefined);
  return Object.fromEntries(members) as T;
}
