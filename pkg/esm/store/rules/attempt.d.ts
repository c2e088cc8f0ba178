import type { CompleteCommand, DeferCommand, FindCommitCommand, NoteCommand, RenewCommand, RetryCommand } from '../commands.js';
import type { Commit } from '../records.js';
import { type Decision, type Known } from './decision.js';
/** A renewal that arrives after the attempt has ended must not undo its backoff. */
export declare function renew(known: Known, { lease }: RenewCommand): Decision<boolean>;
type Settlement = CompleteCommand | RetryCommand | DeferCommand;
/** It answers whether the attempt has ended so. It may be repeated after a lost reply. */
export declare function settle(known: Known, command: Settlement): Decision<boolean>;
/** A transaction that is still open has the job locked, so a write that lands shows that none is. */
export declare function findCommit(known: Known, { lease }: FindCommitCommand): Decision<Commit>;
/**
 * It answers whether the outcome still stands. A message is acknowledged only on this write: what
 * was merely read may not have reached a standby, and a failover would then lose the job.
 */
export declare function note(known: Known, command: NoteCommand): Decision<boolean>;
export {};
