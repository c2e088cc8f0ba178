import { type Contract } from '../index.js';
/** The contract's key fields and audit fields, by name. Text is cut at 256 characters. */
export type Identifiers = Readonly<Record<string, string | number | boolean>>;
/** Takes any value: one that the contract refused may lack some identifiers, or all. */
export declare function identifiersOf(contract: Contract, value: unknown): Identifiers;
export declare function maskedPathsOf(error: unknown): string[] | undefined;
/** Gives a hook the record without the members that say nothing. It never rejects. */
export declare function callAuditHook<Audit extends object>(onAudit: (record: Audit) => unknown, record: Audit, onFailure?: (thrown: unknown) => void): Promise<void>;
