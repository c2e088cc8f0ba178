'use strict';

var boundary = require('../shared/boundary.js');
var assert = require('node:assert/strict');
var basics = require('../shared/basics.js');
var crypto$1 = require('node:crypto');
var node_v8 = require('node:v8');
var store = require('../shared/store.js');
var transport = require('../shared/transport.js');
var consumer$1 = require('../shared/consumer.js');
var promises = require('node:timers/promises');
var node_fs = require('node:fs');
var node_os = require('node:os');
var node_path = require('node:path');
var types = require('node:util/types');

function _interopDefault (e) { return e && e.__esModule ? e : { default: e }; }

var assert__default = /*#__PURE__*/_interopDefault(assert);

/** Jest runs tests in a realm of their own, where a driver's equal objects have other prototypes. */
const inOneRealm = (value) => node_v8.deserialize(node_v8.serialize(value));
const LONGEST_SHOWN = 1000;
/**
 * Replaces each long text or run of bytes by its length and its hash. When two large values differ,
 * `assert` takes minutes to work out the difference that it prints.
 */
function abridged(value) {
    if (typeof value === 'string' || value instanceof Uint8Array) {
        if (value.length <= LONGEST_SHOWN)
            return value;
        const bytes = typeof value === 'string' ? Buffer.from(value, 'utf16le') : value;
        const hash = crypto$1.createHash('sha256').update(bytes).digest('hex');
        return `${value.constructor.name} of length ${value.length}, with SHA-256 ${hash}`;
    }
    if (typeof value !== 'object' || value === null)
        return value;
    const members = Object.entries(value).map(([name, member]) => [name, abridged(member)]);
    return Object.assign(value, Object.fromEntries(members));
}
function assertSame(actual, expected) {
    assert__default.default.deepEqual(abridged(inOneRealm(actual)), abridged(inOneRealm(expected)));
}
/** Asserts the members that `expected` has, and ignores the rest. */
function assertHas(actual, expected) {
    const members = Object.keys(expected).map((name) => [name, Object(actual)[name]]);
    assertSame(Object.fromEntries(members), expected);
}
/** For an argument that the types forbid, and that a JavaScript caller can still pass. */
const mistaken = (value) => value;

const DAY_MS = 86_400_000;
const REVIEW = { ifUncertain: 'review' };
/** A body that the built-in contract `weeklyDigest` takes, unless `fields` spoil it. */
function digest(job_id = 'j1', fields = {}) {
    const command = { schema_version: 1, job_id, customer_id: 'c1', digest_ref: 'r1', ...fields };
    return JSON.stringify(command);
}
function throwing(error) {
    return () => {
        throw error;
    };
}
/** A function that must not be called. It throws. */
function unreachable() {
    throw new Error('This function must not be called.');
}
/** A transport to redrive through. */
function sendingBy(send) {
    return {
        async send(message) {
            await send(message);
            return {};
        },
    };
}
/** Wraps `act`, and records the arguments of each call in `calls`. */
function spy(act) {
    const calls = [];
    function call(...given) {
        calls.push(given);
        return act?.(...given);
    }
    return Object.assign(call, { calls });
}
function createGate() {
    let arrive;
    let open;
    const opened = new Promise((resolve) => {
        open = resolve;
    });
    return {
        reached: new Promise((resolve) => {
            arrive = resolve;
        }),
        pass(seen) {
            arrive(seen);
            return opened;
        },
        open: (result) => open(result),
    };
}

const to$1 = sendingBy(() => { });
const unsure = (...steps) => (_, ctx) => Promise.all(steps.map((step) => ctx.once(step, throwing(new Error()), REVIEW)));
const actionsIn = (events) => events.flatMap(({ event, actor }) => (actor ? `${event} by ${actor}` : []));
function actions(test) {
    test("a job's history says who took each action, even after erasure", async (setup) => {
        const { consumer, store, history } = setup;
        const letters = store.deadLetters;
        await consumer(unsure('send')).process(digest());
        await consumer().process(digest('j2'));
        await letters.resolve('1', { as: 'not-sent', actor: 'ann' });
        await letters.redrive({}, { to: to$1, actor: 'bo' });
        await consumer(unsure('send')).process(digest());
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
        assertSame(actionsIn((await history()).events), expected);
        assertSame(actionsIn(await letters.history('1')), expected);
        assertSame(actionsIn((await history('j2')).events), ['erased by Émile']);
    });
    test('a letter with no job key has a history of its own', async ({ consumer, store }) => {
        const letters = store.deadLetters;
        for (const body of ['{"customer_id":"c1"', '{'])
            await consumer().process(body);
        await letters.redrive({ ids: ['1'] }, { to: to$1, actor: 'ann' });
        await store.erase('c1', { actor: 'bo' });
        await letters.correct('2', {
            body: digest('j1', { customer_id: 'c2' }),
            contract: boundary.weeklyDigest,
            to: to$1,
            actor: 'cy',
        });
        const events = await letters.history('1');
        assertHas(events[0], { event: 'dead-lettered', reason: 'MALFORMED_JSON', deadLetterId: '1' });
        assertSame(actionsIn(events), ['redriven by ann', 'erased by bo']);
        assertSame(actionsIn(await letters.history('2')), ['corrected by cy', 'redriven by cy']);
        assertSame(await letters.history('3'), []);
    });
    test('a filter resolves many, and leaves a letter with several steps', async (setup) => {
        const { consumer, store } = setup;
        const letters = store.deadLetters;
        await consumer(unsure('send')).process(digest('j1'));
        await consumer(unsure('charge')).process(digest('j2'));
        await consumer(unsure('charge', 'send')).process(digest('j3'));
        await consumer(throwing(new basics.TerminalError('GONE'))).process(digest('j4'));
        await consumer(unsure('send'), { name: 'other' }).process(digest('j5'));
        const filter = { consumer: 'mailer' };
        const uncertain = async () => (await letters.list()).map((one) => one.uncertainSteps.length);
        const planned = await letters.resolveAll(filter, { as: 'sent', dryRun: true });
        assertSame(planned.resolved, [
            { id: '1', step: 'send' },
            { id: '2', step: 'charge' },
        ]);
        assertHas(planned.skipped[0], { id: '3', reason: 'SEVERAL_STEPS' });
        assertSame(await uncertain(), [1, 1, 2, 0, 1]);
        await letters.resolveAll(filter, { as: 'sent', step: 'send', result: 'm1' });
        assertSame(await uncertain(), [0, 1, 1, 0, 1]);
        await letters.resolveAll(filter, { as: 'not-sent' });
        assertSame((await letters.redrive(filter, { to: to$1 })).redriven, ['1', '2', '3', '4']);
        const worker = consumer((_, ctx) => Promise.all(['charge', 'send'].map((step) => ctx.once(step, () => 'again', REVIEW))));
        assertHas(await worker.process(digest('j3')), { result: ['again', 'm1'] });
    });
    test('a dry run of erasure gives its counts, and changes nothing', async (setup) => {
        const { consumer, store, recordsHolding } = setup;
        await consumer().process(digest('j1'));
        await consumer(throwing(new basics.TerminalError('GONE'))).process(digest('j2'));
        await consumer().process(digest('j3', { digest_ref: 1 }));
        await consumer().process('["c1"');
        await consumer().process(digest('j4', { customer_id: 'c2', digest_ref: 1 }));
        await store.payloads.put({ key: 'p', subject: 'c1', data: 1, ttlMs: 3_600_000 });
        const before = await recordsHolding('');
        const counts = { jobs: 2, deadLetters: 3, payloads: 1 };
        assertSame(await store.erase('c1', { dryRun: true }), counts);
        assertSame((await recordsHolding('')).sort(), before.sort());
        assertSame(await store.erase('c1'), counts);
        assert__default.default.equal((await store.erase('c1', { dryRun: true })).deadLetters, 0);
    });
}

const refusal = Object.assign(new Error('Try later, ada@example.com'), { status: 503 });
/**
 * Writes a pulse, as a worker does when it starts (1), while it runs (0) and when it stops (-1).
 */
const beat = (worker, change = 0) => worker['~beat'](change);
async function activityIn(store) {
    const [[health], [status]] = [await store.health(), await store.status()];
    assertSame(status.activity, health.activity);
    return health.activity ?? assert__default.default.fail('The health has no activity.');
}
async function deliver(worker, ...jobs) {
    for (const job of jobs)
        await worker.process(digest(job));
    await beat(worker);
}
function activity(test) {
    test('failing attempts show by error before any job has ended, until one completes', async ({ consumer, store, recordsHolding, }) => {
        const worker = consumer(({ job_id }) => job_id === 'good' || throwing(refusal)());
        await deliver(worker, 'j1', 'j2');
        assert__default.default.equal((await activityIn(store)).condition, 'working');
        await deliver(worker, 'j3');
        const { condition, failingSince, failures } = await activityIn(store);
        assert__default.default.equal(condition, 'failing');
        assertHas(failures[0], { count: 3, error: { name: 'Error', httpStatus: 503 } });
        assertSame(failingSince, failures[0].since);
        assertSame(await recordsHolding('ada@example.com'), []);
        await deliver(worker, 'good');
        assertHas(await activityIn(store), { condition: 'working', failingSince: undefined });
    });
    test('one worker that fails does not hide that another completes jobs', async ({ consumer, store, age, }) => {
        await deliver(consumer(throwing(refusal)), 'j1', 'j2', 'j3');
        await age(1_000);
        await deliver(consumer(), 'j4');
        assertHas(await activityIn(store), { condition: 'working', failingSince: undefined });
        assert__default.default.equal((await activityIn(store)).workers.alive, 2);
    });
    test('an open breaker and a rate limit are told apart', async ({ consumer, store }) => {
        const broken = consumer(throwing(refusal));
        for (let n = 0; broken.isReady && n < 100; n++)
            await deliver(broken, `job ${n}`);
        assertHas(await activityIn(store), { condition: 'paused' });
        await beat(broken, 1);
        await beat(broken, -1);
        await deliver(consumer(throwing(new basics.RateLimitedError({ retryAfter: 60 }))), 'j4');
        const { condition, workers } = await activityIn(store);
        assert__default.default.equal(condition, 'rate-limited');
        assertHas(workers, { alive: 1, paused: 0, rateLimited: 1 });
    });
    test('a worker that has stopped or fallen silent is absent', async ({ consumer, store, age }) => {
        const worker = consumer();
        await beat(worker, 1);
        assertHas(await activityIn(store), { condition: 'working' });
        await age(60_000);
        assertHas(await activityIn(store), { condition: 'absent' });
        await beat(worker);
        assertHas(await activityIn(store), { condition: 'working' });
        await beat(worker, -1);
        assertHas(await activityIn(store), { condition: 'absent' });
    });
    test('a consumer that no worker drives is not absent for being idle', async ({ consumer, store, age, }) => {
        await deliver(consumer(), 'j1');
        await age(60_000);
        assertHas(await activityIn(store), { condition: 'working' });
    });
    test('pruning forgets a consumer whose workers are long gone', async ({ consumer, store, age, }) => {
        await beat(consumer(), 1);
        await store.prune();
        assert__default.default.equal((await store.health()).length, 1);
        await age(400 * DAY_MS);
        await store.prune();
        assertSame(await store.health(), []);
    });
}

// Records and changes for the tests that call an adapter directly. They have the shapes that the
// rules give them, because an adapter may rely on those shapes.
const consumer = 'mailer';
const newRevision = () => crypto$1.randomInt(1, 2 ** 31);
function sampleMessage(members = {}) {
    const hashes = { contentHashes: [basics.sha256('content')], subjectHashes: [basics.sha256('c1')] };
    return { contract: 'digest', version: 1, identifiers: {}, ...hashes, ...members };
}
/** A running job, whose key is the hash of `name`. */
function sampleJob(name, members = {}) {
    return {
        ...{ key: basics.sha256(name), revision: newRevision(), consumer, state: 'running' },
        ...{ token: crypto$1.randomUUID(), attempts: 1, deferrals: 0, takeovers: 0 },
        ...{ createdAt: store.NOW, openedAt: store.NOW, updatedAt: store.NOW, dueAt: { afterMs: 30_000 } },
        message: sampleMessage(),
        ...members,
    };
}
/** An open dead letter, whose hash is that of its id. */
function sampleLetter({ id, createdAt }, members = {}) {
    return {
        ...{ id, createdAt, revision: newRevision(), consumer, hash: basics.sha256(id), reason: 'GONE' },
        ...{ state: 'open', deliveries: 1, lastSeenAt: store.NOW, bytes: 4, issues: [] },
        ...{ isUncertain: false, isCorrected: false, isOwnerless: false },
        ...{ subjectHashes: [basics.sha256('c1')], identifiers: {} },
        ...members,
    };
}
function finishedStep(name, result = '1') {
    return { name, openCalls: [], startedAt: store.NOW, finishedAt: store.NOW, result };
}
function sampleEvent(jobKey, event, members = {}) {
    return { consumer, jobKey, event, ...members };
}
function jobUpdate(job, members = {}) {
    return store.revise(job, { ...members, revision: newRevision() });
}
function letterUpdate(letter, members = {}) {
    return { before: letter, after: { ...letter, ...members, revision: newRevision() } };
}
/** The change that adds a dead letter, and that ends its job if one is given. */
function deadLettering(letter, job) {
    const { id: deadLetterId, reason } = letter;
    const jobKey = job?.key ?? letter.jobKey;
    return {
        ...(job && { job: jobUpdate(job, { state: 'dead-lettered', reason, deadLetterId }) }),
        letter: { after: { ...letter, jobKey }, content: { body: Buffer.from('body') } },
        event: sampleEvent(jobKey, 'dead-lettered', { deadLetterId, reason }),
    };
}
const letterRemoval = (before) => ({
    letter: { before },
    forgets: 'letter',
});
function letterErasure(letter) {
    const erased = letterUpdate(letter, { state: 'erased', subjectHashes: [] });
    return { letter: { ...erased, content: {} }, forgets: 'letter' };
}

// Calls that overlap, or that fail halfway, act as if each had been made whole and alone.
/** A race is run several times, since a faulty adapter may get through one by luck. */
const ROUNDS$1 = 10;
const RIVALS = ['a', 'b', 'c', 'd'];
/**
 * The suite cannot make a database fail. Instead, one member of a change throws when it is read,
 * which stops the adapter wherever it has come to.
 */
const FAILING_PARTS = {
    job: ({ job }) => [job?.after, 'state'],
    "letter's content": ({ letter }) => [letter?.content, 'body'],
    event: ({ event }) => [event, 'event'],
};
function atomicity(test) {
    test('of rival updates to a job, at most one is written', async ({ adapter, direct }) => {
        const { key } = await direct.addJob('j1');
        let events = 1;
        for (let round = 0; round < ROUNDS$1; round++) {
            const job = await direct.readJob(key);
            const updates = RIVALS.map(() => jobUpdate(job));
            const event = sampleEvent(key, 'claimed');
            const written = await Promise.all(updates.map((job) => direct.tryWrite({ job, event })));
            const winners = updates.filter((_, at) => written[at] !== undefined);
            assert__default.default.ok(winners.length <= 1, `${winners.length} updates of one revision were written.`);
            assertHas(await direct.readJob(key), { revision: (winners[0]?.after ?? job).revision });
            events += winners.length;
        }
        assertHas(await adapter.readTrail({ jobKey: key }), { length: events });
    });
    test('of rival updates to a letter, at most one is written', async ({ direct }) => {
        const { id } = await direct.addLetter();
        for (let round = 0; round < ROUNDS$1; round++) {
            const letter = await direct.readLetter(id);
            const updates = RIVALS.map(() => letterUpdate(letter));
            const written = await Promise.all(updates.map((letter) => direct.tryWrite({ letter })));
            const winners = updates.filter((_, at) => written[at] !== undefined);
            assert__default.default.ok(winners.length <= 1, `${winners.length} updates of one revision were written.`);
            assertHas(await direct.readLetter(id), { revision: (winners[0]?.after ?? letter).revision });
        }
    });
    test('rival puts of a payload all get the one that is kept', async ({ store, age }) => {
        // The second time, each key holds an expired payload.
        for (let time = 0; time < 2; time++, await age(DAY_MS)) {
            for (let round = 0; round < ROUNDS$1; round++) {
                const payload = { key: `week ${round}`, subject: 'c1', ttlMs: DAY_MS };
                const puts = await Promise.all(RIVALS.map((data) => store.payloads.put({ ...payload, data })));
                const kept = await store.payloads.get(puts[0].ref, { subject: 'c1' });
                for (const put of puts)
                    assertHas(put, { contentHash: basics.sha256(JSON.stringify(kept)) });
            }
        }
    });
    test('a job and its steps are read as they were at one moment', async ({ direct }) => {
        const { key } = await direct.addJob('j1', { attempts: 0 });
        // Each change adds a step, and sets `attempts` to the number of steps.
        for (let attempts = 1; attempts <= ROUNDS$1; attempts++) {
            const job = jobUpdate(await direct.readJob(key), { attempts });
            const read = () => direct.read({ key, steps: true });
            const [early, , late] = await Promise.all([
                read(),
                direct.write({ job, step: finishedStep(`send ${attempts}`) }),
                read(),
            ]);
            for (const { job, steps = [] } of [early, late]) {
                assert__default.default.equal(steps.length, job?.attempts, 'The steps are not of the same moment as the job.');
            }
        }
    });
    test('a change that fails halfway leaves nothing written', async ({ direct }) => {
        for (const [failing, placeIn] of Object.entries(FAILING_PARTS)) {
            const [job, letter] = [await direct.addJob(failing), await direct.draftLetter()];
            const kept = await direct.snapshot(job.key, letter.id);
            const change = deadLettering(letter, job);
            const [part, member] = placeIn(change);
            const get = throwing(new Error('The suite makes this change fail.'));
            Object.defineProperty(part, member, { get, enumerable: true });
            await direct.tryWrite(change).catch(() => { });
            assertSame({ failing, ...(await direct.snapshot(job.key, letter.id)) }, { failing, ...kept });
        }
    });
}

