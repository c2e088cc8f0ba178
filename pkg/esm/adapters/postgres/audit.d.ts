import type { Command } from '../../store/commands.js';
/**
 * SQL for whether an audit record is about a job, in the terms of `audit_by_cohort`. A record carries
 * its job's cohort if its statement had that at hand, as those of claims and settlements do, or else 0.
 */
export declare function isOfJob(key: string, cohort: string): string;
interface Columns {
    readonly cohort?: string;
    readonly attempt?: string;
    readonly reason?: string;
    readonly deadLetterId?: string;
    readonly messageId?: string;
}
/**
 * SQL that stores the audit record in `parametersOf`, once for each row of `source`. A job's
 * identifiers are not repeated here, so that they stand in one place.
 */
export declare function insertAudit(source: string, columns?: Columns): string;
/** The same for a `source` whose rows hold those parameters. `entry` is their event, attempt, reason and detail. */
export declare function insertAuditOfRows(source: string, entry: string): string;
/** What every command says of its message and its lease, and its audit record. */
export declare function parametersOf(command: Command): {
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
};
export {};
