import assert from 'node:assert/strict';
import type { JobContext } from '../consumer/context.js';
import { RateLimitedError, RetryableError, TerminalError } from '../errors.js';
import { defineContract } from '../index.js';
import { assertHas, assertSame, mistaken } from './assertions.js';
import { digest, REVIEW, sendingBy, spy, throwing, unreachable } from './handlers.js';
import { type DefineTest, type DigestHandler, intercepted, type Setup } from './setup.js';

const UNKNOWN = { status: 'dead-lettered', reason: 'OUTCOME_UNKNOWN' };
const FOR_AN_HOUR = { ifUncertain: { retryWithinMs: 3_600_000 } };

const sending =
  (send: (key: string) => unknown, options = REVIEW) =>
  (_: unknown, ctx: JobContext) =>
    ctx.once('send', send, options);

export function steps(test: DefineTest): void {
  test('the decision is committed before the call, and the result after it', async ({
    consumer,
    history,
  }) => {
    const stepState = async () => (await history()).steps[0].state;
    const handler: DigestHandler = async (_, ctx) => [
      await ctx.once('send', stepState, REVIEW),
      await stepState(),
    ];
    assertHas(await consumer(handler).process(digest()), { result: ['uncertain', 'done'] });
  });

  test('a later attempt gets the results of finished steps without calling them', async ({
    consumer,
    makeDue,
  }) => {
    const [send, charge] = [spy(() => ({ id: 'm1' })), spy()];
    const worker = consumer(async (_, ctx) => {
      const results = await Promise.all([
        ctx.once('send', send, REVIEW),
        ctx.once('charge', charge, REVIEW),
      ]);
      if (ctx.attempt === 1) throw new Error();
      return results.map((result) => result ?? 'none');
    });
    assertHas(await worker.process(digest()), { status: 'retry' });
    await makeDue();
    assertHas(await worker.process(digest()), { result: [{ id: 'm1' }, 'none'] });
    assertSame([send.calls.length, charge.calls.length], [1, 1]);
  });

  test('a name that is used twice is a dead letter, even if that is caught', async ({
    consumer,
    makeDue,
  }) => {
    const handlers: DigestHandler[] = [
      async (_, ctx) => {
        for (const to of ['ada', 'bob']) await ctx.once('send', () => to, REVIEW).catch(() => {});
      },
      (_, ctx) =>
        Promise.allSettled(['ada', 'bob'].map((to) => ctx.once('send', () => to, REVIEW))),
    ];
    for (const [i, handler] of handlers.entries()) {
      assertHas(await consumer(handler).process(digest(`j${i}`)), { reason: 'STEP_REPEATED' });
    }
    const failsOnce: DigestHandler = (_, ctx) =>
      ctx.once('send', spy(), REVIEW).then(throwing(new Error()));
    assertHas(await consumer(failsOnce).process(digest('replayed')), { status: 'retry' });
    await makeDue();
    assertHas(await consumer(handlers[0]).process(digest('replayed')), { reason: 'STEP_REPEATED' });
  });

  test('an effect that was started before ctx.once got it is not started again', async (setup) => {
    for (const [i, started] of [Promise.resolve('sent'), 'sent'].entries()) {
      const handler: DigestHandler = (_, ctx) => ctx.once('send', started as never, REVIEW);
      const outcome = await setup.consumer(handler).process(digest(`j${i}`));
      assertHas(outcome, { reason: 'UNRECORDED_EFFECT' });
    }
  });

  test('a step returns its recorded form, in the first attempt as in later ones', async ({
    consumer,
    makeDue,
  }) => {
    const kept = {
      at: new Date(5),
      big: 2n ** 70n,
      bytes: Buffer.of(1),
      tags: new Set([new Map([[1, '\ud800']])]),
    };
    const returned = { ...kept, url: new URL('https://example.com/a'), close() {}, self: {} };
    returned.self = returned;
    const seen: unknown[] = [];
    const worker = consumer(async (_, ctx) => {
      seen.push(await ctx.once('send', () => returned, REVIEW));
      throw new Error();
    });
    await worker.process(digest());
    await makeDue();
    await worker.process(digest());
    assertSame(seen, Array(2).fill({ ...kept, url: 'https://example.com/a' }));
  });

  test('a renamed contract finishes its dead letter under formerNames, with its steps', async ({
    consumer,
    store,
  }) => {
    const charge = spy();
    const named = (name: string, formerNames: string[] = []) => ({
      contract: defineContract({
        name,
        formerNames,
        schema: { type: 'object', required: ['job_id'] },
        idempotencyKey: ['job_id'],
      }),
    });
    const failing: DigestHandler = (job, ctx) =>
      sending(charge)(job, ctx).then(throwing(new TerminalError('GONE')));
    const { deadLetterId } = await consumer(failing, named('invoice')).process(digest());
    await store.deadLetters.redrive({ ids: [deadLetterId] }, { to: { send: async () => ({}) } });
    const conflict = await consumer(unreachable, named('bill')).process(digest());
    assert.match(
      (await store.deadLetters.show(conflict.deadLetterId))?.hint ?? '',
      /formerNames: \['invoice'\]/,
    );
    assertHas(await consumer(sending(charge), named('bill', ['invoice'])).process(digest()), {
      status: 'completed',
    });
    assert.equal(charge.calls.length, 1);
  });

  test("a step's key never changes, since providers remember it", async ({ consumer }) => {
    const outcome = await consumer(sending((key) => key)).process(digest());
    assert.equal(
      outcome.result,
      '9a7d9d73a4119595addc03582f40db03a5ec537e1e10568405ee37fe4f423e58',
    );
  });

  test('under review, a throw is never called again, even if the handler catches it', async ({
    consumer,
    store,
  }) => {
    const send = spy(throwing(Object.assign(new Error(), { code: 'ECONNRESET' })));
    const worker = consumer((job, ctx) => sending(send)(job, ctx).catch(() => 'ignored'));
    const outcome = await worker.process(digest());
    assertHas(outcome, UNKNOWN);
    assertHas(await worker.process(digest()), UNKNOWN);
    assert.equal(send.calls.length, 1);
    assertHas(await store.deadLetters.show(outcome.deadLetterId), {
      uncertainSteps: ['send'],
      error: { name: 'Error', code: 'ECONNRESET' },
    });
  });

  test('three errors say that nothing happened, and leave the step free', async ({
    consumer,
    history,
    makeDue,
  }) => {
    const cases = [
      [new RetryableError({ notPerformed: true }), 'retry'],
      [new RateLimitedError({ retryAfter: 5 }), 'deferred'],
      [new TerminalError('BAD_ADDRESS'), 'dead-lettered'],
    ] as const;
    for (const [error, status] of cases) {
      assertHas(await consumer(sending(throwing(error))).process(digest(status)), { status });
      assert.equal((await history(status)).steps[0].state, 'not-performed');
    }
    await makeDue();
    for (const job of ['retry', 'deferred']) {
      assertHas(await consumer(sending(() => 'sent')).process(digest(job)), { result: 'sent' });
    }
    assertHas(await consumer(sending(throwing(new RetryableError()))).process(digest()), UNKNOWN);
  });

  test('retryWithinMs calls again with the same key, and goes to review afterwards', async ({
    consumer,
    age,
  }) => {
    const send = spy<[key: string]>(throwing(new Error()));
    const worker = consumer(sending(send, FOR_AN_HOUR));
    for (let call = 0; call < 2; call++) {
      assertHas(await worker.process(digest()), { status: 'retry' });
      await age(31 * 60_000);
    }
    assertHas(await worker.process(digest()), UNKNOWN);
    const [first, ...later] = send.calls.map(([key]) => key);
    assertSame(later, [first]);
  });

  test('a refusal does not clear the doubt about an earlier call', async ({ consumer, age }) => {
    const failing = (error: Error) =>
      consumer(sending(throwing(error), FOR_AN_HOUR)).process(digest());
    await failing(new Error());
    await age(31 * 60_000);
    await failing(new RetryableError({ notPerformed: true }));
    await age(31 * 60_000);
    assertHas(await consumer(sending(() => 1, FOR_AN_HOUR)).process(digest()), UNKNOWN);
  });

  test('a result is recorded even when the lease is lost', async ({
    consumer,
    makeDue,
    store,
    gate,
  }) => {
    const [slow, again] = [gate(), spy()];
    const stale = consumer(sending(slow.pass)).process(digest());
    await slow.reached;
    await makeDue();
    const successor = consumer(sending(again));
    assertHas(await successor.process(digest()), UNKNOWN);
    slow.open('m1');
    assertHas(await stale, { reason: 'LEASE_LOST' });
    await store.deadLetters.redrive({}, { to: sendingBy(() => {}) });
    assertSame(await successor.process(digest()), { status: 'completed', result: 'm1' });
    assert.equal(again.calls.length, 0);
  });

  test('a result is recorded even after the timeout, and no further step starts', async ({
    consumer,
    makeDue,
    history,
    clock,
    gate,
    until,
  }) => {
    const [slow, again] = [gate(), spy()];
    let afterwards: Promise<unknown> = Promise.resolve();
    const handler: DigestHandler = (_, ctx) => {
      afterwards = ctx.once('send', slow.pass, REVIEW).then(() => ctx.once('next', again, REVIEW));
      return afterwards;
    };
    const outcome = consumer(handler, { timeoutMs: 1_000 }).process(digest());
    await slow.reached;
    await clock.advance(1_000);
    assertHas(await outcome, { status: 'retry' });
    slow.open('m1');
    await assert.rejects(afterwards, { name: 'TimeoutError' });
    await until(async () => (await history()).steps[0].state === 'done');
    await makeDue();
    assertHas(await consumer(sending(again)).process(digest()), { result: 'm1' });
    assert.equal(again.calls.length, 0);
  });

  test('an attempt waits for a step that Promise.all left behind', async ({
    consumer,
    history,
    gate,
  }) => {
    const slow = gate();
    const handler: DigestHandler = (job, ctx) =>
      Promise.all([sending(slow.pass)(job, ctx), Promise.reject(1)]);
    const outcome = consumer(handler).process(digest());
    await slow.reached;
    assertHas(await history(), { state: 'running' });
    slow.open();
    assertHas(await outcome, { status: 'retry' });
    assert.equal((await history()).steps[0].state, 'done');
  });

  test('a step that fails without being awaited fails the attempt', async ({ consumer }) => {
    const handler: DigestHandler = (job, ctx) =>
      void sending(throwing(new Error()), FOR_AN_HOUR)(job, ctx);
    assertHas(await consumer(handler).process(digest()), { status: 'retry' });
  });

  test('a step whose result cannot be stored is done all the same', async ({
    consumer,
    makeDue,
    hearWarnings,
  }) => {
    hearWarnings();
    const send = spy(() => new WeakMap());
    const failsLater: DigestHandler = (job, ctx) => sending(send)(job, ctx).then(unreachable);
    await consumer(failsLater).process(digest());
    await makeDue();
    const outcome = await consumer(sending(send)).process(digest());
    assertSame(outcome, { status: 'completed', result: undefined });
    assert.equal(send.calls.length, 1);
  });

  test('the caller must choose what happens if uncertain', async ({ consumer }) => {
    const handler: DigestHandler = async (_, ctx) => {
      await assert.rejects(ctx.once('send', unreachable, mistaken()), /needs ifUncertain/);
      await assert.rejects(
        ctx.once('send', unreachable, { ifUncertain: mistaken('retry') }),
        /ifUncertain/,
      );
      await assert.rejects(ctx.once('', unreachable, REVIEW), /step must be/);
      await assert.rejects(
        ctx.once('send', mistaken(Promise.resolve()), REVIEW),
        /needs a function/,
      );
    };
    assertHas(await consumer(handler).process(digest()), { status: 'completed' });
  });

  test('a later attempt gets an equal value, dates included', async ({ consumer, makeDue }) => {
    const sent = { id: 'm1', at: new Date() };
    await consumer((job, ctx) => sending(() => sent)(job, ctx).then(unreachable)).process(digest());
    await makeDue();
    assertHas(await consumer(sending(unreachable)).process(digest()), { result: sent });
  });

  test('notPerformed says which throws leave the step free', async ({ consumer, history }) => {
    const options = {
      ...REVIEW,
      notPerformed: (error: unknown) => (error as { code: string }).code === 'ECONNREFUSED',
    };
    const failing = (error: unknown, job: string) =>
      consumer(sending(throwing(error), options)).process(digest(job));
    assertHas(await failing({ code: 'ECONNREFUSED' }, 'j1'), { status: 'retry' });
    assert.equal((await history()).steps[0].state, 'not-performed');
    assertHas(await failing({ code: 'ECONNRESET' }, 'j2'), UNKNOWN);
    // `notPerformed` itself throws for null, which counts as false.
    assertHas(await failing(null, 'j3'), UNKNOWN);
    options.notPerformed = mistaken(async () => false);
    assertHas(await failing(new Error(), 'j4'), UNKNOWN);
  });

  /**
   * Runs a job whose process stalls for longer than a lease, just after `beginStep` has answered.
   */
  async function stallAfterDecision(
    { consumer, store, clock, makeDue }: Setup,
    send: () => unknown,
    meanwhile: () => unknown,
  ) {
    const stalling = intercepted(store, async (write, method) => {
      const answer = await write();
      if (method !== 'beginStep') return answer;
      clock.jump(30_001);
      await makeDue();
      await meanwhile();
      return answer;
    });
    return consumer(sending(send), { store: stalling }).process(digest());
  }

  test('after a stall, the function is not called on a lease that has ended', async (setup) => {
    const send = spy();
    const successor = setup.consumer(sending(send));
    const outcome = await stallAfterDecision(setup, send, async () => {
      const { deadLetterId } = await successor.process(digest());
      await setup.store.deadLetters.resolve(deadLetterId, { as: 'not-sent' });
      await setup.store.deadLetters.redrive(
        {},
        { to: sendingBy(({ body }) => successor.process(body)) },
      );
    });
    assertHas(outcome, { reason: 'LEASE_LOST' });
    assert.equal(send.calls.length, 1);
  });

  test('after a stall in which nobody took the job, it is renewed and goes on', async (setup) => {
    const outcome = await stallAfterDecision(
      setup,
      () => 'm1',
      () => {},
    );
    assertSame(outcome, { status: 'completed', result: 'm1' });
  });
}
