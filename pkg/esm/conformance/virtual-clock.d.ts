import type { Clock } from '../clock.js';
export interface VirtualClock extends Clock {
    /** Runs the timers that fall due within `ms`, in order, and what each sets off. */
    advance(ms: number): Promise<void>;
    /** Advances until the promise settles. For work that waits on nothing real. */
    run<T>(promise: Promise<T>): Promise<T>;
    /** Moves the time and runs no timer, as when a process stalls. */
    jump(ms: number): void;
}
/** Time passes only when it is told to, and chance follows from `seed`. */
export declare function virtualClock({ seed, startsAt }?: {
    seed?: number | undefined;
    startsAt?: number | undefined;
}): VirtualClock;
