import { Breaker, LONGEST_PAUSE_MS } from './breaker.js';
import { Isolation } from './isolation.js';
import { createWarn } from './report.js';
import { StoreLink } from './store-link.js';
/** What one consumer's deliveries share. */
export class ConsumerState {
    #rateLimitedUntil;
    constructor(settings) {
        this.isolation = new Isolation();
        /** Jobs whose handlers run in this process: they are alive, whatever their leases say. */
        this.running = new Set();
        this.#rateLimitedUntil = 0;
        this.settings = settings;
        this.warn = createWarn(settings.name, settings.clock);
        this.link = new StoreLink(settings, this.warn);
        this.breaker = settings.hasBreaker ? new Breaker(settings.retry, settings.clock) : undefined;
    }
    get isReady() {
        const isPaused = this.rateLimitedMs > 0 || (this.breaker?.remainingMs ?? 0) > 0;
        return this.link.isWorthTrying && !isPaused && !this.isolation.isHeld;
    }
    get rateLimitedMs() {
        return Math.max(0, Math.ceil(this.#rateLimitedUntil - this.settings.clock.monotonic()));
    }
    /**
     * A long wait may be meant for one recipient alone, so other jobs find out within a minute. A
     * shorter wait, from a reply that came late, does not cut a longer one short.
     */
    pauseForRateLimit(ms) {
        const until = this.settings.clock.monotonic() + Math.min(ms, LONGEST_PAUSE_MS);
        this.#rateLimitedUntil = Math.max(this.#rateLimitedUntil, until);
    }
}
