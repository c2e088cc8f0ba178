import { TransportError, type TransportLimits } from './transport.js';

/** An invalid delay throws, so that it is not silently treated as no delay. */
export function checkDelay(delayMs = 0): number {
  if (Number.isFinite(delayMs) && delayMs >= 0) return delayMs;
  throw new TypeError('delayMs must be a number of milliseconds, 0 or more.');
}

export function beyondLimits(
  size: number,
  delayMs: number,
  { maxBytes = Infinity, maxDelayMs = 0 }: TransportLimits,
): TransportError | undefined {
  if (size > maxBytes) {
    const text = `With its attributes and wrapping the message is ${size} bytes, and the broker takes ${maxBytes}. The option offload of a producer, an outbox or a correction can store it, and send a pointer.`;
    return new TransportError('TOO_LARGE_FOR_BROKER', text);
  }
  if (delayMs > maxDelayMs) {
    const most = maxDelayMs === 0 ? 'cannot delay a message' : `delays by at most ${maxDelayMs} ms`;
    return new TransportError('DELAY_TOO_LONG', `delayMs is ${delayMs}, and this queue ${most}.`);
  }
  return undefined;
}

/** Goes through the items in order, and keeps each one for which there is still room. */
export function asManyAsFit<Item>(
  items: readonly Item[],
  room: number,
  sizeOf: (item: Item) => number,
): Item[] {
  let left = room;
  return items.filter((item) => {
    const size = sizeOf(item);
    if (size > left) return false;
    left -= size;
    return true;
  });
}

/** Collects a stream's bytes. As soon as they pass `limit` it stops, and returns undefined. */
export async function readAtMost(
  limit: number,
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): Promise<Buffer | undefined> {
  const kept: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.byteLength;
    if (bytes > limit) return undefined;
    kept.push(chunk);
  }
  return Buffer.concat(kept, bytes);
}
