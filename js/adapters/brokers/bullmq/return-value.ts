import { isMap, isSet } from 'node:util/types';
import { asRecorded } from '../../../store/results.js';

/**
 * Converts a handler's result to a value that BullMQ can store. BullMQ uses `JSON.stringify`, which
 * throws on a bigint or a cycle, and the job would then fail. The recorded form has no cycle, and is
 * also what a duplicate returns.
 */
export const returnValueOf = (result: unknown): unknown => plain(asRecorded(result));

/** A bigint becomes a string of digits, a Map an object and a Set an array. */
function plain(value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'object' || value === null || value instanceof Date) return value;
  if (Array.isArray(value) || isSet(value)) return Array.from(value, plain);
  if (Buffer.isBuffer(value)) return value;
  const members = isMap(value) ? [...value] : Object.entries(value);
  return Object.fromEntries(members.map(([name, member]) => [String(name), plain(member)]));
}
