// The WebAssembly instance (src/wasm.rs), and which contracts are compiled in it.
import { instantiate } from '../../wasm/core.cjs';
import { ContractDefinitionError } from './errors.js';
import { Memory } from './memory.js';
import { Views } from './views.js';
/**
 * Finalizers free a dropped contract, but run only when the program is idle. Past this many, the
 * oldest is evicted, and compiled again if it turns out to be in use.
 */
const MAX_COMPILED = 1024;
export class Core {
    /** Oldest first. */
    #compiled;
    #freeSlots;
    constructor() {
        /** As long as the table in src/shape.rs. */
        this.constructors = new Array(512);
        /** Of the canonical bytes. */
        this.output = new Views();
        /** Oldest first. */
        this.#compiled = new Set();
        this.#freeSlots = [];
        ({ api: this.api, raw: this.raw } = instantiate());
        this.memory = new Memory(this.raw);
    }
    /** Returns the contract's warnings. */
    compile(binding) {
        const [oldest] = this.#compiled;
        if (oldest && this.#compiled.size === MAX_COMPILED)
            this.release(oldest);
        const slot = this.#freeSlots.at(-1) ?? this.#compiled.size;
        const outcome = this.api.compile(slot, binding.file);
        if (typeof outcome === 'string')
            throw new ContractDefinitionError(outcome);
        this.#freeSlots.pop();
        this.#compiled.add(binding);
        binding.core = this;
        binding.slot = slot;
        return outcome;
    }
    release(binding) {
        this.raw.release(binding.slot);
        this.#compiled.delete(binding);
        this.#freeSlots.push(binding.slot);
        binding.core = undefined;
    }
    unbindAll() {
        for (const binding of this.#compiled)
            binding.core = undefined;
    }
}
let current;
/** Compiles a contract, starting the instance if there is none. Returns its warnings. */
export function compile(binding) {
    try {
        current ??= new Core();
        return current.compile(binding);
    }
    catch (error) {
        if (!(error instanceof ContractDefinitionError))
            discardCore();
        throw error;
    }
}
/** The instance in which `binding.slot` holds the contract. */
export function coreFor(binding) {
    if (binding.core === undefined)
        compile(binding);
    return binding.core;
}
/**
 * After a trap, or any other throw in the middle of a call, Rust's state cannot be trusted. The
 * next call starts a fresh instance.
 */
export function discardCore() {
    current?.unbindAll();
    current = undefined;
}
