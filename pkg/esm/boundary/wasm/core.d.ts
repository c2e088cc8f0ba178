import { defaults, instantiate } from '../../../wasm/core.cjs';
import { ValueBuilder } from '../codec/build-value.js';
import { Memory } from './memory.js';
/** A contract's place in the instance. */
export interface Binding {
    readonly file: string;
    /** The instance in which `slot` holds this contract, if there is one. */
    core: Core | undefined;
    slot: number;
    /** Whether encode reads a Date or a bigint. Otherwise it refuses one as it does a Map. */
    takesNativeValues: boolean;
}
export declare class Core {
    #private;
    readonly api: ReturnType<typeof instantiate>['api'];
    /** The exports without wasm-bindgen's wrappers, for those that pass only numbers. */
    readonly raw: ReturnType<typeof instantiate>['raw'];
    /** Three of those, which run for each message: V8 is slow to look up an export. */
    readonly consume: Core['raw']['consume'];
    readonly consumeJob: Core['raw']['consume_job'];
    readonly publish: Core['raw']['publish'];
    readonly memory: Memory;
    readonly builder: ValueBuilder;
    /** The lists of keys that encode declares to this instance, and how many it has so far. */
    keyLists: readonly string[];
    keyListCount: number;
    constructor();
    /** Returns the contract's warnings. */
    compile(binding: Binding, isInUse: boolean): string[];
    release(binding: Binding): void;
    unbindAll(): void;
}
/** Compiles a contract, starting the instance if there is none. Returns its warnings. */
export declare function compile(binding: Binding, isInUse?: boolean): string[];
/** The instance in which `binding.slot` holds the contract. */
export declare function coreFor(binding: Binding): Core;
/** A short hash of a text. It tells whether the text has changed, and guards against nobody. */
export declare function fingerprint(text: string): string;
/** For a call off the hot path. It must not run a user's code. */
export declare function withCore<Result>(binding: Binding, call: (core: Core) => Result): Result;
/**
 * After a trap, or any other throw in the middle of a call, Rust's state cannot be trusted. The
 * next call starts a fresh instance.
 */
export declare function discardCore(): void;
export { defaults };
