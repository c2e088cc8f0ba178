import type { Clock } from '../clock.js';
import type { Lease } from '../store/commands.js';
import type { JobRecords } from '../store/records.js';

const RENEWALS_IN_A_LEASE = 3;
/** A renewal need not wait for one that is stuck on a dead connection, but stuck ones fill a pool. */
const MOST_RENEWALS_AT_ONCE = 2;

/** A dead worker's job waits as long as its lease was held for. */
const LONGEST_HOLD_MS = 600_000;

/** Keeps a lease renewed until `release`, and knows until when it certainly holds. */
export class HeldLease {
  readonly lease: Lease;
  readonly #records: JobRecords;
  readonly #clock: Clock;
  readonly #onLost: () => void;
  /** When the last write that extended it was sent. The store counts from a later moment. */
  #extendedAt: number;
  #renewals = 0;
  #isReleased = false;
  #cancelTimer: () => void;
  /** While the job's own transaction has its record locked, a renewal could only wait for it. */
  isCommitting = false;

  constructor(
    lease: Lease,
    claimedAt: number,
    { records, clock }: { readonly records: JobRecords; readonly clock: Clock },
    onLost: () => void,
  ) {
    this.lease = lease;
    this.#extendedAt = claimedAt;
    this.#records = records;
    this.#clock = clock;
    this.#onLost = onLost;
    this.#cancelTimer = this.#scheduleRenewal();
  }

  /** False after a stall of this process: another worker may have the job by now. */
  get isCertain(): boolean {
    return this.#clock.monotonic() < this.#extendedAt + this.lease.leaseMs;
  }

  release(): void {
    this.#isReleased = true;
    this.#cancelTimer();
  }

  /**
   * Extends it once for a whole attempt, in place of renewals. Each of those changes the job's record,
   * and a transaction that keeps one snapshot could then not write the job's completion.
   */
  async holdFor(timeoutMs: number): Promise<boolean> {
    this.#cancelTimer();
    const ms = timeoutMs === Infinity ? LONGEST_HOLD_MS : timeoutMs;
    if (ms < timeoutMs && !this.#isReleased) this.#cancelTimer = this.#scheduleRenewal(ms);
    const sentAt = this.#clock.monotonic();
    const isHeld = await this.#records.renew({ ...this.lease, leaseMs: this.lease.leaseMs + ms });
    if (isHeld) this.#extendedAt = sentAt + ms;
    return isHeld;
  }

  #scheduleRenewal(ms = this.lease.leaseMs / RENEWALS_IN_A_LEASE): () => void {
    return this.#clock.setTimer(ms, async () => {
      this.#cancelTimer = this.#scheduleRenewal();
      if (this.isCommitting || this.#renewals === MOST_RENEWALS_AT_ONCE) return;
      this.#renewals++;
      // While the store is down nobody else can take the job either.
      const isHeld = await this.renew().catch(() => true);
      this.#renewals--;
      if (!isHeld && !this.#isReleased) this.#onLost();
    });
  }

  async renew(): Promise<boolean> {
    const sentAt = this.#clock.monotonic();
    const isHeld = await this.#records.renew(this.lease);
    if (isHeld) this.#extendedAt = Math.max(this.#extendedAt, sentAt);
    return isHeld;
  }
}
