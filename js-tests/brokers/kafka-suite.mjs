// What only Kafka does, for either client.
import assert from 'node:assert/strict';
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
  });
}