const ONE_ATTEMPT = { retry: { maxAttempts: 1 } };
const errorWith = (members) => Object.assign(new Error(), members);
/**
 * Makes dead letters whose causes differ in as little as one member. Only the first two are equal.
 */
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
        await consumer(throwing(error), ONE_ATTEMPT).process(digest(`j${i + 1}`), { type });
    }
    for (const body of [digest('j11', { digest_ref: 1 }), '[]', '{'])
        await consumer().process(body);
    const letters = store.deadLetters;
    const ids = async (filter) => (await letters.list(filter)).map(({ id }) => Number(id));
    return { letters, ids };
}
function causes(test) {
    test('each type and error is a group, whose filter selects it alone', async (setup) => {
        const { letters, ids } = await withCauses(setup);
        const groups = await letters.summary();
        assertHas(groups[0], { count: 2, lastId: '2', type: undefined, error: { name: 'TypeError' } });
        const selected = await Promise.all(groups.map(({ filter }) => ids(filter)));
        assertSame(selected.sort(([a], [b]) => a - b), [[1, 2], [3], [4], [5], [6], [7], [8], [9], [10], [11], [12], [13]]);
        const busy = groups.find(({ lastId }) => lastId === '8');
        assertSame(busy?.error, { name: 'Error', code: 'BUSY', httpStatus: 503 });
        const to = sendingBy(() => { });
        assertSame(await letters.redrive(groups[0].filter, { to }), {
            redriven: ['1', '2'],
            skipped: [],
        });
        assertSame(await letters.summary(), groups.slice(1));
    });
    test('a long type is cut between characters, and still selects its letter', async (setup) => {
        const kept = 'x'.repeat(store.MAX_LABEL_LENGTH - 1);
        const type = `${kept}\u{1f4e8}`;
        await setup.consumer(throwing(new Error()), ONE_ATTEMPT).process(digest(), { type });
        const groups = await setup.store.deadLetters.summary({ type });
        assertSame(groups.map((group) => group.type), [kept]);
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
            assertSame([filter, await ids(filter)], [filter, wanted]);
            assert__default.default.equal(await letters.discard(filter, { dryRun: true }), wanted.length);
        }
        const [{ filter }] = await letters.summary({ ids: ['2'] });
        assertSame(await ids(filter), [2]);
    });
    test('a letter that fails again moves to the group of its new error', async (setup) => {
        const { consumer, store } = setup;
        const letters = store.deadLetters;
        await consumer(throwing(new TypeError()), ONE_ATTEMPT).process(digest());
        await letters.redrive({}, { to: sendingBy(() => { }) });
        await consumer(throwing(new RangeError()), ONE_ATTEMPT).process(digest());
        const groups = await letters.summary();
        assertSame(groups.map(({ count, error }) => [count, error]), [[1, { name: 'RangeError' }]]);
        assert__default.default.match((await letters.show('1', { body: true }))?.stack ?? '', /^RangeError/);
    });
    test('pages go newest first on request', async (setup) => {
        const { ids } = await withCauses(setup);
        assertSame(await ids({ order: 'newest', limit: 3 }), [13, 12, 11]);
        assertSame(await ids({ order: 'newest', limit: 3, after: '11' }), [10, 9, 8]);
        assertSame(await ids({ order: 'newest', after: '4', errorName: 'TypeError' }), [3, 2, 1]);
    });
    test("only a job's own letter is uncertain", async ({ consumer, store }) => {
        const worker = consumer((_, ctx) => ctx.once('send', throwing(new Error()), REVIEW));
        await worker.process(digest());
        assertHas(await worker.process(digest('j1', { digest_ref: 'r2' })), { reason: 'KEY_CONFLICT' });
        await worker.process(digest('j2'));
        const { redriven, skipped } = await store.deadLetters.redrive({ uncertain: false }, { dryRun: true });
        assertSame([redriven, skipped], [['2'], []]);
        const reasons = async (uncertain) => (await store.deadLetters.summary({ uncertain })).map(({ reason }) => reason);
        assertSame([await reasons(true), await reasons(false)], [['OUTCOME_UNKNOWN'], ['KEY_CONFLICT']]);
    });
    test('a job that fails again at the same place keeps its stack', async ({ consumer, store }) => {
        const stack = 'Error\n    at send';
        for (const message of ['request 1', 'request 2']) {
            await store.deadLetters.redrive({}, { to: sendingBy(() => { }) });
            await consumer(throwing(errorWith({ message, stack })), ONE_ATTEMPT).process(digest());
            assertHas(await store.deadLetters.show('1', { body: true }), {
                errorMessage: message,
                stack,
            });
        }
    });
    test('discarding or erasing a letter removes its stack', async (setup) => {
        const { consumer, store, recordsHolding } = setup;
        for (const job of ['j1', 'j2']) {
            const error = Object.assign(new basics.TerminalError('GONE'), { stack: `frames of ${job}\0` });
            await consumer(throwing(error)).process(digest(job));
        }
        assert__default.default.ok(!JSON.stringify(await store.subjectHistory('c1')).includes('frames'));
        await store.deadLetters.discard({ ids: ['1'] });
        assertSame(await recordsHolding('frames of j1'), []);
        assert__default.default.equal((await recordsHolding('frames of j2')).length, 1);
        await store.erase('c1');
        assertSame(await recordsHolding('frames of'), []);
    });
}

const GONE = new basics.TerminalError('GONE');
const FIXED$1 = digest('j1', { digest_ref: 'fixed' });
const refusing = sendingBy(throwing(new transport.TransportError('BROKER_REJECTED', 'No.')));
function withQueue({ store }) {
    const sent = [];
    const to = sendingBy(({ body }) => sent.push(body.toString()));
    const letters = store.deadLetters;
    const correct = (id, body, options = {}) => letters.correct(id, { body, contract: boundary.weeklyDigest, to, ...options });
    return { letters, correct, sent, to };
}
function corrections(test) {
    test('a job that ran goes on with the corrected body, and both are kept', async (setup) => {
        const { consumer, history } = setup;
        const { letters, correct, sent } = withQueue(setup);
        const charge = spy();
        const worker = consumer(async ({ digest_ref }, ctx) => {
            await ctx.once('charge', charge, REVIEW);
            if (digest_ref !== 'fixed')
                throw GONE;
        });
        await worker.process(digest());
        await correct('1', FIXED$1, { dryRun: true });
        assertSame([sent, (await letters.show('1'))?.isCorrected], [[], undefined]);
        await correct('1', FIXED$1);
        assertSame(sent, [FIXED$1]);
        assertHas(await worker.process(FIXED$1), { status: 'completed' });
        assert__default.default.equal(charge.calls.length, 1);
        assertHas(await letters.show('1', { body: true }), {
            state: 'redriven',
            isCorrected: true,
            body: Buffer.from(digest()),
            correctedBody: Buffer.from(FIXED$1),
        });
        assertHas(await letters.show('1'), { correctedBody: undefined });
        assertSame((await history()).events.map(({ event }) => event), ['claimed', 'dead-lettered', 'corrected', 'redriven', 'claimed', 'completed']);
        await assert__default.default.rejects(correct('1', FIXED$1), { code: 'NOT_OPEN' });
    });
    test('a correction that could not be sent is what a later redrive sends', async (setup) => {
        const { consumer, recordsHolding } = setup;
        const { letters, correct, sent, to } = withQueue(setup);
        for (const job of ['j1', 'j2'])
            await consumer(throwing(GONE)).process(digest(job));
        await assert__default.default.rejects(correct('1', FIXED$1, { to: refusing }), { code: 'REFUSED_BY_BROKER' });
        await letters.redrive({ ids: ['1'] }, { to });
        assertSame(sent, [FIXED$1]);
        assertHas(await consumer().process(FIXED$1), { status: 'completed' });
        await assert__default.default.rejects(correct('2', digest('j2', { digest_ref: 'unsent' }), { to: refusing }));
        await letters.discard({ ids: ['2'] });
        assertSame(await recordsHolding('unsent'), []);
    });
    test('a corrected job that fails again can be corrected again, also back', async (setup) => {
        const { letters, correct, sent, to } = withQueue(setup);
        const failing = setup.consumer(throwing(GONE));
        await failing.process(digest());
        await correct('1', FIXED$1);
        const { deadLetterId } = await failing.process(FIXED$1);
        await correct(deadLetterId, digest());
        assertHas(await failing.process(digest()), { reason: 'GONE', deadLetterId: '1' });
        await letters.redrive({}, { to });
        assertSame(sent, [FIXED$1, digest(), digest()]);
    });
    test("a late copy of the original does not change the correction's key", async (setup) => {
        const letters = setup.store.deadLetters;
        const handler = spy();
        const worker = setup.consumer(handler, {
            key: (job, { messageId }) => [Object(job).digest_ref.trim(), messageId],
        });
        let sends = 0;
        const to = sendingBy(({ body, jobKey }) => worker.process(body, { jobKey, messageId: `redrive ${++sends}` }));
        const deliverOriginal = () => worker.process(digest('j1', { digest_ref: 1 }), { messageId: 'm' });
        await deliverOriginal();
        await letters.correct('1', { body: FIXED$1, consumer: worker, to });
        assertHas(await deliverOriginal(), { deadLetterId: '1' });
        await letters.redrive({}, { to });
        assertSame([sends, handler.calls.length], [2, 1]);
    });
    test('a key that is taken, or on its way, is refused', async (setup) => {
        const { correct, sent } = withQueue(setup);
        const worker = setup.consumer();
        for (const digest_ref of [1, 2])
            await worker.process(digest('j1', { digest_ref }));
        await correct('1', FIXED$1);
        await assert__default.default.rejects(correct('2', digest()), { code: 'KEY_TAKEN', message: /on its way/ });
        assertHas(await worker.process(sent[0]), { status: 'completed' });
        await assert__default.default.rejects(correct('2', digest()), { code: 'KEY_TAKEN', message: /completed/ });
        const { deadLetterId } = await worker.process(digest());
        await assert__default.default.rejects(correct(deadLetterId, digest()), { code: 'KEY_TAKEN' });
    });
    test('erasure reaches both bodies, by either subject, and the copy on its way', async (setup) => {
        const { consumer, store, recordsHolding } = setup;
        const { correct, sent } = withQueue(setup);
        await consumer(throwing(GONE)).process(digest('j1', { digest_ref: 'private 1' }));
        await consumer().process(digest('j2', { customer_id: null, digest_ref: 'private 2' }));
        await consumer().process('{"customer_id":"c3","digest_ref":"private 3"');
        await correct('1', digest('j1', { digest_ref: 'private 4' }));
        await correct('2', digest('j2', { digest_ref: 'private 5' }));
        await correct('3', digest('j3', { customer_id: 'c4', digest_ref: 'private 6' }));
        assert__default.default.equal((await store.subjectHistory('c1')).length, 2);
        assertHas(await store.erase('c1'), { deadLetters: 2 });
        assertHas(await store.erase('c3'), { deadLetters: 1 });
        for (const body of sent) {
            assertHas(await consumer(unreachable).process(body), { status: 'duplicate' });
        }
        assertSame(await recordsHolding('private'), []);
    });
    test('no correction names an erased subject, for as long as jobs are kept', async (setup) => {
        const { consumer, store, age } = setup;
        const { correct, sent } = withQueue(setup);
        await consumer().process(digest('j1', { customer_id: undefined }));
        await store.erase('c1');
        await age(2 * DAY_MS);
        await store.prune();
        for (const dryRun of [true, false]) {
            await assert__default.default.rejects(correct('1', digest(), { dryRun }), { code: 'ERASED' });
        }
        assertSame([sent, (await store.deadLetters.show('1'))?.isCorrected], [[], undefined]);
        await store.prune({ jobsMs: DAY_MS });
        await correct('1', digest());
    });
}

/** Dead letters 1 to 5, of which the first is a day old. */
async function withLetters(setup) {
    const worker = setup.consumer(throwing(new basics.TerminalError('GONE', { message: 'no template' })));
    await worker.process('{');
    await setup.age(DAY_MS);
    await worker.process(digest('j2', { digest_ref: 2 }));
    await worker.process(digest('j3', { digest_ref: 3, customer_id: 'c2' }));
    await worker.process(digest('j4', { schema_version: 2 }));
    await worker.process(digest('j5'), { messageId: 'm5' });
    const ids = async (options) => (await setup.store.deadLetters.list(options)).map(({ id }) => +id);
    return { ...setup, worker, ids, letters: setup.store.deadLetters };
}
function deadLetters(test) {
    test('the summary groups by reason, path and version, the largest first', async (setup) => {
        const { letters } = await withLetters(setup);
        const groups = await letters.summary();
        assertSame(groups.map(({ count, reason, path, version }) => [count, reason, path, version]), [
            [2, 'SCHEMA_VIOLATION', '/digest_ref', 1],
            [1, 'GONE', undefined, 1],
            [1, 'MALFORMED_JSON', '', undefined],
            [1, 'UNSUPPORTED_VERSION', '/schema_version', 2],
        ]);
        assert__default.default.ok(groups[2].newestAt < groups[0].oldestAt);
    });
    test('a job that was only ever refused is as old as its first letter', async (setup) => {
        for (const [job, digest_ref] of [
            ['j1', 1],
            ['j2', 1],
            ['j1', 2],
        ]) {
            await setup.consumer().process(digest(job, { digest_ref }));
            await setup.age(DAY_MS);
        }
        const jobs = await setup.store.subjectHistory('c1');
        assertSame(jobs.map(({ identifiers }) => identifiers.job_id), ['j1', 'j2']);
    });
    test('every filter narrows the list, and pages follow on', async (setup) => {
        const { ids, now } = await withLetters(setup);
        const halfADayAgo = new Date((await now()) - DAY_MS / 2);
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
            assertSame(await ids(options), expected);
    });
    test('a filter that would match more than was meant is refused', async (setup) => {
        const { letters, ids } = await withLetters(setup);
        const mistakes = [{}, { reason: undefined }, { reason: null }, { resaon: 'GONE' }, '5', ['5']];
        for (const filter of [...mistakes, { ids: '5' }, { ids: ['x'] }, { since: 'today' }]) {
            await assert__default.default.rejects(letters.discard(mistaken(filter)), (error) => {
                return error.name === 'TypeError' && !/is not a function/.test(error.message);
            });
        }
        assert__default.default.equal((await ids()).length, 5);
    });
    test('the body, the error message and the stack are shown only on request', async (setup) => {
        const { letters } = await withLetters(setup);
        const letter = await letters.show('5');
        assertHas(letter, {
            consumer: 'mailer',
            state: 'open',
            identifiers: { customer_id: 'c1', job_id: 'j5' },
            messageId: 'm5',
            bytes: digest('j5').length,
            error: { name: 'TerminalError' },
        });
        const { stack = '', ...shown } = { ...(await letters.show('5', { body: true })) };
        assert__default.default.match(stack, /^TerminalError: no template\n +at /);
        assertSame(shown, {
            ...letter,
            body: Buffer.from(digest('j5')),
            errorMessage: 'no template',
        });
        assert__default.default.ok(letter && !('body' in letter || 'errorMessage' in letter || 'stack' in letter));
        assertHas((await letters.show('2'))?.issues[0], { path: '/digest_ref', keyword: 'type' });
        assert__default.default.equal(await letters.show('99'), undefined);
    });
    test('a discarded letter loses its body, and redelivery does not bring it back', async (setup) => {
        const { letters, worker, ids, history } = await withLetters(setup);
        assert__default.default.equal(await letters.discard({ ids: ['1', '5'] }), 2);
        assert__default.default.equal(await letters.discard({ ids: ['1', '5'] }), 0);
        assert__default.default.equal((await history('j5')).events.at(-1)?.event, 'discarded');
        for (const body of ['{', digest('j5')]) {
            const { deadLetterId } = await worker.process(body);
            const letter = await letters.show(deadLetterId, { body: true });
            assertHas(letter, { state: 'discarded', body: undefined, errorMessage: undefined });
        }
        assertSame([await ids(), await ids({ state: 'any' })], [
            [2, 3, 4],
            [1, 2, 3, 4, 5],
        ]);
    });
    test('the same bytes at once are one letter for each consumer', async ({ consumer, store }) => {
        const names = Array.from({ length: 20 }, (_, i) => `consumer ${i % 2}`);
        await Promise.all(names.map((name) => consumer(undefined, { name }).process('{')));
        assertSame((await store.deadLetters.list()).map(({ deliveries }) => deliveries), [10, 10]);
    });
    test('of several uncertain steps, each is resolved by name, and once', async ({ consumer, store, history, }) => {
        const letters = store.deadLetters;
        const both = (_, ctx) => Promise.all(['mail', 'sms'].map((step) => ctx.once(step, throwing(new Error()), REVIEW)));
        const { deadLetterId: id } = await consumer(both).process(digest());
        await assert__default.default.rejects(letters.resolve(id, { as: 'sent' }), /Name one of: mail, sms/);
        await assert__default.default.rejects(letters.resolve(id, { as: mistaken('maybe') }), /'sent' or 'not-sent'/);
        await assert__default.default.rejects(letters.resolve('99', { as: 'sent' }), /no dead letter 99/);
        assert__default.default.equal(await letters.resolve(id, { as: 'sent', step: 'sms' }), 'sms');
        await assert__default.default.rejects(letters.resolve(id, { as: 'not-sent', step: 'sms' }), /no uncertain step/);
        assert__default.default.equal(await letters.resolve(id, { as: 'not-sent' }), 'mail');
        const { steps, events } = await history();
        assertSame(steps.map(({ state }) => state), ['not-performed', 'done']);
        assertHas(events.at(-1), { event: 'resolved', step: 'mail', resolvedAs: 'not-sent' });
    });
}

// A deploy may make a contract refuse the message of a job that has already begun.
const FIXED = digest('j1', { digest_ref: 'fixed' });
const to = sendingBy(() => { });
function stricterContract() {
    const schema = boundary.weeklyDigest.versions[1];
    const properties = { ...schema.properties, digest_ref: { const: 'fixed' } };
    return boundary.weeklyDigest.with({ versions: { 1: { ...schema, properties } } });
}
/** Version 1 is retired, and version 2 has its key and subject in other fields. */
const onlyVersion2 = () => boundary.defineContract({
    name: boundary.weeklyDigest.name,
    versions: { 2: { required: ['customer', 'job', 'to'] } },
    idempotencyKey: ['customer', 'job'],
    subject: 'to',
});
const inVersion2 = (fields) => JSON.stringify({ schema_version: 2, customer: 'c1', job: 'j1', to: 'c1', ...fields });
const correctToVersion2 = ({ store }, id, fields) => store.deadLetters.correct(id, { body: inVersion2(fields), contract: onlyVersion2(), to });
/** Leaves a job waiting for its retry, after its step has been done. */
async function begun({ consumer }) {
    const charge = spy();
    const handler = (_, ctx) => ctx.once('charge', charge, REVIEW);
    const failing = consumer(async (job, ctx) => {
        await handler(job, ctx);
        throw new Error('The receipt was not sent.');
    });
    assertHas(await failing.process(digest()), { status: 'retry' });
    return { charge, handler };
}
function deploys(test) {
    test('a job whose message is now refused can be corrected, and keeps its steps', async (setup) => {
        const { charge, handler } = await begun(setup);
        const contract = stricterContract();
        const worker = setup.consumer(handler, { contract });
        const { deadLetterId } = await worker.process(digest());
        assertHas(await setup.history(), { state: 'dead-lettered', deadLetterId });
        await setup.store.deadLetters.correct(deadLetterId, { body: FIXED, contract, to });
        assertHas(await worker.process(FIXED), { status: 'completed' });
        assert__default.default.equal(charge.calls.length, 1);
    });
    test('another refused message under its key leaves the job waiting', async (setup) => {
        await begun(setup);
        const worker = setup.consumer(undefined, { contract: stricterContract() });
        const outcome = await worker.process(digest('j1', { digest_ref: 'other' }));
        assertHas(outcome, { reason: 'SCHEMA_VIOLATION' });
        assertHas(await setup.history(), { state: 'waiting' });
    });
    test('a job is not closed under a letter that was discarded', async (setup) => {
        const strict = setup.consumer(undefined, { contract: stricterContract() });
        const { deadLetterId } = await strict.process(digest());
        await setup.store.deadLetters.discard({ ids: [deadLetterId] });
        await begun(setup);
        assertHas(await strict.process(digest()), { deadLetterId });
        assertHas(await setup.history(), { state: 'waiting' });
    });
    test('a letter that had no key gains that of the job which it ends', async (setup) => {
        const contract = stricterContract();
        const keyed = boundary.defineContract({
            name: 'other',
            schema: { required: ['id'] },
            idempotencyKey: ['id'],
        });
        const { deadLetterId } = await setup.consumer(undefined, { contract: keyed }).process(digest());
        const { handler } = await begun(setup);
        assertHas(await setup.consumer(handler, { contract }).process(digest()), { deadLetterId });
        await setup.store.deadLetters.redrive({ ids: [deadLetterId] }, { to });
        assertHas(await setup.consumer(handler).process(digest()), { status: 'completed' });
    });
    test('a refused message waits for the lease of its running job', async (setup) => {
        const dead = setup.gate();
        setup.consumer((_, ctx) => ctx.once('charge', dead.pass, REVIEW)).process(digest());
        await dead.reached;
        const worker = setup.consumer(undefined, { contract: stricterContract() });
        assertHas(await worker.process(digest()), { status: 'deferred', reason: 'IN_PROGRESS' });
        await setup.makeDue();
        const { deadLetterId } = await worker.process(digest());
        assertHas(await setup.history(), { state: 'dead-lettered', deadLetterId });
        const { skipped } = await setup.store.deadLetters.redrive({ ids: [deadLetterId] }, { to });
        assertHas(skipped[0], { reason: 'UNCERTAIN_STEP' });
    });
    test('an unfinished job is kept while a later letter without a key may be its own', async (setup) => {
        const { charge, handler } = await begun(setup);
        const { store, consumer, age } = setup;
        await consumer().process(digest('done'));
        const contract = boundary.defineContract({
            name: 'later',
            schema: { required: ['id'] },
            idempotencyKey: ['id'],
        });
        const unreadable = consumer(handler, { contract });
        const { deadLetterId } = await unreadable.process(digest());
        await age(100 * DAY_MS);
        assertHas(await store.prune(), { jobs: 1 });
        await store.deadLetters.redrive({ ids: [deadLetterId] }, { to });
        assertHas(await consumer(handler).process(digest()), { status: 'completed' });
        assert__default.default.equal(charge.calls.length, 1);
    });
    for (const [other, name, type] of [
        ['type', boundary.weeklyDigest.name, 'refund'],
        ['contract', 'other', 'charge'],
    ]) {
        test(`an equal body of another ${other} neither ends a waiting job nor corrects it`, async (setup) => {
            await setup.consumer(throwing(new Error('Busy.'))).process(digest(), { type: 'charge' });
            const contract = stricterContract().with({ name });
            const worker = setup.consumer(undefined, { contract });
            const { deadLetterId } = await worker.process(digest(), { type });
            assertHas(await setup.history(), { state: 'waiting' });
            const correction = setup.store.deadLetters.correct(deadLetterId, {
                body: FIXED,
                contract,
                to,
            });
            await assert__default.default.rejects(correction, { code: 'KEY_TAKEN' });
        });
    }
    test('an unfinished job is pruned once no such letter is open', async (setup) => {
        await begun(setup);
        await setup.age(100 * DAY_MS);
        assertHas(await setup.store.prune(), { jobs: 1 });
    });
    test('a job of a retired version is corrected by what the store knows of it', async (setup) => {
        const { deadLetterId } = await setup
            .consumer(throwing(new basics.TerminalError('GONE')))
            .process(digest());
        const correct = (fields) => correctToVersion2(setup, deadLetterId, fields);
        await assert__default.default.rejects(correct({ job: 'j2' }), { code: 'KEY_CHANGED' });
        await assert__default.default.rejects(correct({ to: 'c2' }), { code: 'SUBJECT_CHANGED' });
        assertSame(await correct({}), { notCompared: [] });
    });
    test('so is one that was waiting, although its letter has no key', async (setup) => {
        const { charge, handler } = await begun(setup);
        const worker = setup.consumer(handler, { contract: onlyVersion2() });
        const { deadLetterId } = await worker.process(digest());
        await assert__default.default.rejects(correctToVersion2(setup, deadLetterId, { to: 'c2' }), {
            code: 'SUBJECT_CHANGED',
        });
        await correctToVersion2(setup, deadLetterId, {});
        await setup.age(DAY_MS / 2);
        assertHas(await worker.process(inVersion2({})), { status: 'completed' });
        assert__default.default.equal(charge.calls.length, 1);
    });
}

