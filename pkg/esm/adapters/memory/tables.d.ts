import type { Identifiers } from '../../boundary/identity.js';
import { type AuditEntry } from '../../store/audit.js';
import type { Command, DeadLetterIssue, ErrorSummary, Resend } from '../../store/commands.js';
import type { DeadLetterState } from '../../store/dead-letters.js';
import type { HistoryEvent, JobState } from '../../store/history.js';
import type { PayloadContent } from '../../store/payloads.js';
import type { StoredResult } from '../../store/results.js';
/** Times are epoch milliseconds, and hashes are hexadecimal. */
export interface Job {
    readonly key: string;
    readonly consumer: string;
    readonly createdAt: number;
    readonly steps: Map<string, Step>;
    state: JobState;
    contract?: string | undefined;
    token?: string | undefined;
    attempts: number;
    deferrals: number;
    takeovers: number;
    dueAt: number;
    openedAt: number;
    updatedAt: number;
    version?: number | undefined;
    contentHashes: string[];
    subjects: string[];
    identifiers: Identifiers;
    reason?: string | undefined;
    deadLetterId?: string | undefined;
    result: StoredResult;
}
/** It is done once it has `finishedAt`. Until then it is uncertain while any call is open. */
export interface Step {
    readonly openCalls: Set<string>;
    startedAt: number;
    finishedAt?: number | undefined;
    result: StoredResult;
}
export interface Letter {
    readonly id: string;
    readonly consumer: string;
    readonly hash: string;
    readonly reason: string;
    readonly version: number | undefined;
    readonly bytes: number;
    readonly createdAt: number;
    jobKey: string | undefined;
    state: DeadLetterState;
    deliveries: number;
    lastSeenAt: number;
    diagnosis: {
        readonly error: ErrorSummary | undefined;
        readonly issues: readonly DeadLetterIssue[];
        readonly hint: string | undefined;
    };
    /** All that erasure removes. */
    personal: {
        subjects?: string[];
        /** Those of its corrections. */
        addedSubjects?: string[];
        identifiers?: Identifiers;
        messageId?: string | undefined;
        type?: string | undefined;
        resend?: Resend | undefined;
        errorMessage?: string | undefined;
        stack?: string | undefined;
        body?: Buffer | undefined;
        correctedBody?: Buffer | undefined;
    };
}
export interface TrailEntry {
    readonly consumer: string;
    readonly jobKey: string | undefined;
    event: HistoryEvent;
}
export declare const hex: (hash: Buffer) => string;
export declare const isUncertain: (step: Step) => boolean;
export declare const subjectsOf: ({ personal }: Letter) => string[];
/** A copy, without the members that say nothing. */
export declare function compact<T extends object>(record: {
    [K in keyof T]: T[K] | undefined;
}): T;
export declare class Tables {
    readonly jobs: Map<string, Job>;
    /** By id, in rising order. */
    readonly letters: Map<string, Letter>;
    readonly lettersByHash: Map<string, Letter[]>;
    readonly payloads: Map<string, {
        content?: PayloadContent | undefined;
        expiresAt: number;
    }>;
    /** When each was left. */
    readonly tombstones: Map<string, number>;
    trail: TrailEntry[];
    lastLetterId: number;
    readonly now: () => number;
    constructor(now: () => number);
    /** A job with no content yet, which is due now. */
    addJob(key: string, consumer: string, state: JobState): Job;
    /** A conflicting message has a job's key, but is not that job's letter. */
    jobOf(letter: Letter): Job | undefined;
    audit(command: Command, changes?: Partial<AuditEntry> & Pick<HistoryEvent, 'deadLetterId' | 'messageId'>): void;
    addToTrail({ consumer, jobKey }: Omit<TrailEntry, 'event'>, event: Omit<HistoryEvent, 'at'>): void;
}
