// The WebAssembly instance (src/wasm/exports.rs), and which contracts are compiled in it.
import { defaults, instantiate } from '../../../wasm/core.cjs';
import { ValueBuilder } from '../codec/build-value.js';
import { ContractDefinitionError, ContractOptionError } from '../errors.js';
import { ModuleMemory } from './memory.js';

/**
 * Finalizers free a dropped contract, but run only when the program is idle. So past this many new
 * contracts, the oldest is evicted. One that turns out to be in use is compiled again and then kept:
 * any number of contracts used in turn are each compiled at most twice.
 */
const MAX_EVICTABLE = 1024;

/** A contract's place in the instance. */
export interface Binding {
  readonly file: string;
  /** The instance in which `slot` holds this contract, if there is one. */
  core: Core | undefined;
  slot: number;
  /** Whether encode reads a Date or a bigint. Otherwise it refuses one as it does a Map. */
  takesNativeValues: boolean;
}

type CompileResult =
  { warnings: string[]; hasNativeValues: boolean } | { badOption: string } | { mistake: string };

export class Core {
  readonly api: ReturnType<typeof instantiate>['api'];
  /** The exports without wasm-bindgen's wrappers, for those that pass only numbers. */
  readonly raw: ReturnType<typeof instantiate>['raw'];
  /** Some of those, which run for each message: V8 is slow to look up an export. */
  readonly consume: Core['raw']['consume'];
  readonly consumeJob: Core['raw']['consume_job'];
  readonly publish: Core['raw']['publish'];
  readonly acceptUnchanged: Core['raw']['accept_unchanged'];
  readonly widenOutput: Core['raw']['widen_output'];
  readonly memory: ModuleMemory;
  readonly builder: ValueBuilder;
  /** The lists of keys that encode declares to this instance, and how many it has so far. */
  keyLists: readonly string[] = [];
  keyListCount = 0;
  /** The slot of each envelope that it has been told of, by its name or its JSON. */
  readonly envelopes = new Map<string, number>();
  readonly #compiled = new Set<Binding>();
  /** Oldest first. */
  readonly #evictable = new Set<Binding>();
  readonly #freeSlots: number[] = [];

  constructor() {
    ({ api: this.api, raw: this.raw } = instantiate());
    ({ consume: this.consume, consume_job: this.consumeJob, publish: this.publish } = this.raw);
    ({ accept_unchanged: this.acceptUnchanged, widen_output: this.widenOutput } = this.raw);
    this.memory = new ModuleMemory(this.raw);
    this.builder = new ValueBuilder(this.memory);
  }

  /** Returns the contract's warnings. */
  compile(binding: Binding, isInUse: boolean): string[] {
    if (!isInUse && this.#evictable.size === MAX_EVICTABLE) {
      const [oldest] = this.#evictable;
      this.release(oldest);
    }
    const slot = this.#freeSlots.at(-1) ?? this.#compiled.size;
    const outcome: CompileResult = this.api.compile(slot, binding.file);
    if ('badOption' in outcome) throw new ContractOptionError(outcome.badOption);
    if ('mistake' in outcome) throw new ContractDefinitionError(outcome.mistake);
    this.#freeSlots.pop();
    this.#compiled.add(binding);
    if (!isInUse) this.#evictable.add(binding);
    binding.core = this;
    binding.slot = slot;
    binding.takesNativeValues ||= outcome.hasNativeValues;
    return outcome.warnings;
  }

  release(binding: Binding): void {
    this.raw.release(binding.slot);
    this.#compiled.delete(binding);
    this.#evictable.delete(binding);
    this.#freeSlots.push(binding.slot);
    binding.core = undefined;
  }

  unbindAll(): void {
    for (const binding of this.#compiled) binding.core = undefined;
  }
}

let current: Core | undefined;

/** Compiles a contract, starting the instance if there is none. Returns its warnings. */
export function compile(binding: Binding, isInUse = false): string[] {
  try {
    current ??= new Core();
    return current.compile(binding, isInUse);
  } catch (error) {
    if (!(error instanceof ContractDefinitionError)) discardCore();
    throw error;
  }
}

/** The instance in which `binding.slot` holds the contract. */
export function coreFor(binding: Binding): Core {
  if (binding.core === undefined) compile(binding, true);
  return binding.core as Core;
}

/** A short hash of a text. It tells whether the text has changed, and guards against nobody. */
export function fingerprint(text: string): string {
  current ??= new Core();
  return current.api.fingerprint(text.toWellFormed());
}

/** For a call off the hot path. It must not run a user's code. */
export function withCore<Result>(binding: Binding, call: (core: Core) => Result): Result {
  const core = coreFor(binding);
  try {
    return call(core);
  } catch (error) {
    discardCore();
    throw error;
  }
}

/**
 * After a trap, or any other throw in the middle of a call, Rust's state cannot be trusted. The
 * next call starts a fresh instance.
 */
export function discardCore(): void {
  current?.unbindAll();
  current = undefined;
}

export { defaults };
