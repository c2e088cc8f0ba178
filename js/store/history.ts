import type { Identifiers } from '../boundary/identity.js';
import { checkName, optionalObject, refuseUnknown, wholeNumber } from '../options.js';
import type { AuditRecord } from './audit.js';
import { jobKey, stepKey } from './keys.js';

/** This list may gain members. */
export const JOB_STATES = ['running', 'waiting', 'completed', 'dead-lettered', 'erased'] as const;
export type JobState = (typeof JOB_STATES)[number];

/** A job by the values of its idempotency key, in the contract's order, or by its hashed key. */
export type JobSelector =
  { readonly consumer: string; readonly key: readonly unknown[] } | { readonly jobKey: string };

type OperatorEvent = 'redriven' | 'corrected' | 'discarded' | 'resolved' | 'erased';

export interface HistoryEvent
  extends Omit<AuditRecord, 'consumer' | 'event' | 'jobKey' | 'identifiers' | 'bytes'> {
  readonly event: AuditRecord['event'] | OperatorEvent;
  /** Who took an operator's action, if the call said. */
  readonly actor?: string | undefined;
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

/** A history as a store has it, of one moment. Members that say nothing are absent. */
export interface StoredHistory extends Omit<JobHistory, 'steps'> {
  readonly steps: readonly Omit<StepHistory, 'key'>[];
}

export function withStepKeys(job: StoredHistory): JobHistory {
  const key = Buffer.from(job.jobKey, 'hex');
  return { ...job, steps: job.steps.map((step) => ({ ...step, key: stepKey(key, step.name) })) };
}

export function selectedKey(job: JobSelector): Buffer {
  // A record that has a `jobKey`, such as a dead letter, serves as it is.
  if ('jobKey' in job) {
    if (/^[0-9a-f]{64}$/i.test(job.jobKey)) return Buffer.from(job.jobKey, 'hex');
    throw new TypeError('jobKey must be 64 hexadecimal digits.');
  }
  const { consumer, key, ...rest } = job;
  refuseUnknown(rest, 'history');
  checkName(consumer, 'consumer');
  if (Array.isArray(key)) return jobKey(consumer, key);
  throw new TypeError("key must list the values of the contract's idempotencyKey, in its order.");
}

export interface SubjectHistoryOptions {
  /** Only this many of the newest jobs. Default: all. */
  readonly limit?: number | undefined;
}

export function limitOf(options: SubjectHistoryOptions = {}): number | undefined {
  optionalObject(options, "subjectHistory's options", '{ limit: 50 }');
  const { limit, ...rest } = options;
  refuseUnknown(rest, 'subjectHistory');
  return limit === undefined ? undefined : wholeNumber(limit, 'limit', 1);
}
