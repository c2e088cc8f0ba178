// The records that a store keeps. Hashes are hexadecimal, and times are epoch milliseconds by the
// database's clock. If an adapter adds a member of its own to a dead letter that it reads, it gets
// that member back in the change's `after`.
import type { Identifiers } from '../boundary/identity.js';
import { extended } from '../extended.js';
import type { HistoryEvent } from './audit.js';
import type { DeadLetterIssue, ErrorSummary, Resend } from './commands.js';
import type { DeadLetterState, JobState } from './states.js';

/**
 * A time in a change: either epoch milliseconds, or `afterMs` from the moment when the database
 * writes the change.
 */
export type Time = number | { readonly afterMs: number };

export const NOW: Time = { afterMs: 0 };

export function timeOf(time: Time, now: number): number {
  return typeof time === 'number' ? time : now + time.afterMs;
}

/** The stored state of one job. In a change, `At` is `Time`, so its times may be relative. */
export interface JobRecord<At = number> {
  /** The job's hashed key, which is unique in the store. */
  readonly key: string;
  /**
   * A random whole number below 2^31. Every change to the job or to one of its steps sets a new
   * one.
   */
  revision: number;
  readonly consumer: string;
  readonly state: JobState;
  /**
   * The lease token of the last claim. It stays after the attempt ends, so that a command which is
   * repeated after a lost reply can recognize its own write.
   */
  readonly token?: string | undefined;
  /** How many attempts have counted since the first claim, or since the last redrive. */
  readonly attempts: number;
  /** How many attempts were deferred in that time, and so did not count. Snoozes are left out. */
  readonly deferrals: number;
  /** How often the job was taken over after its lease expired. */
  readonly takeovers: number;
  readonly createdAt: At;
  /**
   * When the job's age starts to count: at its first claim, or afresh after a redrive or a snooze.
   */
  readonly openedAt: At;
  readonly updatedAt: At;
  /** When the job's lease ends, or its next attempt may start. */
  readonly dueAt: At;
  readonly reason?: string | undefined;
  readonly deadLetterId?: string | undefined;
  /** The handler's encoded result. Store the text exactly as it is. */
  readonly result?: string | undefined;
  readonly message: MessageRecord;
}

/**
 * What a job records about its message. If a change leaves it as it was, `after.message` is the
 * same object as `before.message`, so an adapter can skip writing it.
 */
export interface MessageRecord {
  readonly contract?: string | undefined;
  readonly type?: string | undefined;
  readonly version?: number | undefined;
  /** At most two hashes, by which a copy of the message is told from a conflicting message. */
  readonly contentHashes: readonly string[];
  /** A hash that identifies the broker's message for which the job was last claimed. */
  readonly origin?: string | undefined;
  readonly subjectHashes: readonly string[];
  readonly identifiers: Identifiers;
}

/**
 * One `ctx.once` step of a job. The step is done once it has `finishedAt`. Until then, it is
 * uncertain while any of its calls is open.
 */
export interface StepRecord<At = number> {
  readonly name: string;
  /** The UUIDs of the calls that were begun, and whose effect is not known. */
  readonly openCalls: readonly string[];
  readonly startedAt: At;
  readonly finishedAt?: At | undefined;
  readonly result?: string | undefined;
}

/** The stored state of one dead letter, without its content. In a change, `At` is `Time`. */
export interface LetterRecord<At = number> {
  /** A whole number in decimal digits, from `Found.newLetter`. */
  readonly id: string;
  /** A random whole number below 2^31. Every change to the letter sets a new one. */
  revision: number;
  /** `consumer`, `hash` and `reason` together are unique in the store, and never change. */
  readonly consumer: string;
  readonly hash: string;
  readonly reason: string;
  readonly state: DeadLetterState;
  /** How often the message was dead-lettered for this reason. */
  readonly deliveries: number;
  readonly createdAt: number;
  readonly lastSeenAt: At;
  readonly jobKey?: string | undefined;
  readonly version?: number | undefined;
  readonly bytes: number;
  readonly error?: ErrorSummary | undefined;
  readonly issues: readonly DeadLetterIssue[];
  readonly hint?: string | undefined;
  /** Whether the letter's job has an uncertain step. */
  readonly isUncertain: boolean;
  readonly isCorrected: boolean;
  /**
   * Whether the original message named no subject. A correction that names one does not change
   * this.
   */
  readonly isOwnerless: boolean;
  readonly subjectHashes: readonly string[];
  readonly identifiers: Identifiers;
  readonly messageId?: string | undefined;
  readonly type?: string | undefined;
  readonly router?: string | undefined;
  /** What a redrive sends along with the body. */
  readonly resend?: Resend | undefined;
}

