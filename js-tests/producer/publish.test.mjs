import assert from 'node:assert/strict';
import { test } from 'node:test';
import { encodeForPublish, InvalidMessageError, userReminder, weeklyDigest } from 'queue-contract';
import { createProducer, TransportError } from 'queue-contract/producer';
import { digest, reminder } from './commands.mjs';

/** A producer whose transport throws the given failures in turn, and then confirms. */
function setUp({ failures = [], transport, ...options } = {}) {
  const sent = [];
  const audit = [];
  const producer = createProducer({
    contract: weeklyDigest,
    retry: { baseMs: 1 },
    onAudit: (record) => audit.push(record),
    transport: {
      destination: 'digests',
      limits: () => ({ maxDelayMs: 1000 }),
      async send(message) {
        sent.push({ ...message, at: performance.now() });
        if (sent.length <= failures.length) throw failures[sent.length - 1];
        return { messageId: `m${sent.length}` };
      },
      ...transport,
    },
    ...options,
  });
  return { producer, sent, audit };
}

const unavailable = new TransportError('BROKER_UNAVAILABLE', 'down');
const slowDown = (retryAfterMs) => new TransportError('BROKER_RATE_LIMITED', '', { retryAfterMs });

test('sends the canonical bytes, and audits the key but no other field', async () => {
  const { producer, sent, audit } = setUp();
  const command = digest(42, { note: 'private' });
  assert.equal((await producer.publish(command, { delayMs: 50 })).messageId, 'm1');
  assert.deepEqual(sent[0].body, encodeForPublish(command));
  assert.equal(sent[0].delayMs, 50);
  assert.deepEqual(audit[0].identifiers, { customer_id: 'customer_42', job_id: command.job_id });
  assert.deepEqual([audit.length, audit[0].event, audit[0].messageId], [1, 'published', 'm1']);
  assert.doesNotMatch(JSON.stringify(audit), /private|digest_42/);
});

test('reads the command when it is called, not later', async () => {
  const { producer, sent, audit } = setUp();
  const command = digest(1);
  const published = producer.publish(command);
  command.customer_id = 'changed';
  await published;
  assert.deepEqual(sent[0].body, encodeForPublish(digest(1)));
  assert.equal(audit[0].identifiers.customer_id, 'customer_1');
});

for (const [reason, command] of [
  ['SCHEMA_VIOLATION', digest(1, { digest_ref: undefined })],
  ['SCHEMA_VIOLATION', null],
  ['UNSUPPORTED_VERSION', digest(1, { schema_version: 2 })],
  ['UNSUPPORTED_VALUE', digest(1, { job_id: 7n })],
  ['MESSAGE_TOO_LARGE', digest(1, { job_id: '界'.repeat(90_000) })],
]) {
  test(`${reason} never reaches the transport`, async () => {
    const limits = () => assert.fail('An invalid command must not wait for the broker.');
    const { producer, sent, audit } = setUp({ transport: { limits } });
    await assert.rejects(
      producer.publish(command),
      (error) => error instanceof InvalidMessageError && error.code === reason,
    );
    assert.deepEqual(sent, []);
    assert.deepEqual([audit[0].event, audit[0].reason, audit[0].attempts], ['refused', reason, 0]);
    assert.ok(JSON.stringify(audit).length < 1000);
  });
}

test('the audit masks a key that the schema does not declare', async () => {
  const { producer, audit } = setUp({ contract: userReminder });
  await assert.rejects(producer.publish(reminder({ 'someone@example.com': 1 })));
  assert.deepEqual(audit[0].paths, ['/*']);
});

test('retries a 429, a fault and a lost connection under one id', async () => {
  const { producer, sent, audit } = setUp({
    failures: [slowDown(), unavailable, new Error('EPIPE')],
  });
  await producer.publish(digest());
  assert.equal(new Set(sent.map((message) => message.deduplicationId)).size, 1);
  assert.deepEqual([sent.length, audit.length, audit[0].attempts], [4, 1, 4]);
});

test("gives up after four attempts, and keeps the client's error as the cause", async () => {
  const cause = new Error('ECONNRESET');
  const { producer, sent, audit } = setUp({ failures: Array(9).fill(cause) });
  await assert.rejects(producer.publish(digest()), { code: 'BROKER_UNAVAILABLE', cause });
  assert.deepEqual([sent.length, audit[0].event], [4, 'failed']);
});

test('does not repeat what the broker rejected', async () => {
  const { producer, sent } = setUp({ failures: [new TransportError('BROKER_REJECTED', 'no')] });
  await assert.rejects(producer.publish(digest()), { code: 'BROKER_REJECTED', retryable: false });
  assert.equal(sent.length, 1);
});

test('waits as long as the broker asks', async () => {
  const { producer, sent } = setUp({ failures: [slowDown(150)] });
  await producer.publish(digest());
  assert.ok(sent[1].at - sent[0].at >= 145);
});

test('hands a wait beyond maxMs to the caller, and does not come back early', async () => {
  const { producer, sent } = setUp({ failures: [slowDown(3_600_000)] });
  await assert.rejects(producer.publish(digest()), { retryable: true, retryAfterMs: 3_600_000 });
  assert.equal(sent.length, 1);
});

test('a client that never answers is timed out', async () => {
  const { producer } = setUp({ timeoutMs: 10, transport: { send: () => new Promise(() => {}) } });
  await assert.rejects(producer.publish(digest()), /did not answer within 10 ms/);
});

test("a body of exactly the broker's limit is refused once an attribute counts", async () => {
  const maxBytes = encodeForPublish(digest()).length;
  const limits = () => ({ maxBytes });
  await setUp({ transport: { limits } }).producer.publish(digest());
  const { producer, sent } = setUp({
    transport: { limits, sizeOf: ({ body }) => body.length + 1 },
  });
  await assert.rejects(producer.publish(digest()), { code: 'TOO_LARGE_FOR_BROKER' });
  assert.deepEqual(sent, []);
});

