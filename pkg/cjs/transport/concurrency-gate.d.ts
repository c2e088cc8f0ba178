import type { WorkerSettings } from './worker.js';
type GateSettings = Pick<WorkerSettings, 'concurrency' | 'rateLimit' | 'clock'>;
/** Holds a worker to its concurrency and its rate limit, where the broker has neither. */
export declare class ConcurrencyGate {
    #private;
    constructor({ concurrency, rateLimit, clock }: GateSettings);
    /**
     * Calls `task` in its turn, first come first served. If `signal` has aborted by then, it calls
     * `giveBack` instead.
     */
    run(task: () => Promise<void>, signal?: AbortSignal, giveBack?: () => Promise<void>): Promise<void>;
    /** Resolves, once there is room, to the number of tasks that there is room for. */
    room(): Promise<number>;
    idle(): Promise<void>;
}
export {};