// A claim may insert its job without a read. Then only `unlessErased` keeps an erased message from
// running.
async function assertNotInserted(direct, unlessErased) {
    const after = sampleJob('j1');
    assert__default.default.equal(await direct.tryWrite({ job: { after }, unlessErased }), undefined);
    assert__default.default.equal(await direct.readJob(after.key), undefined);
}
function erasedClaims(test) {
    test('any one of the tombstones refuses a new job', async ({ adapter, direct }) => {
        const [erased, other] = [basics.sha256('c1'), basics.sha256('C1')];
        await adapter.leaveTombstone(erased);
        await assertNotInserted(direct, { tombstones: [erased, other] });
        await assertNotInserted(direct, { tombstones: [other, erased] });
    });
    test('an erased letter at any one of the places refuses a new job', async ({ direct }) => {
        const letter = await direct.addLetter();
        await direct.write(letterErasure(letter));
        const consumers = ['router', letter.consumer];
        const lettersAt = { consumers, hashes: [basics.sha256('other'), letter.hash] };
        await assertNotInserted(direct, { lettersAt });
        assertHas((await direct.read({ lettersAt })).letters?.[0], { id: letter.id, state: 'erased' });
    });
}

// Records about one customer, for the tests of erasure and pruning to remove.
/** Leaves the customer's id in every place where the store keeps anything of theirs. */
async function leaveTraces({ consumer, store }, who) {
    const body = (job, fields) => digest(job, { customer_id: who, digest_ref: who, ...fields });
    const deliver = (handler, bytes, messageId = `m-${who}`) => consumer(handler).process(bytes, {
        messageId,
        redriveOptions: { aws_sqs: { groupId: who } },
    });
    const bodies = [
        body('sent'),
        body('failed'),
        body('uncertain'),
        body('sent', { conflicting: true }),
        body('invalid', { digest_ref: 7 }),
        body('unsafe').replace('}', ',"n":9007199254740993}'),
        body('too large', { padding: 'x'.repeat(300_000) }),
    ];
    await store.payloads.put({ key: who, subject: who, data: `data of ${who}`, ttlMs: DAY_MS });
    const sending = async (_, ctx) => `result of ${await ctx.once(`sms ${who}`, () => who, REVIEW)}`;
    await deliver(sending, bodies[0], `delivery of ${who}`);
    await deliver(throwing(new basics.TerminalError('GONE', { message: `error of ${who}` })), bodies[1]);
    const unsure = (_, ctx) => ctx.once(`mail ${who}`, throwing(new Error(who)), REVIEW);
    const { deadLetterId } = await deliver(unsure, bodies[2]);
    await store.deadLetters.resolve(deadLetterId, { as: 'sent', result: who });
    const redeliver = (handler) => Promise.all(bodies.map((bytes) => deliver(handler, bytes)));
    await redeliver();
    return redeliver;
}
/** Checks that `dump()` shows every kind of record. Otherwise an incomplete erasure could pass. */
async function assertTraces({ recordsHolding }, who) {
    const traces = {
        "a job's result": `result of ${who}`,
        "a step's name": `sms ${who}`,
        "a dead letter's error": `error of ${who}`,
        "an audit record's message id": `delivery of ${who}`,
        'a payload': `data of ${who}`,
    };
    for (const [what, text] of Object.entries(traces)) {
        assert__default.default.ok((await recordsHolding(text)).length > 0, `dump() lacks ${what}: ${text}`);
    }
}

/**
 * A contract that asks only for the key's fields, and so accepts messages that `weeklyDigest`
 * refuses.
 */
function lenient({ idempotencyKey = ['job_id'], versions = [1, 2], } = {}) {
    const schema = { type: 'object', required: idempotencyKey, properties: { customer_id: {} } };
    return boundary.defineContract({
        name: boundary.weeklyDigest.name,
        versions: Object.fromEntries(versions.map((version) => [version, schema])),
        idempotencyKey,
        subject: 'customer_id',
    });
}
function erasure(test) {
    test('erasure leaves nothing of a subject, and a redelivery sends and stores nothing', async (setup) => {
        const redeliver = await leaveTraces(setup, 'cus_ada');
        await leaveTraces(setup, 'cus_bob');
        const others = await setup.store.subjectHistory('cus_bob');
        await assertTraces(setup, 'cus_ada');
        assertSame(await setup.store.erase('cus_ada'), { jobs: 3, deadLetters: 6, payloads: 1 });
        assertSame(await setup.recordsHolding('cus_ada'), []);
        const handler = spy();
        const outcomes = await redeliver(handler);
        assertSame(outcomes.slice(0, 4), Array(4).fill({ status: 'duplicate', result: undefined }));
        assertSame([handler.calls.length, await setup.recordsHolding('cus_ada')], [0, []]);
        assertSame(await setup.store.erase('cus_ada'), { jobs: 0, deadLetters: 0, payloads: 0 });
        assertHas(await setup.history('sent', 'cus_ada'), { state: 'erased', identifiers: {} });
        assertSame(await setup.store.subjectHistory('cus_bob'), others);
        await assertTraces(setup, 'cus_bob');
    });
    test('an attempt that is running during erasure stores nothing more', async ({ consumer, store, recordsHolding, gate, }) => {
        const endings = [() => 'cus_ada', throwing(new basics.TerminalError('GONE', { message: 'cus_ada' }))];
        for (const [i, end] of endings.entries()) {
            const held = gate();
            const worker = consumer((_, ctx) => ctx.once('send', held.pass, REVIEW).then(end));
            const body = digest(`j${i}`, { customer_id: 'cus_ada' });
            const outcome = worker.process(body, { messageId: 'cus_ada' });
            await held.reached;
            await store.erase('cus_ada');
            held.open('cus_ada');
            assertSame(await outcome, { status: 'deferred', reason: 'LEASE_LOST', delayMs: 0 });
            assertHas(await worker.process(body), { status: 'duplicate' });
        }
        assertSame(await recordsHolding('cus_ada'), []);
    });
    test('a subject must be named', async ({ store }) => {
        for (const subject of [undefined, '', null, {}]) {
            await assert__default.default.rejects(store.erase(mistaken(subject)), /subject must be/);
        }
    });
    test('a message from before its erasure runs nothing and stores nothing, and a later one runs', async (setup) => {
        const { consumer, store, history } = setup;
        const before = (await setup.now()) - 60_000;
        await store.erase('cus_ada');
        await setup.age(1000);
        const body = (job, fields) => digest(job, { customer_id: 'cus_ada', ...fields });
        const [messageId, after] = ['cus_ada', await setup.now()];
        const worker = consumer(unreachable);
        for (const times of [
            { enqueuedAt: new Date(before) },
            { enqueuedAt: after, publishedAt: before },
        ]) {
            const job = `queued ${Object.keys(times)}`;
            assertHas(await worker.process(body(job), { messageId, ...times }), { status: 'duplicate' });
            assertHas(await history(job, 'cus_ada'), { state: 'erased' });
            await worker.process(body(`${job}, invalid`, { digest_ref: 7 }), { messageId, ...times });
        }
        assertSame([await setup.recordsHolding('cus_ada'), await store.deadLetters.list()], [[], []]);
        assertHas(await consumer().process(body('later'), { enqueuedAt: after }), {
            status: 'completed',
        });
        assertHas(await consumer().process(body('undated')), { status: 'completed' });
    });
    test('erasure finds a body that was encoded twice, and counts what it cannot search', async (setup) => {
        const { consumer, store, recordsHolding } = setup;
        await consumer().process(JSON.stringify(digest('j1', { customer_id: 'cus_ada' })));
        await consumer().process(Buffer.of(0x1f, 0x8b, 0xff));
        assertSame(await store.erase('cus_ada'), {
            jobs: 0,
            deadLetters: 1,
            payloads: 0,
            notSearched: 1,
        });
        assertSame(await recordsHolding('cus_ada'), []);
    });
    test('erasure finds a letter that names its subject only in a header', async (setup) => {
        const { consumer, store, recordsHolding } = setup;
        const kept = [
            { rabbitmq: { headers: { customer: 'cus_ada' } } },
            { kafka: { headers: { customer: Buffer.from('cus_ada') } } },
            { kafka: { key: btoa('cus_ada') } },
            { rabbitmq: { headers: { customer: 'cus_adam' } } },
        ];
        for (const [n, redriveOptions] of kept.entries()) {
            await consumer().process(`{"cut off ${n}`, { redriveOptions });
        }
        assertHas(await store.erase('kafka'), { deadLetters: 0 });
        assertSame(await store.erase('cus_ada'), { jobs: 0, deadLetters: 3, payloads: 0 });
        assertSame(await recordsHolding('"cus_ada"'), []);
    });
    test('discarding a letter removes its identifiers', async ({ consumer, store, recordsHolding, }) => {
        const { deadLetterId } = await consumer().process(digest('cus_ada', { customer_id: undefined }), { messageId: 'cus_ada' });
        await store.deadLetters.discard({ ids: [deadLetterId] });
        assertSame(await recordsHolding('cus_ada'), []);
    });
    test('an erased message that was only ever refused does not run under a later contract', async ({ consumer, store, recordsHolding, }) => {
        const ada = { customer_id: 'cus_ada' };
        const [early, keyless] = [
            digest('j1', { ...ada, schema_version: 2 }),
            digest(null, { ...ada, job_id: undefined, id: 7 }),
        ];
        for (const body of [early, keyless])
            await consumer().process(body);
        assertHas(await store.erase('cus_ada'), { deadLetters: 2 });
        const sameKey = lenient({ idempotencyKey: boundary.weeklyDigest.idempotencyKey });
        const copies = [
            [sameKey, early],
            [sameKey, ` ${early}`],
            [lenient({ idempotencyKey: ['id'] }), keyless],
        ];
        for (const [contract, body] of copies) {
            const outcome = await consumer(unreachable, { contract }).process(body, {
                messageId: 'cus_ada',
            });
            assertSame(outcome, { status: 'duplicate', result: undefined });
        }
        assertSame(await recordsHolding('cus_ada'), []);
    });
    test('an invalid or conflicting copy of an erased job stores nothing', async ({ consumer, store, recordsHolding, }) => {
        const copy = (fields) => digest('j1', { customer_id: 'cus_ada', ...fields });
        const keyless = copy({ job_id: undefined, padding: 'x'.repeat(200) });
        for (const body of [copy(), keyless])
            await consumer().process(body);
        await store.erase('cus_ada');
        const delivery = { messageId: 'cus_ada', type: 'cus_ada' };
        for (const fields of [{ digest_ref: 7 }, { digest_ref: 'other' }, { schema_version: 9 }]) {
            await consumer(unreachable).process(copy(fields), delivery);
        }
        const strict = consumer(unreachable, { contract: boundary.weeklyDigest.with({ maxBytes: 128 }) });
        assertHas(await strict.process(keyless, delivery), { reason: 'MESSAGE_TOO_LARGE' });
        assertSame([await recordsHolding('cus_ada'), await store.deadLetters.list()], [[], []]);
    });
    for (const erased of ['cus_ada', 'cus_bob']) {
        test(`a job whose retry carries another subject is erased with ${erased}`, async ({ consumer, store, makeDue, recordsHolding, }) => {
            const handler = async ({ customer_id: who }, ctx) => {
                await ctx.once(who, () => who, REVIEW);
                throw ctx.attempt === 1 ? new Error() : new basics.TerminalError('GONE', { message: who });
            };
            const worker = consumer(handler, { contract: lenient(), onConflict: 'duplicate' });
            for (const customer_id of ['cus_ada', 'cus_bob', 'cus_eve']) {
                await worker.process(digest('j1', { customer_id }), { messageId: customer_id });
                await makeDue();
            }
            assert__default.default.equal((await store.subjectHistory(erased)).length, 1);
            assertSame(await recordsHolding('cus_eve'), []);
            assertSame(await store.erase(erased), { jobs: 1, deadLetters: 1, payloads: 0 });
            assertSame(await recordsHolding('cus_'), []);
        });
    }
    test("another subject's message under the same key is kept, and erased on its own", async ({ consumer, store, recordsHolding, age, }) => {
        const worker = consumer(undefined, { contract: lenient() });
        const deliver = (job, customer_id) => worker.process(digest(job, { customer_id }), { messageId: customer_id });
        for (const customer of ['cus_ada', 'cus_bob'])
            await deliver('j1', customer);
        assertHas(await store.erase('cus_ada'), { jobs: 1, deadLetters: 0 });
        assertHas(await store.erase('cus_bob'), { jobs: 0, deadLetters: 1 });
        for (const customer of ['other', 'cus_eve'])
            await deliver('j2', customer);
        await age(2 * DAY_MS);
        assertHas(await store.prune({ deadLettersMs: DAY_MS, openDeadLettersMs: DAY_MS }), {
            jobs: 0,
            deadLetters: 2,
        });
        assertSame(await recordsHolding('cus_'), []);
    });
    test('a dead letter whose subject could not be read is found by its key, or by its text', async ({ consumer, store, recordsHolding, }) => {
        const worker = consumer(undefined, { contract: lenient({ versions: [1] }) });
        const renamed = (job, account) => digest(job, { schema_version: 2, customer_id: undefined, account });
        await worker.process(digest('j1', { customer_id: 4711 }));
        const bodies = [
            renamed('j1', 4711),
            renamed('j2', 4711),
            renamed('j3', 'cus_ada'),
            '{"to":"cus_ada"',
        ];
        for (const body of [...bodies, renamed('j4', 'cus_ada2')])
            await worker.process(body);
        assertHas(await store.erase(4711), { jobs: 1, deadLetters: 1 });
        assertHas(await store.erase('cus_ada'), { jobs: 0, deadLetters: 2 });
        assertSame([await recordsHolding('cus_ada"'), (await store.deadLetters.list()).length], [[], 2]);
    });
    test('a subject field that is renamed in version 2 is found under both names', async ({ consumer, store, recordsHolding, }) => {
        const having = (subject) => ({ type: 'object', required: ['id', subject] });
        const contract = boundary.defineContract({
            name: 'mail',
            versions: { 1: having('customer'), 2: having('account') },
            idempotencyKey: ['id'],
            subject: { 1: 'customer', 2: 'account' },
        });
        const worker = consumer((job) => job, { contract });
        const fields = [
            { customer: 987_654_321 },
            { account: 987_654_321 },
            { customer: 1, account: 987_654_321 },
        ];
        for (const [id, field] of fields.entries())
            await worker.processValue({ schema_version: id + 1, id, ...field });
        assertHas(await store.erase(987_654_321), { jobs: 2, deadLetters: 1 });
        assertSame(await recordsHolding('987654321'), []);
    });
    test('a valid job that only mentions the subject keeps its dead letter', async ({ consumer, store, }) => {
        const schema = { type: 'object', required: ['id'] };
        const contract = boundary.defineContract({ name: 'report', schema, idempotencyKey: ['id'] });
        await consumer(throwing(new basics.TerminalError('GONE')), { contract }).process('{"id":1,"top":"cus_ada"}');
        assertHas(await store.erase('cus_ada'), { deadLetters: 0 });
    });
}

function failures(test) {
    test('a terminal error is a dead letter at once, and redelivery finds it', async ({ consumer, store, }) => {
        const handler = spy(throwing(new basics.TerminalError('TEMPLATE_GONE', { message: 'no t_9' })));
        const body = digest('j1', { t: '"'.repeat(100_000) });
        const outcome = await consumer(handler).process(body);
        assertHas(outcome, { status: 'dead-lettered', reason: 'TEMPLATE_GONE' });
        assertSame(await consumer(handler).process(body), outcome);
        assert__default.default.equal(handler.calls.length, 1);
        const letter = await store.deadLetters.show(outcome.deadLetterId, { body: true });
        assertHas(letter, { body: Buffer.from(body), errorMessage: 'no t_9' });
    });
    test('other failures back off within a doubling, capped range, and then run out', async ({ consumer, makeDue, }) => {
        const attempts = [];
        const handler = (_, ctx) => {
            attempts.push(ctx.attempt);
            throw new basics.RetryableError('busy');
        };
        const worker = consumer(handler, {
            retry: { maxAttempts: 5, baseMs: 100_000, maxMs: 500_000 },
        });
        for (const ceiling of [100_000, 200_000, 400_000, 500_000]) {
            const { status, delayMs } = await worker.process(digest());
            assert__default.default.equal(status, 'retry');
            assert__default.default.ok(delayMs >= ceiling / 2 && delayMs <= ceiling, `${delayMs} under ${ceiling}`);
            const early = await worker.process(digest());
            assertHas(early, { status: 'deferred', reason: 'NOT_DUE' });
            assert__default.default.ok(early.delayMs > 0 && early.delayMs <= delayMs);
            await makeDue();
        }
        assertHas(await worker.process(digest()), { reason: 'RETRIES_EXHAUSTED' });
        assertSame(attempts, [1, 2, 3, 4, 5]);
    });
    test('jobs that fail together come back apart', async ({ consumer }) => {
        const worker = consumer(throwing(new Error()));
        const jobs = Array.from({ length: 20 }, (_, i) => worker.process(digest(`j${i}`)));
        assert__default.default.ok(new Set((await Promise.all(jobs)).map(({ delayMs }) => delayMs)).size > 10);
    });
    test('a job that has failed for maxAgeMs is dead-lettered, though it has attempts left', async ({ consumer, age, }) => {
        const worker = consumer(throwing(new Error()));
        assertHas(await worker.process(digest()), { status: 'retry' });
        await age(DAY_MS);
        assertHas(await worker.process(digest()), { reason: 'RETRIES_EXHAUSTED' });
    });
    test('whatever is thrown is recorded, retried, and in the end dead-lettered', async ({ consumer, history, }) => {
        const circular = new Error('circular');
        Object.assign(circular, { self: circular, cause: circular });
        const { proxy, revoke } = Proxy.revocable({}, {});
        revoke();
        const hostile = Object.defineProperty(new Error(), 'message', { get: assert__default.default.fail });
        const odd = Object.assign(new Error('\ud83d'), { name: 'a\0b', code: 'x'.repeat(1e6) });
        const values = [undefined, null, 7n, Symbol('s'), Object.create(null), 'x'.repeat(1e6)];
        const thrown = [new Error('a\0b'), circular, proxy, hostile, odd, ...values];
        for (const [i, error] of thrown.entries()) {
            const worker = consumer(throwing(error), { retry: { maxAttempts: 2, baseMs: 0 } });
            assertSame(await worker.process(digest(`j${i}`)), { status: 'retry', delayMs: 0 });
            assertHas(await worker.process(digest(`j${i}`)), { reason: 'RETRIES_EXHAUSTED' });
            const events = (await history(`j${i}`)).events.map(({ event }) => event);
            assertSame(events, ['claimed', 'retry', 'claimed', 'dead-lettered']);
        }
    });
    test('a hung handler is aborted and retried, and its late result is dropped', async ({ consumer, makeDue, audit, clock, gate, }) => {
        const hung = gate();
        const outcome = consumer((_, ctx) => hung.pass(ctx), { timeoutMs: 20 }).process(digest());
        await hung.reached;
        await clock.advance(20);
        assertHas(await outcome, { status: 'retry' });
        assert__default.default.equal((await hung.reached).signal.reason.name, 'TimeoutError');
        assertSame(audit.at(-1)?.error, { name: 'TimeoutError' });
        hung.open('late');
        await makeDue();
        assertSame(await consumer().process(digest()), { status: 'completed', result: 'done' });
    });
    test('a rate limit spends no attempt, and pauses the other work of this consumer', async ({ consumer, history, makeDue, }) => {
        const handler = spy(throwing(new basics.RateLimitedError({ retryAfter: '600' })));
        const worker = consumer(handler, { retry: { maxAttempts: 1 } });
        const limited = { status: 'deferred', reason: 'RATE_LIMITED' };
        assertSame(await worker.process(digest()), { ...limited, delayMs: 600_000 });
        assertHas(await worker.process(digest('j2')), limited);
        assertHas(await worker.process('{'), { status: 'dead-lettered' });
        assertSame([worker.isReady, handler.calls.length], [false, 1]);
        const stop = new AbortController();
        const waiting = worker.ready(stop);
        stop.abort();
        await assert__default.default.rejects(waiting, { name: 'AbortError' });
        assertHas(await history(), { state: 'waiting', attempts: 0 });
        assertHas(await consumer().process(digest()), { reason: 'NOT_DUE' });
        await makeDue();
        assertHas(await consumer((_, ctx) => ctx.attempt).process(digest()), { result: 1 });
    });
    test('the pause ends, and Retry-After: 0 is no busy loop', async ({ consumer, clock }) => {
        const limit = new basics.RateLimitedError({ retryAfter: 0 });
        const handler = (job) => job.job_id === 'j1' && Promise.reject(limit);
        const worker = consumer(handler, { retry: { baseMs: 80 } });
        assertHas(await worker.process(digest()), { delayMs: 80 });
        await clock.run(worker.ready());
        assertHas(await worker.process(digest('j2')), { status: 'completed' });
    });
    test('maxAgeMs bounds a rate limit', async ({ consumer, age }) => {
        const limited = (retryAfter) => consumer(throwing(new basics.RateLimitedError({ retryAfter })));
        assertHas(await limited('9'.repeat(400)).process(digest('j2')), {
            reason: 'RETRIES_EXHAUSTED',
        });
        assertHas(await limited(3600).process(digest()), { reason: 'RATE_LIMITED' });
        await age(DAY_MS - 60_000);
        assertHas(await limited(3600).process(digest()), { reason: 'RETRIES_EXHAUSTED' });
    });
    const refunded = { RATE_LIMITED: new basics.RateLimitedError(), STORE_UNAVAILABLE: new basics.StoreError('x') };
    for (const [reason, error] of Object.entries(refunded)) {
        test(`a job that is ${reason} again and again backs off, and spends no attempt`, async ({ consumer, makeDue, history, until, hearWarnings, }) => {
            hearWarnings();
            for (const ceiling of [5_000, 10_000, 20_000, 40_000]) {
                const outcome = await consumer(throwing(error)).process(digest());
                assertHas(outcome, { status: 'deferred', reason });
                assert__default.default.ok(outcome.delayMs > ceiling / 2 && outcome.delayMs <= ceiling, `${outcome.delayMs}`);
                await until(async () => (await history()).state === 'waiting');
                await makeDue();
            }
            assertHas(await history(), { attempts: 0 });
        });
    }
}

