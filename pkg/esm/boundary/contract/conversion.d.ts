import type { CheckResult } from '../codec/calls.js';
import { type Binding } from '../wasm/core.js';
import type { ContractFile } from './contract-types.js';
import type { Parser } from './libraries/library.js';
/** By version. A contract without versions has one entry, under undefined. */
type ByVersion<Value> = ReadonlyMap<number | undefined, Value>;
/** The part of a contract that its file cannot hold. */
export interface Code {
    readonly parsers: ByVersion<Parser>;
    readonly upgrades: ByVersion<{
        readonly run: (message: never) => unknown;
        readonly to: number;
    }>;
}
/** One of the codec's calls, which know only plain JSON. */
type Check<From, To> = (message: From, binding: Binding) => CheckResult<To>;
export declare class Conversion {
    #private;
    /** Undefined if messages cross as they are. */
    static of(binding: Binding, file: ContractFile, code: Code): Conversion | undefined;
    private constructor();
    /** The value with its dates and big integers as strings. */
    toWire(value: unknown): unknown;
    /** Runs one of the wire's checks on a service's value. */
    check<Value>(value: unknown, check: Check<unknown, Value>): CheckResult<Value>;
    /** Encodes, and then refuses what the consumer's parse or upgrade would. */
    publish(value: unknown, encode: Check<unknown, Buffer>, decode: Check<Buffer, unknown>): CheckResult<Buffer>;
    /** Takes over a result whose value nobody else holds. */
    receive(result: CheckResult<unknown>): CheckResult<unknown>;
}
export {};
