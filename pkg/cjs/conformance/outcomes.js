"use strict";
var __importDefault = (this && this.__importDefault) || function (mod) {
    return (mod && mod.__esModule) ? mod : { "default": mod };
};
Object.defineProperty(exports, "__esModule", { value: true });
exports.outcomes = outcomes;
const strict_1 = __importDefault(require("node:assert/strict"));
const node_crypto_1 = require("node:crypto");
const index_js_1 = require("../index.js");
const assertions_js_1 = require("./assertions.js");
const handlers_js_1 = require("./handlers.js");
const REFUSED = [
    ['MALFORMED_JSON', '{"n":"x'],
    ['EMPTY_MESSAGE', ''],
    ['INVALID_UTF8', Buffer.from([0x22, 0xff, 0x00, 0x22])],
    ['DUPLICATE_KEY', '{"a":1,"a":2}'],
    ['UNSAFE_NUMBER', (0, handlers_js_1.digest)().replace('}', ',"id":9007199254740993}')],
    ['TOO_DEEP', '['.repeat(65) + ']'.repeat(65)],
    ['UNSUPPORTED_VERSION', (0, handlers_js_1.digest)('j1', { schema_version: 2 })],
    ['SCHEMA_VIOLATION', (0, handlers_js_1.digest)('j1', { digest_ref: 7 })],
    ['SCHEMA_VIOLATION', (0, handlers_js_1.digest)('j1', { 'a\0b': 1, job_id: { nested: '\0' } })],
    ['SCHEMA_VIOLATION', JSON.stringify((0, handlers_js_1.digest)())],
    ['SCHEMA_VIOLATION', 'null'],
    ['INVALID_UTF8', (0, handlers_js_1.digest)('\ud83d')],
    ['MESSAGE_TOO_LARGE', (0, handlers_js_1.digest)('j1', { t: '界'.repeat(90_000) })],
];
function outcomes(test) {
    test('a job runs once, and a duplicate gets its result', async ({ consumer }) => {
        const handler = (0, handlers_js_1.spy)((job, { attempt, version }) => ({
            to: job.job_id,
            attempt,
            version,
        }));
        const result = { to: 'j1', attempt: 1, version: 1 };
        (0, assertions_js_1.assertSame)(await consumer(handler).process((0, handlers_js_1.digest)()), { status: 'completed', result });
        (0, assertions_js_1.assertSame)(await consumer(handler).process((0, handlers_js_1.digest)()), { status: 'duplicate', result });
        strict_1.default.equal(handler.calls.length, 1);
    });
    test('key order, white space, escapes and a BOM do not change a job', async ({ consumer }) => {
        const worker = consumer();
        await worker.process((0, handlers_js_1.digest)());
        const respelled = '\ufeff{ "digest_ref": "r1", "customer_id": "\\u00631",\r\n"job_id": "j1", "schema_version": 1 }';
        const bytes = new TextEncoder().encode(respelled);
        for (const body of [respelled, bytes, bytes.buffer]) {
            (0, assertions_js_1.assertSame)(await worker.process(body), { status: 'duplicate', result: 'done' });
        }
    });
    test("a job's key is the SHA-256 of the canonical name and key values", async ({ consumer, audit, }) => {
        await consumer().process((0, handlers_js_1.digest)());
        const expected = (0, node_crypto_1.createHash)('sha256').update('["mailer","c1","j1"]').digest('hex');
        strict_1.default.equal(audit[0].jobKey, expected);
    });
    test('any valid key fits, and keys that only look alike stay apart', async ({ consumer, history, }) => {
        const keys = [
            ['a\0b', 'c1'],
            ['x'.repeat(200_000), 'c1'],
            [`${'x'.repeat(255)}😀`, 'c1'],
            ["'); drop table jobs; -- $key", 'c1'],
            ['a:b', 'c'],
            ['a', 'b:c'],
        ];
        for (const [job, customer_id] of keys) {
            const body = (0, handlers_js_1.digest)(job, { customer_id });
            const outcome = await consumer(() => 'a\0b').process(body, { messageId: job });
            (0, assertions_js_1.assertSame)(outcome, { status: 'completed', result: 'a\0b' });
            (0, assertions_js_1.assertHas)(await consumer().process(body), { status: 'duplicate', result: 'a\0b' });
            strict_1.default.equal((await history(job, customer_id)).identifiers.job_id, [...job].slice(0, 256).join(''));
        }
    });
    test('a known key under another type is a conflict, and no type matches any', async ({ consumer, }) => {
        const deliver = (job, type) => consumer().process((0, handlers_js_1.digest)(job), { type });
        for (const type of ['charge', 'a\0b\ud800']) {
            (0, assertions_js_1.assertHas)(await deliver(JSON.stringify(type), type), { status: 'completed' });
            (0, assertions_js_1.assertHas)(await deliver(JSON.stringify(type), 'refund'), { reason: 'KEY_CONFLICT' });
            (0, assertions_js_1.assertHas)(await deliver(JSON.stringify(type), type), { status: 'duplicate' });
            (0, assertions_js_1.assertHas)(await deliver(JSON.stringify(type)), { status: 'duplicate' });
        }
        await deliver('untyped');
        (0, assertions_js_1.assertHas)(await deliver('untyped', 'refund'), { status: 'duplicate' });
    });
    test("a consumer's name scopes its records", async ({ consumer }) => {
        await consumer().process((0, handlers_js_1.digest)());
        (0, assertions_js_1.assertHas)(await consumer(() => 1, { name: 'other' }).process((0, handlers_js_1.digest)()), { result: 1 });
    });
    test('a refused message is one dead letter with its bytes, and the next job runs', async ({ consumer, store, }) => {
        const handler = (0, handlers_js_1.spy)();
        const worker = consumer(handler);
        for (const [reason, body] of REFUSED) {
            const outcome = await worker.process(body);
            (0, assertions_js_1.assertHas)(outcome, { status: 'dead-lettered', reason });
            (0, assertions_js_1.assertSame)(await worker.process(body), outcome);
            const letter = await store.deadLetters.show(outcome.deadLetterId, { body: true });
            (0, assertions_js_1.assertHas)(letter, { reason, deliveries: 2, body: Buffer.from(body) });
        }
        strict_1.default.equal((await store.deadLetters.list()).length, REFUSED.length);
        strict_1.default.equal(handler.calls.length, 0);
        (0, assertions_js_1.assertHas)(await worker.process((0, handlers_js_1.digest)()), { status: 'completed' });
    });
    test('a tombstone, and a string with half an emoji, are refused rather than repaired', async ({ consumer, }) => {
        const worker = consumer();
        (0, assertions_js_1.assertHas)(await worker.process(null), { reason: 'EMPTY_MESSAGE' });
        (0, assertions_js_1.assertHas)(await worker.process(undefined), { reason: 'EMPTY_MESSAGE' });
        const cut = (0, handlers_js_1.digest)('界j1').replace('j1', 'ok😀'.slice(0, 3));
        (0, assertions_js_1.assertHas)(await worker.process(cut), { reason: 'INVALID_UTF8' });
    });
    test('of a huge body, 16 MiB and the true size are kept', async ({ consumer, store }) => {
        const huge = Buffer.alloc(16 * 2 ** 20 + 5, 'x');
        const { deadLetterId: id } = await consumer().process(huge);
        const letter = await store.deadLetters.show(id, { body: true });
        (0, assertions_js_1.assertSame)([letter?.bytes, letter?.body?.length], [huge.length, 16 * 2 ** 20]);
        (0, assertions_js_1.assertSame)(await store.deadLetters.redrive({ ids: [id] }, { dryRun: true }), {
            redriven: [],
            skipped: [{ id, reason: 'BODY_TRUNCATED' }],
        });
    });
    test('a caller may reuse its buffer while the message is processed', async ({ consumer, store, }) => {
        const buffer = Buffer.from('{oops');
        const pending = consumer().process(buffer);
        buffer.fill(0);
        const letter = await store.deadLetters.show((await pending).deadLetterId, { body: true });
        strict_1.default.equal(letter?.body?.toString(), '{oops');
    });
    test('other content under a known key is a conflict, and leaves the record alone', async ({ consumer, history, gate, }) => {
        const other = (0, handlers_js_1.digest)('j1', { digest_ref: 'r2' });
        const held = gate();
        const first = consumer(held.pass).process((0, handlers_js_1.digest)());
        await held.reached;
        const conflict = await consumer().process(other);
        (0, assertions_js_1.assertHas)(conflict, { status: 'dead-lettered', reason: 'KEY_CONFLICT' });
        held.open('first');
        (0, assertions_js_1.assertHas)(await first, { status: 'completed' });
        (0, assertions_js_1.assertSame)(await consumer().process(other), conflict);
        (0, assertions_js_1.assertHas)(await history(), { state: 'completed', attempts: 1 });
        const lenient = consumer(undefined, { onConflict: 'duplicate' });
        (0, assertions_js_1.assertSame)(await lenient.process(other), { status: 'duplicate', result: 'first' });
    });
    test('the same key in another version is the same job', async ({ consumer }) => {
        const contract = index_js_1.weeklyDigest.with({
            versions: { 2: { type: 'object', required: ['customer_id', 'job_id'] } },
        });
        const worker = consumer(undefined, { contract });
        await worker.process((0, handlers_js_1.digest)());
        const again = (0, handlers_js_1.digest)('j1', { schema_version: 2, locale: 'de' });
        (0, assertions_js_1.assertHas)(await worker.process(again), { status: 'duplicate' });
    });
    test('a contract may have no versions, no subject, and a numeric key', async ({ consumer }) => {
        const schema = { type: 'object', required: ['id'] };
        const contract = (0, index_js_1.defineContract)({ name: 'tick', schema, idempotencyKey: ['id'] });
        const worker = consumer((_, ctx) => typeof ctx.version, { contract });
        (0, assertions_js_1.assertHas)(await worker.process('{"id":1}'), { status: 'completed', result: 'undefined' });
        (0, assertions_js_1.assertHas)(await worker.process('{"id":1.0}'), { status: 'duplicate' });
        (0, assertions_js_1.assertHas)(await worker.process('{"id":"1"}'), { status: 'completed' });
        (0, assertions_js_1.assertHas)(await worker.process('{"id":1,"x":1}'), { reason: 'KEY_CONFLICT' });
    });
    test('a reminder is known by its event', async ({ consumer, audit }) => {
        const worker = consumer(undefined, { contract: index_js_1.userReminder });
        const reminder = { reminder_id: 'r', user_id: 'u', template_id: 't', event_id: 'e' };
        await worker.process(JSON.stringify(reminder));
        (0, assertions_js_1.assertHas)(await worker.process(JSON.stringify(reminder)), { status: 'duplicate' });
        (0, assertions_js_1.assertHas)(audit[0], { version: 1, identifiers: { event_id: 'e', reminder_id: 'r' } });
    });
    test('null, false and undefined are results like any other', async ({ consumer }) => {
        for (const result of [null, false, 0, '', undefined]) {
            const worker = consumer(() => result);
            await worker.process((0, handlers_js_1.digest)(`job ${result}`));
            const again = await worker.process((0, handlers_js_1.digest)(`job ${result}`));
            (0, assertions_js_1.assertSame)(again, { status: 'duplicate', result });
        }
    });
    test('a result that cannot be stored never reruns the work', async ({ consumer, history, hearWarnings, }) => {
        const warnings = hearWarnings();
        const getter = Object.defineProperty({}, 'x', { enumerable: true, get: strict_1.default.fail });
        for (const [i, result] of [() => { }, getter, 'x'.repeat(17 * 2 ** 20)].entries()) {
            const worker = consumer(() => result);
            strict_1.default.equal((await worker.process((0, handlers_js_1.digest)(`j${i}`))).result, result);
            (0, assertions_js_1.assertHas)(await worker.process((0, handlers_js_1.digest)(`j${i}`)), { status: 'duplicate', result: undefined });
            (0, assertions_js_1.assertHas)(await history(`j${i}`), { state: 'completed', reason: 'RESULT_NOT_STORED' });
        }
        strict_1.default.equal(warnings[0].code, 'RESULT_NOT_STORED');
    });
    test('a parsed object as the body is the fault of the caller, and loses no message', async ({ consumer, store, hearWarnings, }) => {
        const warnings = hearWarnings();
        const outcome = await consumer().process(JSON.parse((0, handlers_js_1.digest)()));
        (0, assertions_js_1.assertHas)(outcome, { status: 'deferred', reason: 'WRONG_CALL' });
        strict_1.default.match(warnings[0].text, /bytes or a string.*processValue/);
        (0, assertions_js_1.assertSame)(await store.deadLetters.list(), []);
    });
    test('a result that JSON cannot hold comes back equal', async ({ consumer }) => {
        const results = [
            { id: 'm1', at: new Date(1_700_000_000_123), rows: [['Date', 7n], undefined] },
            new Map([[new Date(0), new Set([Buffer.from('é'), new Uint8Array([1])])]]),
            { $: 'Date', value: [{ $: 1 }], at: new Date(0) },
            [Number.NaN, Number.NEGATIVE_INFINITY, 2 ** 60, 1.5],
            JSON.parse('{"__proto__":1}', (key, value) => (key ? new Date(value) : value)),
        ];
        for (const [i, result] of results.entries()) {
            const worker = consumer(() => result);
            await worker.process((0, handlers_js_1.digest)(`j${i}`));
            (0, assertions_js_1.assertSame)(await worker.process((0, handlers_js_1.digest)(`j${i}`)), { status: 'duplicate', result });
        }
    });
    test("under one name, another contract's job with the same key is never a duplicate", async ({ consumer, store, makeDue, }) => {
        const named = (name, version = 1) => (0, index_js_1.defineContract)({
            name,
            versions: { [version]: { type: 'object', required: ['job_id'] } },
            idempotencyKey: ['job_id'],
        });
        await consumer(undefined, { contract: named('send') }).process((0, handlers_js_1.digest)());
        const copies = [
            [{ contract: named('void') }, (0, handlers_js_1.digest)()],
            [{ contract: named('void', 2) }, (0, handlers_js_1.digest)('j1', { schema_version: 2 })],
            [{ contract: named('void'), onConflict: 'duplicate' }, (0, handlers_js_1.digest)('j1', { more: 1 })],
        ];
        for (const [options, body] of copies) {
            const { reason, deadLetterId } = await consumer(handlers_js_1.unreachable, options).process(body);
            strict_1.default.equal(reason, 'KEY_CONFLICT');
            strict_1.default.match((await store.deadLetters.show(deadLetterId))?.hint ?? '', /contract 'send' has this key/);
        }
        // A contract that is renamed in a deploy still finishes its jobs.
        await consumer(handlers_js_1.unreachable, { contract: named('send') }).process((0, handlers_js_1.digest)('j2'));
        await makeDue();
        const renamed = consumer(undefined, { contract: named('mail') });
        (0, assertions_js_1.assertHas)(await renamed.process((0, handlers_js_1.digest)('j2')), { status: 'completed' });
        const halfDone = (_, ctx) => ctx.once('call', () => 1, { ifUncertain: 'review' }).then(handlers_js_1.unreachable);
        await consumer(halfDone, { contract: named('send') }).process((0, handlers_js_1.digest)('j3'));
        await makeDue();
        (0, assertions_js_1.assertHas)(await renamed.process((0, handlers_js_1.digest)('j3')), { reason: 'KEY_CONFLICT' });
    });
    test('copies with and without the default version, or another trace id, are one job', async ({ consumer, }) => {
        const contract = (0, index_js_1.defineContract)({
            name: 'order',
            versions: {
                1: {
                    type: 'object',
                    required: ['order'],
                    properties: { order: { type: 'object', required: ['id'] } },
                },
            },
            defaultVersion: 1,
            idempotencyKey: ['/order/id'],
            conflictIgnores: ['/meta/trace'],
        });
        const worker = consumer(undefined, { contract });
        const deliver = async (id, fields) => {
            const { status, reason } = await worker.processValue({ order: { id }, meta: {}, ...fields });
            return reason ?? status;
        };
        const spellings = [
            {},
            { schema_version: 1 },
            { meta: { trace: 'a' } },
            { schema_version: 1, meta: { trace: 'b' } },
        ];
        for (const [id, first] of spellings.entries()) {
            strict_1.default.equal(await deliver(id, first), 'completed');
            for (const copy of spellings)
                strict_1.default.equal(await deliver(id, copy), 'duplicate');
            strict_1.default.equal(await deliver(id, { meta: { other: 1 } }), 'KEY_CONFLICT');
        }
    });
}
