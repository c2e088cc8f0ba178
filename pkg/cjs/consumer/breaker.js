"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.Breaker = exports.LONGEST_PAUSE_MS = void 0;
/** Whatever holds a whole consumer back, some job finds out within this time whether it still does. */
exports.LONGEST_PAUSE_MS = 60_000;
const FAILED_JOBS_TO_OPEN = 10;
/** How long a worker that was let through has to start the probe, before the next one may. */
const TURN_MS = 1_000;
/**
 * Pauses a consumer whose jobs all fail, so that an outage costs a few jobs their attempts and not
 * the whole backlog. After each pause one job probes, and the first to complete ends the pausing.
 */
class Breaker {
    #clock;
    #firstPauseMs;
    #longestPauseMs;
    #failedInARow = new Set();
    /** Undefined while all is well. */
    #open;
    constructor({ baseMs, maxMs }, clock) {
        this.#clock = clock;
        this.#longestPauseMs = Math.min(maxMs, exports.LONGEST_PAUSE_MS);
        this.#firstPauseMs = Math.min(baseMs, this.#longestPauseMs);
    }
    get remainingMs() {
        return this.#open ? Math.max(0, Math.ceil(this.#open.until - this.#clock.monotonic())) : 0;
    }
    /** Of those who have waited for a pause to end, only one is to fetch the probe. */
    takeTurn() {
        if (!this.#open)
            return true;
        const now = this.#clock.monotonic();
        if (now < this.#open.turnEndsAt)
            return false;
        this.#open.turnEndsAt = now + Math.min(TURN_MS, this.#open.pauseMs);
        return true;
    }
    /** For each delivery of a job. Returns the function to call when it has ended. */
    watch(job) {
        // The pause starts again rather than wait for the probe, which may hang.
        const probed = this.#open && this.remainingMs === 0 && this.#pause(this.#open.pauseMs);
        return (verdict) => {
            if (verdict === 'completed') {
                this.#open = undefined;
                this.#failedInARow.clear();
            }
            else if (!this.#open) {
                if (verdict === 'failed')
                    this.#failedInARow.add(job);
                if (this.#failedInARow.size >= FAILED_JOBS_TO_OPEN)
                    this.#pause(this.#firstPauseMs);
            }
            else if (probed && verdict === 'failed') {
                this.#pause(Math.min(2 * this.#open.pauseMs, this.#longestPauseMs));
            }
            else if (probed === this.#open) {
                probed.until = 0;
            }
        };
    }
    #pause(pauseMs) {
        this.#open = { pauseMs, until: this.#clock.monotonic() + pauseMs, turnEndsAt: 0 };
        return this.#open;
    }
}
exports.Breaker = Breaker;
