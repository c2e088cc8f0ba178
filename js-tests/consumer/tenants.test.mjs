// One tenant's trouble, or one type's, must not hold the others back. All of it runs on a virtual
// clock.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineContract } from 'queue-contract';
import { createRouter, RateLimitedError, TerminalError } from 'queue-contract/consumer';
import { memoryStore, memoryWorker } from 'queue-contract/testing';
import { createConsumerOn, MemoryQueue, stateOf } from '../../pkg/esm/internals.js';
import { assertHas, openMemory, virtualClock } from '../store/setup.mjs';

const contract = defineContract({ name: 'job', schema: { type: 'object' } });
const consumerOf = (handler, options, clock = virtualClock()) =>
  createConsumerOn(clock, { name: 'jobs', contract, store: memoryStore(), handler, ...options });
const BY_TENANT = { tenant: (job) => job.tenant };
const HUNDRED_A_SECOND = { max: 100, perMs: 1_000 };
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
  for (const [rateLimit, lastDelayMs] of [
    [undefined, 21_000],
    [HUNDRED_A_SECOND, 100_000],
  ]) {
    const consumer = consumerOf(handler, { tenant: () => 'busy' });
    const delays = [];
    for (let n = 0; n < 1002; n++)
      delays.push((await consumer.process('{}', { messageId: `${n}`, rateLimit })).delayMs);
    assert.deepEqual([delays[1], delays[1001]], [1000, lastDelayMs]);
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

/** Runs a worker on one job for each entry of `tenants`, and counts the deliveries. */
async function work(tenants, forMs, handler, rateLimit) {
  const { clock, store } = openMemory();
  const queue = new MemoryQueue({}, clock);
  for (const tenant of tenants) queue.inject(JSON.stringify({ tenant }));
  let deliveries = 0;
  function tenant(job) {
    deliveries++;
    return job.tenant;
  }
  const consumer = consumerOf((job) => handler(job, clock.monotonic()), { tenant, store }, clock);
  const worker = await memoryWorker(queue, { consumer, clock, rateLimit });
  await clock.advance(forMs);
  await clock.run(worker.stop());
  return deliveries;
}

const inTurns = (jobs, tenants) => Array.from({ length: jobs }, (_, n) => n % tenants);

for (const [count, withinMs] of [
  [12, 20_000],
  [25, 90_000],
]) {
  test(`the backlog of ${count} broken tenants does not keep a healthy one waiting`, async () => {
    let ranAt;
    await work([...inTurns(30 * count, count), 'healthy'], withinMs, ({ tenant }, now) => {
      if (tenant !== 'healthy') throw new Error('revoked');
      ranAt = now;
    });
    assert.ok(ranAt < withinMs);
  });
}

for (const [tenants, mostFailed] of [
  [12, 30],
  [200, 60],
]) {
  test(`an outage of ${tenants} tenants costs few attempts and deliveries, and its end is noticed`, async () => {
    const count = { failed: 0, completed: 0 };
    const deliveries = await work(inTurns(400, tenants), 700_000, (_, now) => {
      if (now > 600_000) return count.completed++;
      throw new Error(`down ${count.failed++}`);
    });
    assert.ok(count.failed <= mostFailed, `${count.failed}`);
    assert.ok(deliveries <= 4.5 * 400, `${deliveries}`);
    assert.equal(count.completed, 400);
  });
}

test('deliveries that say nothing do not use up a search, and each outage has its own', async () => {
  const clock = virtualClock();
  function handler({ tenant }) {
    if (tenant === 'healthy') return;
    throw tenant === 'odd' ? new TerminalError('ODD') : new Error('revoked');
  }
  const consumer = consumerOf(handler, BY_TENANT, clock);
  let sent = 0;
  const deliver = (tenant) =>
    consumer.process(JSON.stringify({ tenant }), { messageId: `${sent++}`, deferIfPaused: true });
  for (const _ of [1, 2]) {
    for (const tenant of inTurns(12, 10))
      await clock.run(consumer.ready()).then(() => deliver(tenant));
    assertHas(await deliver(0), { reason: 'PAUSED' });
    for (let n = 0; n < 20; n++) assertHas(await deliver('odd'), { status: 'dead-lettered' });
    assertHas(await deliver('healthy'), { status: 'completed' });
  }
});

test("paused tenants together use at most half of a worker's rate limit", async () => {
  for (const [rateLimit, lastDelayMs] of [
    [HUNDRED_A_SECOND, 19_000],
    [undefined, 1_000],
  ]) {
    const consumer = consumerOf(limited, BY_TENANT);
    let last;
    for (const [n, tenant] of inTurns(2_000, 1_000).entries()) {
      last = await consumer.process(JSON.stringify({ tenant }), {
        messageId: `${n}`,
        rateLimit,
      });
    }
    assert.equal(last.delayMs, lastDelayMs);
  }
});

test("a router slows a paused type's large backlog down, and not a small one", async () => {
  async function delaysOf(isRouted, rateLimit) {
    const store = memoryStore();
    const mail = consumerOf(limited, { store });
    const consumer = isRouted ? createRouter({ name: 'all', store, routes: { mail } }) : mail;
    const delays = [];
    for (let n = 0; n <= 1_000; n++) {
      const delivery = { type: 'mail', messageId: `${n}`, rateLimit };
      delays.push((await consumer.process('{}', delivery)).delayMs);
    }
    return [delays[40], delays[1_000]];
  }
  assert.deepEqual(await delaysOf(true), [1_000, 4_000]);
  assert.deepEqual(await delaysOf(true, HUNDRED_A_SECOND), [1_000, 19_000]);
  assert.deepEqual(await delaysOf(true, { max: 100, perMs: 86_400_000 }), [1_000, 900_000]);
  assert.deepEqual(await delaysOf(false), [1_000, 1_000]);
});

test("neither a search nor a tenant's short pause makes jobs wait for a quota's window", async () => {
  const outage = (now) => now < 60_000 && new Error('down');
  const shortPause = (now) => now === 0 && new RateLimitedError({ retryAfter: 1 });
  for (const [tenants, faultAt] of [
    [inTurns(800, 12), outage],
    [inTurns(50, 1), shortPause],
  ]) {
    let completed = 0;
    const handler = (_, now) => (faultAt(now) ? Promise.reject(faultAt(now)) : completed++);
    await work(tenants, 200_000, handler, { max: 1_000, perMs: 3_600_000 });
    assert.equal(completed, tenants.length);
  }
});
