// Runs a contract's own code on a message that Rust has accepted: first the schema library's
// parser, then any upgrades.

import {
  type CheckResult,
  consumeBody,
  type MessageBody,
  type Path,
  type Stray,
  takeStrays,
} from '../codec/checks.js';
import { readError } from '../codec/read-error.js';
import { AsynchronousSchemaError, type InvalidMessageError } from '../errors.js';
import { tagOf } from '../plain-data.js';
import { type Binding, coreFor, withCore } from '../wasm/core.js';
import type { ContractFile } from './contract-types.js';
import { pathOf, readField, readPath, withField } from './fields.js';
import type { ParseResult, Parser } from './libraries/parser.js';
import { parseWithTexts, type SentText } from './preprocess.js';

/** By version. A contract without versions has one entry, under undefined. */
type VersionMap<Value> = ReadonlyMap<number | undefined, Value>;

export interface Parsing {
  readonly run: Parser;
  /** False if the exported JSON Schema gives the same verdict and value as the library would. */
  readonly isNeeded: boolean;
  /** Whether the user's code may see a date or a big integer before the library does. */
  readonly preprocesses: boolean;
  /** Finds the undeclared fields, where the library chooses an object's fields by its value. */
  readonly findUndeclared: ((message: unknown, output: unknown) => Path[]) | undefined;
}

/** The part of a contract that its file cannot hold. */
export interface ContractCode {
  readonly parsers: VersionMap<Parsing>;
  readonly upgrades: VersionMap<{ readonly run: (message: never) => unknown; readonly to: number }>;
  /** Set if every message is to be refused with this error, in place of any other. */
  readonly refusal?: () => InvalidMessageError;
}

/** The `LibraryFault` of src/report/library.rs. */
type LibraryFault = 'parse' | 'undeclared' | { upgrade: number } | { stray: Stray[0] };

type AcceptedResult = CheckResult<unknown> & { ok: true };

const MAX_PATHS = 100;

/** The `after…` methods must be called directly after Rust's check, with that check's result. */
export class Conversion {
  readonly #binding: Binding;
  readonly #versionField: string;
  readonly #code: ContractCode;
  readonly #runsCode: boolean;
  readonly #refusesUndeclared: boolean;

  /** Returns undefined if Rust's checks are sufficient. The contract must already be compiled. */
  static of(binding: Binding, settings: ContractFile, code: ContractCode): Conversion | undefined {
    const hasCode = code.parsers.size + code.upgrades.size > 0 || code.refusal;
    return hasCode || binding.takesNativeValues
      ? new Conversion(binding, settings, code)
      : undefined;
  }

