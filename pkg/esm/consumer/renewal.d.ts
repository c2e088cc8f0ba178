import type { JobRecords, Lease } from './records.js';
/**
 * Renews a lease three times in its length, until the returned function is called. A renewal does
 * not wait for the one before, which may be stuck on a dead connection.
 */
export declare function keepRenewed(records: JobRecords, lease: Lease, onLost: () => void): () => void;
