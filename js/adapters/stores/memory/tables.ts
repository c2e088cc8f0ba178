// The memory store's records. They stand as rows would, so that both stores answer alike.

import type { Identifiers } from '../../../boundary/identity.js';
import { type AuditEntry, asLabel, auditEntryOf } from '../../../store/audit.js';
import type { Command, DeadLetterIssue, ErrorSummary, Resend } from '../../../store/commands.js';
import type { DeadLetterState } from '../../../store/dead-letters.js';
import type { HistoryEvent, JobState } from '../../../store/history.js';
import type { PayloadContent } from '../../../store/payloads.js';
import type { StoredResult } from '../../../store/results.js';

/** Times are epoch milliseconds, and hashes are hexadecimal. */
export interface Job {
  readonly key: string;
  readonly consumer: string;
  readonly createdAt: number;
  readonly steps: Map<string, Step>;
  state: JobState;
  contract?: string | undefined;
  token?: string | undefined;
  attempts: number;
  deferrals: number;
  takeovers: number;
  dueAt: number;
  openedAt: number;
  updatedAt: number;
  version?: number | undefined;
  contentHashes: string[];
  subjects: string[];
  identifiers: Identifiers;
  reason?: string | undefined;
  deadLetterId?: string | undefined;
  result: StoredResult;
}

/** It is done once it has `finishedAt`. Until then it is uncertain while any call is open. */
export interface Step {
  readonly openCalls: Set<string>;
  startedAt: number;
  finishedAt?: number | undefined;
  result: StoredResult;
}

export interface Letter {
  readonly id: string;
  readonly consumer: string;
  readonly hash: string;
  readonly reason: string;
  readonly version: number | undefined;
  readonly bytes: number;
  readonly createdAt: number;
  jobKey: string | undefined;
  state: DeadLetterState;
  deliveries: number;
  lastSeenAt: number;
  diagnosis: {
    readonly error: ErrorSummary | undefined;
    readonly issues: readonly DeadLetterIssue[];
    readonly hint: string | undefined;
  };
  /** All that erasure removes. */
  personal: {
    subjects?: string[];
    /** Those of its corrections. */
    addedSubjects?: string[];
    identifiers?: Identifiers;
    messageId?: string | undefined;
    type?: string | undefined;
    resend?: Resend | undefined;
    errorMessage?: string | undefined;
    stack?: string | undefined;
    body?: Buffer | undefined;
    correctedBody?: Buffer | undefined;
  };
}

export interface TrailEntry {
  readonly consumer: string;
  readonly jobKey: string | undefined;
  event: HistoryEvent;
}

export const hex = (hash: Buffer): string => hash.toString('hex');

export const isUncertain = (step: Step): boolean =>
  step.finishedAt === undefined && step.openCalls.size > 0;

export const subjectsOf = ({ personal }: Letter): string[] => [
  ...(personal.subjects ?? []),
  ...(personal.addedSubjects ?? []),
];

/** A copy, without the members that say nothing. */
export function compact<T extends object>(record: { [K in keyof T]: T[K] | undefined }): T {
  const members = Object.entries(record).filter(([, value]) => value !== undefined);
  return Object.fromEntries(members) as T;
}

export class Tables {
  readonly jobs = new Map<string, Job>();
  /** By id, in rising order. */
  readonly letters = new Map<string, Letter>();
  readonly lettersByHash = new Map<string, Letter[]>();
  readonly payloads = new Map<
    string,
    { content?: PayloadContent | undefined; expiresAt: number }
  >();
  /** When each was left. */
  readonly tombstones = new Map<string, number>();
  trail: TrailEntry[] = [];
  lastLetterId = 0;
  readonly now: () => number;

  constructor(now: () => number) {
    this.now = now;
  }

  /** A job with no content yet, which is due now. */
  addJob(key: string, consumer: string, state: JobState): Job {
    const now = this.now();
    const job: Job = {
      key,
      consumer,
      state,
      steps: new Map(),
      attempts: 0,
      deferrals: 0,
      takeovers: 0,
      createdAt: now,
      openedAt: now,
      updatedAt: now,
      dueAt: now,
      contentHashes: [],
      subjects: [],
      identifiers: {},
      result: null,
    };
    this.jobs.set(key, job);
    return job;
  }

  /** A conflicting message has a job's key, but is not that job's letter. */
  jobOf(letter: Letter): Job | undefined {
    const job = this.jobs.get(letter.jobKey ?? '');
    return job?.deadLetterId === letter.id ? job : undefined;
  }

  audit(
    command: Command,
    changes: Partial<AuditEntry> & Pick<HistoryEvent, 'deadLetterId' | 'messageId'> = {},
  ): void {
    const { consumer, key, version, bytes } = command.message;
    const messageId = asLabel(command.message.messageId);
    const event = { ...auditEntryOf(command), version, bytes, messageId, ...changes };
    this.addToTrail({ consumer, jobKey: key && hex(key) }, event);
  }

  addToTrail(
    { consumer, jobKey }: Omit<TrailEntry, 'event'>,
    event: Omit<HistoryEvent, 'at'>,
  ): void {
    this.trail.push({ consumer, jobKey, event: compact({ at: new Date(this.now()), ...event }) });
  }
}