const contract = boundary.weeklyDigest.with({ idempotencyKey: undefined });
function keyless(test) {
    test('equal bodies are a job for each publish, and each stays one through a redrive', async ({ consumer, store, }) => {
        const [send, fail] = [spy(), spy(throwing(new basics.TerminalError('GONE')))];
        const thenCall = (last) => async (_, ctx) => {
            await ctx.once('send', send, REVIEW);
            return last();
        };
        for (const publishId of ['a', 'b', 'a']) {
            await consumer(thenCall(fail), { contract }).process(digest(), { publishId });
        }
        assertSame([send.calls.length, fail.calls.length], [2, 2]);
        const fixed = consumer(thenCall(spy()), { contract });
        const outcomes = [];
        const to = sendingBy(async ({ body, jobKey, deduplicationId: messageId }) => outcomes.push((await fixed.process(body, { jobKey, messageId })).status));
        await store.deadLetters.redrive({ consumer: 'mailer' }, { to });
        outcomes.push((await fixed.process(digest(), { publishId: 'b' })).status);
        assertSame([outcomes, send.calls.length], [['completed', 'completed', 'duplicate'], 2]);
    });
    test("a router's name selects the letters of all its routes, and one redrive sends them", async ({ store, }) => {
        const catalog = boundary.defineCatalog({ name: 'media', contracts: { resize: {}, scan: {}, tag: {} } });
        const routerOf = (name, handler) => consumer$1.createRouter({
            ...{ name, store, catalog },
            handlers: { resize: handler, scan: handler, tag: { handler, name: `${name}-tagger` } },
        });
        for (const name of ['media', 'other']) {
            const router = routerOf(name, throwing(new basics.TerminalError('DISK_FULL')));
            for (const [n, type] of ['resize', 'scan', 'tag', 'new', 'new'].entries()) {
                await router.process('{}', { type, messageId: `m${n}` });
            }
        }
        const letters = await store.deadLetters.list({ consumer: 'media' });
        assertSame(letters.map(({ consumer }) => consumer), ['media/resize', 'media/scan', 'media-tagger', 'media', 'media']);
        for (const { filter, count } of await store.deadLetters.summary({ consumer: 'media' })) {
            assert__default.default.equal((await store.deadLetters.list(filter)).length, count);
        }
        assertHas((await store.deadLetters.list({ consumer: 'media/scan' }))[0], { router: 'media' });
        const fixed = routerOf('media', spy());
        const outcomes = [];
        const to = sendingBy(async ({ body, ...delivery }) => outcomes.push((await fixed.process(body, delivery)).status));
        await assert__default.default.rejects(store.deadLetters.redrive({ reason: 'DISK_FULL' }, { to }), /: media, other\.$/);
        await store.deadLetters.redrive({ consumer: 'media' }, { to });
        assertSame(outcomes, [...Array(3).fill('completed'), 'dead-lettered', 'dead-lettered']);
        const open = await store.deadLetters.list({ consumer: 'media' });
        assertSame(open.map(({ id }) => id), letters.slice(3).map(({ id }) => id));
    });
}

// Calls an adapter directly, so that a test can pass it what only a race would: a stale record.
function adapterCalls(adapter) {
    const read = async (wanted) => (await adapter.read([wanted], false))[0];
    const tryWrite = async (change) => (await adapter.write([change], false))[0];
    function batchesOf(items) {
        const most = adapter.mostInABatch ?? 1;
        const count = Math.ceil(items.length / most);
        return Array.from({ length: count }, (_, at) => items.slice(at * most, (at + 1) * most));
    }
    async function writeAll(changes) {
        for (const batch of batchesOf(changes)) {
            const written = await Promise.all(await adapter.write(batch, false));
            assert__default.default.ok(!written.includes(undefined), 'A change was refused, and nothing was in its way.');
        }
    }
    async function newLetterIds(count) {
        const found = [];
        for (const batch of batchesOf(Array.from({ length: count }, () => ({ newLetter: true })))) {
            found.push(...(await adapter.read(batch, false)));
        }
        return found.map(({ newLetter }) => newLetter);
    }
    const write = (change) => writeAll([change]);
    const readJob = async (key) => (await read({ key })).job;
    const readLetter = async (letterId) => (await read({ letterId })).letters?.[0];
    const draftLetter = async (members) => sampleLetter((await newLetterIds(1))[0], members);
    return {
        ...{ read, readJob, readLetter, tryWrite, write, writeAll, newLetterIds, draftLetter },
        async addJob(name, members) {
            const after = sampleJob(name, members);
            await write({ job: { after }, event: sampleEvent(after.key, 'claimed') });
            return readJob(after.key);
        },
        /** With `job`, the letter ends that job. */
        async addLetter(members, job) {
            const letter = await draftLetter(members);
            await write(deadLettering(letter, job));
            return readLetter(letter.id);
        },
        /** A copy of all that is kept of a job and of a dead letter, to compare with a later one. */
        async snapshot(key, letterId) {
            const { job, steps = [], letters = [] } = await read({ key, steps: true, letterId });
            const contents = await adapter.readContents([letterId]);
            const trail = await adapter.readTrail({ jobKey: key });
            return structuredClone({ job, steps, letters, contents, trail });
        },
    };
}

/** A clock whose time passes only on request, and whose random numbers are determined by `seed`. */
function virtualClock({ seed = 1, startsAt = Date.now() } = {}) {
    /** Sorted so that the next timer to fire is last. */
    const timers = [];
    let elapsed = 0;
    let state = seed;
    let uuids = 0;
    /** Mulberry32. */
    function random() {
        state = (state + 0x6d2b79f5) | 0;
        let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
        mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed);
        return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
    }
    async function runNextTimer() {
        const { at, callback } = timers.pop();
        elapsed = Math.max(elapsed, at);
        callback();
        await promises.setImmediate();
    }
    return {
        now: () => startsAt + elapsed,
        monotonic: () => elapsed,
        random,
        uuid: () => `00000000-0000-4000-8000-${String(++uuids).padStart(12, '0')}`,
        setTimer(ms, callback) {
            const timer = { at: elapsed + Math.max(0, Math.ceil(ms)), callback };
            timers.splice(timers.findLastIndex(({ at }) => at > timer.at) + 1, 0, timer);
            return () => void (timers.includes(timer) && timers.splice(timers.indexOf(timer), 1));
        },
        jump(ms) {
            elapsed += ms;
        },
        async advance(ms) {
            const end = elapsed + ms;
            await promises.setImmediate();
            while ((timers.at(-1)?.at ?? Number.POSITIVE_INFINITY) <= end)
                await runNextTimer();
            elapsed = Math.max(elapsed, end);
        },
        async run(promise) {
            let isSettled = false;
            Promise.allSettled([promise]).then(() => {
                isSettled = true;
            });
            await promises.setImmediate();
            while (!isSettled) {
                if (timers.length === 0)
                    throw new Error('The promise is pending, and no timer is left to run.');
                await runNextTimer();
            }
            return promise;
        },
    };
}

// What each test is given: a store of its own, consumers on it, and control of both their clocks.
/** Longer than any lease or backoff that a test ends with `makeDue`. */
const LONGEST_WAIT_MS = 900_000;
function withConsumers(store, clock) {
    const audit = [];
    return {
        store,
        /** The consumers' clock, which is not the store's. */
        clock,
        audit,
        /**
         * Makes a consumer. Each one acts as a separate worker, and by default all have the same name.
         */
        consumer: (handler = () => 'done', options = {}) => consumer$1.createConsumerOn(clock, {
            name: 'mailer',
            contract: boundary.weeklyDigest,
            store,
            handler: (job, ctx) => handler(job, ctx),
            onAudit: (record) => audit.push(record),
            ...options,
        }),
        history: (job = 'j1', customer = 'c1') => store.history({ consumer: 'mailer', key: [customer, job] }),
    };
}
/** `ended` aborts when the test is over, whether it passed or failed. */
function createSetup(tested, ended) {
    const { store } = tested;
    const adapter = Object(store)['~adapter'];
    const after = (undo) => ended.addEventListener('abort', () => undo());
    const age = async (ms) => void (await tested.age(ms));
    return {
        ...withConsumers(store, virtualClock()),
        adapter,
        direct: adapterCalls(adapter),
        after,
        age,
        /** Ends every backoff and lease. */
        makeDue: () => age(LONGEST_WAIT_MS),
        /** The time by the store's clock, worked out from a new payload's expiry. */
        async now() {
            const probe = { key: crypto.randomUUID(), subject: 'clock', data: null, ttlMs: 1 };
            return (await store.payloads.put(probe)).expiresAt.getTime() - probe.ttlMs;
        },
        /** The start of each record that holds `text`. */
        async recordsHolding(text) {
            const forms = [text, Buffer.from(text).toString('hex')];
            return (await tested.dump())
                .map((record) => Buffer.from(record).toString())
                .filter((record) => forms.some((form) => record.includes(form)))
                .map((record) => record.slice(0, 500));
        },
        gate() {
            const gate = createGate();
            after(gate.open);
            return gate;
        },
        async until(condition) {
            while (!(await condition())) {
                await boundary.sleep(10);
                ended.throwIfAborted();
            }
        },
        /** Collects the process warnings until the test ends, instead of printing them. */
        hearWarnings() {
            const warnings = [];
            const { emitWarning } = process;
            process.emitWarning = (text, options) => void warnings.push({ text: String(text), code: Object(options).code });
            after(() => Object.assign(process, { emitWarning }));
            return warnings;
        },
    };
}
/** Wraps a store, so that each of a consumer's calls passes through `intercept`. */
function intercepted(store, intercept) {
    const records = new Proxy(store['~records'], {
        get: (target, method) => target[method] &&
            ((...given) => intercept(() => target[method](...given), method, given)),
    });
    return { '~records': records };
}

const LOST = { status: 'deferred', reason: 'LEASE_LOST' };
function leases(test) {
    test('a job in other hands is deferred until their lease ends, at no cost', async ({ consumer, history, gate, }) => {
        const held = gate();
        const first = consumer(held.pass, { leaseMs: 600_000 }).process(digest());
        await held.reached;
        const second = await consumer().process(digest());
        assertHas(second, { status: 'deferred', reason: 'IN_PROGRESS' });
        assert__default.default.ok(second.delayMs > 400_000 && second.delayMs <= 600_000);
        held.open();
        await first;
        assertHas(await history(), { attempts: 1 });
    });
    test('of twenty deliveries at once, one runs', async ({ consumer }) => {
        const handler = spy();
        const deliveries = Array.from({ length: 20 }, () => consumer(handler).process(digest()));
        const others = (await Promise.all(deliveries)).filter(({ status }) => status !== 'completed');
        assertSame([handler.calls.length, others.length], [1, 19]);
        assert__default.default.ok(others.every((o) => o.status === 'duplicate' || o.reason === 'IN_PROGRESS'));
    });
    test('a worker does not take over from itself', async ({ consumer, makeDue, gate }) => {
        const held = gate();
        const worker = consumer(held.pass);
        const first = worker.process(digest());
        await held.reached;
        await makeDue();
        assertHas(await worker.process(digest()), { reason: 'IN_PROGRESS' });
        held.open();
        assertHas(await first, { status: 'completed' });
    });
    const lateActs = {
        completes: () => 'A',
        fails: () => Promise.reject(new Error()),
        'fails for good': () => Promise.reject(new basics.TerminalError('GONE')),
        'starts a step': (ctx, effect) => ctx.once('send', effect, REVIEW),
    };
    for (const [name, act] of Object.entries(lateActs)) {
        test(`a stale worker that ${name} changes nothing`, async ({ consumer, makeDue, history, store, gate, }) => {
            const [stalled, effect] = [gate(), spy()];
            const handler = (_, ctx) => stalled.pass().then(() => act(ctx, effect));
            const stale = consumer(handler).process(digest());
            await stalled.reached;
            await makeDue();
            assertHas(await consumer(() => 'B').process(digest()), { status: 'completed' });
            stalled.open();
            assertSame(await stale, { ...LOST, delayMs: 0 });
            assertSame(await consumer().process(digest()), { status: 'duplicate', result: 'B' });
            assertHas((await history()).events[1], { attempt: 2, reason: 'LEASE_EXPIRED' });
            assertSame([effect.calls.length, await store.deadLetters.list()], [0, []]);
        });
    }
    test('a stale worker cannot end the attempt of its successor', async ({ consumer, makeDue, gate, }) => {
        const [a, b] = [gate(), gate()];
        const stale = consumer(a.pass).process(digest());
        await a.reached;
        await makeDue();
        const successor = consumer(b.pass).process(digest());
        await b.reached;
        a.open('A');
        assertSame(await stale, { ...LOST, delayMs: 30_000 });
        b.open('B');
        assertSame(await successor, { status: 'completed', result: 'B' });
    });
    test('a live worker renews its lease', async ({ consumer, history, clock, age, now, gate, until, }) => {
        const held = gate();
        const outcome = consumer(held.pass).process(digest());
        await held.reached;
        await age(30_000);
        await clock.advance(10_000);
        await until(async () => Number((await history()).dueAt) > (await now()));
        assertHas(await consumer().process(digest()), { reason: 'IN_PROGRESS' });
        held.open();
        assertHas(await outcome, { status: 'completed' });
    });
    test('a renewal that finds the job taken over aborts the signal', async ({ consumer, makeDue, clock, gate, }) => {
        const held = gate();
        const outcome = consumer((_, ctx) => held.pass(ctx)).process(digest());
        const { signal } = await held.reached;
        await makeDue();
        await consumer().process(digest());
        await clock.advance(10_000);
        assertHas(await outcome, LOST);
        assert__default.default.equal(signal.reason.name, 'LeaseLostError');
    });
    test('a renewal that arrives late cannot undo a backoff', async ({ consumer, store, history, }) => {
        const claims = [];
        const watched = intercepted(store, (send, method, [command]) => {
            if (method === 'claim')
                claims.push(command);
            return send();
        });
        const options = { store: watched, retry: { baseMs: 600_000 } };
        await consumer(throwing(new Error()), options).process(digest());
        const { dueAt } = await history();
        assert__default.default.equal(await store['~records'].renew(claims[0].lease), true);
        assertHas(await history(), { dueAt });
    });
    const endings = {
        completed: (sent) => sent,
        retry: throwing(new Error()),
        deferred: throwing(new basics.RateLimitedError()),
        'dead-lettered': throwing(new basics.TerminalError('GONE')),
    };
    for (const [status, end] of Object.entries(endings)) {
        test(`each write of a job that ends as ${status} may be repeated after a lost reply`, async ({ consumer, store, history, }) => {
            const repeating = intercepted(store, (send, method) => method === 'claim' ? send() : send().then(send));
            const mail = spy(() => 'm1');
            const handler = (_, ctx) => ctx.once('send', mail, REVIEW).then(end);
            assertHas(await consumer(handler, { store: repeating }).process(digest()), { status });
            const { events, attempts, steps } = await history();
            assertSame(events.map(({ event }) => event), ['claimed', status]);
            const spent = status === 'deferred' ? 0 : 1;
            assertSame([attempts, steps[0].state, mail.calls.length], [spent, 'done', 1]);
        });
    }
    test('a job whose lease has expired twice waits to run alone, and so does the next', async ({ consumer, makeDue, history, gate, until, }) => {
        for (const dead of [gate(), gate()]) {
            consumer(dead.pass).process(digest());
            await dead.reached;
            await makeDue();
        }
        const gates = { before: gate(), j1: gate(), after: gate() };
        const worker = consumer((job) => gates[job.job_id].pass());
        const outcomes = [worker.process(digest('before'))];
        await gates.before.reached;
        outcomes.push(worker.process(digest()));
        await until(() => !worker.isReady);
        outcomes.push(worker.process(digest('after')));
        assertHas(await history(), { attempts: 2 });
        gates.before.open();
        await gates.j1.reached;
        assertSame([await history('after'), worker.isReady], [undefined, false]);
        gates.j1.open();
        gates.after.open();
        for (const outcome of outcomes)
            assertHas(await outcome, { status: 'completed' });
        assert__default.default.equal(worker.isReady, true);
    });
    test('no job waits more than a minute for one that runs alone, or is to', async (setup) => {
        const { consumer, clock, gate, until } = setup;
        // No lease is renewed within this test's two minutes, so the dead workers stay silent.
        const longJobs = { timeoutMs: Infinity, leaseMs: 600_000 };
        for (const dead of [gate(), gate()]) {
            consumer(dead.pass, longJobs).process(digest());
            await dead.reached;
            await setup.makeDue();
        }
        const gates = { long: gate(), j1: gate() };
        const worker = consumer((job) => gates[job.job_id]?.pass(), longJobs);
        worker.process(digest('long'));
        await gates.long.reached;
        worker.process(digest());
        await until(() => !worker.isReady);
        const after = worker.process(digest('after'));
        await clock.advance(60_000);
        await gates.j1.reached;
        assert__default.default.equal(worker.isReady, false);
        await clock.advance(60_000);
        assertHas(await after, { status: 'completed' });
        assert__default.default.equal(worker.isReady, true);
    });
}

