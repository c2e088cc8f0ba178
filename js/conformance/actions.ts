import assert from 'node:assert/strict';
import { TerminalError } from '../errors.js';
import { weeklyDigest as contract } from '../index.js';
import type { HistoryEvent } from '../store/audit.js';
import { assertHas, assertSame } from './assertions.js';
import { digest, REVIEW, sendingBy, throwing } from './handlers.js';
import type { DefineTest, DigestHandler } from './setup.js';

const to = sendingBy(() => {});

const unsure =
  (...steps: string[]): DigestHandler =>
  (_, ctx) =>
    Promise.all(steps.map((step) => ctx.once(step, throwing(new Error()), REVIEW)));

const actionsIn = (events: readonly HistoryEvent[]) =>
  events.flatMap(({ event, actor }) => (actor ? `${event} by ${actor}` : []));

export function actions(test: DefineTest): void {
  test("a job's history says who took each action, even after erasure", async (setup) => {
    const { consumer, store, history } = setup;
    const letters = store.deadLetters;
    await consumer(unsure('send')).process(digest());
    await consumer().process(digest('j2'));
    await letters.resolve('1', { as: 'not-sent', actor: 'ann' });
    await letters.redrive({}, { to, actor: 'bo' });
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
    for (const body of ['{"customer_id":"c1"', '{']) await consumer().process(body);
    await letters.redrive({ ids: ['1'] }, { to, actor: 'ann' });
    await store.erase('c1', { actor: 'bo' });
    await letters.correct('2', {
      body: digest('j1', { customer_id: 'c2' }),
      contract,
      to,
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
    await consumer(throwing(new TerminalError('GONE'))).process(digest('j4'));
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
    assertSame((await letters.redrive(filter, { to })).redriven, ['1', '2', '3', '4']);
    const worker = consumer((_, ctx) =>
      Promise.all(['charge', 'send'].map((step) => ctx.once(step, () => 'again', REVIEW))),
    );
    assertHas(await worker.process(digest('j3')), { result: ['again', 'm1'] });
  });

  test('a dry run of erasure gives its counts, and changes nothing', async (setup) => {
    const { consumer, store, recordsHolding } = setup;
    await consumer().process(digest('j1'));
    await consumer(throwing(new TerminalError('GONE'))).process(digest('j2'));
    await consumer().process(digest('j3', { digest_ref: 1 }));
    await consumer().process('["c1"');
    await consumer().process(digest('j4', { customer_id: 'c2', digest_ref: 1 }));
    await store.payloads.put({ key: 'p', subject: 'c1', data: 1, ttlMs: 3_600_000 });
    const before = await recordsHolding('');
    const counts = { jobs: 2, deadLetters: 3, payloads: 1 };
    assertSame(await store.erase('c1', { dryRun: true }), counts);
    assertSame((await recordsHolding('')).sort(), before.sort());
    assertSame(await store.erase('c1'), counts);
    assert.equal((await store.erase('c1', { dryRun: true })).deadLetters, 0);
  });
}
