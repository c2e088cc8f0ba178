import { EventEmitter, once } from 'node:events';
import { sleep } from '../clock.js';
import { Semaphore } from '../semaphore.js';
/** Holds a worker to its concurrency and its rate limit, where the broker has neither. */
export class ConcurrencyGate {
    #concurrency;
    #rateLimit;
    #clock;
    #slots;
    /** Tasks wait for the rate limit one at a time, so that they start in order. */
    #rateLimitLine = new Semaphore(1);
    /** When each of the recent starts stops counting against the rate limit, the earliest first. */
    #expiries = [];
    #events = new EventEmitter().setMaxListeners(0);
    /** Tasks that run or wait. */
    #held = 0;
    constructor({ concurrency, rateLimit, clock }) {
        this.#concurrency = concurrency;
        this.#rateLimit = rateLimit;
        this.#clock = clock;
        this.#slots = new Semaphore(concurrency);
    }
    /**
     * Calls `task` in its turn, first come first served. If `signal` has aborted by then, it calls
     * `giveBack` instead.
     */
    async run(task, signal, giveBack) {
        const start = async () => (signal?.aborted ? giveBack?.() : task());
        const rateLimit = this.#rateLimit;
        this.#held++;
        try {
            await this.#slots.run(rateLimit ? () => this.#paced(start, rateLimit, signal) : start);
        }
        finally {
            this.#held--;
            this.#events.emit('left');
        }
    }
    /** Resolves, once there is room, to the number of tasks that there is room for. */
    async room() {
        while (this.#held >= this.#concurrency)
            await once(this.#events, 'left');
        return this.#concurrency - this.#held;
    }
    async idle() {
        while (this.#held > 0)
            await once(this.#events, 'left');
    }
    /** Counts from when tasks really started, so timers that fire late cannot bunch them up. */
    async #paced(start, { max, perMs }, signal) {
        const clock = this.#clock;
        const expiries = this.#expiries;
        let running;
        await this.#rateLimitLine.run(async () => {
            while (!signal?.aborted) {
                while (expiries[0] <= clock.monotonic())
                    expiries.shift();
                if (expiries.length < max)
                    break;
                await sleep(expiries[0] - clock.monotonic(), { signal, clock });
            }
            running = start();
            expiries.push(clock.monotonic() + perMs);
        });
        await running;
    }
}
