import type { Clock } from '../clock.js';
import type { Lease } from '../store/commands.js';
import type { JobRecords } from '../store/records.js';
/** Keeps a lease renewed until `release`, and knows until when it certainly holds. */
export declare class HeldLease {
    #private;
    readonly lease: Lease;
    /** While the job's own transaction has its record locked, a renewal could only wait for it. */
    isCommitting: boolean;
    constructor(lease: Lease, claimedAt: number, { records, clock }: {
        readonly records: JobRecords;
        readonly clock: Clock;
    }, onLost: () => void);
    /** False after a stall of this process: another worker may have the job by now. */
    get isCertain(): boolean;
    release(): void;
    /**
     * Extends it once for a whole attempt, in place of renewals. Each of those changes the job's record,
     * and a transaction that keeps one snapshot could then not write the job's completion.
     */
    holdFor(ms: number): Promise<boolean>;
    renew(): Promise<boolean>;
}
