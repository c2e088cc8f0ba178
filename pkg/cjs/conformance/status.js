"use strict";
var __importDefault = (this && this.__importDefault) || function (mod) {
    return (mod && mod.__esModule) ? mod : { "default": mod };
};
Object.defineProperty(exports, "__esModule", { value: true });
exports.status = status;
const strict_1 = __importDefault(require("node:assert/strict"));
const types_1 = require("node:util/types");
const errors_js_1 = require("../errors.js");
const index_js_1 = require("../index.js");
const assertions_js_1 = require("./assertions.js");
const handlers_js_1 = require("./handlers.js");
function status(test) {
    test("a job's history has its ids, version, size, each attempt and its end", async ({ consumer, store, history, makeDue, audit, }) => {
        let key;
        const worker = consumer(async (_, ctx) => {
            key = await ctx.once('send', (given) => given, handlers_js_1.REVIEW);
            throw ctx.attempt === 1 ? new Error() : new errors_js_1.TerminalError('GONE');
        });
        await worker.process((0, handlers_js_1.digest)());
        await worker.process((0, handlers_js_1.digest)());
        await makeDue();
        const { deadLetterId } = await worker.process((0, handlers_js_1.digest)());
        const job = await history();
        (0, assertions_js_1.assertHas)(job, {
            identifiers: { customer_id: 'c1', job_id: 'j1' },
            state: 'dead-lettered',
            reason: 'GONE',
            version: 1,
            attempts: 2,
            deadLetterId,
        });
        (0, assertions_js_1.assertSame)(job.events.map(({ event, attempt, reason }) => [event, attempt, reason]), [
            ['claimed', 1, undefined],
            ['retry', 1, undefined],
            ['deferred', undefined, 'NOT_DUE'],
            ['claimed', 2, undefined],
            ['dead-lettered', 2, 'GONE'],
        ]);
        strict_1.default.ok(job.events.every(({ at, bytes }) => (0, types_1.isDate)(at) && bytes === (0, handlers_js_1.digest)().length));
        (0, assertions_js_1.assertHas)(job.steps[0], { name: 'send', state: 'done', key });
        strict_1.default.ok(Number(job.steps[0].startedAt) <= Number(job.steps[0].finishedAt));
        (0, assertions_js_1.assertSame)(await store.history({ jobKey: audit[0].jobKey ?? '' }), job);
        (0, assertions_js_1.assertSame)(await store.subjectHistory('c1'), [job]);
        strict_1.default.equal(await history('unknown'), undefined);
    });
    test('a message that was refused has a history too, if its key can be read', async ({ consumer, history, }) => {
        await consumer().process((0, handlers_js_1.digest)('j1', { digest_ref: null }));
        const job = await history();
        (0, assertions_js_1.assertHas)(job, { state: 'dead-lettered', reason: 'SCHEMA_VIOLATION', attempts: 0 });
        (0, assertions_js_1.assertSame)(job.events[0].paths, ['/digest_ref']);
    });
    test('status counts by state, and names the jobs that nothing came back for', async ({ consumer, store, age, gate, }) => {
        (0, assertions_js_1.assertSame)(await store.status(), []);
        await consumer().process((0, handlers_js_1.digest)('done'));
        await consumer((0, handlers_js_1.throwing)(new errors_js_1.TerminalError('GONE'))).process((0, handlers_js_1.digest)('failed'));
        await consumer((0, handlers_js_1.throwing)(new Error())).process((0, handlers_js_1.digest)('dropped'));
        await consumer(undefined, { name: 'other' }).process('{');
        await age(handlers_js_1.DAY_MS);
        await consumer((0, handlers_js_1.throwing)(new Error())).process((0, handlers_js_1.digest)('backing off'));
        const held = gate();
        const running = consumer(held.pass).process((0, handlers_js_1.digest)('running'));
        await held.reached;
        const [mailer, other] = await store.status();
        (0, assertions_js_1.assertHas)(mailer, {
            jobs: { running: 1, waiting: 2, completed: 1, 'dead-lettered': 1, erased: 0 },
            openDeadLetters: 1,
            overdue: 1,
        });
        (0, assertions_js_1.assertSame)(mailer.oldestOverdue.map((job) => job.identifiers.job_id), ['dropped']);
        (0, assertions_js_1.assertHas)(other, { consumer: 'other', openDeadLetters: 1, versions: [] });
        const lenient = await store.status({ consumer: 'mailer', overdueAfterMs: 2 * handlers_js_1.DAY_MS });
        (0, assertions_js_1.assertSame)(lenient.map(({ overdue }) => overdue), [0]);
        const brief = (await store.status()).map(({ jobs: { running, waiting }, versions, ...rest }) => ({ ...rest, running, waiting }));
        (0, assertions_js_1.assertSame)(await store.health(), brief);
        held.open();
        await running;
    });
    test('health names a consumer whose jobs have all ended', async ({ consumer, store }) => {
        (0, assertions_js_1.assertSame)(await store.health(), []);
        for (const name of ['b', 'a'])
            await consumer(undefined, { name }).process((0, handlers_js_1.digest)());
        const idle = { running: 0, waiting: 0, overdue: 0, oldestOverdue: [], openDeadLetters: 0 };
        const [a, b] = ['a', 'b'].map((name) => ({ consumer: name, ...idle }));
        (0, assertions_js_1.assertSame)(await store.health(), [a, b]);
        (0, assertions_js_1.assertSame)(await store.health({ consumer: 'b' }), [b]);
    });
    test('outcomes are counted in the step that they fell in', async ({ consumer, store, age, now, }) => {
        await consumer().process((0, handlers_js_1.digest)('too old'));
        await age(10 * handlers_js_1.DAY_MS);
        for (const job of ['j1', 'j1', 'j2'])
            await consumer().process((0, handlers_js_1.digest)(job));
        await age(2 * handlers_js_1.DAY_MS);
        for (const job of ['j3', 'j3'])
            await consumer((0, handlers_js_1.throwing)(new Error())).process((0, handlers_js_1.digest)(job));
        await consumer(undefined, { name: 'other' }).process('{');
        await store.deadLetters.discard({ ids: ['1'] });
        const time = await now();
        const span = {
            since: new Date(time - 4 * handlers_js_1.DAY_MS),
            until: new Date(time + handlers_js_1.DAY_MS),
            stepMs: handlers_js_1.DAY_MS,
        };
        const steps = await store.outcomes(span);
        strict_1.default.equal(steps.length, 6);
        // Midnight may have passed between two deliveries, so the steps are added up in two parts.
        const yesterday = time - handlers_js_1.DAY_MS - ((time - handlers_js_1.DAY_MS) % handlers_js_1.DAY_MS);
        const sums = (counts) => ['completed', 'duplicate', 'retry', 'deferred', 'deadLettered'].map((name) => counts.reduce((sum, step) => sum + step[name], 0));
        (0, assertions_js_1.assertSame)(sums(steps.filter(({ at }) => at.getTime() < yesterday)), [2, 1, 0, 0, 0]);
        (0, assertions_js_1.assertSame)(sums(steps.filter(({ at }) => at.getTime() >= yesterday)), [0, 0, 1, 1, 1]);
        (0, assertions_js_1.assertSame)(sums(await store.outcomes({ ...span, consumer: 'other' })), [0, 0, 0, 0, 1]);
        const earlier = { ...span, until: new Date(time - 2 * handlers_js_1.DAY_MS) };
        (0, assertions_js_1.assertSame)(sums(await store.outcomes(earlier)), [2, 1, 0, 0, 0]);
    });
    test("a limit keeps a subject's newest jobs", async ({ consumer, store, age }) => {
        for (const body of [(0, handlers_js_1.digest)('j1'), (0, handlers_js_1.digest)('j2', { digest_ref: 1 }), (0, handlers_js_1.digest)('j3')]) {
            await consumer().process(body);
            await age(1000);
        }
        // Neither a later letter of an old job, nor one with no key, takes a place.
        for (const body of [(0, handlers_js_1.digest)('j1', { digest_ref: 1 }), (0, handlers_js_1.digest)('j4', { job_id: undefined })]) {
            await consumer().process(body);
        }
        const jobs = await store.subjectHistory('c1', { limit: 2 });
        (0, assertions_js_1.assertSame)(jobs.map(({ identifiers }) => identifiers.job_id), ['j2', 'j3']);
    });
    test('status tells when each version was last seen, refused ones included', async ({ consumer, store, age, now, }) => {
        const versions = { 2: { type: 'object', required: ['customer_id', 'job_id'] } };
        const worker = consumer(undefined, { contract: index_js_1.weeklyDigest.with({ versions }) });
        const daysAgo = async () => {
            const time = await now();
            return (await store.status())[0].versions.map(({ version, lastSeenAt }) => [
                version,
                Math.abs(Math.round((time - lastSeenAt.getTime()) / handlers_js_1.DAY_MS)),
            ]);
        };
        await worker.process((0, handlers_js_1.digest)());
        await age(7 * handlers_js_1.DAY_MS);
        for (const schema_version of [2, 3])
            await worker.process((0, handlers_js_1.digest)('j2', { schema_version }));
        (0, assertions_js_1.assertSame)(await daysAgo(), [
            [1, 7],
            [2, 0],
            [3, 0],
        ]);
        await worker.process((0, handlers_js_1.digest)());
        (0, assertions_js_1.assertSame)((await daysAgo())[0], [1, 0]);
    });
}
