import type { BackoffPolicy } from '../backoff.js';
import type { Clock } from '../clock.js';

/** Whatever holds a whole consumer back, some job finds out within this time whether it still does. */
export const LONGEST_PAUSE_MS = 60_000;
const FAILED_JOBS_TO_OPEN = 10;
/** How long a worker that was let through has to start the probe, before the next one may. */
const TURN_MS = 1_000;

/** Undefined for a delivery that says nothing about an outage, such as a duplicate. */
export type JobFate = 'completed' | 'failed' | undefined;

/**
 * Pauses a consumer whose jobs all fail, so that an outage costs a few jobs their attempts and not
 * the whole backlog. After each pause one job probes, and the first to complete ends the pausing.
 */
export class Breaker {
  readonly #clock: Clock;
  readonly #firstPauseMs: number;
  readonly #longestPauseMs: number;
  readonly #failedInARow = new Set<string>();
  /** Undefined while all is well. */
  #open: { readonly pauseMs: number; until: number; turnEndsAt: number } | undefined;

  constructor({ baseMs, maxMs }: BackoffPolicy, clock: Clock) {
    this.#clock = clock;
    this.#longestPauseMs = Math.min(maxMs, LONGEST_PAUSE_MS);
    this.#firstPauseMs = Math.min(baseMs, this.#longestPauseMs);
  }

  get remainingMs(): number {
    return this.#open ? Math.max(0, Math.ceil(this.#open.until - this.#clock.monotonic())) : 0;
  }

  get isOpen(): boolean {
    return this.#open !== undefined;
  }

  get hasFailures(): boolean {
    return this.#failedInARow.size > 0;
  }

  /** Of those who have waited for a pause to end, only one is to fetch the probe. */
  takeTurn(): boolean {
    if (!this.#open) return true;
    const now = this.#clock.monotonic();
    if (now < this.#open.turnEndsAt) return false;
    this.#open.turnEndsAt = now + Math.min(TURN_MS, this.#open.pauseMs);
    return true;
  }

  /** For each delivery of a job. Returns the function to call when it has ended. */
  watch(job: string): (verdict: JobFate) => void {
    // The pause starts again rather than wait for the probe, which may hang.
    const probed = this.#open && this.remainingMs === 0 && this.#pause(this.#open.pauseMs);
    return (verdict) => {
      if (verdict === 'completed') {
        this.#open = undefined;
        this.#failedInARow.clear();
      } else if (!this.#open) {
        if (verdict === 'failed') this.#failedInARow.add(job);
        if (this.#failedInARow.size >= FAILED_JOBS_TO_OPEN) this.#pause(this.#firstPauseMs);
      } else if (probed && verdict === 'failed') {
        this.#pause(Math.min(2 * this.#open.pauseMs, this.#longestPauseMs));
      } else if (probed === this.#open) {
        probed.until = 0;
      }
    };
  }

  #pause(pauseMs: number) {
    this.#open = { pauseMs, until: this.#clock.monotonic() + pauseMs, turnEndsAt: 0 };
    return this.#open;
  }
}
