"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.WriteQueue = exports.StoreLink = void 0;
const promises_1 = require("node:timers/promises");
const backoff_js_1 = require("../retry/backoff.js");
const errors_js_1 = require("./errors.js");
/** Under a very short lease, a slow statement is still not an outage. */
const MIN_PATIENCE_MS = 5_000;
/** How long a write that could not be sent is kept, and tried again in the background. */
const KEEP_UNSENT_MS = 3_600_000;
/** Knows whether the store is up, and finds out when it is back. It keeps no process alive. */
class StoreLink {
    #settings;
    #warn;
    #downSince;
    #isWatching = false;
    #recoveredAt = Number.NEGATIVE_INFINITY;
    #probing;
    constructor(settings, warn) {
        this.#settings = settings;
        this.#warn = warn;
    }
    get isUp() {
        return this.#downSince === undefined;
    }
    /** Leases run out during an outage. Their holders get one lease's time to show they are alive. */
    get hasJustRecovered() {
        return performance.now() - this.#recoveredAt < this.#settings.leaseMs;
    }
    markDown(error, since = performance.now()) {
        this.#downSince ??= since;
        const cause = error instanceof errors_js_1.StoreError ? ` ${error.message}` : '';
        this.#warn('STORE_UNAVAILABLE', `messages are deferred until the store is back.${cause}`);
        if (!this.#isWatching)
            void this.#watch();
    }
    /** Rejects if the store is still down. */
    probe() {
        this.#probing ??= this.patiently(this.#settings.records.probe())
            .then(() => {
            const now = performance.now();
            // A shorter gap ends no lease, and frequent ones would put off every takeover for ever.
            if (now - (this.#downSince ?? now) >= this.#settings.leaseMs / 3)
                this.#recoveredAt = now;
            this.#downSince = undefined;
        })
            .finally(() => {
            this.#probing = undefined;
        });
        return this.#probing;
    }
    /** Waits for a statement for one lease's time, and no longer. It may still land afterwards. */
    patiently(statement) {
        const patienceMs = Math.max(this.#settings.leaseMs, MIN_PATIENCE_MS);
        const sentAt = performance.now();
        return new Promise((resolve, reject) => {
            const fail = (error) => {
                clearTimeout(timer);
                this.markDown(error, sentAt);
                reject(error);
            };
            const timer = setTimeout(() => {
                fail(new errors_js_1.StoreError(`It took no write for ${patienceMs} ms.`, { code: 'ETIMEDOUT' }));
            }, patienceMs);
            statement.then((value) => {
                clearTimeout(timer);
                resolve(value);
            }, fail);
        });
    }
    /** Repeats a write until it lands. */
    async insist(write) {
        const deadline = performance.now() + KEEP_UNSENT_MS;
        for (let failures = 1;; failures++) {
            try {
                return await write();
            }
            catch (error) {
                this.markDown(error);
                if (performance.now() > deadline)
                    throw error;
                await this.#pause(failures);
            }
        }
    }
    async #watch() {
        this.#isWatching = true;
        for (let failures = 1; !this.isUp; failures++) {
            await this.#pause(failures);
            if (!this.isUp)
                await this.probe().catch(() => { });
        }
        this.#isWatching = false;
    }
    /** Well under a lease, so that a waiting write lands before its job may be taken over. */
    #pause(failures) {
        const maxMs = Math.min(1_000, this.#settings.leaseMs / 4);
        return (0, promises_1.setTimeout)((0, backoff_js_1.backoffMs)(failures, { baseMs: 50, maxMs }), undefined, { ref: false });
    }
}
exports.StoreLink = StoreLink;
/**
 * One delivery's writes, in order. They outlast an outage, and even the delivery itself: a mail
 * that left must be recorded as sent before its job is released to another worker.
 */
class WriteQueue {
    #link;
    #last = Promise.resolve();
    constructor(link) {
        this.#link = link;
    }
    /** For a statement that is not repeated. Later writes still wait for its answer. */
    tryOnce(statement) {
        return this.#link.patiently(this.#append(statement));
    }
    /** Rejects when patience ends. The write stays queued. */
    send(write) {
        return this.tryOnce(() => this.#link.insist(write));
    }
    sendInBackground(write) {
        void this.#append(() => this.#link.insist(write));
    }
    #append(statement) {
        const answer = this.#last.then(statement);
        this.#last = answer.catch(() => { });
        return answer;
    }
}
exports.WriteQueue = WriteQueue;
