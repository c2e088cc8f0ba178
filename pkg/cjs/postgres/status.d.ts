import type { Identifiers } from '../telemetry/audit.js';
import { type Query } from './database.js';
import { type JobState } from './history.js';
export interface StatusOptions {
    readonly consumer?: string | undefined;
    /** How long past its time an unfinished job must be to count as overdue. Default 5 minutes. */
    readonly overdueAfterMs?: number | undefined;
}
export interface OverdueJob {
    readonly jobKey: string;
    readonly identifiers: Identifiers;
    readonly state: JobState;
    readonly dueAt: Date;
}
export interface ConsumerStatus {
    readonly consumer: string;
    readonly jobs: Record<JobState, number>;
    readonly openDeadLetters: number;
    /** Unfinished jobs that no delivery has come back for: the broker may have dropped them. */
    readonly overdue: number;
    /** The ten that have waited longest. */
    readonly oldestOverdue: OverdueJob[];
    /** Of every delivery still on record, refused ones and duplicates included. */
    readonly versions: {
        readonly version: number;
        readonly lastSeenAt: Date;
    }[];
}
export declare function status(query: Query, options?: StatusOptions): Promise<ConsumerStatus[]>;
