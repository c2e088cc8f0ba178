// What a database supplies to make a store. It keeps records, and knows no rule about them.

import type { Transaction } from '../transaction.js';
import type { HistoryEvent } from './audit.js';
import type { StoredGroup } from './cause.js';
import type { Page, Selection } from './dead-letter-filter.js';
import type { OffloadRecords } from './offloads.js';
import type { OutcomesQuery, OutcomeTally } from './outcomes.js';
import type { PayloadRecords } from './payloads.js';
import type { PulseRecords } from './pulses.js';
import type { OutboxRecords } from './records.js';
import type { ConsumerStatus, StatusQuery } from './status.js';
import type {
  JobRecord,
  LetterContent,
  LetterRecord,
  StepRecord,
  Time,
  TrailEvent,
} from './stored.js';

/** The dead letters of any of these consumers that have any of these hashes. */
export interface LetterPlaces {
  readonly consumers: readonly string[];
  readonly hashes: readonly string[];
}

/** What to read. Any part may be left out. */
export interface Wanted {
  /** A job's key. */
  readonly key?: string | undefined;
  /** That job's steps too, as they were at the same moment. */
  readonly steps?: boolean | undefined;
  readonly letterId?: string | undefined;
  readonly lettersAt?: LetterPlaces | undefined;
  readonly tombstones?: readonly string[] | undefined;
  readonly newLetter?: boolean | undefined;
  readonly startedAt?: boolean | undefined;
}

/** The answer to a `Wanted`. What is not there, or was not asked for, is left out. */
export interface Found {
  /** The database's time. */
  readonly now: number;
  readonly job?: JobRecord | undefined;
  readonly steps?: readonly StepRecord[] | undefined;
  /** Those of `letterId` and of `lettersAt`, in any order. */
  readonly letters?: readonly LetterRecord[] | undefined;
  /** When the latest of the tombstones was left. */
  readonly erasedAt?: number | undefined;
  /** An id that is higher than any given out so far, and a time that is no earlier. */
  readonly newLetter?: Pick<LetterRecord, 'id' | 'createdAt'> | undefined;
  /** When the server started. A database within the process leaves it out. */
  readonly startedAt?: number | undefined;
}

/**
 * Writes that take effect together or not at all, and only if each `before` still has its
 * `revision`. Without `before`, the job's key must be free, or the letter's consumer, hash and
 * reason. One change never adds both a job and a letter.
 */
export interface Change {
  /** Without `after`, the job is only checked. The change must still commit as any other. */
  readonly job?: { readonly before?: JobRecord | undefined; readonly after?: JobRecord<Time> };
  /** It is added to the job, or replaces the step of its name. */
  readonly step?: StepRecord<Time> | undefined;
  readonly letter?: LetterChange | undefined;
  readonly event?: TrailEvent | undefined;
  /**
   * Takes `messageId`, `step` and `resolvedAs` out of the earlier events of the job or of the
   * letter. For the job, it also removes its steps.
   */
  readonly forgets?: 'job' | 'letter' | undefined;
  /**
   * The change is refused if one of these tombstones is there, or an erased letter at one of these
   * places. A store may also refuse it if it only suspects that.
   */
  readonly unlessErased?: Pick<Wanted, 'tombstones' | 'lettersAt'> | undefined;
}

export interface LetterChange {
  readonly before?: LetterRecord | undefined;
  /** Without it the letter is removed, with those of its events that are in no job's trail. */
  readonly after?: LetterRecord<Time> | undefined;
  /** It takes the place of all the content. Left out, the content stays. */
  readonly content?: LetterContent | undefined;
  /** It is added to the content. */
  readonly correctedBody?: Buffer | undefined;
}

/** The database's time if the change took effect, and undefined if it was refused. */
export type Written = number | undefined;

/**
 * The two calls that every job needs. Each answers by position, ends in bounded time, and rejects
 * with a StoreError if the database fails. `isShared` says that the items come from many callers.
 */
