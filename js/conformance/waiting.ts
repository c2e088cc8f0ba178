import assert from 'node:assert/strict';
import { RetryableError, SnoozeError, TerminalError } from '../errors.js';
import type { Delivery } from '../transport/delivery.js';
import { assertHas, assertSame } from './assertions.js';
import { DAY_MS, digest, REVIEW, sendingBy, spy, throwing } from './handlers.js';
import type { DefineTest } from './setup.js';

/** A delivery from a broker whose handlers may edit their message, as BullMQ's may. */
const editable = (identity: string): Delivery => ({
  control: {
    identity,
    context: {},
    isAwaited: false,
    savedBody: undefined,
    postponedMs: () => undefined,
  },
});

export function waiting(test: DefineTest): void {
  test('a snooze spends neither an attempt nor any of maxAgeMs, and holds no other job back', async ({
    consumer,
    age,
  }) => {
    const attempts: number[] = [];
    const errors = [
      new SnoozeError({ delayMs: 3 * DAY_MS }),
      new RetryableError({ delayMs: 70_000 }),
    ];
    const worker = consumer(async ({ job_id }, ctx) => {
      if (job_id !== 'j1') return;
      attempts.push(ctx.attempt);
      const error = errors.shift();
      if (error instanceof SnoozeError) await ctx.once('send', throwing(error), REVIEW);
      if (error) throw error;
    });
    assertSame(await worker.process(digest()), {
      status: 'deferred',
      reason: 'SNOOZED',
      delayMs: 3 * DAY_MS,
    });
    assert.ok(worker.isReady);
    assertHas(await worker.process(digest('j2')), { status: 'completed' });
    assertHas(await worker.process(digest()), { reason: 'NOT_DUE' });
    await age(3 * DAY_MS);
    assertSame(await worker.process(digest()), { status: 'retry', delayMs: 70_000 });
    await age(70_000);
    assertHas(await worker.process(digest()), { status: 'completed' });
    assertSame(attempts, [1, 1, 2]);
  });

  test('the very message that was snoozed may come back early and edited, and a copy may not', async ({
    consumer,
  }) => {
    await consumer(throwing(new SnoozeError({ delayMs: DAY_MS }))).process(digest(), editable('1'));
    const edited = digest('j1', { step: 1 });
    assertHas(await consumer().process(digest(), editable('2')), { reason: 'NOT_DUE' });
    assertHas(await consumer().process(edited, editable('2')), { reason: 'KEY_CONFLICT' });
    assertHas(await consumer().process(edited, editable('1')), { status: 'completed' });
  });

  test('a copy is still a duplicate after the handler has edited its message', async (setup) => {
    await setup.consumer(throwing(new Error('no'))).process(digest(), editable('m1'));
    await setup.makeDue();
    const worker = setup.consumer();
    const edited = digest('j1', { digest_ref: 'step 2' });
    assertHas(await worker.process(edited, editable('m1')), { status: 'completed' });
    assertHas(await worker.process(digest(), editable('m2')), { status: 'duplicate' });
  });

  test('a redrive resumes from an edit of an earlier attempt', async (setup) => {
    await setup.consumer(throwing(new Error('no'))).process(digest(), editable('m1'));
    await setup.makeDue();
    const edited = digest('j1', { digest_ref: 'step 2' });
    await setup.consumer(throwing(new TerminalError('GONE'))).process(edited, editable('m1'));
    await setup.store.deadLetters.redrive({}, { to: sendingBy(() => {}) });
    assertHas(await setup.consumer().process(edited, editable('m2')), { status: 'completed' });
  });

  test('no attempt starts beside a handler that has timed out in the same process', async ({
    consumer,
    clock,
    gate,
    makeDue,
  }) => {
    const hang = gate();
    const handler = spy(() => hang.pass());
    const worker = consumer(handler, { timeoutMs: 1000, retry: { maxAttempts: 2 } });
    const leftRunning: Promise<void>[] = [];
    const first = worker.process(digest(), { onLeftRunning: (ended) => leftRunning.push(ended) });
    await hang.reached;
    await clock.advance(1000);
    assertHas(await first, { status: 'retry' });
    for (const _ of [1, 2]) {
      await makeDue();
      assertHas(await worker.process(digest()), { status: 'deferred', reason: 'IN_PROGRESS' });
    }
    assertSame([handler.calls.length, leftRunning.length], [1, 1]);
    hang.open();
    await leftRunning[0];
    await makeDue();
    assertHas(await worker.process(digest()), { status: 'completed' });
  });
}
