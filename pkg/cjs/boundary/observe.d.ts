import type { Contract } from './contract/contract-types.js';
import { type ErrorCode } from './errors.js';
/** One way in which messages broke the contract. It holds nothing from any of them. */
export interface ObservedFinding {
    /** `CHECK_FAILED` if the check itself threw. `OTHER` counts all beyond the first 1,000 kinds. */
    readonly code: ErrorCode | 'CHECK_FAILED' | 'OTHER';
    /** A JSON Pointer, with `*` for an array's index and for a key that no schema declares. */
    readonly path: string;
    readonly keyword: string;
    /** How many messages have had it. */
    readonly count: number;
}
export interface ObserveOptions {
    /** Called for each finding of each message. Log where `count` is 1 to see each kind once. */
    readonly onFinding?: ((finding: ObservedFinding) => unknown) | undefined;
    /** `publish` checks a value as encode would, `unknownFields` included. Default: `consume`. */
    readonly side?: 'consume' | 'publish' | undefined;
}
export interface ContractObserver {
    /** Takes a body, as text or bytes, or a value. It never throws, and changes nothing. */
    observe(bodyOrValue: unknown): void;
    /** The most frequent finding comes first. */
    report(): {
        seen: number;
        refused: number;
        findings: ObservedFinding[];
    };
}
/** Counts what a contract would refuse, so that it can be tried before it is enforced. */
export declare function observeContract(contract: Contract, options?: ObserveOptions): ContractObserver;
