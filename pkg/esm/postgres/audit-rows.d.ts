import type { AuditRecord } from '../consumer/audit.js';
interface Columns {
    readonly attempt?: string;
    readonly reason?: string;
    readonly deadLetterId?: string;
    readonly messageId?: string;
}
/**
 * SQL that stores the record from `auditParameters`, once for each row of `source`. A job's
 * identifiers are not repeated here, so that they stand in one place.
 */
export declare function insertAudit(source: string, columns?: Columns): string;
export declare function auditParameters(record: AuditRecord): {
    consumer: string;
    event: "claimed" | "completed" | "dead-lettered" | "deferred" | "duplicate" | "retry";
    key: Buffer<ArrayBuffer> | undefined;
    attempt: number | undefined;
    version: number | undefined;
    bytes: number;
    messageId: string | undefined;
    reason: string | undefined;
    detail: string | undefined;
};
/** SQL that stores an operator's act on each dead letter in `source`. */
export declare function insertOperatorAudit(event: string, source: string, detail?: string): string;
export {};
