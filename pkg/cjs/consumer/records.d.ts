import type { AuditRecord } from './audit.js';
import type { Transaction } from './context.js';
import type { StoredResult } from './results.js';
/** How much of a dead letter's body is stored. */
export declare const MAX_KEPT_BYTES: number;
/** One attempt's hold on a job. The token is random, and so never reused. */
export interface Lease {
    readonly key: Buffer;
    readonly token: string;
    readonly leaseMs: number;
}
export interface ClaimRequest {
    readonly contentHash: Buffer;
    readonly subjectHash: Buffer | undefined;
    /** Whether other content under the same key and version is the same job. */
    readonly ignoresConflicts: boolean;
    /** False when an ended lease may only mean that its holder could not reach the store. */
    readonly mayTakeOver: boolean;
}
export type Claim = {
    readonly found: 'claimed';
    attempt: number;
    ageMs: number;
    reason: string | undefined;
} | {
    readonly found: 'running' | 'waiting';
    dueInMs: number;
} | {
    readonly found: 'completed' | 'erased';
    result: Uint8Array | null;
} | {
    readonly found: 'dead-lettered';
    reason: string;
    deadLetterId: string;
} | {
    readonly found: 'conflict';
};
/** A fault in a refused message, without a word of the payload. */
export interface DeadLetterIssue {
    /** Keys that the schema does not declare read `*`. */
    readonly path: string;
    readonly keyword: string;
    /** The byte position in the body. */
    readonly offset?: number | undefined;
}
/** What a dead letter holds beyond its audit record. */
export interface Evidence {
    readonly body: Buffer;
    readonly subjectHash: Buffer | undefined;
    readonly errorMessage?: string | undefined;
    readonly issues?: readonly DeadLetterIssue[] | undefined;
    readonly hint?: string | undefined;
}
export interface Filed {
    readonly id: string;
    /** False when a redelivery found its dead letter already there. */
    readonly isNew: boolean;
}
export interface Completion {
    readonly result: StoredResult;
    readonly audit: AuditRecord;
}
/** One call of a step's function. It is open from the decision until its effect is known. */
export interface StepCall {
    readonly step: string;
    readonly id: string;
}
export type StepDecision = {
    readonly found: 'go' | 'uncertain' | 'lease-lost';
} | {
    readonly found: 'done';
    result: Uint8Array | null;
};
/**
 * A write under a lease takes effect only while the token matches, and says whether it did. It may
 * be repeated after a lost reply. An audit record commits with the change that it tells of.
 */
export interface JobRecords {
    /** Resolves if the store takes writes. */
    probe(): Promise<void>;
    claim(lease: Lease, request: ClaimRequest, audit: AuditRecord): Promise<Claim>;
    renew(lease: Lease): Promise<boolean>;
    complete(lease: Lease, completion: Completion): Promise<boolean>;
    /** Makes the job due after `audit.delayMs`. A `deferred` event gives the attempt back. */
    release(lease: Lease, audit: AuditRecord): Promise<boolean>;
    /** Ends the job as a dead letter. Without `audit.attempt`, the claim was not an attempt. */
    giveUp(lease: Lease, evidence: Evidence, audit: AuditRecord): Promise<Filed | undefined>;
    /** Files a message that was never claimed, and leaves any job of its key alone. */
    setAside(evidence: Evidence, audit: AuditRecord): Promise<Filed>;
    /** Whether a delivery would be answered at once: the job is completed, erased or set aside. */
    hasEnded(key: Buffer): Promise<boolean>;
    /** Adds to a job's trail, and changes nothing else. */
    note(audit: AuditRecord): Promise<void>;
    /** Opens the call, unless the step is done, or has one open from over `retryWithinMs` ago. */
    beginStep(lease: Lease, call: StepCall, retryWithinMs: number): Promise<StepDecision>;
    /** Needs no lease: a result is true whoever holds the job now. The first one stands. */
    finishStep(key: Buffer, call: StepCall, result: StoredResult): Promise<void>;
    /** Closes a call that had no effect. Other calls of the step stay open. */
    cancelStep(key: Buffer, call: StepCall): Promise<void>;
    /** Commits `work` and the job's completion, or neither. Rejects with LeaseLostError if not held. */
    transact(lease: Lease, work: (transaction: Transaction) => Promise<Completion>, signal: AbortSignal): Promise<void>;
}
