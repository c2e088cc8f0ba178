/** Waits for `ms`, or until `signal` aborts. */
export declare function pause(ms: number, signal?: AbortSignal): Promise<void>;
/** The wait before a worker tries its broker again, after `failures` in a row. */
export declare function pauseAfter(failures: number, signal: AbortSignal): Promise<void>;
/**
 * A controller that any number of messages may listen to, and that aborts when `parent` does.
 * Abort it when done. `AbortSignal.any` would leak here, on Node 20, for as long as `parent` lives.
 */
export declare function controllerUnder(parent?: AbortSignal): AbortController;
/** Settles as `work` does, or rejects when `signal` aborts. The work itself goes on. */
export declare function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T>;
