import type { Explanation, IssueDetail } from '../errors.js';
import type { Memory } from '../wasm/memory.js';
export interface Rejection {
    explanation: Explanation;
    /** One for each issue. */
    details: IssueDetail[];
}
/** Offsets are kept only if they count in bytes that the caller has. */
export declare function readRejection(memory: Memory, source: 'body' | 'value'): Rejection;
