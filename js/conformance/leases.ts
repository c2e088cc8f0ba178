import assert from 'node:assert/strict';
import type { JobContext } from '../consumer/context.js';
import { RateLimitedError, TerminalError } from '../errors.js';
import type { ClaimCommand } from '../store/commands.js';
import type { JobRecords } from '../store/records.js';
import { assertHas, assertSame } from './assertions.js';
import { digest, type Gate, REVIEW, spy, throwing } from './handlers.js';
import { type DefineTest, type DigestHandler, intercepted } from './setup.js';

const LOST = { status: 'deferred', reason: 'LEASE_LOST' };

export function leases(test: DefineTest): void {
  test('a job in other hands is deferred until their lease ends, at no cost', async ({
    consumer,
    history,
    gate,
  }) => {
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

  test('of twenty deliveries at once, one runs', async ({ consumer }) => {
    const handler = spy();
    const deliveries = Array.from({ length: 20 }, () => consumer(handler).process(digest()));
    const others = (await Promise.all(deliveries)).filter(({ status }) => status !== 'completed');
    assertSame([handler.calls.length, others.length], [1, 19]);
    assert.ok(others.every((o) => o.status === 'duplicate' || o.reason === 'IN_PROGRESS'));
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

  const lateActs: Record<string, (ctx: JobContext, effect: () => void) => unknown> = {
    completes: () => 'A',
    fails: () => Promise.reject(new Error()),
    'fails for good': () => Promise.reject(new TerminalError('GONE')),
    'starts a step': (ctx, effect) => ctx.once('send', effect, REVIEW),
  };
  for (const [name, act] of Object.entries(lateActs)) {
    test(`a stale worker that ${name} changes nothing`, async ({
      consumer,
      makeDue,
      history,
      store,
      gate,
    }) => {
      const [stalled, effect] = [gate(), spy()];
      const handler: DigestHandler = (_, ctx) => stalled.pass().then(() => act(ctx, effect));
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

  test('a stale worker cannot end the attempt of its successor', async ({
    consumer,
    makeDue,
    gate,
  }) => {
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

  test('a live worker renews its lease', async ({
    consumer,
    history,
    clock,
    age,
    now,
    gate,
    until,
  }) => {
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

  test('a renewal that finds the job taken over aborts the signal', async ({
    consumer,
    makeDue,
    clock,
    gate,
  }) => {
    const held = gate<JobContext>();
    const outcome = consumer((_, ctx) => held.pass(ctx)).process(digest());
    const { signal } = await held.reached;
    await makeDue();
    await consumer().process(digest());
    await clock.advance(10_000);
    assertHas(await outcome, LOST);
    assert.equal(signal.reason.name, 'LeaseLostError');
  });

  test('a renewal that arrives late cannot undo a backoff', async ({
    consumer,
    store,
    history,
  }) => {
    const claims: ClaimCommand[] = [];
    const watched = intercepted(store, (send, method, [command]) => {
      if (method === 'claim') claims.push(command as ClaimCommand);
      return send();
    });
    const options = { store: watched, retry: { baseMs: 600_000 } };
    await consumer(throwing(new Error()), options).process(digest());
    const { dueAt } = await history();
    assert.equal(await (store['~records'] as JobRecords).renew(claims[0].lease), true);
    assertHas(await history(), { dueAt });
  });

  const endings = {
    completed: (sent: string) => sent,
    retry: throwing(new Error()),
    deferred: throwing(new RateLimitedError()),
    'dead-lettered': throwing(new TerminalError('GONE')),
  };
  for (const [status, end] of Object.entries(endings)) {
    test(`each write of a job that ends as ${status} may be repeated after a lost reply`, async ({
      consumer,
      store,
      history,
    }) => {
      const repeating = intercepted(store, (send, method) =>
        method === 'claim' ? send() : send().then(send),
      );
      const mail = spy(() => 'm1');
      const handler: DigestHandler = (_, ctx) => ctx.once('send', mail, REVIEW).then(end);
      assertHas(await consumer(handler, { store: repeating }).process(digest()), { status });
      const { events, attempts, steps } = await history();
      assertSame(
        events.map(({ event }) => event),
        ['claimed', status],
      );
      const spent = status === 'deferred' ? 0 : 1;
      assertSame([attempts, steps[0].state, mail.calls.length], [spent, 'done', 1]);
    });
  }

  test('a job whose lease has expired twice waits to run alone, and so does the next', async ({
    consumer,
    makeDue,
    history,
    gate,
    until,
  }) => {
    for (const dead of [gate(), gate()]) {
      consumer(dead.pass).process(digest());
      await dead.reached;
      await makeDue();
    }
    const gates: Record<string, Gate> = { before: gate(), j1: gate(), after: gate() };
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
    for (const outcome of outcomes) assertHas(await outcome, { status: 'completed' });
    assert.equal(worker.isReady, true);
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
    const gates: Record<string, Gate> = { long: gate(), j1: gate() };
    const worker = consumer((job) => gates[job.job_id]?.pass(), longJobs);
    worker.process(digest('long'));
    await gates.long.reached;
    worker.process(digest());
    await until(() => !worker.isReady);
    const after = worker.process(digest('after'));
    await clock.advance(60_000);
    await gates.j1.reached;
    assert.equal(worker.isReady, false);
    await clock.advance(60_000);
    assertHas(await after, { status: 'completed' });
    assert.equal(worker.isReady, true);
  });
}
