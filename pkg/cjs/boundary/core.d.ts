import { instantiate } from '../../wasm/core.cjs';
import type { Constructor } from './constructors.js';
import { Memory } from './memory.js';
import { Views } from './views.js';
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
    readonly memory: Memory;
    /** As long as the table in src/shape.rs. */
    readonly constructors: Constructor[];
    /** Of the canonical bytes. */
    readonly output: Views;
    constructor();
    /** Returns the contract's warnings. */
    compile(binding: Binding): string[];
    release(binding: Binding): void;
    unbindAll(): void;
}
/** Compiles a contract, starting the instance if there is none. Returns its warnings. */
export declare function compile(binding: Binding): string[];
/** The instance in which `binding.slot` holds the contract. */
export declare function coreFor(binding: Binding): Core;
/**
 * After a trap, or any other throw in the middle of a call, Rust's state cannot be trusted. The
 * next call starts a fresh instance.
 */
export declare function discardCore(): void;
