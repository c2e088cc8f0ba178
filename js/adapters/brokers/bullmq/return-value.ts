import { isMap, isSet } from 'node:util/types';

/**
 * Converts a handler's result to a value that BullMQ can store. BullMQ uses `JSON.stringify`, which
 * throws on a bigint or a cycle, and the job would then fail. A bigint becomes a string of digits,
 * a Map an object and a Set an array. A circular reference is dropped.
 */
export function returnValueOf(value: unknown, ancestors: readonly unknown[] = []): unknown {
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'object' || value === null || 'toJSON' in value) return value;
  if (ancestors.includes(value)) return undefined;
  const inner = [...ancestors, value];
  if (Array.isArray(value) || isSet(value))
    return [...value].map((item) => returnValueOf(item, inner));
  const members = isMap(value) ? [...value] : Object.entries(value);
  return Object.fromEntries(
    members.map(([name, member]) => [String(name), returnValueOf(member, inner)]),
  );
}
