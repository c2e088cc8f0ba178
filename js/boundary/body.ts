// Converts a message's body to bytes, from whichever form a queue's client delivers it in.

import { tagOf } from './plain-data.js';
import { allocate, utf8Of } from './wasm/text.js';

const NO_BYTES = new Uint8Array(0);

/**
 * Returns a binary body's bytes without copying them, or undefined for any other value. It tests
 * the built-in tag, because `instanceof` fails on another realm's classes, as under Jest or `vm`.
 */
export function viewOf(body: unknown): Uint8Array | undefined {
  if (body === null || body === undefined) return NO_BYTES;
  const tag = tagOf(body);
  if (tag === 'Uint8Array' && ArrayBuffer.isView(body)) return body as Uint8Array;
  return tag.endsWith('ArrayBuffer') ? new Uint8Array(body as ArrayBuffer) : undefined;
}

/**
 * Returns a copy of the body's bytes, since the caller may reuse its buffer. Returns undefined for
 * a value that is not a body, such as an object that has already been parsed.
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
