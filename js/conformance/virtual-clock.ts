import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Clock } from '../clock.js';

export interface VirtualClock extends Clock {
  /** Runs the timers that fall due within `ms`, in order, along with the work that each starts. */
  advance(ms: number): Promise<void>;
  /** Advances the clock until the promise settles. The work must not wait for real I/O. */
  run<T>(promise: Promise<T>): Promise<T>;
  /** Moves the time and runs no timer, as when a process stalls. */
  jump(ms: number): void;
}

interface Timer {
  readonly at: number;
  callback(): void;
}

/** A clock whose time passes only on request, and whose random numbers are determined by `seed`. */
export function virtualClock({ seed = 1, startsAt = Date.now() } = {}): VirtualClock {
  /** Sorted so that the next timer to fire is last. */
  const timers: Timer[] = [];
  let elapsed = 0;
  let state = seed;
  let uuids = 0;

  /** Mulberry32. */
  function random() {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  async function runNextTimer() {
    const { at, callback } = timers.pop() as Timer;
    elapsed = Math.max(elapsed, at);
    callback();
    await nextTurn();
  }

  return {
    now: () => startsAt + elapsed,
    monotonic: () => elapsed,
    random,
    uuid: () => `00000000-0000-4000-8000-${String(++uuids).padStart(12, '0')}`,
    setTimer(ms, callback) {
      const timer = { at: elapsed + Math.max(0, Math.ceil(ms)), callback };
      timers.splice(timers.findLastIndex(({ at }) => at > timer.at) + 1, 0, timer);
      return () => void (timers.includes(timer) && timers.splice(timers.indexOf(timer), 1));
    },
    jump(ms) {
      elapsed += ms;
    },
    async advance(ms) {
      const end = elapsed + ms;
      await nextTurn();
      while ((timers.at(-1)?.at ?? Number.POSITIVE_INFINITY) <= end) await runNextTimer();
      elapsed = Math.max(elapsed, end);
    },
    async run(promise) {
      let isSettled = false;
      Promise.allSettled([promise]).then(() => {
        isSettled = true;
      });
      await nextTurn();
      while (!isSettled) {
        if (timers.length === 0)
          throw new Error('The promise is pending, and no timer is left to run.');
        await runNextTimer();
      }
      return promise;
    },
  };
}
