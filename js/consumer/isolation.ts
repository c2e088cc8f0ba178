import type { Clock } from '../clock.js';

/**
 * The longest that jobs wait for others to end. A job may run for hours, so after this time they
 * start beside it.
 */
const LONGEST_WAIT_MS = 60_000;

/**
 * Lets a job that may be crashing its workers run alone, so that it takes no other job with it.
 * Jobs start in order of arrival, so neither that job nor the others starve.
 */
export class Isolation {
  readonly #clock: Clock;
  readonly #waiting: { readonly isAlone: boolean; start(cohort: Cohort): void }[] = [];
  #cohort: Cohort = { running: 0, isAlone: false };
  #cancelTimer: (() => void) | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Whether a job that starts now would have to wait. */
  get isHeld(): boolean {
    return this.#cohort.isAlone || this.#waiting.length > 0;
  }

  async run<T>(isAlone: boolean, task: () => Promise<T>): Promise<T> {
    const cohort = isAlone || this.isHeld ? await this.#wait(isAlone) : this.#admit(false);
    try {
      return await task();
    } finally {
      if (--cohort.running === 0 && cohort === this.#cohort && this.isHeld) this.#startNextCohort();
    }
  }

  #wait(isAlone: boolean): Promise<Cohort> {
    return new Promise((start) => {
      this.#waiting.push({ isAlone, start });
      if (this.#cohort.running === 0) this.#startNextCohort();
      else this.#limitWait();
    });
  }

  #admit(isAlone: boolean): Cohort {
    this.#cohort.running++;
    this.#cohort.isAlone = isAlone;
    return this.#cohort;
  }

  /** Starts the first waiting job if it runs alone, and otherwise all that come before such a job. */
  #startNextCohort(): void {
    this.#cancelTimer?.();
    this.#cancelTimer = undefined;
    this.#cohort = { running: 0, isAlone: false };
    const firstAlone = this.#waiting.findIndex(({ isAlone }) => isAlone);
    const count = firstAlone === -1 ? this.#waiting.length : Math.max(firstAlone, 1);
    for (const { isAlone, start } of this.#waiting.splice(0, count)) start(this.#admit(isAlone));
    if (this.isHeld) this.#limitWait();
  }

  #limitWait(): void {
    this.#cancelTimer ??= this.#clock.setTimer(LONGEST_WAIT_MS, () => this.#startNextCohort(), {
      isBackground: true,
    });
  }
}

/** The jobs that others wait for: one that runs alone, or any number that run together. */
interface Cohort {
  running: number;
  isAlone: boolean;
}