test('a delay is sent as it is or refused', async () => {
  const { producer, sent } = setUp({ transport: { limits: () => ({ maxDelayMs: 900_000 }) } });
  await producer.publish(digest(), { delayMs: 900_000 });
  await assert.rejects(producer.publish(digest(), { delayMs: 900_001 }), {
    code: 'DELAY_TOO_LONG',
  });
  for (const delayMs of [-1, Number.NaN, Infinity, '5']) {
    await assert.rejects(producer.publish(digest(), { delayMs }), /delayMs must be/);
  }
  assert.deepEqual(
    sent.map(({ delayMs }) => delayMs),
    [900_000],
  );
});

test('asks for the limits until it has them, and then no more', async () => {
  let asked = 0;
  const limits = async () => (++asked <= 5 ? Promise.reject(unavailable) : {});
  const { producer } = setUp({ transport: { limits } });
  await assert.rejects(producer.publish(digest()), { code: 'BROKER_UNAVAILABLE' });
  await Promise.all([producer.publish(digest()), producer.publish(digest())]);
  await producer.publish(digest());
  assert.equal(asked, 6);
});

test('each publish has its own id, and each subject its own group', async () => {
  const { producer, sent } = setUp();
  await producer.publishAllSettled([
    digest(1),
    digest(1),
    digest(1, { job_id: 'other' }),
    digest(2),
  ]);
  assert.equal(new Set(sent.map((message) => message.deduplicationId)).size, 4);
  assert.deepEqual(
    sent.map(({ groupId }) => groupId === sent[0].groupId),
    [true, true, true, false],
  );
});

test("one subject's commands share a group, whatever their contracts", async () => {
  const sent = [];
  const transport = { send: (one) => sent.push(one) && {} };
  for (const name of ['created', 'cancelled']) {
    await createProducer({ contract: weeklyDigest.with({ name }), transport }).publish(digest());
  }
  assert.equal(sent[0].groupId, sent[1].groupId);
});

test("the caller's ids are made fit for any broker", async () => {
  const { producer, sent } = setUp({ deduplicationId: (job) => job.job_id, groupId: () => 'a b' });
  await producer.publishAllSettled([
    digest(1, { job_id: 'a:界' }),
    digest(2, { job_id: 'a:界' }),
    digest(3),
  ]);
  const [first, second, third] = sent;
  assert.equal(first.deduplicationId, second.deduplicationId);
  assert.notEqual(first.deduplicationId, third.deduplicationId);
  assert.equal(first.groupId, third.groupId);
  assert.match(first.deduplicationId + first.groupId, /^[0-9a-f]{128}$/);
});

test('a misspelled id field does not make every command a duplicate', async () => {
  const { producer } = setUp({ deduplicationId: (job) => job.jobId });
  await assert.rejects(producer.publish(digest()), /deduplicationId must return a string/);
});

test('a transport that resolves to nothing has confirmed', async () => {
  const { producer } = setUp({ transport: { async send() {} } });
  assert.equal((await producer.publish(digest())).messageId, undefined);
});

test('a failing onAudit fails no publish', async () => {
  for (const onAudit of [() => assert.fail(), async () => assert.fail()]) {
    assert.equal((await setUp({ onAudit }).producer.publish(digest())).messageId, 'm1');
  }
});

test('wrong options are refused at once', async () => {
  await assert.rejects(setUp().producer.publish(digest(), { delay: 5 }), /no option 'delay'/);
  await assert.rejects(setUp().producer.publish(digest(), 5000), /options must be an object/);
  assert.throws(() => setUp({ deduplicationId: 'job_id' }), /deduplicationId must be a function/);
  assert.throws(() => setUp({ contract: undefined }), /needs a contract and a transport/);
  assert.throws(() => setUp({ retry: { maxAttempts: 0 } }), /maxAttempts must be/);
  for (const retry of [false, 1, null]) assert.throws(() => setUp({ retry }), /retry must be/);
  assert.throws(() => setUp({ timeoutMs: Infinity }), /timeoutMs must be/);
});

test('a transport that says nothing of delays is given none', async () => {
  const producer = createProducer({ contract: weeklyDigest, transport: { send: assert.fail } });
  await assert.rejects(producer.publish(digest(), { delayMs: 1 }), { code: 'DELAY_TOO_LONG' });
});

test('a group that the user names spans contracts, and a deduplication id does not', async () => {
  const sent = [];
  const options = {
    transport: { send: (one) => sent.push(one) && {} },
    groupId: () => 'order 7',
    deduplicationId: () => 'order 7',
  };
  for (const name of ['created', 'cancelled']) {
    await createProducer({ contract: weeklyDigest.with({ name }), ...options }).publish(digest());
  }
  assert.equal(sent[0].groupId, sent[1].groupId);
  assert.notEqual(sent[0].deduplicationId, sent[1].deduplicationId);
});

test('publishAll rejects if any command has failed, with every result', async () => {
  const { producer, sent } = setUp();
  const error = await producer
    .publishAll([digest(1), {}, digest(2)])
    .then(assert.fail, (thrown) => thrown);
  assert.match(
    error.message,
    /^1 of 3 commands were not published. The first is at index 1: SCHEMA_VIOLATION/,
  );
  assert.deepEqual([error.results.map(({ ok }) => ok), sent.length], [[true, false, true], 2]);
  const [{ id, ...published }] = await producer.publishAll([digest(3)]);
  assert.deepEqual([published, typeof id], [{ ok: true, messageId: 'm3' }, 'string']);
});
