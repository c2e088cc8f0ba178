// Publishing to Kafka, with either client. These tests share the server of kafka.test.mjs.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { describe, it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { weeklyDigest } from 'queue-contract';
import { createProducer } from 'queue-contract/producer';
import { digest } from '../producer/commands.mjs';
import { until } from '../support/until.mjs';
import { gate, scriptedConsumer } from './scripted-consumer.mjs';
import { numbered, outgoing } from './setup.mjs';

export function kafkaPublishing(setup) {
  describe('publishing', { concurrency: true }, () => {
    it('refuses a partition that the topic lacks, and finds one that was added', async (t) => {
      const { broker, queue, transport } = await setup(t);
      const to = (partition) => outgoing('1', { native: { partition } });
      const [sent, lost] = await transport.sendBatch([to(0), to(1)]);
      assert.deepEqual([sent.code, lost.code], [undefined, 'BROKER_REJECTED']);
      assert.match(lost.message, /no partition 1/);
      await broker.addPartitions(queue, 2);
      await transport.send(to(1));
      assert.equal(await broker.backlog(queue), 2);
    });

    const limitedTo = (bytes) => ({
      queueOptions: { configEntries: [{ name: 'max.message.bytes', value: String(bytes) }] },
    });
    const textOf = (start, length) => JSON.stringify(String(start).padEnd(length, 'x'));

    it('a batch that the topic is too small for is written once, in order, without its large record', async (t) => {
      const { transport, start } = await setup(t, limitedTo(70_000));
      const texts = numbered(2_000).map((it, at) => textOf(it, at % 500 === 250 ? 80_000 : 100));
      const results = [];
      for (let at = 0; at < texts.length; at += 500) {
        const batch = texts.slice(at, at + 500).map((it) => outgoing(it, { groupId: 'g' }));
        results.push(...(await transport.sendBatch(batch)));
      }
      assert.deepEqual(
        results.map(({ code }) => code),
        texts.map(({ length }) => (length > 70_000 ? 'TOO_LARGE_FOR_BROKER' : undefined)),
      );
      await transport.send(outgoing('"last"', { groupId: 'g' }));
      const consumer = scriptedConsumer();
      await start(consumer);
      await until(() => consumer.texts().includes('"last"'), 30_000);
      assert.deepEqual(consumer.texts(), [...texts.filter((it) => it.length < 70_000), '"last"']);
    });

    it('a topic with a tiny limit still takes each record that fits, once', async (t) => {
      const { broker, queue, transport } = await setup(t, limitedTo(2_000));
      const results = await transport.sendBatch(numbered(100).map((it) => outgoing(it)));
      assert.equal(results.filter(({ messageId }) => messageId).length, 100);
      assert.equal(await broker.backlog(queue), 100);
    });

    it('records that are sent side by side are not refused for their size together', async (t) => {
      const { broker, queue } = await setup(t, limitedTo(2_000));
      const transport = broker.transport(queue, { maxBytes: 2_000 });
      await Promise.all(numbered(100).map((it) => transport.send(outgoing(textOf(it, 500)))));
      assert.equal(await broker.backlog(queue), 100);
    });

    it('a record of over a megabyte reaches a topic that takes it', async (t) => {
      const { broker, queue, start } = await setup(t, limitedTo(3_000_000));
      const text = textOf(1, 2_500_000);
      await broker.transport(queue, { maxBytes: 3_000_000 }).send(outgoing(text));
      const consumer = scriptedConsumer();
      await start(consumer);
      await until(() => consumer.texts().includes(text), 30_000);
    });

    it("a compacted topic takes only a key of the user's own", async (t) => {
      const configEntries = [{ name: 'cleanup.policy', value: 'compact,delete' }];
      const { broker, transport } = await setup(t, { queueOptions: { configEntries } });
      if (broker.isConfluent) return t.skip("Confluent's client cannot read a topic's settings");
      const producer = createProducer({ contract: weeklyDigest, transport });
      await assert.rejects(producer.publish(digest()), /is compacted/);
      await producer.publish(digest(), { native: { key: 'latest' } });
    });

    for (const [slow, expected] of [
      ['connect', ['connect', 'disconnect']],
      ['send', ['connect', 'disconnect', 'send', 'disconnect']],
    ]) {
      it(`a ${slow} that has timed out leaves no connection, and sends nothing more`, async (t) => {
        const { broker, queue } = await setup(t);
        const { open, opened } = gate();
        const calls = [];
        const producer = Object.fromEntries(
          ['connect', 'send', 'disconnect'].map((call) => [
            call,
            async () => (call === slow && (await opened)) || calls.push(call),
          ]),
        );
        t.mock.method(broker.kafka, 'producer', () => producer);
        const transport = broker.transport(queue, { brokerTimeoutMs: 3_000 });
        await assert.rejects(transport.send(outgoing('1')), /has not answered/);
        await sleep(100);
        open();
        await until(() => calls.length >= expected.length && calls.at(-1) === 'disconnect');
        assert.deepEqual(
          calls.filter((call, at) => call !== calls[at - 1]),
          expected,
        );
      });
    }

    it('does not send again what has timed out', async (t) => {
      const { broker, queue } = await setup(t);
      if (broker.isConfluent) return t.skip("Confluent's client does its own resending");
      const { open, opened } = gate();
      const fault = Object.assign(new Error(), { name: 'KafkaJSNumberOfRetriesExceeded' });
      const send = t.mock.fn(() => opened.then(() => Promise.reject(fault)));
      const nothing = async () => {};
      t.mock.method(broker.kafka, 'producer', () => ({
        connect: nothing,
        disconnect: nothing,
        send,
      }));
      const transport = broker.transport(queue, { brokerTimeoutMs: 3_000 });
      await assert.rejects(transport.send(outgoing('1')), /has not answered/);
      open();
      await sleep(500);
      assert.equal(send.mock.callCount(), 1);
    });

    it('a process ends after it has closed a transport with publishes in flight', async (t) => {
      const { queue } = await setup(t);
      const program = fileURLToPath(new URL('kafka-closing-process.mjs', import.meta.url));
      const args = [program, setup.port(), queue];
      const { stdout } = await promisify(execFile)(process.execPath, args, { timeout: 60_000 });
      assert.equal(stdout, '3 sent\n');
    });
  });
}
