// bullmqProcessor under BullMQ's own Worker, with jobs from a plain `queue.add`.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { FlowProducer, Worker } from 'bullmq';
import { bullmqProcessor } from 'queue-contract/bullmq';
import { createConsumer, TerminalError } from 'queue-contract/consumer';
import { memoryStore } from 'queue-contract/testing';
import { until } from '../support/until.mjs';
import * as driver from './drivers/bullmq.mjs';
import { invoice } from './router-suite.mjs';
import { COMPLETED, DEAD, gate, retry, scriptedConsumer } from './scripted-consumer.mjs';
import { useServer } from './setup.mjs';

describe('bullmqProcessor', { skip: driver.skip, concurrency: true }, () => {
  const setupBroker = useServer(driver);

  async function setup(t, consumer, options, workerOptions = {}) {
    let worker;
    t.after(() => worker?.close());
    const { broker, queue: name, warnings } = await setupBroker(t);
    const { connection } = broker;
    worker = new Worker(name, bullmqProcessor(consumer, options), { connection, ...workerOptions });
    const queue = broker.native(name);
    const finished = (job) =>
      until(async () => {
        const latest = await queue.getJob(job.id);
        return latest.finishedOn && latest;
      });
    return { broker, queue, warnings, finished, worker };
  }

  it('passes on what queue.add wrote, and keeps the result out of Redis', async (t) => {
    const consumer = scriptedConsumer();
    const { queue, finished, warnings } = await setup(t, consumer);
    const job = await finished(await queue.add('send-invoice', { due: new Date(0) }));
    const [{ text, delivery }] = consumer.calls;
    assert.deepEqual(
      [text, delivery.type, delivery.native.id, delivery.occurrence, job.returnvalue],
      ['{"due":"1970-01-01T00:00:00.000Z"}', 'send-invoice', job.id, undefined, 'completed'],
    );
    assert.deepEqual(await warnings(), []);
  });

  it("spaces a paused tenant's jobs by the Worker's own limiter", async (t) => {
    const consumer = scriptedConsumer();
    const limiter = { max: 20, duration: 1_000 };
    const { queue, finished } = await setup(t, consumer, {}, { limiter });
    await finished(await queue.add('job', {}));
    assert.deepEqual(consumer.calls[0].delivery.rateLimit, { max: 20, perMs: 1_000 });
  });

  it('lets the Worker close while a handler that has timed out runs on', async (t) => {
    const { open, opened } = gate();
    const consumer = scriptedConsumer(({ delivery }) => delivery.onLeftRunning(opened) ?? DEAD);
    const { queue, worker } = await setup(t, consumer);
    await queue.add('job', {});
    await until(() => consumer.calls.length === 1);
    const closed = worker.close().then(() => 'closed');
    assert.equal(
      await Promise.race([closed, sleep(8_000, 'open', { ref: false })]).finally(open),
      'closed',
    );
  });

  it('returns results when it is told to', async (t) => {
    const { queue, finished } = await setup(t, scriptedConsumer(), { returnResults: true });
    assert.deepEqual((await finished(await queue.add('job', {}))).returnvalue, COMPLETED.result);
  });

  it("gives a parent its children's results, a duplicate's too", async (t) => {
    const duplicate = { status: 'duplicate', result: 'earlier' };
    const consumer = scriptedConsumer(({ text }) => (text === '2' ? duplicate : COMPLETED));
    const { broker, queue, finished } = await setup(t, consumer);
    const flows = new FlowProducer({ connection: broker.redis });
    const node = (data) => ({ name: 'job', queueName: queue.name, data });
    const { job } = await flows.add({ ...node(0), children: [node(1), node(2)] });
    await flows.close();
    const parent = await finished(job);
    const values = Object.values(await parent.getChildrenValues());
    assert.deepEqual(new Set(values), new Set([COMPLETED.result, 'earlier']));
    assert.equal(parent.returnvalue, 'completed');
  });

  it("spends none of BullMQ's attempts on a retry, and all on a dead letter", async (t) => {
    const consumer = scriptedConsumer(({ count }) => (count < 3 ? retry(1) : DEAD));
    const { queue, finished } = await setup(t, consumer);
    const job = await finished(await queue.add('job', {}, { attempts: 2 }));
    assert.deepEqual(
      [consumer.calls.length, job.attemptsMade, job.failedReason],
      [3, 1, 'TEMPLATE_GONE (dead letter 7)'],
    );
  });

  it("runs each of a scheduler's ticks, and redrives one as that tick", async (t) => {
    const store = memoryStore();
    const ticks = [];
    let runs = 0;
    async function handler(_, ctx) {
      await ctx.once('tick', () => ticks.push(ctx.delivery.messageId), { ifUncertain: 'review' });
      if (++runs <= 2) throw new TerminalError('GONE');
    }
    const { broker, queue } = await setup(
      t,
      createConsumer({ name: 'ticks', contract: invoice, store, handler }),
    );
    await queue.upsertJobScheduler('often', { every: 200, limit: 3 }, { data: { id: 'fixed' } });
    await until(async () => (await queue.getCompletedCount()) === 1);
    const { redriven } = await store.deadLetters.redrive(
      { consumer: 'ticks' },
      { to: broker.transport(queue.name) },
    );
    await until(async () => (await queue.getCompletedCount()) === 3);
    assert.deepEqual([redriven.length, runs, ticks.length], [2, 5, 3]);
  });

  it("keeps a job's name and priority through a store's redrive", async (t) => {
    const store = memoryStore();
    const seen = [];
    function handler(_, { delivery: { native } }) {
      if (seen.push([native.name, native.priority]) === 1) throw new TerminalError('GONE');
    }
    const { broker, queue, finished } = await setup(
      t,
      createConsumer({ name: 'voider', contract: invoice, store, handler }),
    );
    await finished(await queue.add('void-invoice', { id: '1' }, { priority: 4 }));
    await store.deadLetters.redrive({ consumer: 'voider' }, { to: broker.transport(queue.name) });
    await until(() => seen.length === 2);
    assert.deepEqual(seen, Array(2).fill(['void-invoice', 4]));
  });

  it("delays the backlog without running it while the consumer's breaker is open", async (t) => {
    let runs = 0;
    function handler() {
      runs++;
      throw new Error('The provider is down.');
    }
    const retry = { baseMs: 600_000 };
    const { queue } = await setup(
      t,
      createConsumer({ name: 'down', contract: invoice, store: memoryStore(), handler, retry }),
    );
    await queue.addBulk(
      Array.from({ length: 50 }, (_, n) => ({ name: 'job', data: { id: `${n}` } })),
    );
    await until(async () => (await queue.getDelayedCount()) === 50);
    assert.ok(runs < 20, `${runs} jobs ran`);
  });

  it("goes on with a job that has stalled more often than BullMQ's default allows", async (t) => {
    let stalls = 0;
    const stalling = {
      skipLockRenewal: true,
      lockDuration: 100,
      stalledInterval: 100,
      concurrency: 9,
    };
    const consumer = scriptedConsumer(() => (stalls++ < 4 ? sleep(3_000, COMPLETED) : COMPLETED));
    const { queue, finished } = await setup(t, consumer, {}, stalling);
    const job = await finished(await queue.add('job', {}));
    assert.deepEqual(
      [job.failedReason, job.returnvalue, stalls > 4],
      [undefined, 'completed', true],
    );
  });

  async function flow(t, handler, children, options) {
    const store = memoryStore();
    const consumer = createConsumer({ name: 'flow', contract: invoice, store, handler });
    const { broker, queue } = await setup(t, consumer);
    const node = (data, fields) => ({ name: 'job', queueName: queue.name, data, ...fields });
    const flows = new FlowProducer({ connection: broker.redis });
    const parent = node(
      { id: 'parent' },
      { opts: options, children: children.map((data) => node(data, { opts: options })) },
    );
    const { job } = await flows.add(node({ id: 'top' }, { children: [parent] }));
    await flows.close();
    const hasEnded = (status) => until(async () => (await job.getState()) === status);
    return { letters: store.deadLetters, consumer, to: broker.transport(queue.name), hasEnded };
  }

  const childrenOf = async (ctx) => Object.values(await ctx.delivery.native.getChildrenValues());

  it('gives a parent a result that JSON cannot hold', async (t) => {
    let seen;
    const result = { cents: 2n ** 70n, byId: new Map([['a', new Set([1])]]) };
    result.self = result;
    const handler = async ({ id }, ctx) => {
      if (id === 'parent') seen = await childrenOf(ctx);
      return result;
    };
    await (await flow(t, handler, [{ id: 'child' }])).hasEnded('completed');
    assert.deepEqual(seen, [{ cents: '1180591620717411303424', byId: { a: [1] } }]);
  });

  it('gives a parent what a record holds of a result, in its order and without credentials', async (t) => {
    let seen;
    const error = Object.assign(new Error('No.'), { code: 'DECLINED' });
    const handler = async ({ id }, ctx) => {
      if (id === 'parent') seen = await childrenOf(ctx);
      const config = { method: 'post', headers: { Authorization: 'secret' }, adapter() {} };
      const big = { toJSON: () => ({ toJSON: () => 1n }) };
      return { scores: new Float32Array([1]), error, config, big };
    };
    await (await flow(t, handler, [{ id: 'child' }])).hasEnded('completed');
    const declined = { name: 'Error', code: 'DECLINED' };
    const expected = [{ scores: { 0: 1 }, error: declined, big: '1' }];
    assert.equal(JSON.stringify(seen), JSON.stringify(expected));
  });

  it('gives a parent a result whose entities all refer to each other', async (t) => {
    let seen;
    const friends = Array.from({ length: 30 }, (_, id) => ({ id }));
    for (const one of friends) one.friends = [...friends];
    const handler = async ({ id }, ctx) => {
      if (id === 'parent') seen = await childrenOf(ctx);
      return { toJSON: () => friends[0] };
    };
    await (await flow(t, handler, [{ id: 'child' }])).hasEnded('completed');
    assert.equal(seen[0].friends[29].id, 29);
  });

  it("runs a flow's child with its corrected data", async (t) => {
    const ran = [];
    const { letters, consumer, to, hasEnded } = await flow(t, ({ id }) => ran.push(id), [
      { id: 7 },
    ]);
    const { id } = await until(async () => (await letters.list())[0]);
    await letters.correct(id, { body: '{"id":"seven"}', consumer, to });
    await hasEnded('completed');
    assert.deepEqual(ran, ['seven', 'parent', 'top']);
  });

  it('runs the parents that failed with their children, once all of those are redriven', async (t) => {
    let [isMended, seen] = [false];
    async function handler({ id }, ctx) {
      if (!isMended) throw new TerminalError('GONE');
      if (id === 'parent') seen = await childrenOf(ctx);
      return id;
    }
    const { letters, to, hasEnded } = await flow(t, handler, [{ id: 'a' }, { id: 'b' }], {
      failParentOnFailure: true,
    });
    await hasEnded('failed');
    await until(async () => (await letters.list()).length === 2);
    isMended = true;
    for (const { id } of await letters.list()) {
      await letters.redrive({ ids: [id] }, { to });
      await sleep(200);
    }
    await hasEnded('completed');
    assert.deepEqual(seen.sort(), ['a', 'b']);
  });

  it("frees a job's own id when it is redriven", async (t) => {
    const store = memoryStore();
    const ran = [];
    const handler = ({ id }) => assert.ok(ran.push(id) > 1);
    const consumer = createConsumer({
      name: 'own',
      contract: invoice,
      store,
      handler,
      retry: { maxAttempts: 1 },
    });
    const { broker, queue, finished } = await setup(t, consumer);
    await finished(await queue.add('job', { id: '1' }, { jobId: 'sync' }));
    await store.deadLetters.redrive({ consumer: 'own' }, { to: broker.transport(queue.name) });
    await queue.add('job', { id: '2' }, { jobId: 'sync' });
    await until(() => ran.length === 3);
  });

  it('warns once of limits that come before its own', async (t) => {
    const { queue, finished, warnings } = await setup(
      t,
      scriptedConsumer(),
      {},
      { maxStartedAttempts: 9 },
    );
    for (const n of [1, 2]) await finished(await queue.add('job', { n }));
    const [started, ...others] = await warnings();
    assert.match(started, /^maxStartedAttempts/);
    assert.deepEqual(others, []);
  });

  it('names a wrong argument', async () => {
    const consumer = scriptedConsumer();
    assert.throws(() => bullmqProcessor({ consumer }), /needs a `consumer`/);
    assert.throws(
      () => bullmqProcessor(consumer, { returnResult: true }),
      /no option 'returnResult'/,
    );
    assert.throws(
      () => bullmqProcessor(consumer, { returnResults: () => true }),
      /must be a boolean/,
    );
    await assert.rejects(bullmqProcessor(consumer)({ id: 1 }), /BullMQ's job, not its data/);
  });
});
