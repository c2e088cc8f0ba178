import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import amqplib from 'amqplib';
import { rabbitmqTransport, rabbitmqWorker } from 'queue-contract/rabbitmq';
import { MAX_MESSAGE_SIZE } from '../support/rabbitmq.mjs';
import { until } from '../support/until.mjs';
import * as driver from './drivers/rabbitmq.mjs';
import { COMPLETED, DEAD, deferred, gate, retry, scriptedConsumer } from './scripted-consumer.mjs';
import { fastClock, numbered, outgoing } from './setup.mjs';
import { sharedSuite } from './shared-suite.mjs';

const quorum = (settings) => ({ arguments: { 'x-queue-type': 'quorum', ...settings } });
const take = (broker, queue) =>
  broker.withChannel((channel) => channel.get(queue, { noAck: true }));

describe('RabbitMQ', { skip: driver.skip }, () => {
  const setup = sharedSuite(driver, 'rabbitmq');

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

  describe('transport', { concurrency: true }, () => {
    it('publishes persistent JSON through an exchange, which takes no delay', async (t) => {
      const { broker, queue } = await setup(t);
      await broker.withChannel((channel) => channel.bindQueue(queue, 'amq.direct', queue));
      const route = { exchange: 'amq.direct', routingKey: queue };
      const transport = rabbitmqTransport(broker.connection, route);
      await transport.send(outgoing('{"a":1}'));
      const { content, properties } = await take(broker, queue);
      assert.equal(String(content), '{"a":1}');
      assert.deepEqual([properties.deliveryMode, properties.contentType], [2, 'application/json']);
      assert.equal(transport.limits().maxDelayMs, 0);
    });

    it('fails a message that no queue takes, although RabbitMQ confirms it', async (t) => {
      const { broker } = await setup(t);
      const cases = [
        [{ queue: 'absent' }, {}, /no queue "absent"/],
        [{ queue: 'absent' }, { delayMs: 1 }, /NOT_FOUND/],
        [{ exchange: 'amq.direct', routingKey: 'nowhere' }, {}, /no queue bound to "amq.direct"/],
        [{ exchange: 'absent', routingKey: '' }, {}, /NOT_FOUND/],
      ];
      for (const [route, options, pattern] of cases) {
        const message = outgoing('{}', options);
        const results = await rabbitmqTransport(broker.connection, route).sendBatch([
          message,
          message,
        ]);
        assert.deepEqual(
          results.map(({ code }) => code),
          ['BROKER_REJECTED', 'BROKER_REJECTED'],
        );
        assert.match(results[1].message, pattern);
      }
    });

    it('fails, as worth a retry, what a full queue refuses', async (t) => {
      const queueOptions = { maxLength: 1, overflow: 'reject-publish', arguments: {} };
      const { send } = await setup(t, { queueOptions });
      await send('1');
      await assert.rejects(send('2'), { code: 'BROKER_UNAVAILABLE', retryable: true });
    });

    it('blames only the oversized message for closing the channel, and reopens it', async (t) => {
      const { transport, send } = await setup(t);
      const texts = ['x'.repeat(MAX_MESSAGE_SIZE + 1), '{}'];
      const results = await transport.sendBatch(texts.map((text) => outgoing(text)));
      assert.deepEqual(
        results.map(({ code }) => code),
        ['TOO_LARGE_FOR_BROKER', 'BROKER_UNAVAILABLE'],
      );
      await send('x'.repeat(MAX_MESSAGE_SIZE));
    });

    it('refuses an expiration that would cut a delay short', async (t) => {
      const { transport } = await setup(t);
      const message = outgoing('{}', { delayMs: 8000, native: { expiration: 1 } });
      await assert.rejects(transport.send(message), {
        code: 'BROKER_REJECTED',
        message: /expiration/,
      });
    });

    it('adds a delay up from fixed steps, for any consumer', async (t) => {
      const { broker, queue, transport } = await setup(t);
      await transport.send(outgoing('{}', { delayMs: 4001 }));
      await until(async () => (await broker.readyIn(queue)) === 1);
      const { properties, fields } = await take(broker, queue);
      const steps = properties.headers['x-death'].map((death) => death.queue.slice(queue.length));
      assert.deepEqual(steps.sort(), ['.delay.1s', '.delay.4s']);
      assert.equal(fields.routingKey, queue);
    });

    it('takes the longest delay that it offers', async (t) => {
      const { broker, queue, transport } = await setup(t);
      await transport.send(outgoing('{}', { delayMs: transport.limits().maxDelayMs }));
      assert.equal(await broker.readyIn(`${queue}.delay.${2 ** 22}s`), 1);
    });

    it('refuses headers that amqplib cannot write, and redrives without the largest', async (t) => {
      const { broker, queue, transport } = await setup(t);
      const headers = { 'x-exception-stacktrace': 'x'.repeat(70_000), tenant: 'a' };
      await assert.rejects(transport.send(outgoing('{}', { native: { headers } })), {
        code: 'BROKER_REJECTED',
        message: /headers .* 64 KiB/,
      });
      await transport.send(outgoing('{}', { redriveOptions: { rabbitmq: { headers } } }));
      const sent = (await take(broker, queue)).properties.headers;
      assert.deepEqual([sent.tenant, sent['x-exception-stacktrace']], ['a', undefined]);
    });

    it('sends native properties, and a redrive keeps headers and what a reply needs', async (t) => {
      const { broker, queue, transport, start } = await setup(t);
      const kept = { priority: 5, correlationId: 'c1', replyTo: 'replies' };
      const own = { tenant: 'a', signed: { by: Buffer.from([0xff, 0]) } };
      const native = { ...kept, headers: { ...own, 'x-deduplication-header': 'once' } };
      await transport.send(outgoing('{}', { native, traceContext: { traceparent: 'parent' } }));
      const consumer = scriptedConsumer(() => DEAD);
      const worker = await start(consumer);
      await until(() => consumer.calls.length === 1);
      await worker.stop();
      const { traceContext, redriveOptions } = consumer.calls[0].delivery;
      assert.deepEqual([traceContext.tenant, traceContext.traceparent], ['a', 'parent']);

      await transport.send(
        outgoing('{}', { redriveOptions: JSON.parse(JSON.stringify(redriveOptions)) }),
      );
      const { priority, correlationId, replyTo, headers } = (await take(broker, queue)).properties;
      assert.deepEqual({ priority, correlationId, replyTo }, kept);
      assert.deepEqual([headers.tenant, headers.signed], [own.tenant, own.signed]);
      assert.equal(headers['x-deduplication-header'], undefined);
      await assert.rejects(transport.send(outgoing('{}', { native: { replyTo: 5 } })), {
        code: 'BROKER_REJECTED',
      });
      await transport.send(outgoing('{}'));
    });

    for (const [deleted, suffix] of [
      ['its queue', ''],
      ['a delay queue', '.delay.1s'],
    ]) {
      it(`still delays after ${deleted} was deleted and made again`, async (t) => {
        const { broker, queue, transport } = await setup(t);
        const delay = async (text) => {
          const sentAt = Date.now();
          await transport.send(outgoing(text, { delayMs: 3000 }));
          const { content } = await until(() => take(broker, queue), 60_000);
          assert.equal(String(content), text);
          assert.ok(Date.now() - sentAt >= 2980);
        };
        await delay('1');
        await broker.withChannel(async (channel) => {
          await channel.deleteQueue(queue + suffix);
          if (!suffix) await channel.assertQueue(queue, quorum());
        });
        await delay('2');
      });
    }

    it('names a wrong connection or route', async (t) => {
      const { broker, queue } = await setup(t);
      assert.throws(() => rabbitmqTransport('amqp://127.0.0.1', { queue }), /must be a connection/);
      for (const route of [{}, { exchange: 'e' }, { queue, exchange: 'e' }, { routingKey: 'k' }]) {
        assert.throws(() => rabbitmqTransport(broker.connection, route), /either `queue`/);
      }
    });
  });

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
      const { send, start, assertSettled } = await setup(t, { queueOptions });
      const consumer = scriptedConsumer(() => DEAD);
      await start(consumer);
      await send('{}');
      await until(() => consumer.calls.length >= 2);
      await sleep(500);
      await assertSettled();
      assert.equal(consumer.calls.length, 2);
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
