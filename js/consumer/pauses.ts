// What holds jobs back after a rate limit or a run of failures: all of a consumer's, or one tenant's.
import type { Clock } from '../clock.js';
import { Breaker, LONGEST_PAUSE_MS } from './breaker.js';
import type { Settings } from './options.js';

/** With more tenants in trouble than this, the one that has been so the longest starts afresh. */
const MOST_TENANTS = 10_000;

export class Pause {
  readonly breaker: Breaker | undefined;
  /** How many deliveries are under way that may yet change it. */
  users = 0;
  readonly #clock: Clock;
  #rateLimitedUntil = 0;

  constructor({ hasBreaker, retry, clock }: Settings) {
    this.breaker = hasBreaker ? new Breaker(retry, clock) : undefined;
    this.#clock = clock;
  }

  get rateLimitedMs(): number {
    return Math.max(0, Math.ceil(this.#rateLimitedUntil - this.#clock.monotonic()));
  }

  get isActive(): boolean {
    return this.rateLimitedMs > 0 || (this.breaker?.remainingMs ?? 0) > 0;
  }

  /**
   * A long wait may be meant for one recipient alone, so other jobs find out within a minute. A
   * shorter wait, from a reply that came late, does not cut a longer one short.
   */
  rateLimit(ms: number): void {
    const until = this.#clock.monotonic() + Math.min(ms, LONGEST_PAUSE_MS);
    this.#rateLimitedUntil = Math.max(this.#rateLimitedUntil, until);
  }
}

/** It holds only the tenants that have a job under way, a rate limit or a failure. */
export class TenantPauses {
  readonly #settings: Settings;
  readonly #pauses = new Map<string, Pause>();

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  get size(): number {
    return this.#pauses.size;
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
      const isOver =
        --pause.users === 0 && pause.rateLimitedMs === 0 && !pause.breaker?.hasFailures;
      if (isOver && pauses.get(tenant) === pause) pauses.delete(tenant);
    }
  }
}
