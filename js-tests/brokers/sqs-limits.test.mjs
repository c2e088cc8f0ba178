// moto enforces few of SQS's limits and never fails half a batch, so a stand-in client answers here.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { defineContract } from 'queue-contract';
import { createConsumer } from 'queue-contract/consumer';
import { createProducer } from 'queue-contract/producer';
import { sqsLambdaHandler, sqsTransport } from 'queue-contract/sqs';
import { memoryStore } from 'queue-contract/testing';
import { outgoing } from './setup.mjs';

const QUEUE_URL = 'http://127.0.0.1/123456789012/jobs';
const LIMIT = 1_048_576;
const contract = defineContract({ name: 'text', schema: { type: 'string' }, maxBytes: 2 * LIMIT });
/** A command whose JSON, quotes included, has this many bytes. */
const ofSize = (bytes) => 'x'.repeat(bytes - 2);

const serviceError = (name, httpStatusCode) =>
  Object.assign(new Error('quotes something private'), { name, $metadata: { httpStatusCode } });

/** `fail(entry)` may return that entry's line for `Failed`, or throw for the whole call. */
function standIn({ queueUrl = QUEUE_URL, attributes = () => ({}), fail = () => undefined } = {}) {
  const batches = [];
  async function send({ input: { Entries } }) {
    if (!Entries) return { Attributes: attributes() };
    batches.push(Entries);
    const results = Entries.map((entry) => ({
      Id: entry.Id,
      MessageId: entry.MessageBody,
      ...fail(entry),
    }));
    return {
      Successful: results.filter(({ Code }) => !Code).reverse(),
      Failed: results.filter(({ Code }) => Code),
    };
  }
  const transport = sqsTransport({ send }, { queueUrl });
  const producer = createProducer({ contract, transport, retry: { baseMs: 1 } });
  return { batches, transport, producer };
}

test("a message's size is its body and each attribute's name, type and value, in bytes", () => {
  const traceContext = { traceparent: 'abc', baggage: '界', tracestate: '' };
  const size = standIn().transport.sizeOf(outgoing('"界"', { traceContext }));
  assert.equal(size, 5 + (11 + 6 + 3) + (7 + 6 + 3));
});

test('the type and native attributes count toward the size, and come before trace headers', async () => {
  const { batches, transport } = standIn();
  const native = {
    MessageAttributes: { raw: { DataType: 'Binary', BinaryValue: new Uint8Array(9) } },
  };
  assert.equal(
    transport.sizeOf(outgoing('{}', { type: 'abc', native })),
    2 + (4 + 6 + 3) + (3 + 6 + 9),
  );
  const traceContext = Object.fromEntries(Array.from({ length: 10 }, (_, n) => [`h${n}`, 'v']));
  await transport.send(outgoing('{}', { type: 'abc', jobKey: 'a1', native, traceContext }));
  const names = Object.keys(batches[0][0].MessageAttributes);
  assert.deepEqual(
    [names.length, ...names.slice(0, 3)],
    [10, 'type', 'raw', 'queue-contract-job-key'],
  );
});

test('a call that never reaches the network has a deadline too', async () => {
  const transport = sqsTransport(
    { send: () => new Promise(() => {}) },
    { queueUrl: QUEUE_URL, brokerTimeoutMs: 1 },
  );
  await assert.rejects(transport.send(outgoing('{}')), /SQS has not answered for 1 ms/);
});

test('no empty attribute is sent, and no eleventh', async () => {
  const { batches, transport } = standIn();
  const many = Array.from({ length: 12 }, (_, n) => [`h${n}`, n === 0 ? '' : 'v']);
  await transport.send(outgoing('{}', { traceContext: Object.fromEntries(many) }));
  assert.deepEqual(
    Object.keys(batches[0][0].MessageAttributes),
    many.slice(1, 11).map(([name]) => name),
  );
});

