import assert from 'node:assert/strict';
import { SnoozeError, TerminalError } from '../errors.js';
import { assertHas, assertSame, mistaken } from './assertions.js';
import { DAY_MS, digest, REVIEW, spy, throwing } from './handlers.js';
import type { DefineTest } from './setup.js';
import { leaveTraces } from './traces.js';

export function pruning(test: DefineTest): void {
  test('pruning removes all that is past retention, in batches, and nothing newer', async (setup) => {
    await leaveTraces(setup, 'cus_old');
    await setup.consumer().process('{"not JSON, about cus_old');
    assertSame(await setup.store.prune(), { jobs: 0, deadLetters: 0, payloads: 0 });
    await setup.age(31 * DAY_MS);
    await leaveTraces(setup, 'cus_new');
    const kept = await setup.store.subjectHistory('cus_new');

    const pruned = await setup.store.prune({ batchSize: 2, openDeadLettersMs: 30 * DAY_MS });
    assertSame(pruned, { jobs: 3, deadLetters: 7, payloads: 1 });
    assertSame(await setup.recordsHolding('cus_old'), []);
    assertSame(await setup.store.subjectHistory('cus_new'), kept);
    await setup.age(31 * DAY_MS);
    await setup.store.prune({ batchSize: 1, openDeadLettersMs: 30 * DAY_MS });
    assertSame(await setup.recordsHolding(''), []);
    assertHas(await setup.consumer().process(digest('sent', { customer_id: 'cus_old' })), {
      status: 'completed',
    });
  });

  test('by default an open letter and its job are never pruned, so a mail goes once', async ({
    consumer,
    store,
    age,
  }) => {
    const send = spy(throwing(new Error()));
    const worker = consumer((_, ctx) => ctx.once('send', send, REVIEW));
    const outcome = await worker.process(digest());
    await age(400 * DAY_MS);
    assertSame(await store.prune({ jobsMs: 0, deadLettersMs: 0 }), {
      jobs: 0,
      deadLetters: 0,
      payloads: 0,
    });
    assertSame([await worker.process(digest()), send.calls.length], [outcome, 1]);
  });

  test('a job whose open letter was pruned runs again, and a discarded one does not', async ({
    consumer,
    store,
    age,
  }) => {
    let mails = 0;
    const failing = consumer(async (_, ctx) => {
      await ctx.once('send', () => ++mails, { ifUncertain: 'review' });
      throw new TerminalError('GONE');
    });
    await failing.process(digest('open'));
    await store.deadLetters.discard({
      ids: [(await failing.process(digest('shut'))).deadLetterId],
    });
    await age(2 * DAY_MS);
    assertHas(await store.prune({ deadLettersMs: DAY_MS, openDeadLettersMs: DAY_MS }), {
      jobs: 0,
      deadLetters: 2,
    });

    const { deadLetterId } = await failing.process(digest('open'));
    assertHas(await failing.process(digest('shut')), { status: 'dead-lettered' });
    assertSame(
      (await store.deadLetters.list()).map(({ id }) => id),
      [deadLetterId],
    );
    assert.equal(mails, 2);
  });

  test('an erased job is kept until it would have been due, so its message stays a duplicate', async ({
    consumer,
    store,
    age,
  }) => {
    const snoozing = consumer(throwing(new SnoozeError({ delayMs: 20 * DAY_MS })));
    await snoozing.process(digest());
    await store.erase('c1');
    await age(20 * DAY_MS);
    await store.prune({ jobsMs: 10 * DAY_MS });
    assertHas(await consumer().process(digest()), { status: 'duplicate' });
  });

  test('a job outlives its retention while it can be redriven, or is not yet due', async ({
    consumer,
    store,
    age,
  }) => {
    await consumer(throwing(new TerminalError('GONE'))).process(digest());
    const slow = { retry: { baseMs: 20 * DAY_MS, maxMs: 20 * DAY_MS, maxAgeMs: 99 * DAY_MS } };
    await consumer(throwing(new Error()), slow).process(digest('j2'));
    await age(2 * DAY_MS);
    assertHas(await store.prune({ jobsMs: DAY_MS }), { jobs: 0 });
    await store.deadLetters.discard({ ids: ['1'] });
    assertHas(await store.prune({ jobsMs: DAY_MS }), { jobs: 1, deadLetters: 0 });
    await assert.rejects(store.prune(mistaken({ days: 7 })), /no option 'days'/);
    await assert.rejects(store.prune(mistaken(7)), /retention must be an object/);
  });
}
