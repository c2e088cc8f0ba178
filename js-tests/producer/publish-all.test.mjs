import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { decodeForConsume, weeklyDigest } from 'queue-contract';
import { createProducer, TransportError } from 'queue-contract/producer';
import { digest, digests } from './commands.mjs';

const jobOf = ({ body }) => decodeForConsume(body).job_id;
const sizeOf = ({ body }) => body.length + 20;
const confirm = (message) => ({ messageId: jobOf(message) });
const codes = (results) => results.map((result) => result.error?.code ?? 'ok');

function setUp(limits, answer = confirm) {
  const batches = [];
  const sendBatch = async (messages) => {
    batches.push(messages);
    return messages.map(answer);
  };
  const send = async (message) => {
    const [result] = await sendBatch([message]);
    if (result instanceof Error) throw result;
    return result;
  };
  const transport = { send, sendBatch, sizeOf, limits: () => limits };
  const producer = createProducer({ contract: weeklyDigest, transport, retry: { baseMs: 0 } });
  return { producer, batches };
}

test('batches are as full as the limits allow, in order, with a result for each', async () => {
  const paddings = fc.array(fc.option(fc.nat(600)), { maxLength: 40 });
  const bytesOf = (batch) => batch.reduce((sum, message) => sum + sizeOf(message), 0);
  const property = async (sizes, maxBatchCount, maxBatchBytes) => {
    const { producer, batches } = setUp({ maxBatchCount, maxBatchBytes });
    const commands = sizes.map((size, n) =>
      size === null ? {} : digest(n, { t: 'x'.repeat(size) }),
    );
    const results = await producer.publishAllSettled(commands);

    const jobs = commands.map((command) => command.job_id);
    assert.deepEqual(
      results.map((result) => result.messageId),
      jobs,
    );
    assert.deepEqual(batches.flat().map(jobOf), jobs.filter(Boolean));
    const fits = (batch) => batch.length <= maxBatchCount && bytesOf(batch) <= maxBatchBytes;
    for (const [index, batch] of batches.entries()) {
      assert.ok(fits(batch));
      if (index > 0) assert.ok(!fits([...batches[index - 1], batch[0]]));
    }
  };
  await fc.assert(
    fc.asyncProperty(
      paddings,
      fc.integer({ min: 1, max: 10 }),
      fc.integer({ min: 800, max: 3000 }),
      property,
    ),
    { seed: 1 },
  );
});

test('of a batch, only what failed for now is sent again', async () => {
  const [, flaky, rejected] = digests(4).map((command) => command.job_id);
  let failures = 2;
  const { producer, batches } = setUp({}, (message) => {
    if (jobOf(message) === rejected) return new TransportError('BROKER_REJECTED', 'no');
    if (jobOf(message) === flaky && failures-- > 0)
      return new TransportError('BROKER_UNAVAILABLE', '');
    return confirm(message);
  });
  assert.deepEqual(codes(await producer.publishAllSettled(digests(4))), [
    'ok',
    'ok',
    'BROKER_REJECTED',
    'ok',
  ]);
  assert.deepEqual(batches.slice(1).flat(), [batches[0][1], batches[0][1]]);
});

test("neither a gap in a batch's reply nor a client's error there is a confirmation", async () => {
  for (const answer of [undefined, new Error('throttled')]) {
    const { producer } = setUp({}, () => answer);
    const results = await producer.publishAllSettled(digests(2));
    assert.deepEqual(codes(results), Array(2).fill('BROKER_UNAVAILABLE'));
  }
});

const slowDown = (retryAfterMs) => new TransportError('BROKER_RATE_LIMITED', '', { retryAfterMs });

test('the next batch also waits as long as the broker asked', async () => {
  const times = [];
  const { producer } = setUp({ maxBatchCount: 1 }, (message) => {
    times.push(performance.now());
    return times.length > 4 ? confirm(message) : slowDown(times.length === 4 ? 150 : 0);
  });
  assert.deepEqual(codes(await producer.publishAllSettled(digests(2))), [
    'BROKER_RATE_LIMITED',
    'ok',
  ]);
  assert.ok(times[4] - times[3] >= 145);
});

