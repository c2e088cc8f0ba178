import { EventEmitter, once } from 'node:events';
import { pause } from './signals.js';
import type { WorkerSettings } from './worker.js';

/** Holds a worker to its concurrency and its rate limit, where the broker has neither. */
export class Intake {
  readonly #concurrency: number;
  /** Starts are spread evenly, so that no window holds a burst. */
  readonly #gapMs: number;
  readonly #waiting: (() => void)[] = [];
  readonly #events = new EventEmitter().setMaxListeners(0);
  #held = 0;
  #nextStart = 0;

  constructor({ concurrency, rateLimit }: Pick<WorkerSettings, 'concurrency' | 'rateLimit'>) {
    this.#concurrency = concurrency;
    this.#gapMs = rateLimit ? rateLimit.perMs / rateLimit.max : 0;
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
      await this.#pace(signal);
      await (signal?.aborted ? giveBack?.() : task());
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

  async #pace(signal: AbortSignal | undefined): Promise<void> {
    const now = performance.now();
    const start = Math.max(now, this.#nextStart);
    this.#nextStart = start + this.#gapMs;
    if (start > now) await pause(start - now, signal);
  }
}
