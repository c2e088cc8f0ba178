// The commands that a consumer sends to a store. Each is plain data, and holds everything that its
// audit record needs.
import type { Identifiers } from '../boundary/identity.js';
import type { DeferralReason } from '../transport/delivery.js';
import type { OutgoingMessage } from '../transport/transport.js';
import type { StoredResult } from './results.js';

/** How much of a dead letter's body is stored. */
export const MAX_KEPT_BYTES = 16 * 1024 * 1024;

/** The message that a command is about. */
export interface MessageFacts {
  readonly consumer: string;
  /** Undefined for a refused message whose key cannot be read. */
  readonly key: string | undefined;
  /**
   * Hashes of the message's subject, both as it was sent and as the handler sees it. A refused
   * message may have a subject for each version of its contract.
   */
  readonly subjectHashes: readonly string[];
  readonly identifiers: Identifiers;
  readonly version: number | undefined;
  readonly bytes: number;
  readonly messageId: string | undefined;
  /** When the message was first published, if that is known. */
  readonly publishedAt?: number | undefined;
  /** If the message is a pointer whose object is gone, the tombstone that an erasure leaves of it. */
  readonly objectTombstone?: string | undefined;
}

/** One attempt's hold on a job. The token is random, and so never reused. */
export interface Lease {
  readonly key: string;
  readonly token: string;
  readonly leaseMs: number;
  /**
   * What the store last knew of the job, so that the attempt's next command needs no read. Only the
   * store uses this member.
   */
  memory?: unknown;
}

/**
 * What may be logged about an error. The error's message may quote the payload, so it is left out.
 */
export interface ErrorSummary {
  readonly name: string;
  /** The error's own code, or else that of the nearest cause that has one. */
  readonly code?: string | undefined;
  /** The error's own HTTP status, or else that of the nearest cause that has one. */
  readonly httpStatus?: number | undefined;
}

interface UnderLease {
  readonly message: MessageFacts;
  readonly lease: Lease;
}

/** What kind of job a message is. */
export interface MessageKind {
  /** The contract's name. A stored job with the same key and another contract is a conflict. */
  readonly contract: string;
  readonly formerNames?: readonly string[] | undefined;
  /** A stored job with the same key and another type is a conflict. A missing type matches any. */
  readonly jobType?: string | undefined;
}

/** Starts an attempt, if the job is new or due. */
export interface ClaimCommand extends UnderLease, MessageKind {
  readonly type: 'claim';
  readonly contentHash: string;
  /**
   * The hash of the content without the fields that may differ between copies. A message is a copy
   * of the stored job if either this hash or `contentHash` matches.
   */
  readonly comparableHash: string;
  /**
   * `comparableHash` with dates as the message spelled them, as records from before 0.3.0 hold it.
   */
  readonly spelledComparableHash?: string | undefined;
  /**
   * Whether the message has its version from `defaultVersion`, and its content hash can be compared
   * with that of a job from before the contract had versions.
   */
  readonly lacksVersion?: boolean | undefined;
  /** A hash that identifies the broker's message, if its handler may edit or postpone it. */
  readonly origin?: string | undefined;
  /** Whether different content under the same key and version counts as the same job. */
  readonly ignoresConflicts: boolean;
  /** Whether to take the job from a worker whose lease has expired. */
  readonly takesOver: boolean;
  readonly letters: LetterAddresses;
}

export interface CompleteCommand extends UnderLease {
  readonly type: 'complete';
  readonly attempt: number;
  readonly result: StoredResult;
  /** Why the result could not be stored. */
  readonly error?: ErrorSummary | undefined;
  /**
   * Set if the completion commits with the handler's own writes. Such a completion must not be
   * accepted twice, because that would commit those writes twice.
   */
  readonly isInTransaction?: true;
}

/** Ends a failed attempt. The job is due after `delayMs`. */
export interface RetryCommand extends UnderLease {
  readonly type: 'retry';
  readonly attempt: number;
  readonly delayMs: number;
  readonly error: ErrorSummary;
}

/** Ends an attempt without counting it. The job is due after `delayMs`. */
export interface DeferCommand extends UnderLease {
  readonly type: 'defer';
  readonly attempt?: number | undefined;
  readonly reason: DeferralReason;
  readonly delayMs: number;
  readonly error: ErrorSummary;
}

