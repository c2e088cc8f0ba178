import type { Clock } from '../clock.js';
import type { Lease } from '../store/commands.js';
import type { JobRecords } from '../store/records.js';

const RENEWALS_IN_A_LEASE = 3;
/** A second renewal may start while one is stuck on a dead connection. More would fill the pool. */
const MOST_RENEWALS_AT_ONCE = 2;

/**
 * Limits `holdFor` when there is no timeout, since a dead worker's job waits for the whole hold.
 */
const LONGEST_HOLD_MS = 600_000;

/**
 * Keeps a lease renewed until `release`, and tracks until when the lease is certain to be valid.
 */
export class HeldLease {
  readonly lease: Lease;
  readonly #records: JobRecords;
  readonly #clock: Clock;
  readonly #onLost: () => void;
  /**
   * When the last write that extended the lease was sent. The store counts from a later moment, so
   * this errs on the safe side.
   */
  #extendedAt: number;
  /** When the timer last ran. Under `holdFor`, it is when the hold ends. */
  #awakeAt: number;
  #longestStallMs = 0;
  #renewalsInFlight = 0;
  #isReleased = false;
  #cancelTimer: () => void;
  /**
   * Set while the job's own transaction has its record locked. A renewal could only wait, so none
   * is sent.
   */
  isCommitting = false;

  constructor(
    lease: Lease,
    claimedAt: number,
    { records, clock }: { readonly records: JobRecords; readonly clock: Clock },
    onLost: () => void,
  ) {
    this.lease = lease;
    this.#extendedAt = claimedAt;
    this.#awakeAt = clock.monotonic();
    this.#records = records;
    this.#clock = clock;
    this.#onLost = onLost;
    this.#cancelTimer = this.#scheduleRenewal();
  }

  /** False after a stall of this process: another worker may have the job by now. */
  get isCertain(): boolean {
    return this.#clock.monotonic() < this.#extendedAt + this.lease.leaseMs;
  }

  /** The longest time for which this process has run no timer, and so could renew nothing. */
  get longestStallMs(): number {
    return Math.max(this.#longestStallMs, this.#clock.monotonic() - this.#awakeAt);
  }

  release(): void {
    this.#isReleased = true;
    this.#cancelTimer();
  }

  /**
   * Extends the lease once for a whole attempt, instead of renewing it periodically. Each renewal
   * changes the job's record. A transaction that reads from one snapshot would then fail to write
   * the job's completion.
   */
  async holdFor(timeoutMs: number): Promise<boolean> {
    this.#cancelTimer();
    const ms = timeoutMs === Infinity ? LONGEST_HOLD_MS : timeoutMs;
    if (ms < timeoutMs && !this.#isReleased) this.#cancelTimer = this.#scheduleRenewal(ms);
    const sentAt = this.#clock.monotonic();
    this.#awakeAt = sentAt + ms;
    const isHeld = await this.#records.renew({ ...this.lease, leaseMs: this.lease.leaseMs + ms });
    if (isHeld) this.#extendedAt = sentAt + ms;
    return isHeld;
  }

  #scheduleRenewal(ms = this.lease.leaseMs / RENEWALS_IN_A_LEASE): () => void {
    return this.#clock.setTimer(ms, () => this.#renewInTurn(), { isBackground: true });
  }

  async #renewInTurn(): Promise<void> {
    this.#longestStallMs = this.longestStallMs;
    this.#awakeAt = this.#clock.monotonic();
    this.#cancelTimer = this.#scheduleRenewal();
    if (this.isCommitting || this.#renewalsInFlight === MOST_RENEWALS_AT_ONCE) return;
    this.#renewalsInFlight++;
    // A store error is not a lost lease: while the store is down, nobody else can take the job.
    const isHeld = await this.renew().catch(() => true);
    this.#renewalsInFlight--;
    if (!isHeld && !this.#isReleased) this.#onLost();
  }

  async renew(): Promise<boolean> {
    const sentAt = this.#clock.monotonic();
    const isHeld = await this.#records.renew(this.lease);
    if (isHeld) this.#extendedAt = Math.max(this.#extendedAt, sentAt);
    return isHeld;
  }
}
