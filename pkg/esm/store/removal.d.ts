import { type Action, type ActionOptions } from './action.js';
import { type Subject } from './keys.js';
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
export declare function eraseCommand(subject: Subject, options?: ActionOptions): EraseCommand;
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
/**
 * A job stays while its dead letter can be redriven, since its steps say what was sent already. A
 * job whose open letter is pruned could never be redriven, so the next delivery may claim it.
 */
export type PruneCommand = Readonly<Record<keyof Retention, number>>;
export declare function pruneCommand(retention?: Retention): PruneCommand;
