"use strict";
var __importDefault = (this && this.__importDefault) || function (mod) {
    return (mod && mod.__esModule) ? mod : { "default": mod };
};
Object.defineProperty(exports, "__esModule", { value: true });
exports.deadLetters = deadLetters;
const strict_1 = __importDefault(require("node:assert/strict"));
const errors_js_1 = require("../errors.js");
const assertions_js_1 = require("./assertions.js");
const handlers_js_1 = require("./handlers.js");
/** Dead letters 1 to 5, of which the first is a day old. */
async function withLetters(setup) {
    const worker = setup.consumer((0, handlers_js_1.throwing)(new errors_js_1.TerminalError('GONE', { message: 'no template' })));
    await worker.process('{');
    await setup.age(handlers_js_1.DAY_MS);
    await worker.process((0, handlers_js_1.digest)('j2', { digest_ref: 2 }));
    await worker.process((0, handlers_js_1.digest)('j3', { digest_ref: 3, customer_id: 'c2' }));
    await worker.process((0, handlers_js_1.digest)('j4', { schema_version: 2 }));
    await worker.process((0, handlers_js_1.digest)('j5'), { messageId: 'm5' });
    const ids = async (options) => (await setup.store.deadLetters.list(options)).map(({ id }) => +id);
    return { ...setup, worker, ids, letters: setup.store.deadLetters };
}
function deadLetters(test) {
    test('the summary groups by reason, path and version, the largest first', async (setup) => {
        const { letters } = await withLetters(setup);
        const groups = await letters.summary();
        (0, assertions_js_1.assertSame)(groups.map(({ count, reason, path, version }) => [count, reason, path, version]), [
            [2, 'SCHEMA_VIOLATION', '/digest_ref', 1],
            [1, 'GONE', undefined, 1],
            [1, 'MALFORMED_JSON', '', undefined],
            [1, 'UNSUPPORTED_VERSION', '/schema_version', 2],
        ]);
        strict_1.default.ok(groups[2].newestAt < groups[0].oldestAt);
    });
    test('a job that was only ever refused is as old as its first letter', async (setup) => {
        for (const [job, digest_ref] of [
            ['j1', 1],
            ['j2', 1],
            ['j1', 2],
        ]) {
            await setup.consumer().process((0, handlers_js_1.digest)(job, { digest_ref }));
            await setup.age(handlers_js_1.DAY_MS);
        }
        const jobs = await setup.store.subjectHistory('c1');
        (0, assertions_js_1.assertSame)(jobs.map(({ identifiers }) => identifiers.job_id), ['j1', 'j2']);
    });
    test('every filter narrows the list, and pages follow on', async (setup) => {
        const { ids, now } = await withLetters(setup);
        const halfADayAgo = new Date((await now()) - handlers_js_1.DAY_MS / 2);
        const table = [
            [{}, [1, 2, 3, 4, 5]],
            [{ ids: ['2', '5', '99'] }, [2, 5]],
            [{ ids: [] }, []],
            [{ consumer: 'other' }, []],
            [{ reason: 'SCHEMA_VIOLATION' }, [2, 3]],
            [{ reason: "' or true --" }, []],
            [{ path: '/digest_ref', subject: 'c1' }, [2]],
            [{ version: 2 }, [4]],
            [{ since: halfADayAgo }, [2, 3, 4, 5]],
            [{ until: halfADayAgo }, [1]],
            [{ limit: 2, after: '2' }, [3, 4]],
            [{ state: 'discarded' }, []],
        ];
        for (const [options, expected] of table)
            (0, assertions_js_1.assertSame)(await ids(options), expected);
    });
    test('a filter that would match more than was meant is refused', async (setup) => {
        const { letters, ids } = await withLetters(setup);
        const mistakes = [{}, { reason: undefined }, { reason: null }, { resaon: 'GONE' }, '5', ['5']];
        for (const filter of [...mistakes, { ids: '5' }, { ids: ['x'] }, { since: 'today' }]) {
            await strict_1.default.rejects(letters.discard((0, assertions_js_1.mistaken)(filter)), (error) => {
                return error.name === 'TypeError' && !/is not a function/.test(error.message);
            });
        }
        strict_1.default.equal((await ids()).length, 5);
    });
    test('the body, the error message and the stack are shown only on request', async (setup) => {
        const { letters } = await withLetters(setup);
        const letter = await letters.show('5');
        (0, assertions_js_1.assertHas)(letter, {
            consumer: 'mailer',
            state: 'open',
            identifiers: { customer_id: 'c1', job_id: 'j5' },
            messageId: 'm5',
            bytes: (0, handlers_js_1.digest)('j5').length,
            error: { name: 'TerminalError' },
        });
        const { stack = '', ...shown } = { ...(await letters.show('5', { body: true })) };
        strict_1.default.match(stack, /^TerminalError: no template\n +at /);
        (0, assertions_js_1.assertSame)(shown, {
            ...letter,
            body: Buffer.from((0, handlers_js_1.digest)('j5')),
            errorMessage: 'no template',
        });
        strict_1.default.ok(letter && !('body' in letter || 'errorMessage' in letter || 'stack' in letter));
        (0, assertions_js_1.assertHas)((await letters.show('2'))?.issues[0], { path: '/digest_ref', keyword: 'type' });
        strict_1.default.equal(await letters.show('99'), undefined);
    });
    test('a discarded letter loses its body, and redelivery does not bring it back', async (setup) => {
        const { letters, worker, ids, history } = await withLetters(setup);
        strict_1.default.equal(await letters.discard({ ids: ['1', '5'] }), 2);
        strict_1.default.equal(await letters.discard({ ids: ['1', '5'] }), 0);
        strict_1.default.equal((await history('j5')).events.at(-1)?.event, 'discarded');
        for (const body of ['{', (0, handlers_js_1.digest)('j5')]) {
            const { deadLetterId } = await worker.process(body);
            const letter = await letters.show(deadLetterId, { body: true });
            (0, assertions_js_1.assertHas)(letter, { state: 'discarded', body: undefined, errorMessage: undefined });
        }
        (0, assertions_js_1.assertSame)([await ids(), await ids({ state: 'any' })], [
            [2, 3, 4],
            [1, 2, 3, 4, 5],
        ]);
    });
    test('the same bytes at once are one letter for each consumer', async ({ consumer, store }) => {
        const names = Array.from({ length: 20 }, (_, i) => `consumer ${i % 2}`);
        await Promise.all(names.map((name) => consumer(undefined, { name }).process('{')));
        (0, assertions_js_1.assertSame)((await store.deadLetters.list()).map(({ deliveries }) => deliveries), [10, 10]);
    });
    test('of several uncertain steps, each is resolved by name, and once', async ({ consumer, store, history, }) => {
        const letters = store.deadLetters;
        const both = (_, ctx) => Promise.all(['mail', 'sms'].map((step) => ctx.once(step, (0, handlers_js_1.throwing)(new Error()), handlers_js_1.REVIEW)));
        const { deadLetterId: id } = await consumer(both).process((0, handlers_js_1.digest)());
        await strict_1.default.rejects(letters.resolve(id, { as: 'sent' }), /Name one of: mail, sms/);
        await strict_1.default.rejects(letters.resolve(id, { as: (0, assertions_js_1.mistaken)('maybe') }), /'sent' or 'not-sent'/);
        await strict_1.default.rejects(letters.resolve('99', { as: 'sent' }), /no dead letter 99/);
        strict_1.default.equal(await letters.resolve(id, { as: 'sent', step: 'sms' }), 'sms');
        await strict_1.default.rejects(letters.resolve(id, { as: 'not-sent', step: 'sms' }), /no uncertain step/);
        strict_1.default.equal(await letters.resolve(id, { as: 'not-sent' }), 'mail');
        const { steps, events } = await history();
        (0, assertions_js_1.assertSame)(steps.map(({ state }) => state), ['not-performed', 'done']);
        (0, assertions_js_1.assertHas)(events.at(-1), { event: 'resolved', step: 'mail', resolvedAs: 'not-sent' });
    });
}