// How long an adapter keeps the record of an offloaded message.
function sampleOffload(name, members = {}) {
    const subjectHashes = [basics.sha256('C1'), basics.sha256('c1')];
    return { name, home: store.STORE_HOME, subjectHashes, data: Buffer.from('first'), ...members };
}
/** The names of the records that will be spent in so many days. */
async function spentIn({ adapter, direct }, days, home = store.STORE_HOME) {
    const { now } = await direct.read({});
    return (await adapter.offloads.findSpent(home, now + days * DAY_MS, 100)).toSorted();
}
function offloadRecords(test) {
    test('keep extends every record that it names, and shortens none', async (setup) => {
        const { offloads } = setup.adapter;
        await offloads.add(sampleOffload('long'), 9 * DAY_MS);
        for (const name of ['short', 'unnamed'])
            await offloads.add(sampleOffload(name), DAY_MS);
        await offloads.keep(['long', 'missing', 'short'], 5 * DAY_MS);
        assertSame(await spentIn(setup, 2), ['unnamed']);
        assertSame(await spentIn(setup, 6), ['short', 'unnamed']);
    });
    test('a released record is empty and spent, and neither add nor keep undoes that', async (setup) => {
        const { offloads } = setup.adapter;
        await offloads.add(sampleOffload('a'), DAY_MS);
        await offloads.release(basics.sha256('c1'), false);
        await offloads.add(sampleOffload('a'), DAY_MS);
        await offloads.keep(['a'], DAY_MS);
        assertSame(await offloads.readData('a'), undefined);
        assertSame((await offloads.release(basics.sha256('C1'), true)).length, 0);
        assertSame(await spentIn(setup, 0), ['a']);
    });
    test('spent records are found only in their own home', async (setup) => {
        const { offloads } = setup.adapter;
        const home = 's3://bucket/prefix';
        await offloads.add(sampleOffload('here'), DAY_MS);
        await offloads.add(sampleOffload('there', { home, data: undefined }), DAY_MS);
        assertSame(await spentIn(setup, 2), ['here']);
        assertSame(await spentIn(setup, 2, home), ['there']);
    });
}

const SECRET = 'a long text 界';
async function offloaded({ store: store$1, consumer }, delayMs = 0) {
    const offload = store.storeOffload(store$1);
    const body = Buffer.from(digest('j1', { note: SECRET }));
    const pointer = await store.offloaderOf(offload)?.put(body, ['C1', 'c1'].map(basics.subjectHash), delayMs);
    const deliver = (handler) => consumer(handler, { offload, contract: boundary.weeklyDigest }).process(pointer);
    return { pointer, deliver };
}
function offloads(test) {
    test('a message comes back whole, and each delivery keeps it for as long as its job', async (setup) => {
        const { deliver } = await offloaded(setup);
        await setup.age(20 * DAY_MS);
        assertHas(await deliver((job) => Object(job).note), { status: 'completed', result: SECRET });
        await setup.age(20 * DAY_MS);
        assertHas(await setup.store.prune(), { payloads: 0 });
        assertHas(await deliver(), { status: 'duplicate' });
        await setup.age(31 * DAY_MS);
        assertHas(await setup.store.prune(), { payloads: 1 });
        assertHas(await deliver(), { status: 'dead-lettered', reason: 'OFFLOAD_MISSING' });
    });
    test('a delayed message is kept from when it is due', async (setup) => {
        const { deliver } = await offloaded(setup, 40 * DAY_MS);
        await setup.age(60 * DAY_MS);
        await setup.store.prune();
        assertHas(await deliver(), { status: 'completed' });
    });
    test('a dead letter keeps its message, also once it is redriven and pruned', async (setup) => {
        const { store, age } = setup;
        const { pointer, deliver } = await offloaded(setup);
        await deliver(throwing(new basics.TerminalError('GONE')));
        await age(100 * DAY_MS);
        await store.prune();
        await age(100 * DAY_MS);
        const sent = [];
        const to = sendingBy(({ body }) => sent.push(body));
        await store.deadLetters.redrive({ consumer: 'mailer' }, { to });
        assert__default.default.deepEqual(sent, [pointer]);
        assertHas(await store.prune(), { deadLetters: 1, payloads: 0 });
        await age(DAY_MS);
        await store.prune();
        assertHas(await deliver(), { status: 'completed' });
    });
    test("a correction reads the message by its consumer's offload", async (setup) => {
        const { store: store$1 } = setup;
        const { deliver } = await offloaded(setup);
        const { deadLetterId } = await deliver(throwing(new basics.TerminalError('GONE')));
        const offload = store.storeOffload(store$1, { thresholdBytes: 0 });
        const consumer = setup.consumer(({ digest_ref }) => digest_ref, { offload });
        const sent = [];
        await store$1.deadLetters.correct(deadLetterId, {
            body: digest('j1', { digest_ref: 'fixed' }),
            consumer: consumer,
            to: sendingBy(({ body }) => sent.push(body)),
        });
        assert__default.default.equal(sent[0].includes('fixed'), false);
        assertHas(await consumer.process(sent[0]), { result: 'fixed' });
    });
    test("erasure removes its subject's messages, and nobody else's", async (setup) => {
        const { store, recordsHolding } = setup;
        const { deliver } = await offloaded(setup);
        assertHas(await store.erase('c2'), { payloads: 0 });
        assertHas(await store.erase('c1', { dryRun: true }), { payloads: 1 });
        assert__default.default.notDeepEqual(await recordsHolding(SECRET), []);
        assertHas(await store.erase('c1'), { payloads: 1 });
        assert__default.default.deepEqual(await recordsHolding(SECRET), []);
        assertHas(await store.erase('C1'), { payloads: 0 });
        assertHas(await deliver(), { reason: 'OFFLOAD_MISSING' });
        assertHas(await store.deadLetters.summary(), { length: 0 });
    });
    test("erasure removes a letter that only points to its subject's message", async (setup) => {
        const { pointer } = await offloaded(setup);
        assertHas(await setup.consumer().process(pointer), { status: 'dead-lettered' });
        assertHas(await setup.store.erase('c2'), { deadLetters: 0 });
        assertHas(await setup.store.erase('c1'), { deadLetters: 1, payloads: 1 });
    });
    test('erasure finds a message by either form of its subject', async (setup) => {
        await offloaded(setup);
        assertHas(await setup.store.erase('C1'), { payloads: 1 });
        assert__default.default.deepEqual(await setup.recordsHolding(SECRET), []);
    });
}

const REFUSED = [
    ['MALFORMED_JSON', '{"n":"x'],
    ['EMPTY_MESSAGE', ''],
    ['INVALID_UTF8', Buffer.from([0x22, 0xff, 0x00, 0x22])],
    ['DUPLICATE_KEY', '{"a":1,"a":2}'],
    ['UNSAFE_NUMBER', digest().replace('}', ',"id":9007199254740993}')],
    ['TOO_DEEP', '['.repeat(65) + ']'.repeat(65)],
    ['UNSUPPORTED_VERSION', digest('j1', { schema_version: 2 })],
    ['SCHEMA_VIOLATION', digest('j1', { digest_ref: 7 })],
    ['SCHEMA_VIOLATION', digest('j1', { 'a\0b': 1, job_id: { nested: '\0' } })],
    ['SCHEMA_VIOLATION', JSON.stringify(digest())],
    ['SCHEMA_VIOLATION', 'null'],
    ['INVALID_UTF8', digest('\ud83d')],
    ['MESSAGE_TOO_LARGE', digest('j1', { t: '界'.repeat(90_000) })],
];
function outcomes(test) {
    test('a job runs once, and a duplicate gets its result', async ({ consumer }) => {
        const handler = spy((job, { attempt, version }) => ({
            to: job.job_id,
            attempt,
            version,
        }));
        const result = { to: 'j1', attempt: 1, version: 1 };
        assertSame(await consumer(handler).process(digest()), { status: 'completed', result });
        assertSame(await consumer(handler).process(digest()), { status: 'duplicate', result });
        assert__default.default.equal(handler.calls.length, 1);
    });
    test('key order, white space, escapes and a BOM do not change a job', async ({ consumer }) => {
        const worker = consumer();
        await worker.process(digest());
        const respelled = '\ufeff{ "digest_ref": "r1", "customer_id": "\\u00631",\r\n"job_id": "j1", "schema_version": 1 }';
        const bytes = new TextEncoder().encode(respelled);
        for (const body of [respelled, bytes, bytes.buffer]) {
            assertSame(await worker.process(body), { status: 'duplicate', result: 'done' });
        }
    });
    test("a job's key is the SHA-256 of the canonical name and key values", async ({ consumer, audit, }) => {
        await consumer().process(digest());
        const expected = crypto$1.createHash('sha256').update('["mailer","c1","j1"]').digest('hex');
        assert__default.default.equal(audit[0].jobKey, expected);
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
            const body = digest(job, { customer_id });
            const outcome = await consumer(() => 'a\0b').process(body, { messageId: job });
            assertSame(outcome, { status: 'completed', result: 'a\0b' });
            assertHas(await consumer().process(body), { status: 'duplicate', result: 'a\0b' });
            assert__default.default.equal((await history(job, customer_id)).identifiers.job_id, [...job].slice(0, 256).join(''));
        }
    });
    test('a known key under another type is a conflict, and no type matches any', async ({ consumer, }) => {
        const deliver = (job, type) => consumer().process(digest(job), { type });
        for (const type of ['charge', 'a\0b\ud800']) {
            assertHas(await deliver(JSON.stringify(type), type), { status: 'completed' });
            assertHas(await deliver(JSON.stringify(type), 'refund'), { reason: 'KEY_CONFLICT' });
            assertHas(await deliver(JSON.stringify(type), type), { status: 'duplicate' });
            assertHas(await deliver(JSON.stringify(type)), { status: 'duplicate' });
        }
        await deliver('untyped');
        assertHas(await deliver('untyped', 'refund'), { status: 'duplicate' });
    });
    test("a consumer's name scopes its records", async ({ consumer }) => {
        await consumer().process(digest());
        assertHas(await consumer(() => 1, { name: 'other' }).process(digest()), { result: 1 });
    });
    test('a refused message is one dead letter with its bytes, and the next job runs', async ({ consumer, store, }) => {
        const handler = spy();
        const worker = consumer(handler);
        for (const [reason, body] of REFUSED) {
            const outcome = await worker.process(body);
            assertHas(outcome, { status: 'dead-lettered', reason });
            assertSame(await worker.process(body), outcome);
            const letter = await store.deadLetters.show(outcome.deadLetterId, { body: true });
            assertHas(letter, { reason, deliveries: 2, body: Buffer.from(body) });
        }
        assert__default.default.equal((await store.deadLetters.list()).length, REFUSED.length);
        assert__default.default.equal(handler.calls.length, 0);
        assertHas(await worker.process(digest()), { status: 'completed' });
    });
    test('a tombstone, and a string with half an emoji, are refused rather than repaired', async ({ consumer, }) => {
        const worker = consumer();
        assertHas(await worker.process(null), { reason: 'EMPTY_MESSAGE' });
        assertHas(await worker.process(undefined), { reason: 'EMPTY_MESSAGE' });
        const cut = digest('界j1').replace('j1', 'ok😀'.slice(0, 3));
        assertHas(await worker.process(cut), { reason: 'INVALID_UTF8' });
    });
    test('of a huge body, 16 MiB and the true size are kept', async ({ consumer, store }) => {
        const huge = Buffer.alloc(16 * 2 ** 20 + 5, 'x');
        const { deadLetterId: id } = await consumer().process(huge);
        const letter = await store.deadLetters.show(id, { body: true });
        assertSame([letter?.bytes, letter?.body?.length], [huge.length, 16 * 2 ** 20]);
        assertSame(await store.deadLetters.redrive({ ids: [id] }, { dryRun: true }), {
            redriven: [],
            skipped: [{ id, reason: 'BODY_TRUNCATED' }],
        });
    });
    test('a caller may reuse its buffer while the message is processed', async ({ consumer, store, }) => {
        const buffer = Buffer.from('{oops');
        const pending = consumer().process(buffer);
        buffer.fill(0);
        const letter = await store.deadLetters.show((await pending).deadLetterId, { body: true });
        assert__default.default.equal(letter?.body?.toString(), '{oops');
    });
    test('other content under a known key is a conflict, and leaves the record alone', async ({ consumer, history, gate, }) => {
        const other = digest('j1', { digest_ref: 'r2' });
        const held = gate();
        const first = consumer(held.pass).process(digest());
        await held.reached;
        const conflict = await consumer().process(other);
        assertHas(conflict, { status: 'dead-lettered', reason: 'KEY_CONFLICT' });
        held.open('first');
        assertHas(await first, { status: 'completed' });
        assertSame(await consumer().process(other), conflict);
        assertHas(await history(), { state: 'completed', attempts: 1 });
        const lenient = consumer(undefined, { onConflict: 'duplicate' });
        assertSame(await lenient.process(other), { status: 'duplicate', result: 'first' });
    });
    test('the same key in another version is the same job', async ({ consumer }) => {
        const contract = boundary.weeklyDigest.with({
            versions: { 2: { type: 'object', required: ['customer_id', 'job_id'] } },
        });
        const worker = consumer(undefined, { contract });
        await worker.process(digest());
        const again = digest('j1', { schema_version: 2, locale: 'de' });
        assertHas(await worker.process(again), { status: 'duplicate' });
    });
    test('a contract may have no versions, no subject, and a numeric key', async ({ consumer }) => {
        const schema = { type: 'object', required: ['id'] };
        const contract = boundary.defineContract({ name: 'tick', schema, idempotencyKey: ['id'] });
        const worker = consumer((_, ctx) => typeof ctx.version, { contract });
        assertHas(await worker.process('{"id":1}'), { status: 'completed', result: 'undefined' });
        assertHas(await worker.process('{"id":1.0}'), { status: 'duplicate' });
        assertHas(await worker.process('{"id":"1"}'), { status: 'completed' });
        assertHas(await worker.process('{"id":1,"x":1}'), { reason: 'KEY_CONFLICT' });
    });
    test('a reminder is known by its event', async ({ consumer, audit }) => {
        const worker = consumer(undefined, { contract: boundary.userReminder });
        const reminder = { reminder_id: 'r', user_id: 'u', template_id: 't', event_id: 'e' };
        await worker.process(JSON.stringify(reminder));
        assertHas(await worker.process(JSON.stringify(reminder)), { status: 'duplicate' });
        assertHas(audit[0], { version: 1, identifiers: { event_id: 'e', reminder_id: 'r' } });
    });
    test('null, false and undefined are results like any other', async ({ consumer }) => {
        for (const result of [null, false, 0, '', undefined]) {
            const worker = consumer(() => result);
            await worker.process(digest(`job ${result}`));
            const again = await worker.process(digest(`job ${result}`));
            assertSame(again, { status: 'duplicate', result });
        }
    });
    test('a result that cannot be stored never reruns the work', async ({ consumer, history, hearWarnings, }) => {
        const warnings = hearWarnings();
        for (const [i, result] of [
            () => { },
            { toJSON: assert__default.default.fail },
            'x'.repeat(17 * 2 ** 20),
        ].entries()) {
            const worker = consumer(() => result);
            assert__default.default.equal((await worker.process(digest(`j${i}`))).result, result);
            assertHas(await worker.process(digest(`j${i}`)), { status: 'duplicate', result: undefined });
            assertHas(await history(`j${i}`), { state: 'completed', reason: 'RESULT_NOT_STORED' });
        }
        assert__default.default.equal(warnings[0].code, 'RESULT_NOT_STORED');
    });
    test('a parsed object as the body is the fault of the caller, and loses no message', async ({ consumer, store, hearWarnings, }) => {
        const warnings = hearWarnings();
        const outcome = await consumer().process(JSON.parse(digest()));
        assertHas(outcome, { status: 'deferred', reason: 'WRONG_CALL' });
        assert__default.default.match(warnings[0].text, /bytes or a string.*processValue/);
        assertSame(await store.deadLetters.list(), []);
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
            await worker.process(digest(`j${i}`));
            assertSame(await worker.process(digest(`j${i}`)), { status: 'duplicate', result });
        }
    });
    test("under one name, another contract's job with the same key is never a duplicate", async ({ consumer, store, makeDue, }) => {
        const named = (name, version = 1) => boundary.defineContract({
            name,
            versions: { [version]: { type: 'object', required: ['job_id'] } },
            idempotencyKey: ['job_id'],
        });
        await consumer(undefined, { contract: named('send') }).process(digest());
        const copies = [
            [{ contract: named('void') }, digest()],
            [{ contract: named('void', 2) }, digest('j1', { schema_version: 2 })],
            [{ contract: named('void'), onConflict: 'duplicate' }, digest('j1', { more: 1 })],
        ];
        for (const [options, body] of copies) {
            const { reason, deadLetterId } = await consumer(unreachable, options).process(body);
            assert__default.default.equal(reason, 'KEY_CONFLICT');
            assert__default.default.match((await store.deadLetters.show(deadLetterId))?.hint ?? '', /contract 'send' has this key/);
        }
        // A contract that is renamed in a deploy still finishes its jobs.
        await consumer(unreachable, { contract: named('send') }).process(digest('j2'));
        await makeDue();
        const renamed = consumer(undefined, { contract: named('mail') });
        assertHas(await renamed.process(digest('j2')), { status: 'completed' });
        const halfDone = (_, ctx) => ctx.once('call', () => 1, { ifUncertain: 'review' }).then(unreachable);
        await consumer(halfDone, { contract: named('send') }).process(digest('j3'));
        await makeDue();
        assertHas(await renamed.process(digest('j3')), { reason: 'KEY_CONFLICT' });
    });
    test('copies with and without the default version, or another trace id, are one job', async ({ consumer, }) => {
        const contract = boundary.defineContract({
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
            assert__default.default.equal(await deliver(id, first), 'completed');
            for (const copy of spellings)
                assert__default.default.equal(await deliver(id, copy), 'duplicate');
            assert__default.default.equal(await deliver(id, { meta: { other: 1 } }), 'KEY_CONFLICT');
        }
    });
}

