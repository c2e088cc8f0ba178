import { backoffMs } from '../backoff.js';
import { sleep } from '../clock.js';
import { withDeadline } from '../deadline.js';
import { StoreError } from '../errors.js';
import type { ConsumerSettings } from './options.js';
import type { Warn } from './report.js';

/** Under a very short lease, a slow statement is still not an outage. */
const SHORTEST_DEADLINE_MS = 5_000;
/** How long a write that could not be sent is kept, and tried again in the background. */
const KEEP_UNSENT_MS = 3_600_000;
const FIRST_HOLD_MS = 1_000;

/** Knows whether the store is up, and finds out when it is back. It keeps no process alive. */
export class StoreLink {
  readonly #settings: ConsumerSettings;
  readonly #warn: Warn;
  #downSince: number | undefined;
  #isWatching = false;
  #recoveredAt = Number.NEGATIVE_INFINITY;
  #probing: Promise<void> | undefined;
  /** How often it has gone down since it last served a delivery. */
  #failuresInARow = 0;
  #heldDownUntil = 0;

  constructor(settings: ConsumerSettings, warn: Warn) {
    this.#settings = settings;
    this.#warn = warn;
  }

  get isUp(): boolean {
    return this.#downSince === undefined;
  }

  /** A store may pass every probe and still take no job, as when its disk is nearly full. */
  get isWorthTrying(): boolean {
    return this.isUp && (this.#failuresInARow < 2 || this.#now() >= this.#heldDownUntil);
  }

  markServed(): void {
    this.#failuresInARow = 0;
  }

  /** Leases expire in an outage because nobody can renew them, so their workers may be running still. */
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
    if (!this.#isWatching) void this.#watch();
  }

  /** Rejects if the store is still down. */
  probe(): Promise<void> {
    this.#probing ??= this.withinLease(this.#settings.records.probe())
      .then(() => {
        const now = this.#now();
        // A shorter gap ends no lease, and frequent ones would put off every takeover for ever.
        if (now - (this.#downSince ?? now) >= this.#settings.leaseMs / 3) this.#recoveredAt = now;
        this.#downSince = undefined;
      })
      .finally(() => {
        this.#probing = undefined;
      });
    return this.#probing;
  }

  /** Waits for a write for one lease's time, and no longer. It may still land afterwards. */
  withinLease<T>(write: Promise<T>): Promise<T> {
    const { leaseMs, clock } = this.#settings;
    const ms = Math.max(leaseMs, SHORTEST_DEADLINE_MS);
    const missed = () => new StoreError(`It took no write for ${ms} ms.`, { code: 'ETIMEDOUT' });
    const sentAt = this.#now();
    return withDeadline(write, ms, missed, clock).catch((error) => {
      this.markDown(error, sentAt);
      throw error;
    });
  }

  /** Repeats a write until it lands. */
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

  async #watch(): Promise<void> {
    this.#isWatching = true;
    for (let failures = 1; !this.isUp; failures++) {
      await this.#backOff(failures);
      if (!this.isUp) await this.probe().catch(() => {});
    }
    this.#isWatching = false;
  }

  /** Well under a lease, so that a waiting write lands before its job may be taken over. */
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
 * One delivery's writes, in order. They outlast an outage, and even the delivery itself: a mail
 * that left must be recorded as sent before its job is released to another worker.
 */
export class WriteQueue {
  readonly #link: StoreLink;
  #last: Promise<unknown> | undefined;

  constructor(link: StoreLink) {
    this.#link = link;
  }

  /** For a write that is not repeated. Later ones still wait for its answer. */
  tryOnce<T>(write: () => Promise<T>): Promise<T> {
    return this.#link.withinLease(this.#append(write));
  }

  /** Rejects after a lease's time. The write stays queued. */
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
