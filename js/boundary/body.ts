// A message's body, in whichever form a queue's client hands it over, as bytes.

import { tagOf } from './plain-data.js';
import { allocate, utf8Of } from './wasm/text.js';

const NO_BYTES = new Uint8Array(0);

/** Goes by the built-in tag, because under Jest or `vm` the classes are another realm's. */
export function viewOf(body: unknown): Uint8Array | undefined {
  if (body === null || body === undefined) return NO_BYTES;
  const tag = tagOf(body);
  if (tag === 'Uint8Array' && ArrayBuffer.isView(body)) return body as Uint8Array;
  return tag.endsWith('ArrayBuffer') ? new Uint8Array(body as ArrayBuffer) : undefined;
}

/**
 * A copy, since the caller may reuse its buffer. Undefined for what is no body at all, such as an
 * object that is already parsed.
 */
export function bytesOf(body: string | Uint8Array): Buffer;
export function bytesOf(body: unknown): Buffer | undefined;
export function bytesOf(body: unknown): Buffer | undefined {
  if (typeof body === 'string') return utf8Of(body);
  const bytes = viewOf(body);
  if (bytes === undefined) return undefined;
  const copy = allocate(bytes.length);
  copy.set(bytes);
  return copy;
}
