// bullmqProcessor under BullMQ's own Worker, with jobs from a plain `queue.add`.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { FlowProducer, Worker } from 'bullmq';
import { bullmqProcessor } from 'queue-contract/bullmq';
import { createConsumer, TerminalError } from 'queue-contract/consumer';
import { memoryStore } from 'queue-contract/testing';
import { until } from '../support/until.mjs';
import * as driver from './drivers/bullmq.mjs';
import { invoice } from './router-suite.mjs';
import { COMPLETED, DEAD, retry, scriptedConsumer } from './scripted-consumer.mjs';
import { useServer } from './setup.mjs';

describe('bullmqProcessor', { skip: driver.skip, concurrency: true }, () => {
  const setupBroker = useServer(driver);

  async function setup(t, consumer, options, workerOptions = { maxStalledCount: 1000 }) {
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
    return { broker, queue, warnings, finished };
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

  it('warns once of limits that come before its own', async (t) => {
    const { queue, finished, warnings } = await setup(
      t,
      scriptedConsumer(),
      {},
      { maxStartedAttempts: 9 },
    );
    for (const n of [1, 2]) await finished(await queue.add('job', { n }));
    const [stalled, started, ...others] = await warnings();
    assert.match(stalled, /maxStalledCount of 1,/);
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