test('a body of exactly the limit is sent, and one byte more is refused before sending', async () => {
  const { batches, producer } = standIn();
  await producer.publish(ofSize(LIMIT));
  await assert.rejects(producer.publish(ofSize(LIMIT + 1)), { code: 'TOO_LARGE_FOR_BROKER' });
  assert.equal(batches.length, 1);
});

test('a body beyond ASCII is measured in bytes', async () => {
  const { batches, producer } = standIn({ attributes: () => ({ MaximumMessageSize: '1025' }) });
  await producer.publish('界'.repeat(341));
  await assert.rejects(producer.publish('界'.repeat(342)), { code: 'TOO_LARGE_FOR_BROKER' });
  assert.equal(batches[0][0].MessageBody, `"${'界'.repeat(341)}"`);
});

test("a producer's text reaches SQS without becoming a Buffer", async (t) => {
  const { batches, producer } = standIn();
  const decode = t.mock.method(Buffer.prototype, 'toString');
  await producer.publish('é');
  assert.deepEqual([batches[0][0].MessageBody, decode.mock.callCount()], ['"é"', 0]);
});

for (const [how, change] of Object.entries({
  copies: (message) => ({ ...message, body: Buffer.from(`${message.body}`.toUpperCase()) }),
  replaces: (message) => Object.assign(message, { body: Buffer.from('"A"') }),
  overwrites: (message) => message.body.write('"A"') && message,
  'only passes on': (message) => ({ ...message, type: 'x' }),
})) {
  test(`what is sent is the body of a wrapper that ${how} it`, async () => {
    const { batches, transport: inner } = standIn();
    const transport = { ...inner, send: (message) => inner.send(change(message)) };
    await createProducer({ contract, transport }).publish('a');
    assert.equal(batches[0][0].MessageBody, how === 'only passes on' ? '"a"' : '"A"');
  });
}

test("a tracer's attribute tips a body of exactly the limit over, before sending", async (t) => {
  const { propagation } = await import('@opentelemetry/api');
  propagation.setGlobalPropagator({
    inject: (_, headers) => Object.assign(headers, { trace: '1' }),
  });
  t.after(() => propagation.disable());
  const { batches, producer } = standIn({ attributes: () => ({ MaximumMessageSize: '1024' }) });
  await assert.rejects(producer.publish(ofSize(1024)), { code: 'TOO_LARGE_FOR_BROKER' });
  assert.equal(batches.length, 0);
  await producer.publish(ofSize(1024 - 'traceString1'.length));
});

test('a batch holds at most ten messages and 1,048,576 bytes', async () => {
  const small = standIn();
  await small.producer.publishAllSettled(Array(21).fill('a'));
  assert.deepEqual(
    small.batches.map(({ length }) => length),
    [10, 10, 1],
  );
  const large = standIn();
  const half = ofSize(LIMIT / 2 - 'queue-contract-idString'.length - 36);
  await large.producer.publishAllSettled([half, half, '']);
  assert.deepEqual(
    large.batches.map(({ length }) => length),
    [2, 1],
  );
});

test('the two characters that are valid JSON but that SQS refuses are sent escaped', async () => {
  const { batches, producer } = standIn();
  await producer.publish('a\ufffe\uffffb');
  assert.equal(batches[0][0].MessageBody, '"a\\ufffe\\uffffb"');
});

test('a delay is rounded up, and refused past 15 minutes or on a FIFO queue', async () => {
  const { batches, producer } = standIn();
  for (const delayMs of [undefined, 1, 900_000]) await producer.publish('a', { delayMs });
  assert.deepEqual(
    batches.map(([entry]) => entry.DelaySeconds),
    [undefined, 1, 900],
  );
  await assert.rejects(producer.publish('a', { delayMs: 900_001 }), { code: 'DELAY_TOO_LONG' });
  const fifo = standIn({ queueUrl: `${QUEUE_URL}.fifo` });
  await assert.rejects(fifo.producer.publish('a', { delayMs: 1 }), { code: 'DELAY_TOO_LONG' });
});

