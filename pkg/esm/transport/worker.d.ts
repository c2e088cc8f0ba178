import { type Clock } from '../clock.js';
import type { Consumer } from './delivery.js';
import { type BrokerTimeoutOptions, type Timing } from './watchdog.js';
/** At most `max` messages are started in `perMs` milliseconds. */
export interface RateLimit {
    readonly max: number;
    readonly perMs: number;
}
/** What every worker takes, whatever its broker. */
export interface WorkerOptions extends BrokerTimeoutOptions {
    readonly consumer: Consumer;
    /** How many messages this worker handles at once. Default 1. */
    readonly concurrency?: number | undefined;
    /** On BullMQ it holds for the whole queue, elsewhere for this worker. Default: none. */
    readonly rateLimit?: RateLimit | undefined;
    /**
     * Told of trouble with the broker, such as a lost connection; the worker carries on. A handler's
     * failures are outcomes and do not come here. Default: `process.emitWarning`.
     */
    readonly onError?: ((error: Error) => void) | undefined;
}
export interface Worker {
    /**
     * Takes no more messages, and resolves once those that have started are settled. It leaves the
     * caller's client open, and may be called again.
     */
    stop(): Promise<void>;
}
export interface WorkerSettings extends Timing {
    readonly consumer: Consumer;
    readonly concurrency: number;
    readonly rateLimit: RateLimit | undefined;
    /** Passes an error to `onError`, and never throws. */
    report(error: unknown): void;
}
/** Checks the options that are left once an adapter has taken out its own, and fills in defaults. */
export declare function workerSettings(options: WorkerOptions): WorkerSettings;
/** `onError` may be async, and its rejection would otherwise end the process. */
export declare function reporter(onError?: (error: Error) => void): (error: unknown) => void;
/** The wait before a worker tries its broker again, after `failures` in a row. */
export declare function backOff(failures: number, signal: AbortSignal, clock: Clock): Promise<void>;
/**
 * A controller that any number of messages may listen to, and that aborts when `parent` does.
 * Abort it when done. `AbortSignal.any` would leak here, on Node 20, for as long as `parent` lives.
 */
export declare function controllerUnder(parent?: AbortSignal): AbortController;
/** For a setting under which the broker could give a job up before the consumer does. */
export declare function warnOfSetting(message: string): void;
