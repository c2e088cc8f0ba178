import { EventEmitter, once } from 'node:events';
import { pause } from './signals.js';
import type { RateLimit, WorkerSettings } from './worker.js';

/** Holds a worker to its concurrency and its rate limit, where the broker has neither. */
export class Intake {
  readonly #concurrency: number;
  readonly #rateLimit: RateLimit | undefined;
  /** When each of the recent starts stops counting against the rate limit, the earliest first. */
  readonly #expiries: number[] = [];
  readonly #waiting: (() => void)[] = [];
  readonly #events = new EventEmitter().setMaxListeners(0);
  #held = 0;
  #lastInLine: Promise<unknown> = Promise.resolve();

  constructor({ concurrency, rateLimit }: Pick<WorkerSettings, 'concurrency' | 'rateLimit'>) {
    this.#concurrency = concurrency;
    this.#rateLimit = rateLimit;
  }

  /**
   * Calls `task` in its turn, first come first served. If `signal` has aborted by then, it calls
   * `giveBack` instead.
   */
  async run(task: () => Promise<void>, signal?: AbortSignal, giveBack?: () => Promise<void>) {
    if (++this.#held > this.#concurrency) {
      await new Promise<void>((resolve) => this.#waiting.push(resolve));
    }
    try {
      const start = async () => (signal?.aborted ? giveBack?.() : task());
      await (this.#rateLimit ? this.#paced(start, this.#rateLimit, signal) : start());
    } finally {
      this.#held--;
      this.#waiting.shift()?.();
      this.#events.emit('left');
    }
  }

  /** Resolves, once there is room, to the number of tasks that there is room for. */
  async room(): Promise<number> {
    while (this.#held >= this.#concurrency) await once(this.#events, 'left');
    return this.#concurrency - this.#held;
  }

  async idle(): Promise<void> {
    while (this.#held > 0) await once(this.#events, 'left');
  }

  /** Counts from when tasks really started, so timers that fire late cannot bunch them up. */
  async #paced(start: () => Promise<void>, { max, perMs }: RateLimit, signal?: AbortSignal) {
    const expiries = this.#expiries;
    let running: Promise<void> | undefined;
    this.#lastInLine = this.#lastInLine.then(async () => {
      while (!signal?.aborted) {
        while (expiries[0] <= performance.now()) expiries.shift();
        if (expiries.length < max) break;
        await pause(expiries[0] - performance.now(), signal);
      }
      running = start();
      expiries.push(performance.now() + perMs);
    });
    await this.#lastInLine;
    await running;
  }
}
