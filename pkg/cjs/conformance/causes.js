"use strict";
var __importDefault = (this && this.__importDefault) || function (mod) {
    return (mod && mod.__esModule) ? mod : { "default": mod };
};
Object.defineProperty(exports, "__esModule", { value: true });
exports.causes = causes;
const strict_1 = __importDefault(require("node:assert/strict"));
const errors_js_1 = require("../errors.js");
const audit_js_1 = require("../store/audit.js");
const assertions_js_1 = require("./assertions.js");
const handlers_js_1 = require("./handlers.js");
const ONE_ATTEMPT = { retry: { maxAttempts: 1 } };
const errorWith = (members) => Object.assign(new Error(), members);
/** Each cause but the first lacks a member of its neighbour, or differs from it in one. */
async function withCauses({ consumer, store }) {
    const failures = [
        [new TypeError()],
        [new TypeError()],
        [new TypeError(), 'send'],
        [new TypeError(), 'void'],
        [errorWith({})],
        [errorWith({ status: 503 })],
        [errorWith({ status: 502 })],
        [errorWith({ status: 503, code: 'BUSY' })],
        [errorWith({ code: 'BUSY' })],
        [errorWith({ code: '503' })],
    ];
    for (const [i, [error, type]] of failures.entries()) {
        await consumer((0, handlers_js_1.throwing)(error), ONE_ATTEMPT).process((0, handlers_js_1.digest)(`j${i + 1}`), { type });
    }
    for (const body of [(0, handlers_js_1.digest)('j11', { digest_ref: 1 }), '[]', '{'])
        await consumer().process(body);
    const letters = store.deadLetters;
    const ids = async (filter) => (await letters.list(filter)).map(({ id }) => Number(id));
    return { letters, ids };
}
function causes(test) {
    test('each type and error is a group, whose filter selects it alone', async (setup) => {
        const { letters, ids } = await withCauses(setup);
        const groups = await letters.summary();
        (0, assertions_js_1.assertHas)(groups[0], { count: 2, lastId: '2', type: undefined, error: { name: 'TypeError' } });
        const selected = await Promise.all(groups.map(({ filter }) => ids(filter)));
        (0, assertions_js_1.assertSame)(selected.sort(([a], [b]) => a - b), [[1, 2], [3], [4], [5], [6], [7], [8], [9], [10], [11], [12], [13]]);
        const busy = groups.find(({ lastId }) => lastId === '8');
        (0, assertions_js_1.assertSame)(busy?.error, { name: 'Error', code: 'BUSY', httpStatus: 503 });
        const to = (0, handlers_js_1.sendingBy)(() => { });
        (0, assertions_js_1.assertSame)(await letters.redrive(groups[0].filter, { to }), {
            redriven: ['1', '2'],
            skipped: [],
        });
        (0, assertions_js_1.assertSame)(await letters.summary(), groups.slice(1));
    });
    test('a long type is cut between characters, and still selects its letter', async (setup) => {
        const kept = 'x'.repeat(audit_js_1.MAX_LABEL_LENGTH - 1);
        const type = `${kept}\u{1f4e8}`;
        await setup.consumer((0, handlers_js_1.throwing)(new Error()), ONE_ATTEMPT).process((0, handlers_js_1.digest)(), { type });
        const groups = await setup.store.deadLetters.summary({ type });
        (0, assertions_js_1.assertSame)(groups.map((group) => group.type), [kept]);
    });
    test('filters by type, by error, and by what a letter lacks', async (setup) => {
        const { letters, ids } = await withCauses(setup);
        const expected = [
            [{ type: 'send' }, [3]],
            [{ errorName: 'TypeError' }, [1, 2, 3, 4]],
            [{ errorName: 'TypeError', without: ['type'] }, [1, 2]],
            [{ errorName: 'Type' }, []],
            [{ errorCode: 'BUSY' }, [8, 9]],
            [{ errorCode: '' }, []],
            [{ httpStatus: 503 }, [6, 8]],
            [{ errorName: 'Error', without: ['errorCode', 'httpStatus'] }, [5]],
            [{ without: ['version'] }, [12, 13]],
            [{ throughId: '2' }, [1, 2]],
        ];
        for (const [filter, wanted] of expected) {
            (0, assertions_js_1.assertSame)([filter, await ids(filter)], [filter, wanted]);
            strict_1.default.equal(await letters.discard(filter, { dryRun: true }), wanted.length);
        }
        const [{ filter }] = await letters.summary({ ids: ['2'] });
        (0, assertions_js_1.assertSame)(await ids(filter), [2]);
    });
    test('a letter that fails again moves to the group of its new error', async (setup) => {
        const { consumer, store } = setup;
        const letters = store.deadLetters;
        await consumer((0, handlers_js_1.throwing)(new TypeError()), ONE_ATTEMPT).process((0, handlers_js_1.digest)());
        await letters.redrive({}, { to: (0, handlers_js_1.sendingBy)(() => { }) });
        await consumer((0, handlers_js_1.throwing)(new RangeError()), ONE_ATTEMPT).process((0, handlers_js_1.digest)());
        const groups = await letters.summary();
        (0, assertions_js_1.assertSame)(groups.map(({ count, error }) => [count, error]), [[1, { name: 'RangeError' }]]);
        strict_1.default.match((await letters.show('1', { body: true }))?.stack ?? '', /^RangeError/);
    });
    test('pages go newest first on request', async (setup) => {
        const { ids } = await withCauses(setup);
        (0, assertions_js_1.assertSame)(await ids({ order: 'newest', limit: 3 }), [13, 12, 11]);
        (0, assertions_js_1.assertSame)(await ids({ order: 'newest', limit: 3, after: '11' }), [10, 9, 8]);
        (0, assertions_js_1.assertSame)(await ids({ order: 'newest', after: '4', errorName: 'TypeError' }), [3, 2, 1]);
    });
    test("only a job's own letter is uncertain", async ({ consumer, store }) => {
        const worker = consumer((_, ctx) => ctx.once('send', (0, handlers_js_1.throwing)(new Error()), handlers_js_1.REVIEW));
        await worker.process((0, handlers_js_1.digest)());
        (0, assertions_js_1.assertHas)(await worker.process((0, handlers_js_1.digest)('j1', { digest_ref: 'r2' })), { reason: 'KEY_CONFLICT' });
        await worker.process((0, handlers_js_1.digest)('j2'));
        const { redriven, skipped } = await store.deadLetters.redrive({ uncertain: false }, { dryRun: true });
        (0, assertions_js_1.assertSame)([redriven, skipped], [['2'], []]);
        const reasons = async (uncertain) => (await store.deadLetters.summary({ uncertain })).map(({ reason }) => reason);
        (0, assertions_js_1.assertSame)([await reasons(true), await reasons(false)], [['OUTCOME_UNKNOWN'], ['KEY_CONFLICT']]);
    });
    test('a job that fails again at the same place keeps its stack', async ({ consumer, store }) => {
        const stack = 'Error\n    at send';
        for (const message of ['request 1', 'request 2']) {
            await store.deadLetters.redrive({}, { to: (0, handlers_js_1.sendingBy)(() => { }) });
            await consumer((0, handlers_js_1.throwing)(errorWith({ message, stack })), ONE_ATTEMPT).process((0, handlers_js_1.digest)());
            (0, assertions_js_1.assertHas)(await store.deadLetters.show('1', { body: true }), {
                errorMessage: message,
                stack,
            });
        }
    });
    test('discarding or erasing a letter removes its stack', async (setup) => {
        const { consumer, store, recordsHolding } = setup;
        for (const job of ['j1', 'j2']) {
            const error = Object.assign(new errors_js_1.TerminalError('GONE'), { stack: `frames of ${job}\0` });
            await consumer((0, handlers_js_1.throwing)(error)).process((0, handlers_js_1.digest)(job));
        }
        strict_1.default.ok(!JSON.stringify(await store.subjectHistory('c1')).includes('frames'));
        await store.deadLetters.discard({ ids: ['1'] });
        (0, assertions_js_1.assertSame)(await recordsHolding('frames of j1'), []);
        strict_1.default.equal((await recordsHolding('frames of j2')).length, 1);
        await store.erase('c1');
        (0, assertions_js_1.assertSame)(await recordsHolding('frames of'), []);
    });
}
