import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { FlowProducer, Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import { weeklyDigest } from 'queue-contract';
import { bullmqTransport, bullmqWorker } from 'queue-contract/bullmq';
import { createProducer } from 'queue-contract/producer';
import { digest } from '../producer/commands.mjs';
import { startRedis } from '../support/redis.mjs';
import { until } from '../support/until.mjs';
import * as driver from './drivers/bullmq.mjs';
import { COMPLETED, DEAD, gate, retry, scriptedConsumer } from './scripted-consumer.mjs';
import { numbered, outgoing } from './setup.mjs';
import { sharedSuite } from './shared-suite.mjs';

describe('BullMQ', { skip: driver.skip }, () => {
  const setup = sharedSuite(driver, 'bullmq');

  // A signal searches its listeners to add one, so a listener for each would cost quadratic time.
  it('adds no listener to a signal for each publish that is in flight', async (t) => {
    const { broker, queue } = await setup(t);
    const transport = bullmqTransport(broker.native(queue));
    const producer = createProducer({ contract: weeklyDigest, transport });
    const adding = t.mock.method(EventTarget.prototype, 'addEventListener');
    await Promise.all(Array.from({ length: 500 }, (_, n) => producer.publish(digest(n))));
    assert.equal(await broker.native(queue).count(), 500);
    assert.ok(adding.mock.callCount() < 10, `${adding.mock.callCount()} listeners were added`);
  });

  it('stops fetching while a job runs alone, so that no burst follows it', async (t) => {
    const { send, start } = await setup(t);
    const { open, opened } = gate();
    const consumer = scriptedConsumer(() => {
      consumer.isReady = false;
      return opened;
    });
    await start(consumer, { concurrency: 10, rateLimit: { max: 1, perMs: 200 } });
    await send(...numbered(8));
    await sleep(2_000);
    const fetched = consumer.calls.length;
    open(COMPLETED);
    assert.ok(fetched >= 1 && fetched <= 3, `${fetched}`);
  });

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
      assert.deepEqual(await transport.limits(), { maxBytes: 99, maxDelayMs: Infinity });
    });

    it('passes native options, and fails only the job whose options BullMQ refuses', async (t) => {
      const { broker, queue, transport } = await setup(t);
      const producer = createProducer({ contract: weeklyDigest, transport });
      const { messageId } = await producer.publish(digest(), { native: { priority: 7 } });
      assert.equal((await broker.native(queue).getJob(messageId)).priority, 7);

      const natives = [
        {},
        { sizeLimit: 1 },
        { priority: 0.5 },
        { jobId: '12' },
        { parent: { id: 'gone', queue: 'bull:gone' } },
      ];
      const results = await transport.sendBatch(
        natives.map((native) => outgoing('{}', { native })),
      );
      assert.deepEqual(
        results.map(({ code }) => code),
        [
          undefined,
          'TOO_LARGE_FOR_BROKER',
          'BROKER_REJECTED',
          'BROKER_REJECTED',
          'BROKER_REJECTED',
        ],
      );
    });

    it("refuses for good what is over the queue's sizeLimit", async (t) => {
      const { send } = await setup(t, { queueOptions: { defaultJobOptions: { sizeLimit: 3 } } });
      await assert.rejects(send('"long"'), { code: 'TOO_LARGE_FOR_BROKER', message: /sizeLimit/ });
    });

    for (const password of ['wrong', undefined]) {
      it(`fails at once with ${password ?? 'no'} password, as does the worker, until it is right`, async (t) => {
        const redis = await startRedis({ password: 'right' });
        const connection = { ...redis.connection, password, retryStrategy: () => 100 };
        const admin = new Redis({ ...redis.connection, password: 'right' });
        const queue = new Queue('locked', { connection }).on('error', () => {});
        t.after(async () => {
          admin.disconnect();
          await queue.close();
          await redis.stop();
        });
        const attempts = [];
        const producer = createProducer({
          contract: weeklyDigest,
          transport: bullmqTransport(queue),
          timeoutMs: 10_000,
          onAudit: (record) => attempts.push(record.attempts),
        });
        const refusal = { code: 'BROKER_REJECTED', message: password ? /WRONGPASS/ : /NOAUTH/ };
        for (const n of [1, 2]) await assert.rejects(producer.publish(digest(n)), refusal);
        assert.deepEqual(attempts, [1, 1]);
        const options = { queue: 'locked', consumer: scriptedConsumer(), onError() {} };
        await assert.rejects(bullmqWorker(connection, options), refusal);

        await admin.config('SET', 'requirepass', password ?? '');
        await until(() => producer.publish(digest()).catch(() => false));
      });
    }

    it("keeps the payload out of Redis's refusal", async (t) => {
      const { broker, queue, send } = await setup(t);
      await broker.redis.set(broker.native(queue).toKey('wait'), 'not a list');
      const error = await send('{"note":"private"}').catch((error) => error);
      assert.equal(error.code, 'BROKER_REJECTED');
      assert.equal(error.cause, undefined);
      assert.doesNotMatch(error.message, /private/);
    });
  });

  describe('redrive', { concurrency: true }, () => {
    /** Sends a call's message again as a store does, with what the dead letter kept. */
    function redrive(transport, { text, delivery: { type, redriveOptions } }) {
      return transport.send(outgoing(text, JSON.parse(JSON.stringify({ type, redriveOptions }))));
    }

    async function addFlow(t) {
      const parts = await setup(t);
      const { broker, queue: queueName } = parts;
      const flows = new FlowProducer({ connection: broker.redis });
      const children = [{ name: 'child', queueName, data: 'child' }];
      const { job: parent } = await flows.add({
        name: 'parent',
        queueName,
        data: 'parent',
        children,
      });
      await flows.close();
      const failed = () => until(async () => (await broker.native(queueName).getFailedCount()) > 0);
      return { ...parts, parent, failed };
    }

    it("keeps a job's name and priority", async (t) => {
      const { broker, queue, transport, start } = await setup(t);
      await broker.native(queue).add('void-invoice', {}, { priority: 4 });
      const consumer = scriptedConsumer(() => DEAD);
      await start(consumer);
      await redrive(transport, await until(() => consumer.calls[0]));
      const { name, priority } = (await until(() => consumer.calls[1])).delivery.native;
      assert.deepEqual([name, priority], ['void-invoice', 4]);
    });

    it("lets a flow end: the parent runs after its child, and keeps the child's result", async (t) => {
      const { transport, start, parent, failed } = await addFlow(t);
      const consumer = scriptedConsumer(({ count }) => (count === 1 ? DEAD : COMPLETED));
      await start(consumer, { returnResults: true });
      for (const index of [0, 2]) {
        const call = await until(() => consumer.calls[index], 30_000);
        await failed();
        await redrive(transport, call);
      }
      await until(() => parent.isCompleted());
      assert.deepEqual(consumer.texts(), ['"child"', '"child"', '"parent"', '"parent"']);
      const values = await consumer.calls[3].delivery.native.getChildrenValues();
      assert.deepEqual(Object.values(values), [COMPLETED.result]);
    });

    it('gives a copy its parent while that waits, and not afterwards', async (t) => {
      const { broker, start, parent, failed } = await addFlow(t);
      const consumer = scriptedConsumer(() => DEAD);
      const worker = await start(consumer);
      await failed();
      await worker.stop();
      const other = await broker.createQueue();
      const parentOfCopy = async () => {
        const { messageId } = await redrive(broker.transport(other), consumer.calls[0]);
        return (await broker.native(other).getJob(messageId)).parent?.id;
      };
      assert.equal(await parentOfCopy(), parent.id);
      await parent.remove();
      assert.equal(await parentOfCopy(), undefined);
    });
  });

  it('names a misspelled or function-valued setting', async (t) => {
    const { broker, queue, start } = await setup(t);
    for (const settings of [
      { lockDurationMs: 5 },
      { concurrency: 8 },
      { removeOnComplete: () => 5 },
    ]) {
      await assert.rejects(
        start(scriptedConsumer(), { settings }),
        new RegExp(Object.keys(settings)[0]),
      );
    }
    assert.throws(
      () => bullmqTransport(broker.native(queue), { jobName: () => 'digest' }),
      /jobName/,
    );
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
