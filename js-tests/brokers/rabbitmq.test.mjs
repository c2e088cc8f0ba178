import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import amqplib from 'amqplib';
import { rabbitmqTransport, rabbitmqWorker } from 'queue-contract/rabbitmq';
import { until } from '../support/until.mjs';
import * as driver from './drivers/rabbitmq.mjs';
import { operations } from './rabbitmq-operations.mjs';
import { temporaryQueues } from './rabbitmq-temporary-queues.mjs';
import { publishing, quorum } from './rabbitmq-transport.mjs';
import { COMPLETED, DEAD, deferred, gate, retry, scriptedConsumer } from './scripted-consumer.mjs';
import { fastClock, numbered, outgoing } from './setup.mjs';
import { sharedSuite } from './shared-suite.mjs';

describe('RabbitMQ', { skip: driver.skip }, () => {
  const setup = sharedSuite(driver, 'rabbitmq');

  temporaryQueues(setup);
  publishing(setup);
  operations(setup);

  describe('worker', { concurrency: true }, () => {
    it('defers a message more often than the delivery limit allows redeliveries', async (t) => {
      const queueOptions = quorum({ 'x-delivery-limit': 1 });
      const { send, start, assertSettled } = await setup(t, { queueOptions });
      const consumer = scriptedConsumer(({ count }) => (count < 5 ? deferred(0) : COMPLETED));
      await start(consumer);
      await send('{}');
      await until(() => consumer.calls.length === 5);
      await assertSettled();
    });

    it("keeps a stranger's headers on a retry, but not its expiry or its copies", async (t) => {
      const { broker, queue, start, assertSettled } = await setup(t);
      const copied = await broker.createQueue();
      const consumer = scriptedConsumer(({ count }) =>
        count < 3 ? retry(count === 1 ? 3000 : 2000) : COMPLETED,
      );
      await start(consumer);
      const properties = {
        expiration: 60_000,
        CC: copied,
        headers: { tenant: 'a' },
        timestamp: 1_700_000_000,
      };
      await broker.sendRaw(queue, ['{}'], properties);
      await until(() => consumer.calls.length === 3);
      await assertSettled();

      const { enqueuedAt, traceContext: headers } = consumer.calls[2].delivery;
      assert.deepEqual(
        [enqueuedAt, headers.tenant, headers.CC],
        [1_700_000_000_000, 'a', undefined],
      );
      const trip = headers['x-death'].map((death) => [death.queue, death['original-expiration']]);
      assert.deepEqual(trip, [[`${queue}.delay.2s`, undefined]]);
      assert.equal(await broker.readyIn(copied), 1);
    });

    it('reads a timestamp in milliseconds, and none', async (t) => {
      const { broker, queue, start } = await setup(t);
      await broker.sendRaw(queue, ['1'], { timestamp: 1_700_000_000_123 });
      await broker.sendRaw(queue, ['']);
      const consumer = scriptedConsumer();
      await start(consumer);
      await until(() => consumer.calls.length === 2);
      assert.deepEqual(
        consumer.calls.map(({ delivery }) => delivery.enqueuedAt),
        [1_700_000_000_123, undefined],
      );
    });

    it('holds a message, unacknowledged, when its delay queue cannot be had', async (t) => {
      const { broker, queue, send, start, errors } = await setup(t);
      await broker.withChannel((channel) => channel.assertQueue(`${queue}.delay.1s`));
      const consumer = scriptedConsumer(() => retry(1));
      const worker = await start(consumer);
      await send('{}');
      await until(() => consumer.calls.length >= 2);
      await worker.stop();
      assert.match(errors[0].message, /PRECONDITION_FAILED/);
      await until(async () => (await broker.readyIn(queue)) === 1);
    });

    it("hands a dead letter to the queue's dead-letter exchange, and ends a loop through it", async (t) => {
      const queueOptions = quorum({ 'x-dead-letter-exchange': '' });
      const { send, start, assertSettled, warnings } = await setup(t, { queueOptions });
      const consumer = scriptedConsumer(() => DEAD);
      await start(consumer);
      await send('{}');
      await until(() => consumer.calls.length >= 2);
      await sleep(500);
      await assertSettled();
      assert.equal(consumer.calls.length, 2);
      assert.match((await warnings()).join(), /dead-letters redrive/);
    });

    it('subscribes again when its queue is deleted and made anew', async (t) => {
      // A classic queue: RabbitMQ closes the connection of one who consumes a half-made quorum queue.
      const queueOptions = { arguments: {} };
      const { broker, queue, send, start, errors } = await setup(t, { queueOptions });
      const consumer = scriptedConsumer(({ count }) => (count === 1 ? retry(1) : COMPLETED));
      await start(consumer);
      await send('1');
      await until(() => consumer.calls.length === 2);
      await broker.withChannel((channel) => channel.deleteQueue(queue));
      await until(() => errors.length > 0);
      assert.match(errors[0].message, /cancelled the consumer/);
      await broker.withChannel((channel) => channel.assertQueue(queue));
      await send('2');
      await until(() => consumer.calls.length === 4);
    });

    it('gets the messages that were being delayed when its queue was made anew', async (t) => {
      const { broker, queue, transport, start } = await setup(t, {
        queueOptions: { arguments: {} },
      });
      await transport.send(outgoing('{}', { delayMs: 8000 }));
      await broker.withChannel(async (channel) => {
        await channel.deleteQueue(queue);
        await channel.assertQueue(queue);
      });
      const consumer = scriptedConsumer();
      await start(consumer);
      await until(() => consumer.calls.length === 1, 60_000);
    });

    it('hands a job that was retried to the dead-letter exchange under its first routing key', async (t) => {
      const queueOptions = quorum({ 'x-dead-letter-exchange': 'amq.topic' });
      const { broker, queue, start } = await setup(t, { queueOptions });
      const failed = await broker.createQueue();
      const routingKey = `invoices.${queue}`;
      await broker.withChannel(async (channel) => {
        await channel.bindQueue(queue, 'amq.direct', routingKey);
        await channel.bindQueue(failed, 'amq.topic', routingKey);
      });
      await start(scriptedConsumer(({ count }) => (count < 3 ? retry(1) : DEAD)));
      await rabbitmqTransport(broker.connection, { exchange: 'amq.direct', routingKey }).send(
        outgoing('{}'),
      );
      await until(async () => (await broker.readyIn(failed)) === 1, 60_000);
    });

    it('loses no job whose workers die more often than the delivery limit of 20', async (t) => {
      const { queue, send, start, assertSettled } = await setup(t);
      await send('{}');
      for (let deaths = 0; deaths < 25; deaths++) {
        const connection = await amqplib.connect(`amqp://127.0.0.1:${setup.port()}`, {
          noDelay: true,
        });
        const { open, opened } = gate();
        const doomed = scriptedConsumer(() => opened);
        const worker = await rabbitmqWorker(connection, { queue, consumer: doomed, onError() {} });
        try {
          await until(() => doomed.calls.length === 1, 60_000);
        } finally {
          await connection.close();
          open(COMPLETED);
          await worker.stop();
        }
      }
      const consumer = scriptedConsumer();
      await start(consumer);
      await until(() => consumer.calls.length === 1);
      await assertSettled();
    });

    it('rejects at start if there is no such queue', async (t) => {
      const { broker } = await setup(t);
      await assert.rejects(broker.worker('absent', { consumer: scriptedConsumer() }), /NOT_FOUND/);
    });

    it('warns of limits that come before its own, unless they are said to be raised', async (t) => {
      const { start, warnings } = await setup(t);
      const consumer = scriptedConsumer(undefined, {
        timeoutMs: 1_800_000,
      });
      await start(consumer, { deliveryLimit: -1, consumerTimeoutMs: 3_600_000 });
      assert.deepEqual(await warnings(), []);
      await start(consumer, { deliveryLimit: 2 });
      assert.match((await warnings()).join(), /delivery limit of 2,.*consumer_timeout/);
    });

    it('warns of a connection that does not recover', async (t) => {
      const { queue, warnings } = await setup(t);
      const connection = await amqplib.connect(`amqp://127.0.0.1:${setup.port()}`);
      await (await rabbitmqWorker(connection, { queue, consumer: scriptedConsumer() })).stop();
      await connection.close();
      assert.match((await warnings()).join(), /recovery: true/);
    });
  });

  it('goes on consuming under a memory alarm, and retries when it ends', async (t) => {
    const workers = [];
    for (const hasRetryConnection of [false, true]) {
      const { queue, start, errors } = await setup(t);
      const { broker: other } = await setup(t);
      await other.sendRaw(queue, ['"failing"', '"failing too"', ...numbered(5)]);
      const consumer = scriptedConsumer(
        ({ text }) => (text.includes('failing') && !consumer.isCured ? retry(1000) : COMPLETED),
        { isReady: false },
      );
      const options = hasRetryConnection ? { retryConnection: other.connection } : {};
      await start(consumer, { clock: fastClock, ...options });
      workers.push({ consumer, errors });
    }
    await setup.server().setMemoryAlarm(true);
    try {
      for (const { consumer } of workers) consumer.becomeReady();
      for (const { consumer, errors } of workers) {
        await until(() => numbered(5).every((text) => consumer.texts().includes(text)), 60_000);
        await until(() => errors.some(({ message }) => /memory or disk alarm/.test(message)));
      }
    } finally {
      await setup.server().setMemoryAlarm(false);
    }
    for (const { consumer } of workers) {
      const before = consumer.calls.length;
      consumer.isCured = true;
      await until(() => new Set(consumer.texts().slice(before)).size === 2);
      assert.equal(consumer.texts().filter((text) => text.includes('"n"')).length, 5);
    }
  });

  it('names an option of the wrong type', async (t) => {
    const { start } = await setup(t);
    await assert.rejects(
      start(scriptedConsumer(), { deliveryLimit: () => 20 }),
      /deliveryLimit must be of type number/,
    );
    await assert.rejects(
      start(scriptedConsumer(), { consumerTimeoutMs: '30m' }),
      /consumerTimeoutMs must/,
    );
    await assert.rejects(
      start(scriptedConsumer(), { retryConnection: 'amqp://' }),
      /retryConnection must/,
    );
  });
});