export interface Records {
  read(wanted: readonly Wanted[], isShared: boolean): Promise<Found[]>;
  /**
   * It resolves once the changes would survive a crash or a failover. It refuses a change whose
   * record is locked, and does not wait. No two of the changes are about one record.
   */
  write(changes: readonly Change[], isShared: boolean): Promise<(Written | Promise<Written>)[]>;
}

export interface TransactionLimits {
  /** The transaction is rolled back when it aborts, which it does within `timeoutMs`. */
  readonly signal: AbortSignal;
  readonly timeoutMs: number;
  readonly leaseMs: number;
}

/** Gives the handler's code the transaction, which refuses its statements once `task` has ended. */
type Lend = <T>(task: (transaction: Transaction) => Promise<T>) => Promise<T>;

/** Only a store in the user's own database has these. */
export interface Transactions {
  /** Whether no other connection is left to renew a lease on while one is open. */
  readonly blocksRenewals: boolean;
  /** Commits the work, and what it writes to `records`, or neither. */
  run(
    work: (lend: Lend, records: Records) => Promise<void>,
    limits: TransactionLimits,
  ): Promise<void>;
  /** The records, through a transaction of the caller's. Errors stay those of its library. */
  join(transaction: Transaction, leaseMs: number): Promise<Records>;
}

export type JobQuery =
  /** The newest first. */
  | { readonly subjectHash: string; readonly limit: number | undefined }
  /** A consumer's jobs that are waiting, the soonest due first. */
  | { readonly waitingOf: string; readonly limit: number }
  /** The oldest first, by `createdAt` and then by key. */
  | {
      readonly createdUntil: number;
      readonly after: JobRecord | undefined;
      readonly limit: number;
    };

export interface MigrationProgress {
  /** What is being done, in a few words. */
  readonly task: string;
  readonly done: number;
  readonly total: number;
}

export interface Expiry {
  readonly tombstonesMs: number;
  /** For any counts that are kept beside the events. */
  readonly countsMs: number;
  readonly batchSize: number;
}

/** One kind of database. What it is given has been checked, and it keeps its own time. */
export interface StoreAdapter extends Records {
  /** How many reads or changes that are in flight together may share a call. Default 1. */
  readonly mostInABatch?: number;
  readonly payloads: PayloadRecords;
  readonly offloads: OffloadRecords;
  readonly pulses: PulseRecords;
  /** Only a store in the user's own database has these two. */
  readonly transactions?: Transactions;
  readonly outbox?: OutboxRecords;
  migrate(onProgress: (progress: MigrationProgress) => void): Promise<number[]>;
  /** Resolves if the store takes writes. */
  probe(): Promise<void>;
  /** Their results may be left out. */
  findJobs(query: JobQuery): Promise<JobRecord[]>;
  findLetters(selection: Selection, page: Page): Promise<LetterRecord[]>;
  /** The ids of the open ones, in any order. */
  findLetterIds(selection: Selection): Promise<string[]>;
  /**
   * The keys of the jobs that have this text as an identifier's value, or as the `messageId` of an
   * event, the newest first. It may look at only the `most` newest jobs.
   */
  findMentions(text: string, most: number): Promise<string[]>;
  /** The open ones by cause, in any order. */
  groupLetters(selection: Selection): Promise<StoredGroup[]>;
  /** By position. A letter that is gone has an empty one. */
  readContents(letterIds: readonly string[]): Promise<LetterContent[]>;
  /** The events that have this key, or that name this letter, in the order of their writing. */
  readTrail(of: { readonly jobKey: string } | LetterRecord): Promise<HistoryEvent[]>;
  status(query: StatusQuery): Promise<ConsumerStatus[]>;
  outcomes(query: OutcomesQuery): Promise<OutcomeTally[]>;
  /** Records that a subject is erased now. */
  leaveTombstone(hash: string): Promise<void>;
  /** Removes those that are unchanged, with their steps and events, and returns how many. */
  removeJobs(jobs: readonly JobRecord[]): Promise<number>;
  /** Removes old tombstones and counts, and expired payloads. It returns the number of payloads. */
  removeExpired(expiry: Expiry): Promise<number>;
}