test('of a batch that half failed, only what may yet succeed is sent again', async () => {
  const failures = new Map([
    ['"ours"', { Code: 'InvalidMessageContents', SenderFault: true }],
    ['"theirs"', { Code: 'InternalError', SenderFault: false }],
    ['"throttled"', { Code: 'KmsThrottled', SenderFault: true }],
  ]);
  const { batches, producer } = standIn({
    fail: ({ MessageBody }) => (batches.length === 1 ? failures.get(MessageBody) : undefined),
  });
  const results = await producer.publishAllSettled([
    'first',
    'ours',
    'theirs',
    'throttled',
    'last',
  ]);
  assert.deepEqual(
    results.map(({ messageId, error }) => messageId ?? error.code),
    ['"first"', 'BROKER_REJECTED', '"theirs"', '"throttled"', '"last"'],
  );
  assert.deepEqual(
    batches[1].map(({ MessageBody }) => MessageBody),
    ['"theirs"', '"throttled"'],
  );
});

test('a batch that is refused whole for one message costs the others nothing', async () => {
  const { producer } = standIn({
    fail: ({ MessageBody }) =>
      MessageBody === '"bad"' && assert.fail(serviceError('InvalidParameterValue', 400)),
  });
  const results = await producer.publishAllSettled(['first', 'bad', 'last']);
  assert.deepEqual(
    results.map(({ messageId, error }) => messageId ?? error.code),
    ['"first"', 'BROKER_REJECTED', '"last"'],
  );
});

for (const [name, status, code] of [
  ['RequestThrottled', 403, 'BROKER_RATE_LIMITED'],
  ['ThrottlingException', 400, 'BROKER_RATE_LIMITED'],
  ['ServiceUnavailable', 503, 'BROKER_UNAVAILABLE'],
  ['RequestTimeout', 400, 'BROKER_UNAVAILABLE'],
  ['RequestTimeoutException', 408, 'BROKER_UNAVAILABLE'],
  ['AccessDenied', 403, 'BROKER_REJECTED'],
]) {
  test(`${name} is ${code}, and SQS's own text is left out`, async () => {
    const { transport } = standIn({ fail: () => assert.fail(serviceError(name, status)) });
    const error = await transport.send(outgoing('{}')).catch((error) => error);
    assert.deepEqual([error.code, error.status], [code, status]);
    assert.doesNotMatch(inspect(error), /private/);
  });
}

test('a role that may only send gets the documented limit', async () => {
  const { transport } = standIn({
    attributes: () => assert.fail(serviceError('AccessDenied', 403)),
  });
  assert.equal((await transport.limits()).maxBytes, LIMIT);
});

test('a redriven body that is not UTF-8 is refused rather than repaired', async () => {
  await assert.rejects(standIn().transport.send(outgoing([0xff])), { code: 'BROKER_REJECTED' });
});

test('a name or an ARN is not taken for a URL', () => {
  for (const queueUrl of ['jobs', 'arn:aws:sqs:us-east-1:123456789012:jobs', null]) {
    assert.throws(() => standIn({ queueUrl }), /must be the queue's URL/);
  }
});

test('a message that SQS has moved to its dead-letter queue is the same job there', async () => {
  const ran = [];
  const handler = (job) => ran.push(job);
  const consumer = createConsumer({ name: 'jobs', contract, store: memoryStore(), handler });
  for (const [sentAt, queueUrl] of [QUEUE_URL, `${QUEUE_URL}-dead`].entries()) {
    const record = { messageId: 'm1', body: '"a"', attributes: { SentTimestamp: `${sentAt + 1}` } };
    const options = { queueUrl, consumer, reportsBatchItemFailures: true };
    await sqsLambdaHandler({ send: async () => ({}) }, options)({ Records: [record] });
  }
  assert.deepEqual(ran, ['a']);
});
