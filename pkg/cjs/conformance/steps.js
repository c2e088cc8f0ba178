"use strict";
var __importDefault = (this && this.__importDefault) || function (mod) {
    return (mod && mod.__esModule) ? mod : { "default": mod };
};
Object.defineProperty(exports, "__esModule", { value: true });
exports.steps = steps;
const strict_1 = __importDefault(require("node:assert/strict"));
const errors_js_1 = require("../errors.js");
const index_js_1 = require("../index.js");
const assertions_js_1 = require("./assertions.js");
const handlers_js_1 = require("./handlers.js");
const setup_js_1 = require("./setup.js");
const UNKNOWN = { status: 'dead-lettered', reason: 'OUTCOME_UNKNOWN' };
const FOR_AN_HOUR = { ifUncertain: { retryWithinMs: 3_600_000 } };
const sending = (send, options = handlers_js_1.REVIEW) => (_, ctx) => ctx.once('send', send, options);
function steps(test) {
    test('the decision is committed before the call, and the result after it', async ({ consumer, history, }) => {
        const stepState = async () => (await history()).steps[0].state;
        const handler = async (_, ctx) => [
            await ctx.once('send', stepState, handlers_js_1.REVIEW),
            await stepState(),
        ];
        (0, assertions_js_1.assertHas)(await consumer(handler).process((0, handlers_js_1.digest)()), { result: ['uncertain', 'done'] });
    });
    test('a later attempt gets the results of finished steps without calling them', async ({ consumer, makeDue, }) => {
        const [send, charge] = [(0, handlers_js_1.spy)(() => ({ id: 'm1' })), (0, handlers_js_1.spy)()];
        const worker = consumer(async (_, ctx) => {
            const results = await Promise.all([
                ctx.once('send', send, handlers_js_1.REVIEW),
                ctx.once('charge', charge, handlers_js_1.REVIEW),
            ]);
            if (ctx.attempt === 1)
                throw new Error();
            return results.map((result) => result ?? 'none');
        });
        (0, assertions_js_1.assertHas)(await worker.process((0, handlers_js_1.digest)()), { status: 'retry' });
        await makeDue();
        (0, assertions_js_1.assertHas)(await worker.process((0, handlers_js_1.digest)()), { result: [{ id: 'm1' }, 'none'] });
        (0, assertions_js_1.assertSame)([send.calls.length, charge.calls.length], [1, 1]);
    });
    test('a name that is used twice is a dead letter, even if that is caught', async ({ consumer, makeDue, }) => {
        const handlers = [
            async (_, ctx) => {
                for (const to of ['ada', 'bob'])
                    await ctx.once('send', () => to, handlers_js_1.REVIEW).catch(() => { });
            },
            (_, ctx) => Promise.allSettled(['ada', 'bob'].map((to) => ctx.once('send', () => to, handlers_js_1.REVIEW))),
        ];
        for (const [i, handler] of handlers.entries()) {
            (0, assertions_js_1.assertHas)(await consumer(handler).process((0, handlers_js_1.digest)(`j${i}`)), { reason: 'STEP_REPEATED' });
        }
        const failsOnce = (_, ctx) => ctx.once('send', (0, handlers_js_1.spy)(), handlers_js_1.REVIEW).then((0, handlers_js_1.throwing)(new Error()));
        (0, assertions_js_1.assertHas)(await consumer(failsOnce).process((0, handlers_js_1.digest)('replayed')), { status: 'retry' });
        await makeDue();
        (0, assertions_js_1.assertHas)(await consumer(handlers[0]).process((0, handlers_js_1.digest)('replayed')), { reason: 'STEP_REPEATED' });
    });
    test('a step returns its recorded form, in the first attempt as in later ones', async ({ consumer, makeDue, }) => {
        const kept = {
            at: new Date(5),
            big: 2n ** 70n,
            bytes: Buffer.of(1),
            tags: new Set([new Map([[1, '\ud800']])]),
        };
        const returned = { ...kept, url: new URL('https://example.com/a'), close() { }, self: {} };
        returned.self = returned;
        const seen = [];
        const worker = consumer(async (_, ctx) => {
            seen.push(await ctx.once('send', () => returned, handlers_js_1.REVIEW));
            throw new Error();
        });
        await worker.process((0, handlers_js_1.digest)());
        await makeDue();
        await worker.process((0, handlers_js_1.digest)());
        (0, assertions_js_1.assertSame)(seen, Array(2).fill({ ...kept, url: 'https://example.com/a' }));
    });
    test('a renamed contract finishes its dead letter under formerNames, with its steps', async ({ consumer, store, }) => {
        const charge = (0, handlers_js_1.spy)();
        const named = (name, formerNames = []) => ({
            contract: (0, index_js_1.defineContract)({
                name,
                formerNames,
                schema: { type: 'object', required: ['job_id'] },
                idempotencyKey: ['job_id'],
            }),
        });
        const failing = (job, ctx) => sending(charge)(job, ctx).then((0, handlers_js_1.throwing)(new errors_js_1.TerminalError('GONE')));
        const { deadLetterId } = await consumer(failing, named('invoice')).process((0, handlers_js_1.digest)());
        await store.deadLetters.redrive({ ids: [deadLetterId] }, { to: { send: async () => ({}) } });
        const conflict = await consumer(handlers_js_1.unreachable, named('bill')).process((0, handlers_js_1.digest)());
        strict_1.default.match((await store.deadLetters.show(conflict.deadLetterId))?.hint ?? '', /formerNames: \['invoice'\]/);
        (0, assertions_js_1.assertHas)(await consumer(sending(charge), named('bill', ['invoice'])).process((0, handlers_js_1.digest)()), {
            status: 'completed',
        });
        strict_1.default.equal(charge.calls.length, 1);
    });
    test("a step's key never changes, since providers remember it", async ({ consumer }) => {
        const outcome = await consumer(sending((key) => key)).process((0, handlers_js_1.digest)());
        strict_1.default.equal(outcome.result, '9a7d9d73a4119595addc03582f40db03a5ec537e1e10568405ee37fe4f423e58');
    });
    test('under review, a throw is never called again, even if the handler catches it', async ({ consumer, store, }) => {
        const send = (0, handlers_js_1.spy)((0, handlers_js_1.throwing)(Object.assign(new Error(), { code: 'ECONNRESET' })));
        const worker = consumer((job, ctx) => sending(send)(job, ctx).catch(() => 'ignored'));
        const outcome = await worker.process((0, handlers_js_1.digest)());
        (0, assertions_js_1.assertHas)(outcome, UNKNOWN);
        (0, assertions_js_1.assertHas)(await worker.process((0, handlers_js_1.digest)()), UNKNOWN);
        strict_1.default.equal(send.calls.length, 1);
        (0, assertions_js_1.assertHas)(await store.deadLetters.show(outcome.deadLetterId), {
            uncertainSteps: ['send'],
            error: { name: 'Error', code: 'ECONNRESET' },
        });
    });
    test('three errors say that nothing happened, and leave the step free', async ({ consumer, history, makeDue, }) => {
        const cases = [
            [new errors_js_1.RetryableError({ notPerformed: true }), 'retry'],
            [new errors_js_1.RateLimitedError({ retryAfter: 5 }), 'deferred'],
            [new errors_js_1.TerminalError('BAD_ADDRESS'), 'dead-lettered'],
        ];
        for (const [error, status] of cases) {
            (0, assertions_js_1.assertHas)(await consumer(sending((0, handlers_js_1.throwing)(error))).process((0, handlers_js_1.digest)(status)), { status });
            strict_1.default.equal((await history(status)).steps[0].state, 'not-performed');
        }
        await makeDue();
        for (const job of ['retry', 'deferred']) {
            (0, assertions_js_1.assertHas)(await consumer(sending(() => 'sent')).process((0, handlers_js_1.digest)(job)), { result: 'sent' });
        }
        (0, assertions_js_1.assertHas)(await consumer(sending((0, handlers_js_1.throwing)(new errors_js_1.RetryableError()))).process((0, handlers_js_1.digest)()), UNKNOWN);
    });
    test('retryWithinMs calls again with the same key, and goes to review afterwards', async ({ consumer, age, }) => {
        const send = (0, handlers_js_1.spy)((0, handlers_js_1.throwing)(new Error()));
        const worker = consumer(sending(send, FOR_AN_HOUR));
        for (let call = 0; call < 2; call++) {
            (0, assertions_js_1.assertHas)(await worker.process((0, handlers_js_1.digest)()), { status: 'retry' });
            await age(31 * 60_000);
        }
        (0, assertions_js_1.assertHas)(await worker.process((0, handlers_js_1.digest)()), UNKNOWN);
        const [first, ...later] = send.calls.map(([key]) => key);
        (0, assertions_js_1.assertSame)(later, [first]);
    });
    test('a refusal does not clear the doubt about an earlier call', async ({ consumer, age }) => {
        const failing = (error) => consumer(sending((0, handlers_js_1.throwing)(error), FOR_AN_HOUR)).process((0, handlers_js_1.digest)());
        await failing(new Error());
        await age(31 * 60_000);
        await failing(new errors_js_1.RetryableError({ notPerformed: true }));
        await age(31 * 60_000);
        (0, assertions_js_1.assertHas)(await consumer(sending(() => 1, FOR_AN_HOUR)).process((0, handlers_js_1.digest)()), UNKNOWN);
    });
    test('a result is recorded even when the lease is lost', async ({ consumer, makeDue, store, gate, }) => {
        const [slow, again] = [gate(), (0, handlers_js_1.spy)()];
        const stale = consumer(sending(slow.pass)).process((0, handlers_js_1.digest)());
        await slow.reached;
        await makeDue();
        const successor = consumer(sending(again));
        (0, assertions_js_1.assertHas)(await successor.process((0, handlers_js_1.digest)()), UNKNOWN);
        slow.open('m1');
        (0, assertions_js_1.assertHas)(await stale, { reason: 'LEASE_LOST' });
        await store.deadLetters.redrive({}, { to: (0, handlers_js_1.sendingBy)(() => { }) });
        (0, assertions_js_1.assertSame)(await successor.process((0, handlers_js_1.digest)()), { status: 'completed', result: 'm1' });
        strict_1.default.equal(again.calls.length, 0);
    });
    test('a result is recorded even after the timeout, and no further step starts', async ({ consumer, makeDue, history, clock, gate, until, }) => {
        const [slow, again] = [gate(), (0, handlers_js_1.spy)()];
        let afterwards = Promise.resolve();
        const handler = (_, ctx) => {
            afterwards = ctx.once('send', slow.pass, handlers_js_1.REVIEW).then(() => ctx.once('next', again, handlers_js_1.REVIEW));
            return afterwards;
        };
        const outcome = consumer(handler, { timeoutMs: 1_000 }).process((0, handlers_js_1.digest)());
        await slow.reached;
        await clock.advance(1_000);
        (0, assertions_js_1.assertHas)(await outcome, { status: 'retry' });
        slow.open('m1');
        await strict_1.default.rejects(afterwards, { name: 'TimeoutError' });
        await until(async () => (await history()).steps[0].state === 'done');
        await makeDue();
        (0, assertions_js_1.assertHas)(await consumer(sending(again)).process((0, handlers_js_1.digest)()), { result: 'm1' });
        strict_1.default.equal(again.calls.length, 0);
    });
    test('an attempt waits for a step that Promise.all left behind', async ({ consumer, history, gate, }) => {
        const slow = gate();
        const handler = (job, ctx) => Promise.all([sending(slow.pass)(job, ctx), Promise.reject(1)]);
        const outcome = consumer(handler).process((0, handlers_js_1.digest)());
        await slow.reached;
        (0, assertions_js_1.assertHas)(await history(), { state: 'running' });
        slow.open();
        (0, assertions_js_1.assertHas)(await outcome, { status: 'retry' });
        strict_1.default.equal((await history()).steps[0].state, 'done');
    });
    test('a step that fails without being awaited fails the attempt', async ({ consumer }) => {
        const handler = (job, ctx) => void sending((0, handlers_js_1.throwing)(new Error()), FOR_AN_HOUR)(job, ctx);
        (0, assertions_js_1.assertHas)(await consumer(handler).process((0, handlers_js_1.digest)()), { status: 'retry' });
    });
    test('a step whose result cannot be stored is done all the same', async ({ consumer, makeDue, hearWarnings, }) => {
        hearWarnings();
        const send = (0, handlers_js_1.spy)(() => new WeakMap());
        const failsLater = (job, ctx) => sending(send)(job, ctx).then(handlers_js_1.unreachable);
        await consumer(failsLater).process((0, handlers_js_1.digest)());
        await makeDue();
        const outcome = await consumer(sending(send)).process((0, handlers_js_1.digest)());
        (0, assertions_js_1.assertSame)(outcome, { status: 'completed', result: undefined });
        strict_1.default.equal(send.calls.length, 1);
    });
    test('the caller must choose what happens if uncertain', async ({ consumer }) => {
        const handler = async (_, ctx) => {
            await strict_1.default.rejects(ctx.once('send', handlers_js_1.unreachable, (0, assertions_js_1.mistaken)()), /needs ifUncertain/);
            await strict_1.default.rejects(ctx.once('send', handlers_js_1.unreachable, { ifUncertain: (0, assertions_js_1.mistaken)('retry') }), /ifUncertain/);
            await strict_1.default.rejects(ctx.once('', handlers_js_1.unreachable, handlers_js_1.REVIEW), /step must be/);
            await strict_1.default.rejects(ctx.once('send', (0, assertions_js_1.mistaken)(Promise.resolve()), handlers_js_1.REVIEW), /needs a function/);
        };
        (0, assertions_js_1.assertHas)(await consumer(handler).process((0, handlers_js_1.digest)()), { status: 'completed' });
    });
    test('a later attempt gets an equal value, dates included', async ({ consumer, makeDue }) => {
        const sent = { id: 'm1', at: new Date() };
        await consumer((job, ctx) => sending(() => sent)(job, ctx).then(handlers_js_1.unreachable)).process((0, handlers_js_1.digest)());
        await makeDue();
        (0, assertions_js_1.assertHas)(await consumer(sending(handlers_js_1.unreachable)).process((0, handlers_js_1.digest)()), { result: sent });
    });
    test('notPerformed says which throws leave the step free', async ({ consumer, history }) => {
        const options = {
            ...handlers_js_1.REVIEW,
            notPerformed: (error) => error.code === 'ECONNREFUSED',
        };
        const failing = (error, job) => consumer(sending((0, handlers_js_1.throwing)(error), options)).process((0, handlers_js_1.digest)(job));
        (0, assertions_js_1.assertHas)(await failing({ code: 'ECONNREFUSED' }, 'j1'), { status: 'retry' });
        strict_1.default.equal((await history()).steps[0].state, 'not-performed');
        (0, assertions_js_1.assertHas)(await failing({ code: 'ECONNRESET' }, 'j2'), UNKNOWN);
        // The test itself throws on this one, and has then not said yes.
        (0, assertions_js_1.assertHas)(await failing(null, 'j3'), UNKNOWN);
        options.notPerformed = (0, assertions_js_1.mistaken)(async () => false);
        (0, assertions_js_1.assertHas)(await failing(new Error(), 'j4'), UNKNOWN);
    });
    /** Its process stalls for over a lease, just when the step's decision has come back. */
    async function stallAfterDecision({ consumer, store, clock, makeDue }, send, meanwhile) {
        const stalling = (0, setup_js_1.intercepted)(store, async (write, method) => {
            const answer = await write();
            if (method !== 'beginStep')
                return answer;
            clock.jump(30_001);
            await makeDue();
            await meanwhile();
            return answer;
        });
        return consumer(sending(send), { store: stalling }).process((0, handlers_js_1.digest)());
    }
    test('after a stall, the function is not called on a lease that has ended', async (setup) => {
        const send = (0, handlers_js_1.spy)();
        const successor = setup.consumer(sending(send));
        const outcome = await stallAfterDecision(setup, send, async () => {
            const { deadLetterId } = await successor.process((0, handlers_js_1.digest)());
            await setup.store.deadLetters.resolve(deadLetterId, { as: 'not-sent' });
            await setup.store.deadLetters.redrive({}, { to: (0, handlers_js_1.sendingBy)(({ body }) => successor.process(body)) });
        });
        (0, assertions_js_1.assertHas)(outcome, { reason: 'LEASE_LOST' });
        strict_1.default.equal(send.calls.length, 1);
    });
    test('after a stall in which nobody took the job, it is renewed and goes on', async (setup) => {
        const outcome = await stallAfterDecision(setup, () => 'm1', () => { });
        (0, assertions_js_1.assertSame)(outcome, { status: 'completed', result: 'm1' });
    });
}