const week = { key: 'c1/week 10', subject: 'c1', data: { b: ['界\0'], a: 1 }, ttlMs: DAY_MS };
function payloads(test) {
    test('a payload comes back equal, under its content hash and expiry', async ({ store }) => {
        const { payloads } = store;
        const { ref, contentHash, expiresAt } = await payloads.put(week);
        assertSame(await payloads.get(ref, { subject: 'c1' }), week.data);
        const canonical = String.raw `{"a":1,"b":["界\u0000"]}`;
        assert__default.default.equal(contentHash, crypto$1.createHash('sha256').update(canonical).digest('hex'));
        assert__default.default.equal(Math.round((expiresAt.getTime() - Date.now()) / DAY_MS), 1);
    });
    test('the same key gives the same ref, and its first data stands until it expires', async ({ store, age, }) => {
        const first = await store.payloads.put(week);
        assertSame(await store.payloads.put({ ...week, data: 2 }), first);
        await assert__default.default.rejects(store.payloads.put({ ...week, subject: 'c2' }), /another subject's/);
        await age(DAY_MS);
        assert__default.default.equal((await store.payloads.put({ ...week, data: 2 })).ref, first.ref);
        assert__default.default.equal(await store.payloads.get(first.ref, { subject: 'c1' }), 2);
    });
    test('one prune removes more expired payloads than fit in a batch', async ({ store, age }) => {
        for (const key of 'abcde')
            await store.payloads.put({ ...week, key });
        await age(DAY_MS);
        assertHas(await store.prune({ batchSize: 2 }), { payloads: 5 });
    });
    test('a repeated put does not bring an erased payload back', async ({ store }) => {
        await store.payloads.put(week);
        await store.erase('c1');
        const { ref, contentHash } = await store.payloads.put(week);
        assert__default.default.equal(contentHash, undefined);
        await assert__default.default.rejects(store.payloads.get(ref, { subject: 'c1' }), { reason: 'PAYLOAD_ERASED' });
    });
    test('an erased payload outlasts a prune, so that a put still cannot bring it back', async ({ store, }) => {
        await store.payloads.put(week);
        await store.erase('c1');
        await store.prune();
        assertHas(await store.payloads.put(week), { contentHash: undefined });
    });
    test('erasure empties a payload that has expired, and leaves no hash of it', async (setup) => {
        const { store, age, recordsHolding } = setup;
        const { contentHash } = await store.payloads.put({ ...week, data: 'a secret' });
        await age(2 * DAY_MS);
        await store.erase('c1');
        assertSame(await recordsHolding('a secret'), []);
        assertSame(await recordsHolding(String(contentHash)), []);
    });
    test('a payload is kept for more milliseconds than 32 bits hold', async ({ store, age }) => {
        const { ref } = await store.payloads.put({ ...week, ttlMs: 100 * DAY_MS });
        await age(99 * DAY_MS);
        assertSame(await store.payloads.get(ref, { subject: 'c1' }), week.data);
    });
    const faults = {
        PAYLOAD_MISSING: ({ age, store }) => age(DAY_MS).then(() => store.prune()),
        PAYLOAD_EXPIRED: ({ age }) => age(DAY_MS),
        PAYLOAD_ERASED: ({ store }) => store.erase('c1'),
        PAYLOAD_WRONG_SUBJECT: ({ age, store }) => age(DAY_MS).then(() => store.payloads.put({ ...week, subject: 'c2' })),
    };
    for (const [reason, causeFault] of Object.entries(faults)) {
        test(`${reason} is a dead letter at once`, async (setup) => {
            const { payloads } = setup.store;
            const { ref } = await payloads.put(week);
            await causeFault(setup);
            const handler = (job) => payloads.get(job.digest_ref, { subject: job.customer_id });
            const outcome = await setup.consumer(handler).process(digest('j1', { digest_ref: ref }));
            assertHas(outcome, { status: 'dead-lettered', reason });
        });
    }
    test('what is no ref is missing, and what is no payload is refused', async ({ store }) => {
        const { payloads } = store;
        await assert__default.default.rejects(payloads.get('s3://bucket/key', { subject: 'c1' }), {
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
            await assert__default.default.rejects(payloads.put({ ...week, ...mistake }), error);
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
            await assert__default.default.rejects(payloads.get(ref, mistaken(options)), TypeError);
        }
    });
}

function pruning(test) {
    test('pruning removes all that is past retention, in batches, and nothing newer', async (setup) => {
        await leaveTraces(setup, 'cus_old');
        await setup.consumer().process('{"not JSON, about cus_old');
        assertSame(await setup.store.prune(), { jobs: 0, deadLetters: 0, payloads: 0 });
        await setup.age(31 * DAY_MS);
        await leaveTraces(setup, 'cus_new');
        const kept = await setup.store.subjectHistory('cus_new');
        const pruned = await setup.store.prune({ batchSize: 2, openDeadLettersMs: 30 * DAY_MS });
        assertSame(pruned, { jobs: 3, deadLetters: 7, payloads: 1 });
        assertSame(await setup.recordsHolding('cus_old'), []);
        assertSame(await setup.store.subjectHistory('cus_new'), kept);
        await setup.age(31 * DAY_MS);
        await setup.store.prune({ batchSize: 1, openDeadLettersMs: 30 * DAY_MS });
        assertSame(await setup.recordsHolding(''), []);
        assertHas(await setup.consumer().process(digest('sent', { customer_id: 'cus_old' })), {
            status: 'completed',
        });
    });
    test('by default an open letter and its job are never pruned, so a mail goes once', async ({ consumer, store, age, }) => {
        const send = spy(throwing(new Error()));
        const worker = consumer((_, ctx) => ctx.once('send', send, REVIEW));
        const outcome = await worker.process(digest());
        await age(400 * DAY_MS);
        assertSame(await store.prune({ jobsMs: 0, deadLettersMs: 0 }), {
            jobs: 0,
            deadLetters: 0,
            payloads: 0,
        });
        assertSame([await worker.process(digest()), send.calls.length], [outcome, 1]);
    });
    test('a job whose open letter was pruned runs again, and a discarded one does not', async ({ consumer, store, age, }) => {
        let mails = 0;
        const failing = consumer(async (_, ctx) => {
            await ctx.once('send', () => ++mails, { ifUncertain: 'review' });
            throw new basics.TerminalError('GONE');
        });
        await failing.process(digest('open'));
        await store.deadLetters.discard({
            ids: [(await failing.process(digest('shut'))).deadLetterId],
        });
        await age(2 * DAY_MS);
        assertHas(await store.prune({ deadLettersMs: DAY_MS, openDeadLettersMs: DAY_MS }), {
            jobs: 0,
            deadLetters: 2,
        });
        const { deadLetterId } = await failing.process(digest('open'));
        assertHas(await failing.process(digest('shut')), { status: 'dead-lettered' });
        assertSame((await store.deadLetters.list()).map(({ id }) => id), [deadLetterId]);
        assert__default.default.equal(mails, 2);
    });
    test('an erased job is kept until it would have been due, so its message stays a duplicate', async ({ consumer, store, age, }) => {
        const snoozing = consumer(throwing(new basics.SnoozeError({ delayMs: 20 * DAY_MS })));
        await snoozing.process(digest());
        await store.erase('c1');
        await age(20 * DAY_MS);
        await store.prune({ jobsMs: 10 * DAY_MS });
        assertHas(await consumer().process(digest()), { status: 'duplicate' });
    });
    test('a job outlives its retention while it can be redriven, or is not yet due', async ({ consumer, store, age, }) => {
        await consumer(throwing(new basics.TerminalError('GONE'))).process(digest());
        const slow = { retry: { baseMs: 20 * DAY_MS, maxMs: 20 * DAY_MS, maxAgeMs: 99 * DAY_MS } };
        await consumer(throwing(new Error()), slow).process(digest('j2'));
        await age(2 * DAY_MS);
        assertHas(await store.prune({ jobsMs: DAY_MS }), { jobs: 0 });
        await store.deadLetters.discard({ ids: ['1'] });
        assertHas(await store.prune({ jobsMs: DAY_MS }), { jobs: 1, deadLetters: 0 });
        await assert__default.default.rejects(store.prune(mistaken({ days: 7 })), /no option 'days'/);
        await assert__default.default.rejects(store.prune(mistaken(7)), /retention must be an object/);
    });
}

// What an adapter's searches select, and in which order.
const keysOf = (jobs) => jobs.map(({ key }) => key);
function queries(test) {
    test("a subject's jobs, and those with a number as identifier, come newest first", async (setup) => {
        const { adapter, direct, age } = setup;
        const message = sampleMessage({ identifiers: { order: 42 } });
        const newestFirst = [];
        for (const name of ['j1', 'j2', 'j3']) {
            newestFirst.unshift((await direct.addJob(name, { message })).key);
            await age(1000);
        }
        const found = await adapter.findJobs({ subjectHash: basics.sha256('c1'), limit: 2 });
        assertSame(keysOf(found), newestFirst.slice(0, 2));
        assertSame(await adapter.findMentions('42', 100), newestFirst);
    });
    test('a running job is not among the waiting, but can be overdue', async (setup) => {
        const { adapter, direct, store, age } = setup;
        await direct.addJob('running');
        const waiting = await direct.addJob('waiting');
        await direct.write({ job: jobUpdate(waiting, { state: 'waiting' }) });
        assertSame(keysOf(await adapter.findJobs({ waitingOf: 'mailer', limit: 10 })), [waiting.key]);
        await age(DAY_MS);
        assertHas((await store.status())[0], { overdue: 2 });
        assertHas((await store.health())[0], { overdue: 2 });
    });
    test('pages of the oldest jobs miss none of those created at one time', async (setup) => {
        const { adapter, direct } = setup;
        // The adapter sets the time, so jobs can only share one by being written together.
        const jobs = Array.from({ length: 100 }, (_, at) => sampleJob(`j${at}`));
        await direct.writeAll(jobs.slice(0, 50).map((after) => ({ job: { after } })));
        await Promise.all(jobs.slice(50).map((after) => direct.write({ job: { after } })));
        const createdUntil = (await direct.read({})).now + 1000;
        const found = [];
        while (found.length <= jobs.length) {
            const page = await adapter.findJobs({ createdUntil, after: found.at(-1), limit: 3 });
            if (page.length === 0)
                break;
            found.push(...page);
        }
        assertSame(found.length, jobs.length);
        assertSame(keysOf(found).sort(), keysOf(jobs).sort());
    });
    test('letters are selected by their times, their job and their lack of a subject', async (setup) => {
        const { adapter, direct, age } = setup;
        const { id: repeated } = await direct.addLetter({ jobKey: basics.sha256('j1') });
        await age(DAY_MS);
        const { id: ownerless } = await direct.addLetter({ isOwnerless: true, subjectHashes: [] });
        await age(DAY_MS);
        const again = { deliveries: 2, lastSeenAt: store.NOW };
        await direct.write({ letter: letterUpdate(await direct.readLetter(repeated), again) });
        const { createdAt } = await direct.readLetter(ownerless);
        const cases = [
            [{ since: createdAt }, [ownerless]],
            [{ until: createdAt }, [repeated]],
            [{ seenUntil: createdAt + DAY_MS / 2 }, [ownerless]],
            [{ isOwnerless: true }, [ownerless]],
            [{ jobKeys: [basics.sha256('j2'), basics.sha256('j1')] }, [repeated]],
            [{ jobKeys: [] }, []],
        ];
        for (const [selection, ids] of cases) {
            const found = await adapter.findLetters(selection, store.EVERY_OPEN);
            assertSame({ selection, ids: found.map(({ id }) => id) }, { selection, ids });
        }
    });
}

const gone = throwing(new basics.TerminalError('GONE'));
/** A transport whose consumer is done with a message before its sender hears the confirmation. */
function straightTo(worker) {
    const outcomes = [];
    return { outcomes, ...sendingBy(async ({ body }) => outcomes.push(await worker.process(body))) };
}
const busy = throwing(new transport.TransportError('BROKER_RATE_LIMITED', 'come back tomorrow', { retryAfterMs: DAY_MS }));
const stateOf = async (store, id = '1') => (await store.deadLetters.show(id))?.state;
function redrive(test) {
    test('a version that came before its consumer is redriven after the deploy', async ({ consumer, store, history, }) => {
        await consumer().process(digest('j1', { schema_version: 2 }));
        await consumer().process('{');
        const versions = { 2: { type: 'object', required: ['customer_id', 'job_id'] } };
        const to = straightTo(consumer((_, c) => c.version, { contract: boundary.weeklyDigest.with({ versions }) }));
        const report = await store.deadLetters.redrive({ reason: 'UNSUPPORTED_VERSION' }, { to });
        assertSame(report, { redriven: ['1'], skipped: [] });
        assertSame(to.outcomes, [{ status: 'completed', result: 2 }]);
        assertSame([await stateOf(store), await stateOf(store, '2')], ['redriven', 'open']);
        const events = (await history()).events.map(({ event }) => event);
        assertSame(events, ['dead-lettered', 'claimed', 'completed', 'redriven']);
    });
    test('a redriven job has fresh attempts and age, and keeps its finished steps', async ({ consumer, store, age, }) => {
        const send = spy(() => 'm1');
        const handler = async (_, ctx) => {
            await ctx.once('send', send, REVIEW);
            throw new Error();
        };
        await consumer(handler, { retry: { maxAttempts: 1 } }).process(digest());
        await age(2 * DAY_MS);
        const to = straightTo(consumer(handler, { retry: { maxAttempts: 2 } }));
        await store.deadLetters.redrive({}, { to });
        assertSame([to.outcomes[0].status, send.calls.length], ['retry', 1]);
    });
    test('each send has a fresh deduplication id, and the letter is marked only after it', async ({ consumer, store, }) => {
        const ids = new Set();
        async function send({ deduplicationId }) {
            ids.add(deduplicationId);
            assert__default.default.equal(await stateOf(store), 'open');
        }
        for (const body of ['{', '{']) {
            await consumer().process(body);
            await store.deadLetters.redrive({}, { to: sendingBy(send) });
            assert__default.default.equal(await stateOf(store), 'redriven');
        }
        assert__default.default.equal(ids.size, 2);
    });
    test('a message that fails again at once stays open, and does not feed the redrive', async ({ consumer, store, }) => {
        for (const body of ['{', digest()])
            await consumer(gone).process(body);
        const same = straightTo(consumer(gone));
        await store.deadLetters.redrive({}, { to: same });
        assertSame([await stateOf(store), await stateOf(store, '2')], ['open', 'open']);
        const other = straightTo(consumer(throwing(new basics.TerminalError('OTHER'))));
        await store.deadLetters.redrive({}, { to: other });
        const reasons = (await store.deadLetters.list()).map(({ reason }) => reason);
        assertSame([reasons, other.outcomes.length], [['MALFORMED_JSON', 'OTHER'], 2]);
    });
    test('a dry run changes nothing, and an uncertain step is skipped either way', async ({ consumer, store, history, }) => {
        await consumer(gone).process(digest());
        await consumer((_, ctx) => ctx.once('send', unreachable, REVIEW)).process(digest('j2'));
        const skipped = [{ id: '2', reason: 'UNCERTAIN_STEP', detail: 'send' }];
        const [to, before] = [straightTo(consumer()), await history()];
        const redrive = (dryRun) => store.deadLetters.redrive({}, { to, dryRun });
        assertSame(await redrive(true), { redriven: ['1'], skipped });
        assertSame([await history(), to.outcomes], [before, []]);
        assertSame(await redrive(false), { redriven: ['1'], skipped });
        assertHas(await history('j2'), { state: 'dead-lettered' });
    });
    test('a broker that fails or refuses leaves the letter open for another try', async ({ consumer, store, history, }) => {
        await consumer(gone).process(digest());
        const through = (send) => store.deadLetters.redrive({}, { to: sendingBy(send) });
        await assert__default.default.rejects(through(busy), /1 could not be sent.*come back tomorrow/);
        const { skipped } = await through(throwing(new transport.TransportError('BROKER_REJECTED', 'no route')));
        assertSame(skipped, [{ id: '1', reason: 'REFUSED_BY_BROKER', detail: 'no route' }]);
        assert__default.default.equal(await stateOf(store), 'open');
        await through(straightTo(consumer()).send);
        assertHas(await history(), { state: 'completed' });
    });
    test('a letter that is discarded after a failed redrive closes its job again', async ({ consumer, store, history, }) => {
        await consumer(gone).process(digest());
        await assert__default.default.rejects(store.deadLetters.redrive({}, { to: sendingBy(busy) }));
        await store.deadLetters.discard({ ids: ['1'] });
        assertHas(await history(), { state: 'dead-lettered', reason: 'GONE' });
    });
    test("two consumers' letters are not sent to one queue", async ({ consumer, store }) => {
        for (const name of ['a', 'b'])
            await consumer(gone, { name }).process(digest());
        const to = sendingBy(unreachable);
        await assert__default.default.rejects(store.deadLetters.redrive({}, { to }), /name one consumer.*a, b/);
        for (const options of [undefined, { to: null }, { to: 'file.jsonl' }]) {
            await assert__default.default.rejects(store.deadLetters.redrive({}, mistaken(options)), /to must be a transport/);
        }
    });
    test('JSON Lines hold every byte of more than a page of letters', async ({ consumer, store, after, }) => {
        const folder = node_fs.mkdtempSync(node_path.join(node_os.tmpdir(), 'queue-contract-redrive-'));
        after(() => node_fs.rmSync(folder, { recursive: true }));
        const texts = ['', '\ufeff{\n\0', ...Array.from({ length: 120 }, (_, i) => `{${i}`)];
        const bodies = [[0xff, 0x0a], ...texts].map((body) => Buffer.from(body));
        for (const body of bodies)
            await consumer().process(body);
        const jsonLines = node_path.join(folder, 'letters.jsonl');
        await store.deadLetters.redrive({}, { to: { jsonLines } });
        const lines = node_fs.readFileSync(jsonLines, 'utf8')
            .trimEnd()
            .split('\n')
            .map((line) => JSON.parse(line));
        const bytesOf = (line) => Buffer.from(line.body ?? Buffer.from(line.bodyBase64, 'base64'));
        assertSame(lines.map(bytesOf), bodies);
        assertSame([node_fs.statSync(jsonLines).mode & 0o777, await store.deadLetters.list()], [0o600, []]);
    });
    test("a redriven message has its type, its key and its broker's options", async ({ consumer, store, }) => {
        const redriveOptions = { bullmq: { priority: 3 } };
        const ticks = ['tick 1', 'tick 2'].map((occurrence) => ({
            type: 'mail',
            occurrence,
            redriveOptions,
        }));
        for (const delivery of [...ticks, { type: 'sms', occurrence: 'tick 3' }]) {
            await consumer(gone).process(digest(), delivery);
        }
        const letters = await store.deadLetters.list();
        assertSame(letters.map(({ type }) => type), ['mail', 'mail', 'sms']);
        const sent = [];
        await store.deadLetters.redrive({}, { to: sendingBy((message) => sent.push(message)) });
        assertHas(sent[0], { type: 'mail', redriveOptions });
        for (const { body, type, jobKey } of sent) {
            assertHas(await consumer().process(body, { type, jobKey }), { status: 'completed' });
        }
        for (const { jobKey = '' } of letters)
            assertHas(await store.history({ jobKey }), { state: 'completed' });
        assertHas(await consumer().process(digest(), ticks[0]), { status: 'duplicate' });
        // Another consumer of the same queue has jobs of its own.
        const other = consumer(undefined, { name: 'other' });
        assertHas(await other.process(digest(), { jobKey: sent[0].jobKey }), { status: 'completed' });
    });
}

// Whatever else a change holds, it is refused if one of its records is no longer as it was read.
/** Asserts that each change is refused, and leaves the job and the letter as they are. */
async function assertRefused(direct, { key, id }, changes) {
    for (const [kind, change] of Object.entries(changes)) {
        const letterId = change.letter?.after?.id ?? id;
        const kept = await direct.snapshot(key, letterId);
        assertSame({ kind, written: await direct.tryWrite(change) }, { kind, written: undefined });
        assertSame({ kind, ...(await direct.snapshot(key, letterId)) }, { kind, ...kept });
    }
}
async function changesOfJob(direct, job, letter) {
    const erased = jobUpdate(job, { state: 'erased', token: undefined, message: store.NO_MESSAGE });
    return {
        'an update': { job: jobUpdate(job, { state: 'completed', result: '1' }) },
        'a check': { job: { before: job } },
        'a check with an event': { job: { before: job }, event: sampleEvent(job.key, 'duplicate') },
        'a step': { job: jobUpdate(job), step: finishedStep('late') },
        'a new letter': deadLettering(await direct.draftLetter(), job),
        'an update of a letter': { job: jobUpdate(job), letter: letterUpdate(letter) },
        'a removal of a letter': { job: jobUpdate(job), ...letterRemoval(letter) },
        'an erasure': { job: erased, forgets: 'job' },
    };
}
function changesOfLetter(letter, job) {
    const corrected = letterUpdate(letter, { isCorrected: true });
    return {
        'an update': {
            letter: letterUpdate(letter, { state: 'redriven' }),
            event: sampleEvent(job.key, 'redriven', { deadLetterId: letter.id }),
        },
        'a correction': { letter: { ...corrected, correctedBody: Buffer.from('fixed') } },
        'an update of a job': {
            letter: letterUpdate(letter),
            job: jobUpdate(job, { state: 'waiting' }),
        },
        'an erasure': letterErasure(letter),
        'a removal': letterRemoval(letter),
        'a removal with an update of a job': { ...letterRemoval(letter), job: jobUpdate(job) },
    };
}
function revisions(test) {
    for (const fate of ['changed', 'removed']) {
        test(`no change is written for a job that was ${fate} since its read`, async (setup) => {
            const { adapter, direct } = setup;
            const job = await direct.addJob('j1');
            const letter = await direct.addLetter({ jobKey: job.key });
            if (fate === 'removed')
                await adapter.removeJobs([job]);
            else
                await direct.write({ job: jobUpdate(job), step: finishedStep('send') });
            const changes = await changesOfJob(direct, job, letter);
            await assertRefused(direct, { key: job.key, id: letter.id }, changes);
        });
        test(`no change is written for a letter that was ${fate} since its read`, async (setup) => {
            const { direct } = setup;
            const letter = await direct.addLetter({}, await direct.addJob('j1'));
            const job = await direct.readJob(basics.sha256('j1'));
            if (fate === 'removed')
                await direct.write(letterRemoval(letter));
            else
                await direct.write({ letter: letterUpdate(letter, { deliveries: 2 }) });
            await assertRefused(direct, { key: job.key, id: letter.id }, changesOfLetter(letter, job));
        });
    }
    test('an insert whose place is taken leaves the rest of its change unwritten', async (setup) => {
        const { direct } = setup;
        const job = await direct.addJob('j1');
        const letter = await direct.addLetter({ jobKey: job.key });
        const changes = {
            'a letter': deadLettering(await direct.draftLetter({ hash: letter.hash }), job),
            'a job': { ...letterErasure(letter), job: { after: store.erasedJob(job.key, job.consumer) } },
        };
        await assertRefused(direct, { key: job.key, id: letter.id }, changes);
    });
    test('removeJobs leaves a job that has changed, with its steps and events', async (setup) => {
        const { adapter, direct } = setup;
        const [changed, unchanged] = [await direct.addJob('j1'), await direct.addJob('j2')];
        await direct.write({ job: jobUpdate(changed), step: finishedStep('send') });
        const kept = await direct.snapshot(changed.key, '1');
        assertSame(await adapter.removeJobs([changed, unchanged]), 1);
        assertSame(await direct.snapshot(changed.key, '1'), kept);
        assertSame(await direct.readJob(unchanged.key), undefined);
    });
}

// An adapter gives back each record as it got it, and loses only what it is told to forget.
/** An adapter may leave a member out, or give it as undefined. */
const asJson = (value) => JSON.parse(JSON.stringify(value));
const identifiers = { job_id: '007', order: 42 };
const subjectHashes = [basics.sha256('C1'), basics.sha256('c1')];
const error = { name: 'TypeError', code: 'ECONNRESET', httpStatus: 502 };
/** A collation, or a short column, would take some of these names for one. */
const STEP_NAMES = [
    ...['send', 'Send', 'send ', 's\u00e9nd', 'se\u0301nd', '😀', '😁', '1', '01'],
    ...['1', '2'].map((last) => '界'.repeat(199) + last),
];
function roundTrips(test) {
    test("a job's message comes back whole", async ({ direct }) => {
        const hashes = { contentHashes: [basics.sha256('a'), basics.sha256('b')], origin: basics.sha256('c') };
        const message = sampleMessage({ type: 'weekly', identifiers, subjectHashes, ...hashes });
        assertHas(asJson((await direct.addJob('j1', { message })).message), message);
    });
    test('a step keeps every open call', async ({ direct }) => {
        const job = await direct.addJob('j1');
        const openCalls = [crypto$1.randomUUID(), crypto$1.randomUUID(), crypto$1.randomUUID()];
        await direct.write({ job: jobUpdate(job), step: { name: 'send', openCalls, startedAt: store.NOW } });
        const { steps = [] } = await direct.read({ key: job.key, steps: true });
        assertSame(steps[0].openCalls.toSorted(), openCalls.toSorted());
    });
    test('step names that differ in any way are different steps', async ({ direct }) => {
        const { key } = await direct.addJob('j1');
        for (const name of STEP_NAMES) {
            await direct.write({ job: jobUpdate(await direct.readJob(key)), step: finishedStep(name) });
        }
        const { steps = [] } = await direct.read({ key, steps: true });
        assertSame(steps.map(({ name }) => name).sort(), STEP_NAMES.toSorted());
    });
    test('a dead letter comes back whole', async ({ direct }) => {
        const members = {
            ...{ identifiers, subjectHashes, error, jobKey: basics.sha256('j1'), version: 2, hint: 'A hint.' },
            ...{ messageId: 'm1', type: 'weekly', router: 'mail' },
            issues: ['/a', '/b'].map((path, offset) => ({ path, keyword: 'type', offset })),
            resend: {
                ...{ type: 'weekly', jobKey: 'k1', publishId: 'p1', publishedAt: 1_700_000_000_123 },
                ...{ groupId: 'g1', hasDefaultGroup: true, hasCommonGroup: true },
                redriveOptions: { bullmq: { priority: 1 } },
            },
        };
        assertHas(asJson(await direct.addLetter(members)), members);
    });
    test('contents come back by position, with the latest correction', async (setup) => {
        const { adapter, direct } = setup;
        const [first, second] = [await direct.addLetter(), await direct.addLetter()];
        for (const text of ['once', 'twice']) {
            const update = letterUpdate(await direct.readLetter(second.id), { isCorrected: true });
            await direct.write({ letter: { ...update, correctedBody: Buffer.from(text) } });
        }
        const contents = await adapter.readContents([second.id, '999999', first.id]);
        assertSame(contents.map(({ body, correctedBody }) => [body?.toString(), correctedBody?.toString()]), [
            ['body', 'twice'],
            [undefined, undefined],
            ['body', undefined],
        ]);
    });
    test('an event comes back whole', async ({ adapter, direct }) => {
        const job = await direct.addJob('j1');
        const members = {
            ...{ attempt: 2, version: 3, bytes: 4, delayMs: 5, messageId: 'm1', reason: 'BUSY' },
            ...{ error, paths: ['/a', '/b'] },
        };
        await direct.write({ job: jobUpdate(job), event: sampleEvent(job.key, 'deferred', members) });
        assertHas(asJson(await adapter.readTrail({ jobKey: job.key }))[1], members);
    });
    for (const forgotten of ['job', 'letter']) {
        test(`the events of a forgotten ${forgotten} lose all that is personal`, async (setup) => {
            const { adapter, direct } = setup;
            const { id } = await direct.addLetter({}, await direct.addJob('j1'));
            const key = basics.sha256('j1');
            const personal = { messageId: 'm1', step: 'send', resolvedAs: 'sent' };
            await direct.write({
                job: jobUpdate(await direct.readJob(key)),
                letter: letterUpdate(await direct.readLetter(id)),
                event: sampleEvent(key, 'resolved', { deadLetterId: id, ...personal }),
            });
            const resolved = async () => (await adapter.readTrail({ jobKey: key }))[2];
            assertHas(await resolved(), personal);
            const job = jobUpdate(await direct.readJob(key), { state: 'erased', message: store.NO_MESSAGE });
            await direct.write(forgotten === 'job' ? { job, forgets: 'job' } : letterErasure(await direct.readLetter(id)));
            const nothing = { messageId: undefined, step: undefined, resolvedAs: undefined };
            assertHas(await resolved(), { event: 'resolved', ...nothing });
        });
    }
    test("a removed letter's events stay in the trail of its job", async ({ adapter, direct }) => {
        const job = await direct.addJob('j1');
        await direct.write(letterRemoval(await direct.addLetter({}, job)));
        const trail = await adapter.readTrail({ jobKey: job.key });
        assert__default.default.equal(trail.map(({ event }) => event).join(), 'claimed,dead-lettered');
    });
}

const namesOf = (jobs) => jobs.map((job) => job.identifiers.job_id);
function search(test) {
    test("a subject's unfinished jobs come first, and the others in pages", async ({ consumer, store, age, }) => {
        await consumer(throwing(new Error())).process(digest('stuck'));
        for (const job of ['j1', 'j2', 'j3']) {
            await age(1_000);
            await consumer().process(digest(job));
        }
        const first = await store.search('c1', { limit: 2 });
        assertHas(first, { foundAs: 'subject', total: 4 });
        assertSame(namesOf(first.jobs), ['stuck', 'j3']);
        assertSame(namesOf((await store.search('c1', { offset: 2 })).jobs), ['j2', 'j1']);
    });
    test('a job is found by one whole value of its key, or by the id of its message', async ({ consumer, store, }) => {
        await consumer().process(digest('week "1"%'), { messageId: 'message-1' });
        await consumer().process(digest('week "1"%2'), { messageId: 'message-12' });
        for (const text of ['week "1"%', 'message-1']) {
            const { foundAs, jobs } = await store.search(text);
            assertSame([foundAs, namesOf(jobs)], ['mention', ['week "1"%']]);
        }
        for (const text of ['week', '%', 'job_id']) {
            assertHas(await store.search(text), { foundAs: undefined, total: 0 });
        }
    });
    test('a job is found by the id of its latest message, after many others', async ({ consumer, store, }) => {
        const worker = consumer(() => { });
        for (let copy = 1; copy <= 60; copy++)
            await worker.process(digest(), { messageId: `copy-${copy}` });
        assertSame(namesOf((await store.search('copy-60')).jobs), ['j1']);
    });
    test('a key with a date is found as the message spelled it', async ({ consumer, store }) => {
        const properties = {
            id: { type: 'string' },
            at: { type: 'string', format: 'date-time', 'x-queue-contract-type': 'date' },
        };
        const schema = { type: 'object', properties, required: ['id', 'at'] };
        const contract = boundary.defineContract({ name: 'visit', schema, idempotencyKey: ['id', 'at'] });
        const at = '2030-01-31T01:00:00+01:00';
        await consumer(() => { }, { contract: contract }).process(JSON.stringify({ id: 'a', at }));
        for (const text of [`a ${at}`, JSON.stringify(['a', at])]) {
            assertHas(await store.search(text), { foundAs: 'key', total: 1 });
        }
    });
    test('the jobs that wait are listed by when they are due', async ({ consumer, store }) => {
        const failing = (baseMs, name = 'mailer') => consumer(throwing(new Error()), { name, retry: { baseMs, maxMs: baseMs } });
        await failing(600_000).process(digest('late'));
        await failing(100).process(digest('soon'));
        await failing(100, 'other').process(digest("another's"));
        await consumer().process(digest('done'));
        assertSame(namesOf(await store.waitingJobs('mailer')), ['soon', 'late']);
        assertSame(namesOf(await store.waitingJobs('mailer', { offset: 1 })), ['late']);
    });
    test("a filter's ids are those of its open letters, in rising order", async ({ consumer, store, }) => {
        const ids = [];
        for (let n = 0; n < 12; n++) {
            const worker = consumer(throwing(new basics.TerminalError(n === 4 ? 'OTHER' : 'GONE')));
            ids.push((await worker.process(digest(`j${n}`))).deadLetterId);
        }
        await store.deadLetters.discard({ ids: [ids[0]] });
        assertSame(await store.deadLetters.ids({ reason: 'GONE' }), ids.toSpliced(4, 1).slice(1));
    });
    test("a cause's last sighting moves when a redriven letter fails again", async ({ consumer, store, age, }) => {
        const worker = consumer(throwing(new basics.TerminalError('GONE')));
        await worker.process(digest());
        await age(3_600_000);
        await store.deadLetters.redrive({ reason: 'GONE' }, { to: sendingBy(() => { }) });
        await worker.process(digest());
        const [{ oldestAt, lastSeenAt }] = await store.deadLetters.summary();
        assert__default.default.ok(Number(lastSeenAt) - Number(oldestAt) >= 3_600_000);
    });
}

// An adapter cuts short neither a large value nor a long list.
/** More than the 100 or 1,000 rows at which a database's client may end a list. */
const MANY = 1010;
/**
 * JSON of 2 MiB, with a character of four bytes at its end. The package stores up to 16 MiB, but
 * values of that size would take several seconds each in some databases.
 */
const largeJson = () => `"${'x'.repeat(2 ** 21 - 6)}😀"`;
function sizes(test) {
    test("a job's result of 2 MiB comes back whole", async ({ direct }) => {
        const [job, result] = [await direct.addJob('j1'), largeJson()];
        await direct.write({ job: jobUpdate(job, { state: 'completed', result }) });
        assertHas(await direct.readJob(job.key), { result });
    });
    test("a step's result of 2 MiB comes back whole", async ({ direct }) => {
        const [job, result] = [await direct.addJob('j1'), largeJson()];
        await direct.write({ job: jobUpdate(job), step: finishedStep('send', result) });
        assertHas((await direct.read({ key: job.key, steps: true })).steps?.[0], { result });
    });
    test('a payload of 2 MiB comes back whole', async ({ adapter }) => {
        const data = Buffer.from(largeJson());
        const content = { subjectHash: basics.sha256('c1'), contentHash: basics.sha256(data), data };
        await adapter.payloads.put(basics.sha256('week'), content, DAY_MS);
        assertHas((await adapter.payloads.get(basics.sha256('week')))?.content, content);
    });
    test('an offloaded message of 2 MiB comes back whole', async ({ adapter }) => {
        const data = Buffer.from(largeJson());
        await adapter.offloads.add({ name: 'a', home: store.STORE_HOME, subjectHashes: [], data }, DAY_MS);
        assertSame(await adapter.offloads.readData('a'), data);
    });
    test('all the steps of a long job are read', async ({ direct }) => {
        let job = await direct.addJob('j1');
        for (let count = 0; count < MANY; count++) {
            const update = jobUpdate(job);
            const writtenAt = await direct.tryWrite({ job: update, step: finishedStep(`send ${count}`) });
            job = store.jobAt(update.after, writtenAt);
        }
        assertHas((await direct.read({ key: job.key, steps: true })).steps, { length: MANY });
    });
    test("without a limit, all of a subject's jobs are found", async ({ adapter, direct }) => {
        const jobs = Array.from({ length: MANY }, (_, at) => sampleJob(`j${at}`));
        await direct.writeAll(jobs.map((after) => ({ job: { after } })));
        const found = await adapter.findJobs({ subjectHash: basics.sha256('c1'), limit: undefined });
        assertHas(found, { length: MANY });
    });
    test('without a limit, all the dead letters are listed and counted', async (setup) => {
        const { adapter, direct } = setup;
        const ids = await direct.newLetterIds(MANY);
        await direct.writeAll(ids.map((id) => deadLettering(sampleLetter(id))));
        assertHas(await adapter.findLetters({}, store.EVERY_OPEN), { length: MANY });
        assertHas(await adapter.findLetterIds({}), { length: MANY });
        assertHas((await setup.store.deadLetters.summary())[0], { count: MANY });
    });
}

function status(test) {
    test("a job's history has its ids, version, size, each attempt and its end", async ({ consumer, store, history, makeDue, audit, }) => {
        let key;
        const worker = consumer(async (_, ctx) => {
            key = await ctx.once('send', (given) => given, REVIEW);
            throw ctx.attempt === 1 ? new Error() : new basics.TerminalError('GONE');
        });
        await worker.process(digest());
        await worker.process(digest());
        await makeDue();
        const { deadLetterId } = await worker.process(digest());
        const job = await history();
        assertHas(job, {
            identifiers: { customer_id: 'c1', job_id: 'j1' },
            state: 'dead-lettered',
            reason: 'GONE',
            version: 1,
            attempts: 2,
            deadLetterId,
        });
        assertSame(job.events.map(({ event, attempt, reason }) => [event, attempt, reason]), [
            ['claimed', 1, undefined],
            ['retry', 1, undefined],
            ['deferred', undefined, 'NOT_DUE'],
            ['claimed', 2, undefined],
            ['dead-lettered', 2, 'GONE'],
        ]);
        assert__default.default.ok(job.events.every(({ at, bytes }) => types.isDate(at) && bytes === digest().length));
        assertHas(job.steps[0], { name: 'send', state: 'done', key });
        assert__default.default.ok(Number(job.steps[0].startedAt) <= Number(job.steps[0].finishedAt));
        assertSame(await store.history({ jobKey: audit[0].jobKey ?? '' }), job);
        assertSame(await store.subjectHistory('c1'), [job]);
        assert__default.default.equal(await history('unknown'), undefined);
    });
    test('a message that was refused has a history too, if its key can be read', async ({ consumer, history, }) => {
        await consumer().process(digest('j1', { digest_ref: null }));
        const job = await history();
        assertHas(job, { state: 'dead-lettered', reason: 'SCHEMA_VIOLATION', attempts: 0 });
        assertSame(job.events[0].paths, ['/digest_ref']);
    });
    test('status counts by state, and names the jobs that nothing came back for', async ({ consumer, store, age, gate, }) => {
        assertSame(await store.status(), []);
        await consumer().process(digest('done'));
        await consumer(throwing(new basics.TerminalError('GONE'))).process(digest('failed'));
        await consumer(throwing(new Error())).process(digest('dropped'));
        await consumer(undefined, { name: 'other' }).process('{');
        await age(DAY_MS);
        await consumer(throwing(new Error())).process(digest('backing off'));
        const held = gate();
        const running = consumer(held.pass).process(digest('running'));
        await held.reached;
        const [mailer, other] = await store.status();
        assertHas(mailer, {
            jobs: { running: 1, waiting: 2, completed: 1, 'dead-lettered': 1, erased: 0 },
            openDeadLetters: 1,
            overdue: 1,
        });
        assertSame(mailer.oldestOverdue.map((job) => job.identifiers.job_id), ['dropped']);
        assertHas(other, { consumer: 'other', openDeadLetters: 1, versions: [] });
        const lenient = await store.status({ consumer: 'mailer', overdueAfterMs: 2 * DAY_MS });
        assertSame(lenient.map(({ overdue }) => overdue), [0]);
        const brief = (await store.status()).map(({ jobs: { running, waiting }, versions, ...rest }) => ({ ...rest, running, waiting }));
        assertSame(await store.health(), brief);
        held.open();
        await running;
    });
    test('health names a consumer whose jobs have all ended', async ({ consumer, store }) => {
        assertSame(await store.health(), []);
        for (const name of ['b', 'a'])
            await consumer(undefined, { name }).process(digest());
        const idle = { running: 0, waiting: 0, overdue: 0, oldestOverdue: [], openDeadLetters: 0 };
        const [a, b] = ['a', 'b'].map((name) => ({ consumer: name, ...idle }));
        assertSame(await store.health(), [a, b]);
        assertSame(await store.health({ consumer: 'b' }), [b]);
    });
    test('outcomes are counted in the step that they fell in', async ({ consumer, store, age, now, }) => {
        await consumer().process(digest('too old'));
        await age(10 * DAY_MS);
        for (const job of ['j1', 'j1', 'j2'])
            await consumer().process(digest(job));
        await age(2 * DAY_MS);
        for (const job of ['j3', 'j3'])
            await consumer(throwing(new Error())).process(digest(job));
        await consumer(undefined, { name: 'other' }).process('{');
        await store.deadLetters.discard({ ids: ['1'] });
        const time = await now();
        const span = {
            since: new Date(time - 4 * DAY_MS),
            until: new Date(time + DAY_MS),
            stepMs: DAY_MS,
        };
        const steps = await store.outcomes(span);
        assert__default.default.equal(steps.length, 6);
        // Midnight may have passed between two deliveries, so the steps are added up in two parts.
        const yesterday = time - DAY_MS - ((time - DAY_MS) % DAY_MS);
        const sums = (counts) => ['completed', 'duplicate', 'retry', 'deferred', 'deadLettered'].map((name) => counts.reduce((sum, step) => sum + step[name], 0));
        assertSame(sums(steps.filter(({ at }) => at.getTime() < yesterday)), [2, 1, 0, 0, 0]);
        assertSame(sums(steps.filter(({ at }) => at.getTime() >= yesterday)), [0, 0, 1, 1, 1]);
        assertSame(sums(await store.outcomes({ ...span, consumer: 'other' })), [0, 0, 0, 0, 1]);
        const earlier = { ...span, until: new Date(time - 2 * DAY_MS) };
        assertSame(sums(await store.outcomes(earlier)), [2, 1, 0, 0, 0]);
    });
    test("a limit keeps a subject's newest jobs", async ({ consumer, store, age }) => {
        for (const body of [digest('j1'), digest('j2', { digest_ref: 1 }), digest('j3')]) {
            await consumer().process(body);
            await age(1000);
        }
        // Neither a later dead letter of an old job, nor a letter with no key, counts toward the limit.
        for (const body of [digest('j1', { digest_ref: 1 }), digest('j4', { job_id: undefined })]) {
            await consumer().process(body);
        }
        const jobs = await store.subjectHistory('c1', { limit: 2 });
        assertSame(jobs.map(({ identifiers }) => identifiers.job_id), ['j2', 'j3']);
    });
    test('status tells when each version was last seen, refused ones included', async ({ consumer, store, age, now, }) => {
        const versions = { 2: { type: 'object', required: ['customer_id', 'job_id'] } };
        const worker = consumer(undefined, { contract: boundary.weeklyDigest.with({ versions }) });
        const daysAgo = async () => {
            const time = await now();
            return (await store.status())[0].versions.map(({ version, lastSeenAt }) => [
                version,
                Math.abs(Math.round((time - lastSeenAt.getTime()) / DAY_MS)),
            ]);
        };
        await worker.process(digest());
        await age(7 * DAY_MS);
        for (const schema_version of [2, 3])
            await worker.process(digest('j2', { schema_version }));
        assertSame(await daysAgo(), [
            [1, 7],
            [2, 0],
            [3, 0],
        ]);
        await worker.process(digest());
        assertSame((await daysAgo())[0], [1, 0]);
    });
}

const UNKNOWN = { status: 'dead-lettered', reason: 'OUTCOME_UNKNOWN' };
const FOR_AN_HOUR = { ifUncertain: { retryWithinMs: 3_600_000 } };
const sending = (send, options = REVIEW) => (_, ctx) => ctx.once('send', send, options);
function steps(test) {
    test('the decision is committed before the call, and the result after it', async ({ consumer, history, }) => {
        const stepState = async () => (await history()).steps[0].state;
        const handler = async (_, ctx) => [
            await ctx.once('send', stepState, REVIEW),
            await stepState(),
        ];
        assertHas(await consumer(handler).process(digest()), { result: ['uncertain', 'done'] });
    });
    test('a later attempt gets the results of finished steps without calling them', async ({ consumer, makeDue, }) => {
        const [send, charge] = [spy(() => ({ id: 'm1' })), spy()];
        const worker = consumer(async (_, ctx) => {
            const results = await Promise.all([
                ctx.once('send', send, REVIEW),
                ctx.once('charge', charge, REVIEW),
            ]);
            if (ctx.attempt === 1)
                throw new Error();
            return results.map((result) => result ?? 'none');
        });
        assertHas(await worker.process(digest()), { status: 'retry' });
        await makeDue();
        assertHas(await worker.process(digest()), { result: [{ id: 'm1' }, 'none'] });
        assertSame([send.calls.length, charge.calls.length], [1, 1]);
    });
    test('a name that is used twice is a dead letter, even if that is caught', async ({ consumer, makeDue, }) => {
        const handlers = [
            async (_, ctx) => {
                for (const to of ['ada', 'bob'])
                    await ctx.once('send', () => to, REVIEW).catch(() => { });
            },
            (_, ctx) => Promise.allSettled(['ada', 'bob'].map((to) => ctx.once('send', () => to, REVIEW))),
        ];
        for (const [i, handler] of handlers.entries()) {
            assertHas(await consumer(handler).process(digest(`j${i}`)), { reason: 'STEP_REPEATED' });
        }
        const failsOnce = (_, ctx) => ctx.once('send', spy(), REVIEW).then(throwing(new Error()));
        assertHas(await consumer(failsOnce).process(digest('replayed')), { status: 'retry' });
        await makeDue();
        assertHas(await consumer(handlers[0]).process(digest('replayed')), { reason: 'STEP_REPEATED' });
    });
    test('an effect that was started before ctx.once got it is not started again', async (setup) => {
        for (const [i, started] of [Promise.resolve('sent'), 'sent'].entries()) {
            const handler = (_, ctx) => ctx.once('send', started, REVIEW);
            const outcome = await setup.consumer(handler).process(digest(`j${i}`));
            assertHas(outcome, { reason: 'UNRECORDED_EFFECT' });
        }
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
            seen.push(await ctx.once('send', () => returned, REVIEW));
            throw new Error();
        });
        await worker.process(digest());
        await makeDue();
        await worker.process(digest());
        assertSame(seen, Array(2).fill({ ...kept, url: 'https://example.com/a' }));
    });
    test('a renamed contract finishes its dead letter under formerNames, with its steps', async ({ consumer, store, }) => {
        const charge = spy();
        const named = (name, formerNames = []) => ({
            contract: boundary.defineContract({
                name,
                formerNames,
                schema: { type: 'object', required: ['job_id'] },
                idempotencyKey: ['job_id'],
            }),
        });
        const failing = (job, ctx) => sending(charge)(job, ctx).then(throwing(new basics.TerminalError('GONE')));
        const { deadLetterId } = await consumer(failing, named('invoice')).process(digest());
        await store.deadLetters.redrive({ ids: [deadLetterId] }, { to: { send: async () => ({}) } });
        const conflict = await consumer(unreachable, named('bill')).process(digest());
        assert__default.default.match((await store.deadLetters.show(conflict.deadLetterId))?.hint ?? '', /formerNames: \['invoice'\]/);
        assertHas(await consumer(sending(charge), named('bill', ['invoice'])).process(digest()), {
            status: 'completed',
        });
        assert__default.default.equal(charge.calls.length, 1);
    });
    test("a step's key never changes, since providers remember it", async ({ consumer }) => {
        const outcome = await consumer(sending((key) => key)).process(digest());
        assert__default.default.equal(outcome.result, '9a7d9d73a4119595addc03582f40db03a5ec537e1e10568405ee37fe4f423e58');
    });
    test('under review, a throw is never called again, even if the handler catches it', async ({ consumer, store, }) => {
        const send = spy(throwing(Object.assign(new Error(), { code: 'ECONNRESET' })));
        const worker = consumer((job, ctx) => sending(send)(job, ctx).catch(() => 'ignored'));
        const outcome = await worker.process(digest());
        assertHas(outcome, UNKNOWN);
        assertHas(await worker.process(digest()), UNKNOWN);
        assert__default.default.equal(send.calls.length, 1);
        assertHas(await store.deadLetters.show(outcome.deadLetterId), {
            uncertainSteps: ['send'],
            error: { name: 'Error', code: 'ECONNRESET' },
        });
    });
    test('three errors say that nothing happened, and leave the step free', async ({ consumer, history, makeDue, }) => {
        const cases = [
            [new basics.RetryableError({ notPerformed: true }), 'retry'],
            [new basics.RateLimitedError({ retryAfter: 5 }), 'deferred'],
            [new basics.TerminalError('BAD_ADDRESS'), 'dead-lettered'],
        ];
        for (const [error, status] of cases) {
            assertHas(await consumer(sending(throwing(error))).process(digest(status)), { status });
            assert__default.default.equal((await history(status)).steps[0].state, 'not-performed');
        }
        await makeDue();
        for (const job of ['retry', 'deferred']) {
            assertHas(await consumer(sending(() => 'sent')).process(digest(job)), { result: 'sent' });
        }
        assertHas(await consumer(sending(throwing(new basics.RetryableError()))).process(digest()), UNKNOWN);
    });
    test('retryWithinMs calls again with the same key, and goes to review afterwards', async ({ consumer, age, }) => {
        const send = spy(throwing(new Error()));
        const worker = consumer(sending(send, FOR_AN_HOUR));
        for (let call = 0; call < 2; call++) {
            assertHas(await worker.process(digest()), { status: 'retry' });
            await age(31 * 60_000);
        }
        assertHas(await worker.process(digest()), UNKNOWN);
        const [first, ...later] = send.calls.map(([key]) => key);
        assertSame(later, [first]);
    });
    test('a refusal does not clear the doubt about an earlier call', async ({ consumer, age }) => {
        const failing = (error) => consumer(sending(throwing(error), FOR_AN_HOUR)).process(digest());
        await failing(new Error());
        await age(31 * 60_000);
        await failing(new basics.RetryableError({ notPerformed: true }));
        await age(31 * 60_000);
        assertHas(await consumer(sending(() => 1, FOR_AN_HOUR)).process(digest()), UNKNOWN);
    });
    test('a result is recorded even when the lease is lost', async ({ consumer, makeDue, store, gate, }) => {
        const [slow, again] = [gate(), spy()];
        const stale = consumer(sending(slow.pass)).process(digest());
        await slow.reached;
        await makeDue();
        const successor = consumer(sending(again));
        assertHas(await successor.process(digest()), UNKNOWN);
        slow.open('m1');
        assertHas(await stale, { reason: 'LEASE_LOST' });
        await store.deadLetters.redrive({}, { to: sendingBy(() => { }) });
        assertSame(await successor.process(digest()), { status: 'completed', result: 'm1' });
        assert__default.default.equal(again.calls.length, 0);
    });
    test('a result is recorded even after the timeout, and no further step starts', async ({ consumer, makeDue, history, clock, gate, until, }) => {
        const [slow, again] = [gate(), spy()];
        let afterwards = Promise.resolve();
        const handler = (_, ctx) => {
            afterwards = ctx.once('send', slow.pass, REVIEW).then(() => ctx.once('next', again, REVIEW));
            return afterwards;
        };
        const outcome = consumer(handler, { timeoutMs: 1_000 }).process(digest());
        await slow.reached;
        await clock.advance(1_000);
        assertHas(await outcome, { status: 'retry' });
        slow.open('m1');
        await assert__default.default.rejects(afterwards, { name: 'TimeoutError' });
        await until(async () => (await history()).steps[0].state === 'done');
        await makeDue();
        assertHas(await consumer(sending(again)).process(digest()), { result: 'm1' });
        assert__default.default.equal(again.calls.length, 0);
    });
    test('an attempt waits for a step that Promise.all left behind', async ({ consumer, history, gate, }) => {
        const slow = gate();
        const handler = (job, ctx) => Promise.all([sending(slow.pass)(job, ctx), Promise.reject(1)]);
        const outcome = consumer(handler).process(digest());
        await slow.reached;
        assertHas(await history(), { state: 'running' });
        slow.open();
        assertHas(await outcome, { status: 'retry' });
        assert__default.default.equal((await history()).steps[0].state, 'done');
    });
    test('a step that fails without being awaited fails the attempt', async ({ consumer }) => {
        const handler = (job, ctx) => void sending(throwing(new Error()), FOR_AN_HOUR)(job, ctx);
        assertHas(await consumer(handler).process(digest()), { status: 'retry' });
    });
    test('a step whose result cannot be stored is done all the same', async ({ consumer, makeDue, hearWarnings, }) => {
        hearWarnings();
        const send = spy(() => new WeakMap());
        const failsLater = (job, ctx) => sending(send)(job, ctx).then(unreachable);
        await consumer(failsLater).process(digest());
        await makeDue();
        const outcome = await consumer(sending(send)).process(digest());
        assertSame(outcome, { status: 'completed', result: undefined });
        assert__default.default.equal(send.calls.length, 1);
    });
    test('the caller must choose what happens if uncertain', async ({ consumer }) => {
        const handler = async (_, ctx) => {
            await assert__default.default.rejects(ctx.once('send', unreachable, mistaken()), /needs ifUncertain/);
            await assert__default.default.rejects(ctx.once('send', unreachable, { ifUncertain: mistaken('retry') }), /ifUncertain/);
            await assert__default.default.rejects(ctx.once('', unreachable, REVIEW), /step must be/);
            await assert__default.default.rejects(ctx.once('send', mistaken(Promise.resolve()), REVIEW), /needs a function/);
        };
        assertHas(await consumer(handler).process(digest()), { status: 'completed' });
    });
    test('a later attempt gets an equal value, dates included', async ({ consumer, makeDue }) => {
        const sent = { id: 'm1', at: new Date() };
        await consumer((job, ctx) => sending(() => sent)(job, ctx).then(unreachable)).process(digest());
        await makeDue();
        assertHas(await consumer(sending(unreachable)).process(digest()), { result: sent });
    });
    test('notPerformed says which throws leave the step free', async ({ consumer, history }) => {
        const options = {
            ...REVIEW,
            notPerformed: (error) => error.code === 'ECONNREFUSED',
        };
        const failing = (error, job) => consumer(sending(throwing(error), options)).process(digest(job));
        assertHas(await failing({ code: 'ECONNREFUSED' }, 'j1'), { status: 'retry' });
        assert__default.default.equal((await history()).steps[0].state, 'not-performed');
        assertHas(await failing({ code: 'ECONNRESET' }, 'j2'), UNKNOWN);
        // `notPerformed` itself throws for null, which counts as false.
        assertHas(await failing(null, 'j3'), UNKNOWN);
        options.notPerformed = mistaken(async () => false);
        assertHas(await failing(new Error(), 'j4'), UNKNOWN);
    });
    /**
     * Runs a job whose process stalls for longer than a lease, just after `beginStep` has answered.
     */
    async function stallAfterDecision({ consumer, store, clock, makeDue }, send, meanwhile) {
        const stalling = intercepted(store, async (write, method) => {
            const answer = await write();
            if (method !== 'beginStep')
                return answer;
            clock.jump(30_001);
            await makeDue();
            await meanwhile();
            return answer;
        });
        return consumer(sending(send), { store: stalling }).process(digest());
    }
    test('after a stall, the function is not called on a lease that has ended', async (setup) => {
        const send = spy();
        const successor = setup.consumer(sending(send));
        const outcome = await stallAfterDecision(setup, send, async () => {
            const { deadLetterId } = await successor.process(digest());
            await setup.store.deadLetters.resolve(deadLetterId, { as: 'not-sent' });
            await setup.store.deadLetters.redrive({}, { to: sendingBy(({ body }) => successor.process(body)) });
        });
        assertHas(outcome, { reason: 'LEASE_LOST' });
        assert__default.default.equal(send.calls.length, 1);
    });
    test('after a stall in which nobody took the job, it is renewed and goes on', async (setup) => {
        const outcome = await stallAfterDecision(setup, () => 'm1', () => { });
        assertSame(outcome, { status: 'completed', result: 'm1' });
    });
}

