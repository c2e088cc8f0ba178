'use strict';

var node_events = require('node:events');
var boundary = require('../shared/boundary.js');
var transport = require('../shared/transport.js');
var memory = require('../shared/memory.js');
var consumer = require('../shared/consumer.js');

const TIMER_SLACK_MS = 2;
/**
 * Makes an in-memory queue for tests. `limits` imitates a broker's limits, such as
 * `{ maxDelayMs: 900_000 }`. By default there are none.
 */
function memoryTransport(limits = {}) {
    const { maxBytes, maxDelayMs = Infinity, maxBatchCount, maxBatchBytes, ...rest } = limits;
    boundary.refuseUnknown(rest, 'memoryTransport');
    boundary.refuseFunctions(limits, 'limits');
    return new MemoryQueue({ maxBytes, maxDelayMs, maxBatchCount, maxBatchBytes });
}
/** @internal */
class MemoryQueue {
    #clock;
    #slots;
    #ready;
    /**
     * One iterator is reused, because a new one would step over every deleted entry to reach the
     * first.
     */
    #cursor;
    #oldestReady;
    #events;
    #unsettled;
    #deliveries;
    constructor(limits, clock = boundary.systemClock) {
        this.system = 'memory';
        this.#slots = new Map();
        this.#ready = new Set();
        /**
         * One iterator is reused, because a new one would step over every deleted entry to reach the
         * first.
         */
        this.#cursor = this.#ready.values();
        this.#events = new node_events.EventEmitter().setMaxListeners(0);
        this.#unsettled = 0;
        this.#deliveries = 0;
        this.#clock = clock;
        this.limits = () => limits;
    }
    get messages() {
        return Array.from(this.#slots.values(), (slot) => slot.message);
    }
    /** Checks the limits as a broker would, since a test may call this without a producer. */
    async send({ body, delayMs = 0, ...extras }) {
        const refusal = transport.beyondLimits(body.length, delayMs, this.limits());
        if (refusal)
            throw refusal;
        return { messageId: this.#add(body, delayMs, extras).id };
    }
    inject(body, options = {}) {
        boundary.optionalObject(options, "inject's options", '{ delayMs: 5000 }');
        const { delayMs, type, ...rest } = options;
        boundary.refuseUnknown(rest, 'inject');
        if (typeof (type ?? '') !== 'string')
            throw new TypeError('type must be a string.');
        return this.#add(body, transport.checkDelay(delayMs), { type });
    }
    duplicate(id) {
        const { message, extras } = this.#find(id);
        return this.#add(message.body, 0, extras);
    }
    delay(id, ms) {
        if (!(ms >= 0))
            throw new TypeError('A delay must be a number of milliseconds, 0 or more.');
        const slot = this.#find(id);
        this.#move(slot, ms === 0 ? 'ready' : 'delayed');
        if (ms === 0)
            return;
        const dueAt = this.#clock.now() + ms;
        const makeReady = () => this.#move(slot, 'ready');
        this.#after(ms, slot, () => {
            // A timer may fire a millisecond early, and the store would then answer NOT_DUE.
            const earlyMs = dueAt - this.#clock.now();
            if (earlyMs > 0 && earlyMs <= TIMER_SLACK_MS)
                this.#after(TIMER_SLACK_MS, slot, makeReady);
            else
                makeReady();
        });
    }
    #after(ms, slot, act) {
        slot.cancelTimer = this.#clock.setTimer(ms, act, { isBackground: true });
    }
    redeliver(id) {
        this.delay(id, 0);
    }
    async deliver(id, consumer) {
        const slot = this.#find(id);
        const { message, enqueuedAt, extras } = slot;
        const { traceContext, type, jobKey, publishedAt, publishId } = extras;
        const delivery = {
            system: this.system,
            messageId: id,
            enqueuedAt,
            traceContext,
            type,
            jobKey,
            publishedAt,
            publishId,
            native: message,
        };
        this.#deliveries++;
        this.#move(slot, 'in-flight');
        const { turn } = slot;
        try {
            const outcome = await consumer.process(message.body, delivery);
            message.outcomes.push(outcome);
            if (slot.turn !== turn)
                return outcome;
            // Always wait at least 1 ms, so that a job that keeps failing cannot starve the event loop.
            if ('delayMs' in outcome)
                this.delay(id, Math.max(outcome.delayMs, 1));
            else
                this.#move(slot, 'settled');
            return outcome;
        }
        finally {
            this.#deliveries--;
            this.#events.emit('change');
        }
    }
    async drained(options = {}) {
        const { timeoutMs = 30_000, ...rest } = options;
        boundary.optionalType(options, 'object', "drained's options");
        boundary.refuseUnknown(rest, 'drained');
        boundary.optionalType(timeoutMs, 'number', 'timeoutMs');
        const deadline = new AbortController();
        const cancelTimer = this.#clock.setTimer(timeoutMs, () => deadline.abort());
        try {
            while (this.#unsettled + this.#deliveries > 0)
                await this.changed(deadline.signal);
        }
        catch {
            const open = this.messages.filter(({ state }) => state !== 'settled');
            const some = open.slice(0, 5).map(({ id, state }) => `${id} is ${state}`);
            throw new Error(`Not drained after ${timeoutMs} ms, with ${open.length} unsettled: ${some.join(', ')}. ` +
                "A ready message needs a running memoryWorker; a delayed one waits in real time, for its publish delay or the consumer's retry.baseMs.");
        }
        finally {
            cancelTimer();
        }
    }
    /** The id of the message that has been ready the longest. */
    get next() {
        if (this.#ready.size > 0)
            this.#oldestReady ??= this.#cursor.next().value;
        return this.#oldestReady;
    }
    async changed(signal) {
        await node_events.once(this.#events, 'change', { signal });
    }
    #add(body, delayMs, extras) {
        const id = `m${this.#slots.size + 1}`;
        const message = {
            id,
            body: Buffer.from(body),
            delayMs,
            type: extras.type,
            native: extras.native,
            state: 'settled',
            outcomes: [],
        };
        this.#slots.set(id, { message, enqueuedAt: this.#clock.now(), extras, turn: 0 });
        this.delay(id, delayMs);
        return message;
    }
    #find(id) {
        const slot = this.#slots.get(id);
        if (!slot)
            throw new TypeError(`This queue has no message with the id ${id}.`);
        return slot;
    }
    #move(slot, state) {
        const { message } = slot;
        slot.cancelTimer?.();
        slot.turn++;
        this.#unsettled += Number(state !== 'settled') - Number(message.state !== 'settled');
        message.state = state;
        if (state === 'ready')
            this.#ready.add(message.id);
        else
            this.#ready.delete(message.id);
        if (state !== 'ready' && message.id === this.#oldestReady)
            this.#oldestReady = undefined;
        this.#events.emit('change');
    }
}
boundary.shareAcrossCopies(MemoryQueue, 'MemoryQueue');

