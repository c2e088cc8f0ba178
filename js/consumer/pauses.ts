// Holds jobs back after a rate limit or a run of failures, for a whole consumer or for one tenant.
import type { Clock } from '../clock.js';
import type { RateLimit } from '../transport/worker.js';
import { Breaker, LONGEST_PAUSE_MS } from './breaker.js';
import type { ConsumerSettings } from './options.js';

/**
 * The most tenants that are tracked. Beyond this, the one that has been tracked longest is
 * forgotten.
 */
const MOST_TENANTS = 10_000;

/** How often paused jobs may come back without crowding the others out. */
interface Allowance {
  readonly shortestGapMs: number;
  readonly shareOfRateLimit: number;
}

const OF_A_TENANT: Allowance = { shortestGapMs: 20, shareOfRateLimit: 0.1 };
const OF_A_TYPE: Allowance = { shortestGapMs: 4, shareOfRateLimit: 0.5 };
const LONGEST_LINE_MS = 900_000;

/**
 * The time between two jobs' returns. A window's share of a rate limit may come back at once, so
 * the first `freeMs` of a line cost no wait. Otherwise a daily quota would stretch a short pause.
 */
function spacingOf({ shortestGapMs, shareOfRateLimit }: Allowance, limit: RateLimit | undefined) {
  const gapMs = limit ? limit.perMs / limit.max / shareOfRateLimit : 0;
  return limit && gapMs > shortestGapMs
    ? { gapMs, freeMs: limit.perMs }
    : { gapMs: shortestGapMs, freeMs: 0 };
}

export class Pause {
  readonly breaker: Breaker | undefined;
  /** How many deliveries are in progress that may still change this pause. */
  users = 0;
  readonly #clock: Clock;
  #rateLimitedUntil = 0;
  #lineEndsAt = Number.NEGATIVE_INFINITY;
  #pacedUntil = Number.NEGATIVE_INFINITY;

  constructor({ hasBreaker, retry, clock }: ConsumerSettings, countsTenants = false) {
    this.breaker = hasBreaker ? new Breaker(retry, clock, countsTenants) : undefined;
    this.#clock = clock;
  }

  get rateLimitedMs(): number {
    return Math.max(0, Math.ceil(this.#rateLimitedUntil - this.#clock.monotonic()));
  }

  get isActive(): boolean {
    return this.rateLimitedMs > 0 || (this.breaker?.remainingMs ?? 0) > 0;
  }

  get stopsFetching(): boolean {
    return this.isActive && !this.breaker?.isSearching;
  }

  /** Whether this pause holds no state any more, and so may be dropped. */
  get isOver(): boolean {
    const isWaiting = this.rateLimitedMs > 0 || this.#lineEndsAt > this.#clock.monotonic();
    return this.users === 0 && !isWaiting && !this.breaker?.hasFailures;
  }

  /**
   * Returns the delay for a job that is deferred for at least `pauseMs`. Each job is scheduled
   * after those deferred before it, so that they do not all come back at once.
   */
  placeInLine(pauseMs: number, limit: RateLimit | undefined): number {
    const { gapMs, freeMs } = spacingOf(OF_A_TENANT, limit);
    const now = this.#clock.monotonic();
    const lineMs = Math.max(pauseMs, this.#lineEndsAt + gapMs - now);
    if (lineMs - freeMs > LONGEST_LINE_MS)
      return Math.ceil(pauseMs + this.#clock.random() * LONGEST_LINE_MS);
    this.#lineEndsAt = now + lineMs;
    return Math.ceil(Math.max(pauseMs, lineMs - freeMs));
  }

  /**
   * Lengthens a delay only while a type's jobs are deferred faster than they may come back. So a
   * short pause stays short, and a large backlog cannot keep the worker busy with deferring it.
   */
  pace(delayMs: number, limit: RateLimit | undefined): number {
    const { gapMs, freeMs } = spacingOf(OF_A_TYPE, limit);
    const now = this.#clock.monotonic();
    const owedMs = Math.min(Math.max(this.#pacedUntil - now, 0) + gapMs, freeMs + LONGEST_LINE_MS);
    this.#pacedUntil = now + owedMs;
    return Math.ceil(Math.max(delayMs, owedMs - freeMs));
  }

  /**
   * Pauses for `ms`, but for at most a minute, because a long wait may apply to only one recipient.
   * A shorter wait from a late reply never shortens a pause that is in force.
   */
  rateLimit(ms: number): void {
    const until = this.#clock.monotonic() + Math.min(ms, LONGEST_PAUSE_MS);
    this.#rateLimitedUntil = Math.max(this.#rateLimitedUntil, until);
  }
}

/**
 * The pauses of the tenants that have a running or deferred job, a rate limit or a recent failure.
 */
export class TenantPauses {
  readonly #settings: ConsumerSettings;
  readonly #pauses = new Map<string, Pause>();

  constructor(settings: ConsumerSettings) {
    this.#settings = settings;
  }

  get size(): number {
    return this.#pauses.size;
  }

  get pausedCount(): number {
    return [...this.#pauses.values()].filter((pause) => pause.isActive).length;
  }

  async during<T>(tenant: string, task: (pause: Pause) => Promise<T>): Promise<T> {
    const pauses = this.#pauses;
    const pause = pauses.get(tenant) ?? new Pause(this.#settings);
    pauses.set(tenant, pause);
    if (pauses.size > MOST_TENANTS) pauses.delete(pauses.keys().next().value as string);
    pause.users++;
    try {
      return await task(pause);
    } finally {
      pause.users--;
      if (pause.isOver && pauses.get(tenant) === pause) pauses.delete(tenant);
    }
  }
}
