import { anyJson } from '../boundary/contract/built-in.js';
import { decodeForConsume, encodeForPublish } from '../index.js';

/** A result as it is stored: canonical JSON, or null for none. */
export type StoredResult = Buffer | null;

/** A value that is not JSON is stored as none, with the `problem`: the work is done all the same. */
export function toStored(value: unknown): { stored: StoredResult; problem?: unknown } {
  try {
    return { stored: value === undefined ? null : encodeForPublish(value, anyJson) };
  } catch (problem) {
    return { stored: null, problem };
  }
}

export function fromStored(stored: Uint8Array | null): unknown {
  return stored === null ? undefined : decodeForConsume(stored, anyJson);
}
