// How an adapter stops, and what it does when its connection is lost or goes silent.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { weeklyDigest } from 'queue-contract';
import { createProducer } from 'queue-contract/producer';
import { digest } from '../producer/commands.mjs';
import { until } from '../support/until.mjs';
import { COMPLETED, gate, retry, scriptedConsumer } from './scripted-consumer.mjs';
import { fastClock, numbered } from './setup.mjs';

export function lifecycle(setup) {
  it('finishes what has started when it is stopped, and leaves the rest', async (t) => {
    const { send, start, broker, queue, errors } = await setup(t);
    const { open, opened } = gate();
    const consumer = scriptedConsumer(() => opened);
    await send(...numbered(5));
    const worker = await start(consumer, { concurrency: 2 });
    await until(() => consumer.calls.length === 2);

    const stopped = worker.stop().then(() => 'stopped');
    assert.equal(await Promise.race([stopped, sleep(500, 'waiting')]), 'waiting');
    open(COMPLETED);
    await Promise.all([stopped, worker.stop()]);
    assert.equal(consumer.calls.length, 2);
    await until(async () => (await broker.backlog(queue)) === 3);
    assert.deepEqual(errors, []);
  });

  it('gives back what waits for the rate limit when it is stopped', async (t) => {
    const { send, start, assertSettled } = await setup(t, { redeliverAfterMs: 600_000 });
    // A free slot would open a poll, which could take a message that is given back.
    const { open, opened } = gate();
    const slow = scriptedConsumer(() => opened);
    await send(...numbered(3));
    const worker = await start(slow, { concurrency: 3, rateLimit: { max: 1, perMs: 300_000 } });
    await until(() => slow.calls.length === 1);
    const stopped = worker.stop();
    open(COMPLETED);
    await stopped;
    const next = scriptedConsumer();
    await start(next);
    await until(() => next.calls.length === 2);
    assert.deepEqual([...slow.texts(), ...next.texts()].sort(), numbered(3));
    await assertSettled();
  });

  it('stops while the consumer is not ready', async (t) => {
    const { start, assertSettled } = await setup(t);
    await start(scriptedConsumer(undefined, { isReady: false }));
    await assertSettled();
  });
}

export function lostConnections(setup) {
  it('survives a connection that is lost under a running handler', async (t) => {
    const { send, start, proxy, errors } = await setup(t, {
      withProxy: true,
      redeliverAfterMs: 2000,
    });
    const { open, opened } = gate();
    const consumer = scriptedConsumer(({ text, count }) =>
      text === '"before"' && count === 1 ? opened : COMPLETED,
    );
    await start(consumer);
    await send('"before"');
    await until(() => consumer.calls.length === 1);

    proxy.cut();
    open(retry(1));
    await until(() => errors.length > 0);
    await proxy.restore();
    await until(() =>
      send('"after"').then(
        () => true,
        () => false,
      ),
    );
    await until(() => consumer.calls.some(({ text }) => text === '"after"'));
    await until(() => consumer.calls.some(({ text, count }) => text === '"before"' && count > 1));
    assert.equal(consumer.mostAtOnce, 1);
  });

  for (const [state, texts] of [
    ['idle', []],
    ['busy', ['{}']],
  ]) {
    it(`stops while the broker is down and the worker is ${state}`, {
      timeout: 120_000,
    }, async (t) => {
      const { send, start, proxy, errors } = await setup(t, {
        withProxy: true,
        redeliverAfterMs: 2000,
      });
      const { open, opened } = gate();
      const consumer = scriptedConsumer(() => opened);
      const worker = await start(consumer);
      await send(...texts);
      await until(() => consumer.calls.length === texts.length);
      proxy.cut();
      await until(() => errors.length > 0);
      open(retry(1));
      await worker.stop();
    });
  }

  it('carries on when onError throws', async (t) => {
    const { send, start, proxy, queue, warnings } = await setup(t, {
      withProxy: true,
      redeliverAfterMs: 2000,
    });
    const consumer = scriptedConsumer();
    await start(consumer, { onError: () => assert.fail(`No logger for ${queue}`) });
    proxy.cut();
    await until(async () => (await warnings()).length > 0);
    await proxy.restore();
    await until(() =>
      send('{}').then(
        () => true,
        () => false,
      ),
    );
    await until(() => consumer.calls.length > 0);
  });
}

export function silence(setup) {
  it('reports a connection that has gone silent, and recovers by itself', async (t) => {
    const { start, proxy, queue, errors } = await setup(t, {
      withProxy: true,
      redeliverAfterMs: 2000,
    });
    const { broker: direct } = await setup(t);
    const { open, opened } = gate();
    const consumer = scriptedConsumer(({ text, count }) =>
      text === '"before"' && count === 1 ? opened : COMPLETED,
    );
    await start(consumer, { concurrency: 2, clock: fastClock });
    await direct.sendRaw(queue, ['"before"']);
    await until(() => consumer.calls.length === 1);

    proxy.silence();
    open(retry(1));
    // The second report comes after an attempt to connect has met the silence too.
    const reports = () => errors.filter(({ message }) => /has not answered/.test(message));
    await until(() => reports().length >= 2, 60_000);
    await proxy.restore();
    await direct.sendRaw(queue, ['"after"']);
    await until(() => consumer.texts().includes('"after"'));
    await until(() => consumer.calls.some(({ text, count }) => text === '"before"' && count > 1));
  });

  it('publishes over a new connection when the old one has gone silent', async (t) => {
    const { broker, proxy, queue } = await setup(t, { withProxy: true });
    const producer = createProducer({
      contract: weeklyDigest,
      transport: broker.transport(queue, { brokerTimeoutMs: 1500 }),
      retry: { maxAttempts: 10, maxMs: 500 },
    });
    await producer.publish(digest(1));
    proxy.silence();
    await proxy.restore();
    await producer.publish(digest(2));
    await until(async () => (await broker.backlog(queue)) >= 2);
  });

  it('stops while the broker is silent', { timeout: 120_000 }, async (t) => {
    const { send, start, proxy } = await setup(t, { withProxy: true });
    const { open, opened } = gate();
    const consumer = scriptedConsumer(() => opened);
    const worker = await start(consumer, { clock: fastClock });
    await send('{}');
    await until(() => consumer.calls.length === 1);
    proxy.silence();
    open(retry(1));
    await worker.stop();
    proxy.cut();
  });

  it("keeps to a stop's timeout while the broker is silent", { timeout: 60_000 }, async (t) => {
    const { send, start, proxy } = await setup(t, { withProxy: true });
    const { open, opened } = gate();
    const consumer = scriptedConsumer(() => opened);
    const worker = await start(consumer, { brokerTimeoutMs: 600_000 });
    await send('{}');
    await until(() => consumer.calls.length === 1);
    proxy.silence();
    open(retry(1));
    await worker.stop({ timeoutMs: 0 });
    proxy.cut();
  });
}
