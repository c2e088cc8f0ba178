// How many messages an adapter takes, and when it takes none.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../support/until.mjs';
import { COMPLETED, deferred, gate, scriptedConsumer } from './scripted-consumer.mjs';
import { CLOCK_SLACK_MS, numbered } from './setup.mjs';

export function pace(setup) {
  it('runs as many at once as its concurrency, and no more', async (t) => {
    const { send, start, assertSettled } = await setup(t);
    const { open, opened } = gate();
    const consumer = scriptedConsumer(() => opened);
    await send(...numbered(12));
    await start(consumer, { concurrency: 4 });
    await until(() => consumer.calls.length >= 4);
    await sleep(300);
    open(COMPLETED);
    await until(() => consumer.calls.length === 12);
    assert.equal(consumer.mostAtOnce, 4);
    await assertSettled();
  });

  it('keeps to its rate limit', async (t) => {
    const { send, start, assertSettled } = await setup(t);
    const consumer = scriptedConsumer();
    await send(...numbered(9));
    const startedAt = Date.now();
    await start(consumer, { concurrency: 9, rateLimit: { max: 2, perMs: 500 } });
    await until(() => consumer.calls.length === 9);
    for (const [index, { at }] of consumer.calls.entries()) {
      assert.ok(at - startedAt >= Math.floor(index / 2) * 500 - CLOCK_SLACK_MS, `start ${index}`);
    }
    await assertSettled();
  });

  it('takes nothing until the consumer is ready', async (t) => {
    const { send, start, assertSettled } = await setup(t);
    const consumer = scriptedConsumer(undefined, { isReady: false });
    await send('{}');
    await start(consumer);
    await sleep(1000);
    assert.equal(consumer.calls.length, 0);
    consumer.becomeReady();
    await until(() => consumer.calls.length === 1);
    await assertSettled();
  });

  it('stops taking messages at each outage, and leaves them to other workers', async (t) => {
    const { send, start, assertSettled } = await setup(t);
    const ailing = scriptedConsumer(() => {
      ailing.isReady = false;
      return deferred(1);
    });
    await send(...numbered(5));
    const worker = await start(ailing);
    for (const outages of [1, 2]) {
      ailing.becomeReady();
      await until(() => ailing.calls.length >= outages);
      await sleep(1500);
      assert.equal(ailing.calls.length, outages);
    }
    // A partition stays with its worker.
    if (setup.driver.hasPartitions) await worker.stop();
    const healthy = scriptedConsumer();
    await start(healthy);
    if (setup.driver.keepsItsRetries) {
      await until(() => healthy.calls.length >= 3);
      await worker.stop();
    }
    await until(() => healthy.calls.length === 5);
    await assertSettled();
  });

  it('takes messages again after an outage that ends under a running handler', async (t) => {
    const { send, start, assertSettled } = await setup(t);
    const { open, opened } = gate();
    const consumer = scriptedConsumer(({ text, count }) => {
      if (text === '"slow"') return opened;
      if (count > 1) return COMPLETED;
      consumer.isReady = false;
      return deferred(1000);
    });
    await send('"slow"', '"unlucky"');
    await start(consumer, { concurrency: 2 });
    await until(() => consumer.calls.length === 2);
    await sleep(200);
    consumer.becomeReady();
    await sleep(200);
    open(COMPLETED);
    await until(() => consumer.calls.length === 3);
    await assertSettled();
  });

  it('names a bad option', async (t) => {
    const { start } = await setup(t);
    const refuses = (consumer, options, message) =>
      assert.rejects(start(consumer, options), { name: 'TypeError', message });
    await refuses(undefined, {}, /`consumer`/);
    await refuses(scriptedConsumer(), { concurrency: 0 }, /^concurrency/);
    await refuses(scriptedConsumer(), { concurrency: '4' }, /^concurrency/);
    await refuses(scriptedConsumer(), { rateLimit: { max: 5, duration: 9 } }, /^rateLimit.perMs/);
    await refuses(scriptedConsumer(), { onError: console }, /^onError/);
    await refuses(scriptedConsumer(), { limiter: { max: 5 } }, /no option 'limiter'/);
  });
}
