"use strict";
var __importDefault = (this && this.__importDefault) || function (mod) {
    return (mod && mod.__esModule) ? mod : { "default": mod };
};
Object.defineProperty(exports, "__esModule", { value: true });
exports.redrive = redrive;
const strict_1 = __importDefault(require("node:assert/strict"));
const node_fs_1 = require("node:fs");
const node_os_1 = require("node:os");
const node_path_1 = require("node:path");
const errors_js_1 = require("../errors.js");
const index_js_1 = require("../index.js");
const transport_js_1 = require("../transport/transport.js");
const assertions_js_1 = require("./assertions.js");
const handlers_js_1 = require("./handlers.js");
const gone = (0, handlers_js_1.throwing)(new errors_js_1.TerminalError('GONE'));
/** A transport whose consumer is done with a message before its sender hears the confirmation. */
function straightTo(worker) {
    const outcomes = [];
    return { outcomes, ...(0, handlers_js_1.sendingBy)(async ({ body }) => outcomes.push(await worker.process(body))) };
}
const busy = (0, handlers_js_1.throwing)(new transport_js_1.TransportError('BROKER_RATE_LIMITED', 'come back tomorrow', { retryAfterMs: handlers_js_1.DAY_MS }));
const stateOf = async (store, id = '1') => (await store.deadLetters.show(id))?.state;
function redrive(test) {
    test('a version that came before its consumer is redriven after the deploy', async ({ consumer, store, history, }) => {
        await consumer().process((0, handlers_js_1.digest)('j1', { schema_version: 2 }));
        await consumer().process('{');
        const versions = { 2: { type: 'object', required: ['customer_id', 'job_id'] } };
        const to = straightTo(consumer((_, c) => c.version, { contract: index_js_1.weeklyDigest.with({ versions }) }));
        const report = await store.deadLetters.redrive({ reason: 'UNSUPPORTED_VERSION' }, { to });
        (0, assertions_js_1.assertSame)(report, { redriven: ['1'], skipped: [] });
        (0, assertions_js_1.assertSame)(to.outcomes, [{ status: 'completed', result: 2 }]);
        (0, assertions_js_1.assertSame)([await stateOf(store), await stateOf(store, '2')], ['redriven', 'open']);
        const events = (await history()).events.map(({ event }) => event);
        (0, assertions_js_1.assertSame)(events, ['dead-lettered', 'claimed', 'completed', 'redriven']);
    });
    test('a redriven job has fresh attempts and age, and keeps its finished steps', async ({ consumer, store, age, }) => {
        const send = (0, handlers_js_1.spy)(() => 'm1');
        const handler = async (_, ctx) => {
            await ctx.once('send', send, handlers_js_1.REVIEW);
            throw new Error();
        };
        await consumer(handler, { retry: { maxAttempts: 1 } }).process((0, handlers_js_1.digest)());
        await age(2 * handlers_js_1.DAY_MS);
        const to = straightTo(consumer(handler, { retry: { maxAttempts: 2 } }));
        await store.deadLetters.redrive({}, { to });
        (0, assertions_js_1.assertSame)([to.outcomes[0].status, send.calls.length], ['retry', 1]);
    });
    test('each send has a fresh deduplication id, and the letter is marked only after it', async ({ consumer, store, }) => {
        const ids = new Set();
        async function send({ deduplicationId }) {
            ids.add(deduplicationId);
            strict_1.default.equal(await stateOf(store), 'open');
        }
        for (const body of ['{', '{']) {
            await consumer().process(body);
            await store.deadLetters.redrive({}, { to: (0, handlers_js_1.sendingBy)(send) });
            strict_1.default.equal(await stateOf(store), 'redriven');
        }
        strict_1.default.equal(ids.size, 2);
    });
    test('a message that fails again at once stays open, and does not feed the redrive', async ({ consumer, store, }) => {
        for (const body of ['{', (0, handlers_js_1.digest)()])
            await consumer(gone).process(body);
        const same = straightTo(consumer(gone));
        await store.deadLetters.redrive({}, { to: same });
        (0, assertions_js_1.assertSame)([await stateOf(store), await stateOf(store, '2')], ['open', 'open']);
        const other = straightTo(consumer((0, handlers_js_1.throwing)(new errors_js_1.TerminalError('OTHER'))));
        await store.deadLetters.redrive({}, { to: other });
        const reasons = (await store.deadLetters.list()).map(({ reason }) => reason);
        (0, assertions_js_1.assertSame)([reasons, other.outcomes.length], [['MALFORMED_JSON', 'OTHER'], 2]);
    });
    test('a dry run changes nothing, and an uncertain step is skipped either way', async ({ consumer, store, history, }) => {
        await consumer(gone).process((0, handlers_js_1.digest)());
        await consumer((_, ctx) => ctx.once('send', handlers_js_1.unreachable, handlers_js_1.REVIEW)).process((0, handlers_js_1.digest)('j2'));
        const skipped = [{ id: '2', reason: 'UNCERTAIN_STEP', detail: 'send' }];
        const [to, before] = [straightTo(consumer()), await history()];
        const redrive = (dryRun) => store.deadLetters.redrive({}, { to, dryRun });
        (0, assertions_js_1.assertSame)(await redrive(true), { redriven: ['1'], skipped });
        (0, assertions_js_1.assertSame)([await history(), to.outcomes], [before, []]);
        (0, assertions_js_1.assertSame)(await redrive(false), { redriven: ['1'], skipped });
        (0, assertions_js_1.assertHas)(await history('j2'), { state: 'dead-lettered' });
    });
    test('a broker that fails or refuses leaves the letter open for another try', async ({ consumer, store, history, }) => {
        await consumer(gone).process((0, handlers_js_1.digest)());
        const through = (send) => store.deadLetters.redrive({}, { to: (0, handlers_js_1.sendingBy)(send) });
        await strict_1.default.rejects(through(busy), /1 could not be sent.*come back tomorrow/);
        const { skipped } = await through((0, handlers_js_1.throwing)(new transport_js_1.TransportError('BROKER_REJECTED', 'no route')));
        (0, assertions_js_1.assertSame)(skipped, [{ id: '1', reason: 'REFUSED_BY_BROKER', detail: 'no route' }]);
        strict_1.default.equal(await stateOf(store), 'open');
        await through(straightTo(consumer()).send);
        (0, assertions_js_1.assertHas)(await history(), { state: 'completed' });
    });
    test('a letter that is discarded after a failed redrive closes its job again', async ({ consumer, store, history, }) => {
        await consumer(gone).process((0, handlers_js_1.digest)());
        await strict_1.default.rejects(store.deadLetters.redrive({}, { to: (0, handlers_js_1.sendingBy)(busy) }));
        await store.deadLetters.discard({ ids: ['1'] });
        (0, assertions_js_1.assertHas)(await history(), { state: 'dead-lettered', reason: 'GONE' });
    });
    test("two consumers' letters are not sent to one queue", async ({ consumer, store }) => {
        for (const name of ['a', 'b'])
            await consumer(gone, { name }).process((0, handlers_js_1.digest)());
        const to = (0, handlers_js_1.sendingBy)(handlers_js_1.unreachable);
        await strict_1.default.rejects(store.deadLetters.redrive({}, { to }), /name one consumer.*a, b/);
        for (const options of [undefined, { to: null }, { to: 'file.jsonl' }]) {
            await strict_1.default.rejects(store.deadLetters.redrive({}, (0, assertions_js_1.mistaken)(options)), /to must be a transport/);
        }
    });
    test('JSON Lines hold every byte of more than a page of letters', async ({ consumer, store, after, }) => {
        const folder = (0, node_fs_1.mkdtempSync)((0, node_path_1.join)((0, node_os_1.tmpdir)(), 'queue-contract-redrive-'));
        after(() => (0, node_fs_1.rmSync)(folder, { recursive: true }));
        const texts = ['', '\ufeff{\n\0', ...Array.from({ length: 120 }, (_, i) => `{${i}`)];
        const bodies = [[0xff, 0x0a], ...texts].map((body) => Buffer.from(body));
        for (const body of bodies)
            await consumer().process(body);
        const jsonLines = (0, node_path_1.join)(folder, 'letters.jsonl');
        await store.deadLetters.redrive({}, { to: { jsonLines } });
        const lines = (0, node_fs_1.readFileSync)(jsonLines, 'utf8')
            .trimEnd()
            .split('\n')
            .map((line) => JSON.parse(line));
        const bytesOf = (line) => Buffer.from(line.body ?? Buffer.from(line.bodyBase64, 'base64'));
        (0, assertions_js_1.assertSame)(lines.map(bytesOf), bodies);
        (0, assertions_js_1.assertSame)([(0, node_fs_1.statSync)(jsonLines).mode & 0o777, await store.deadLetters.list()], [0o600, []]);
    });
    test("a redriven message has its type, its key and its broker's options", async ({ consumer, store, }) => {
        const redriveOptions = { bullmq: { priority: 3 } };
        const ticks = ['tick 1', 'tick 2'].map((occurrence) => ({
            type: 'mail',
            occurrence,
            redriveOptions,
        }));
        for (const delivery of [...ticks, { type: 'sms', occurrence: 'tick 3' }]) {
            await consumer(gone).process((0, handlers_js_1.digest)(), delivery);
        }
        const letters = await store.deadLetters.list();
        (0, assertions_js_1.assertSame)(letters.map(({ type }) => type), ['mail', 'mail', 'sms']);
        const sent = [];
        await store.deadLetters.redrive({}, { to: (0, handlers_js_1.sendingBy)((message) => sent.push(message)) });
        (0, assertions_js_1.assertHas)(sent[0], { type: 'mail', redriveOptions });
        for (const { body, type, jobKey } of sent) {
            (0, assertions_js_1.assertHas)(await consumer().process(body, { type, jobKey }), { status: 'completed' });
        }
        for (const { jobKey = '' } of letters)
            (0, assertions_js_1.assertHas)(await store.history({ jobKey }), { state: 'completed' });
        (0, assertions_js_1.assertHas)(await consumer().process((0, handlers_js_1.digest)(), ticks[0]), { status: 'duplicate' });
        // Another consumer of the same queue has jobs of its own.
        const other = consumer(undefined, { name: 'other' });
        (0, assertions_js_1.assertHas)(await other.process((0, handlers_js_1.digest)(), { jobKey: sent[0].jobKey }), { status: 'completed' });
    });
}
