// AWS's errors, as the SQS and S3 adapters pass them on. Stand-in clients throw them here.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { defineContract } from 'queue-contract';
import { createConsumer } from 'queue-contract/consumer';
import { createProducer } from 'queue-contract/producer';
import { s3Offload } from 'queue-contract/s3';
import { sqsTransport, sqsWorker } from 'queue-contract/sqs';
import { memoryStore, memoryTransport } from 'queue-contract/testing';

const queueUrl = 'http://127.0.0.1/123456789012/invoices';
const contract = defineContract({ name: 'job', schema: { type: 'object' } });
const awsError = (name, httpStatusCode, message = 'No.', more = {}) =>
  Object.assign(new Error(message), { name, $metadata: { httpStatusCode } }, more);
const throwing = (error) => ({ send: () => Promise.reject(error) });
const retry = { baseMs: 1 };
const failureOf = (options) =>
  createProducer({ contract, retry, ...options })
    .publish({})
    .catch((error) => error);
const onSqs = (error) => failureOf({ transport: sqsTransport(throwing(error), { queueUrl }) });
const onS3 = (error) =>
  failureOf({
    transport: memoryTransport(),
    offload: s3Offload(throwing(error), { bucket: 'b', thresholdBytes: 0 }),
  });
function startWorker(error) {
  const consumer = createConsumer({ name: 'jobs', contract, store: memoryStore(), handler() {} });
  return sqsWorker(throwing(error), { queueUrl, consumer }).then(
    (worker) => worker.stop(),
    (error) => error,
  );
}

const noCredentials = Object.assign(new Error('None.'), { name: 'CredentialsProviderError' });

for (const [error, code] of [
  [awsError('ExpiredToken', 400), 'BROKER_REJECTED'],
  [awsError('KMS.DisabledException', 400), 'BROKER_REJECTED'],
  [awsError('PermanentRedirect', 301), 'BROKER_REJECTED'],
  [awsError('AccessDenied', 403), 'BROKER_REJECTED'],
  [noCredentials, 'BROKER_REJECTED'],
  [awsError('RequestTimeout', 400), 'BROKER_UNAVAILABLE'],
  [awsError('KMS.ThrottlingException', 400), 'BROKER_RATE_LIMITED'],
  [awsError('OperationAborted', 409), 'BROKER_UNAVAILABLE'],
  [awsError('IncompleteBody', 400), 'BROKER_UNAVAILABLE'],
  [awsError('TemporaryRedirect', 307), 'BROKER_UNAVAILABLE'],
  [awsError('SlowDown', 503), 'BROKER_UNAVAILABLE'],
]) {
  test(`${error.name} is ${code}, from S3 as from SQS`, async () => {
    assert.deepEqual([(await onS3(error)).code, (await onSqs(error)).code], [code, code]);
  });
}

test('a refusal names its queue', async () => {
  assert.match((await onSqs(awsError('AccessDenied', 403))).message, /"invoices"/);
});

test('a role that cannot be assumed is not taken for one that lacks a permission', async () => {
  const denied = () =>
    awsError('AccessDenied', 403, 'User: u is not authorized to perform: sts:AssumeRole on r');
  assert.match((await onSqs(denied())).message, /no AWS credentials/);
  assert.match(String(await startWorker(denied())), /sts:AssumeRole/);
});

test("a session's token is taken out of the errors that quote it", async () => {
  const signed = 'host:sqs\nx-amz-security-token:SECRET\n\nhost';
  const mismatch = awsError('SignatureDoesNotMatch', 403, `It should have been '${signed}'`);
  const fields = { 'Token-0': 'SECRET', CanonicalRequest: signed, CanonicalRequestBytes: 'SECRET' };
  const errors = [
    await startWorker(mismatch),
    await onS3(awsError('ExpiredToken', 400, '', fields)),
  ];
  assert.match(inspect(errors), /SignatureDoesNotMatch.*ExpiredToken/s);
  assert.doesNotMatch(inspect(errors, { depth: 9 }), /SECRET/);
});

test('an erasure that may not delete from the bucket says what is left', async () => {
  const store = memoryStore();
  const client = {
    async send(command) {
      if (command.constructor.name === 'DeleteObjectCommand') throw awsError('AccessDenied', 403);
    },
  };
  const offload = s3Offload(client, { bucket: 'b', store, thresholdBytes: 0 });
  const owned = contract.with({ schema: { required: ['to'] }, subject: 'to' });
  const producer = createProducer({ contract: owned, transport: memoryTransport(), offload });
  await producer.publish({ to: 'ann' });
  await assert.rejects(store.erase('ann', { offload }), /from "b" \(AccessDenied.*Run it again/);
});
