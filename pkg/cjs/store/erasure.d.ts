import { type ActionOptions } from './action.js';
import { type Desk } from './desk.js';
import { type Subject } from './keys.js';
/** How many records of each kind held something of the subject's. */
export interface Erased {
    readonly jobs: number;
    readonly deadLetters: number;
    readonly payloads: number;
    /** Messages that were waiting in an outbox, if there were any. */
    readonly outbox?: number;
    /**
     * Present if some dead letters stay that may be the subject's. They name no subject, and their
     * bodies cannot be searched or do not settle it. Look at them, and discard those that are.
     */
    readonly notSearched?: number;
}
/**
 * The tombstone comes first, so that no earlier message is stored again. A job comes after its
 * letters, and is the way to them until then, so an erasure that is interrupted can be run again.
 */
export declare function erase(desk: Desk, subject: Subject, options?: ActionOptions): Promise<Erased>;
