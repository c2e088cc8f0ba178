"use strict";
var __importDefault = (this && this.__importDefault) || function (mod) {
    return (mod && mod.__esModule) ? mod : { "default": mod };
};
Object.defineProperty(exports, "__esModule", { value: true });
exports.failures = failures;
const strict_1 = __importDefault(require("node:assert/strict"));
const errors_js_1 = require("../errors.js");
const assertions_js_1 = require("./assertions.js");
const handlers_js_1 = require("./handlers.js");
function failures(test) {
    test('a terminal error is a dead letter at once, and redelivery finds it', async ({ consumer, store, }) => {
        const handler = (0, handlers_js_1.spy)((0, handlers_js_1.throwing)(new errors_js_1.TerminalError('TEMPLATE_GONE', { message: 'no t_9' })));
        const body = (0, handlers_js_1.digest)('j1', { t: '"'.repeat(100_000) });
        const outcome = await consumer(handler).process(body);
        (0, assertions_js_1.assertHas)(outcome, { status: 'dead-lettered', reason: 'TEMPLATE_GONE' });
        (0, assertions_js_1.assertSame)(await consumer(handler).process(body), outcome);
        strict_1.default.equal(handler.calls.length, 1);
        const letter = await store.deadLetters.show(outcome.deadLetterId, { body: true });
        (0, assertions_js_1.assertHas)(letter, { body: Buffer.from(body), errorMessage: 'no t_9' });
    });
    test('other failures back off within a doubling, capped range, and then run out', async ({ consumer, makeDue, }) => {
        const attempts = [];
        const handler = (_, ctx) => {
            attempts.push(ctx.attempt);
            throw new errors_js_1.RetryableError('busy');
        };
        const worker = consumer(handler, {
            retry: { maxAttempts: 5, baseMs: 100_000, maxMs: 500_000 },
        });
        for (const ceiling of [100_000, 200_000, 400_000, 500_000]) {
            const { status, delayMs } = await worker.process((0, handlers_js_1.digest)());
            strict_1.default.equal(status, 'retry');
            strict_1.default.ok(delayMs >= ceiling / 2 && delayMs <= ceiling, `${delayMs} under ${ceiling}`);
            const early = await worker.process((0, handlers_js_1.digest)());
            (0, assertions_js_1.assertHas)(early, { status: 'deferred', reason: 'NOT_DUE' });
            strict_1.default.ok(early.delayMs > 0 && early.delayMs <= delayMs);
            await makeDue();
        }
        (0, assertions_js_1.assertHas)(await worker.process((0, handlers_js_1.digest)()), { reason: 'RETRIES_EXHAUSTED' });
        (0, assertions_js_1.assertSame)(attempts, [1, 2, 3, 4, 5]);
    });
    test('jobs that fail together come back apart', async ({ consumer }) => {
        const worker = consumer((0, handlers_js_1.throwing)(new Error()));
        const jobs = Array.from({ length: 20 }, (_, i) => worker.process((0, handlers_js_1.digest)(`j${i}`)));
        strict_1.default.ok(new Set((await Promise.all(jobs)).map(({ delayMs }) => delayMs)).size > 10);
    });
    test('a job that has failed for maxAgeMs is dead-lettered, though it has attempts left', async ({ consumer, age, }) => {
        const worker = consumer((0, handlers_js_1.throwing)(new Error()));
        (0, assertions_js_1.assertHas)(await worker.process((0, handlers_js_1.digest)()), { status: 'retry' });
        await age(handlers_js_1.DAY_MS);
        (0, assertions_js_1.assertHas)(await worker.process((0, handlers_js_1.digest)()), { reason: 'RETRIES_EXHAUSTED' });
    });
    test('whatever is thrown is recorded, retried, and in the end dead-lettered', async ({ consumer, history, }) => {
        const circular = new Error('circular');
        Object.assign(circular, { self: circular, cause: circular });
        const { proxy, revoke } = Proxy.revocable({}, {});
        revoke();
        const hostile = Object.defineProperty(new Error(), 'message', { get: strict_1.default.fail });
        const odd = Object.assign(new Error('\ud83d'), { name: 'a\0b', code: 'x'.repeat(1e6) });
        const values = [undefined, null, 7n, Symbol('s'), Object.create(null), 'x'.repeat(1e6)];
        const thrown = [new Error('a\0b'), circular, proxy, hostile, odd, ...values];
        for (const [i, error] of thrown.entries()) {
            const worker = consumer((0, handlers_js_1.throwing)(error), { retry: { maxAttempts: 2, baseMs: 0 } });
            (0, assertions_js_1.assertSame)(await worker.process((0, handlers_js_1.digest)(`j${i}`)), { status: 'retry', delayMs: 0 });
            (0, assertions_js_1.assertHas)(await worker.process((0, handlers_js_1.digest)(`j${i}`)), { reason: 'RETRIES_EXHAUSTED' });
            const events = (await history(`j${i}`)).events.map(({ event }) => event);
            (0, assertions_js_1.assertSame)(events, ['claimed', 'retry', 'claimed', 'dead-lettered']);
        }
    });
    test('a hung handler is aborted and retried, and its late result is dropped', async ({ consumer, makeDue, audit, clock, gate, }) => {
        const hung = gate();
        const outcome = consumer((_, ctx) => hung.pass(ctx), { timeoutMs: 20 }).process((0, handlers_js_1.digest)());
        await hung.reached;
        await clock.advance(20);
        (0, assertions_js_1.assertHas)(await outcome, { status: 'retry' });
        strict_1.default.equal((await hung.reached).signal.reason.name, 'TimeoutError');
        (0, assertions_js_1.assertSame)(audit.at(-1)?.error, { name: 'TimeoutError' });
        hung.open('late');
        await makeDue();
        (0, assertions_js_1.assertSame)(await consumer().process((0, handlers_js_1.digest)()), { status: 'completed', result: 'done' });
    });
    test('a rate limit spends no attempt, and pauses the other work of this consumer', async ({ consumer, history, makeDue, }) => {
        const handler = (0, handlers_js_1.spy)((0, handlers_js_1.throwing)(new errors_js_1.RateLimitedError({ retryAfter: '600' })));
        const worker = consumer(handler, { retry: { maxAttempts: 1 } });
        const limited = { status: 'deferred', reason: 'RATE_LIMITED' };
        (0, assertions_js_1.assertSame)(await worker.process((0, handlers_js_1.digest)()), { ...limited, delayMs: 600_000 });
        (0, assertions_js_1.assertHas)(await worker.process((0, handlers_js_1.digest)('j2')), limited);
        (0, assertions_js_1.assertHas)(await worker.process('{'), { status: 'dead-lettered' });
        (0, assertions_js_1.assertSame)([worker.isReady, handler.calls.length], [false, 1]);
        const stop = new AbortController();
        const waiting = worker.ready(stop);
        stop.abort();
        await strict_1.default.rejects(waiting, { name: 'AbortError' });
        (0, assertions_js_1.assertHas)(await history(), { state: 'waiting', attempts: 0 });
        (0, assertions_js_1.assertHas)(await consumer().process((0, handlers_js_1.digest)()), { reason: 'NOT_DUE' });
        await makeDue();
        (0, assertions_js_1.assertHas)(await consumer((_, ctx) => ctx.attempt).process((0, handlers_js_1.digest)()), { result: 1 });
    });
    test('the pause ends, and Retry-After: 0 is no busy loop', async ({ consumer, clock }) => {
        const limit = new errors_js_1.RateLimitedError({ retryAfter: 0 });
        const handler = (job) => job.job_id === 'j1' && Promise.reject(limit);
        const worker = consumer(handler, { retry: { baseMs: 80 } });
        (0, assertions_js_1.assertHas)(await worker.process((0, handlers_js_1.digest)()), { delayMs: 80 });
        await clock.run(worker.ready());
        (0, assertions_js_1.assertHas)(await worker.process((0, handlers_js_1.digest)('j2')), { status: 'completed' });
    });
    test('maxAgeMs bounds a rate limit', async ({ consumer, age }) => {
        const limited = (retryAfter) => consumer((0, handlers_js_1.throwing)(new errors_js_1.RateLimitedError({ retryAfter })));
        (0, assertions_js_1.assertHas)(await limited('9'.repeat(400)).process((0, handlers_js_1.digest)('j2')), {
            reason: 'RETRIES_EXHAUSTED',
        });
        (0, assertions_js_1.assertHas)(await limited(3600).process((0, handlers_js_1.digest)()), { reason: 'RATE_LIMITED' });
        await age(handlers_js_1.DAY_MS - 60_000);
        (0, assertions_js_1.assertHas)(await limited(3600).process((0, handlers_js_1.digest)()), { reason: 'RETRIES_EXHAUSTED' });
    });
    const refunded = { RATE_LIMITED: new errors_js_1.RateLimitedError(), STORE_UNAVAILABLE: new errors_js_1.StoreError('x') };
    for (const [reason, error] of Object.entries(refunded)) {
        test(`a job that is ${reason} again and again backs off, and spends no attempt`, async ({ consumer, makeDue, history, until, hearWarnings, }) => {
            hearWarnings();
            for (const ceiling of [5_000, 10_000, 20_000, 40_000]) {
                const outcome = await consumer((0, handlers_js_1.throwing)(error)).process((0, handlers_js_1.digest)());
                (0, assertions_js_1.assertHas)(outcome, { status: 'deferred', reason });
                strict_1.default.ok(outcome.delayMs > ceiling / 2 && outcome.delayMs <= ceiling, `${outcome.delayMs}`);
                await until(async () => (await history()).state === 'waiting');
                await makeDue();
            }
            (0, assertions_js_1.assertHas)(await history(), { attempts: 0 });
        });
    }
}
