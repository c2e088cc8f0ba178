"use strict";
var __importDefault = (this && this.__importDefault) || function (mod) {
    return (mod && mod.__esModule) ? mod : { "default": mod };
};
Object.defineProperty(exports, "__esModule", { value: true });
exports.leases = leases;
const strict_1 = __importDefault(require("node:assert/strict"));
const errors_js_1 = require("../errors.js");
const assertions_js_1 = require("./assertions.js");
const handlers_js_1 = require("./handlers.js");
const setup_js_1 = require("./setup.js");
const LOST = { status: 'deferred', reason: 'LEASE_LOST' };
function leases(test) {
    test('a job in other hands is deferred until their lease ends, at no cost', async ({ consumer, history, gate, }) => {
        const held = gate();
        const first = consumer(held.pass, { leaseMs: 600_000 }).process((0, handlers_js_1.digest)());
        await held.reached;
        const second = await consumer().process((0, handlers_js_1.digest)());
        (0, assertions_js_1.assertHas)(second, { status: 'deferred', reason: 'IN_PROGRESS' });
        strict_1.default.ok(second.delayMs > 400_000 && second.delayMs <= 600_000);
        held.open();
        await first;
        (0, assertions_js_1.assertHas)(await history(), { attempts: 1 });
    });
    test('of twenty deliveries at once, one runs', async ({ consumer }) => {
        const handler = (0, handlers_js_1.spy)();
        const deliveries = Array.from({ length: 20 }, () => consumer(handler).process((0, handlers_js_1.digest)()));
        const others = (await Promise.all(deliveries)).filter(({ status }) => status !== 'completed');
        (0, assertions_js_1.assertSame)([handler.calls.length, others.length], [1, 19]);
        strict_1.default.ok(others.every((o) => o.status === 'duplicate' || o.reason === 'IN_PROGRESS'));
    });
    test('a worker does not take over from itself', async ({ consumer, makeDue, gate }) => {
        const held = gate();
        const worker = consumer(held.pass);
        const first = worker.process((0, handlers_js_1.digest)());
        await held.reached;
        await makeDue();
        (0, assertions_js_1.assertHas)(await worker.process((0, handlers_js_1.digest)()), { reason: 'IN_PROGRESS' });
        held.open();
        (0, assertions_js_1.assertHas)(await first, { status: 'completed' });
    });
    const lateActs = {
        completes: () => 'A',
        fails: () => Promise.reject(new Error()),
        'fails for good': () => Promise.reject(new errors_js_1.TerminalError('GONE')),
        'starts a step': (ctx, effect) => ctx.once('send', effect, handlers_js_1.REVIEW),
    };
    for (const [name, act] of Object.entries(lateActs)) {
        test(`a stale worker that ${name} changes nothing`, async ({ consumer, makeDue, history, store, gate, }) => {
            const [stalled, effect] = [gate(), (0, handlers_js_1.spy)()];
            const handler = (_, ctx) => stalled.pass().then(() => act(ctx, effect));
            const stale = consumer(handler).process((0, handlers_js_1.digest)());
            await stalled.reached;
            await makeDue();
            (0, assertions_js_1.assertHas)(await consumer(() => 'B').process((0, handlers_js_1.digest)()), { status: 'completed' });
            stalled.open();
            (0, assertions_js_1.assertSame)(await stale, { ...LOST, delayMs: 0 });
            (0, assertions_js_1.assertSame)(await consumer().process((0, handlers_js_1.digest)()), { status: 'duplicate', result: 'B' });
            (0, assertions_js_1.assertHas)((await history()).events[1], { attempt: 2, reason: 'LEASE_EXPIRED' });
            (0, assertions_js_1.assertSame)([effect.calls.length, await store.deadLetters.list()], [0, []]);
        });
    }
    test('a stale worker cannot end the attempt of its successor', async ({ consumer, makeDue, gate, }) => {
        const [a, b] = [gate(), gate()];
        const stale = consumer(a.pass).process((0, handlers_js_1.digest)());
        await a.reached;
        await makeDue();
        const successor = consumer(b.pass).process((0, handlers_js_1.digest)());
        await b.reached;
        a.open('A');
        (0, assertions_js_1.assertSame)(await stale, { ...LOST, delayMs: 30_000 });
        b.open('B');
        (0, assertions_js_1.assertSame)(await successor, { status: 'completed', result: 'B' });
    });
    test('a live worker renews its lease', async ({ consumer, history, clock, age, now, gate, until, }) => {
        const held = gate();
        const outcome = consumer(held.pass).process((0, handlers_js_1.digest)());
        await held.reached;
        await age(30_000);
        await clock.advance(10_000);
        await until(async () => Number((await history()).dueAt) > (await now()));
        (0, assertions_js_1.assertHas)(await consumer().process((0, handlers_js_1.digest)()), { reason: 'IN_PROGRESS' });
        held.open();
        (0, assertions_js_1.assertHas)(await outcome, { status: 'completed' });
    });
    test('a renewal that finds the job taken over aborts the signal', async ({ consumer, makeDue, clock, gate, }) => {
        const held = gate();
        const outcome = consumer((_, ctx) => held.pass(ctx)).process((0, handlers_js_1.digest)());
        const { signal } = await held.reached;
        await makeDue();
        await consumer().process((0, handlers_js_1.digest)());
        await clock.advance(10_000);
        (0, assertions_js_1.assertHas)(await outcome, LOST);
        strict_1.default.equal(signal.reason.name, 'LeaseLostError');
    });
    test('a renewal that arrives late cannot undo a backoff', async ({ consumer, store, history, }) => {
        const claims = [];
        const watched = (0, setup_js_1.intercepted)(store, (send, method, [command]) => {
            if (method === 'claim')
                claims.push(command);
            return send();
        });
        const options = { store: watched, retry: { baseMs: 600_000 } };
        await consumer((0, handlers_js_1.throwing)(new Error()), options).process((0, handlers_js_1.digest)());
        const { dueAt } = await history();
        strict_1.default.equal(await store['~records'].renew(claims[0].lease), true);
        (0, assertions_js_1.assertHas)(await history(), { dueAt });
    });
    const endings = {
        completed: (sent) => sent,
        retry: (0, handlers_js_1.throwing)(new Error()),
        deferred: (0, handlers_js_1.throwing)(new errors_js_1.RateLimitedError()),
        'dead-lettered': (0, handlers_js_1.throwing)(new errors_js_1.TerminalError('GONE')),
    };
    for (const [status, end] of Object.entries(endings)) {
        test(`each write of a job that ends as ${status} may be repeated after a lost reply`, async ({ consumer, store, history, }) => {
            const repeating = (0, setup_js_1.intercepted)(store, (send, method) => method === 'claim' ? send() : send().then(send));
            const mail = (0, handlers_js_1.spy)(() => 'm1');
            const handler = (_, ctx) => ctx.once('send', mail, handlers_js_1.REVIEW).then(end);
            (0, assertions_js_1.assertHas)(await consumer(handler, { store: repeating }).process((0, handlers_js_1.digest)()), { status });
            const { events, attempts, steps } = await history();
            (0, assertions_js_1.assertSame)(events.map(({ event }) => event), ['claimed', status]);
            const spent = status === 'deferred' ? 0 : 1;
            (0, assertions_js_1.assertSame)([attempts, steps[0].state, mail.calls.length], [spent, 'done', 1]);
        });
    }
    test('a job whose lease has expired twice waits to run alone, and so does the next', async ({ consumer, makeDue, history, gate, until, }) => {
        for (const dead of [gate(), gate()]) {
            consumer(dead.pass).process((0, handlers_js_1.digest)());
            await dead.reached;
            await makeDue();
        }
        const gates = { before: gate(), j1: gate(), after: gate() };
        const worker = consumer((job) => gates[job.job_id].pass());
        const outcomes = [worker.process((0, handlers_js_1.digest)('before'))];
        await gates.before.reached;
        outcomes.push(worker.process((0, handlers_js_1.digest)()));
        await until(() => !worker.isReady);
        outcomes.push(worker.process((0, handlers_js_1.digest)('after')));
        (0, assertions_js_1.assertHas)(await history(), { attempts: 2 });
        gates.before.open();
        await gates.j1.reached;
        (0, assertions_js_1.assertSame)([await history('after'), worker.isReady], [undefined, false]);
        gates.j1.open();
        gates.after.open();
        for (const outcome of outcomes)
            (0, assertions_js_1.assertHas)(await outcome, { status: 'completed' });
        strict_1.default.equal(worker.isReady, true);
    });
}
