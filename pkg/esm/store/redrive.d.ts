import type { Clock } from '../clock.js';
import { type Transport } from '../transport/transport.js';
import { type DeadLetterFilter } from './dead-letter-filter.js';
import type { DeadLetterRecords } from './dead-letters.js';
export interface RedriveOptions {
    /** A transport, or a JSON Lines file to append to. A dry run needs neither. */
    readonly to?: Transport | {
        readonly jsonLines: string;
    } | undefined;
    /** Reports what would be sent, and changes nothing. */
    readonly dryRun?: boolean | undefined;
}
/** This list may gain members. */
export type SkipReason = 'UNCERTAIN_STEP' | 'BODY_TRUNCATED' | 'REFUSED_BY_BROKER' | 'NO_LONGER_OPEN';
export interface RedriveReport {
    readonly redriven: string[];
    /** These were not sent, and stay as they were. */
    readonly skipped: {
        readonly id: string;
        readonly reason: SkipReason;
        readonly detail?: string;
    }[];
}
export declare function redrive(records: DeadLetterRecords, clock: Clock, filter: DeadLetterFilter, { to, dryRun, ...rest }?: RedriveOptions): Promise<RedriveReport>;
