import { type DecodedJob } from '../boundary/identity.js';
import type { Delivery } from '../transport/delivery.js';
import type { Route } from './correction.js';
interface Change {
    readonly code: 'KEY_CHANGED' | 'SUBJECT_CHANGED';
    readonly message: string;
}
/**
 * Throws if the contract refuses `corrected`. A key or subject field may change only where it is
 * missing or at fault, and never once the job has run.
 */
export declare function compareBodies(original: Buffer, corrected: Buffer, route: Route, outer: Delivery, hasRun: boolean): {
    job: DecodedJob;
    key: string;
    change: Change | undefined;
};
export {};
