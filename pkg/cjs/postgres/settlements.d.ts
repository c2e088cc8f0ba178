import type { AuditRecord } from '../consumer/audit.js';
import { type Completion, type Evidence, type Filed, type Lease } from '../consumer/records.js';
import { type Query } from './database.js';
export declare const IS_HELD = "key = $key::bytea and token = $token::uuid and state = 'running'";
export declare function complete(query: Query, { token }: Lease, { result, audit }: Completion): Promise<boolean>;
export declare function release(query: Query, { token }: Lease, audit: AuditRecord): Promise<boolean>;
export declare function giveUp(query: Query, { token }: Lease, evidence: Evidence, audit: AuditRecord): Promise<{
    id: string;
    isNew: boolean;
}>;
export declare function setAside(query: Query, evidence: Evidence, audit: AuditRecord): Promise<Filed>;
export declare function note(query: Query, audit: AuditRecord): Promise<void>;
