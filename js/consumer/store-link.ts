import { backoffMs } from '../backoff.js';
import { sleep, type Timers } from '../clock.js';
import { withDeadline } from '../deadline.js';
import { StoreError } from '../errors.js';
import type { ConsumerSettings } from './options.js';
import type { Warn } from './report.js';

/**
 * The least time to wait for a write, so that a short lease does not turn a slow one into an
 * outage.
 */
const SHORTEST_DEADLINE_MS = 5_000;
/** How long a write that could not be sent is kept, and tried again in the background. */
const KEEP_UNSENT_MS = 3_600_000;
const FIRST_HOLD_MS = 1_000;

/**
 * Tracks whether the store is up, and probes it until it is back. Its timers keep no process alive.
 */
export class StoreLink {
  readonly #settings: ConsumerSettings;
  readonly #warn: Warn;
  #downSince: number | undefined;
  #isWatching = false;
  #recoveredAt = Number.NEGATIVE_INFINITY;
  #probing: Promise<void> | undefined;
  /** How often the store has gone down since it last served a delivery. */
  #failuresInARow = 0;
  #heldDownUntil = 0;

  constructor(settings: ConsumerSettings, warn: Warn) {
    this.#settings = settings;
    this.#warn = warn;
  }

  get isUp(): boolean {
    return this.#downSince === undefined;
  }

  /**
   * A store may pass every probe and still fail every job, as when its disk is nearly full. So
   * after repeated failures it is left alone for a while, even if it is up.
   */
  get isWorthTrying(): boolean {
    return this.isUp && (this.#failuresInARow < 2 || this.#now() >= this.#heldDownUntil);
  }

  markServed(): void {
    this.#failuresInARow = 0;
  }

  /**
   * True for one `leaseMs` after an outage. Nobody could renew a lease during the outage, so a job
   * with an expired lease may still be running.
   */
  get hasJustRecovered(): boolean {
    return this.#now() - this.#recoveredAt < this.#settings.leaseMs;
  }

  markDown(error: unknown, since = this.#now()): void {
    if (this.isUp) {
      const holdMs = FIRST_HOLD_MS * 2 ** (++this.#failuresInARow - 2);
      this.#heldDownUntil = this.#now() + Math.min(holdMs, this.#settings.leaseMs);
    }
    this.#downSince ??= since;
    const cause = error instanceof StoreError ? ` ${error.message}` : '';
    this.#warn('STORE_UNAVAILABLE', `messages are deferred until the store is back.${cause}`);
    if (!this.#isWatching) void this.#probeUntilUp();
  }

  /** Rejects if the store is still down. */
  probe(): Promise<void> {
    this.#probing ??= this.withinLease(this.#settings.records.probe())
      .then(() => {
        const now = this.#now();
        // A shorter outage expires no lease. If it counted, frequent ones would prevent every
        // takeover.
        if (now - (this.#downSince ?? now) >= this.#settings.leaseMs / 3) this.#recoveredAt = now;
        this.#downSince = undefined;
      })
      .finally(() => {
        this.#probing = undefined;
      });
    return this.#probing;
  }

  /**
   * Waits for a write for `leaseMs`, or 5 s if that is longer. The write may still succeed
   * afterwards.
   */
  withinLease<T>(write: Promise<T>, timers: Timers = this.#settings.clock): Promise<T> {
    const ms = Math.max(this.#settings.leaseMs, SHORTEST_DEADLINE_MS);
    const missed = () =>
      new StoreError(`The store did not answer within ${ms} ms.`, { code: 'ETIMEDOUT' });
    const sentAt = this.#now();
    return withDeadline(write, ms, missed, timers).catch((error) => {
      this.markDown(error, sentAt);
      throw error;
    });
  }

  /** Repeats a write until it succeeds, for up to an hour. */
  async withStoreRetry<T>(write: () => Promise<T>): Promise<T> {
    const deadline = this.#now() + KEEP_UNSENT_MS;
    for (let failures = 1; ; failures++) {
      try {
        return await write();
      } catch (error) {
        this.markDown(error);
        if (this.#now() > deadline) throw error;
        await this.#backOff(failures);
      }
    }
  }

  async #probeUntilUp(): Promise<void> {
    this.#isWatching = true;
    for (let failures = 1; !this.isUp; failures++) {
      await this.#backOff(failures);
      if (!this.isUp) await this.probe().catch(() => {});
    }
    this.#isWatching = false;
  }

  /**
   * The wait is well under a lease, so that a queued write succeeds before its job can be taken
   * over.
   */
  #backOff(failures: number): Promise<void> {
    const { leaseMs, clock } = this.#settings;
    const policy = { baseMs: 50, maxMs: Math.min(1_000, leaseMs / 4) };
    return sleep(backoffMs(failures, policy, clock.random), { clock, isBackground: true });
  }

  #now(): number {
    return this.#settings.clock.monotonic();
  }
}

/**
 * Sends one delivery's writes in order. They outlast an outage, and even the delivery itself. An
 * email that was sent must be recorded as sent before its job is released to another worker.
 */
export class WriteQueue {
  readonly #link: StoreLink;
  readonly #timers: Timers;
  #last: Promise<unknown> | undefined;

  /** Once `signal` has aborted, as when a worker has stopped, no write keeps the process alive. */
  constructor(link: StoreLink, clock: Timers, signal: AbortSignal | undefined) {
    this.#link = link;
    this.#timers = {
      setTimer: (ms, callback) => clock.setTimer(ms, callback, { isBackground: signal?.aborted }),
    };
  }

  /** Sends a write without retrying it. Later writes still wait for its answer. */
  tryOnce<T>(write: () => Promise<T>): Promise<T> {
    return this.#link.withinLease(this.#append(write), this.#timers);
  }

  /**
   * Sends a write, and retries it. The call rejects after about `leaseMs`, but the write stays
   * queued.
   */
  send<T>(write: () => Promise<T>): Promise<T> {
    return this.tryOnce(() => this.#link.withStoreRetry(write));
  }

  sendInBackground(write: () => Promise<unknown>): void {
    this.#append(() => this.#link.withStoreRetry(write)).catch(() => {});
  }

  #append<T>(write: () => Promise<T>): Promise<T> {
    const answer = this.#last ? this.#last.then(write, write) : write();
    this.#last = answer;
    return answer;
  }
}
