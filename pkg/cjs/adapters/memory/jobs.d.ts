import type { ClaimCommand, CompleteCommand, DeadLetterCommand, DeferCommand, Lease, NoteCommand, RetryCommand } from '../../store/commands.js';
import type { Claim, DeadLettered, JobRecords, StepCall, StepDecision } from '../../store/records.js';
import type { StoredResult } from '../../store/results.js';
import { type Job, type Tables } from './tables.js';
/** No method awaits anything, so each is atomic. */
export declare class MemoryJobs implements JobRecords {
    #private;
    constructor(tables: Tables);
    probe(): Promise<void>;
    claim(command: ClaimCommand): Promise<Claim>;
    renew(lease: Lease): Promise<boolean>;
    complete(command: CompleteCommand): Promise<boolean>;
    retry(command: RetryCommand): Promise<boolean>;
    defer(command: DeferCommand): Promise<boolean>;
    deadLetter(command: DeadLetterCommand): Promise<DeadLettered | undefined>;
    note(command: NoteCommand): Promise<void>;
    hasEnded(key: Buffer): Promise<boolean>;
    beginStep(lease: Lease, call: StepCall, retryWithinMs: number): Promise<StepDecision>;
    finishStep(key: Buffer, call: StepCall, result: StoredResult): Promise<void>;
    cancelStep(key: Buffer, call: StepCall): Promise<void>;
}
export declare function isUnfinished({ state }: Job): boolean;
