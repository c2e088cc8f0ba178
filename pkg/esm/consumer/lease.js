const RENEWALS_IN_A_LEASE = 3;
/** A renewal need not wait for one that is stuck on a dead connection, but stuck ones fill a pool. */
const MOST_RENEWALS_AT_ONCE = 2;
/** Keeps a lease renewed until `release`, and knows until when it certainly holds. */
export class HeldLease {
    #records;
    #clock;
    #onLost;
    /** When the last write that extended it was sent. The store counts from a later moment. */
    #extendedAt;
    #renewals;
    #isReleased;
    #cancelTimer;
    constructor(lease, claimedAt, { records, clock }, onLost) {
        this.#renewals = 0;
        this.#isReleased = false;
        /** While the job's own transaction has its record locked, a renewal could only wait for it. */
        this.isCommitting = false;
        this.lease = lease;
        this.#extendedAt = claimedAt;
        this.#records = records;
        this.#clock = clock;
        this.#onLost = onLost;
        this.#cancelTimer = this.#scheduleRenewal();
    }
    /** False after a stall of this process: another worker may have the job by now. */
    get isCertain() {
        return this.#clock.monotonic() < this.#extendedAt + this.lease.leaseMs;
    }
    release() {
        this.#isReleased = true;
        this.#cancelTimer();
    }
    /**
     * Extends it once for a whole attempt, in place of renewals. Each of those changes the job's record,
     * and a transaction that keeps one snapshot could then not write the job's completion.
     */
    async holdFor(ms) {
        this.#cancelTimer();
        const sentAt = this.#clock.monotonic();
        const isHeld = await this.#records.renew({ ...this.lease, leaseMs: this.lease.leaseMs + ms });
        if (isHeld)
            this.#extendedAt = sentAt + ms;
        return isHeld;
    }
    #scheduleRenewal() {
        return this.#clock.setTimer(this.lease.leaseMs / RENEWALS_IN_A_LEASE, async () => {
            this.#cancelTimer = this.#scheduleRenewal();
            if (this.isCommitting || this.#renewals === MOST_RENEWALS_AT_ONCE)
                return;
            this.#renewals++;
            // While the store is down nobody else can take the job either.
            const isHeld = await this.renew().catch(() => true);
            this.#renewals--;
            if (!isHeld && !this.#isReleased)
                this.#onLost();
        });
    }
    async renew() {
        const sentAt = this.#clock.monotonic();
        const isHeld = await this.#records.renew(this.lease);
        if (isHeld)
            this.#extendedAt = Math.max(this.#extendedAt, sentAt);
        return isHeld;
    }
}
