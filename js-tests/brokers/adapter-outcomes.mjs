// What an adapter passes on with a message, and what it does with each outcome.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { weeklyDigest } from 'queue-contract';
import { createProducer } from 'queue-contract/producer';
import { digest } from '../producer/commands.mjs';
import { until } from '../support/until.mjs';
import { COMPLETED, DEAD, deferred, retry, scriptedConsumer } from './scripted-consumer.mjs';
import { CLOCK_SLACK_MS, numbered, outgoing } from './setup.mjs';

const TRACEPARENT = '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01';

export function outcomes(setup) {
  it('passes on the body, the id, the enqueue time and the trace context', async (t) => {
    const { transport, start, assertSettled, warnings } = await setup(t);
    const text = '{"note":"界 😀 \\u0000 \\""}';
    const before = Date.now();
    const receipt = await transport.send(
      outgoing(text, { traceContext: { traceparent: TRACEPARENT } }),
    );
    const after = Date.now();
    await sleep(100);
    const consumer = scriptedConsumer();
    await start(consumer);
    await until(() => consumer.calls.length === 1);

    const [{ delivery }] = consumer.calls;
    assert.deepEqual(consumer.texts(), [text]);
    assert.ok(receipt.messageId);
    assert.equal(delivery.messageId, receipt.messageId);
    assert.ok(delivery.enqueuedAt >= before - CLOCK_SLACK_MS && delivery.enqueuedAt <= after);
    assert.equal(delivery.traceContext.traceparent, TRACEPARENT);
    assert.deepEqual([delivery.system, transport.system], Array(2).fill(setup.driver.system));
    assert.equal(delivery.destination, transport.destination);
    await assertSettled();
    assert.deepEqual(await warnings(), []);
  });

  it("passes on the type and a redriven job's key, through a retry too", async (t) => {
    const { transport, start, assertSettled } = await setup(t);
    const consumer = scriptedConsumer(({ count }) => (count === 1 ? retry(1) : COMPLETED));
    await start(consumer);
    await transport.send(outgoing('1', { jobKey: 'a1b2' }));
    await createProducer({ contract: weeklyDigest, transport, type: 'digest' }).publish(digest());
    await until(() => consumer.calls.length === 4);
    for (const { text, delivery } of consumer.calls) {
      if (text === '1') assert.equal(delivery.jobKey, 'a1b2');
      else assert.deepEqual([delivery.type, delivery.jobKey], ['digest', undefined]);
      assert.equal(setup.driver.textOf(delivery.native), text);
      // It may have been fetched just before a pause began.
      assert.equal(delivery.deferIfPaused, true);
    }
    await assertSettled();
  });

  it('confirms each message of a batch, in its order', async (t) => {
    const { transport, start } = await setup(t);
    const texts = numbered(10);
    const receipts = await transport.sendBatch(texts.map((text) => outgoing(text)));
    const consumer = scriptedConsumer();
    await start(consumer);
    await until(() => consumer.calls.length === 10);
    const textById = new Map(consumer.calls.map((call) => [call.delivery.messageId, call.text]));
    assert.deepEqual(
      receipts.map(({ messageId }) => textById.get(messageId)),
      texts,
    );
  });

  for (const outcome of [COMPLETED, { status: 'duplicate', result: undefined }, DEAD]) {
    it(`settles a message that is ${outcome.status} for good`, async (t) => {
      const { send, start, assertSettled } = await setup(t);
      const consumer = scriptedConsumer(() => outcome);
      await start(consumer);
      await send('{"n":1}', '{"n":2}');
      await until(() => consumer.calls.length >= 2);
      await assertSettled();
      assert.deepEqual(consumer.texts(), ['{"n":1}', '{"n":2}']);
    });
  }

  for (const later of [retry(1200), deferred(1200)]) {
    it(`redelivers after each ${later.status}, unchanged and never early`, async (t) => {
      const { transport, start, assertSettled } = await setup(t);
      const consumer = scriptedConsumer(({ count }) => (count < 3 ? later : COMPLETED));
      await start(consumer);
      await transport.send(outgoing('{"n":1}', { traceContext: { traceparent: TRACEPARENT } }));
      await until(() => consumer.calls.length === 3);

      const [first, second, third] = consumer.calls;
      assert.ok(Math.min(second.at - first.at, third.at - second.at) >= 1200 - CLOCK_SLACK_MS);
      assert.equal(third.delivery.messageId, first.delivery.messageId);
      assert.equal(third.delivery.enqueuedAt, first.delivery.enqueuedAt);
      assert.equal(third.delivery.traceContext.traceparent, TRACEPARENT);
      await assertSettled();
    });
  }

  it('lets a short delay overtake a long one, and holds no slot for either', async (t) => {
    const { send, start, broker, queue } = await setup(t);
    const delays = { '"long"': 500_000, '"short"': 100 };
    const consumer = scriptedConsumer(({ text, count }) =>
      count === 1 ? retry(delays[text]) : COMPLETED,
    );
    const worker = await start(consumer);
    await send('"long"', '"short"');
    await until(() => consumer.calls.length === 3);
    await worker.stop();
    assert.deepEqual(consumer.texts(), ['"long"', '"short"', '"short"']);
    await until(async () => (await broker.backlog(queue)) === (setup.driver.hasPartitions ? 2 : 1));
  });

  it('holds back a message that is published with a delay, or refuses it', async (t) => {
    const { transport, send, start } = await setup(t);
    if (!(await transport.limits()).maxDelayMs) {
      const producer = createProducer({ contract: weeklyDigest, transport });
      return assert.rejects(producer.publish(digest(), { delayMs: 1 }), { code: 'DELAY_TOO_LONG' });
    }
    const consumer = scriptedConsumer();
    await start(consumer);
    await send('"now"');
    const sentAt = Date.now();
    await transport.send(outgoing('"later"', { delayMs: 4100 }));
    await until(() => consumer.calls.length === 2);
    assert.ok(consumer.calls[1].at - sentAt >= 4100 - CLOCK_SLACK_MS);
  });

  it('keeps a message from other workers for as long as its handler runs', async (t) => {
    const { send, start, assertSettled } = await setup(t, { redeliverAfterMs: 5000 });
    const consumer = scriptedConsumer(() => sleep(9000, COMPLETED));
    await start(consumer, { concurrency: 2 });
    await send('{}');
    await until(() => consumer.calls.length > 0);
    await sleep(9000);
    await assertSettled();
    assert.equal(consumer.calls.length, 1);
  });
}
