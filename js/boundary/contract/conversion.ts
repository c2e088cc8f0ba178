// What stands between the wire and a service's own values: dates and big integers, the schema
// library's parse, and upgrades. A contract that has none of these has no Conversion.

import type { CheckResult } from '../codec/calls.js';
import { readRejection } from '../codec/read-rejection.js';
import { InvalidMessageError, setIssueDetails } from '../errors.js';
import { type Binding, coreFor } from '../wasm/core.js';
import type { ContractFile } from './contract-types.js';
import { statedVersion } from './fields.js';
import type { Parser, Path } from './libraries/library.js';
import {
  anywhere,
  fromWire,
  linkPlaces,
  type Place,
  type PlaceMap,
  toWire,
} from './native-values.js';

/** By version. A contract without versions has one entry, under undefined. */
type ByVersion<Value> = ReadonlyMap<number | undefined, Value>;

/** The part of a contract that its file cannot hold. */
export interface Code {
  readonly parsers: ByVersion<Parser>;
  readonly upgrades: ByVersion<{ readonly run: (message: never) => unknown; readonly to: number }>;
}

/** One of the codec's calls, which know only plain JSON. */
type Check<From, To> = (message: From, binding: Binding) => CheckResult<To>;

const MAX_PATHS = 100;

export class Conversion {
  readonly #binding: Binding;
  readonly #file: ContractFile;
  readonly #code: Code;
  readonly #places = new Map<number | undefined, Place>();

  /** Undefined if messages cross as they are. */
  static of(binding: Binding, file: ContractFile, code: Code): Conversion | undefined {
    const conversion = new Conversion(binding, file, code);
    const isNeeded = conversion.#places.size + code.parsers.size + code.upgrades.size > 0;
    return isNeeded ? conversion : undefined;
  }

  private constructor(binding: Binding, file: ContractFile, code: Code) {
    [this.#binding, this.#file, this.#code] = [binding, file, code];
    const maps = JSON.parse(coreFor(binding).api.native_places(binding.slot));
    for (const [version, map] of maps as [number | null, PlaceMap | null][]) {
      if (map) this.#places.set(version ?? undefined, linkPlaces(map));
    }
  }

  /** The value with its dates and big integers as strings. */
  toWire(value: unknown): unknown {
    if (this.#places.size === 0) return value;
    return toWire(value, this.#places.get(statedVersion(value, this.#file)));
  }

  /** Runs one of the wire's checks on a service's value. */
  check<Value>(value: unknown, check: Check<unknown, Value>): CheckResult<Value> {
    const result = check(this.toWire(value), this.#binding);
    if (result.ok || result.error.code !== 'UNSUPPORTED_VALUE' || this.#places.size === 0) {
      return result;
    }
    // With a wrong version or a wrong tag, a date has no place either. That is not its own fault.
    const { path } = result.error.issues[0];
    const lenient = check(toWire(value, anywhere()), this.#binding);
    if (lenient.ok || lenient.error.code === 'UNSUPPORTED_VALUE') return result;
    return lenient.error.issues.some((issue) => issue.path === path) ? result : lenient;
  }

  /** Encodes, and then refuses what the consumer's parse or upgrade would. */
  publish(
    value: unknown,
    encode: Check<unknown, Buffer>,
    decode: Check<Buffer, unknown>,
  ): CheckResult<Buffer> {
    const encoded = this.check(value, encode);
    const { parsers, upgrades } = this.#code;
    if (!encoded.ok || !(parsers.has(encoded.version) || upgrades.has(encoded.version))) {
      return encoded;
    }
    const received = this.receive(decode(encoded.value, this.#binding));
    return received.ok ? encoded : received;
  }

  /** Takes over a result whose value nobody else holds. */
  receive(result: CheckResult<unknown>): CheckResult<unknown> {
    if (!result.ok) return result;
    const { version } = result;
    let value = fromWire(result.value, this.#places.get(version));
    const parsed = this.#code.parsers.get(version)?.(value);
    if (parsed?.paths) {
      return this.#refuse(
        parsed.paths,
        'parse',
        "is refused by the schema's own rules",
        parsed.cause,
      );
    }
    if (parsed) value = parsed.value;
    const { upgrades } = this.#code;
    for (let upgrade = upgrades.get(version); upgrade; upgrade = upgrades.get(upgrade.to)) {
      try {
        value = upgrade.run(value as never);
      } catch (cause) {
        return this.#refuse([], 'upgrade', `cannot be upgraded to version ${upgrade.to}`, cause);
      }
      if (value === undefined || typeof (value as PromiseLike<unknown>)?.then === 'function') {
        Promise.resolve(value).catch(() => {});
        throw new TypeError(
          `The upgrade to version ${upgrade.to} must return the message at once.`,
        );
      }
    }
    result.value = value;
    return result;
  }

  #refuse(paths: Path[], keyword: string, message: string, cause: unknown): CheckResult<never> {
    const { api, memory } = coreFor(this.#binding);
    // A library may make up a path, and Rust takes no lone surrogate.
    const wellFormed = (_: string, step: unknown) =>
      typeof step === 'string' ? step.toWellFormed() : step;
    const listed = JSON.stringify(paths.length > 0 ? paths.slice(0, MAX_PATHS) : [[]], wellFormed);
    api.refuse_paths(this.#binding.slot, listed, keyword, message);
    const { explanation, details } = readRejection(memory, 'value');
    const error = new InvalidMessageError(explanation);
    setIssueDetails(error, details);
    Object.defineProperty(error, 'cause', { value: cause, writable: true, configurable: true });
    return { ok: false, error };
  }
}
