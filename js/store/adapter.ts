// The interface that a database implements to become a store. An adapter only reads and writes
// records. The rules about those records are in `rules/`.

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

/** Selects the dead letters that belong to any of `consumers` and have any of `hashes`. */
export interface LetterPlaces {
  readonly consumers: readonly string[];
  readonly hashes: readonly string[];
}

/** One request to an adapter's `read`. Each member asks for something, and all are optional. */
export interface Wanted {
  /** Asks for the job with this key. */
  readonly key?: string | undefined;
  /** Asks for that job's steps too. They must be read from the same snapshot as the job. */
  readonly steps?: boolean | undefined;
  /** Asks for the dead letter with this id. */
  readonly letterId?: string | undefined;
  /** Asks for the dead letters with these consumers and hashes. */
  readonly lettersAt?: LetterPlaces | undefined;
  /** Asks when the latest of these tombstones was written. A tombstone marks an erased subject. */
  readonly tombstones?: readonly string[] | undefined;
  /** Asks for an id and a creation time for a dead letter that may be added. */
  readonly newLetter?: boolean | undefined;
  /** Asks when the database server started. */
  readonly startedAt?: boolean | undefined;
}

/** The answer to a `Wanted`. A member is left out if it was not asked for or does not exist. */
export interface Found {
  /** The current time by the database's clock, in epoch milliseconds. */
  readonly now: number;
  readonly job?: JobRecord | undefined;
  readonly steps?: readonly StepRecord[] | undefined;
  /** The dead letters that `letterId` and `lettersAt` selected, in any order. */
  readonly letters?: readonly LetterRecord[] | undefined;
  /** When the latest of the requested tombstones was written. */
  readonly erasedAt?: number | undefined;
  /**
   * An id for a new dead letter, which is higher than every id given out so far. Its `createdAt` is
   * no earlier than that of any earlier letter.
   */
  readonly newLetter?: Pick<LetterRecord, 'id' | 'createdAt'> | undefined;
  /** When the database server started. An in-process database leaves it out. */
  readonly startedAt?: number | undefined;
}

/**
 * A set of writes that take effect together or not at all. The adapter must refuse the change
 * unless each `before` record still has its `revision` in the database.
 *
 * A job or a dead letter without `before` is an insert. The adapter must refuse it if the job's key
 * is taken, or if a letter with the same consumer, hash and reason exists. One change never inserts
 * both a job and a letter.
 */
export interface Change {
  /**
   * The job as it was read, and as it is to be written. Without `after`, only the job's revision is
   * checked, but the change must still commit as durably as any other.
   */
  readonly job?: { readonly before?: JobRecord | undefined; readonly after?: JobRecord<Time> };
  /** A step to add to the job. It replaces any step of the same name. */
  readonly step?: StepRecord<Time> | undefined;
  readonly letter?: LetterChange | undefined;
  /** An event to append to the audit trail. */
  readonly event?: TrailEvent | undefined;
  /**
   * Removes `messageId`, `step` and `resolvedAs` from the earlier events of the job or of the dead
   * letter, since they may hold personal data. `'job'` also removes the job's steps.
   */
  readonly forgets?: 'job' | 'letter' | undefined;
  /**
   * The adapter must refuse the change if one of these tombstones exists, or if `lettersAt` selects
   * an erased dead letter. An adapter that cannot check this exactly may refuse when in doubt.
   */
  readonly unlessErased?: Pick<Wanted, 'tombstones' | 'lettersAt'> | undefined;
}

/** The part of a `Change` that inserts, updates or removes a dead letter. */
export interface LetterChange {
  /** The letter as it was read. It is absent for an insert. */
  readonly before?: LetterRecord | undefined;
  /**
   * The letter as it is to be written. If this is absent, the letter is removed, along with its
   * content, and each of its events for which no job record exists. Such an event may have a `jobKey`.
   */
  readonly after?: LetterRecord<Time> | undefined;
  /** Replaces all of the letter's content. If this is absent, the content is unchanged. */
  readonly content?: LetterContent | undefined;
  /** A corrected body to add to the letter's content. */
  readonly correctedBody?: Buffer | undefined;
}

/**
 * The result of one change: the database's time if it took effect, or undefined if it was refused.
 */
export type Written = number | undefined;

/**
 * The two calls that every job needs. Each returns one result for each item, in the same order.
 * Each must end in bounded time, and reject with a StoreError if the database fails. `isShared` is
 * true if the items may come from many callers, as a consumer's do, and false if from one call.
 */
export interface Records {
  /** Reads the records that each request asks for. */
  read(wanted: readonly Wanted[], isShared: boolean): Promise<Found[]>;
  /**
   * Applies each change, and resolves once the changes would survive a crash or a failover. If a
   * change's record is locked, the adapter refuses that change rather than wait. No two changes in
   * one call are about the same record.
   */
  write(changes: readonly Change[], isShared: boolean): Promise<(Written | Promise<Written>)[]>;
}

export interface TransactionLimits {
  /** When this signal aborts, the transaction is rolled back. It aborts within `timeoutMs`. */
  readonly signal: AbortSignal;
  readonly timeoutMs: number;
  readonly leaseMs: number;
}

