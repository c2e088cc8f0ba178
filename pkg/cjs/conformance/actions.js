"use strict";
var __importDefault = (this && this.__importDefault) || function (mod) {
    return (mod && mod.__esModule) ? mod : { "default": mod };
};
Object.defineProperty(exports, "__esModule", { value: true });
exports.actions = actions;
const strict_1 = __importDefault(require("node:assert/strict"));
const errors_js_1 = require("../errors.js");
const index_js_1 = require("../index.js");
const assertions_js_1 = require("./assertions.js");
const handlers_js_1 = require("./handlers.js");
const to = (0, handlers_js_1.sendingBy)(() => { });
const unsure = (...steps) => (_, ctx) => Promise.all(steps.map((step) => ctx.once(step, (0, handlers_js_1.throwing)(new Error()), handlers_js_1.REVIEW)));
const actionsIn = (events) => events.flatMap(({ event, actor }) => (actor ? `${event} by ${actor}` : []));
function actions(test) {
    test("a job's history says who took each action, even after erasure", async (setup) => {
        const { consumer, store, history } = setup;
        const letters = store.deadLetters;
        await consumer(unsure('send')).process((0, handlers_js_1.digest)());
        await consumer().process((0, handlers_js_1.digest)('j2'));
        await letters.resolve('1', { as: 'not-sent', actor: 'ann' });
        await letters.redrive({}, { to, actor: 'bo' });
        await consumer(unsure('send')).process((0, handlers_js_1.digest)());
        await letters.resolveAll({ ids: ['1'] }, { as: 'sent', actor: 'cy' });
        await letters.discard({ ids: ['1'] }, { actor: "d'Arcy" });
        await store.erase('c1', { actor: 'Émile' });
        const expected = [
            'resolved by ann',
            'redriven by bo',
            'resolved by cy',
            "discarded by d'Arcy",
            'erased by Émile',
        ];
        (0, assertions_js_1.assertSame)(actionsIn((await history()).events), expected);
        (0, assertions_js_1.assertSame)(actionsIn(await letters.history('1')), expected);
        (0, assertions_js_1.assertSame)(actionsIn((await history('j2')).events), ['erased by Émile']);
    });
    test('a letter with no job key has a history of its own', async ({ consumer, store }) => {
        const letters = store.deadLetters;
        for (const body of ['{"customer_id":"c1"', '{'])
            await consumer().process(body);
        await letters.redrive({ ids: ['1'] }, { to, actor: 'ann' });
        await store.erase('c1', { actor: 'bo' });
        await letters.correct('2', {
            body: (0, handlers_js_1.digest)('j1', { customer_id: 'c2' }),
            contract: index_js_1.weeklyDigest,
            to,
            actor: 'cy',
        });
        const events = await letters.history('1');
        (0, assertions_js_1.assertHas)(events[0], { event: 'dead-lettered', reason: 'MALFORMED_JSON', deadLetterId: '1' });
        (0, assertions_js_1.assertSame)(actionsIn(events), ['redriven by ann', 'erased by bo']);
        (0, assertions_js_1.assertSame)(actionsIn(await letters.history('2')), ['corrected by cy', 'redriven by cy']);
        (0, assertions_js_1.assertSame)(await letters.history('3'), []);
    });
    test('a filter resolves many, and leaves a letter with several steps', async (setup) => {
        const { consumer, store } = setup;
        const letters = store.deadLetters;
        await consumer(unsure('send')).process((0, handlers_js_1.digest)('j1'));
        await consumer(unsure('charge')).process((0, handlers_js_1.digest)('j2'));
        await consumer(unsure('charge', 'send')).process((0, handlers_js_1.digest)('j3'));
        await consumer((0, handlers_js_1.throwing)(new errors_js_1.TerminalError('GONE'))).process((0, handlers_js_1.digest)('j4'));
        await consumer(unsure('send'), { name: 'other' }).process((0, handlers_js_1.digest)('j5'));
        const filter = { consumer: 'mailer' };
        const uncertain = async () => (await letters.list()).map((one) => one.uncertainSteps.length);
        const planned = await letters.resolveAll(filter, { as: 'sent', dryRun: true });
        (0, assertions_js_1.assertSame)(planned.resolved, [
            { id: '1', step: 'send' },
            { id: '2', step: 'charge' },
        ]);
        (0, assertions_js_1.assertHas)(planned.skipped[0], { id: '3', reason: 'SEVERAL_STEPS' });
        (0, assertions_js_1.assertSame)(await uncertain(), [1, 1, 2, 0, 1]);
        await letters.resolveAll(filter, { as: 'sent', step: 'send', result: 'm1' });
        (0, assertions_js_1.assertSame)(await uncertain(), [0, 1, 1, 0, 1]);
        await letters.resolveAll(filter, { as: 'not-sent' });
        (0, assertions_js_1.assertSame)((await letters.redrive(filter, { to })).redriven, ['1', '2', '3', '4']);
        const worker = consumer((_, ctx) => Promise.all(['charge', 'send'].map((step) => ctx.once(step, () => 'again', handlers_js_1.REVIEW))));
        (0, assertions_js_1.assertHas)(await worker.process((0, handlers_js_1.digest)('j3')), { result: ['again', 'm1'] });
    });
    test('a dry run of erasure gives its counts, and changes nothing', async (setup) => {
        const { consumer, store, recordsHolding } = setup;
        await consumer().process((0, handlers_js_1.digest)('j1'));
        await consumer((0, handlers_js_1.throwing)(new errors_js_1.TerminalError('GONE'))).process((0, handlers_js_1.digest)('j2'));
        await consumer().process((0, handlers_js_1.digest)('j3', { digest_ref: 1 }));
        await consumer().process('["c1"');
        await consumer().process((0, handlers_js_1.digest)('j4', { customer_id: 'c2', digest_ref: 1 }));
        await store.payloads.put({ key: 'p', subject: 'c1', data: 1, ttlMs: 3_600_000 });
        const before = await recordsHolding('');
        const counts = { jobs: 2, deadLetters: 3, payloads: 1 };
        (0, assertions_js_1.assertSame)(await store.erase('c1', { dryRun: true }), counts);
        (0, assertions_js_1.assertSame)((await recordsHolding('')).sort(), before.sort());
        (0, assertions_js_1.assertSame)(await store.erase('c1'), counts);
        strict_1.default.equal((await store.erase('c1', { dryRun: true })).deadLetters, 0);
    });
}
