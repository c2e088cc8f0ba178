// RabbitMQ under an operator's permissions, policies and limits. These tests share the server of
// rabbitmq.test.mjs.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import amqplib from 'amqplib';
import { rabbitmqWorker } from 'queue-contract/rabbitmq';
import { until } from '../support/until.mjs';
import { quorum } from './rabbitmq-transport.mjs';
import { deferred, gate, retry, scriptedConsumer } from './scripted-consumer.mjs';
import { outgoing } from './setup.mjs';

export function operations(setup) {
  const rabbitmqctl = (...args) => setup.server().rabbitmqctl(...args);

  /** Connects as a new user, who has every right on what matches `pattern`. */
  async function connectAs(t, user, pattern = '.*') {
    await rabbitmqctl('add_user', user, 'first');
    await rabbitmqctl('set_permissions', user, pattern, pattern, pattern);
    const url = `amqp://${user}:first@127.0.0.1:${setup.port()}`;
    const connection = await amqplib.connect(url, { recovery: { maxDelay: 200 } });
    t.after(() => connection.close());
    return connection.on('error', () => {});
  }

  describe('under its operators', () => {
    it('refuses a stream, from which a worker would skip jobs', async (t) => {
      const queueOptions = { arguments: { 'x-queue-type': 'stream' } };
      const { start } = await setup(t, { queueOptions });
      await assert.rejects(start(scriptedConsumer()), /is a stream/);
    });

    it('refuses to start without the right to make retries, if the queue may drop them', async (t) => {
      const { broker, queue } = await setup(t);
      const connection = await connectAs(t, 'narrow', `^${queue}$`);
      const start = async (options) =>
        (
          await rabbitmqWorker(connection, { queue, consumer: scriptedConsumer(), ...options })
        ).stop();
      await assert.rejects(start(), /may not declare .*\.delay\./);
      await start({ deliveryLimit: -1 });
      await start({ retryConnection: broker.connection });
    });

    it('names a policy that evicts delayed messages, and does not loop', async (t) => {
      const { queue, send, start, errors } = await setup(t);
      const limit = JSON.stringify({ 'max-length': 1, overflow: 'drop-head' });
      await rabbitmqctl('set_policy', '--apply-to=queues', queue, `^${queue}.delay`, limit);
      const consumer = scriptedConsumer(() => deferred(64_000));
      await start(consumer);
      await send('1', '2', '3', '4');
      await until(() => consumer.calls.length > 4);
      await sleep(1_000);
      assert.ok(consumer.calls.length <= 8, `${consumer.calls.length} deliveries`);
      assert.match(errors[0].message, /length limit/);
    });

    it('names a refused login, and a refused connection for retries', async (t) => {
      const { queue, send } = await setup(t);
      const [connection, errors] = [await connectAs(t, 'rotated'), []];
      await rabbitmqctl('set_user_limits', 'rotated', '{"max-connections":1}');
      const worker = await rabbitmqWorker(connection, {
        queue,
        consumer: scriptedConsumer(() => retry(60_000)),
        brokerTimeoutMs: 1_500,
        onError: ({ message }) => errors.push(message),
      });
      try {
        await send('1');
        await until(() => errors.length > 0);
        assert.match(errors[0], /second connection.*retryConnection/);
        await rabbitmqctl('change_password', 'rotated', 'second');
        await rabbitmqctl('close_all_user_connections', 'rotated', 'Rotated.');
        await until(() => /Login was refused/.test(errors.join()), 10_000);
        assert.match(errors.join(), /has closed.*Rotated\./);
      } finally {
        await worker.stop();
      }
    });

    it('names a queue that does not answer, while its connection does', async (t) => {
      const { broker, queue } = await setup(t);
      const { open, opened } = gate();
      // RabbitMQ holds this call for a minute if the queue's node is down.
      async function createChannel() {
        const channel = await broker.connection.createChannel();
        const checkQueue = (name) => opened.then(() => channel.checkQueue(name));
        return new Proxy(channel, {
          get: (_, key) => (key === 'checkQueue' ? checkQueue : channel[key]),
        });
      }
      const createConfirmChannel = () => broker.connection.createConfirmChannel();
      const errors = [];
      const starting = rabbitmqWorker(
        { createChannel, createConfirmChannel },
        {
          queue,
          consumer: scriptedConsumer(),
          brokerTimeoutMs: 1_000,
          onError: (it) => errors.push(it),
        },
      );
      try {
        await until(() => /Its node may be down/.test(errors), 10_000);
      } finally {
        open();
        await (await starting).stop();
      }
    });

    it('says that a queue which refuses a message may be full', async (t) => {
      const queueOptions = quorum({ 'x-max-length': 1, 'x-overflow': 'reject-publish' });
      const { transport } = await setup(t, { queueOptions });
      const fill = async () => {
        for (let sent = 0; sent < 5; sent++) await transport.send(outgoing('{}'));
      };
      await assert.rejects(fill, { code: 'BROKER_UNAVAILABLE', message: /length limit/ });
    });
  });
}
