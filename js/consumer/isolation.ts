/**
 * Lets a job that may be crashing its workers run alone, so that it takes no other job with it.
 * Jobs start in order of arrival, so neither that job nor the others starve.
 */
export class Isolation {
  readonly #waiting: { readonly isAlone: boolean; start(): void }[] = [];
  #running = 0;
  #isRunningAlone = false;

  /** Whether a job that starts now would have to wait. */
  get isHeld(): boolean {
    return this.#isRunningAlone || this.#waiting.length > 0;
  }

  async run<T>(isAlone: boolean, task: () => Promise<T>): Promise<T> {
    if (this.#waiting.length === 0 && this.#hasRoom(isAlone)) this.#admit(isAlone);
    else await new Promise<void>((start) => this.#waiting.push({ isAlone, start }));
    try {
      return await task();
    } finally {
      this.#running--;
      this.#isRunningAlone = false;
      this.#startWaiting();
    }
  }

  #hasRoom(isAlone: boolean): boolean {
    return isAlone ? this.#running === 0 : !this.#isRunningAlone;
  }

  #admit(isAlone: boolean): void {
    this.#running++;
    this.#isRunningAlone = isAlone;
  }

  #startWaiting(): void {
    for (let [next] = this.#waiting; next && this.#hasRoom(next.isAlone); [next] = this.#waiting) {
      this.#waiting.shift();
      this.#admit(next.isAlone);
      next.start();
    }
  }
}
