import type { Identifiers } from '../boundary/identity.js';
export type { Identifiers };
export declare function maskedPathsOf(error: unknown): string[] | undefined;
/** Gives a hook the record without the members that say nothing. It never rejects. */
export declare function callAuditHook<Audit extends object>(onAudit: (record: Audit) => unknown, record: Audit, onFailure?: (thrown: unknown) => void): Promise<void>;
