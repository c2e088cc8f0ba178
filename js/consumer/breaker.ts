import type { BackoffPolicy } from '../backoff.js';
import type { Clock } from '../clock.js';
import type { RateLimit } from '../transport/worker.js';

/**
 * The longest that a whole consumer is paused. After this, a job tests whether the cause remains.
 */
export const LONGEST_PAUSE_MS = 60_000;
const FAILED_JOBS_TO_OPEN = 10;
/**
 * How long a worker that was given the turn has to start the probe, before another gets the turn.
 */
const TURN_MS = 1_000;
const TENANTS_TRIED_IN_A_SEARCH = 10;

/** Undefined for a delivery that says nothing about an outage, such as a duplicate. */
export type JobFate = 'completed' | 'failed' | undefined;

/**
 * A circuit breaker. It pauses a consumer whose jobs all fail, so that an outage uses up the
 * attempts of a few jobs rather than of the whole backlog. After each pause, one job runs as a
 * probe. The first job to complete closes the breaker.
 *
 * If it counts tenants, the probes may all come from the backlog of a few broken ones. So some
 * pauses are spent on a search: the worker fetches past those tenants' jobs, and tries other
 * tenants. A search defers every job that it passes, so each comes twice as late as the last.
 */
export class Breaker {
  readonly #clock: Clock;
  readonly #firstPauseMs: number;
  readonly #longestPauseMs: number;
  readonly #failedInARow = new Set<string>();
  /** Undefined while the breaker is closed. */
  #open: { readonly pauseMs: number; until: number; turnEndsAt: number } | undefined;
  readonly #countsTenants: boolean;
  #failedProbes = 0;
  #triesLeftInSearch = 0;
  /** How much of a worker's rate limit this pause has used, as a time at the limit's pace. */
  #usedOfLimitMs = 0;

  constructor({ baseMs, maxMs }: BackoffPolicy, clock: Clock, countsTenants: boolean) {
    this.#countsTenants = countsTenants;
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

  get isSearching(): boolean {
    const isWithinLimit = this.#usedOfLimitMs < (this.#open?.pauseMs ?? 0);
    return this.#triesLeftInSearch > 0 && this.remainingMs > 0 && isWithinLimit;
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

  /** A search must not use up a quota that the jobs will need once the outage is over. */
  countPassedJob({ max, perMs }: RateLimit): void {
    this.#usedOfLimitMs += perMs / max;
  }

  /** Whether a job of this tenant may run during the pause. */
  isSearchingFor(tenant: string): boolean {
    return this.isSearching && !this.#failedInARow.has(tenant);
  }

  /**
   * Call this when a delivery starts. It returns the function to call when the delivery has ended.
   */
  watch(job: string): (fate: JobFate) => void {
    if (this.isSearchingFor(job)) return this.#watchInSearch(job);
    // The next pause starts now, rather than when the probe ends, because the probe may hang.
    const probed = this.#open && this.remainingMs === 0 && this.#pause(this.#open.pauseMs);
    return (fate) => {
      if (fate === 'completed') {
        this.#close();
      } else if (!this.#open) {
        if (fate === 'failed') this.#failedInARow.add(job);
        if (this.#failedInARow.size >= FAILED_JOBS_TO_OPEN) this.#pause(this.#firstPauseMs);
      } else if (probed && fate === 'failed') {
        this.#pause(Math.min(2 * this.#open.pauseMs, this.#longestPauseMs));
        if (this.#countsTenants) this.#noteFailedProbe(job);
      } else if (probed === this.#open) {
        probed.until = 0;
      }
    };
  }

  #noteFailedProbe(tenant: string): void {
    this.#failedInARow.add(tenant);
    const isTimeToSearch =
      ++this.#failedProbes > 1 && Number.isInteger(Math.log2(this.#failedProbes));
    if (isTimeToSearch) this.#triesLeftInSearch = TENANTS_TRIED_IN_A_SEARCH;
  }

  #watchInSearch(tenant: string): (fate: JobFate) => void {
    const search = this.#open;
    // The tenant counts as failed meanwhile, so that only one of its jobs is tried.
    this.#failedInARow.add(tenant);
    this.#triesLeftInSearch--;
    return (fate) => {
      if (fate === 'completed') this.#close();
      else if (fate === undefined && search === this.#open) {
        this.#failedInARow.delete(tenant);
        this.#triesLeftInSearch++;
      }
    };
  }

  #close(): void {
    this.#open = undefined;
    this.#failedInARow.clear();
    this.#failedProbes = 0;
  }

  #pause(pauseMs: number) {
    this.#triesLeftInSearch = this.#usedOfLimitMs = 0;
    this.#open = { pauseMs, until: this.#clock.monotonic() + pauseMs, turnEndsAt: 0 };
    return this.#open;
  }
}
