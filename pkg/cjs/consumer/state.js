"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.ConsumerState = void 0;
const breaker_js_1 = require("./breaker.js");
const isolation_js_1 = require("./isolation.js");
const report_js_1 = require("./report.js");
const store_link_js_1 = require("./store-link.js");
/** What one consumer's deliveries share. */
class ConsumerState {
    #rateLimitedUntil;
    constructor(settings) {
        this.isolation = new isolation_js_1.Isolation();
        /** Jobs whose handlers run in this process: they are alive, whatever their leases say. */
        this.running = new Set();
        this.#rateLimitedUntil = 0;
        this.settings = settings;
        this.warn = (0, report_js_1.createWarn)(settings.name, settings.clock);
        this.link = new store_link_js_1.StoreLink(settings, this.warn);
        this.breaker = settings.hasBreaker ? new breaker_js_1.Breaker(settings.retry, settings.clock) : undefined;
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
        const until = this.settings.clock.monotonic() + Math.min(ms, breaker_js_1.LONGEST_PAUSE_MS);
        this.#rateLimitedUntil = Math.max(this.#rateLimitedUntil, until);
    }
}
exports.ConsumerState = ConsumerState;
