// Queues that RabbitMQ deletes by itself. These tests share the server of rabbitmq.test.mjs.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../support/until.mjs';
import { COMPLETED, retry, scriptedConsumer } from './scripted-consumer.mjs';

export function temporaryQueues(setup) {
  describe('a queue that is deleted with its last consumer', { concurrency: true }, () => {
    const kinds = {
      durable: { durable: true },
      transient: { durable: false },
      exclusive: { durable: false, exclusive: true },
    };
    for (const [kind, options] of Object.entries(kinds)) {
      it(`outlasts a pause, if it is ${kind}`, async (t) => {
        const queueOptions = { ...options, autoDelete: true, arguments: {} };
        const { broker, queue, start } = await setup(t, { queueOptions });
        await broker.sendRaw(queue, ['1', '2', '3']);
        const consumer = scriptedConsumer(({ text }) => {
          consumer.isReady = text !== '1';
          return COMPLETED;
        });
        await start(consumer, { concurrency: 1 });
        await until(() => consumer.calls.length > 0);
        await sleep(500);
        assert.deepEqual([consumer.texts(), await broker.readyIn(queue)], [['1'], 1]);
        consumer.becomeReady();
        await until(() => consumer.calls.length === 3);
      });
    }

    it('outlasts a pause that is longer than its expiry, if it is a classic queue', async (t) => {
      const queueOptions = { arguments: { 'x-queue-type': 'classic', 'x-expires': 3_000 } };
      const { broker, queue, start } = await setup(t, { queueOptions });
      await broker.sendRaw(queue, ['1', '2']);
      const consumer = scriptedConsumer(({ text }) => {
        consumer.isReady = text !== '1';
        return COMPLETED;
      });
      await start(consumer, { concurrency: 1 });
      await until(() => consumer.calls.length > 0);
      await sleep(4_500);
      assert.equal(await broker.readyIn(queue), 1);
      consumer.becomeReady();
      await until(() => consumer.calls.length === 2);
    });

    it('keeps to its rate limit after a pause', async (t) => {
      const { broker, queue, start } = await setup(t, {
        queueOptions: { autoDelete: true, arguments: {} },
      });
      const consumer = scriptedConsumer();
      await start(consumer, { rateLimit: { max: 1, perMs: 500 }, concurrency: 3 });
      await until(
        async () => (await broker.withChannel((it) => it.checkQueue(queue))).consumerCount,
      );
      consumer.isReady = false;
      await broker.sendRaw(queue, ['1', '2', '3']);
      await sleep(1500);
      consumer.becomeReady();
      await until(() => consumer.calls.length === 3);
      assert.ok(consumer.calls[2].at - consumer.calls[0].at >= 900);
    });

    it('outlasts a retry, if the server named it and so it can have no delay queues', async (t) => {
      const { broker } = await setup(t);
      const options = { exclusive: true, autoDelete: true };
      const { queue } = await broker.withChannel((channel) => channel.assertQueue('', options));
      await broker.sendRaw(queue, ['1', '2']);
      const consumer = scriptedConsumer(({ count }) => (count === 1 ? retry(1) : COMPLETED));
      const worker = await broker.worker(queue, { consumer, concurrency: 1, onError() {} });
      await until(() => consumer.calls.length === 4, 30_000).finally(() => worker.stop());
    });
  });
}
