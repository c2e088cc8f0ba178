import type { BackoffPolicy } from '../backoff.js';
import type { Clock } from '../clock.js';

/**
 * The longest that a whole consumer is paused. After this, a job tests whether the cause remains.
 */
export const LONGEST_PAUSE_MS = 60_000;
const FAILED_JOBS_TO_OPEN = 10;
/**
 * How long a worker that was given the turn has to start the probe, before another gets the turn.
 */
const TURN_MS = 1_000;

/** Undefined for a delivery that says nothing about an outage, such as a duplicate. */
export type JobFate = 'completed' | 'failed' | undefined;

/**
 * A circuit breaker. It pauses a consumer whose jobs all fail, so that an outage uses up the
 * attempts of a few jobs rather than of the whole backlog. After each pause, one job runs as a
 * probe. The first job to complete closes the breaker.
 */
export class Breaker {
  readonly #clock: Clock;
  readonly #firstPauseMs: number;
  readonly #longestPauseMs: number;
  readonly #failedInARow = new Set<string>();
  /** Undefined while the breaker is closed. */
  #open: { readonly pauseMs: number; until: number; turnEndsAt: number } | undefined;
  /** The pause between the jobs of failing tenants, while the breaker is open. */
  #ofSuspects: { readonly pauseMs: number; readonly until: number } | undefined;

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

  /**
   * Returns true for only one of the callers that waited for a pause to end. It fetches the probe.
   */
  takeTurn(): boolean {
    if (!this.#open) return true;
    const now = this.#clock.monotonic();
    if (now < this.#open.turnEndsAt) return false;
    this.#open.turnEndsAt = now + Math.min(TURN_MS, this.#open.pauseMs);
    return true;
  }

  /**
   * Returns how long a job must wait whose tenant has been failing. As a probe it would say little,
   * and its backlog would keep the healthy tenants waiting. So such jobs take turns of their own.
   */
  admitSuspect(): number {
    if (!this.#open) return 0;
    const [last, now] = [this.#ofSuspects, this.#clock.monotonic()];
    if (last && now < last.until) return Math.ceil(last.until - now);
    const pauseMs = Math.min(2 * (last?.pauseMs ?? this.#firstPauseMs), this.#longestPauseMs);
    this.#ofSuspects = { pauseMs, until: now + pauseMs };
    return 0;
  }

  close(): void {
    this.#open = this.#ofSuspects = undefined;
    this.#failedInARow.clear();
  }

  /**
   * Call this when a delivery starts. It returns the function to call when the delivery has ended.
   */
  watch(job: string): (fate: JobFate) => void {
    // The next pause starts now, rather than when the probe ends, because the probe may hang.
    const probed = this.#open && this.remainingMs === 0 && this.#pause(this.#open.pauseMs);
    return (fate) => {
      if (fate === 'completed') {
        this.close();
      } else if (!this.#open) {
        if (fate === 'failed') this.#failedInARow.add(job);
        if (this.#failedInARow.size >= FAILED_JOBS_TO_OPEN) this.#pause(this.#firstPauseMs);
      } else if (probed && fate === 'failed') {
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
