import type { ClaimCommand, Lease } from '../../store/commands.js';
import type { Claim } from '../../store/records.js';
import type { Query } from './database.js';
/**
 * A condition that is always true, and limits the statement's waits for a lock. A worker that went
 * silent before its COMMIT holds its job's row, and those who wait for it would fill their pools.
 */
export declare const WAITS_BRIEFLY = "set_config('lock_timeout', '500ms', true) <> ''";
export declare const NEW_JOB_COLUMNS = "key, consumer, contract, state, token, attempts, due_at,\n  version, content_hash, comparable_hash, subject_hash, identifiers";
export interface ClaimRow {
    found: Claim['found'];
    attempts: number;
    count: number;
    reason: string | null;
    detail: string | null;
    ms: number;
}
export declare function claimParameters(command: ClaimCommand): {
    consumer: string;
    event: "claimed" | "completed" | "dead-lettered" | "deferred" | "duplicate" | "retry";
    key: Buffer<ArrayBufferLike> | undefined;
    subjectHash: Buffer<ArrayBufferLike>;
    token: string | undefined;
    leaseMs: number | undefined;
    attempt: number | undefined;
    version: number | undefined;
    bytes: number;
    messageId: string | undefined;
    reason: string | undefined;
    delayMs: number | undefined;
    detail: string | undefined;
} & {
    contract: string | undefined;
    contentHash: Buffer<ArrayBufferLike>;
    comparableHash: Buffer<ArrayBufferLike> | undefined;
    ignoresConflicts: boolean;
    takesOver: boolean;
    letterConsumers: readonly string[];
    letterHashes: readonly Buffer<ArrayBufferLike>[];
    identifiers: string;
};
export declare const FIRST_ATTEMPT: Claim;
/** Undefined unless the job is new. */
export declare function createJob(query: Query, command: ClaimCommand): Promise<Claim | undefined>;
export declare function claim(query: Query, isEmbedded: boolean, command: ClaimCommand): Promise<Claim>;
export declare function claimOf({ found, attempts, count, reason, detail, ms }: ClaimRow): Claim;
export declare function hasEnded(query: Query, key: Buffer): Promise<boolean>;
export declare function renew(query: Query, lease: Lease): Promise<boolean>;
