// What each test is given: a store of its own, consumers on it, and control of both their clocks.
import { sleep } from '../clock.js';
import { createConsumerOn } from '../consumer/consumer.js';
import { weeklyDigest } from '../index.js';
import { createGate } from './handlers.js';
import { virtualClock } from './virtual-clock.js';
/** Longer than any lease or backoff that a test ends with `makeDue`. */
const LONGEST_WAIT_MS = 900_000;
export function withConsumers(store, clock) {
    const audit = [];
    return {
        store,
        /** The consumers' clock, which is not the store's. */
        clock,
        audit,
        /** Each is a worker of its own, with the same name. */
        consumer: (handler = () => 'done', options = {}) => createConsumerOn(clock, {
            name: 'mailer',
            contract: weeklyDigest,
            store,
            handler: (job, ctx) => handler(job, ctx),
            onAudit: (record) => audit.push(record),
            ...options,
        }),
        history: (job = 'j1', customer = 'c1') => store.history({ consumer: 'mailer', key: [customer, job] }),
    };
}
/** `ended` aborts when the test is over, however it went. */
export function createSetup(tested, ended) {
    const { store } = tested;
    const after = (undo) => ended.addEventListener('abort', () => undo());
    const age = async (ms) => void (await tested.age(ms));
    return {
        ...withConsumers(store, virtualClock()),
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
            const gate = createGate();
            after(gate.open);
            return gate;
        },
        async until(condition) {
            while (!(await condition())) {
                await sleep(10);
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
export function intercepted(store, carry) {
    const records = new Proxy(store['~records'], {
        get: (target, method) => target[method] &&
            ((...given) => carry(() => target[method](...given), method, given)),
    });
    return { '~records': records };
}
