/** Limits how many tasks run at once. The other tasks wait, first come first served. */
export class Semaphore {
  readonly #waiting = new Set<() => void>();
  #free: number;

  constructor(slots: number) {
    this.#free = slots;
  }

  /**
   * Runs `task` as soon as a slot is free. Rejects if `signal` aborts while the task is waiting.
   */
  async run<T>(task: () => T | Promise<T>, signal?: AbortSignal): Promise<T> {
    if (this.#free > 0) this.#free--;
    else await this.#waitForSlot(signal);
    try {
      return await task();
    } finally {
      const [next] = this.#waiting;
      if (next) next();
      else this.#free++;
    }
  }

  #waitForSlot(signal: AbortSignal | undefined): Promise<void> {
    signal?.throwIfAborted();
    return new Promise((resolve, reject) => {
      const stopWaiting = () => {
        this.#waiting.delete(stopWaiting);
        signal?.removeEventListener('abort', stopWaiting);
        if (signal?.aborted) reject(signal.reason);
        else resolve();
      };
      this.#waiting.add(stopWaiting);
      signal?.addEventListener('abort', stopWaiting);
    });
  }
}
