// A provider fails, or asks for a pause. All of it runs on a virtual clock.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { RateLimitedError, TerminalError } from 'queue-contract/consumer';
import { memoryWorker } from 'queue-contract/testing';
import { MemoryQueue } from '../../pkg/esm/internals.js';
import { assertHas, digest, gate, inMemory, REVIEW, throwing } from '../store/setup.mjs';

const HOUR_MS = 3_600_000;
const failing = throwing(new Error());

async function deliver(worker, count, prefix = 'j') {
  for (let i = 0; i < count; i++) await worker.process(digest(`${prefix}${i}`));
}

async function timeUntilReady(worker, clock) {
  const startedAt = clock.monotonic();
  await clock.run(worker.ready());
  return clock.monotonic() - startedAt;
}

inMemory((open) => {
  /** 500 jobs meet a provider that is down for an hour. Returns how many then wait for a person. */
  async function outage({ once, ...options }) {
    const { consumer, store, clock } = await open();
    const mails = [];
    async function send({ job_id }) {
      await new Promise((resolve) => clock.setTimer(200, resolve));
      if (clock.monotonic() < HOUR_MS) throw Object.assign(new Error(), { code: 'ECONNREFUSED' });
      mails.push(job_id);
    }
    const handler = (job, ctx) => ctx.once('send', () => send(job), { ...REVIEW, ...once });
    const queue = new MemoryQueue({}, clock);
    for (let i = 0; i < 500; i++) queue.inject(digest(`j${i}`));
    const worker = await memoryWorker(queue, {
      consumer: consumer(handler, options),
      concurrency: 8,
      clock,
    });
    await clock.advance(HOUR_MS + 20 * 60_000);
    await clock.run(worker.stop());
    const [{ openDeadLetters }] = await store.status();
    assert.deepEqual([mails.length, new Set(mails).size], Array(2).fill(500 - openDeadLetters));
    return openDeadLetters;
  }

  test("an hour's outage spares four jobs in five, and with notPerformed all", async (t) => {
    const forReview = await outage({});
    t.diagnostic(`${forReview} of 500 need a review`);
    assert.ok(forReview >= 10 && forReview <= 100, `${forReview}`);
    const notPerformed = (error) => error.code === 'ECONNREFUSED';
    assert.equal(await outage({ once: { notPerformed } }), 0);
    assert.equal(await outage({ breaker: false }), 500);
  });

  test('ten different jobs in a row open it, and process itself goes on', async () => {
    const { consumer, makeDue } = await open();
    const worker = consumer((job) => job.job_id === 'fine' || failing());
    await deliver(worker, 9, 'a');
    await worker.process(digest('fine'));
    for (let round = 0; round < 2; round++) await makeDue().then(() => deliver(worker, 9));
    assert.equal(worker.isReady, true);
    await worker.process(digest('tenth'));
    assert.equal(worker.isReady, false);
    assertHas(await worker.process(digest('more')), { status: 'retry' });
    const outcome = await worker.process(digest('later'), { deferIfPaused: true });
    assert.deepEqual(outcome, { status: 'deferred', reason: 'PAUSED', delayMs: 5_000 });
  });

  test('exhausted retries count, and refusals and terminal errors do not', async () => {
    const { consumer } = await open();
    const terminal = consumer(throwing(new TerminalError('GONE')));
    await deliver(terminal, 20);
    for (let i = 0; i < 20; i++) await terminal.process(`{${i}`);
    const exhausted = consumer(failing, { retry: { maxAttempts: 1 } });
    await deliver(exhausted, 10, 'k');
    assert.deepEqual([terminal.isReady, exhausted.isReady], [true, false]);
  });

  test('the pause doubles from baseMs to maxMs or a minute, and a success ends it', async () => {
    const { consumer, clock } = await open();
    const cases = [
      [{}, [5_000, 10_000, 20_000, 40_000, 60_000, 60_000]],
      [{ baseMs: 100, maxMs: 300 }, [100, 200, 300, 300]],
    ];
    for (const [retry, expected] of cases) {
      const worker = consumer((job) => job.job_id === 'fine' || failing(), {
        retry,
        name: `${expected}`,
      });
      await deliver(worker, 10);
      for (const [i, ms] of expected.entries()) {
        assert.equal(await timeUntilReady(worker, clock), ms);
        await worker.process(digest(`probe ${i}`));
      }
      await worker.process(digest('fine'));
      await deliver(worker, 9, 'k');
      assert.equal(worker.isReady, true);
    }
  });

  test('one job probes, and one that says nothing makes way for the next', async () => {
    const { consumer, clock } = await open();
    const slow = gate();
    const worker = consumer((job) => (job.job_id === 'slow' ? slow.pass() : failing()));
    await consumer().process(digest('done'));
    await deliver(worker, 10);
    let released = 0;
    for (let lane = 0; lane < 8; lane++) worker.ready().then(() => released++);
    await clock.advance(5_500);
    assert.equal(released, 1);
    assertHas(await worker.process(digest('done')), { status: 'duplicate' });
    assert.equal(worker.isReady, true);
    const probe = worker.process(digest('slow'));
    assert.equal(worker.isReady, false);
    slow.open();
    await probe;
    await clock.advance(50);
    assert.equal(released, 8);
  });

  test('a Retry-After of 23 hours holds that job, and the others for a minute', async () => {
    const { consumer, clock } = await open();
    const limit = new RateLimitedError({ retryAfter: 23 * 3600 });
    const worker = consumer((job) => job.job_id === 'j1' && Promise.reject(limit));
    assertHas(await worker.process(digest()), { reason: 'RATE_LIMITED', delayMs: 23 * HOUR_MS });
    assertHas(await worker.process(digest('j2')), { reason: 'RATE_LIMITED', delayMs: 60_000 });
    assert.equal(await timeUntilReady(worker, clock), 60_000);
    assertHas(await worker.process(digest('j2')), { status: 'completed' });
    assertHas(await worker.process(digest()), { reason: 'NOT_DUE' });
  });
});
