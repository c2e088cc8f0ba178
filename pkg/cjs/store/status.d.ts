import type { Identifiers } from '../boundary/identity.js';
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
    /** Present while messages wait in the outbox of this name. */
    readonly outbox?: {
        readonly backlog: number;
        readonly oldestAt: Date;
        /** The oldest has waited for longer than `overdueAfterMs`. */
        readonly isOverdue: boolean;
    };
}
export declare const MOST_OVERDUE_SHOWN = 10;
export interface StatusQuery {
    readonly consumer: string | undefined;
    readonly overdueAfterMs: number;
}
export declare function statusQuery(options?: StatusOptions): StatusQuery;
type Tally = {
    -readonly [K in keyof ConsumerStatus]: ConsumerStatus[K];
};
/** Where a store adds up its consumers' statuses. */
export declare class StatusSheet {
    #private;
    of(consumer: string): Tally;
    byName(): ConsumerStatus[];
}
export {};
