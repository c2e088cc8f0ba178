import type { Expiry, JobQuery } from '../../../store/adapter.js';
import { type JobRecord, type LetterRecord } from '../../../store/stored.js';
import type { Connection } from './connection.js';
import { type WithTrails } from './records.js';
export declare function jobsWith(redis: Connection, keys: readonly string[]): Promise<({
    key: string;
    revision: number;
    consumer: string;
    state: import("../../../store/history.js").JobState;
    token?: string | undefined;
    attempts: number;
    deferrals: number;
    takeovers: number;
    createdAt: number;
    openedAt: number;
    updatedAt: number;
    dueAt: number;
    reason?: string | undefined;
    deadLetterId?: string | undefined;
    message: import("../../../store/stored.js").MessageRecord;
    result: undefined;
} | undefined)[]>;
export declare function findJobs(redis: Connection, query: JobQuery): Promise<JobRecord[]>;
export declare function removeJobs(redis: Connection, jobs: readonly JobRecord[]): Promise<number>;
export declare function readTrail(redis: Connection, of: {
    jobKey: string;
} | WithTrails<LetterRecord>): Promise<import("../../../store/history.js").HistoryEvent[]>;
export declare function removeExpired(redis: Connection, { tombstonesMs, countsMs }: Expiry): Promise<number>;
