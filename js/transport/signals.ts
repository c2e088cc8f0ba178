import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { backoffMs } from '../backoff.js';
import { LONGEST_TIMER_MS } from '../clock.js';

/** Waits for `ms`, or until `signal` aborts. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return sleep(Math.min(Math.max(Math.ceil(ms), 0), LONGEST_TIMER_MS), undefined, { signal }).catch(
    () => {},
  );
}

/** The wait before a worker tries its broker again, after `failures` in a row. */
export function pauseAfter(failures: number, signal: AbortSignal): Promise<void> {
  return pause(backoffMs(failures, { baseMs: 200, maxMs: 10_000 }), signal);
}

/**
 * A controller that any number of messages may listen to, and that aborts when `parent` does.
 * Abort it when done. `AbortSignal.any` would leak here, on Node 20, for as long as `parent` lives.
 */
export function controllerUnder(parent?: AbortSignal): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  if (parent?.aborted) controller.abort();
  else parent?.addEventListener('abort', () => controller.abort(), { signal: controller.signal });
  return controller;
}

/** Settles as `work` does, or rejects when `signal` aborts. The work itself goes on. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
