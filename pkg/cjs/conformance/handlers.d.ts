import type { OnceOptions } from '../consumer/context.js';
import type { OutgoingMessage, Transport } from '../transport/transport.js';
export declare const DAY_MS = 86400000;
export declare const REVIEW: OnceOptions;
/** A body that the built-in contract `weeklyDigest` takes, unless `fields` spoil it. */
export declare function digest(job_id?: unknown, fields?: object): string;
export declare function throwing(error: unknown): () => never;
/** Fails whatever calls it. */
export declare function unreachable(): never;
/** A transport to redrive through. */
export declare function sendingBy(send: (message: OutgoingMessage) => unknown): Transport;
/** `act`, with the arguments of each call so far as `calls`. */
export declare function spy<Given extends unknown[] = unknown[], Result = undefined>(act?: (...given: Given) => Result): ((...given: Given) => Result) & {
    calls: Given[];
};
/** Stops a handler at `await gate.pass()`, so that a test can act while it is there. */
export interface Gate<Seen = unknown> {
    /** Resolves to what `open` is given. */
    pass(seen?: Seen): Promise<unknown>;
    /** Resolves to what `pass` was first given. */
    readonly reached: Promise<Seen>;
    open(result?: unknown): void;
}
export declare function createGate<Seen>(): Gate<Seen>;
