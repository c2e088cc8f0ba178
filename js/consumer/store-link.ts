import { setTimeout as sleep } from 'node:timers/promises';
import { backoffMs } from '../backoff.js';
import { StoreError } from '../errors.js';
import type { Settings } from './options.js';
import type { Warn } from './warnings.js';

/** Under a very short lease, a slow statement is still not an outage. */
const MIN_PATIENCE_MS = 5_000;
/** How long a write that could not be sent is kept, and tried again in the background. */
const KEEP_UNSENT_MS = 3_600_000;

/** Knows whether the store is up, and finds out when it is back. It keeps no process alive. */
export class StoreLink {
  readonly #settings: Settings;
  readonly #warn: Warn;
  #downSince: number | undefined;
  #isWatching = false;
  #recoveredAt = Number.NEGATIVE_INFINITY;
  #probing: Promise<void> | undefined;

  constructor(settings: Settings, warn: Warn) {
    this.#settings = settings;
    this.#warn = warn;
  }

  get isUp(): boolean {
    return this.#downSince === undefined;
  }

  /** Leases run out during an outage. Their holders get one lease's time to show they are alive. */
  get hasJustRecovered(): boolean {
    return performance.now() - this.#recoveredAt < this.#settings.leaseMs;
  }

  markDown(error: unknown, since = performance.now()): void {
    this.#downSince ??= since;
    const cause = error instanceof StoreError ? ` ${error.message}` : '';
    this.#warn('STORE_UNAVAILABLE', `messages are deferred until the store is back.${cause}`);
    if (!this.#isWatching) void this.#watch();
  }

  /** Rejects if the store is still down. */
  probe(): Promise<void> {
    this.#probing ??= this.patiently(this.#settings.records.probe())
      .then(() => {
        const now = performance.now();
        // A shorter gap ends no lease, and frequent ones would put off every takeover for ever.
        if (now - (this.#downSince ?? now) >= this.#settings.leaseMs / 3) this.#recoveredAt = now;
        this.#downSince = undefined;
      })
      .finally(() => {
        this.#probing = undefined;
      });
    return this.#probing;
  }

  /** Waits for a statement for one lease's time, and no longer. It may still land afterwards. */
  patiently<T>(statement: Promise<T>): Promise<T> {
    const patienceMs = Math.max(this.#settings.leaseMs, MIN_PATIENCE_MS);
    const sentAt = performance.now();
    return new Promise((resolve, reject) => {
      const fail = (error: unknown) => {
        clearTimeout(timer);
        this.markDown(error, sentAt);
        reject(error);
      };
      const timer = setTimeout(() => {
        fail(new StoreError(`It took no write for ${patienceMs} ms.`, { code: 'ETIMEDOUT' }));
      }, patienceMs);
      statement.then((value) => {
        clearTimeout(timer);
        resolve(value);
      }, fail);
    });
  }

  /** Repeats a write until it lands. */
  async insist<T>(write: () => Promise<T>): Promise<T> {
    const deadline = performance.now() + KEEP_UNSENT_MS;
    for (let failures = 1; ; failures++) {
      try {
        return await write();
      } catch (error) {
        this.markDown(error);
        if (performance.now() > deadline) throw error;
        await this.#pause(failures);
      }
    }
  }

  async #watch(): Promise<void> {
    this.#isWatching = true;
    for (let failures = 1; !this.isUp; failures++) {
      await this.#pause(failures);
      if (!this.isUp) await this.probe().catch(() => {});
    }
    this.#isWatching = false;
  }

  /** Well under a lease, so that a waiting write lands before its job may be taken over. */
  #pause(failures: number): Promise<void> {
    const maxMs = Math.min(1_000, this.#settings.leaseMs / 4);
    return sleep(backoffMs(failures, { baseMs: 50, maxMs }), undefined, { ref: false });
  }
}

/**
 * One delivery's writes, in order. They outlast an outage, and even the delivery itself: a mail
 * that left must be recorded as sent before its job is released to another worker.
 */
export class WriteQueue {
  readonly #link: StoreLink;
  #last: Promise<unknown> = Promise.resolve();

  constructor(link: StoreLink) {
    this.#link = link;
  }

  /** For a statement that is not repeated. Later writes still wait for its answer. */
  tryOnce<T>(statement: () => Promise<T>): Promise<T> {
    return this.#link.patiently(this.#append(statement));
  }

  /** Rejects when patience ends. The write stays queued. */
  send<T>(write: () => Promise<T>): Promise<T> {
    return this.tryOnce(() => this.#link.insist(write));
  }

  sendInBackground(write: () => Promise<unknown>): void {
    void this.#append(() => this.#link.insist(write));
  }

  #append<T>(statement: () => Promise<T>): Promise<T> {
    const answer = this.#last.then(statement);
    this.#last = answer.catch(() => {});
    return answer;
  }
}
