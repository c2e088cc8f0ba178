// Counts how one consumer's attempts go in this process, and writes that to the store as a pulse (a
// heartbeat).
import type { AuditEntry } from '../store/audit.js';
import type { ErrorSummary } from '../store/commands.js';
import { FAILURES_IN_A_ROW, type FailureTally, type Pulse } from '../store/pulses.js';
import { PULSE_MS } from '../transport/supervisor.js';
import type { ConsumerSettings } from './options.js';
import type { Pause, TenantPauses } from './pauses.js';

/**
 * How soon after a delivery a pulse is written. It limits both the number of writes and how long a
 * failure takes to show.
 */
const REPORT_AFTER_MS = PULSE_MS / 2;
/** How long after its job was due again a failure still counts. */
const REMEMBERED_MS = 300_000;
/** A worker tries its broker again well within this time, so an outage has ended if none fails. */
const BROKER_ERROR_LAPSES_MS = 60_000;
const MOST_ERRORS = 10;
/** These deferrals carry an error, but do not mean that the job failed. */
const HARMLESS_DEFERRALS: readonly unknown[] = ['SNOOZED', 'WORKER_STOPPED', 'LEASE_LOST'];

export class Heart {
  /**
   * The worker's id. A router gives its id to its routes, so that together they count as one
   * worker.
   */
  worker: string | undefined;
  routes: readonly string[] = [];
  router: string | undefined;
  /** The retention of the router, which holds for a route that has none of its own. */
  routersJobsMs: number | undefined;
  readonly #settings: ConsumerSettings;
  readonly #pause: Pause;
  readonly #tenants: TenantPauses;
  readonly #failures = new Map<string, FailureTally>();
  #completedAt: number | undefined;
  #streak: { count: number; since: number } | undefined;
  /** The broker's errors since its last delivery. */
  #brokerOutage: FailureTally | undefined;
  /** How many of this package's workers drive the consumer. Undefined if none ever has. */
  #runningWorkers: number | undefined;
  #cancelReport: (() => void) | undefined;
  #isWriting = false;

  constructor(settings: ConsumerSettings, pause: Pause, tenants: TenantPauses) {
    [this.#settings, this.#pause, this.#tenants] = [settings, pause, tenants];
  }

  count({ event, attempt, reason, error, delayMs = 0 }: AuditEntry): void {
    if (event === 'claimed') return;
    const { clock, leavePulse, tenant } = this.#settings;
    if (leavePulse && !this.#cancelReport) {
      const report = () => void this.beat();
      this.#cancelReport = clock.setTimer(REPORT_AFTER_MS, report, { isBackground: true });
    }
    const wasTried = attempt !== undefined || reason === 'OFFLOAD_UNAVAILABLE';
    if (event === 'completed') {
      this.#completedAt = clock.monotonic();
      this.#streak = undefined;
    } else if (wasTried && error && !HARMLESS_DEFERRALS.includes(reason)) {
      const now = clock.monotonic();
      const isRateLimit = reason === 'RATE_LIMITED';
      const tally = this.#tallyOf({
        error,
        isRateLimit,
        count: 0,
        since: now,
        lastAt: 0,
        until: 0,
      });
      tally.count++;
      tally.lastAt = now;
      tally.until = Math.max(tally.until, now + delayMs + REMEMBERED_MS);
      this.#streak ??= { count: 0, since: now };
      // One rate limit pauses every job, so no more failures may follow. It counts as a full
      // streak.
      this.#streak.count += isRateLimit && !tenant ? FAILURES_IN_A_ROW : 1;
    }
  }

  countBrokerError(error: ErrorSummary): void {
    const now = this.#settings.clock.monotonic();
    const { count = 0, since = now } = this.#outageAt(now) ?? {};
    const until = now + BROKER_ERROR_LAPSES_MS;
    this.#brokerOutage = { error, isRateLimit: false, count: count + 1, since, lastAt: now, until };
  }

  endBrokerOutage(): void {
    this.#brokerOutage = undefined;
  }

  #outageAt(now: number): FailureTally | undefined {
    return this.#brokerOutage && this.#brokerOutage.until > now ? this.#brokerOutage : undefined;
  }

  /** A router completes no job itself, so it learns this way that its fetches work again. */
  endStreak(): void {
    this.#streak = undefined;
  }

  #tallyOf(first: FailureTally): FailureTally {
    const failures = this.#failures;
    const name = JSON.stringify([first.error, first.isRateLimit]);
    const known = failures.get(name);
    const tally = known && known.until > first.since ? known : first;
    // Reinserting keeps the map in order of last use, so the least recently seen error is evicted.
    failures.delete(name);
    failures.set(name, tally);
    if (failures.size > MOST_ERRORS) failures.delete(failures.keys().next().value as string);
    return tally;
  }

  get pulse(): Pulse {
    const { name: consumer, clock, pruning } = this.#settings;
    const now = clock.monotonic();
    this.worker ??= clock.uuid();
    const outage = this.#outageAt(now);
    // An error or two, as from one lost connection, are no outage.
    const lasting = outage && outage.count >= FAILURES_IN_A_ROW ? outage : undefined;
    return {
      ...{ consumer, worker: this.worker, now, routes: this.routes, router: this.router },
      life:
        this.#runningWorkers === undefined
          ? undefined
          : this.#runningWorkers > 0
            ? 'running'
            : 'stopped',
      jobsMs: pruning?.retention.jobsMs ?? this.routersJobsMs,
      isBreakerOpen: this.#pause.breaker?.isOpen === true,
      rateLimitedUntil: this.#pause.rateLimitedMs > 0 ? now + this.#pause.rateLimitedMs : undefined,
      pausedTenants: this.#tenants.pausedCount,
      completedAt: this.#completedAt,
      streak: lasting ? { count: lasting.count, since: lasting.since } : this.#streak,
      failures: [...this.#failures.values(), lasting ?? []]
        .flat()
        .filter(({ until }) => until > now),
    };
  }

  /**
   * Writes a pulse. `change` is 1 when a worker starts, and -1 when it has stopped. It never
   * rejects.
   */
  async beat(change = 0): Promise<void> {
    if (change !== 0) this.#runningWorkers = (this.#runningWorkers ?? 0) + change;
    this.#cancelReport?.();
    this.#cancelReport = undefined;
    // While the store is silent, pulses must not pile up in front of the jobs' writes.
    if (this.#isWriting && change === 0) return;
    this.#isWriting = true;
    await this.#settings.leavePulse?.(this.pulse).catch(() => {});
    this.#isWriting = false;
  }

  /** Writes any pulse that is scheduled, before the caller closes the store. */
  async flush(): Promise<void> {
    if (this.#cancelReport) await this.beat();
  }
}
