/** Node runs a longer timer at once. */
export declare const LONGEST_TIMER_MS: number;
export interface TimerOptions {
    /** A background timer does not keep the process alive. */
    readonly isBackground?: boolean | undefined;
}
/** Time and chance. They are passed in, so that a test or a simulation can decide both. */
export interface Clock {
    /** Epoch milliseconds, for records. It jumps when the system's clock is set. */
    now(): number;
    /** Milliseconds that never jump, for measuring. */
    monotonic(): number;
    /** Calls `callback` once, after `ms`. Returns a function that cancels the call. */
    setTimer(ms: number, callback: () => void, options?: TimerOptions): () => void;
    /** From 0 up to, but not including, 1. */
    random(): number;
    uuid(): string;
}
export declare const systemClock: Clock;
interface SleepOptions extends TimerOptions {
    readonly signal?: AbortSignal | undefined;
    readonly clock?: Clock | undefined;
}
/** Resolves after `ms`, or as soon as `signal` aborts. */
export declare function sleep(ms: number, options?: SleepOptions): Promise<void>;
export {};
