import assert from 'node:assert/strict';
import { test } from 'node:test';
import { TerminalError } from 'queue-contract/consumer';
import { postgresStore } from 'queue-contract/postgres';
import {
  assertHas,
  digest,
  gate,
  hearWarnings,
  onEachDatabase,
  REVIEW,
  throwing,
} from '../store/setup.mjs';
import { until } from '../support/until.mjs';

const DOWN = { status: 'deferred', reason: 'STORE_UNAVAILABLE' };
const reset = () => Promise.reject(Object.assign(new Error('reset'), { code: 'ECONNRESET' }));

/** A store on the setup's database, whose statements pass through `line.carry(send, text)`. */
function overLine({ client, schema }) {
  const line = { carry: (send) => send() };
  const query = (...call) => line.carry(() => client.query(...call), call[0].text ?? call[0]);
  const proxy = new Proxy(client, {
    get(_, name) {
      if (name === 'query') return query;
      return typeof client[name] === 'function' ? client[name].bind(client) : client[name];
    },
  });
  return Object.assign(line, {
    store: postgresStore(proxy, { schema }),
    use: (carry) => Object.assign(line, { carry }),
    cut: () => line.use(reset),
    mend: () => line.use((send) => send()),
  });
}

onEachDatabase((open) => {
  test('a job costs two statements, and each step two more', async () => {
    const setup = await open();
    const line = overLine(setup);
    for (const steps of [0, 1, 3]) {
      let statements = 0;
      line.use((send) => ++statements && send());
      const handler = async (_, ctx) => {
        for (let i = 0; i < steps; i++) await ctx.once(`step ${i}`, () => i, REVIEW);
      };
      await setup
        .consumer(handler, { store: line.store, leaseMs: 1e6 })
        .process(digest(`j${steps}`));
      assert.equal(statements, 2 + 2 * steps);
    }
  });

  test('while the store is down all is deferred, refused messages too', async (t) => {
    const warnings = hearWarnings(t);
    const setup = await open();
    const line = overLine(setup).cut();
    const worker = setup.consumer((_, ctx) => ctx.attempt, { store: line.store });
    assertHas(await worker.process('{'), DOWN);
    assertHas(await worker.process(digest()), DOWN);
    assert.equal(worker.isReady, false);
    assert.deepEqual(
      warnings().map(({ code }) => code),
      ['STORE_UNAVAILABLE'],
    );
    line.mend();
    await worker.ready();
    assertHas(await worker.process(digest()), { result: 1 });
    assertHas(await worker.process('{'), { reason: 'MALFORMED_JSON' });
  });

  test('a store without its tables says what to do, and then recovers', async (t) => {
    const warnings = hearWarnings(t);
    const setup = await open();
    const store = postgresStore(setup.client, { schema: 'not_yet' });
    const worker = setup.consumer(undefined, { store });
    assertHas(await worker.process(digest()), DOWN);
    assert.match(warnings()[0].text, /store\.migrate\(\)/);
    await store.migrate();
    assertHas(await worker.process(digest()), { status: 'completed' });
  });

  const endings = {
    completed: (sent) => sent,
    retry: throwing(new Error()),
    'dead-lettered': throwing(new TerminalError('GONE')),
  };
  for (const [status, end] of Object.entries(endings)) {
    test(`each write of a job that ends as ${status} survives a lost request or reply`, async (t) => {
      hearWarnings(t);
      const setup = await open();
      const losses = { request: reset, reply: (send) => send().then(reset) };
      for (const [lost, lose] of Object.entries(losses)) {
        for (const nth of [2, 3, 4]) {
          const [job, mail] = [`${lost} ${nth}`, t.mock.fn(() => 'm1')];
          let count = 0;
          const line = overLine(setup).use((send) => (++count === nth ? lose(send) : send()));
          const handler = (_, ctx) => ctx.once('send', mail, REVIEW).then(end);
          const worker = setup.consumer(handler, { store: line.store, leaseMs: 1e6 });
          assertHas(await worker.process(digest(job)), { status });
          assert.ok(count > 4);
          const { events, attempts, steps } = await setup.history(job);
          assert.deepEqual(
            events.map(({ event }) => event),
            ['claimed', status],
          );
          assert.deepEqual([attempts, steps[0].state, mail.mock.callCount()], [1, 'done', 1]);
          await worker.ready();
        }
      }
    });
  }

  test('a claim whose reply is lost is given back', async (t) => {
    hearWarnings(t);
    const setup = await open();
    const line = overLine(setup).use((send) => line.mend() && send().then(reset));
    const worker = setup.consumer((_, ctx) => ctx.attempt, { store: line.store });
    assertHas(await worker.process(digest()), DOWN);
    await until(async () => (await setup.history()).state === 'waiting');
    assertHas(await worker.process(digest()), { result: 1 });
  });

  test('a mail that left in a long outage is recorded once the store is back', async (t) => {
    hearWarnings(t);
    const setup = await open();
    const line = overLine(setup);
    const mail = t.mock.fn(() => line.cut() && 'm1');
    const handler = (_, ctx) => ctx.once('send', mail, REVIEW);
    const worker = setup.consumer(handler, { store: line.store, leaseMs: 5000 });
    assertHas(await worker.process(digest()), DOWN);
    line.mend();
    await until(async () => (await setup.history()).state === 'waiting');
    assertHas(await worker.process(digest()), { status: 'completed', result: 'm1' });
    assert.deepEqual([mail.mock.callCount(), (await setup.history()).attempts], [1, 1]);
  });

  test("after an outage a lease's holder gets time to renew it, but not after a blip", async (t) => {
    hearWarnings(t);
    const setup = await open();
    const held = gate();
    const holder = setup.consumer(held.pass, { leaseMs: 1e6 }).process(digest());
    await held.reached;
    await setup.makeDue();
    const now = performance.now.bind(performance);
    let skippedMs = 0;
    t.mock.method(performance, 'now', () => now() + skippedMs);
    async function deliverAfterOutage(ms) {
      const line = overLine(setup).cut();
      const worker = setup.consumer(undefined, { store: line.store, leaseMs: 1e6 });
      assertHas(await worker.process('{'), DOWN);
      skippedMs += ms;
      line.mend();
      return worker.process(digest());
    }
    assertHas(await deliverAfterOutage(1e6), { reason: 'IN_PROGRESS' });
    assertHas(await deliverAfterOutage(0), { status: 'completed' });
    held.open();
    await holder;
  });

  test('a store that never answers is down too', async (t) => {
    hearWarnings(t);
    const setup = await open();
    t.mock.timers.enable({ apis: ['setTimeout'] });
    const silence = gate();
    const line = overLine(setup).use((send) => silence.pass().then(send));
    const outcome = setup.consumer(undefined, { store: line.store }).process('{');
    await silence.reached;
    t.mock.timers.tick(30_000);
    t.mock.timers.reset();
    assertHas(await outcome, DOWN);
    silence.open();
    await until(async () => (await setup.store.deadLetters.list()).length === 1);
  });

  test('a renewal that is stuck holds up no other, and cannot undo a backoff', async () => {
    const setup = await open();
    const [stuck, held] = [gate(), gate()];
    const line = overLine(setup);
    let late;
    const handler = () => {
      line.use((send) => {
        late = line.mend() && stuck.pass().then(send);
        return late;
      });
      return held.pass().then(assert.fail);
    };
    const options = { store: line.store, leaseMs: 150, retry: { baseMs: 600_000 } };
    const outcome = setup.consumer(handler, options).process(digest());
    await stuck.reached;
    const leased = (await setup.history()).dueAt;
    await until(async () => (await setup.history()).dueAt > leased);
    held.open();
    assertHas(await outcome, { status: 'retry' });
    const { dueAt } = await setup.history();
    stuck.open();
    await late;
    assertHas(await setup.history(), { dueAt });
  });

  test('a payload store that is down defers the job, and spends no attempt', async (t) => {
    hearWarnings(t);
    const setup = await open();
    const { ref } = await setup.store.payloads.put({
      key: 'k',
      subject: 'c1',
      data: 7,
      ttlMs: 1e6,
    });
    const line = overLine(setup).cut();
    const handler = async (_, ctx) => [await line.store.payloads.get(ref), ctx.attempt];
    const worker = setup.consumer(handler);
    assertHas(await worker.process(digest()), DOWN);
    line.mend();
    await until(async () => (await setup.history()).state === 'waiting');
    assertHas(await worker.process(digest()), { result: [7, 1] });
  });
});
