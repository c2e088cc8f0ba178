import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { Worker } from 'bullmq';
import { Redis } from 'ioredis';
import { bullmqTransport, bullmqWorker } from 'queue-contract/bullmq';
import { until } from '../support/until.mjs';
import { adapterSuite } from './adapter-suite.mjs';
import * as driver from './drivers/bullmq.mjs';
import { COMPLETED, DEAD, gate, retry, scriptedConsumer } from './scripted-consumer.mjs';
import { outgoing, useServer } from './setup.mjs';

describe('BullMQ', { skip: driver.skip }, () => {
  const setup = useServer(driver);
  adapterSuite(setup);

  describe('transport', { concurrency: true }, () => {
    it('adds plain data that a stock worker can use', async (t) => {
      const { broker, queue } = await setup(t, {
        queueOptions: { defaultJobOptions: { priority: 3 } },
      });
      const transport = bullmqTransport(broker.native(queue), { jobName: 'digest' });
      await transport.send(outgoing('{"a":[1,"\\uffff"]}'));
      const { open, opened } = gate();
      const stock = new Worker(queue, async (job) => open(job), { connection: broker.connection });
      const job = await opened;
      await stock.close();
      assert.deepEqual(
        [job.name, job.data, job.opts.priority],
        ['digest', { a: [1, '\uffff'] }, 3],
      );
    });

    it('adds a message once, however often it is sent', async (t) => {
      const { broker, queue, transport } = await setup(t);
      const message = outgoing('{}');
      assert.deepEqual(await transport.send(message), await transport.send(message));
      assert.equal(await broker.backlog(queue), 1);
    });

    it('refuses a redriven body that parsing would change', async (t) => {
      const { broker, queue, send } = await setup(t);
      for (const text of ['{"n":"x', '{"a":1,"a":2}', '{"id":9007199254740993}']) {
        await assert.rejects(send(text), { code: 'BROKER_REJECTED' });
      }
      assert.equal(await broker.backlog(queue), 0);
    });

    it("takes its size limit from the queue's sizeLimit", async (t) => {
      const { transport } = await setup(t, {
        queueOptions: { defaultJobOptions: { sizeLimit: 99 } },
      });
      assert.deepEqual(await transport.limits(), { maxBytes: 99 });
    });

    it("keeps the payload out of Redis's refusal", async (t) => {
      const { broker, queue, send } = await setup(t);
      await broker.redis.set(broker.native(queue).toKey('wait'), 'not a list');
      const error = await send('{"note":"private"}').catch((error) => error);
      assert.equal(error.code, 'BROKER_REJECTED');
      assert.equal(error.cause, undefined);
      assert.doesNotMatch(error.message, /private/);
    });
  });

  describe('worker', { concurrency: true }, () => {
    it('consumes a backlog as it is, and leaves no result in Redis', async (t) => {
      const { broker, queue, start, assertSettled } = await setup(t);
      const telemetry = { metadata: 'of another tracer' };
      const { id } = await broker.native(queue).add('old', { b: 1, a: 2 }, { telemetry });
      const consumer = scriptedConsumer();
      await start(consumer);
      await until(() => consumer.calls.length === 1);
      await assertSettled();
      assert.deepEqual(consumer.texts(), ['{"b":1,"a":2}']);
      assert.equal((await broker.native(queue).getJob(id)).returnvalue, 'completed');
    });

    it('passes on the stored text, JSON or not, and keeps the failed list readable', async (t) => {
      const { broker, queue, start, assertSettled } = await setup(t);
      const texts = ['{"n":"x', '{"a":1,"a":2}', '{"id":9007199254740993}'];
      await broker.sendRaw(queue, texts);
      const consumer = scriptedConsumer(() => DEAD);
      await start(consumer);
      await until(() => consumer.calls.length === 3);
      await assertSettled();
      assert.deepEqual(consumer.texts(), texts);
      const failed = await broker.native(queue).getFailed();
      assert.equal(failed.length, 3);
      assert.ok(failed.some((job) => job.data === '{"n":"x'));
    });

    it('fails a dead letter whatever attempts remain, and spends none on a retry', async (t) => {
      const { broker, queue, start, assertSettled } = await setup(t);
      const { id } = await broker.native(queue).add('job', {}, { attempts: 5 });
      const consumer = scriptedConsumer(({ count }) => (count < 3 ? retry(1) : DEAD));
      await start(consumer);
      await until(() => consumer.calls.length === 3);
      await assertSettled();
      const job = await broker.native(queue).getJob(id);
      assert.deepEqual(
        [await job.getState(), job.attemptsMade, job.failedReason],
        ['failed', 1, 'TEMPLATE_GONE (dead letter 7)'],
      );
    });

    it('does not fail a job that Redis refused to delay', async (t) => {
      const { broker, queue, send, start, errors } = await setup(t, { redeliverAfterMs: 2000 });
      const delayedKey = broker.native(queue).toKey('delayed');
      const consumer = scriptedConsumer(async ({ count }) => {
        if (count > 1) return COMPLETED;
        await broker.redis.set(delayedKey, 'not a sorted set');
        return retry(1);
      });
      await start(consumer);
      await send('{}');
      await until(() => errors.length > 0);
      assert.equal(await broker.native(queue).getFailedCount(), 0);
    });

    it('runs a job that other workers have given up as stalled', async (t) => {
      const { broker, queue, start, assertSettled } = await setup(t);
      const { id } = await broker.native(queue).add('job', {});
      const mark = { stc: 2, defa: 'job stalled more than allowable limit' };
      await broker.redis.hset(broker.native(queue).toKey(id), mark);
      const consumer = scriptedConsumer();
      await start(consumer);
      await until(() => consumer.calls.length === 1);
      await assertSettled();
    });

    it('stops although its client would wait for Redis for ever', async (t) => {
      const { broker, queue, send, proxy } = await setup(t, { withProxy: true });
      const patient = new Redis({ ...broker.connection, maxRetriesPerRequest: null });
      t.after(() => patient.disconnect());
      const { open, opened } = gate();
      const consumer = scriptedConsumer(() => opened);
      const errors = [];
      const onError = (error) => errors.push(error.message);
      const worker = await bullmqWorker(patient.on('error', onError), { queue, consumer, onError });
      await send('{}');
      await until(() => consumer.calls.length === 1);
      proxy.cut();
      await until(() => errors.length > 0);
      open(COMPLETED);
      await worker.stop();
      assert.match(errors.join(), /Redis did not answer at stop/);

      await proxy.restore();
      assert.equal(await patient.ping(), 'PONG');
      await until(async () => (await broker.backlog(queue).catch(() => {})) === 0);
    });

    it('warns of maxStartedAttempts', async (t) => {
      const { start, warnings } = await setup(t);
      await start(scriptedConsumer(), { settings: { maxStartedAttempts: 50 } });
      assert.match((await warnings()).join(), /maxStartedAttempts counts deferrals/);
    });

    it('names a wrong first argument or queue', async (t) => {
      const { broker, queue } = await setup(t);
      assert.throws(() => bullmqTransport(queue), /needs a BullMQ Queue/);
      const options = { queue: broker.native(queue), consumer: scriptedConsumer() };
      await assert.rejects(bullmqWorker(broker.connection, options), /`queue`'s name/);
    });
  });
});
