export { MemoryQueue } from './shared/transport2.js';
export { Tables, memoryAdapter } from './shared/memory.js';
export { BinaryArray, Database, MIGRATIONS, migrate, poolDriver, withPlainArray } from './shared/postgres.js';
export { RedisConnection } from './shared/redis.js';
import { weeklyDigest } from './shared/boundary.js';
export { NO_IDENTITY, asBytes, decodeJob, encodeJob, sleep, systemClock } from './shared/boundary.js';
export { ArraySplitter, Inference, MessageSplitter, declarationsOf, isFieldName } from './shared/declarations.js';
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { deserialize, serialize } from 'node:v8';
import { createConsumerOn } from './shared/consumer.js';
export { observe, stateOf } from './shared/consumer.js';
import { setImmediate } from 'node:timers/promises';
export { jobKey, letterHash, printable, sha256, stepKey, subjectHash, tombstoneOf } from './shared/basics.js';
export { Batches, createStore, decide, toStored, verdictOf } from './shared/store.js';
export { userName } from './shared/user-name.js';

/** Jest runs tests in a realm of their own, where a driver's equal objects have other prototypes. */
const inOneRealm = (value) => deserialize(serialize(value));
const LONGEST_SHOWN = 1000;
/**
 * Replaces each long text or run of bytes by its length and its hash. When two large values differ,
 * `assert` takes minutes to work out the difference that it prints.
 */
function abridged(value) {
    if (typeof value === 'string' || value instanceof Uint8Array) {
        if (value.length <= LONGEST_SHOWN)
            return value;
        const bytes = typeof value === 'string' ? Buffer.from(value, 'utf16le') : value;
        const hash = createHash('sha256').update(bytes).digest('hex');
        return `${value.constructor.name} of length ${value.length}, with SHA-256 ${hash}`;
    }
    if (typeof value !== 'object' || value === null)
        return value;
    const members = Object.entries(value).map(([name, member]) => [name, abridged(member)]);
    return Object.assign(value, Object.fromEntries(members));
}
function assertSame(actual, expected) {
    assert.deepEqual(abridged(inOneRealm(actual)), abridged(inOneRealm(expected)));
}
/** Asserts the members that `expected` has, and ignores the rest. */
function assertHas(actual, expected) {
    const members = Object.keys(expected).map((name) => [name, Object(actual)[name]]);
    assertSame(Object.fromEntries(members), expected);
}

const DAY_MS = 86_400_000;
const REVIEW = { ifUncertain: 'review' };
/** A body that the built-in contract `weeklyDigest` takes, unless `fields` spoil it. */
function digest(job_id = 'j1', fields = {}) {
    const command = { schema_version: 1, job_id, customer_id: 'c1', digest_ref: 'r1', ...fields };
    return JSON.stringify(command);
}
function throwing(error) {
    return () => {
        throw error;
    };
}
function createGate() {
    let arrive;
    let open;
    const opened = new Promise((resolve) => {
        open = resolve;
    });
    return {
        reached: new Promise((resolve) => {
            arrive = resolve;
        }),
        pass(seen) {
            arrive(seen);
            return opened;
        },
        open: (result) => open(result),
    };
}

/** A clock whose time passes only on request, and whose random numbers are determined by `seed`. */
function virtualClock({ seed = 1, startsAt = Date.now() } = {}) {
    /** Sorted so that the next timer to fire is last. */
    const timers = [];
    let elapsed = 0;
    let state = seed;
    let uuids = 0;
    /** Mulberry32. */
    function random() {
        state = (state + 0x6d2b79f5) | 0;
        let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
        mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed);
        return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
    }
    async function runNextTimer() {
        const { at, callback } = timers.pop();
        elapsed = Math.max(elapsed, at);
        callback();
        await setImmediate();
    }
    return {
        now: () => startsAt + elapsed,
        monotonic: () => elapsed,
        random,
        uuid: () => `00000000-0000-4000-8000-${String(++uuids).padStart(12, '0')}`,
        setTimer(ms, callback) {
            const timer = { at: elapsed + Math.max(0, Math.ceil(ms)), callback };
            timers.splice(timers.findLastIndex(({ at }) => at > timer.at) + 1, 0, timer);
            return () => void (timers.includes(timer) && timers.splice(timers.indexOf(timer), 1));
        },
        jump(ms) {
            elapsed += ms;
        },
        async advance(ms) {
            const end = elapsed + ms;
            await setImmediate();
            while ((timers.at(-1)?.at ?? Number.POSITIVE_INFINITY) <= end)
                await runNextTimer();
            elapsed = Math.max(elapsed, end);
        },
        async run(promise) {
            let isSettled = false;
            Promise.allSettled([promise]).then(() => {
                isSettled = true;
            });
            await setImmediate();
            while (!isSettled) {
                if (timers.length === 0)
                    throw new Error('The promise is pending, and no timer is left to run.');
                await runNextTimer();
            }
            return promise;
        },
    };
}

// What each test is given: a store of its own, consumers on it, and control of both their clocks.
function withConsumers(store, clock) {
    const audit = [];
    return {
        store,
        /** The consumers' clock, which is not the store's. */
        clock,
        audit,
        /**
         * Makes a consumer. Each one acts as a separate worker, and by default all have the same name.
         */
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
/** Wraps a store, so that each of a consumer's calls passes through `intercept`. */
function intercepted(store, intercept) {
    const records = new Proxy(store['~records'], {
        get: (target, method) => target[method] &&
            ((...given) => intercept(() => target[method](...given), method, given)),
    });
    return { '~records': records };
}

export { DAY_MS, REVIEW, assertHas, createConsumerOn, createGate, digest, intercepted, throwing, virtualClock, withConsumers };
