import assert from 'node:assert/strict';
import type { JobContext } from '../consumer/context.js';
import { RateLimitedError, RetryableError, StoreError, TerminalError } from '../errors.js';
import { assertHas, assertSame } from './assertions.js';
import { DAY_MS, digest, spy, throwing } from './handlers.js';
import type { DefineTest, DigestHandler } from './setup.js';

export function failures(test: DefineTest): void {
  test('a terminal error is a dead letter at once, and redelivery finds it', async ({
    consumer,
    store,
  }) => {
    const handler = spy(throwing(new TerminalError('TEMPLATE_GONE', { message: 'no t_9' })));
    const body = digest('j1', { t: '"'.repeat(100_000) });
    const outcome = await consumer(handler).process(body);
    assertHas(outcome, { status: 'dead-lettered', reason: 'TEMPLATE_GONE' });
    assertSame(await consumer(handler).process(body), outcome);
    assert.equal(handler.calls.length, 1);
    const letter = await store.deadLetters.show(outcome.deadLetterId, { body: true });
    assertHas(letter, { body: Buffer.from(body), errorMessage: 'no t_9' });
  });

  test('other failures back off within a doubling, capped range, and then run out', async ({
    consumer,
    makeDue,
  }) => {
    const attempts: number[] = [];
    const handler: DigestHandler = (_, ctx) => {
      attempts.push(ctx.attempt);
      throw new RetryableError('busy');
    };
    const worker = consumer(handler, {
      retry: { maxAttempts: 5, baseMs: 100_000, maxMs: 500_000 },
    });
    for (const ceiling of [100_000, 200_000, 400_000, 500_000]) {
      const { status, delayMs } = await worker.process(digest());
      assert.equal(status, 'retry');
      assert.ok(delayMs >= ceiling / 2 && delayMs <= ceiling, `${delayMs} under ${ceiling}`);
      const early = await worker.process(digest());
      assertHas(early, { status: 'deferred', reason: 'NOT_DUE' });
      assert.ok(early.delayMs > 0 && early.delayMs <= delayMs);
      await makeDue();
    }
    assertHas(await worker.process(digest()), { reason: 'RETRIES_EXHAUSTED' });
    assertSame(attempts, [1, 2, 3, 4, 5]);
  });

  test('jobs that fail together come back apart', async ({ consumer }) => {
    const worker = consumer(throwing(new Error()));
    const jobs = Array.from({ length: 20 }, (_, i) => worker.process(digest(`j${i}`)));
    assert.ok(new Set((await Promise.all(jobs)).map(({ delayMs }) => delayMs)).size > 10);
  });

  test('a job that has failed for maxAgeMs is dead-lettered, though it has attempts left', async ({
    consumer,
    age,
  }) => {
    const worker = consumer(throwing(new Error()));
    assertHas(await worker.process(digest()), { status: 'retry' });
    await age(DAY_MS);
    assertHas(await worker.process(digest()), { reason: 'RETRIES_EXHAUSTED' });
  });

  test('whatever is thrown is recorded, retried, and in the end dead-lettered', async ({
    consumer,
    history,
  }) => {
    const circular = new Error('circular');
    Object.assign(circular, { self: circular, cause: circular });
    const { proxy, revoke } = Proxy.revocable({}, {});
    revoke();
    const hostile = Object.defineProperty(new Error(), 'message', { get: assert.fail });
    const odd = Object.assign(new Error('\ud83d'), { name: 'a\0b', code: 'x'.repeat(1e6) });
    const values = [undefined, null, 7n, Symbol('s'), Object.create(null), 'x'.repeat(1e6)];
    const thrown = [new Error('a\0b'), circular, proxy, hostile, odd, ...values];
    for (const [i, error] of thrown.entries()) {
      const worker = consumer(throwing(error), { retry: { maxAttempts: 2, baseMs: 0 } });
      assertSame(await worker.process(digest(`j${i}`)), { status: 'retry', delayMs: 0 });
      assertHas(await worker.process(digest(`j${i}`)), { reason: 'RETRIES_EXHAUSTED' });
      const events = (await history(`j${i}`)).events.map(({ event }) => event);
      assertSame(events, ['claimed', 'retry', 'claimed', 'dead-lettered']);
    }
  });

  test('a hung handler is aborted and retried, and its late result is dropped', async ({
    consumer,
    makeDue,
    audit,
    clock,
    gate,
  }) => {
    const hung = gate<JobContext>();
    const outcome = consumer((_, ctx) => hung.pass(ctx), { timeoutMs: 20 }).process(digest());
    await hung.reached;
    await clock.advance(20);
    assertHas(await outcome, { status: 'retry' });
    assert.equal((await hung.reached).signal.reason.name, 'TimeoutError');
    assertSame(audit.at(-1)?.error, { name: 'TimeoutError' });
    hung.open('late');
    await makeDue();
    assertSame(await consumer().process(digest()), { status: 'completed', result: 'done' });
  });

  test('a rate limit spends no attempt, and pauses the other work of this consumer', async ({
    consumer,
    history,
    makeDue,
  }) => {
    const handler = spy(throwing(new RateLimitedError({ retryAfter: '600' })));
    const worker = consumer(handler, { retry: { maxAttempts: 1 } });
    const limited = { status: 'deferred', reason: 'RATE_LIMITED' };
    assertSame(await worker.process(digest()), { ...limited, delayMs: 600_000 });
    assertHas(await worker.process(digest('j2')), limited);
    assertHas(await worker.process('{'), { status: 'dead-lettered' });
    assertSame([worker.isReady, handler.calls.length], [false, 1]);
    const stop = new AbortController();
    const waiting = worker.ready(stop);
    stop.abort();
    await assert.rejects(waiting, { name: 'AbortError' });
    assertHas(await history(), { state: 'waiting', attempts: 0 });
    assertHas(await consumer().process(digest()), { reason: 'NOT_DUE' });
    await makeDue();
    assertHas(await consumer((_, ctx) => ctx.attempt).process(digest()), { result: 1 });
  });

  test('the pause ends, and Retry-After: 0 is no busy loop', async ({ consumer, clock }) => {
    const limit = new RateLimitedError({ retryAfter: 0 });
    const handler: DigestHandler = (job) => job.job_id === 'j1' && Promise.reject(limit);
    const worker = consumer(handler, { retry: { baseMs: 80 } });
    assertHas(await worker.process(digest()), { delayMs: 80 });
    await clock.run(worker.ready());
    assertHas(await worker.process(digest('j2')), { status: 'completed' });
  });

  test('maxAgeMs bounds a rate limit', async ({ consumer, age }) => {
    const limited = (retryAfter: string | number) =>
      consumer(throwing(new RateLimitedError({ retryAfter })));
    assertHas(await limited('9'.repeat(400)).process(digest('j2')), {
      reason: 'RETRIES_EXHAUSTED',
    });
    assertHas(await limited(3600).process(digest()), { reason: 'RATE_LIMITED' });
    await age(DAY_MS - 60_000);
    assertHas(await limited(3600).process(digest()), { reason: 'RETRIES_EXHAUSTED' });
  });

  const refunded = { RATE_LIMITED: new RateLimitedError(), STORE_UNAVAILABLE: new StoreError('x') };
  for (const [reason, error] of Object.entries(refunded)) {
    test(`a job that is ${reason} again and again backs off, and spends no attempt`, async ({
      consumer,
      makeDue,
      history,
      until,
      hearWarnings,
    }) => {
      hearWarnings();
      for (const ceiling of [5_000, 10_000, 20_000, 40_000]) {
        const outcome = await consumer(throwing(error)).process(digest());
        assertHas(outcome, { status: 'deferred', reason });
        assert.ok(
          outcome.delayMs > ceiling / 2 && outcome.delayMs <= ceiling,
          `${outcome.delayMs}`,
        );
        await until(async () => (await history()).state === 'waiting');
        await makeDue();
      }
      assertHas(await history(), { attempts: 0 });
    });
  }
}
