import { EventEmitter, once } from 'node:events';
import { type Clock, sleep } from '../clock.js';
import { Semaphore } from '../semaphore.js';
import type { RateLimit, WorkerSettings } from './worker.js';

type GateSettings = Pick<WorkerSettings, 'concurrency' | 'rateLimit' | 'clock'>;

/** Enforces a worker's concurrency and rate limit, for a broker whose client does not. */
export class ConcurrencyGate {
  readonly #concurrency: number;
  readonly #rateLimit: RateLimit | undefined;
  readonly #clock: Clock;
  readonly #slots: Semaphore;
  /** Tasks wait for the rate limit one at a time, so that they start in order. */
  readonly #rateLimitLine = new Semaphore(1);
  /** When each of the recent starts stops counting against the rate limit, the earliest first. */
  readonly #expiries: number[] = [];
  readonly #events = new EventEmitter().setMaxListeners(0);
  /** How many tasks are running or waiting. */
  #held = 0;

  constructor({ concurrency, rateLimit, clock }: GateSettings) {
    this.#concurrency = concurrency;
    this.#rateLimit = rateLimit;
    this.#clock = clock;
    this.#slots = new Semaphore(concurrency);
  }

  /**
   * Calls `task` in its turn, first come first served. If `signal` has aborted by then, it calls
   * `giveBack` instead.
   */
  async run(task: () => Promise<void>, signal?: AbortSignal, giveBack?: () => Promise<void>) {
    const start = async () => (signal?.aborted ? giveBack?.() : task());
    const rateLimit = this.#rateLimit;
    this.#held++;
    try {
      await this.#slots.run(rateLimit ? () => this.#paced(start, rateLimit, signal) : start);
    } finally {
      this.#held--;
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

  /**
   * Counts from when each task really started, so that timers which fire late cannot cause a burst.
   */
  async #paced(start: () => Promise<void>, { max, perMs }: RateLimit, signal?: AbortSignal) {
    const clock = this.#clock;
    const expiries = this.#expiries;
    let running: Promise<void> | undefined;
    await this.#rateLimitLine.run(async () => {
      while (!signal?.aborted) {
        while (expiries[0] <= clock.monotonic()) expiries.shift();
        if (expiries.length < max) break;
        await sleep(expiries[0] - clock.monotonic(), { signal, clock });
      }
      running = start();
      expiries.push(clock.monotonic() + perMs);
    });
    await running;
  }
}