test('after a wait that is left to the caller, no further batch is sent', async () => {
  const { producer, batches } = setUp({ maxBatchCount: 2 }, (message) =>
    jobOf(message) === digest(0).job_id ? slowDown(3_600_000) : confirm(message),
  );
  const waits = (await producer.publishAllSettled(digests(4))).map(
    ({ error }) => error?.retryAfterMs,
  );
  assert.deepEqual([waits, batches.length], [[3_600_000, undefined, 3_600_000, 3_600_000], 1]);
});

test('with the broker down it stops trying, and still answers for every command', async () => {
  const { producer, batches } = setUp({ maxBatchCount: 10 }, () => assert.fail('down'));
  const results = await producer.publishAllSettled(digests(1000));
  assert.deepEqual(codes(results), Array(1000).fill('BROKER_UNAVAILABLE'));
  assert.equal(batches.length, 3 * 4);
  assert.match(results[999].error.message, /^Not tried/);
});

test('takes from a stream no faster than it sends', async () => {
  const { producer, batches } = setUp({ maxBatchCount: 10 });
  async function* stream() {
    for (let taken = 0; taken < 100; taken++) {
      assert.ok(taken - batches.flat().length <= 10);
      yield digest(taken);
    }
  }
  assert.deepEqual(codes(await producer.publishAllSettled(stream())), Array(100).fill('ok'));
});

test('when the source fails, what it had given is sent and its error passed on', async () => {
  const { producer, batches } = setUp({});
  function* cursor() {
    yield* digests(3);
    throw new Error('cursor lost');
  }
  await assert.rejects(producer.publishAllSettled(cursor()), /cursor lost/);
  assert.equal(batches.flat().length, 3);
});

test('when the source fails after a command has, the error has every result', async () => {
  const { producer } = setUp({});
  function* cursor() {
    yield* [digest(1), {}];
    throw new Error('cursor lost');
  }
  const error = await producer.publishAllSettled(cursor()).catch((thrown) => thrown);
  assert.deepEqual(
    [error.cause?.message, codes(error.results ?? [])],
    ['cursor lost', ['ok', 'SCHEMA_VIOLATION']],
  );
});

test('a list that is emptied right after the call is still published', async () => {
  const { producer } = setUp({});
  const [array, set] = [[...digests(5)], new Set(digests(5))];
  const calls = [producer.publishAll(array), producer.publishAll(set)];
  array.length = 0;
  set.clear();
  for (const results of await Promise.all(calls)) assert.equal(results.length, 5);
});

test("a failure that a user's transport returns in place of throwing confirms nothing", async () => {
  const answers = [
    { status: 'fulfilled', value: { messageId: 'm1' } },
    { status: 'rejected', reason: new TransportError('BROKER_REJECTED', 'No route.') },
    { status: 'rejected', reason: 'closed' },
    new Error('closed'),
    new Response('', { status: 500 }),
  ];
  const commands = answers.map((_, n) => digest(n));
  const answer = (message) => answers[commands.findIndex((it) => it.job_id === jobOf(message))];
  const send = async (message) => answer(message);
  for (const transport of [{ send }, { send, sendBatch: async (batch) => batch.map(answer) }]) {
    const producer = createProducer({ contract: weeklyDigest, transport, retry: { baseMs: 0 } });
    const results = await producer.publishAllSettled(commands);
    const failures = ['BROKER_REJECTED', ...Array(3).fill('BROKER_UNAVAILABLE')];
    assert.deepEqual([results[0].messageId, ...codes(results.slice(1))], ['m1', ...failures]);
    await assert.rejects(producer.publish(commands[4]), { code: 'BROKER_UNAVAILABLE' });
  }
});
