// What a handler or a step returned, as a store keeps it.
import { isDate, isMap, isSet, isUint8Array } from 'node:util/types';
import { anyJson } from '../boundary/contract/built-in.js';
import { tagOf } from '../boundary/plain-data.js';
import { decodeForConsume, encodeForPublish } from '../index.js';

/**
 * Null for `undefined`, and canonical JSON for a JSON value. Any other value is a line feed, which
 * starts no canonical JSON, and then JSON in which each part that JSON cannot hold is
 * `{ $: type, value }`. Workers of 0.1.0 read its other parts rightly.
 */
export type StoredResult = Buffer | null;

const TAGGED = 0x0a;

/** Throws for a value that could not be given back equal, such as a function or a cycle. */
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

const tagged = (type: keyof typeof FROM_CONTENT, value?: unknown) => ({ $: type, value });

function tag(value: unknown): unknown {
  if (value === undefined) return tagged('undefined');
  if (typeof value === 'bigint') return tagged('BigInt', String(value));
  if (typeof value === 'number') {
    return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : tagged('Number', String(value));
  }
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return Array.from(value, tag);
  if (isDate(value)) return tagged('Date', tag(value.getTime()));
  if (isMap(value)) return tagged('Map', tag([...value]));
  if (isSet(value)) return tagged('Set', tag([...value]));
  if (Buffer.isBuffer(value)) return tagged('Buffer', value.toString('base64'));
  if (isUint8Array(value)) return tagged('Uint8Array', Buffer.from(value).toString('base64'));
  // As the encoder does, take a class instance for its own fields, and leave it the rest to refuse.
  if (tagOf(value) !== 'Object' || 'toJSON' in value || Object.keys(value).length === 0)
    return value;
  return '$' in value ? tagged('Object', tag(Object.entries(value))) : mapValues(value, tag);
}

const FROM_CONTENT = {
  undefined: () => undefined,
  BigInt,
  Number,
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
