// Publishing to RabbitMQ. These tests share the server of rabbitmq.test.mjs.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { rabbitmqTransport } from 'queue-contract/rabbitmq';
import { MAX_MESSAGE_SIZE } from '../support/rabbitmq.mjs';
import { until } from '../support/until.mjs';
import { DEAD, scriptedConsumer } from './scripted-consumer.mjs';
import { outgoing } from './setup.mjs';

export const quorum = (settings) => ({ arguments: { 'x-queue-type': 'quorum', ...settings } });
export const take = (broker, queue) =>
  broker.withChannel((channel) => channel.get(queue, { noAck: true }));

export function publishing(setup) {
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
}
