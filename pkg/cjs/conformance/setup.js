"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.withConsumers = withConsumers;
exports.createSetup = createSetup;
exports.intercepted = intercepted;
// What each test is given: a store of its own, consumers on it, and control of both their clocks.
const clock_js_1 = require("../clock.js");
const consumer_js_1 = require("../consumer/consumer.js");
const index_js_1 = require("../index.js");
const handlers_js_1 = require("./handlers.js");
const virtual_clock_js_1 = require("./virtual-clock.js");
/** Longer than any lease or backoff that a test ends with `makeDue`. */
const LONGEST_WAIT_MS = 900_000;
function withConsumers(store, clock) {
    const audit = [];
    return {
        store,
        /** The consumers' clock, which is not the store's. */
        clock,
        audit,
        /** Each is a worker of its own, with the same name. */
        consumer: (handler = () => 'done', options = {}) => (0, consumer_js_1.createConsumerOn)(clock, {
            name: 'mailer',
            contract: index_js_1.weeklyDigest,
            store,
            handler: (job, ctx) => handler(job, ctx),
            onAudit: (record) => audit.push(record),
            ...options,
        }),
        history: (job = 'j1', customer = 'c1') => store.history({ consumer: 'mailer', key: [customer, job] }),
    };
}
/** `ended` aborts when the test is over, however it went. */
function createSetup(tested, ended) {
    const { store } = tested;
    const after = (undo) => ended.addEventListener('abort', () => undo());
    const age = async (ms) => void (await tested.age(ms));
    return {
        ...withConsumers(store, (0, virtual_clock_js_1.virtualClock)()),
        after,
        age,
        /** Ends every backoff and lease. */
        makeDue: () => age(LONGEST_WAIT_MS),
        /** The time by the store's clock, which a payload's expiry gives away. */
        async now() {
            const probe = { key: crypto.randomUUID(), subject: 'clock', data: null, ttlMs: 1 };
            return (await store.payloads.put(probe)).expiresAt.getTime() - probe.ttlMs;
        },
        /** The start of each record that holds `text`. */
        async recordsHolding(text) {
            const forms = [text, Buffer.from(text).toString('hex')];
            return (await tested.dump())
                .map((record) => Buffer.from(record).toString())
                .filter((record) => forms.some((form) => record.includes(form)))
                .map((record) => record.slice(0, 500));
        },
        gate() {
            const gate = (0, handlers_js_1.createGate)();
            after(gate.open);
            return gate;
        },
        async until(condition) {
            while (!(await condition())) {
                await (0, clock_js_1.sleep)(10);
                ended.throwIfAborted();
            }
        },
        /** The process warnings from now to the test's end, which are then not printed. */
        hearWarnings() {
            const warnings = [];
            const { emitWarning } = process;
            process.emitWarning = (text, options) => void warnings.push({ text: String(text), code: Object(options).code });
            after(() => Object.assign(process, { emitWarning }));
            return warnings;
        },
    };
}
/** The same store, where each of a consumer's calls passes through `carry`. */
function intercepted(store, carry) {
    const records = new Proxy(store['~records'], {
        get: (target, method) => target[method] &&
            ((...given) => carry(() => target[method](...given), method, given)),
    });
    return { '~records': records };
}
