import assert from 'node:assert/strict';
import { TerminalError } from '../errors.js';
import { weeklyDigest } from '../index.js';
import { TransportError } from '../transport/transport.js';
import { assertHas, assertSame } from './assertions.js';
import { DAY_MS, digest, REVIEW, sendingBy, spy, throwing, unreachable } from './handlers.js';
const GONE = new TerminalError('GONE');
const FIXED = digest('j1', { digest_ref: 'fixed' });
const refusing = sendingBy(throwing(new TransportError('BROKER_REJECTED', 'No.')));
function withQueue({ store }) {
    const sent = [];
    const to = sendingBy(({ body }) => sent.push(body.toString()));
    const letters = store.deadLetters;
    const correct = (id, body, options = {}) => letters.correct(id, { body, contract: weeklyDigest, to, ...options });
    return { letters, correct, sent, to };
}
export function corrections(test) {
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
        await correct('1', FIXED, { dryRun: true });
        assertSame([sent, (await letters.show('1'))?.isCorrected], [[], undefined]);
        await correct('1', FIXED);
        assertSame(sent, [FIXED]);
        assertHas(await worker.process(FIXED), { status: 'completed' });
        assert.equal(charge.calls.length, 1);
        assertHas(await letters.show('1', { body: true }), {
            state: 'redriven',
            isCorrected: true,
            body: Buffer.from(digest()),
            correctedBody: Buffer.from(FIXED),
        });
        assertHas(await letters.show('1'), { correctedBody: undefined });
        assertSame((await history()).events.map(({ event }) => event), ['claimed', 'dead-lettered', 'corrected', 'redriven', 'claimed', 'completed']);
        await assert.rejects(correct('1', FIXED), { code: 'NOT_OPEN' });
    });
    test('a correction that could not be sent is what a later redrive sends', async (setup) => {
        const { consumer, recordsHolding } = setup;
        const { letters, correct, sent, to } = withQueue(setup);
        for (const job of ['j1', 'j2'])
            await consumer(throwing(GONE)).process(digest(job));
        await assert.rejects(correct('1', FIXED, { to: refusing }), { code: 'REFUSED_BY_BROKER' });
        await letters.redrive({ ids: ['1'] }, { to });
        assertSame(sent, [FIXED]);
        assertHas(await consumer().process(FIXED), { status: 'completed' });
        await assert.rejects(correct('2', digest('j2', { digest_ref: 'unsent' }), { to: refusing }));
        await letters.discard({ ids: ['2'] });
        assertSame(await recordsHolding('unsent'), []);
    });
    test('a corrected job that fails again can be corrected again, also back', async (setup) => {
        const { letters, correct, sent, to } = withQueue(setup);
        const failing = setup.consumer(throwing(GONE));
        await failing.process(digest());
        await correct('1', FIXED);
        const { deadLetterId } = await failing.process(FIXED);
        await correct(deadLetterId, digest());
        assertHas(await failing.process(digest()), { reason: 'GONE', deadLetterId: '1' });
        await letters.redrive({}, { to });
        assertSame(sent, [FIXED, digest(), digest()]);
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
        await letters.correct('1', { body: FIXED, consumer: worker, to });
        assertHas(await deliverOriginal(), { deadLetterId: '1' });
        await letters.redrive({}, { to });
        assertSame([sends, handler.calls.length], [2, 1]);
    });
    test('a key that is taken, or on its way, is refused', async (setup) => {
        const { correct, sent } = withQueue(setup);
        const worker = setup.consumer();
        for (const digest_ref of [1, 2])
            await worker.process(digest('j1', { digest_ref }));
        await correct('1', FIXED);
        await assert.rejects(correct('2', digest()), { code: 'KEY_TAKEN', message: /on its way/ });
        assertHas(await worker.process(sent[0]), { status: 'completed' });
        await assert.rejects(correct('2', digest()), { code: 'KEY_TAKEN', message: /completed/ });
        const { deadLetterId } = await worker.process(digest());
        await assert.rejects(correct(deadLetterId, digest()), { code: 'KEY_TAKEN' });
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
        assert.equal((await store.subjectHistory('c1')).length, 2);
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
            await assert.rejects(correct('1', digest(), { dryRun }), { code: 'ERASED' });
        }
        assertSame([sent, (await store.deadLetters.show('1'))?.isCorrected], [[], undefined]);
        await store.prune({ jobsMs: DAY_MS });
        await correct('1', digest());
    });
}
