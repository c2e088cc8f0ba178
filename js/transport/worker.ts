import { setMaxListeners } from 'node:events';
import { optionalFunction, refuseUnknown, wholeNumber } from '../options.js';
import { onAbort } from '../waiters.js';
import { emitWarning } from '../warnings.js';
import type { Consumer } from './delivery.js';
import { type BrokerTimeoutOptions, splitTiming, type Timing } from './watchdog.js';

/** At most `max` messages are started in `perMs` milliseconds. */
export interface RateLimit {
  readonly max: number;
  readonly perMs: number;
}

/** What every worker takes, whatever its broker. */
export interface WorkerOptions extends BrokerTimeoutOptions {
  /** Processes each message. Make it with `createConsumer` or `createRouter`. */
  readonly consumer: Consumer;
  /** How many messages this worker handles at once. Default 1. */
  readonly concurrency?: number | undefined;
  /**
   * Limits how fast messages are started. On BullMQ the limit applies to the whole queue, and on
   * other brokers to this worker alone. Default: no limit.
   */
  readonly rateLimit?: RateLimit | undefined;
  /**
   * Called for trouble with the broker, such as a lost connection. The worker carries on. A
   * handler's failures are outcomes, and are not reported here. Default: `process.emitWarning`.
   */
  readonly onError?: ((error: Error) => void) | undefined;
}

/** A running worker, which takes messages from a broker and passes them to a consumer. */
export interface Worker {
  /**
   * Takes no more messages, and resolves once those that have started are settled. It leaves the
   * caller's client open, and may be called again.
   */
  stop(options?: StopOptions): Promise<void>;
}

/** The options of `worker.stop`. */
export interface StopOptions {
  /**
   * How long to wait for running handlers. After that their signals abort, and their jobs go back
   * to the queue without using up an attempt. Default: as long as they take.
   */
  readonly timeoutMs?: number | undefined;
}

export interface WorkerSettings extends Timing {
  readonly consumer: Consumer;
  readonly concurrency: number;
  readonly rateLimit: RateLimit | undefined;
  /** Passes an error to `onError`, and never throws. */
  report(error: unknown): void;
}

/** Checks the options that are left once an adapter has taken out its own, and fills in defaults. */
export function workerSettings(options: WorkerOptions): WorkerSettings {
  const [timing, given] = splitTiming(options);
  const { consumer, concurrency = 1, rateLimit, onError, ...rest } = given;
  refuseUnknown(rest, 'This worker');
  if (typeof consumer?.process !== 'function') {
    throw new TypeError('A worker needs a `consumer`, made by createConsumer.');
  }
  optionalFunction(onError, 'onError');
  wholeNumber(concurrency, 'concurrency', 1);
  if (rateLimit !== undefined) {
    const { max, perMs, ...others } = rateLimit;
    wholeNumber(max, 'rateLimit.max', 1);
    wholeNumber(perMs, 'rateLimit.perMs', 1);
    refuseUnknown(others, 'rateLimit');
  }
  const tellUser = reporter(onError);
  function report(error: unknown): void {
    consumer['~countBrokerError']?.(error);
    tellUser(error);
  }
  return { consumer, concurrency, rateLimit, report, ...timing };
}

/**
 * Wraps `onError` so that it never throws. An async one's rejection would otherwise end the
 * process.
 */
export function reporter(onError: (error: Error) => void = warnOfError) {
  return (error: unknown): void => {
    new Promise((resolve) => resolve(onError(error as Error))).catch(warnOfError);
  };
}

/**
 * A controller that any number of messages may listen to, and that aborts when `parent` does.
 * Abort it when done. `AbortSignal.any` would leak here, on Node 20, for as long as `parent` lives.
 */
export function controllerUnder(parent?: AbortSignal): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  if (parent?.aborted) controller.abort();
  else if (parent) {
    const leaveParent = onAbort(parent, () => controller.abort());
    controller.signal.addEventListener('abort', leaveParent);
  }
  return controller;
}

/**
 * Warns of a broker setting under which the broker could give a job up before the consumer does.
 */
export function warnOfSetting(message: string): void {
  emitWarning('BROKER_SETTING', message);
}

/**
 * How many deliveries a broker must allow. An attempt that kills its worker costs a second
 * delivery, which finds the lease still held.
 */
export const deliveriesFor = (maxAttempts: number): number => 2 * maxAttempts + 1;

function warnOfError(error: unknown): void {
  emitWarning('BROKER_ERROR', String(error));
}
