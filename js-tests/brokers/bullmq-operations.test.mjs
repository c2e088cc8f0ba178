// What operators do to a BullMQ queue, mostly through the calls that dashboards make.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { Queue, Worker } from 'bullmq';
import { defineContract } from 'queue-contract';
import { bullmqProcessor } from 'queue-contract/bullmq';
import { createConsumer, TerminalError } from 'queue-contract/consumer';
import { memoryStore } from 'queue-contract/testing';
import { until } from '../support/until.mjs';
import * as driver from './drivers/bullmq.mjs';
import { useServer } from './setup.mjs';

const contract = defineContract({ name: 'charge', schema: { type: 'object' } });

describe('a BullMQ queue under its operators', { skip: driver.skip, concurrency: true }, () => {
  const setupBroker = useServer(driver);

  async function setup(t, act = () => {}, prefixes = ['bull']) {
    const opened = [];
    t.after(() => Promise.all(opened.map((it) => it.close())));
    const { broker, queue: name } = await setupBroker(t);
    const [store, seen] = [memoryStore(), []];
    const handler = (job, ctx) => act(seen.push(job.cents), ctx);
    const retry = { baseMs: 600_000 };
    const consumer = createConsumer({ name: 'charges', contract, store, handler, retry });
    const queues = prefixes.map((prefix) => {
      const options = { connection: broker.connection, prefix };
      opened.push(new Worker(name, bullmqProcessor(consumer), options), new Queue(name, options));
      return opened.at(-1);
    });
    const to = broker.transport(name);
    const redrive = () => store.deadLetters.redrive({ consumer: 'charges' }, { to });
    return { queue: queues[0], queues, seen, store, consumer, to, redrive };
  }

  const reaches = (job, state) => until(async () => (await job.getState()) === state);

  function failsOnce(run) {
    if (run === 1) throw new TerminalError('DECLINED');
  }

  it('tells apart the jobs of two prefixes, though they have one id and one time', async (t) => {
    const { queues, seen } = await setup(t, undefined, ['north', 'south']);
    const timestamp = Date.now();
    for (const [cents, queue] of queues.entries())
      await reaches(await queue.add('charge', { cents }, { timestamp }), 'completed');
    assert.deepEqual(seen, [0, 1]);
  });

  it('runs a retry at once when it is promoted', async (t) => {
    const { queue, seen } = await setup(t, (run) => assert.equal(run, 2));
    const job = await queue.add('charge', { cents: 1 });
    await reaches(job, 'delayed');
    await job.promote();
    await reaches(job, 'completed');
    assert.deepEqual(seen, [1, 1]);
  });

  it('does not redrive the old data of a job that has been edited since it failed', async (t) => {
    const { queue, seen, store, consumer, to, redrive } = await setup(t, failsOnce);
    const job = await queue.add('charge', { cents: 100 });
    await reaches(job, 'failed');
    await job.updateData({ cents: 5 });
    const [{ id, reason, detail }] = (await redrive()).skipped;
    assert.equal(reason, 'REFUSED_BY_BROKER');
    assert.match(detail, /has been edited .* correct/);
    await store.deadLetters.correct(id, { body: '{"cents":5}', consumer, to });
    await until(() => seen.length === 2);
    assert.deepEqual(seen, [100, 5]);
  });

  it("tells an operator's edit from the progress that the handler had saved", async (t) => {
    const { queue, redrive } = await setup(t, async (run, { job }) => {
      await job.updateData({ ...job.data, step: 1 });
      failsOnce(run);
    });
    const job = await queue.add('charge', { cents: 100 });
    await reaches(job, 'failed');
    await job.updateData({ cents: 5, step: 1 });
    assert.match((await redrive()).skipped[0].detail, /has been edited/);
  });

  it('redrives a job whose own handler saved data that its letter could not take', async (t) => {
    const { queue, seen, redrive } = await setup(t, async (run, { job }) => {
      if (run === 1) await job.updateData('not an object');
      failsOnce(run);
    });
    await reaches(await queue.add('charge', { cents: 100 }), 'failed');
    await redrive();
    await until(() => seen.length === 2);
    assert.deepEqual(seen, [100, 100]);
  });
});
