"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.Watchdog = void 0;
exports.splitTiming = splitTiming;
// A connection can stay open and carry nothing, as behind a load balancer that has forgotten it.
// Broker clients wait on such a connection for minutes or for ever, and report nothing.
const clock_js_1 = require("../clock.js");
const options_js_1 = require("../options.js");
/** Takes the timing out of a call's options, and returns the rest beside it. */
function splitTiming(options) {
    const { brokerTimeoutMs = 15_000, clock = clock_js_1.systemClock, ...rest } = options;
    return [{ brokerTimeoutMs: (0, options_js_1.wholeNumber)(brokerTimeoutMs, 'brokerTimeoutMs', 1), clock }, rest];
}
/** After the event loop has stalled, timers fire before an answer that has arrived is read. */
const READING_MS = 100;
/**
 * Pings a broker while something waits on it. Ending a silent connection fails or repeats every
 * call on it, so this is the deadline of them all, and a call that is only slow is left alone.
 */
class Watchdog {
    #ping;
    #timing;
    #waiting = 0;
    #isWatching = false;
    constructor(ping, timing) {
        this.#ping = ping;
        this.#timing = timing;
    }
    async during(work) {
        this.#waiting++;
        if (!this.#isWatching)
            void this.#watch();
        try {
            return await work;
        }
        finally {
            this.#waiting--;
        }
    }
    async #watch() {
        const { brokerTimeoutMs, clock } = this.#timing;
        this.#isWatching = true;
        for (;;) {
            await (0, clock_js_1.sleep)(brokerTimeoutMs / 3, { clock, isBackground: true });
            if (this.#waiting === 0)
                break;
            const { answer, onSilence } = this.#ping();
            const answered = new AbortController();
            const { signal } = answered;
            void Promise.allSettled([answer]).then(() => answered.abort());
            await (0, clock_js_1.sleep)(brokerTimeoutMs, { clock, signal, isBackground: true });
            await (0, clock_js_1.sleep)(READING_MS, { clock, signal, isBackground: true });
            if (!signal.aborted && this.#waiting > 0)
                onSilence();
        }
        this.#isWatching = false;
    }
}
exports.Watchdog = Watchdog;
