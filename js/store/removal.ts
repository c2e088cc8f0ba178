// The two ways in which anything leaves a store: erasure and pruning.
import { optionalObject, refuseUnknown, spanMs, wholeNumber } from '../options.js';
import { type Action, type ActionOptions, actionOf } from './action.js';
import { checkedSubjectHash, type Subject, tombstoneOf } from './keys.js';

/** How many records of each kind held something of the subject's. */
export interface Erased {
  readonly jobs: number;
  readonly deadLetters: number;
  readonly payloads: number;
  /** Messages that were waiting in an outbox, if there were any. */
  readonly outbox?: number;
}

/**
 * A store erases, at one moment:
 * - the subject's payloads, and its messages in an outbox;
 * - every job that was ever claimed with that subject, with its steps;
 * - the subject's dead letters, those of an erased job that have no other subject than the job's,
 *   and those of refused messages with no subject, either of whose bodies holds `mention`.
 *
 * The key of such a letter that has no job yet gains an erased one, so that it never runs. The
 * audit trail gains an `erased` event for each letter, and for each job that has none of them.
 * A dry run gives the same counts, and changes nothing.
 */
export interface EraseCommand extends Action {
  readonly subjectHash: Buffer;
  readonly mention: Buffer | undefined;
  /** Kept for as long as a job, so that no correction can name the subject again. */
  readonly tombstone: Buffer;
}

export function eraseCommand(subject: Subject, options?: ActionOptions): EraseCommand {
  const subjectHash = checkedSubjectHash(subject);
  // In a body that could not be read, a number may as well be a quantity as an id.
  const isDistinctive = Number.isNaN(Number(subject));
  const mention = isDistinctive ? Buffer.from(JSON.stringify(subject)) : undefined;
  const tombstone = tombstoneOf(subjectHash);
  return { subjectHash, mention, tombstone, ...actionOf(options, 'erase') };
}

export interface Retention {
  /**
   * How long a job's record outlives its last change. A message that is redelivered after that is
   * a new job, so keep this above the broker's own retention. Default 30 days.
   */
  readonly jobsMs?: number | undefined;
  /** How long a dead letter, open or not, is kept after it was last dead-lettered. Default 30 days. */
  readonly deadLettersMs?: number | undefined;
  /** Records removed in one statement. Default 1,000. */
  readonly batchSize?: number | undefined;
}

/** How many records of each kind were removed. Steps and audit records go with their owners. */
export interface Pruned {
  readonly jobs: number;
  readonly deadLetters: number;
  readonly payloads: number;
}

const THIRTY_DAYS_MS = 30 * 86_400_000;

/**
 * A job stays while its dead letter can be redriven, since its steps say what was sent already. A
 * job whose open letter is pruned could never be redriven, so the next delivery may claim it.
 */
export type PruneCommand = Readonly<Record<keyof Retention, number>>;

export function pruneCommand(retention: Retention = {}): PruneCommand {
  optionalObject(retention, 'retention', '{ jobsMs: 86_400_000 }');
  const {
    jobsMs = THIRTY_DAYS_MS,
    deadLettersMs = THIRTY_DAYS_MS,
    batchSize = 1000,
    ...rest
  } = retention;
  refuseUnknown(rest, 'prune');
  return {
    jobsMs: spanMs(jobsMs, 'jobsMs', 0),
    deadLettersMs: spanMs(deadLettersMs, 'deadLettersMs', 0),
    batchSize: wholeNumber(batchSize, 'batchSize', 1, 1_000_000),
  };
}
