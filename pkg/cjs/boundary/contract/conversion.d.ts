import { type CheckResult } from '../codec/checks.js';
import { type Binding } from '../wasm/core.js';
import type { Parser } from './libraries/parser.js';
/** By version. A contract without versions has one entry, under undefined. */
type ByVersion<Value> = ReadonlyMap<number | undefined, Value>;
export interface Parsing {
    readonly run: Parser;
    /** Otherwise the exported schema decides as the library does, and gives the same value. */
    readonly isNeeded: boolean;
}
/** The part of a contract that its file cannot hold. */
export interface Code {
    readonly parsers: ByVersion<Parsing>;
    readonly upgrades: ByVersion<{
        readonly run: (message: never) => unknown;
        readonly to: number;
    }>;
}
/** Each method takes the result of the check that Rust has just made. */
export declare class Conversion {
    #private;
    /** Undefined if Rust's checks are all that there is. The contract must have been compiled. */
    static of(binding: Binding, versionField: string, code: Code): Conversion | undefined;
    private constructor();
    afterDecode(result: CheckResult<unknown>): CheckResult<unknown>;
    afterCheck(result: CheckResult<unknown>): CheckResult<unknown>;
    /** Refuses what the consumer's library or upgrade would. */
    afterEncode(encoded: CheckResult<Buffer>): CheckResult<Buffer>;
    /** The version of what decode returns for a message that was sent as `version`. */
    versionReached(version: number | undefined): number | undefined;
}
/** How a Date or a bigint is written. Undefined for any other value. */
export declare function textOfNative(value: unknown): string | undefined;
export {};
