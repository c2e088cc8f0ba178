// What a real server cannot be made to do on demand, played by stand-ins for the clients.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { kafkaTransport, kafkaWorker } from 'queue-contract/kafka';
import { pubsubWorker } from 'queue-contract/pubsub';
import { until } from '../support/until.mjs';
import { COMPLETED, retry, scriptedConsumer } from './scripted-consumer.mjs';
import { outgoing } from './setup.mjs';

const nothing = async () => {};

/** A worker on a client that is shaped like Confluent's, and has partition 0 while `owned` says so. */
async function kafkaOnScript(t, consumer) {
  const script = { owned: [{ partition: 0 }], committed: [] };
  const client = {
    ...{ connect: nothing, disconnect: nothing, subscribe: nothing },
    assignment: () => script.owned,
    commitOffsets: async ([{ offset }]) => script.committed.push(offset),
    async run({ eachBatch }) {
      script.deliver = (offset, headers) => {
        const [key, value] = ['key', `${offset}`].map((text) => Buffer.from(text));
        const batch = { partition: 0, messages: [{ key, value, offset: `${offset}`, headers }] };
        return eachBatch({ batch, resolveOffset() {} });
      };
    },
  };
  const worker = await kafkaWorker(
    { producer() {}, consumer: () => client },
    { topic: 'a', consumer },
  );
  t.after(() => worker.stop());
  return script;
}

test('a Kafka batch that comes after its partition has gone is neither run nor committed', async (t) => {
  const consumer = scriptedConsumer(({ text }) => (text === '0' ? retry(60_000) : COMPLETED));
  const script = await kafkaOnScript(t, consumer);
  await script.deliver(0);
  script.owned = [];
  await sleep(700);
  await script.deliver(1);
  script.owned = [{ partition: 0 }];
  await sleep(700);
  assert.deepEqual([consumer.texts(), script.committed], [['0'], []]);
});

test('a Kafka header without a value is left out', async (t) => {
  const consumer = scriptedConsumer();
  await (await kafkaOnScript(t, consumer)).deliver(0, { type: null, other: [] });
  const { delivery } = await until(() => consumer.calls[0]);
  assert.deepEqual([delivery.type, delivery.traceContext], [undefined, {}]);
});

test('a Kafka transport connects again after a refused login', async () => {
  const refusals = [Object.assign(new Error('Wrong password.'), { code: 58 })];
  const connect = async () => refusals.length > 0 && Promise.reject(refusals.pop());
  const producer = () => ({ connect, send: nothing, disconnect: nothing });
  const transport = kafkaTransport({ producer, consumer() {} }, { topic: 'a' });
  await assert.rejects(transport.send(outgoing('1')), { code: 'BROKER_REJECTED' });
  assert.ok((await transport.send(outgoing('1'))).messageId);
});

test('a Pub/Sub worker gives up a search for credentials that does not end', {
  timeout: 5_000,
}, async () => {
  const pubsub = { getClientConfig: () => new Promise(() => {}) };
  for (const subscription of ['a', 'projects/p/subscriptions/a']) {
    const options = { subscription, consumer: scriptedConsumer(), brokerTimeoutMs: 50 };
    await assert.rejects(pubsubWorker(pubsub, options), /has not answered/);
  }
});
