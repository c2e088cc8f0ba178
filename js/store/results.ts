// What a handler or a step returned, as a store keeps it.
import { isDate, isMap, isSet, isUint8Array } from 'node:util/types';
import { anyJson } from '../boundary/contract/built-in.js';
import { decodeForConsume, encodeForPublish } from '../index.js';

/**
 * Null for `undefined`, and canonical JSON for a JSON value. Any other value is a line feed, which
 * starts no canonical JSON, and then JSON in which every array is `[type, content]`.
 */
export type StoredResult = Buffer | null;

const TAGGED = 0x0a;

/** Throws for a value that could not be given back equal, such as an instance of a class. */
export function toStored(value: unknown): StoredResult {
  if (value === undefined) return null;
  try {
    return encodeForPublish(value, anyJson);
  } catch {
    return Buffer.concat([Buffer.of(TAGGED), encodeForPublish(tag(value), anyJson)]);
  }
}

export function fromStored(stored: Uint8Array | null): unknown {
  if (stored === null) return undefined;
  const json = decodeForConsume(stored, anyJson);
  return stored[0] === TAGGED ? untag(json) : json;
}

function tag(value: unknown): unknown {
  if (value === undefined) return ['undefined'];
  if (typeof value === 'bigint') return ['BigInt', String(value)];
  if (typeof value === 'number') {
    return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : ['Number', String(value)];
  }
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return ['Array', Array.from(value, tag)];
  if (isDate(value)) return ['Date', String(value.getTime())];
  if (isMap(value)) return ['Map', tag([...value])];
  if (isSet(value)) return ['Set', tag([...value])];
  if (Buffer.isBuffer(value)) return ['Buffer', value.toString('base64')];
  if (isUint8Array(value)) return ['Uint8Array', Buffer.from(value).toString('base64')];
  // What is not a plain object is left for the encoder to refuse, which names its class.
  const prototype = Object.getPrototypeOf(value);
  const isPlain = prototype === null || Object.getPrototypeOf(prototype) === null;
  return isPlain ? mapValues(value, tag) : value;
}

const FROM_CONTENT: Record<string, (content: never) => unknown> = {
  undefined: () => undefined,
  BigInt,
  Number,
  Array: (items: unknown[]) => items.map(untag),
  Date: (time: string) => new Date(Number(time)),
  Map: (entries) => new Map(untag(entries) as [unknown, unknown][]),
  Set: (items) => new Set(untag(items) as unknown[]),
  Buffer: (base64: string) => Buffer.from(base64, 'base64'),
  Uint8Array: (base64: string) => new Uint8Array(Buffer.from(base64, 'base64')),
};

function untag(json: unknown): unknown {
  if (Array.isArray(json)) return FROM_CONTENT[json[0]](json[1] as never);
  return typeof json === 'object' && json !== null ? mapValues(json, untag) : json;
}

function mapValues(object: object, change: (value: unknown) => unknown): object {
  return Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value)]));
}
