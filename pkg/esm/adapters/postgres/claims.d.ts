import type { ClaimCommand, Lease } from '../../store/commands.js';
import type { Claim } from '../../store/records.js';
import type { Query } from './database.js';
/**
 * A condition that is always true, and limits the statement's waits for a lock. A worker that went
 * silent before its COMMIT holds its job's row, and those who wait for it would fill their pools.
 */
export declare const WAITS_BRIEFLY = "set_config('lock_timeout', '500ms', true) <> ''";
export declare function claim(query: Query, isEmbedded: boolean, command: ClaimCommand): Promise<Claim>;
export declare function hasEnded(query: Query, key: Buffer): Promise<boolean>;
export declare function renew(query: Query, lease: Lease): Promise<boolean>;