/** The large part of a dead letter, which is read only on request. */
export interface LetterContent {
  readonly body?: Buffer | undefined;
  readonly correctedBody?: Buffer | undefined;
  readonly errorMessage?: string | undefined;
  readonly stack?: string | undefined;
}

/** An entry to append to the audit trail. The adapter adds the time. */
export interface TrailEvent extends Omit<HistoryEvent, 'at'> {
  readonly consumer: string;
  readonly jobKey: string | undefined;
}

/** Whether a job is running or waiting. */
export function isUnfinished({ state }: Pick<JobRecord, 'state'>): boolean {
  return state === 'running' || state === 'waiting';
}

export function isUncertain(step: StepRecord<Time>): boolean {
  return step.finishedAt === undefined && step.openCalls.length > 0;
}

/** Every write copies its job twice. Naming each member is several times as fast as a spread. */
export function copyOfJob(job: JobRecord<Time>) {
  return {
    key: job.key,
    revision: job.revision,
    consumer: job.consumer,
    state: job.state,
    token: job.token,
    attempts: job.attempts,
    deferrals: job.deferrals,
    takeovers: job.takeovers,
    createdAt: job.createdAt,
    openedAt: job.openedAt,
    updatedAt: job.updatedAt,
    dueAt: job.dueAt,
    reason: job.reason,
    deadLetterId: job.deadLetterId,
    result: job.result,
    message: job.message,
  } satisfies Record<keyof JobRecord, unknown>;
}

/** Returns a job as it is once written at `now`, with its relative times made absolute. */
export function jobAt(job: JobRecord<Time>, now: number): JobRecord {
  const copy = copyOfJob(job);
  copy.createdAt = timeOf(job.createdAt, now);
  copy.openedAt = timeOf(job.openedAt, now);
  copy.updatedAt = timeOf(job.updatedAt, now);
  copy.dueAt = timeOf(job.dueAt, now);
  return copy as JobRecord;
}

/** Returns a step as it is once written at `now`, with its relative times made absolute. */
export function stepAt(step: StepRecord<Time>, now: number): StepRecord {
  const finishedAt = step.finishedAt === undefined ? undefined : timeOf(step.finishedAt, now);
  return extended(step, { startedAt: timeOf(step.startedAt, now), finishedAt });
}

/** Returns a dead letter as it is once written at `now`, with its relative time made absolute. */
export function letterAt(letter: LetterRecord<Time>, now: number): LetterRecord {
  return { ...letter, lastSeenAt: timeOf(letter.lastSeenAt, now) };
}

/** Returns a shallow copy of the record without its undefined members. */
export function compact<T extends object>(record: { [K in keyof T]: T[K] | undefined }): T {
  const members = Object.entries(record).filter(([, value]) => value !== undefined);
  return Object.fromEntries(members) as T;
}

/** Whether a job is unfinished, and no worker holds it. */
export function isUnattended({ state, dueAt }: JobRecord, now: number): boolean {
  return state === 'waiting' || (state === 'running' && dueAt <= now);
}

/** Whether a relay wrote this letter, for a message that no consumer has seen. */
export function isFromOutbox({ error, reason }: Pick<LetterRecord, 'error' | 'reason'>): boolean {
  return error === undefined && (reason === 'BROKER_REJECTED' || reason === 'TOO_LARGE_FOR_BROKER');
}