/**
 * Passes the transaction to the handler's code. Once `task` has ended, the transaction refuses any
 * further statement from that code.
 */
type Lend = <T>(task: (transaction: Transaction) => Promise<T>) => Promise<T>;

/**
 * Lets a job's completion commit with the handler's own writes. Only a store in the user's own
 * database can offer this.
 */
export interface Transactions {
  /** True if an open transaction leaves no other connection on which to renew a lease. */
  readonly blocksRenewals: boolean;
  /** Runs `work` in a transaction. The handler's writes and those to `records` commit together. */
  run(
    work: (lend: Lend, records: Records) => Promise<void>,
    limits: TransactionLimits,
  ): Promise<void>;
  /**
   * Returns records that are read and written in a transaction that the caller owns. Errors from
   * the caller's database library are passed on unchanged.
   */
  join(transaction: Transaction, leaseMs: number): Promise<Records>;
}

/** The three searches that an adapter's `findJobs` must support. */
export type JobQuery =
  /** A subject's jobs, the newest first. */
  | { readonly subjectHash: string; readonly limit: number | undefined }
  /** A consumer's jobs that are waiting, the soonest due first. */
  | { readonly waitingOf: string; readonly limit: number }
  /**
   * The jobs created at or before `createdUntil`, ordered by `createdAt` and then by key. The page
   * starts after the job `after`.
   */
  | {
      readonly createdUntil: number;
      readonly after: JobRecord | undefined;
      readonly limit: number;
    };

/** How far `store.migrate` has come: `done` of `total` parts of the work are finished. */
export interface MigrationProgress {
  /** What is being done, in a few words. */
  readonly task: string;
  readonly done: number;
  readonly total: number;
}

/** Tells an adapter's `removeExpired` what is old enough to remove. */
export interface Expiry {
  /** How long a tombstone is kept. */
  readonly tombstonesMs: number;
  /** How long to keep any precomputed counts of events, if the adapter has them. */
  readonly countsMs: number;
  /** The most records to remove in one statement. */
  readonly batchSize: number;
}

/**
 * What you implement to keep a store in your own kind of database. Pass it to `createStore`. The
 * arguments of every method have already been validated. Take all times from the database's clock.
 */
export interface StoreAdapter extends Records {
  /**
   * The most concurrent reads, or changes, that may be batched into one call of `read` or `write`.
   * Default 1, which turns batching off.
   */
  readonly mostInABatch?: number;
  /** The records behind `store.payloads`. */
  readonly payloads: PayloadRecords;
  /** The records of offloaded messages. */
  readonly offloads: OffloadRecords;
  /** The workers' heartbeats. */
  readonly pulses: PulseRecords;
  /**
   * Present only for a store in the user's own database. `ctx.transaction` and `ctx.completeIn`
   * need it.
   */
  readonly transactions?: Transactions;
  /** Present only for a store in the user's own database. `store.outbox` needs it. */
  readonly outbox?: OutboxRecords;
  /** Creates or updates the schema, and returns the numbers of the migrations that it applied. */
  migrate(onProgress: (progress: MigrationProgress) => void): Promise<number[]>;
  /** Resolves if the database accepts writes, and rejects otherwise. */
  probe(): Promise<void>;
  /** Finds the jobs that match the query. The adapter may leave out each job's `result`. */
  findJobs(query: JobQuery): Promise<JobRecord[]>;
  /** Returns one page of the selected dead letters, ordered by id. */
  findLetters(selection: Selection, page: Page): Promise<LetterRecord[]>;
  /** Returns the ids of the selected dead letters that are open, in any order. */
  findLetterIds(selection: Selection): Promise<string[]>;
  /**
   * Returns the keys of the jobs that have `text` as an identifier's value, or as the `messageId`
   * of an event, the newest first. The adapter need search only the `most` newest jobs.
   */
  findMentions(text: string, most: number): Promise<string[]>;
  /** Groups the selected dead letters that are open by their cause. Any order will do. */
  groupLetters(selection: Selection): Promise<StoredGroup[]>;
  /** Returns each dead letter's content, in the order of the ids. A missing letter gets `{}`. */
  readContents(letterIds: readonly string[]): Promise<LetterContent[]>;
  /** Returns the audit events of a job or of a dead letter, in the order they were written. */
  readTrail(of: { readonly jobKey: string } | LetterRecord): Promise<HistoryEvent[]>;
  /** Returns each consumer's counts. `StatusSheet` helps to add them up. */
  status(query: StatusQuery): Promise<ConsumerStatus[]>;
  /** Counts the audit events of each outcome in each interval of the query. */
  outcomes(query: OutcomesQuery): Promise<OutcomeTally[]>;
  /** Writes a tombstone with the current time, to record that a subject has been erased. */
  leaveTombstone(hash: string): Promise<void>;
  /**
   * Removes each of these jobs that still has its revision, along with its steps and events.
   * Returns how many jobs were removed.
   */
  removeJobs(jobs: readonly JobRecord[]): Promise<number>;
  /**
   * Removes old tombstones, old counts and expired payloads. Returns how many payloads were
   * removed.
   */
  removeExpired(expiry: Expiry): Promise<number>;
}
