// One tenant's trouble, or one type's, must not hold the others back. All of it runs on a virtual
// clock.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineContract } from 'queue-contract';
import { createRouter, RateLimitedError } from 'queue-contract/consumer';
import { memoryStore, memoryWorker } from 'queue-contract/testing';
import { createConsumerOn, MemoryQueue, stateOf } from '../../pkg/esm/internals.js';
import { assertHas, openMemory, virtualClock } from '../store/setup.mjs';

const contract = defineContract({ name: 'job', schema: { type: 'object' } });
const consumerOf = (handler, options, clock = virtualClock()) =>
  createConsumerOn(clock, { name: 'jobs', contract, store: memoryStore(), handler, ...options });
const BY_TENANT = { tenant: (job) => job.tenant };
const limited = () => Promise.reject(new RateLimitedError({ retryAfter: 1 }));

for (const [trouble, error, reason, mostTried] of [
  ['rate-limited', new RateLimitedError({ retryAfter: 60 }), 'RATE_LIMITED', 1],
  ['failing', new Error('down'), 'PAUSED', 10],
]) {
  test(`of 1,000 tenants, one that is ${trouble} pauses none of the others`, async () => {
    let tried = 0;
    function handler({ tenant }) {
      if (tenant > 0) return;
      tried++;
      throw error;
    }
    const consumer = consumerOf(handler, { tenant: (job) => job.tenant });
    const deliver = (tenant, n) =>
      consumer.process(JSON.stringify({ tenant }), { messageId: `${tenant} ${n}` });
    let last;
    for (let tenant = 1; tenant < 1000; tenant++) {
      last = await deliver(0, tenant);
      assert.ok(consumer.isReady);
      assertHas(await deliver(tenant, 0), { status: 'completed' });
    }
    assert.deepEqual([last.reason, tried, stateOf(consumer).tenants.size], [reason, mostTried, 1]);
  });
}

test("a paused tenant's backlog comes back a job at a time, and not all at once", async () => {
  const handler = () => Promise.reject(new RateLimitedError({ retryAfter: 1 }));
  for (const [shortestGapMs, gapMs] of [
    [undefined, 20],
    [100, 100],
  ]) {
    const consumer = consumerOf(handler, { tenant: () => 'busy' });
    const delays = [];
    for (let n = 0; n < 1002; n++)
      delays.push((await consumer.process('{}', { messageId: `${n}`, shortestGapMs })).delayMs);
    assert.deepEqual([delays[1], delays[1001]], [1000, 1000 + 1000 * gapMs]);
  }
});

test('an outage that hits every tenant pauses the whole consumer', async () => {
  let tried = 0;
  const handler = () => Promise.reject(new Error(`down ${tried++}`));
  const consumer = consumerOf(handler, { tenant: (job) => job.tenant });
  for (let tenant = 0; tenant < 1000; tenant++) {
    const delivery = { messageId: `${tenant}`, deferIfPaused: true };
    await consumer.process(JSON.stringify({ tenant }), delivery);
  }
  assert.deepEqual([tried, consumer.isReady], [10, false]);
});

test('however many tenants are in trouble, only so many are remembered', async () => {
  const { tenants } = stateOf(consumerOf(() => {}, { tenant: () => '' }));
  for (let n = 0; n < 12_000; n++)
    await tenants.during(`${n}`, async (pause) => pause.rateLimit(60_000));
  assert.equal(tenants.size, 10_000);
});

/** Runs a worker for ten minutes on a queue of `jobsEach` jobs for each tenant, in that order. */
async function work(tenants, jobsEach, handler) {
  const { clock, store } = openMemory();
  const queue = new MemoryQueue({}, clock);
  for (let n = 0; n < jobsEach; n++) {
    for (const tenant of tenants.filter((it) => it !== 'healthy')) {
      queue.inject(JSON.stringify({ tenant }));
    }
  }
  if (tenants.includes('healthy')) queue.inject('{"tenant":"healthy"}');
  const consumer = consumerOf(
    (job) => handler(job, clock.monotonic()),
    { ...BY_TENANT, store },
    clock,
  );
  const worker = await memoryWorker(queue, { consumer, clock });
  await clock.advance(600_000);
  await clock.run(worker.stop());
}

const TWELVE = Array.from({ length: 12 }, (_, n) => `${n}`);

test('the backlog of twelve broken tenants does not keep a healthy one waiting', async () => {
  let ranAt;
  await work([...TWELVE, 'healthy'], 30, ({ tenant }, now) => {
    if (tenant !== 'healthy') throw new Error('revoked');
    ranAt = now;
  });
  assert.ok(ranAt < 60_000, `${ranAt}`);
});

test('an outage of all tenants uses up few attempts, and its end is noticed', async () => {
  const count = { failed: 0, completed: 0 };
  await work(TWELVE, 5, (_, now) => {
    if (now > 300_000) return count.completed++;
    throw new Error(`down ${count.failed++}`);
  });
  assert.ok(count.failed <= 25, `${count.failed}`);
  assert.equal(count.completed, 60);
});

test('tenants that were failing before do not add up to an outage', async () => {
  const consumer = consumerOf(({ tenant }) => tenant === 'healthy' || assert.fail(), BY_TENANT);
  let sent = 0;
  const deliver = (tenant) =>
    consumer.process(JSON.stringify({ tenant }), { messageId: `${sent++}` });
  for (const tenant of TWELVE) await deliver(tenant).then(() => deliver('healthy'));
  for (const tenant of TWELVE) await deliver(tenant);
  assert.equal(consumer.isReady, true);
});

test('paused tenants share one rate of return', async () => {
  const clock = virtualClock();
  const consumer = consumerOf(limited, BY_TENANT, clock);
  let sent = 0;
  const deliver = (tenant) =>
    consumer.process(JSON.stringify({ tenant }), { messageId: `${sent++}`, shortestGapMs: 100 });
  for (const tenant of TWELVE) await deliver(tenant);
  await clock.advance(500);
  const [first, second] = [await deliver('0'), await deliver('0')];
  assert.equal(second.delayMs - first.delayMs, 12 * 100);
});

test("a paused type's backlog comes back a job at a time, too", async () => {
  const store = memoryStore();
  const routes = { mail: consumerOf(limited, { store }) };
  const router = createRouter({ name: 'all', store, routes });
  const delays = [];
  for (let n = 0; n < 102; n++) {
    delays.push((await router.process('{}', { type: 'mail', messageId: `${n}` })).delayMs);
  }
  assert.deepEqual([delays[1], delays[101]], [1000, 1000 + 100 * 20]);
});
