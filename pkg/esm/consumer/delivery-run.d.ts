import type { DeadLetterCommand, Lease, NoteCommand } from '../store/commands.js';
import type { DeferralReason, Outcome } from '../transport/delivery.js';
import type { Message, RefusedMessage } from './message.js';
import type { Settings } from './options.js';
import type { Report } from './report.js';
import type { ConsumerState } from './state.js';
import { WriteQueue } from './store-link.js';
type DeadLetterCause = Pick<DeadLetterCommand, 'lease' | 'attempt' | 'reason'> & Pick<DeadLetterCommand['letter'], 'issues' | 'hint' | 'errorMessage' | 'stack'>;
/** What can become of any message: a dead letter, or a deferral. */
export declare class DeliveryRun<Read extends Message> {
    protected readonly state: ConsumerState;
    protected readonly settings: Settings;
    protected readonly message: Read;
    protected readonly report: Report;
    protected readonly writes: WriteQueue;
    protected claimedWith: Lease | undefined;
    constructor(state: ConsumerState, message: Read, report: Report);
    refuse(this: DeliveryRun<RefusedMessage>): Promise<Outcome>;
    protected withStore(work: () => Promise<Outcome>): Promise<Outcome>;
    protected defer(reason: DeferralReason, delayMs: number, failure?: {
        thrown: unknown;
    }): Outcome;
    protected deadLetter({ lease, attempt, reason, ...diagnosis }: DeadLetterCause, failure?: {
        thrown: unknown;
    }): Promise<Outcome>;
    protected leaseLost({ key, leaseMs }: Lease, attempt: number | undefined, failure?: {
        thrown: unknown;
    }): Promise<Outcome>;
    /**
     * For an outcome that is already true. A deferral stands even if its audit record cannot be stored.
     * Any other ends the message, and that record's commit is the proof that the outcome will last.
     */
    protected answer(outcome: Extract<Outcome, {
        status: NoteCommand['status'];
    }>, details?: Pick<NoteCommand, 'attempt' | 'reason'>, failure?: {
        thrown: unknown;
    }): Promise<Outcome>;
}
export {};
