import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { describe, it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { v1 } from '@google-cloud/pubsub';
import { weeklyDigest } from 'queue-contract';
import { createConsumer } from 'queue-contract/consumer';
import { createProducer } from 'queue-contract/producer';
import { memoryStore } from 'queue-contract/testing';
import { digest } from '../producer/commands.mjs';
import { until } from '../support/until.mjs';
import * as driver from './drivers/pubsub.mjs';
import { COMPLETED, gate, retry, scriptedConsumer } from './scripted-consumer.mjs';
import { fastClock, outgoing } from './setup.mjs';
import { sharedSuite } from './shared-suite.mjs';
import { redrivenBesideAnother } from './two-services.mjs';

describe('Pub/Sub, as its emulator plays it', { skip: driver.skip }, () => {
  const setup = sharedSuite(driver, 'pubsub');

  it('keeps a message from being delivered again while one extension goes unanswered', async (t) => {
    const { send, start } = await setup(t, { redeliverAfterMs: 3_000 });
    const jobEnd = gate();
    const { prototype } = v1.SubscriberClient;
    const { modifyAckDeadline } = prototype;
    let extensions = 0;
    // The first extension is made on receipt, and the second is the first periodic one.
    t.mock.method(prototype, 'modifyAckDeadline', async function (...given) {
      if (++extensions === 2) await jobEnd.opened;
      return modifyAckDeadline.apply(this, given);
    });
    const consumer = scriptedConsumer(() => jobEnd.opened.then(() => COMPLETED));
    await start(consumer, { concurrency: 2 });
    await send('{}');
    await until(() => extensions > 6, 12_000).finally(jobEnd.open);
    assert.equal(consumer.calls.length, 1);
  });

  describe('keys, deadlines and policies', { concurrency: true }, () => {
    it('a retry that outlasts several ack deadlines holds back its own key alone', async (t) => {
      const { transport, start, assertSettled } = await setup(t, {
        redeliverAfterMs: 3_000,
        queueOptions: { enableMessageOrdering: true },
      });
      const consumer = scriptedConsumer(({ text, count }) =>
        text === 'a1' && count === 1 ? retry(11_000) : COMPLETED,
      );
      await transport.sendBatch(['a1', 'a2', 'b1'].map((it) => outgoing(it, { groupId: it[0] })));
      await start(consumer, { concurrency: 4 });
      await until(() => consumer.texts().includes('a2'));
      await assertSettled();
      assert.deepEqual(consumer.texts().slice(2), ['a1', 'a2']);
    });

    it("retries use up none of a dead-letter policy's deliveries, of which it warns", async (t) => {
      const { broker, queue: spare } = await setup(t);
      const deadLetterPolicy = {
        deadLetterTopic: `projects/test/topics/${spare}`,
        maxDeliveryAttempts: 5,
      };
      const { send, start, warnings } = await setup(t, { queueOptions: { deadLetterPolicy } });
      const consumer = scriptedConsumer(({ count }) => (count < 10 ? retry(50) : COMPLETED));
      await start(consumer);
      await send('{}');
      await until(() => consumer.calls.length === 10);
      assert.equal(await broker.backlog(spare), 0);
      assert.match((await warnings()).join(), /after 5 deliveries.*at least 25/);
    });

    it("a consumer takes the request of a push subscription, under the envelope 'pubsub'", async (t) => {
      const jobs = [];
      const handler = (job, { delivery }) =>
        void jobs.push([job, delivery.type, delivery.messageId]);
      const options = { name: 'mailer', contract: weeklyDigest, store: memoryStore(), handler };
      const consumer = createConsumer({ ...options, envelope: 'pubsub' });
      const server = createServer(async (request, response) => {
        await consumer.process(await buffer(request));
        response.end();
      });
      await once(server.listen(0, '127.0.0.1'), 'listening');
      t.after(() => server.close().closeAllConnections());
      const pushConfig = { pushEndpoint: `http://127.0.0.1:${server.address().port}/` };
      const { transport } = await setup(t, { queueOptions: { pushConfig } });
      const producer = createProducer({ contract: weeklyDigest, transport, type: 'digest' });
      const { messageId } = await producer.publish(digest());
      await until(() => jobs.length > 0);
      assert.deepEqual(jobs, [[digest(), 'digest', messageId]]);
    });

    it('a worker that has long been idle gets the next message at once', async (t) => {
      const { start, send } = await setup(t);
      const consumer = scriptedConsumer();
      await start(consumer, { clock: fastClock });
      await sleep(11_000);
      await send('1');
      await until(() => consumer.calls.length === 1, 8_000);
    });

    it('a redrive keeps the attributes, and is no new job to another service', async (t) => {
      const { broker, queue, transport } = await setup(t);
      for (const name of ['archive', 'mailer']) await broker.subscribeTo(queue, `${name}-${queue}`);
      const text = JSON.stringify(digest());
      await broker.sendRaw(queue, [text, text], { region: 'eu' });
      const workers = [];
      const service = await redrivenBesideAnother(transport, async (consumer) =>
        workers.push(await broker.worker(`${consumer.name}-${queue}`, { consumer })),
      ).finally(() => Promise.all(workers.map((worker) => worker.stop())));
      assert.deepEqual(service.outcomes, ['completed', 'completed', 'duplicate']);
      assert.deepEqual(service.natives[1].attributes, { region: 'eu' });
    });

    it('warns of a subscription whose topic has been deleted', async (t) => {
      const { broker, queue, start, warnings } = await setup(t);
      await broker.deleteTopic(queue);
      await start(scriptedConsumer());
      assert.match((await warnings()).join(), /topic of ".*" has been deleted/);
    });

    it('refuses a topic without a subscription, also as a dead-letter topic', async (t) => {
      const { broker } = await setup(t);
      const topic = await broker.createTopic();
      const producer = createProducer({
        contract: weeklyDigest,
        transport: broker.transport(topic),
      });
      await assert.rejects(producer.publish(digest()), /has no subscription/);
      const queue = await broker.createQueue({ deadLetterPolicy: { deadLetterTopic: topic } });
      const consumer = scriptedConsumer();
      await assert.rejects(
        broker.worker(queue, { consumer }),
        /no subscription and would drop them/,
      );
      await assert.rejects(broker.worker('no-such-subscription', { consumer }), /NOT_FOUND/);
    });
  });
});
