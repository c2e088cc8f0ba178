"use strict";
var __importDefault = (this && this.__importDefault) || function (mod) {
    return (mod && mod.__esModule) ? mod : { "default": mod };
};
Object.defineProperty(exports, "__esModule", { value: true });
exports.payloads = payloads;
const strict_1 = __importDefault(require("node:assert/strict"));
const node_crypto_1 = require("node:crypto");
const assertions_js_1 = require("./assertions.js");
const handlers_js_1 = require("./handlers.js");
const week = { key: 'c1/week 10', subject: 'c1', data: { b: ['界\0'], a: 1 }, ttlMs: handlers_js_1.DAY_MS };
function payloads(test) {
    test('a payload comes back equal, under its content hash and expiry', async ({ store }) => {
        const { payloads } = store;
        const { ref, contentHash, expiresAt } = await payloads.put(week);
        (0, assertions_js_1.assertSame)(await payloads.get(ref, { subject: 'c1' }), week.data);
        const canonical = String.raw `{"a":1,"b":["界\u0000"]}`;
        strict_1.default.equal(contentHash, (0, node_crypto_1.createHash)('sha256').update(canonical).digest('hex'));
        strict_1.default.equal(Math.round((expiresAt.getTime() - Date.now()) / handlers_js_1.DAY_MS), 1);
    });
    test('the same key gives the same ref, and its first data stands until it expires', async ({ store, age, }) => {
        const first = await store.payloads.put(week);
        (0, assertions_js_1.assertSame)(await store.payloads.put({ ...week, data: 2 }), first);
        await strict_1.default.rejects(store.payloads.put({ ...week, subject: 'c2' }), /another subject's/);
        await age(handlers_js_1.DAY_MS);
        strict_1.default.equal((await store.payloads.put({ ...week, data: 2 })).ref, first.ref);
        strict_1.default.equal(await store.payloads.get(first.ref, { subject: 'c1' }), 2);
    });
    test('a repeated put does not bring an erased payload back', async ({ store }) => {
        await store.payloads.put(week);
        await store.erase('c1');
        const { ref, contentHash } = await store.payloads.put(week);
        strict_1.default.equal(contentHash, undefined);
        await strict_1.default.rejects(store.payloads.get(ref, { subject: 'c1' }), { reason: 'PAYLOAD_ERASED' });
    });
    const faults = {
        PAYLOAD_MISSING: ({ age, store }) => age(handlers_js_1.DAY_MS).then(() => store.prune()),
        PAYLOAD_EXPIRED: ({ age }) => age(handlers_js_1.DAY_MS),
        PAYLOAD_ERASED: ({ store }) => store.erase('c1'),
        PAYLOAD_WRONG_SUBJECT: ({ age, store }) => age(handlers_js_1.DAY_MS).then(() => store.payloads.put({ ...week, subject: 'c2' })),
    };
    for (const [reason, befall] of Object.entries(faults)) {
        test(`${reason} is a dead letter at once`, async (setup) => {
            const { payloads } = setup.store;
            const { ref } = await payloads.put(week);
            await befall(setup);
            const handler = (job) => payloads.get(job.digest_ref, { subject: job.customer_id });
            const outcome = await setup.consumer(handler).process((0, handlers_js_1.digest)('j1', { digest_ref: ref }));
            (0, assertions_js_1.assertHas)(outcome, { status: 'dead-lettered', reason });
        });
    }
    test('what is no ref is missing, and what is no payload is refused', async ({ store }) => {
        const { payloads } = store;
        await strict_1.default.rejects(payloads.get('s3://bucket/key', { subject: 'c1' }), {
            reason: 'PAYLOAD_MISSING',
        });
        const mistakes = [
            [{ key: '' }, /key must/],
            [{ subject: undefined }, /subject must/],
            [{ ttlMs: undefined }, /ttlMs must/],
            [{ data: { at: new Date() } }, { code: 'UNSUPPORTED_VALUE' }],
            [{ data: 'x'.repeat(16 * 2 ** 20) }, { code: 'MESSAGE_TOO_LARGE' }],
        ];
        for (const [mistake, error] of mistakes) {
            await strict_1.default.rejects(payloads.put({ ...week, ...mistake }), error);
        }
    });
    test('an owner that is passed wrongly is refused, and no data comes back', async ({ store }) => {
        const { payloads } = store;
        const { ref } = await payloads.put(week);
        for (const options of [
            undefined,
            {},
            { subject: undefined },
            'c2',
            42,
            { owner: 'c2' },
            ['c2'],
            () => 'c2',
            { subject: () => 'c2' },
        ]) {
            await strict_1.default.rejects(payloads.get(ref, (0, assertions_js_1.mistaken)(options)), TypeError);
        }
    });
}
