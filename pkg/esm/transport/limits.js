import { TransportError } from './transport.js';
/** A delay that is passed wrongly must not become none. */
export function checkDelay(delayMs = 0) {
    if (Number.isFinite(delayMs) && delayMs >= 0)
        return delayMs;
    throw new TypeError('delayMs must be a number of milliseconds, 0 or more.');
}
export function beyondLimits(size, delayMs, { maxBytes = Infinity, maxDelayMs = 0 }) {
    if (size > maxBytes) {
        const text = `With its attributes and wrapping the message is ${size} bytes, and the broker takes ${maxBytes}.`;
        return new TransportError('TOO_LARGE_FOR_BROKER', text);
    }
    if (delayMs > maxDelayMs) {
        const most = maxDelayMs === 0 ? 'cannot delay a message' : `delays by at most ${maxDelayMs} ms`;
        return new TransportError('DELAY_TOO_LONG', `delayMs is ${delayMs}, and this queue ${most}.`);
    }
    return undefined;
}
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
