import { type Clock } from './clock.js';
/** Settles as `work` does, or after `ms` rejects with what `onMissed` returns. */
export declare function withDeadline<T>(work: T | PromiseLike<T>, ms: number, onMissed: () => unknown, clock?: Clock): Promise<T>;
/** Settles as `work` does, or rejects with the reason when `signal` aborts. */
export declare function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T>;