export interface DeadLetterCommand {
  readonly type: 'deadLetter';
  readonly message: MessageFacts;
  /** With a lease, the job is dead-lettered too. Without one, see `refused`. */
  readonly lease?: Lease | undefined;
  /** Absent if the handler did not run. The claim then does not count as an attempt. */
  readonly attempt?: number | undefined;
  readonly reason: string;
  readonly error?: ErrorSummary | undefined;
  readonly letter: DeadLetterInput;
  readonly letters: LetterAddresses;
  /** With a lease, the content hashes of the letter's body, which a handler may have edited. */
  readonly contentHashes?: string[] | undefined;
  /**
   * Identifies a message that its contract has refused. An earlier contract may have accepted it.
   * Its unfinished job is then dead-lettered too, and any other job with this key is unchanged.
   */
  readonly refused?:
    | (MessageKind & Partial<Record<'contentHash' | 'origin', string | undefined>>)
    | undefined;
}

/**
 * Every consumer and hash under which a message may already have a dead letter. There are several,
 * because a router may have refused the message, or its key may have been unreadable at the time.
 * If any of those letters is erased, the message counts as erased. A new letter takes the first
 * hash.
 */
export interface LetterAddresses {
  readonly consumers: readonly string[];
  /** From `letterHash`. */
  readonly hashes: readonly string[];
}

/** What a dead letter holds beyond its audit record. */
export interface DeadLetterInput {
  /** The message's body, truncated to `MAX_KEPT_BYTES`. */
  readonly body: Buffer;
  readonly jobType?: string | undefined;
  /** The name of the router that the message came through. */
  readonly router?: string | undefined;
  readonly resend: Resend;
  /**
   * The error's message and stack may quote the payload, so they are shown and removed with the
   * body.
   */
  readonly errorMessage?: string | undefined;
  readonly stack?: string | undefined;
  readonly issues?: readonly DeadLetterIssue[] | undefined;
  readonly hint?: string | undefined;
}

/** What a redrive sends beside the body, so that the message is the same job again. */
export type Resend = Pick<
  OutgoingMessage,
  'type' | 'jobKey' | 'redriveOptions' | 'publishedAt' | 'publishId'
> &
  // Only an outbox's letter has these, since its message never reached a broker.
  Pick<OutgoingMessage, 'groupId' | 'hasDefaultGroup' | 'hasCommonGroup'>;

/** One validation issue in a refused message. It holds no text from the payload. */
export interface DeadLetterIssue {
  /** The JSON Pointer to the invalid value. An undeclared key is shown as `*`. */
  readonly path: string;
  readonly keyword: string;
  /** The byte position in the body. */
  readonly offset?: number | undefined;
}

/** Adds a delivery that changed nothing to its job's audit trail. */
export interface NoteCommand {
  readonly type: 'note';
  readonly message: MessageFacts;
  readonly status: 'duplicate' | 'deferred' | 'dead-lettered';
  readonly attempt?: number | undefined;
  readonly reason?: string | undefined;
  readonly delayMs?: number | undefined;
  readonly error?: ErrorSummary | undefined;
}

export type ConsumerCommand =
  ClaimCommand | CompleteCommand | RetryCommand | DeferCommand | DeadLetterCommand | NoteCommand;

export interface RenewCommand {
  readonly type: 'renew';
  readonly lease: Lease;
}

/** Asks what has become of a completion that was written in the caller's transaction. */
export interface FindCommitCommand {
  readonly type: 'findCommit';
  readonly lease: Lease;
}

/**
 * One call of a step's function. The call is open from when the store allows it until its effect is
 * known.
 */
export interface StepCall {
  readonly step: string;
  readonly id: string;
}

export interface BeginStepCommand {
  readonly type: 'beginStep';
  readonly lease: Lease;
  readonly call: StepCall;
  readonly retryWithinMs: number;
}

export type EndStepCommand = { readonly key: string; readonly call: StepCall } & (
  | { readonly type: 'finishStep'; readonly result: StoredResult }
  | { readonly type: 'cancelStep' }
);
