import { TransportError, type TransportLimits } from './transport.js';
/** A delay that is passed wrongly must not become none. */
export declare function checkDelay(delayMs?: number): number;
export declare function beyondLimits(size: number, delayMs: number, { maxBytes, maxDelayMs }: TransportLimits): TransportError | undefined;
/** Collects a stream's bytes. As soon as they pass `limit` it stops, and returns undefined. */
export declare function readAtMost(limit: number, chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): Promise<Buffer | undefined>;