/** Feeds an in-memory queue to a consumer. It takes the options that all brokers' workers share. */
async function memoryWorker(queue, options) {
    if (!(queue instanceof MemoryQueue)) {
        throw new TypeError('memoryWorker needs a memoryTransport() as its first argument.');
    }
    const settings = transport.workerSettings(options);
    const { consumer, report } = settings;
    const gate = new transport.ConcurrencyGate(settings);
    const supervisor = new transport.Supervisor(settings);
    const signal = supervisor.stopping;
    // Like a connection to a broker, a running worker keeps the process alive.
    const keepAlive = setInterval(() => { }, boundary.LONGEST_TIMER_MS);
    // The message is chosen only after any wait for the rate limit, so it stays `ready` until then.
    const deliverNext = async () => {
        const { next } = queue;
        if (!next || !consumer.isReady)
            return;
        let handling;
        const process = (body, delivery = {}) => new Promise((settle, fail) => {
            handling = supervisor.handle(body, delivery, settle).catch(fail);
        });
        await queue.deliver(next, { process }).catch(report);
        await handling;
    };
    const run = async () => {
        while (!signal.aborted) {
            await gate.room();
            await consumer.ready({ signal });
            if (!queue.next)
                await queue.changed(signal);
            else
                await new Promise((started) => {
                    const task = () => {
                        const delivery = deliverNext();
                        started();
                        return delivery;
                    };
                    void gate.run(task, signal, async () => started());
                });
        }
    };
    const running = run().catch((error) => signal.aborted || report(error));
    return supervisor.worker(running.then(() => gate.idle()).then(() => clearInterval(keepAlive)));
}

exports.memoryStore = memory.memoryStore;
exports.testContext = consumer.testContext;
exports.memoryTransport = memoryTransport;
exports.memoryWorker = memoryWorker;
