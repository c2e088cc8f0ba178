import assert from 'node:assert/strict';
import { test } from 'node:test';
import { TerminalError } from 'queue-contract/consumer';
import { assertHas, DAY_MS, digest, gate, onEachDatabase, REVIEW, throwing } from './setup.mjs';

/** Leaves the customer's id in every place where the store keeps anything of theirs. */
async function leaveTraces({ consumer, store }, who) {
  const body = (job, fields) => digest(job, { customer_id: who, digest_ref: who, ...fields });
  const deliver = (handler, bytes) => consumer(handler).process(bytes, { messageId: `m-${who}` });
  const bodies = [
    body('sent'),
    body('failed'),
    body('uncertain'),
    body('sent', { conflicting: true }),
    body('invalid', { digest_ref: 7 }),
    body('unsafe').replace('}', ',"n":9007199254740993}'),
    body('too large', { padding: 'x'.repeat(300_000) }),
  ];
  await store.payloads.put({ key: who, subject: who, data: who, ttlMs: DAY_MS });
  await deliver((_, ctx) => ctx.once(`mail ${who}`, () => who, REVIEW), bodies[0]);
  await deliver(throwing(new TerminalError('GONE', { message: who })), bodies[1]);
  const unsure = (_, ctx) => ctx.once(`mail ${who}`, throwing(new Error(who)), REVIEW);
  const { deadLetterId } = await deliver(unsure, bodies[2]);
  await store.deadLetters.resolve(deadLetterId, { as: 'sent', result: who });
  const redeliver = (handler) => Promise.all(bodies.map((bytes) => deliver(handler, bytes)));
  await redeliver();
  return redeliver;
}

const TABLES = ['jobs', 'steps', 'dead_letters', 'audit', 'payloads'];

onEachDatabase((open) => {
  test('erasure leaves nothing of a subject, and a redelivery sends and stores nothing', async (t) => {
    const setup = await open();
    const redeliver = await leaveTraces(setup, 'cus_ada');
    await leaveTraces(setup, 'cus_bob');
    const others = await setup.store.subjectHistory('cus_bob');
    assert.deepEqual(await setup.tablesHolding('cus_ada'), TABLES);

    assert.deepEqual(await setup.store.erase('cus_ada'), { jobs: 3, deadLetters: 6, payloads: 1 });
    assert.deepEqual(await setup.tablesHolding('cus_ada'), []);
    const handler = t.mock.fn();
    const outcomes = await redeliver(handler);
    assert.deepEqual(
      outcomes.slice(0, 4),
      Array(4).fill({ status: 'duplicate', result: undefined }),
    );
    assert.deepEqual([handler.mock.callCount(), await setup.tablesHolding('cus_ada')], [0, []]);
    assert.deepEqual(await setup.store.erase('cus_ada'), { jobs: 0, deadLetters: 0, payloads: 0 });
    assertHas(await setup.history('sent', 'cus_ada'), { state: 'erased', identifiers: {} });
    assert.deepEqual(await setup.store.subjectHistory('cus_bob'), others);
    assert.deepEqual(await setup.tablesHolding('cus_bob'), TABLES);
  });

  test('an attempt that is running during erasure stores nothing more', async () => {
    const { consumer, store, tablesHolding } = await open();
    const endings = [() => 'cus_ada', throwing(new TerminalError('GONE', { message: 'cus_ada' }))];
    for (const [i, end] of endings.entries()) {
      const held = gate();
      const worker = consumer((_, ctx) => ctx.once('send', held.pass, REVIEW).then(end));
      const body = digest(`j${i}`, { customer_id: 'cus_ada' });
      const outcome = worker.process(body, { messageId: 'cus_ada' });
      await held.reached;
      await store.erase('cus_ada');
      held.open('cus_ada');
      assert.deepEqual(await outcome, { status: 'deferred', reason: 'LEASE_LOST', delayMs: 0 });
      assertHas(await worker.process(body), { status: 'duplicate' });
    }
    assert.deepEqual(await tablesHolding('cus_ada'), []);
  });

  test('a subject must be named', async () => {
    const { store } = await open();
    for (const subject of [undefined, '', null, {}]) {
      await assert.rejects(store.erase(subject), /subject must be/);
    }
  });

  test('pruning removes all that is past retention, in batches, and nothing newer', async () => {
    const setup = await open();
    await leaveTraces(setup, 'cus_old');
    await setup.consumer().process('{"not JSON, about cus_old');
    assert.deepEqual(await setup.store.prune(), { jobs: 0, deadLetters: 0, payloads: 0 });
    await setup.age(31 * DAY_MS);
    await leaveTraces(setup, 'cus_new');
    const kept = await setup.store.subjectHistory('cus_new');

    const pruned = await setup.store.prune({ batchSize: 2 });
    assert.deepEqual(pruned, { jobs: 3, deadLetters: 7, payloads: 1 });
    assert.deepEqual(await setup.tablesHolding('cus_old'), []);
    assert.deepEqual(await setup.store.subjectHistory('cus_new'), kept);
    await setup.age(31 * DAY_MS);
    await setup.store.prune({ batchSize: 1 });
    assert.deepEqual(await setup.tablesHolding(''), []);
    assertHas(await setup.consumer().process(digest('sent', { customer_id: 'cus_old' })), {
      status: 'completed',
    });
  });

  test('a job whose open letter was pruned runs again, and a discarded one does not', async () => {
    const { consumer, store, age } = await open();
    let mails = 0;
    const failing = consumer(async (_, ctx) => {
      await ctx.once('send', () => ++mails, { ifUncertain: 'review' });
      throw new TerminalError('GONE');
    });
    await failing.process(digest('open'));
    await store.deadLetters.discard({
      ids: [(await failing.process(digest('shut'))).deadLetterId],
    });
    await age(2 * DAY_MS);
    assertHas(await store.prune({ deadLettersMs: DAY_MS }), { jobs: 0, deadLetters: 2 });

    const { deadLetterId } = await failing.process(digest('open'));
    assertHas(await failing.process(digest('shut')), { status: 'dead-lettered' });
    assert.deepEqual(
      (await store.deadLetters.list()).map(({ id }) => id),
      [deadLetterId],
    );
    assert.equal(mails, 2);
  });

  test('a job outlives its retention while it can be redriven, or is not yet due', async () => {
    const { consumer, store, age } = await open();
    await consumer(throwing(new TerminalError('GONE'))).process(digest());
    const slow = { retry: { baseMs: 20 * DAY_MS, maxMs: 20 * DAY_MS, maxAgeMs: 99 * DAY_MS } };
    await consumer(throwing(new Error()), slow).process(digest('j2'));
    await age(2 * DAY_MS);
    assertHas(await store.prune({ jobsMs: DAY_MS }), { jobs: 0 });
    await store.deadLetters.discard({ ids: ['1'] });
    assertHas(await store.prune({ jobsMs: DAY_MS }), { jobs: 1, deadLetters: 0 });
    await assert.rejects(store.prune({ days: 7 }), /no option 'days'/);
    await assert.rejects(store.prune(7), /retention must be an object/);
  });
});
