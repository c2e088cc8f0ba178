// bullmqProcessor with a catalog: what our own errors and options mean there, with and without records.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { describe, it, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { FlowProducer, Worker } from 'bullmq';
import { defineCatalog } from 'queue-contract';
import { bullmqProcessor, bullmqTransport } from 'queue-contract/bullmq';
import {
  RateLimitedError,
  RetryableError,
  SnoozeError,
  TerminalError,
} from 'queue-contract/consumer';
import { createProducer } from 'queue-contract/producer';
import { storeOffload } from 'queue-contract/store';
import { memoryStore } from 'queue-contract/testing';
import { z } from 'zod';
import { until } from '../support/until.mjs';
import * as driver from './drivers/bullmq.mjs';
import { gate } from './scripted-consumer.mjs';
import { useServer } from './setup.mjs';

const catalog = defineCatalog({
  name: 'media',
  contracts: { resize: z.object({ at: z.date().optional() }), bill: z.object({}) },
});
const REVIEW = { ifUncertain: 'review' };
const idle = { resize() {}, bill() {} };

describe('bullmqProcessor with a catalog', { skip: driver.skip, concurrency: true }, () => {
  const setupBroker = useServer(driver);

  async function setup(t, handlers, options) {
    let worker;
    t.after(() => worker?.close());
    const { broker, queue: name } = await setupBroker(t);
    const processor = bullmqProcessor({ catalog, handlers: { ...idle, ...handlers }, ...options });
    worker = new Worker(name, processor, { connection: broker.connection });
    const queue = broker.native(name);
    const finished = ({ id }) =>
      until(async () => {
        const latest = await queue.getJob(id);
        return latest.finishedOn && latest;
      });
    return {
      queue,
      finished,
      connection: broker.connection,
      run: async (...given) => finished(await queue.add(...given)),
    };
  }

  it('gives a handler the decoded message, and fails a refused job at once with its cause', async (t) => {
    const resize = ({ at }, { attempt, delivery, job }) => [
      at.getTime(),
      attempt,
      delivery.type,
      job.name,
    ];
    const { run } = await setup(t, { resize });
    assert.deepEqual((await run('resize', { at: new Date(5) })).returnvalue, [
      5,
      1,
      'resize',
      'resize',
    ]);
    for (const [type, reason] of [
      ['resize', /^SCHEMA_VIOLATION: resize: \/at must/],
      ['secret', /^UNKNOWN_TYPE: .* The types are: resize, bill\.$/],
    ]) {
      const { failedReason, attemptsMade } = await run(type, { at: 'secret' }, { attempts: 5 });
      assert.match(failedReason, reason);
      assert.deepEqual([attemptsMade, failedReason.includes('secret')], [1, false]);
    }
  });

  it("without a record, our errors become BullMQ's own delays and failures", async (t) => {
    const errors = [
      new SnoozeError({ delayMs: 100 }),
      new RateLimitedError({ retryAfter: 0 }),
      new RetryableError({ delayMs: 100 }),
      new TerminalError('GONE'),
    ];
    const calls = [];
    function resize(_, { attempt }) {
      calls.push({ attempt, at: Date.now() });
      throw errors.shift();
    }
    const { run } = await setup(t, { resize });
    const job = await run('resize', {}, { attempts: 9, backoff: 3_600_000 });
    assert.deepEqual(
      [calls.map(({ attempt }) => attempt), job.failedReason],
      [[1, 1, 1, 2], 'GONE'],
    );
    for (const [n, ms] of [100, 1000, 100].entries())
      assert.ok(calls[n + 1].at - calls[n].at >= ms - 2);
  });

  it('without a record, timeoutMs aborts the signal', async (t) => {
    const handler = (_, { signal }) => sleep(60_000, undefined, { signal });
    const { run } = await setup(t, { resize: { handler, timeoutMs: 20 } });
    assert.match((await run('resize', {})).failedReason, /did not finish within 20 ms/);
  });

  it('only the recorded types have records and steps', async (t) => {
    const store = memoryStore();
    const step = (_, ctx) => ctx.once('step', () => 1, REVIEW);
    const { run } = await setup(
      t,
      { resize: step, bill: step },
      { name: 'media', store, recorded: ['bill'] },
    );
    assert.match((await run('resize', {})).failedReason, /^ctx.once needs a record/);
    assert.equal((await run('bill', {})).returnvalue, 'completed');
    assert.match((await run('new', {})).failedReason, /^UNKNOWN_TYPE \(dead letter 1\)$/);
    assert.deepEqual(
      (await store.status()).map(({ consumer }) => consumer),
      ['media', 'media/bill'],
    );
  });

  it('without a record, a Retry-After of more than a day fails the attempt', async (t) => {
    const resize = () => Promise.reject(new RateLimitedError({ retryAfter: 1_800_000_000 }));
    const { run } = await setup(t, { resize });
    assert.equal((await run('resize', {})).failedReason, 'The job was rate-limited.');
  });

  it("BullMQ's retry of a dead-lettered job says how to redrive it", async (t) => {
    const bill = () => Promise.reject(new TerminalError('GONE'));
    const { run, finished } = await setup(t, { bill }, { name: 'media', store: memoryStore() });
    const job = await run('bill', {});
    await job.retry();
    assert.match(
      (await finished(job)).failedReason,
      /^GONE .*queue-contract dead-letters redrive 1$/,
    );
  });

  it("a job that is added with another's options is a new job", async (t) => {
    let runs = 0;
    const { queue, run, finished } = await setup(
      t,
      { bill: () => runs++ },
      { name: 'media', store: memoryStore() },
    );
    const { messageId } = await createProducer({
      catalog,
      transport: bullmqTransport(queue),
    }).publish('bill');
    const { opts } = await finished({ id: messageId });
    for (const jobId of [undefined, 'copy']) await run('bill', {}, { ...opts, jobId });
    assert.equal(runs, 3);
  });

  it("a redrive resumes from the job's updated data, and a copy of its options is a new job", async (t) => {
    const [store, steps] = [memoryStore(), []];
    async function bill(_, { job }) {
      if (steps.push(job.data.step) > 1) return;
      await job.updateData({ step: 1 });
      throw new TerminalError('GONE');
    }
    const { queue, run } = await setup(t, { bill }, { name: 'media', store });
    await run('bill', { step: 0 });
    await store.deadLetters.redrive({ consumer: 'media' }, { to: bullmqTransport(queue) });
    const { opts, data } = await until(async () => (await queue.getCompleted())[0]);
    await run('bill', data, { ...opts, jobId: undefined });
    assert.deepEqual(steps, [0, 1, 1]);
  });

  it('a dead letter holds what was saved, and no change that was made in memory alone', async (t) => {
    async function bill(_, { job }) {
      if (job.data.saves) await job.updateData(Object.assign(job.data, { step: 1 }));
      job.data.to.shift();
      throw new TerminalError('GONE');
    }
    const store = memoryStore();
    const { run } = await setup(t, { bill }, { name: 'media', store });
    for (const [at, saves] of [false, true].entries()) {
      await run('bill', { to: ['a', 'b'], saves });
      const { body } = await store.deadLetters.show(String(at + 1), { body: true });
      assert.deepEqual(JSON.parse(body), { to: ['a', 'b'], saves, ...(saves && { step: 1 }) });
    }
  });

  it('a redrive resumes every flow that waits for a copy of the job', async (t) => {
    const keyed = { schema: z.object({ id: z.string() }), idempotencyKey: ['id'] };
    const contracts = { resize: z.object({}), bill: keyed };
    let [bills, parents] = [0, 0];
    const handlers = {
      bill: () => (bills++ === 0 ? Promise.reject(new TerminalError('GONE')) : 'billed'),
      resize: () => parents++,
    };
    const store = memoryStore();
    const options = { name: 'media', store, catalog: defineCatalog({ name: 'media', contracts }) };
    const { queue, connection } = await setup(t, handlers, options);
    const flows = new FlowProducer({ connection });
    const node = (name, data) => ({ name, data, queueName: queue.name });
    for (const count of [1, 2]) {
      await flows.add({ ...node('resize', {}), children: [node('bill', { id: 'a' })] });
      await until(async () => (await queue.getFailedCount()) === count);
    }
    await flows.close();
    const filter = { consumer: 'media' };
    const { redriven } = await store.deadLetters.redrive(filter, { to: bullmqTransport(queue) });
    assert.equal(redriven.length, 2);
    await until(() => parents === 2);
    assert.equal(bills, 2);
  });

  it('a job without a record follows its pointer, and shows that its worker is alive', async (t) => {
    const store = memoryStore();
    const offload = storeOffload(store, { thresholdBytes: 0 });
    const options = { name: 'media', store, recorded: ['bill'], offload };
    const { queue, finished } = await setup(t, { resize: ({ at }) => at.getTime() }, options);
    const producer = createProducer({ catalog, transport: bullmqTransport(queue), offload });
    const { messageId: id } = await producer.publish('resize', { at: new Date(5) });
    const { data, returnvalue } = await finished({ id });
    assert.deepEqual([Array.isArray(data), returnvalue], [true, 5]);
    await until(async () => (await store.status()).some(({ consumer }) => consumer === 'media'));

    await until(
      async () => (await store.prune({ jobsMs: 0 })) && store['~adapter'].offloads.isEmpty(),
    );
    const lost = await finished(await queue.add('resize', data, { attempts: 3 }));
    assert.deepEqual([lost.failedReason.split(':')[0], lost.attemptsMade], ['OFFLOAD_MISSING', 1]);
  });

  it("a publish keeps its id beside the caller's own telemetry", async (t) => {
    const resize = (_, { delivery }) => [delivery.publishId, delivery.traceContext];
    const { queue, finished } = await setup(t, { resize });
    const producer = createProducer({ catalog, transport: bullmqTransport(queue) });
    const native = { telemetry: { metadata: '{"baggage":"a=1"}' } };
    const { id, messageId } = await producer.publish('resize', {}, { native });
    assert.deepEqual((await finished({ id: messageId })).returnvalue, [id, { baggage: 'a=1' }]);
  });

  it("without a record, a handler's own verdict stands even after its timeout", async (t) => {
    const handler = () => sleep(100).then(() => Promise.reject(new TerminalError('GONE')));
    const { run } = await setup(t, { resize: { handler, timeoutMs: 20 } });
    const { failedReason, attemptsMade } = await run('resize', {}, { attempts: 2 });
    assert.deepEqual([failedReason, attemptsMade], ['GONE', 1]);
  });

  it('a handler that ignores its timeout keeps its place in the Worker', async (t) => {
    const [hang, timedOut] = [gate(), gate()];
    let runs = 0;
    function bill(_, { signal }) {
      runs++;
      once(signal, 'abort').then(timedOut.open);
      return hang.opened;
    }
    const options = { name: 'media', store: memoryStore(), timeoutMs: 50, retry: { baseMs: 1 } };
    const { queue, finished } = await setup(t, { bill }, options);
    const jobs = [await queue.add('bill', {}), await queue.add('bill', {})];
    await timedOut.opened;
    await sleep(500);
    assert.equal(runs, 1);
    hang.open();
    for (const job of jobs) assert.equal((await finished(job)).returnvalue, 'completed');
  });
});

test('a mistake in the options is refused at the start', () => {
  const store = memoryStore();
  for (const [mistake, message] of [
    [{ catalog: catalog.toJSON() }, /^catalog must come from defineCatalog/],
    [{ handlers: { resize() {} } }, /no function for 'bill'.*`types`/],
    [{ handlers: { ...idle, bil() {} } }, /^handlers has 'bil'/],
    [{ types: ['bil'] }, /^types has 'bil'/],
    [{ name: 'media', store: undefined }, /^store must/],
    [{ store }, /^name must/],
    [{ recorded: ['bill'] }, /'recorded' for jobs without a record/],
    [{ tenant: () => 'a' }, /'tenant' for jobs without a record/],
    [
      { handlers: { ...idle, bill: { handler() {}, key: () => [1] } } },
      /'bill' has no option 'key'/,
    ],
    [{ name: 'media', store, recorded: ['bil'] }, /^recorded has 'bil'/],
    [
      { name: 'media', store, handlers: { ...idle, bill: { handler() {}, retries: 1 } } },
      /'bill' has no option 'retries'/,
    ],
  ]) {
    assert.throws(() => bullmqProcessor({ catalog, handlers: idle, ...mistake }), {
      name: 'TypeError',
      message,
    });
  }
});
