// The store fails. All of it runs on a virtual clock.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { TerminalError } from 'queue-contract/consumer';
import { TransportError } from 'queue-contract/producer';
import {
  assertHas,
  digest,
  gate,
  hearWarnings,
  inMemory,
  overLine,
  REVIEW,
  reset,
  throwing,
} from '../store/setup.mjs';

const DOWN = { status: 'deferred', reason: 'STORE_UNAVAILABLE' };
const never = () => new Promise(() => {});

inMemory((open) => {
  test('while the store is down all is deferred, refused messages too', async (t) => {
    const warnings = hearWarnings(t);
    const { consumer, store, clock } = await open();
    const line = overLine(store).cut();
    const worker = consumer((_, ctx) => ctx.attempt, { store: line.store });
    assertHas(await worker.process('{'), DOWN);
    assertHas(await worker.process(digest()), DOWN);
    await clock.advance(30_000);
    assert.equal(worker.isReady, false);
    assert.deepEqual(
      warnings().map(({ code }) => code),
      ['STORE_UNAVAILABLE'],
    );
    line.mend();
    await clock.run(worker.ready());
    assertHas(await worker.process(digest()), { result: 1 });
    assertHas(await worker.process('{'), { reason: 'MALFORMED_JSON' });
  });

  const endings = {
    completed: (sent) => sent,
    retry: throwing(new Error()),
    'dead-lettered': throwing(new TerminalError('GONE')),
  };
  for (const [status, end] of Object.entries(endings)) {
    test(`each write of a job that ends as ${status} survives a lost request or reply`, async (t) => {
      hearWarnings(t);
      const { consumer, store, clock, history } = await open();
      const losses = { request: reset, reply: (send) => send().then(reset) };
      for (const [lost, lose] of Object.entries(losses)) {
        for (const nth of [2, 3, 4]) {
          const [job, mail] = [`${lost} ${nth}`, t.mock.fn(() => 'm1')];
          let count = 0;
          const line = overLine(store).use((send) => (++count === nth ? lose(send) : send()));
          const handler = (_, ctx) => ctx.once('send', mail, REVIEW).then(end);
          const worker = consumer(handler, { store: line.store });
          assertHas(await clock.run(worker.process(digest(job))), { status });
          assert.ok(count > 4);
          const { events, attempts, steps } = await history(job);
          assert.deepEqual(
            events.map(({ event }) => event),
            ['claimed', status],
          );
          assert.deepEqual([attempts, steps[0].state, mail.mock.callCount()], [1, 'done', 1]);
          await clock.run(worker.ready());
        }
      }
    });
  }

  test('a step whose decision comes back after the timeout is not called', async () => {
    const { consumer, store, clock, history } = await open();
    const { pass, open: answer } = gate();
    const line = overLine(store).use((send, method) =>
      method === 'beginStep' ? pass().then(send) : send(),
    );
    let calls = 0;
    const handler = (_, ctx) => ctx.once('send', () => calls++, REVIEW);
    const outcome = consumer(handler, { store: line.store, timeoutMs: 1_000 }).process(digest());
    await clock.advance(2_000);
    answer();
    assertHas(await clock.run(outcome), { status: 'retry' });
    await clock.advance(1_000);
    assert.equal(calls, 0);
    assertHas((await history('j1')).steps[0], { state: 'not-performed' });
  });

  test('a claim whose reply is lost is given back', async (t) => {
    hearWarnings(t);
    const { consumer, store, clock } = await open();
    const line = overLine(store).use((send) => line.mend() && send().then(reset));
    const worker = consumer((_, ctx) => ctx.attempt, { store: line.store });
    assertHas(await worker.process(digest()), DOWN);
    await clock.advance(0);
    assertHas(await worker.process(digest()), { result: 1 });
  });

  test('a mail that left in a long outage is recorded once the store is back', async (t) => {
    hearWarnings(t);
    const { consumer, store, clock, history } = await open();
    const line = overLine(store);
    const mail = t.mock.fn(() => line.cut() && 'm1');
    const worker = consumer((_, ctx) => ctx.once('send', mail, REVIEW), { store: line.store });
    assertHas(await clock.run(worker.process(digest())), DOWN);
    await clock.advance(50 * 60_000);
    line.mend();
    await clock.advance(1_000);
    assertHas(await worker.process(digest()), { status: 'completed', result: 'm1' });
    assert.deepEqual([mail.mock.callCount(), (await history()).attempts], [1, 1]);
  });

  test("after an outage a lease's holder gets time to renew it, but not after a blip", async (t) => {
    hearWarnings(t);
    const { consumer, store, clock, makeDue } = await open();
    const held = gate();
    consumer(held.pass, {
      store: overLine(store).use((send, method) => (method === 'claim' ? send() : never())).store,
    }).process(digest());
    await held.reached;
    await makeDue();
    async function deliverAfterOutage(ms) {
      const line = overLine(store).cut();
      const worker = consumer(undefined, { store: line.store });
      assertHas(await worker.process('{'), DOWN);
      await clock.advance(ms);
      line.mend();
      return worker.process(digest());
    }
    assertHas(await deliverAfterOutage(30_000), { reason: 'IN_PROGRESS' });
    assertHas(await deliverAfterOutage(0), { status: 'completed' });
  });

  test('a store that never answers is down too, after one lease', async (t) => {
    hearWarnings(t);
    const { consumer, store, clock } = await open();
    const worker = consumer(undefined, { store: overLine(store).use(never).store });
    assertHas(await clock.run(worker.process('{')), DOWN);
    assert.equal(clock.monotonic(), 30_000);
  });

  test('a renewal that is stuck holds up no other, and stuck ones do not pile up', async () => {
    const { consumer, store, clock, history, now } = await open();
    let [renewals, toStick] = [0, 1];
    const line = overLine(store).use((send, method) =>
      method === 'renew' && ++renewals && toStick-- > 0 ? never() : send(),
    );
    consumer(never, { store: line.store }).process(digest());
    await clock.advance(60_000);
    assert.deepEqual([renewals, (await history()).dueAt - now()], [6, 30_000]);
    toStick = 99;
    await clock.advance(60_000);
    assert.equal(renewals, 7);
  });

  test('a StoreError from a handler defers the job, and spends no attempt', async (t) => {
    hearWarnings(t);
    const { consumer, clock } = await open();
    assertHas(await consumer(reset).process(digest()), DOWN);
    await clock.advance(0);
    assertHas(await consumer((_, ctx) => ctx.attempt).process(digest()), { result: 1 });
  });

  test('a redrive has a deadline, retries and limits, as a publish has', async (t) => {
    const { consumer, store, clock } = await open();
    await consumer().process('{"a"');
    const redrive = (to) => clock.run(store.deadLetters.redrive({}, { to }));
    await assert.rejects(redrive({ send: never }), /1 could not be sent.*did not answer within/);
    const { skipped } = await redrive({ send: assert.fail, limits: () => ({ maxBytes: 3 }) });
    assert.match(skipped[0].detail, /4 bytes, and the broker takes 3/);
    const send = t.mock.fn(async () => ({}));
    const busy = new TransportError('BROKER_RATE_LIMITED', 'busy', { retryAfterMs: 7_000 });
    send.mock.mockImplementationOnce(throwing(busy));
    const startedAt = clock.monotonic();
    assertHas(await redrive({ send }), { redriven: ['1'] });
    const ids = send.mock.calls.map((call) => call.arguments[0].deduplicationId);
    assert.deepEqual([clock.monotonic() - startedAt, ids], [7_000, [ids[0], ids[0]]]);
  });
});

test('an unanswered write keeps the process alive, unless its delivery was aborted', () => {
  const outputIf = (isAborted) => {
    const program = `
      import { encodeForPublish, weeklyDigest as contract } from 'queue-contract';
      import { createConsumer } from 'queue-contract/consumer';
      import { memoryStore } from 'queue-contract/testing';
      import { intercepted } from '../../pkg/esm/internals.js';
      const store = intercepted(memoryStore(), (send, method) =>
        method === 'complete' ? new Promise(() => {}) : send());
      const stopping = new AbortController();
      const handler = () => ${isAborted} && stopping.abort();
      const digest = { schema_version: 1, job_id: 'j1', customer_id: 'c1', digest_ref: 'r1' };
      createConsumer({ name: 'mailer', contract, store, leaseMs: 3000, handler })
        .process(encodeForPublish(digest), { signal: stopping.signal })
        .then(({ reason }) => console.log(reason));`;
    const args = ['--input-type=module', '--eval', program];
    return String(
      execFileSync(process.execPath, args, { cwd: new URL('.', import.meta.url), stdio: 'pipe' }),
    );
  };
  assert.deepEqual([outputIf(false), outputIf(true)], ['STORE_UNAVAILABLE\n', '']);
});
