import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import { after, before, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { PGlite } from '@electric-sql/pglite';
import { decodeForConsume, weeklyDigest } from 'queue-contract';
import { createConsumer, RateLimitedError } from 'queue-contract/consumer';
import { postgresStore } from 'queue-contract/postgres';
import { createProducer } from 'queue-contract/producer';
import { memoryTransport, memoryWorker } from 'queue-contract/testing';
import { digest, digests } from '../producer/commands.mjs';

const database = new PGlite();
const store = postgresStore(database);
before(() => store.migrate());
after(() => database.close());

function setUp(t, handler = () => 'sent', limits = {}) {
  const queue = memoryTransport(limits);
  const contract = weeklyDigest;
  const consumer = createConsumer({
    name: t.name,
    contract,
    store,
    handler,
    retry: { baseMs: 20 },
  });
  async function work(options) {
    const worker = await memoryWorker(queue, { consumer, ...options });
    t.after(() => worker.stop());
    return worker;
  }
  return { queue, consumer, work, producer: createProducer({ contract, transport: queue }) };
}

const statuses = (message) => message.outcomes.map((outcome) => outcome.status);

test('holds what was published, within the limits that it imitates', async (t) => {
  const { queue, producer } = setUp(t, undefined, { maxDelayMs: 900_000 });
  const { messageId } = await producer.publish(digest(), { delayMs: 900_000 });
  await assert.rejects(producer.publish(digest(), { delayMs: 900_001 }), {
    code: 'DELAY_TOO_LONG',
  });
  const seen = queue.messages.map((m) => [m.id, decodeForConsume(m.body), m.delayMs, m.state]);
  assert.deepEqual(seen, [[messageId, digest(), 900_000, 'delayed']]);
});

test('a redrive meets its limits too', async (t) => {
  const { queue, consumer } = setUp(t, undefined, { maxBytes: 4 });
  await queue.deliver(queue.inject('{"n":"x').id, consumer);
  const { skipped } = await store.deadLetters.redrive({ consumer: t.name }, { to: queue });
  assert.deepEqual([skipped[0].reason, queue.messages.length], ['REFUSED_BY_BROKER', 1]);
});

test('a duplicate and a redelivery run no handler, and poison stops nothing', async (t) => {
  const handler = t.mock.fn(() => 'sent');
  const { queue, producer, work } = setUp(t, handler);
  queue.inject('{"n":"x');
  const { messageId } = await producer.publish(digest());
  queue.duplicate(messageId);
  await work();
  await queue.drained();
  queue.redeliver(messageId);
  await queue.drained();
  assert.deepEqual(queue.messages.map(statuses), [
    ['dead-lettered'],
    ['completed', 'duplicate'],
    ['duplicate'],
  ]);
  assert.equal(handler.mock.callCount(), 1);
});

test('a retry comes back once it is due', async (t) => {
  const { queue, producer, work } = setUp(t, (_job, { attempt }) => assert.equal(attempt, 3));
  await work();
  await producer.publish(digest());
  await queue.drained();
  assert.deepEqual(statuses(queue.messages[0]), ['retry', 'retry', 'completed']);
});

test('a delayed message is overtaken, and comes at once when redelivered', async (t) => {
  const order = [];
  const { queue, producer, work } = setUp(t, (job) => order.push(job.customer_id));
  const [first, second] = await producer.publishAll(digests(3));
  queue.delay(first.messageId, 30 * 86_400_000);
  queue.delay(second.messageId, 200);
  await work();
  while (order.length < 2) await sleep(10);
  await assert.rejects(queue.drained({ timeoutMs: 10 }), /unsettled: m1 is delayed/);
  queue.redeliver(first.messageId);
  await queue.drained();
  assert.deepEqual(order, ['customer_2', 'customer_1', 'customer_0']);
});

test('a message delivered again while it runs is deferred, and not lost', async (t) => {
  const gate = new EventEmitter();
  const { queue, consumer, producer } = setUp(t, () => {
    gate.emit('entered');
    return once(gate, 'open');
  });
  const { messageId } = await producer.publish(digest());
  const first = queue.deliver(messageId, consumer);
  await once(gate, 'entered');
  assert.equal((await queue.deliver(messageId, consumer)).reason, 'IN_PROGRESS');
  gate.emit('open');
  assert.equal((await first).status, 'completed');
  assert.equal(queue.messages[0].state, 'delayed');
  assert.equal((await queue.deliver(messageId, consumer)).status, 'duplicate');
  await queue.drained();
});

test('a worker fills its concurrency, and stop lets only those jobs finish', async (t) => {
  const releases = [];
  const { queue, producer, work } = setUp(t, () => new Promise((done) => releases.push(done)));
  await producer.publishAll(digests(5));
  const worker = await work({ concurrency: 3 });
  while (releases.length < 3) await sleep(10);
  const stopped = worker.stop();
  for (const release of releases) release();
  await stopped;
  assert.deepEqual(
    queue.messages.map(({ state }) => state),
    ['settled', 'settled', 'settled', 'ready', 'ready'],
  );
});

test('a worker keeps to its rate limit', async (t) => {
  const { queue, producer, work } = setUp(t);
  await producer.publishAll(digests(4));
  const start = performance.now();
  await work({ concurrency: 4, rateLimit: { max: 1, perMs: 100 } });
  await queue.drained();
  assert.ok(performance.now() - start >= 295);
});

test('a worker takes nothing while its consumer is paused', async (t) => {
  const handler = t.mock.fn(() => 'sent');
  handler.mock.mockImplementationOnce(() =>
    Promise.reject(new RateLimitedError({ retryAfter: 0.2 })),
  );
  const { queue, producer, work } = setUp(t, handler);
  await producer.publishAll(digests(2));
  await work();
  await queue.drained();
  assert.deepEqual(queue.messages.map(statuses), [['deferred', 'completed'], ['completed']]);
});

test('two workers share a queue', async (t) => {
  const { queue, producer, work } = setUp(t);
  await Promise.all([work({ concurrency: 2 }), work()]);
  await producer.publishAll(digests(30));
  await queue.drained();
  assert.deepEqual(queue.messages.map(statuses), Array(30).fill(['completed']));
});

test('a worker outlives an async onError that rejects', async (t) => {
  const { queue, consumer, work } = setUp(t);
  const broken = t.mock.method(consumer, 'process');
  broken.mock.mockImplementationOnce(() => Promise.reject(new Error()));
  await work({ onError: () => Promise.reject(new Error('No logger')) });
  const { id } = queue.inject('{');
  const [{ code, message }] = await once(process, 'warning');
  assert.deepEqual([code, message], ['BROKER_ERROR', 'Error: No logger']);
  queue.redeliver(id);
  await queue.drained();
});

test('a wrong call is named', async (t) => {
  const { queue, consumer } = setUp(t);
  assert.throws(() => queue.duplicate('m9'), /no message with the id m9/);
  assert.throws(() => queue.inject('{}', { delay: 5 }), /inject has no option 'delay'/);
  assert.throws(() => memoryTransport({ maxSize: 5 }), /no option 'maxSize'/);
  await assert.rejects(memoryWorker({}, { consumer }), /needs a memoryTransport/);
});

test('under fake timers, a delay ends on the millisecond, however long it is', (t) => {
  t.mock.timers.enable({ apis: ['setTimeout', 'Date'] });
  for (const delayMs of [120_000, 2 ** 31 + 60_000]) {
    const queue = memoryTransport();
    const message = queue.inject('{}', { delayMs });
    const states = [delayMs - 60_001, 60_000, 1].map((ms) => {
      t.mock.timers.tick(ms);
      return message.state;
    });
    assert.deepEqual(states, ['delayed', 'delayed', 'ready']);
  }
});
