/** Collects a stream's bytes. As soon as they pass `limit` it stops, and returns undefined. */
export async function readAtMost(limit, chunks) {
    const kept = [];
    let bytes = 0;
    for await (const chunk of chunks) {
        bytes += chunk.byteLength;
        if (bytes > limit)
            return undefined;
        kept.push(chunk);
    }
    return Buffer.concat(kept, bytes);
}
