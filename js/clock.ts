import { onAbort } from './waiters.js';

/** The longest delay that `setTimeout` accepts. Node fires a timer with a longer delay at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface TimerOptions {
  /** A background timer does not keep the process alive. */
  readonly isBackground?: boolean | undefined;
}

/** The source of time and randomness. It is injected, so that a test can control both. */
export interface Clock {
  /** Epoch milliseconds, for records. It jumps when the system's clock is set. */
  now(): number;
  /** A time in milliseconds that never jumps, for measuring durations. */
  monotonic(): number;
  /** Calls `callback` once, after `ms`. Returns a function that cancels the call. */
  setTimer(ms: number, callback: () => void, options?: TimerOptions): () => void;
  /** Returns a number from 0 up to, but not including, 1. */
  random(): number;
  uuid(): string;
}

export type Timers = Pick<Clock, 'setTimer'>;

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic: () => performance.now(),
  setTimer(ms, callback, options) {
    if (ms > LONGEST_TIMER_MS) return setLongTimer(ms, callback, options);
    const timer = setTimeout(callback, Math.max(Math.ceil(ms), 0));
    if (options?.isBackground) timer.unref();
    return () => clearTimeout(timer);
  },
  random: () => Math.random(),
  uuid: () => crypto.randomUUID(),
};

function setLongTimer(ms: number, callback: () => void, options?: TimerOptions): () => void {
  const waitForRest = () => {
    cancel = systemClock.setTimer(ms - LONGEST_TIMER_MS, callback, options);
  };
  let cancel = systemClock.setTimer(LONGEST_TIMER_MS, waitForRest, options);
  return () => cancel();
}

/** The same clock, but its timers do not keep the process alive. */
export const inBackground = (clock: Clock): Clock => ({
  ...clock,
  setTimer: (ms, callback) => clock.setTimer(ms, callback, { isBackground: true }),
});

interface SleepOptions extends TimerOptions {
  readonly signal?: AbortSignal | undefined;
  readonly clock?: Clock | undefined;
}

/** Resolves after `ms`, or as soon as `signal` aborts. */
export function sleep(ms: number, options: SleepOptions = {}): Promise<void> {
  const { signal, clock = systemClock } = options;
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const wake = () => {
      cancel();
      stopListening?.();
      resolve();
    };
    const cancel = clock.setTimer(ms, wake, options);
    const stopListening = signal && onAbort(signal, wake);
  });
}
