// What a consumer tells a store. Each command is plain data, and says all that its audit record will.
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
  /** As it was sent, and as the handler sees it. A refused message has one for each version. */
  readonly subjectHashes: readonly string[];
  readonly identifiers: Identifiers;
  readonly version: number | undefined;
  readonly bytes: number;
  readonly messageId: string | undefined;
  /** When it was first published, if that is known. */
  readonly publishedAt?: number | undefined;
}

/** One attempt's hold on a job. The token is random, and so never reused. */
export interface Lease {
  readonly key: string;
  readonly token: string;
  readonly leaseMs: number;
  /** The store's own: what it knows of the job, so that the attempt's next command need not read. */
  memory?: unknown;
}

/** What may be logged about an error. Its message may quote the payload, so it is left out. */
export interface ErrorSummary {
  readonly name: string;
  /** Its own, or else that of the nearest cause that has one. Likewise `httpStatus`. */
  readonly code?: string | undefined;
  readonly httpStatus?: number | undefined;
}

interface UnderLease {
  readonly message: MessageFacts;
  readonly lease: Lease;
}

/** Starts an attempt, if the job is new or due. */
export interface ClaimCommand extends UnderLease {
  readonly type: 'claim';
  /** The contract's name. Under another one, a known key belongs to another job. */
  readonly contract: string;
  readonly formerNames?: readonly string[] | undefined;
  /** Likewise under another type. A job or a message without one matches any. */
  readonly jobType?: string | undefined;
  readonly contentHash: string;
  /** Of the content without what may differ between copies. A match of either is the same job. */
  readonly comparableHash: string;
  /** The same with dates as they were spelled, which records from before 0.3.0 hold. */
  readonly spelledComparableHash?: string | undefined;
  /** The hash of the very message, where its handler may edit or postpone it. */
  readonly origin?: string | undefined;
  /** Whether other content under the same key and version is the same job. */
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
  /** It commits with the handler's own writes, so a second one would commit those twice. */
  readonly isInTransaction?: true;
}

/** Ends a failed attempt. The job is due after `delayMs`. */
export interface RetryCommand extends UnderLease {
  readonly type: 'retry';
  readonly attempt: number;
  readonly delayMs: number;
  readonly error: ErrorSummary;
}

/** Ends an attempt and gives it back. The job is due after `delayMs`. */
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
  /** With a lease, the job ends too. Without one, any job of the message's key is left alone. */
  readonly lease?: Lease | undefined;
  /** Absent under a lease if the handler did not run, so that the claim was no attempt. */
  readonly attempt?: number | undefined;
  readonly reason: string;
  readonly error?: ErrorSummary | undefined;
  readonly letter: DeadLetterInput;
  readonly letters: LetterAddresses;
  /** Under a lease: those of the letter's message, if the handler has changed it. */
  readonly contentHashes?: string[] | undefined;
}

/**
 * Where a message's dead letters may be: it may have been refused by a router, or before its key
 * could be read. If one of them is erased, the message is too. A new letter takes the first hash.
 */
export interface LetterAddresses {
  readonly consumers: readonly string[];
  /** From `letterHash`. */
  readonly hashes: readonly string[];
}

/** What a dead letter holds beyond its audit record. */
export interface DeadLetterInput {
  /** Cut at `MAX_KEPT_BYTES`. */
  readonly body: Buffer;
  readonly jobType?: string | undefined;
  /** The name of the router that it came through. */
  readonly router?: string | undefined;
  readonly resend: Resend;
  /** It and the stack may quote the payload, so they are shown and removed with the body. */
  readonly errorMessage?: string | undefined;
  readonly stack?: string | undefined;
  readonly issues?: readonly DeadLetterIssue[] | undefined;
  readonly hint?: string | undefined;
}

/** What a redrive sends beside the body, so that the message is the same job again. */
export type Resend = Pick<
  OutgoingMessage,
  'type' | 'jobKey' | 'redriveOptions' | 'publishedAt' | 'publishId'
>;

/** A fault in a refused message, without a word of the payload. */
export interface DeadLetterIssue {
  /** Keys that the schema does not declare read `*`. */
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

/** One call of a step's function. It is open from the decision until its effect is known. */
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
