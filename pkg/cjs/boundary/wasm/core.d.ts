import { defaults, instantiate } from '../../../wasm/core.cjs';
import { ValueBuilder } from '../codec/build-value.js';
import { Memory } from './memory.js';
/** A contract's place in the instance. */
export interface Binding {
    readonly file: string;
    /** The instance in which `slot` holds this contract, if there is one. */
    core: Core | undefined;
    slot: number;
}
export declare class Core {
    #private;
    readonly api: ReturnType<typeof instantiate>['api'];
    /** The exports without wasm-bindgen's wrappers, for those that pass only numbers. */
    readonly raw: ReturnType<typeof instantiate>['raw'];
    /** Two of those, which run for each message: V8 is slow to look up an export. */
    readonly consume: Core['raw']['consume'];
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
/**
 * After a trap, or any other throw in the middle of a call, Rust's state cannot be trusted. The
 * next call starts a fresh instance.
 */
export declare function discardCore(): void;
export { defaults };
