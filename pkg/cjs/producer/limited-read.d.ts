/** Collects a stream's bytes. As soon as they pass `limit` it stops, and returns undefined. */
export declare function readAtMost(limit: number, chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): Promise<Buffer | undefined>;
