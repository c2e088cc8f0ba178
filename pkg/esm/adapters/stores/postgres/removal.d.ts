import type { Change, Expiry, Written } from '../../../store/adapter.js';
import type { JobRecord } from '../../../store/stored.js';
import type { Database } from './database.js';
export declare function writeAndForget(database: Database, changes: readonly Change[]): Promise<Written[]>;
export declare function removeJobs(database: Database, jobs: readonly JobRecord[]): Promise<number>;
export declare function removeExpired({ maintenance }: Database, expiry: Expiry): Promise<number>;