  private constructor(binding: Binding, settings: ContractFile, code: ContractCode) {
    [this.#binding, this.#code] = [binding, code];
    this.#versionField = settings.versionField as string;
    this.#refusesUndeclared = settings.unknownFields !== 'schema';
    const needsLibrary = [...code.parsers.values()].some(({ isNeeded }) => isNeeded);
    this.#runsCode = needsLibrary || code.upgrades.size > 0;
    // The library may turn a string back into a date where the exported schema declares no date.
    binding.takesNativeValues ||= needsLibrary;
  }

  afterDecode(result: CheckResult<unknown>): CheckResult<unknown> {
    if (this.#code.refusal) return { ok: false, error: this.#code.refusal() };
    return result.ok && (this.#runsCode || this.#hasReservedKey()) ? this.#run(result) : result;
  }

  afterCheck(result: CheckResult<unknown>): CheckResult<unknown> {
    if (this.#code.refusal) return { ok: false, error: this.#code.refusal() };
    return result.ok ? this.#run(result, takeStrays(this.#binding)) : result;
  }

  /**
   * Refuses an encoded message that the consumer's schema library or upgrade would refuse. If such
   * code has run, `onReceived` is given what the consumer will get.
   */
  afterEncode<Body extends MessageBody>(
    encoded: CheckResult<Body>,
    onReceived?: (value: unknown) => void,
  ): CheckResult<Body> {
    if (this.#code.refusal) return { ok: false, error: this.#code.refusal() };
    if (!encoded.ok || !(this.#runsCode || this.#binding.takesNativeValues)) return encoded;
    const strays = takeStrays(this.#binding);
    const { parsers, upgrades } = this.#code;
    const hasCode = parsers.get(encoded.version)?.isNeeded || upgrades.has(encoded.version);
    if (!hasCode && !strays) return encoded;
    const decoded = consumeBody(encoded.value, this.#binding);
    const received = decoded.ok ? this.#run(decoded, strays, this.#refusesUndeclared) : decoded;
    if (!received.ok) return received;
    onReceived?.(received.value);
    return encoded;
  }

  /** The version of what decode returns for a message that was sent as `version`. */
  versionReached(version: number | undefined): number | undefined {
    const upgrade = this.#code.upgrades.get(version);
    return upgrade ? this.versionReached(upgrade.to) : version;
  }

  #hasReservedKey(): boolean {
    return this.#binding.core?.builder.hasReservedKey === true;
  }

  /** Runs the parser and the upgrades. It modifies `result`, whose value must not be shared. */
  #run(result: AcceptedResult, strays?: Stray[], refusesUndeclared = false): CheckResult<unknown> {
    const texts = strays?.map(([, path]) => readPath(result.value, path));
    const parsed = this.#parse(result);
    const lost = strays?.find(([, path], index) =>
      parsed.paths
        ? parsed.paths.some((refused) => refused.join('/') === path.join('/'))
        : textOfNative(readPath(parsed.value, path)) !== texts?.[index],
    );
    if (lost) return this.#refuse([lost[1]], { stray: lost[0] });
    if (parsed.paths) return this.#refuse(parsed.paths, 'parse', () => parsed.cause);
    const undeclared = refusesUndeclared && this.#undeclaredIn(result, parsed.value);
    if (undeclared && undeclared.length > 0) return this.#refuse(undeclared, 'undeclared');
    result.value = parsed.value;
    return this.#upgrade(result);
  }

  /** The version field needs no declaration, and nor do the objects that hold it. */
  #undeclaredIn({ value, version }: AcceptedResult, output: unknown): Path[] | undefined {
    const paths = this.#code.parsers.get(version)?.findUndeclared?.(value, output);
    const toVersion = version === undefined ? [] : pathOf(this.#versionField);
    return paths?.filter((path) => path.some((step, at) => step !== toVersion[at]));
  }

  #parse(result: AcceptedResult): ParseResult {
    const parser = this.#code.parsers.get(result.version);
    if (!parser || !(parser.isNeeded || this.#hasReservedKey())) return result;
    const field = this.#versionField;
    const isStated = result.version !== undefined && readField(result.value, field) !== undefined;
    const texts: SentText[] = parser.preprocesses
      ? JSON.parse(coreFor(this.#binding).api.preprocessed_texts())
      : [];
    const parsed =
      texts.length > 0 ? parseWithTexts(parser.run, result.value, texts) : parser.run(result.value);
    if (parsed.paths || !isStated || readField(parsed.value, field) !== undefined) return parsed;
    return { value: withField(parsed.value, field, result.version) };
  }

  #upgrade(result: AcceptedResult): CheckResult<unknown> {
    const { upgrades } = this.#code;
    for (let step = upgrades.get(result.version); step; step = upgrades.get(step.to)) {
      try {
        result.value = step.run(result.value as never);
      } catch (cause) {
        return this.#refuse([], { upgrade: step.to }, () => cause);
      }
      const { value } = result;
      if (value === undefined || typeof (value as PromiseLike<unknown>)?.then === 'function') {
        Promise.resolve(value).catch(() => {});
        throw new AsynchronousSchemaError(
          `The upgrade to version ${step.to} must return the message synchronously, not undefined or a promise.`,
        );
      }
    }
    return result;
  }

  /**
   * Builds the refusal. The library's own error may quote the message, so it is kept behind the
   * function `revealCause`. A logger would print a `cause` property, but does not call functions.
   */
  #refuse(paths: Path[], fault: LibraryFault, revealCause?: () => unknown): CheckResult<never> {
    const error = withCore(this.#binding, ({ api, memory }) => {
      api.refuse_paths(this.#binding.slot, paths.slice(0, MAX_PATHS), fault);
      return readError(memory, 'value');
    });
    if (revealCause) Object.defineProperty(error, 'revealCause', { value: revealCause });
    return { ok: false, error };
  }
}

/** Returns the text that a Date or a bigint is sent as, or undefined for any other value. */
export function textOfNative(value: unknown): string | undefined {
  if (typeof value === 'bigint') return String(value);
  return (tagOf(value) === 'Date' && Date.prototype.toJSON.call(value)) || undefined;
}
