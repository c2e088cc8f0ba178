// What a consumer does while it cannot fetch the messages that pointers lead to.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineContract } from 'queue-contract';
import { s3Offload } from 'queue-contract/s3';
import { stateOf } from '../../pkg/esm/internals.js';
import { assertHas, DAY_MS, hearWarnings, openMemory } from '../store/setup.mjs';
import { warningsOf } from '../support/warnings.mjs';

const contract = defineContract({ name: 'job', schema: { type: 'object' } });
const DEFERRED = { status: 'deferred', reason: 'OFFLOAD_UNAVAILABLE' };
const pointer = (s3Key) =>
  JSON.stringify([
    'software.amazon.payloadoffloading.PayloadS3Pointer',
    { s3BucketName: 'b', s3Key },
  ]);

function setup() {
  const { store, consumer, clock } = openMemory();
  const bucket = {
    isDenied: true,
    async send() {
      if (bucket.isDenied) throw Object.assign(new Error('No.'), { name: 'AccessDenied' });
      return { Body: { transformToByteArray: () => Buffer.from('{}') } };
    },
  };
  const worker = consumer(() => {}, { contract, offload: s3Offload(bucket, { bucket: 'b' }) });
  const wait = (ms) => clock.run(new Promise((done) => clock.setTimer(ms, done)));
  return { store, bucket, worker, clock, wait };
}

test('a bucket that cannot be read gives a warning, and shows in the status', async () => {
  const { store, worker } = setup();
  const warnings = await warningsOf(async () => {
    for (const key of ['a', 'b', 'c']) assertHas(await worker.process(pointer(key)), DEFERRED);
  });
  await stateOf(worker).heart.beat();
  const [{ activity }] = await store.status();
  assert.deepEqual(
    [activity.condition, activity.failures[0].error.name],
    ['failing', 'AccessDenied'],
  );
  assert.match(String(warnings), /OFFLOAD_UNAVAILABLE.*AccessDenied/);
});

test('a short outage delays each message a little, however many it meets', async (t) => {
  hearWarnings(t);
  const { worker } = setup();
  for (let key = 0; key < 30; key++) {
    assert.ok((await worker.process(pointer(`${key}`))).delayMs <= 5_000);
  }
});

test('a message that cannot be fetched for retry.maxAgeMs is a dead letter, and can be redriven', async (t) => {
  hearWarnings(t);
  const { store, bucket, worker, clock, wait } = setup();
  const delivery = { enqueuedAt: clock.now() };
  let [deliveries, outcome] = [0];
  do {
    outcome = await worker.process(pointer('a'), delivery);
    await wait(outcome.delayMs ?? 0);
  } while (outcome.status === 'deferred' && ++deliveries < 250);
  assertHas(outcome, { status: 'dead-lettered', reason: 'OFFLOAD_UNAVAILABLE' });
  assert.ok(clock.now() - delivery.enqueuedAt >= DAY_MS);
  bucket.isDenied = false;
  const statuses = [];
  const to = { send: async ({ body }) => void statuses.push((await worker.process(body)).status) };
  await store.deadLetters.redrive({ ids: [outcome.deadLetterId] }, { to });
  assert.deepEqual(statuses, ['completed']);
});

test('a message from an old backlog outlasts a short outage too', async (t) => {
  hearWarnings(t);
  const { worker, clock, wait } = setup();
  const delivery = { enqueuedAt: clock.now() - 3 * DAY_MS };
  for (let minutes = 0; minutes < 10; minutes++) {
    assertHas(await worker.process(pointer('a'), delivery), DEFERRED);
    await wait(60_000);
  }
});
