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
  /** How many earlier attempts were deferred, and so did not count. Snoozes are left out. */
  readonly deferrals: number;
  /** The time since the job's first claim, or its last redrive. */
  readonly ageMs: number;
  readonly reason: 'LEASE_EXPIRED' | undefined;
  /** Why the last attempt was deferred, if it was. */
  readonly deferredFor: string | undefined;
}

/**
 * Another worker holds the job, or it is not yet due. A lease has expired if `dueInMs` is 0 or
 * less.
 */
export interface Unavailable {
  readonly found: 'running' | 'waiting';
  readonly dueInMs: number;
  readonly attempts: number;
  /** How often the job has been taken over. */
  readonly takeovers: number;
  /**
   * Whether the job was last claimed for this same broker message, rather than for a copy of it.
   */
  readonly isSameMessage: boolean;
}

export type Claim =
  | Claimed
  | Unavailable
  | { readonly found: 'completed' | 'erased'; readonly result: Uint8Array | null }
  | ({
      readonly found: 'dead-lettered';
      readonly reason: string;
      readonly deadLetterId: string;
    } & Pick<Unavailable, 'isSameMessage'>)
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
  /** `repeatableMs` is how much longer an uncertain call may be repeated. */
  | { readonly found: 'go'; readonly repeatableMs?: number }
  | { readonly found: 'uncertain' | 'lease-lost' }
  | { readonly found: 'done'; readonly result: Uint8Array | null };

export type { StepCall, Transaction };

/** What has become of a completion that was written in the caller's transaction. */
export type Commit = 'committed' | 'rolled-back' | 'open' | 'lease-lost';

export interface TransactionRequest {
  readonly lease: Lease;
  /** When this signal aborts, the transaction is rolled back. It aborts within `timeoutMs`. */
  readonly signal: AbortSignal;
  readonly timeoutMs: number;
  work(transaction: Transaction): Promise<CompleteCommand>;
}

/**
 * A command with a lease takes effect only while the job still has the lease's token, and its
 * result says whether it did. Such a command may be repeated after a lost reply. Its audit record
 * commits with it. Every call ends in bounded time, and none waits for a job that another worker
 * holds.
 */
export interface JobRecords {
  /** Resolves if the store takes writes. */
  probe(): Promise<void>;
  claim(command: ClaimCommand): Promise<Claim>;
  renew(lease: Lease): Promise<boolean>;
  complete(command: CompleteCommand): Promise<boolean>;
  retry(command: RetryCommand): Promise<boolean>;
  defer(command: DeferCommand): Promise<boolean>;
  /**
   * Undefined if the command's lease is lost, or if a worker is running a refused message's job. A
   * copy of an erased job leaves an erased letter.
   */
  deadLetter(command: DeadLetterCommand): Promise<DeadLettered | undefined>;
  /** Returns false if the outcome that the note records is no longer true of the job. */
  note(command: NoteCommand, claimedWith?: Lease): Promise<boolean>;
  exists(key: string): Promise<boolean>;
  /** Whether a delivery would be answered at once: the job is completed, erased or dead-lettered. */
  hasEnded(key: string): Promise<boolean>;
  /**
   * Records that a call is about to be made. It refuses if the step is done, or if an earlier call
   * is still open and the step began more than `retryWithinMs` ago.
   */
  beginStep(lease: Lease, call: StepCall, retryWithinMs: number): Promise<StepDecision>;
  /**
   * Records a call's result. This works even if the lease is lost, because the effect has happened
   * whoever holds the job now. Only the step's first result is kept.
   */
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
   * `transact` does, or with an error from the caller's database library. A store has both this
   * method and `findCommit`, or neither.
   */
  completeIn?(transaction: Transaction, command: CompleteCommand): Promise<void>;
  findCommit?(lease: Lease): Promise<Commit>;
}

export interface OutboxEntry {
  readonly body: Buffer;
  /** The message's other members, encoded as a `StoredResult`. */
  readonly envelope: Buffer;
  /** How long to delay the message. In an entry from `take`, this is the delay that remains. */
  readonly delayMs: number;
  /** The subject as it was sent, and as the handler will see it if that differs. */
  readonly subjectHashes: readonly string[];
}

/** One relay's lease on an outbox. Relays take turns, so that only one sends at a time. */
export interface Turn {
  readonly name: string;
  readonly token: string;
  readonly leaseMs: number;
}

export interface OutboxRecords {
  /**
   * Appends entries, and commits at once if there is no transaction. Unlike the other methods, it
   * rejects with a TransportError.
   */
  add(name: string, entries: readonly OutboxEntry[], transaction?: Transaction): Promise<void>;
  /**
   * Returns the first entries that are not held back, or none if it is another relay's turn. The
   * caller's turn then lasts for at least three quarters of `leaseMs`.
   */
  take(
    turn: Turn,
    most: { count: number; bytes: number },
  ): Promise<(OutboxEntry & { id: string; createdAt: number })[]>;
  endTurn(turn: Turn): Promise<void>;
  remove(ids: readonly string[]): Promise<void>;
  /** Hides each entry from `take` for `forMs`. The entry then rejoins the outbox at its end. */
  holdBack(entries: readonly { id: string; forMs: number }[]): Promise<void>;
  /**
   * Removes a subject's entries, and any entry without a subject that has the same body as one of
   * these dead letters. Returns how many.
   */
  erase(subjectHash: string, letterIds: readonly string[], isDryRun: boolean): Promise<number>;
}
