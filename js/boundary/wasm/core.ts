// The WebAssembly instance (src/wasm/exports.rs), and which contracts are compiled in it.
import { defaults, instantiate } from '../../../wasm/core.cjs';
import { ValueBuilder } from '../codec/build-value.js';
import { ContractDefinitionError, ContractOptionError } from '../errors.js';
import { ModuleMemory } from './memory.js';

/**
 * The most new contracts that stay compiled before the oldest is evicted. Finalizers free dropped
 * contracts too, but they run only when the program is idle. An evicted contract that is used again
 * is recompiled and never evicted again, so no contract is compiled more than twice in one
 * instance.
 */
const MAX_EVICTABLE = 1024;

/** Links a contract to its compiled form in the WebAssembly instance. */
export interface Binding {
  readonly file: string;
  /** The instance in which `slot` holds this contract, if there is one. */
  core: Core | undefined;
  slot: number;
  /** Whether encode accepts a Date or a bigint. If not, it refuses them as it refuses a Map. */
  takesNativeValues: boolean;
}

type CompileResult =
  { warnings: string[]; hasNativeValues: boolean } | { badOption: string } | { mistake: string };

export class Core {
  readonly api: ReturnType<typeof instantiate>['api'];
  /**
   * The exports without wasm-bindgen's wrappers, for functions that take and return only numbers.
   */
  readonly raw: ReturnType<typeof instantiate>['raw'];
  /**
   * The raw exports that run for each message. They are cached, since V8 looks up exports slowly.
   */
  readonly consume: Core['raw']['consume'];
  readonly consumeJob: Core['raw']['consume_job'];
  readonly publish: Core['raw']['publish'];
  readonly acceptUnchanged: Core['raw']['accept_unchanged'];
  readonly widenOutput: Core['raw']['widen_output'];
  readonly memory: ModuleMemory;
  readonly builder: ValueBuilder;
  /** The key tree's declared lists. This instance has received the first `keyListCount` of them. */
  keyLists: readonly string[] = [];
  keyListCount = 0;
  /** The slot of each envelope that is defined in this instance, by the envelope's name or JSON. */
  readonly envelopes = new Map<string, number>();
  readonly #compiled = new Set<Binding>();
  /** The contracts that may be evicted, oldest first. */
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

/** Returns the instance that holds the contract, and compiles the contract first if necessary. */
export function coreFor(binding: Binding): Core {
  if (binding.core === undefined) compile(binding, true);
  return binding.core as Core;
}

/** Returns a short hash for detecting changes to a text. It is not cryptographically secure. */
export function fingerprint(text: string): string {
  current ??= new Core();
  return current.api.fingerprint(text.toWellFormed());
}

/**
 * Runs `call` on the instance, and discards the instance if `call` throws. Use it off the hot path.
 * `call` must not run a user's code.
 */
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
