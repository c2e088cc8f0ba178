import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { TerminalError } from 'queue-contract/consumer';
import { assertHas, digest, gate, onEachDatabase, REVIEW } from '../store/setup.mjs';
import { until } from '../support/until.mjs';

const LOST = { status: 'deferred', reason: 'LEASE_LOST' };

onEachDatabase((open) => {
  test('a job in other hands is deferred until their lease ends, at no cost', async () => {
    const { consumer, history } = await open();
    const held = gate();
    const first = consumer(held.pass, { leaseMs: 600_000 }).process(digest());
    await held.reached;
    const second = await consumer().process(digest());
    assertHas(second, { status: 'deferred', reason: 'IN_PROGRESS' });
    assert.ok(second.delayMs > 400_000 && second.delayMs <= 600_000);
    held.open();
    await first;
    assertHas(await history(), { attempts: 1 });
  });

  test('of twenty deliveries at once, one runs', async (t) => {
    const { consumer } = await open();
    const handler = t.mock.fn();
    const deliveries = Array.from({ length: 20 }, () => consumer(handler).process(digest()));
    const others = (await Promise.all(deliveries)).filter(({ status }) => status !== 'completed');
    assert.deepEqual([handler.mock.callCount(), others.length], [1, 19]);
    assert.ok(others.every((o) => o.status === 'duplicate' || o.reason === 'IN_PROGRESS'));
  });

  test('a live worker renews its lease', async () => {
    const { consumer, history } = await open();
    const held = gate();
    const outcome = consumer(held.pass, { leaseMs: 150 }).process(digest());
    await held.reached;
    const { dueAt } = await history();
    await until(async () => (await history()).dueAt - dueAt > 300);
    held.open();
    assertHas(await outcome, { status: 'completed' });
  });

  test('a worker does not take over from itself', async () => {
    const { consumer, makeDue } = await open();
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
    'gives up': () => Promise.reject(new TerminalError('GONE')),
    'starts a step': (ctx, effect) => ctx.once('send', effect, REVIEW),
    'opens a transaction': (ctx, _, schema) =>
      ctx.transaction((tx) => tx.query(`delete from ${schema}.audit`)),
  };
  for (const [name, act] of Object.entries(lateActs)) {
    test(`a stale worker that ${name} changes nothing`, async (t) => {
      const { consumer, makeDue, history, store, schema } = await open();
      const [stalled, effect] = [gate(), t.mock.fn()];
      const handler = (_, ctx) => stalled.pass().then(() => act(ctx, effect, schema));
      const stale = consumer(handler).process(digest());
      await stalled.reached;
      await makeDue();
      assertHas(await consumer(() => 'B').process(digest()), { status: 'completed' });
      stalled.open();
      assert.deepEqual(await stale, { ...LOST, delayMs: 0 });
      assert.deepEqual(await consumer().process(digest()), { status: 'duplicate', result: 'B' });
      assertHas((await history()).events[1], { attempt: 2, reason: 'LEASE_EXPIRED' });
      assert.deepEqual([effect.mock.callCount(), await store.deadLetters.list()], [0, []]);
    });
  }

  test('a stale worker cannot end the attempt of its successor', async () => {
    const { consumer, makeDue } = await open();
    const [a, b] = [gate(), gate()];
    const stale = consumer(a.pass).process(digest());
    await a.reached;
    await makeDue();
    const successor = consumer(b.pass).process(digest());
    await b.reached;
    a.open('A');
    assert.deepEqual(await stale, { ...LOST, delayMs: 30_000 });
    b.open('B');
    assert.deepEqual(await successor, { status: 'completed', result: 'B' });
  });

  test('losing the token aborts the signal', async () => {
    const { consumer, sql } = await open();
    const held = gate();
    const outcome = consumer((_, ctx) => held.pass(ctx), { leaseMs: 90 }).process(digest());
    const { signal } = await held.reached;
    await Promise.all([once(signal, 'abort'), sql('update @jobs set token = gen_random_uuid()')]);
    assert.equal(signal.reason.name, 'LeaseLostError');
    assertHas(await outcome, LOST);
  });
});
