// What a consumer needs of a store. Every method rejects with a StoreError if the database fails.
import type { Transaction } from '../transaction.js';
import type {
  ClaimCommand,
  CompleteCommand,
  DeadLetterCommand,
  DeferCommand,
  Lease,
  NoteCommand,
  RetryCommand,
  StepCall,
} from './commands.js';
import type { StoredResult } from './results.js';

export interface Claimed {
  readonly found: 'claimed';
  readonly attempt: number;
  /** How many earlier attempts were given back. */
  readonly deferrals: number;
  /** The time since the job's first claim, or its last redrive. */
  readonly ageMs: number;
  readonly reason: 'LEASE_EXPIRED' | undefined;
  /** Why the last attempt was given back, if it was. */
  readonly deferredFor: string | undefined;
}

/** The job is in other hands, or not yet due. A lease has expired if `dueInMs` is 0 or less. */
export interface Unavailable {
  readonly found: 'running' | 'waiting';
  readonly dueInMs: number;
  readonly attempts: number;
  /** How often the job has been taken over. */
  readonly takeovers: number;
  /** Whether it is this very message that claimed it last. */
  readonly isSameMessage: boolean;
}

export type Claim =
  | Claimed
  | Unavailable
  | { readonly found: 'completed' | 'erased'; readonly result: Uint8Array | null }
  | { readonly found: 'dead-lettered'; readonly reason: string; readonly deadLetterId: string }
  | {
      readonly found: 'conflict';
      readonly otherContract: string | undefined;
      readonly isOtherType: boolean;
    };

export interface DeadLettered {
  readonly id: string;
  /** False when a redelivery found its dead letter already there. */
  readonly isNew: boolean;
}

export type StepDecision =
  | { readonly found: 'go' | 'uncertain' | 'lease-lost' }
  | { readonly found: 'done'; readonly result: Uint8Array | null };

export type { StepCall, Transaction };

/** What has become of a completion that was written in the caller's transaction. */
export type Commit = 'committed' | 'rolled-back' | 'open' | 'lease-lost';

export interface TransactionRequest {
  readonly lease: Lease;
  /** Rolls the transaction back when it aborts, which it does within `timeoutMs`. */
  readonly signal: AbortSignal;
  readonly timeoutMs: number;
  work(transaction: Transaction): Promise<CompleteCommand>;
}

/**
 * A command under a lease takes effect only while the token matches, and says whether it did. It
 * may be repeated after a lost reply. Its audit record commits with it. Every call ends in bounded
 * time, and none waits for a job that another worker holds.
 */
export interface JobRecords {
  /** Resolves if the store takes writes. */
  probe(): Promise<void>;
  claim(command: ClaimCommand): Promise<Claim>;
  renew(lease: Lease): Promise<boolean>;
  complete(command: CompleteCommand): Promise<boolean>;
  retry(command: RetryCommand): Promise<boolean>;
  defer(command: DeferCommand): Promise<boolean>;
  /** Undefined if the command's lease is lost. A copy of an erased job leaves an erased letter. */
  deadLetter(command: DeadLetterCommand): Promise<DeadLettered | undefined>;
  /** False if the outcome that it tells of no longer stands. */
  note(command: NoteCommand, claimedWith?: Lease): Promise<boolean>;
  exists(key: string): Promise<boolean>;
  /** Whether a delivery would be answered at once: the job is completed, erased or dead-lettered. */
  hasEnded(key: string): Promise<boolean>;
  /** Opens the call, unless the step is done, or has one open from over `retryWithinMs` ago. */
  beginStep(lease: Lease, call: StepCall, retryWithinMs: number): Promise<StepDecision>;
  /** The lease may be lost: a result is true whoever holds the job now. The first one stands. */
  finishStep(lease: Lease, call: StepCall, result: StoredResult): Promise<void>;
  /** Closes a call that had no effect. Other calls of the step stay open. */
  cancelStep(lease: Lease, call: StepCall): Promise<void>;
  /**
   * Commits the work and the job's completion, or neither. Rejects with a LeaseLostError if the job
   * is not held. Only a store in the user's own database has it.
   */
  transact?(request: TransactionRequest): Promise<void>;
  /**
   * Writes the completion in the caller's transaction, and uses no other connection. It rejects as
   * `transact` does, or with the caller's library's error. A store has it with `findCommit`, or neither.
   */
  completeIn?(transaction: Transaction, command: CompleteCommand): Promise<void>;
  findCommit?(lease: Lease): Promise<Commit>;
}

export interface OutboxEntry {
  readonly body: Buffer;
  /** The rest of the message, as a stored result. */
  readonly envelope: Buffer;
  /** From `take`, what is left of it. */
  readonly delayMs: number;
  readonly subjectHash?: string | undefined;
}

/** One relay's hold on an outbox. */
export interface Turn {
  readonly name: string;
  readonly token: string;
  readonly leaseMs: number;
}

export interface OutboxRecords {
  /** Without a transaction it commits at once. Unlike the others, it rejects with a TransportError. */
  add(name: string, entries: readonly OutboxEntry[], transaction?: Transaction): Promise<void>;
  /**
   * The first entries in line that are not held back, unless it is another relay's turn. The turn
   * then lasts for at least three quarters of `leaseMs`.
   */
  take(
    turn: Turn,
    most: { count: number; bytes: number },
  ): Promise<(OutboxEntry & { id: string; createdAt: number })[]>;
  endTurn(turn: Turn): Promise<void>;
  remove(ids: readonly string[]): Promise<void>;
  /** Takes entries out of the line. Each goes to its end when its time is up. */
  holdBack(entries: readonly { id: string; forMs: number }[]): Promise<void>;
  /** Removes a subject's entries, and those without one that have a body of these letters. */
  erase(subjectHash: string, letterIds: readonly string[], isDryRun: boolean): Promise<number>;
}
