// What the status says of a worker that gets nothing but errors from its broker.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { weeklyDigest } from 'queue-contract';
import { createConsumer } from 'queue-contract/consumer';
import { sqsWorker } from 'queue-contract/sqs';
import { memoryStore } from 'queue-contract/testing';
import { assertHas, digest } from '../store/setup.mjs';
import { until } from '../support/until.mjs';

test('a worker that can read nothing is failing, until a message comes or the errors end', async (t) => {
  let aheadMs = 0;
  const store = memoryStore({ now: () => Date.now() + aheadMs });
  const consumer = createConsumer({ name: 'mailer', contract: weeklyDigest, store, handler() {} });
  const gone = Object.assign(new Error('It is gone.'), { name: 'QueueDoesNotExist' });
  const client = { send: async ({ input }) => (input.WaitTimeSeconds ? assert.fail(gone) : {}) };
  const onError = t.mock.fn();
  const queueUrl = 'http://127.0.0.1/123456789012/jobs';
  t.after((await sqsWorker(client, { queueUrl, consumer, onError })).stop);
  const activity = async () => (await store.status())[0].activity;

  await until(() => onError.mock.callCount() >= 3);
  await consumer['~beat'](0);
  assertHas(await activity(), { condition: 'failing' });
  assert.equal((await activity()).failures[0].error.name, 'QueueDoesNotExist');
  aheadMs = 100_000;
  assert.deepEqual((await activity()).failures, []);
  aheadMs = 0;
  await consumer.process(digest());
  await consumer['~beat'](0);
  assertHas(await activity(), { condition: 'working', failures: [] });
});
