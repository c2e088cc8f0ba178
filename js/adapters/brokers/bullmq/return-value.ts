import { isMap, isSet } from 'node:util/types';
import { untag } from '../../../store/results/tags.js';
import { tag } from '../../../store/results/tree.js';

/**
 * Converts a handler's result to a value that BullMQ can store. BullMQ uses `JSON.stringify`, which
 * throws on a bigint or a cycle, and the job would then fail. The result is read as it is for a
 * record, so it has no credentials, and a duplicate returns what the first run did.
 */
export function returnValueOf(result: unknown): unknown {
  try {
    const text = JSON.stringify(untag(tag(result)), asJson);
    return text && JSON.parse(text);
  } catch {
    // It is too large for a record too, and the consumer has warned of that.
    return undefined;
  }
}

function asJson(_name: string, value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  if (isSet(value)) return [...value];
  return isMap(value) ? Object.fromEntries(value) : value;
}
