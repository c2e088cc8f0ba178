// RabbitMQ gives a message no id, so another producer's job without a key has only what that has set.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { defineCatalog, defineContract } from 'queue-contract';
import { createConsumer, createRouter } from 'queue-contract/consumer';
import { memoryStore } from 'queue-contract/testing';
import { until } from '../support/until.mjs';
import * as driver from './drivers/rabbitmq.mjs';
import { outgoing, useServer } from './setup.mjs';

const contract = defineContract({ name: 'job', schema: {} });

describe('RabbitMQ, jobs without a key', { skip: driver.skip, concurrency: true }, () => {
  const setup = useServer(driver);
  const consumerOf = (handler, store = memoryStore()) =>
    createConsumer({
      name: 'jobs',
      contract,
      store,
      handler,
      retry: { maxAttempts: 3, baseMs: 1 },
    });

  it('a message id that is given to other bodies too skips none of them', async (t) => {
    const { broker, queue, start, assertSettled } = await setup(t);
    const ran = [];
    await broker.sendRaw(queue, ['1', '1', '2'], { messageId: 'order-7' });
    await start(consumerOf((job) => ran.push(job)));
    await until(() => ran.includes(2));
    await assertSettled();
    assert.deepEqual(ran, [1, 2]);
  });

  it('one id and one body under two routing keys are two jobs', async (t) => {
    const { broker, queue, start } = await setup(t);
    const ran = [];
    await broker.withChannel(async (channel) => {
      await channel.bindQueue(queue, 'amq.topic', `${queue}.*`);
      for (const event of ['paid', 'paid', 'refunded'])
        channel.publish('amq.topic', `${queue}.${event}`, Buffer.from('1'), { messageId: 'o1' });
      await channel.waitForConfirms();
    });
    await start(consumerOf((_, { delivery }) => ran.push(delivery.native.fields.routingKey)));
    await until(() => ran.length === 2, 5_000);
    assert.deepEqual(ran, [`${queue}.paid`, `${queue}.refunded`]);
  });

  it('a message keeps its job on the way through a dead-letter exchange', async (t) => {
    const { broker, queue, start, assertSettled } = await setup(t);
    const route = { deadLetterExchange: '', deadLetterRoutingKey: queue, messageTtl: 0 };
    const detour = await broker.createQueue({ ...route, arguments: {} });
    const ran = [];
    await broker.withChannel(async (channel) => {
      for (const bound of [queue, detour]) await channel.bindQueue(bound, 'amq.direct', detour);
      channel.publish('amq.direct', detour, Buffer.from('1'), { messageId: 'o1' });
    });
    await until(async () => (await broker.readyIn(queue)) === 2);
    await start(consumerOf((job) => ran.push(job)));
    await until(async () => (await broker.readyIn(queue)) === 0);
    await assertSettled();
    assert.deepEqual(ran, [1]);
  });

  it("messages that a plain client has given one of our messages' headers are new jobs", async (t) => {
    const { broker, queue, transport, start } = await setup(t);
    const ran = [];
    await transport.send(outgoing('0', { publishId: 'p1' }));
    const { properties } = await broker.withChannel((channel) => channel.get(queue));
    await broker.sendRaw(queue, ['0', '1', '2'], properties);
    await start(consumerOf((job) => ran.push(job)));
    await until(() => ran.includes(2), 5_000);
    assert.deepEqual(ran.sort(), [0, 1, 2]);
  });

  it('a message with no id keeps one count of attempts from worker to worker, and gets no step', async (t) => {
    const { broker, queue, start } = await setup(t);
    const [store, attempts] = [memoryStore(), []];
    async function handler(_, ctx) {
      if (attempts.push(ctx.attempt) < 3) throw new Error('busy');
      await ctx.once('send', () => attempts.push('sent'), { ifUncertain: 'review' });
    }
    await broker.sendRaw(queue, ['{}']);
    for (const count of [1, 2, 3]) {
      const worker = await start(consumerOf(handler, store));
      await until(() => attempts.length >= count);
      await worker.stop();
    }
    const [{ reason }] = await store.deadLetters.list();
    assert.deepEqual([attempts, reason], [[1, 2, 3], 'NO_JOB_IDENTITY']);
  });

  it('a Celery task goes by the name and the id in its headers, also through a retry', async (t) => {
    const { broker, queue, start, assertSettled } = await setup(t);
    const [sent, ended] = [[], []];
    async function greet({ name }, ctx) {
      await ctx.once('send', () => sent.push(name), { ifUncertain: 'review' });
      if (ctx.attempt === 1) throw new Error('busy');
    }
    const router = createRouter({
      name: 'celery',
      catalog: defineCatalog({ name: 'tasks', contracts: { 'tasks.greet': { type: 'object' } } }),
      store: memoryStore(),
      envelope: 'celery',
      handlers: { 'tasks.greet': greet },
      retry: { baseMs: 1 },
      onAudit: ({ event }) => /completed|duplicate|dead/.test(event) && ended.push(event),
    });
    for (const id of ['a', 'a', 'b']) {
      const properties = { headers: { task: 'tasks.greet', id }, correlationId: id };
      await broker.sendRaw(queue, ['[[], {"name": "Ann"}, {"chain": null}]'], properties);
    }
    await start(router);
    await until(() => ended.length === 3);
    await assertSettled();
    assert.deepEqual(ended.sort(), ['completed', 'completed', 'duplicate']);
    assert.deepEqual(sent, ['Ann', 'Ann']);
  });

  it("another producer's headers named task and id make no job a duplicate", async (t) => {
    const { broker, queue, start } = await setup(t);
    const ran = [];
    await broker.sendRaw(queue, ['1', '1', '2'], { headers: { task: 'sync', id: 'customer-7' } });
    await start(consumerOf((job) => ran.push(job)));
    await until(() => ran.includes(2));
    assert.deepEqual(ran, [1, 1, 2]);
  });

  it('one that has come back from a dead worker is run as a copy, whose id a crash cannot lose', async (t) => {
    const { broker, queue, start } = await setup(t, { queueOptions: { arguments: {} } });
    await broker.sendRaw(queue, ['{}']);
    await broker.withChannel((channel) => channel.get(queue));
    const seen = [];
    await start(consumerOf((_, { delivery }) => seen.push(delivery.native.fields.redelivered)));
    await until(() => seen.length > 0);
    assert.deepEqual(seen, [false]);
  });
});