// Times are exact to the millisecond. A time that is cut to the second would let a message that was
// published just before an erasure pass for one from after it.
/** Of three times this far apart, at most one is near a whole second. */
const STEP_MS = 130;
const ROUNDS = 3;
/** A database with a finer clock may round a time either way. */
const ROUNDING_MS = 1;
function assertBetween(what, time, from, to) {
    const isBetween = time !== undefined && time >= from - ROUNDING_MS && time <= to + ROUNDING_MS;
    assert__default.default.ok(isBetween, `${what} is ${time}, and should be from ${from} to ${to}.`);
}
function times(test) {
    test("the store's clock counts milliseconds", async ({ direct, age }) => {
        for (let round = 0; round < ROUNDS; round++) {
            const { key } = await direct.addJob(`j${round}`);
            await age(STEP_MS);
            const { now, job } = await direct.read({ key });
            assertBetween("The job's age", now - Number(job?.createdAt), STEP_MS, Infinity);
        }
    });
    test('a job and its event have the time of their writing', async ({ adapter, direct, age }) => {
        for (let round = 0; round < ROUNDS; round++, await age(STEP_MS)) {
            const { now: from } = await direct.read({});
            const job = await direct.addJob(`j${round}`, { dueAt: { afterMs: 5000 } });
            const { now: to } = await direct.read({});
            for (const name of ['createdAt', 'openedAt', 'updatedAt']) {
                assertBetween(name, job[name], from, to);
            }
            assertBetween('dueAt', job.dueAt, from + 5000, to + 5000);
            const [{ at }] = await adapter.readTrail({ jobKey: job.key });
            assertBetween("The event's time", at.getTime(), from, to);
        }
    });
    test('a tombstone has the time of the latest erasure', async ({ adapter, direct, age }) => {
        const [first, second, never] = ['c1', 'c2', 'c3'].map((subject) => basics.sha256(subject));
        for (const hash of [first, second, first, second]) {
            const { now: from } = await direct.read({});
            await adapter.leaveTombstone(hash);
            const { now: to, erasedAt } = await direct.read({ tombstones: [never, first, second] });
            assertBetween('erasedAt', erasedAt, from, to);
            await age(STEP_MS);
        }
    });
}

