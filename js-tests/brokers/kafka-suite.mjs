// What only Kafka does, for either client.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { describe, it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineContract, weeklyDigest } from 'queue-contract';
import { createConsumer } from 'queue-contract/consumer';
import { createProducer } from 'queue-contract/producer';
import { memoryStore } from 'queue-contract/testing';
import { digest } from '../producer/commands.mjs';
import { until } from '../support/until.mjs';
import { COMPLETED, gate, retry, scriptedConsumer } from './scripted-consumer.mjs';
import { outgoing } from './setup.mjs';
import { redrivenBesideAnother } from './two-services.mjs';

const keyed = (...texts) => texts.map((value) => ({ key: value[0], value }));

export function kafkaSuite(setup) {
  describe('keys and offsets', { concurrency: true }, () => {
    it('a retry holds back its own key alone, and the commit', async (t) => {
      const { broker, queue, start, assertSettled } = await setup(t);
      let isMended = false;
      const consumer = scriptedConsumer(({ text }) =>
        text === 'a1' && !isMended ? retry(300) : COMPLETED,
      );
      await broker.sendRecords(queue, keyed('b1', 'a1', 'a2', 'b2', 'a3', 'c1'));
      await start(consumer, { concurrency: 4 });
      await until(async () => (await broker.backlog(queue)) === 5);
      await sleep(1_000);
      assert.deepEqual([...new Set(consumer.texts())].sort(), ['a1', 'b1', 'b2', 'c1']);
      assert.equal(await broker.backlog(queue), 5);
      isMended = true;
      await until(() => consumer.texts().includes('a3'));
      assert.deepEqual(consumer.texts().slice(-3), ['a1', 'a2', 'a3']);
      await assertSettled();
    });

    it('past its bound it pauses the partition, and outlasts its session without a rebalance', async (t) => {
      const { broker, queue, start, assertSettled } = await setup(t, { redeliverAfterMs: 4_000 });
      const { open, opened } = gate();
      const consumer = scriptedConsumer(({ text }) => (text === 'a0' ? opened : COMPLETED));
      const large = Array.from({ length: 40 }, (_, n) => `a${n + 1}`.padEnd(900_000));
      for (const text of ['a0', ...large, 'b']) await broker.sendRecords(queue, keyed(text));
      await start(consumer, { concurrency: 2 });
      await until(() => consumer.calls.length > 0);
      await sleep(9_000);
      assert.deepEqual(consumer.texts(), ['a0']);
      open(COMPLETED);
      await until(() => consumer.calls.length === 42);
      await assertSettled();
      assert.equal(consumer.calls.length, 42);
    });

    it('skips nothing of a topic that is made anew while its partition is paused', async (t) => {
      const { broker, queue, start, assertSettled } = await setup(t);
      const { open, opened } = gate();
      const consumer = scriptedConsumer(({ text }) => (text === 'a0' ? opened : COMPLETED));
      const large = Array.from({ length: 20 }, (_, n) => `a${n + 1}`.padEnd(900_000));
      for (const text of ['a0', ...large]) await broker.sendRecords(queue, keyed(text));
      await start(consumer, { onError() {} });
      await until(() => consumer.calls.length > 0);
      await sleep(3_000);
      const fresh = Array.from({ length: 30 }, (_, n) => `b${n}`);
      await broker.recreate(queue, keyed(...fresh));
      open(COMPLETED);
      await until(() => fresh.every((text) => consumer.texts().includes(text)), 45_000);
      await assertSettled();
    });

    it("commits none of a deleted topic's offsets to the topic that has its name now", async (t) => {
      const { broker, queue, start } = await setup(t);
      const { open, opened } = gate();
      const consumer = scriptedConsumer(({ text }) => (text === 'b' ? opened : COMPLETED));
      await broker.sendRecords(queue, keyed('a', 'b', 'c'));
      const worker = await start(consumer, { onError() {} });
      await until(async () => (await broker.backlog(queue)) === 2);
      await broker.recreate(queue);
      open(COMPLETED);
      await sleep(1_500);
      await worker.stop();
      assert.equal(await broker.backlog(queue), 0);
    });

    it('skips nothing either if the worker had committed nothing since it started', async (t) => {
      const { broker, queue, start } = await setup(t);
      await broker.sendRecords(queue, keyed('a1', 'a2', 'a3'));
      const first = await start(scriptedConsumer());
      await until(async () => (await broker.backlog(queue)) === 0);
      await first.stop();
      const consumer = scriptedConsumer();
      await start(consumer, { onError() {} });
      await until(async () => (await broker.membersOf(queue))[0]?.memberAssignment.length > 0);
      await sleep(2_000);
      const fresh = Array.from({ length: 9 }, (_, n) => `b${n}`);
      await broker.recreate(queue, keyed(...fresh));
      await until(() => fresh.every((text) => consumer.texts().includes(text)), 45_000);
    });

    it('gives a new group each record once, though the oldest have expired', async (t) => {
      const { broker, queue, start } = await setup(t);
      const consumer = scriptedConsumer();
      await broker.sendRecords(queue, keyed('a', 'b', 'c'));
      await broker.expire(queue, '1');
      await start(consumer);
      await until(async () => (await broker.backlog(queue)) === 0);
      assert.deepEqual(consumer.texts().sort(), ['b', 'c']);
    });

    it('closes the connection that a slow reading of offsets opens after the stop', async (t) => {
      const { broker, queue, start } = await setup(t);
      if (broker.isConfluent) return t.skip("Confluent's client reads offsets as a consumer.");
      const [slow, calls] = [gate(), []];
      broker.kafka.admin = () => ({
        connect() {},
        disconnect: () => calls.push('disconnect'),
        async fetchOffsets() {
          calls.push('read');
          await slow.opened;
          calls.push('reconnect');
          return [{ partitions: [] }];
        },
      });
      const worker = await start(scriptedConsumer(), { onError() {} });
      await broker.sendRecords(queue, keyed('a'));
      await until(() => calls.includes('read'));
      await worker.stop({ timeoutMs: 100 });
      await until(() => calls.includes('disconnect'));
      slow.open();
      await sleep(100);
      assert.deepEqual(calls.slice(-2), ['reconnect', 'disconnect']);
    });

    it("takes records that a stream processor has given one record's headers for new jobs", async (t) => {
      const { broker, queue, transport, start } = await setup(t);
      const consumer = scriptedConsumer();
      const headers = [];
      const { producer } = broker.kafka;
      t.mock.method(broker.kafka, 'producer', function (config) {
        const real = producer.call(this, config);
        const { send } = real;
        real.send = (request) => {
          headers.push(request.messages[0].headers);
          return send.call(real, request);
        };
        return real;
      });
      await transport.send(outgoing('whole', { publishId: 'p1' }));
      const copies = ['whole', 'part', 'part'].map((value) => ({ value, headers: headers[0] }));
      await broker.sendRecords(queue, copies);
      await start(consumer, { concurrency: 1 });
      await until(() => consumer.calls.length === 4);
      const ids = consumer.calls.map(({ delivery }) => delivery.publishId);
      assert.deepEqual([ids[0], ids[1], new Set(ids).size], ['p1', 'p1', 3]);
    });

    it('a poison record is a dead letter, a tombstone is skipped, and a redrive keeps the key', async (t) => {
      const { broker, queue, transport, start, assertSettled } = await setup(t);
      const [store, keys] = [memoryStore(), []];
      const key = Buffer.from([0xff, 0]);
      const values = ['{', null, JSON.stringify(digest())];
      await broker.sendRecords(
        queue,
        values.map((value) => ({ key, value })),
      );
      const handler = (_, { delivery }) => keys.push(delivery.native.key);
      await start(createConsumer({ name: 'mailer', contract: weeklyDigest, store, handler }));
      await until(() => keys.length === 1);
      const [letter, ...others] = await store.deadLetters.list();
      assert.deepEqual([letter.reason, letter.messageId, others], ['MALFORMED_JSON', '0:0', []]);
      const body = JSON.stringify(digest(2));
      await store.deadLetters.correct(letter.id, { body, contract: weeklyDigest, to: transport });
      await until(() => keys.length === 2);
      assert.deepEqual(keys, [key, key]);
      await assertSettled();
    });

    it('the key is the subject, and a message without one has none', async (t) => {
      const { transport, start } = await setup(t);
      const consumer = scriptedConsumer();
      const ofOne = [1, 2].map((n) => ({ ...digest(n), customer_id: 'c' }));
      await createProducer({ contract: weeklyDigest, transport }).publishAll(ofOne);
      const contract = defineContract({ name: 'ping', schema: {} });
      await createProducer({ contract, transport }).publish({});
      await start(consumer);
      await until(() => consumer.calls.length === 3);
      const keyOf = (call) => call.delivery.native.key?.toString();
      const keys = consumer.calls.map(keyOf).sort();
      assert.deepEqual(keys, [keys[0], keys[0], undefined]);
      assert.match(keys[0], /^[0-9a-f]{64}$/);
    });

    it('names a record that the topic is too small for, and a topic that is not there', async (t) => {
      const configEntries = [{ name: 'max.message.bytes', value: '1000' }];
      const { broker, transport } = await setup(t, { queueOptions: { configEntries } });
      const large = outgoing(`"${'x'.repeat(2_000)}"`);
      await assert.rejects(transport.send(large), { code: 'TOO_LARGE_FOR_BROKER' });
      const misspelled = broker.transport('no-such-topic', { brokerTimeoutMs: 60_000 });
      await assert.rejects(misspelled.send(outgoing('1')), { code: 'BROKER_REJECTED' });
    });

    it('a redrive keeps the headers and the partition, and is no new job to another service', async (t) => {
      const { broker, queue, transport, start } = await setup(t, {
        queueOptions: { numPartitions: 6 },
      });
      const headers = { tenant: 'acme', signature: Buffer.from([0xff, 0]), tags: ['a', 'b'] };
      const value = JSON.stringify(digest());
      const partitions = [1, 2];
      await broker.sendRecords(
        queue,
        partitions.map((partition) => ({ key: 'k', partition, value, headers })),
      );
      const service = await redrivenBesideAnother(transport, (consumer) =>
        start(consumer, { group: `${consumer.name}-${queue}` }),
      );
      assert.deepEqual(service.outcomes, ['completed', 'completed', 'duplicate']);
      const [first, again] = service.natives;
      assert.deepEqual([again.partition, again.headers], [first.partition, first.headers]);
    });
  });

  describe('groups', { concurrency: true }, () => {
    const spread = [0, 1, 2, 3].map((partition) => ({ partition, value: '{}' }));

    it('one consumer reads every partition of two topics', async (t) => {
      const consumer = { ...scriptedConsumer(), name: randomUUID() };
      const both = [];
      for (const _ of [1, 2]) both.push(await setup(t, { queueOptions: { numPartitions: 4 } }));
      for (const { start } of both) await start(consumer, { group: undefined });
      await sleep(6_000);
      for (const { broker, queue } of both) await broker.sendRecords(queue, spread);
      await until(() => consumer.calls.length === 8, 20_000);
    });

    it('a group that is given two topics reads them whole, or says why not', async (t) => {
      const [consumer, group] = [scriptedConsumer(), randomUUID()];
      const both = [];
      for (const _ of [1, 2]) both.push(await setup(t, { queueOptions: { numPartitions: 4 } }));
      for (const { start } of both) await start(consumer, { group });
      await sleep(6_000);
      for (const { broker, queue } of both) await broker.sendRecords(queue, spread);
      const isExplained = () => /a group of its own/.test(both.flatMap(({ errors }) => errors));
      await until(() => consumer.calls.length === 8 || isExplained(), 20_000);
    });

    it("a stop during another's rebalance keeps to its timeout, and leaves no member", async (t) => {
      const { broker, queue, start } = await setup(t);
      const leave = await broker.joinAndStall(queue);
      const worker = await start(scriptedConsumer(), { sessionTimeoutMs: 30_000 });
      await sleep(500);
      const stopped = worker.stop({ timeoutMs: 0 }).then(() => 'stopped');
      const ending = await Promise.race([stopped, sleep(8_000, 'waiting')]).finally(leave);
      assert.equal(ending, 'stopped');
      await until(async () => (await broker.membersOf(queue)).length === 0, 10_000);
    });

    it('a slow rebalance is not taken for a silent broker', async (t) => {
      const { broker, queue, start, errors } = await setup(t);
      const leave = await broker.joinAndStall(queue);
      await start(scriptedConsumer(), { sessionTimeoutMs: 30_000, brokerTimeoutMs: 4_000 });
      await sleep(8_000).finally(leave);
      assert.deepEqual(errors, []);
    });

    it('an idle worker reports a broker that has gone silent', async (t) => {
      if (setup.driver.bypassesProxies) return t.skip('This client goes past the proxy');
      const { start, proxy, errors } = await setup(t, { withProxy: true });
      await start(scriptedConsumer(), { brokerTimeoutMs: 3_000 });
      await sleep(3_000);
      errors.length = 0;
      proxy.silence();
      await until(() => /has not answered/.test(errors), 10_000).finally(proxy.cut);
    });

    it('names a topic that is not there', async (t) => {
      const { broker } = await setup(t);
      const errors = [];
      const onError = (error) => errors.push(error);
      const options = { consumer: scriptedConsumer(), onError };
      await broker.worker('no-such-topic', options).then((worker) => worker.stop(), onError);
      // Confluent's client waits for the topic to be made.
      if (errors.length > 0 || !broker.isConfluent) assert.match(String(errors), /"no-such-topic"/);
    });
  });
}
