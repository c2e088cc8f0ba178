import assert from 'node:assert/strict';
import { test } from 'node:test';
import { weeklyDigest } from 'queue-contract';
import { createConsumer, RetryableError } from 'queue-contract/consumer';
import { memoryStore, testContext } from 'queue-contract/testing';

const REVIEW = { ifUncertain: 'review' };

test('testContext runs each step once, under a key of its own, and shows the results', async (t) => {
  const ctx = testContext({ attempt: 2, steps: { charge: 'ch_1' } });
  const send = t.mock.fn((key) => key);
  const key = await ctx.once('send', send, REVIEW);
  assert.match(key, /^[0-9a-f]{64}$/);
  assert.equal(
    await testContext().once('link', () => new URL('https://example.com'), REVIEW),
    'https://example.com/',
  );
  assert.equal(await ctx.once('charge', assert.fail, REVIEW), 'ch_1');
  assert.deepEqual(ctx.steps, { charge: 'ch_1', send: key });
  assert.deepEqual([ctx.attempt, ctx.signal.aborted, ctx.delivery], [2, false, {}]);
  await assert.rejects(ctx.once('send', send, REVIEW), { reason: 'STEP_REPEATED' });
  assert.equal(send.mock.callCount(), 1);
});

test("testContext keeps a consumer's rules for steps and transactions", async () => {
  const ctx = testContext({ transaction: { query: async (text) => ({ rows: [text] }) } });
  const failing = (name, error) => ctx.once(name, () => Promise.reject(error), REVIEW);
  await assert.rejects(failing('sms', new RetryableError({ notPerformed: true })), RetryableError);
  assert.equal(await ctx.once('sms', () => 1, REVIEW), 1);
  await assert.rejects(ctx.once('push', assert.fail), /needs ifUncertain/);
  assert.deepEqual(await ctx.transaction((tx) => tx.query('select')), { rows: ['select'] });
  await assert.rejects(ctx.once('late', assert.fail, REVIEW), /last act/);
  await assert.rejects(testContext().transaction(assert.fail), /Give testContext a `transaction`/);
  assert.throws(() => testContext({ attempts: 2 }), /no option 'attempts'/);
});

test('testContext shows a failure that a handler has caught, and refuses what follows it', async () => {
  for (const [reason, fn] of [
    ['STEP_REPEATED', () => 1],
    ['OUTCOME_UNKNOWN', assert.fail],
  ]) {
    const ctx = testContext();
    for (let i = 0; i < 2; i++) await ctx.once('send', fn, REVIEW).catch(() => {});
    assert.equal(ctx.failure.reason, reason);
    await assert.rejects(ctx.once('other', assert.ok, REVIEW), { reason });
  }
  const transaction = { query() {} };
  const ctx = testContext({ transaction });
  await ctx.transaction((tx) => ctx.completeIn(tx, 1));
  assert.equal(ctx.failure, undefined);
  const closed = testContext({ transaction });
  await closed.transaction(() => {});
  await assert.rejects(closed.completeIn(transaction), /last act/);
});

test('a retry in memoryStore is due by its `now`', async () => {
  let time = new Date('2026-03-02T08:00Z');
  const store = memoryStore({ now: () => time });
  const handler = (_, ctx) => ctx.attempt === 2 || assert.fail();
  const consumer = createConsumer({ name: 'mailer', contract: weeklyDigest, store, handler });
  const command = { schema_version: 1, job_id: 'j', customer_id: 'c', digest_ref: 'r' };
  const { delayMs } = await consumer.processValue(command);
  assert.deepEqual(await consumer.processValue(command), {
    status: 'deferred',
    reason: 'NOT_DUE',
    delayMs,
  });
  time = new Date(time.getTime() + delayMs);
  assert.deepEqual(await consumer.processValue(command), { status: 'completed', result: true });
  assert.throws(() => memoryStore({ now: time }), /now must be a function/);
});

test('testContext refuses a transaction beside a running step, as a consumer does', async () => {
  for (const end of [(ctx) => ctx.transaction(() => {}), (ctx, tx) => ctx.completeIn(tx)]) {
    const transaction = { query() {} };
    const ctx = testContext({ transaction });
    const step = ctx.once('send', async () => {}, REVIEW);
    await assert.rejects(end(ctx, transaction), /still running/);
    await step;
    await end(ctx, transaction);
  }
});

test("testContext gives the steps of different messages different providers' keys", async () => {
  const keyOf = (messageId) => testContext({ delivery: { messageId } }).once('a', String, REVIEW);
  const [one, again, other] = await Promise.all(['1', '1', '2'].map(keyOf));
  assert.deepEqual([one === again, one === other], [true, false]);
});
