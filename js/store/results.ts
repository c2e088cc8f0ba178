// What a handler or a step returned, as a store keeps it.
import { anyJson } from '../boundary/contract/built-in.js';
import { decodeForConsume, encodeForPublish } from '../index.js';
import { LEFT_OUT, untag } from './results/tags.js';
import { tag } from './results/tree.js';

/**
 * A result as bytes. `undefined` is stored as null, and a JSON value as canonical JSON. Any other
 * value is stored as a line feed followed by JSON, in which each part that JSON cannot hold is
 * written as `{ $: type, value }`. Canonical JSON never starts with a line feed.
 */
export type StoredResult = Buffer | null;

const TAGGED = 0x0a;

type Unrecordable =
  ((...args: never) => unknown) | symbol | Promise<unknown> | RegExp | WeakMap<object, unknown>;
type RecordedUnchanged =
  string | number | boolean | bigint | null | undefined | Date | ArrayBuffer | NodeJS.TypedArray;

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
 * Throws if no part of the value can be recorded, or if the value is too large. With
 * `isExact`, it also throws rather than leave a member out.
 */
export function toStored(value: unknown, { isExact = false } = {}): StoredResult {
  if (value === undefined) return null;
  try {
    return encodeForPublish(value, anyJson);
  } catch (error) {
    const json = tag(value, () => {
      if (isExact) throw error;
    });
    if (json === LEFT_OUT) throw error;
    return Buffer.concat([Buffer.of(TAGGED), encodeForPublish(json, anyJson)]);
  }
}

export function fromStored(stored: Uint8Array | null): unknown {
  if (stored === null) return undefined;
  const json = decodeForConsume(stored, anyJson);
  return stored[0] === TAGGED ? untag(json) : json;
}

/** Returns what a store would give back for the value. It is undefined if nothing can be recorded. */
export function asRecorded(value: unknown): unknown {
  try {
    return fromStored(toStored(value));
  } catch {
    return undefined;
  }
}
