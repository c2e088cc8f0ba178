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
