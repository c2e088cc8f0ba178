import type { Settings } from './options.js';
import type { Warn } from './report.js';
/** Knows whether the store is up, and finds out when it is back. It keeps no process alive. */
export declare class StoreLink {
    #private;
    constructor(settings: Settings, warn: Warn);
    get isUp(): boolean;
    /** A store may pass every probe and still take no job, as when its disk is nearly full. */
    get isWorthTrying(): boolean;
    markServed(): void;
    /** Leases expire in an outage because nobody can renew them, so their workers may be running still. */
    get hasJustRecovered(): boolean;
    markDown(error: unknown, since?: number): void;
    /** Rejects if the store is still down. */
    probe(): Promise<void>;
    /** Waits for a write for one lease's time, and no longer. It may still land afterwards. */
    withinLease<T>(write: Promise<T>): Promise<T>;
    /** Repeats a write until it lands. */
    withStoreRetry<T>(write: () => Promise<T>): Promise<T>;
}
/**
 * One delivery's writes, in order. They outlast an outage, and even the delivery itself: a mail
 * that left must be recorded as sent before its job is released to another worker.
 */
export declare class WriteQueue {
    #private;
    constructor(link: StoreLink);
    /** For a write that is not repeated. Later ones still wait for its answer. */
    tryOnce<T>(write: () => Promise<T>): Promise<T>;
    /** Rejects after a lease's time. The write stays queued. */
    send<T>(write: () => Promise<T>): Promise<T>;
    sendInBackground(write: () => Promise<unknown>): void;
}
