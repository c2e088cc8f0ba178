import type { AuditRecord } from '../consumer/audit.js';
import type { Claim, ClaimRequest, Lease } from '../consumer/records.js';
import { type Query } from './database.js';
export declare function claim(query: Query, isEmbedded: boolean, { token, leaseMs }: Lease, request: ClaimRequest, audit: AuditRecord): Promise<Claim>;
export declare function hasEnded(query: Query, key: Buffer): Promise<boolean>;
export declare function renew(query: Query, lease: Lease): Promise<boolean>;