/** A delivery from a broker whose handlers may edit their message, as BullMQ's may. */
const editable = (identity) => ({
    control: {
        identity,
        context: {},
        isAwaited: false,
        savedBody: undefined,
        postponedMs: () => undefined,
    },
});
function waiting(test) {
    test('a snooze spends neither an attempt nor any of maxAgeMs, and holds no other job back', async ({ consumer, age, }) => {
        const attempts = [];
        const errors = [
            new basics.SnoozeError({ delayMs: 3 * DAY_MS }),
            new basics.RetryableError({ delayMs: 70_000 }),
        ];
        const worker = consumer(async ({ job_id }, ctx) => {
            if (job_id !== 'j1')
                return;
            attempts.push(ctx.attempt);
            const error = errors.shift();
            if (error instanceof basics.SnoozeError)
                await ctx.once('send', throwing(error), REVIEW);
            if (error)
                throw error;
        });
        assertSame(await worker.process(digest()), {
            status: 'deferred',
            reason: 'SNOOZED',
            delayMs: 3 * DAY_MS,
        });
        assert__default.default.ok(worker.isReady);
        assertHas(await worker.process(digest('j2')), { status: 'completed' });
        assertHas(await worker.process(digest()), { reason: 'NOT_DUE' });
        await age(3 * DAY_MS);
        assertSame(await worker.process(digest()), { status: 'retry', delayMs: 70_000 });
        await age(70_000);
        assertHas(await worker.process(digest()), { status: 'completed' });
        assertSame(attempts, [1, 1, 2]);
    });
    test('the very message that was snoozed may come back early and edited, and a copy may not', async ({ consumer, }) => {
        await consumer(throwing(new basics.SnoozeError({ delayMs: DAY_MS }))).process(digest(), editable('1'));
        const edited = digest('j1', { step: 1 });
        assertHas(await consumer().process(digest(), editable('2')), { reason: 'NOT_DUE' });
        assertHas(await consumer().process(edited, editable('2')), { reason: 'KEY_CONFLICT' });
        assertHas(await consumer().process(edited, editable('1')), { status: 'completed' });
    });
    test('a copy is still a duplicate after the handler has edited its message', async (setup) => {
        await setup.consumer(throwing(new Error('no'))).process(digest(), editable('m1'));
        await setup.makeDue();
        const worker = setup.consumer();
        const edited = digest('j1', { digest_ref: 'step 2' });
        assertHas(await worker.process(edited, editable('m1')), { status: 'completed' });
        assertHas(await worker.process(digest(), editable('m2')), { status: 'duplicate' });
    });
    test('a redrive resumes from an edit of an earlier attempt', async (setup) => {
        await setup.consumer(throwing(new Error('no'))).process(digest(), editable('m1'));
        await setup.makeDue();
        const edited = digest('j1', { digest_ref: 'step 2' });
        await setup.consumer(throwing(new basics.TerminalError('GONE'))).process(edited, editable('m1'));
        await setup.store.deadLetters.redrive({}, { to: sendingBy(() => { }) });
        assertHas(await setup.consumer().process(edited, editable('m2')), { status: 'completed' });
    });
    test('no attempt starts beside a handler that has timed out in the same process', async ({ consumer, clock, gate, makeDue, }) => {
        const hang = gate();
        const handler = spy(() => hang.pass());
        const worker = consumer(handler, { timeoutMs: 1000, retry: { maxAttempts: 2 } });
        const leftRunning = [];
        const first = worker.process(digest(), { onLeftRunning: (ended) => leftRunning.push(ended) });
        await hang.reached;
        await clock.advance(1000);
        assertHas(await first, { status: 'retry' });
        for (const _ of [1, 2]) {
            await makeDue();
            assertHas(await worker.process(digest()), { status: 'deferred', reason: 'IN_PROGRESS' });
        }
        assertSame([handler.calls.length, leftRunning.length], [1, 1]);
        hang.open();
        await leftRunning[0];
        await makeDue();
        assertHas(await worker.process(digest()), { status: 'completed' });
    });
}

// The tests that every store must pass. Real consumers drive the store, on a virtual clock that
// moves only when a test advances it. The parts named `adapter` call the store's adapter directly.
const PARTS = {
    outcomes,
    failures,
    leases,
    steps,
    'jobs without a key': keyless,
    waiting,
    'dead letters': deadLetters,
    causes,
    redrive,
    corrections,
    deploys,
    actions,
    payloads,
    offloads,
    erasure,
    pruning,
    status,
    activity,
    search,
    'adapter, revisions': revisions,
    'adapter, atomicity': atomicity,
    'adapter, round trips': roundTrips,
    'adapter, sizes': sizes,
    'adapter, times': times,
    'adapter, erased claims': erasedClaims,
    'adapter, queries': queries,
    'adapter, offload records': offloadRecords,
};
function listTests(open, options = {}) {
    if (typeof open !== 'function') {
        throw new TypeError('conformanceTests needs a function that opens an empty store.');
    }
    boundary.optionalObject(options, "conformanceTests' options", '{ timeoutMs: 10_000 }');
    const { timeoutMs = 120_000, ...rest } = options;
    boundary.refuseUnknown(rest, 'conformanceTests');
    boundary.wholeNumber(timeoutMs, 'timeoutMs', 1);
    const tests = [];
    for (const [part, define] of Object.entries(PARTS)) {
        define((name, body) => {
            tests.push({ name: `${part}: ${name}`, run: async () => run(body, await open(), timeoutMs) });
        });
    }
    return tests;
}
async function run(body, tested, timeoutMs) {
    const end = new AbortController();
    // A faulty store can leave a test waiting for a handler that is never called.
    const deadline = boundary.sleep(timeoutMs, end).then(() => {
        throw new Error(`The test did not finish within ${timeoutMs} ms.`);
    });
    try {
        await Promise.race([deadline, (async () => body(createSetup(checked(tested), end.signal)))()]);
    }
    finally {
        end.abort();
        await tested?.close?.();
    }
}
function checked(tested) {
    if (!Object(tested?.store)['~adapter']) {
        throw new TypeError('open must give { store, age, dump }, with a store from createStore().');
    }
    for (const name of ['age', 'dump']) {
        if (typeof tested[name] !== 'function')
            throw new TypeError(`${name} must be a function.`);
    }
    return tested;
}

exports.listTests = listTests;
