// What a handler or a step returned, as a store keeps it.
import { isDate, isMap, isSet, isUint8Array } from 'node:util/types';
import { anyJson } from '../boundary/contract/built-in.js';
import { tagOf } from '../boundary/plain-data.js';
import { decodeForConsume, encodeForPublish } from '../index.js';

/**
 * A result as bytes. `undefined` is stored as null, and a JSON value as canonical JSON. Any other
 * value is stored as a line feed followed by JSON, in which each part that JSON cannot hold is
 * written as `{ $: type, value }`. Canonical JSON never starts with a line feed.
 */
export type StoredResult = Buffer | null;

const TAGGED = 0x0a;

type Unrecordable =
  ((...args: never) => unknown) | symbol | Promise<unknown> | RegExp | WeakMap<object, unknown>;
type RecordedUnchanged = string | number | boolean | bigint | null | undefined | Date | Uint8Array;

/**
 * A value as a store gives it back. Dates, big integers, bytes, maps and sets keep their types, other
 * values go through `toJSON`, and a member that cannot be recorded, such as a method, is left out.
 */
export type Recorded<T> = unknown extends T
  ? T
  : T extends RecordedUnchanged
    ? T
    : T extends Unrecordable
      ? undefined
      : T extends ReadonlyMap<infer Key, infer Value>
        ? Map<Recorded<Key>, Recorded<Value>>
        : T extends ReadonlySet<infer Item>
          ? Set<Recorded<Item>>
          : T extends { toJSON(): infer Json }
            ? Recorded<Json>
            : T extends readonly unknown[]
              ? { [At in keyof T]: Recorded<T[At]> }
              : {
                  [Name in keyof T as IsLeftOut<T[Name]> extends true ? never : Name]: Recorded<
                    T[Name]
                  >;
                };

type IsLeftOut<Member> = unknown extends Member
  ? false
  : [Member] extends [Unrecordable]
    ? true
    : false;

/**
 * Throws if no part of the value can be recorded, or if the value is too large or too deep. With
 * `isExact`, it also throws rather than leave a member out.
 */
export function toStored(value: unknown, { isExact = false } = {}): StoredResult {
  if (value === undefined) return null;
  try {
    return encodeForPublish(value, anyJson);
  } catch (error) {
    const json = new Tagger(isExact ? error : undefined).tag(value);
    if (json === LEFT_OUT) throw error;
    return Buffer.concat([Buffer.of(TAGGED), encodeForPublish(json, anyJson)]);
  }
}

export function fromStored(stored: Uint8Array | null): unknown {
  if (stored === null) return undefined;
  const json = decodeForConsume(stored, anyJson);
  return stored[0] === TAGGED ? untag(json) : json;
}

const tagged = (type: keyof typeof FROM_CONTENT, value?: unknown) => ({ $: type, value });

const LEFT_OUT = Symbol('left out');

class Tagger {
  readonly #ancestors = new Set<object>();
  readonly #refusal: unknown;

  constructor(refusal: unknown) {
    this.#refusal = refusal;
  }

  tag(value: unknown): unknown {
    if (value === undefined) return tagged('undefined');
    if (typeof value === 'bigint') return tagged('BigInt', String(value));
    if (typeof value === 'number') {
      return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : tagged('Number', String(value));
    }
    if (typeof value === 'string')
      return /\p{Cs}/u.test(value) ? tagged('String', JSON.stringify(value)) : value;
    if (typeof value === 'boolean' || value === null) return value;
    if (typeof value !== 'object' || this.#ancestors.has(value)) return this.#leaveOut();
    this.#ancestors.add(value);
    const json = this.#tagObject(value);
    this.#ancestors.delete(value);
    return json;
  }

  #tagObject(value: object): unknown {
    if (Array.isArray(value)) {
      return Array.from(value, (item) => this.tag(item)).map((item) =>
        item === LEFT_OUT ? tagged('undefined') : item,
      );
    }
    if (isDate(value)) return tagged('Date', this.tag(value.getTime()));
    if (isMap(value)) return tagged('Map', this.tag([...value]));
    if (isSet(value)) return tagged('Set', this.tag([...value]));
    if (Buffer.isBuffer(value)) return tagged('Buffer', value.toString('base64'));
    if (isUint8Array(value)) return tagged('Uint8Array', Buffer.from(value).toString('base64'));
    if ('toJSON' in value && typeof value.toJSON === 'function') return this.tag(value.toJSON());
    // A class instance is recorded as its own fields, as the encoder would record it.
    if (tagOf(value) !== 'Object') return this.#leaveOut();
    const members = Object.entries(value).map(([name, member]) => [name, this.tag(member)]);
    const kept = members.filter(([, member]) => member !== LEFT_OUT);
    return '$' in value ? tagged('Object', kept) : Object.fromEntries(kept);
  }

  #leaveOut(): typeof LEFT_OUT {
    if (this.#refusal) throw this.#refusal;
    return LEFT_OUT;
  }
}

const FROM_CONTENT = {
  undefined: () => undefined,
  BigInt,
  Number,
  String: (json: string): string => JSON.parse(json),
  Object: Object.fromEntries,
  Date: (time: number) => new Date(time),
  Map: (entries: [unknown, unknown][]) => new Map(entries),
  Set: (items: unknown[]) => new Set(items),
  Buffer: (base64: string) => Buffer.from(base64, 'base64'),
  Uint8Array: (base64: string) => new Uint8Array(Buffer.from(base64, 'base64')),
};

function untag(json: unknown): unknown {
  if (typeof json !== 'object' || json === null) return json;
  if (Array.isArray(json)) return json.map(untag);
  if (!('$' in json)) return mapValues(json, untag);
  const { $: type, value } = json as ReturnType<typeof tagged>;
  return (FROM_CONTENT[type] as (content: unknown) => unknown)(untag(value));
}

function mapValues(object: object, change: (value: unknown) => unknown): object {
  return Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value)]));
}
