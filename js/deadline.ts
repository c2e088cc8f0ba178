// Ways to stop waiting for a promise. The underlying work continues unless it is aborted.
import { LONGEST_TIMER_MS, systemClock, type Timers } from './clock.js';
import { onAbort } from './waiters.js';

const STEPS_IN_A_DEADLINE = 10;

/**
 * The time that a server has for an answer. After the event loop has stalled, timers fire before
 * any socket is read, so a single timer would blame a server that has long since answered. The time
 * therefore passes in steps, and a stall of any length uses up only one of them.
 */
export class Deadline {
  readonly #stepMs: number;
  readonly #onMissed: () => void;
  readonly #clock: Timers;
  #leftMs: number;
  #cancelStep: (() => void) | undefined;

  constructor(ms: number, onMissed: () => void, clock: Timers = systemClock) {
    this.#stepMs = Math.min(Math.ceil(ms / STEPS_IN_A_DEADLINE), LONGEST_TIMER_MS);
    this.#onMissed = onMissed;
    this.#clock = clock;
    this.#leftMs = ms;
    this.#step();
  }

  /** The answer will be awaited for at least this long. */
  get leftMs(): number {
    return this.#leftMs;
  }

  cancel(): void {
    this.#leftMs = 0;
    this.#cancelStep?.();
  }

  #step(): void {
    const ms = Math.min(this.#stepMs, this.#leftMs);
    this.#leftMs -= ms;
    const next = this.#leftMs > 0 ? () => this.#step() : this.#onMissed;
    this.#cancelStep = this.#clock.setTimer(ms, next);
  }
}

/** Settles as `work` does, or at a deadline of `ms` rejects with what `onMissed` returns. */
export function withDeadline<T>(
  work: T | PromiseLike<T>,
  ms: number,
  onMissed: () => unknown,
  clock: Timers = systemClock,
): Promise<T> {
  return new Promise((resolve, reject) => {
    const deadline = new Deadline(ms, () => reject(onMissed()), clock);
    Promise.resolve(work).then(
      (value) => {
        deadline.cancel();
        resolve(value);
      },
      (error) => {
        deadline.cancel();
        reject(error);
      },
    );
  });
}

/**
 * Like `withDeadline`, for a call that can be aborted. It is also aborted by `stopping`. Some
 * clients ignore their signal at times, as AWS's do while they wait for credentials, so the wait
 * ends here in either case.
 */
export async function abortAtDeadline<T>(
  call: (signal: AbortSignal) => Promise<T>,
  ms: number,
  onMissed: () => unknown,
  { clock, stopping }: { clock?: Timers; stopping?: AbortSignal | undefined } = {},
): Promise<T> {
  stopping?.throwIfAborted();
  const calling = new AbortController();
  try {
    const answer = call(calling.signal);
    return await withDeadline(
      stopping ? unlessAborted(answer, stopping) : answer,
      ms,
      onMissed,
      clock,
    );
  } catch (error) {
    calling.abort();
    throw error;
  }
}

/** Settles as `work` does, or rejects with the reason when `signal` aborts. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    const cancel = onAbort(signal, abort);
    work.then(resolve, reject).then(cancel);
  });
}
