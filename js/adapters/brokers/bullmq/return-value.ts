import { isMap, isSet } from 'node:util/types';
import { isConnection, isSentRequest } from '../../../store/results/secrets.js';
import { asRecorded } from '../../../store/results.js';

/**
 * Converts a handler's result to a value that BullMQ can store. BullMQ uses `JSON.stringify`, which
 * throws on a bigint or a cycle, and the job would then fail.
 */
export function returnValueOf(result: unknown): unknown {
  try {
    return plain(result, []);
  } catch {
    // The recorded form has no cycle, and no getter that throws.
    return plain(asRecorded(result), []);
  }
}

/**
 * A bigint becomes a string of digits, a Map an object and a Set an array. As in a record, what may
 * hold credentials is left out.
 */
function plain(given: unknown, ancestors: readonly unknown[]): unknown {
  const hasToJson = typeof Object(given).toJSON === 'function';
  const value = hasToJson ? Object(given).toJSON() : given;
  if (typeof value === 'bigint') return String(value);
  if (typeof value === 'function') return undefined;
  if (typeof value !== 'object' || value === null) return value;
  if (ancestors.length > 0 && isConnection(value)) return undefined;
  if (ancestors.includes(given)) throw new TypeError('The result has a cycle.');
  const inner = [...ancestors, given];
  if (Array.isArray(value) || isSet(value)) return Array.from(value, (item) => plain(item, inner));
  const members = isMap(value) ? [...value] : Object.entries(value);
  return Object.fromEntries(
    members
      .filter(
        ([name, member]) => !isSentRequest(String(name), member, hasToJson ? value : undefined),
      )
      .map(([name, member]) => [String(name), plain(member, inner)]),
  );
}
