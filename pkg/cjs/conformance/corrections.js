"use strict";
var __importDefault = (this && this.__importDefault) || function (mod) {
    return (mod && mod.__esModule) ? mod : { "default": mod };
};
Object.defineProperty(exports, "__esModule", { value: true });
exports.corrections = corrections;
const strict_1 = __importDefault(require("node:assert/strict"));
const errors_js_1 = require("../errors.js");
const index_js_1 = require("../index.js");
const transport_js_1 = require("../transport/transport.js");
const assertions_js_1 = require("./assertions.js");
const handlers_js_1 = require("./handlers.js");
const GONE = new errors_js_1.TerminalError('GONE');
const FIXED = (0, handlers_js_1.digest)('j1', { digest_ref: 'fixed' });
const refusing = (0, handlers_js_1.sendingBy)((0, handlers_js_1.throwing)(new transport_js_1.TransportError('BROKER_REJECTED', 'No.')));
function withQueue({ store }) {
    const sent = [];
    const to = (0, handlers_js_1.sendingBy)(({ body }) => sent.push(body.toString()));
    const letters = store.deadLetters;
    const correct = (id, body, options = {}) => letters.correct(id, { body, contract: index_js_1.weeklyDigest, to, ...options });
    return { letters, correct, sent, to };
}
function corrections(test) {
    test('a job that ran goes on with the corrected body, and both are kept', async (setup) => {
        const { consumer, history } = setup;
        const { letters, correct, sent } = withQueue(setup);
        const charge = (0, handlers_js_1.spy)();
        const worker = consumer(async ({ digest_ref }, ctx) => {
            await ctx.once('charge', charge, handlers_js_1.REVIEW);
            if (digest_ref !== 'fixed')
                throw GONE;
        });
        await worker.process((0, handlers_js_1.digest)());
        await correct('1', FIXED, { dryRun: true });
        (0, assertions_js_1.assertSame)([sent, (await letters.show('1'))?.isCorrected], [[], undefined]);
        await correct('1', FIXED);
        (0, assertions_js_1.assertSame)(sent, [FIXED]);
        (0, assertions_js_1.assertHas)(await worker.process(FIXED), { status: 'completed' });
        strict_1.default.equal(charge.calls.length, 1);
        (0, assertions_js_1.assertHas)(await letters.show('1', { body: true }), {
            state: 'redriven',
            isCorrected: true,
            body: Buffer.from((0, handlers_js_1.digest)()),
            correctedBody: Buffer.from(FIXED),
        });
        (0, assertions_js_1.assertHas)(await letters.show('1'), { correctedBody: undefined });
        (0, assertions_js_1.assertSame)((await history()).events.map(({ event }) => event), ['claimed', 'dead-lettered', 'corrected', 'redriven', 'claimed', 'completed']);
        await strict_1.default.rejects(correct('1', FIXED), { code: 'NOT_OPEN' });
    });
    test('a correction that could not be sent is what a later redrive sends', async (setup) => {
        const { consumer, recordsHolding } = setup;
        const { letters, correct, sent, to } = withQueue(setup);
        for (const job of ['j1', 'j2'])
            await consumer((0, handlers_js_1.throwing)(GONE)).process((0, handlers_js_1.digest)(job));
        await strict_1.default.rejects(correct('1', FIXED, { to: refusing }), { code: 'REFUSED_BY_BROKER' });
        await letters.redrive({ ids: ['1'] }, { to });
        (0, assertions_js_1.assertSame)(sent, [FIXED]);
        (0, assertions_js_1.assertHas)(await consumer().process(FIXED), { status: 'completed' });
        await strict_1.default.rejects(correct('2', (0, handlers_js_1.digest)('j2', { digest_ref: 'unsent' }), { to: refusing }));
        await letters.discard({ ids: ['2'] });
        (0, assertions_js_1.assertSame)(await recordsHolding('unsent'), []);
    });
    test('a corrected job that fails again can be corrected again, also back', async (setup) => {
        const { letters, correct, sent, to } = withQueue(setup);
        const failing = setup.consumer((0, handlers_js_1.throwing)(GONE));
        await failing.process((0, handlers_js_1.digest)());
        await correct('1', FIXED);
        const { deadLetterId } = await failing.process(FIXED);
        await correct(deadLetterId, (0, handlers_js_1.digest)());
        (0, assertions_js_1.assertHas)(await failing.process((0, handlers_js_1.digest)()), { reason: 'GONE', deadLetterId: '1' });
        await letters.redrive({}, { to });
        (0, assertions_js_1.assertSame)(sent, [FIXED, (0, handlers_js_1.digest)(), (0, handlers_js_1.digest)()]);
    });
    test("a late copy of the original does not change the correction's key", async (setup) => {
        const letters = setup.store.deadLetters;
        const handler = (0, handlers_js_1.spy)();
        const worker = setup.consumer(handler, {
            key: (job, { messageId }) => [Object(job).digest_ref.trim(), messageId],
        });
        let sends = 0;
        const to = (0, handlers_js_1.sendingBy)(({ body, jobKey }) => worker.process(body, { jobKey, messageId: `redrive ${++sends}` }));
        const deliverOriginal = () => worker.process((0, handlers_js_1.digest)('j1', { digest_ref: 1 }), { messageId: 'm' });
        await deliverOriginal();
        await letters.correct('1', { body: FIXED, consumer: worker, to });
        (0, assertions_js_1.assertHas)(await deliverOriginal(), { deadLetterId: '1' });
        await letters.redrive({}, { to });
        (0, assertions_js_1.assertSame)([sends, handler.calls.length], [2, 1]);
    });
    test('a key that is taken, or on its way, is refused', async (setup) => {
        const { correct, sent } = withQueue(setup);
        const worker = setup.consumer();
        for (const digest_ref of [1, 2])
            await worker.process((0, handlers_js_1.digest)('j1', { digest_ref }));
        await correct('1', FIXED);
        await strict_1.default.rejects(correct('2', (0, handlers_js_1.digest)()), { code: 'KEY_TAKEN', message: /on its way/ });
        (0, assertions_js_1.assertHas)(await worker.process(sent[0]), { status: 'completed' });
        await strict_1.default.rejects(correct('2', (0, handlers_js_1.digest)()), { code: 'KEY_TAKEN', message: /completed/ });
        const { deadLetterId } = await worker.process((0, handlers_js_1.digest)());
        await strict_1.default.rejects(correct(deadLetterId, (0, handlers_js_1.digest)()), { code: 'KEY_TAKEN' });
    });
    test('erasure reaches both bodies, by either subject, and the copy on its way', async (setup) => {
        const { consumer, store, recordsHolding } = setup;
        const { correct, sent } = withQueue(setup);
        await consumer((0, handlers_js_1.throwing)(GONE)).process((0, handlers_js_1.digest)('j1', { digest_ref: 'private 1' }));
        await consumer().process((0, handlers_js_1.digest)('j2', { customer_id: null, digest_ref: 'private 2' }));
        await consumer().process('{"customer_id":"c3","digest_ref":"private 3"');
        await correct('1', (0, handlers_js_1.digest)('j1', { digest_ref: 'private 4' }));
        await correct('2', (0, handlers_js_1.digest)('j2', { digest_ref: 'private 5' }));
        await correct('3', (0, handlers_js_1.digest)('j3', { customer_id: 'c4', digest_ref: 'private 6' }));
        strict_1.default.equal((await store.subjectHistory('c1')).length, 2);
        (0, assertions_js_1.assertHas)(await store.erase('c1'), { deadLetters: 2 });
        (0, assertions_js_1.assertHas)(await store.erase('c3'), { deadLetters: 1 });
        for (const body of sent) {
            (0, assertions_js_1.assertHas)(await consumer(handlers_js_1.unreachable).process(body), { status: 'duplicate' });
        }
        (0, assertions_js_1.assertSame)(await recordsHolding('private'), []);
    });
    test('no correction names an erased subject, for as long as jobs are kept', async (setup) => {
        const { consumer, store, age } = setup;
        const { correct, sent } = withQueue(setup);
        await consumer().process((0, handlers_js_1.digest)('j1', { customer_id: undefined }));
        await store.erase('c1');
        await age(2 * handlers_js_1.DAY_MS);
        await store.prune();
        for (const dryRun of [true, false]) {
            await strict_1.default.rejects(correct('1', (0, handlers_js_1.digest)(), { dryRun }), { code: 'ERASED' });
        }
        (0, assertions_js_1.assertSame)([sent, (await store.deadLetters.show('1'))?.isCorrected], [[], undefined]);
        await store.prune({ jobsMs: handlers_js_1.DAY_MS });
        await correct('1', (0, handlers_js_1.digest)());
    });
}
