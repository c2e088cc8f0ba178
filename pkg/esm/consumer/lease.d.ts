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
    renew(): Promise<boolean>;
}
