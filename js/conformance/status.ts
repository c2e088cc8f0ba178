import assert from 'node:assert/strict';
import { isDate } from 'node:util/types';
import { TerminalError } from '../errors.js';
import { weeklyDigest } from '../index.js';
import type { OutcomeCounts } from '../store/outcomes.js';
import { assertHas, assertSame } from './assertions.js';
import { DAY_MS, digest, REVIEW, throwing } from './handlers.js';
import type { DefineTest } from './setup.js';

export function status(test: DefineTest): void {
  test("a job's history has its ids, version, size, each attempt and its end", async ({
    consumer,
    store,
    history,
    makeDue,
    audit,
  }) => {
    let key: string | undefined;
    const worker = consumer(async (_, ctx) => {
      key = await ctx.once('send', (given) => given, REVIEW);
      throw ctx.attempt === 1 ? new Error() : new TerminalError('GONE');
    });
    await worker.process(digest());
    await worker.process(digest());
    await makeDue();
    const { deadLetterId } = await worker.process(digest());
    const job = await history();
    assertHas(job, {
      identifiers: { customer_id: 'c1', job_id: 'j1' },
      state: 'dead-lettered',
      reason: 'GONE',
      version: 1,
      attempts: 2,
      deadLetterId,
    });
    assertSame(
      job.events.map(({ event, attempt, reason }) => [event, attempt, reason]),
      [
        ['claimed', 1, undefined],
        ['retry', 1, undefined],
        ['deferred', undefined, 'NOT_DUE'],
        ['claimed', 2, undefined],
        ['dead-lettered', 2, 'GONE'],
      ],
    );
    assert.ok(job.events.every(({ at, bytes }) => isDate(at) && bytes === digest().length));
    assertHas(job.steps[0], { name: 'send', state: 'done', key });
    assert.ok(Number(job.steps[0].startedAt) <= Number(job.steps[0].finishedAt));
    assertSame(await store.history({ jobKey: audit[0].jobKey ?? '' }), job);
    assertSame(await store.subjectHistory('c1'), [job]);
    assert.equal(await history('unknown'), undefined);
  });

  test('a message that was refused has a history too, if its key can be read', async ({
    consumer,
    history,
  }) => {
    await consumer().process(digest('j1', { digest_ref: null }));
    const job = await history();
    assertHas(job, { state: 'dead-lettered', reason: 'SCHEMA_VIOLATION', attempts: 0 });
    assertSame(job.events[0].paths, ['/digest_ref']);
  });

  test('status counts by state, and names the jobs that nothing came back for', async ({
    consumer,
    store,
    age,
    gate,
  }) => {
    assertSame(await store.status(), []);
    await consumer().process(digest('done'));
    await consumer(throwing(new TerminalError('GONE'))).process(digest('failed'));
    await consumer(throwing(new Error())).process(digest('dropped'));
    await consumer(undefined, { name: 'other' }).process('{');
    await age(DAY_MS);
    await consumer(throwing(new Error())).process(digest('backing off'));
    const held = gate();
    const running = consumer(held.pass).process(digest('running'));
    await held.reached;

    const [mailer, other] = await store.status();
    assertHas(mailer, {
      jobs: { running: 1, waiting: 2, completed: 1, 'dead-lettered': 1, erased: 0 },
      openDeadLetters: 1,
      overdue: 1,
    });
    assertSame(
      mailer.oldestOverdue.map((job) => job.identifiers.job_id),
      ['dropped'],
    );
    assertHas(other, { consumer: 'other', openDeadLetters: 1, versions: [] });
    const lenient = await store.status({ consumer: 'mailer', overdueAfterMs: 2 * DAY_MS });
    assertSame(
      lenient.map(({ overdue }) => overdue),
      [0],
    );
    const brief = (await store.status()).map(
      ({ jobs: { running, waiting }, versions, ...rest }) => ({ ...rest, running, waiting }),
    );
    assertSame(await store.health(), brief);
    held.open();
    await running;
  });

  test('health names a consumer whose jobs have all ended', async ({ consumer, store }) => {
    assertSame(await store.health(), []);
    for (const name of ['b', 'a']) await consumer(undefined, { name }).process(digest());
    const idle = { running: 0, waiting: 0, overdue: 0, oldestOverdue: [], openDeadLetters: 0 };
    const [a, b] = ['a', 'b'].map((name) => ({ consumer: name, ...idle }));
    assertSame(await store.health(), [a, b]);
    assertSame(await store.health({ consumer: 'b' }), [b]);
  });

  test('outcomes are counted in the step that they fell in', async ({
    consumer,
    store,
    age,
    now,
  }) => {
    await consumer().process(digest('too old'));
    await age(10 * DAY_MS);
    for (const job of ['j1', 'j1', 'j2']) await consumer().process(digest(job));
    await age(2 * DAY_MS);
    for (const job of ['j3', 'j3']) await consumer(throwing(new Error())).process(digest(job));
    await consumer(undefined, { name: 'other' }).process('{');
    await store.deadLetters.discard({ ids: ['1'] });
    const time = await now();
    const span = {
      since: new Date(time - 4 * DAY_MS),
      until: new Date(time + DAY_MS),
      stepMs: DAY_MS,
    };
    const steps = await store.outcomes(span);
    assert.equal(steps.length, 6);
    // Midnight may have passed between two deliveries, so the steps are added up in two parts.
    const yesterday = time - DAY_MS - ((time - DAY_MS) % DAY_MS);
    const sums = (counts: OutcomeCounts[]) =>
      (['completed', 'duplicate', 'retry', 'deferred', 'deadLettered'] as const).map((name) =>
        counts.reduce((sum, step) => sum + step[name], 0),
      );
    assertSame(sums(steps.filter(({ at }) => at.getTime() < yesterday)), [2, 1, 0, 0, 0]);
    assertSame(sums(steps.filter(({ at }) => at.getTime() >= yesterday)), [0, 0, 1, 1, 1]);
    assertSame(sums(await store.outcomes({ ...span, consumer: 'other' })), [0, 0, 0, 0, 1]);
    const earlier = { ...span, until: new Date(time - 2 * DAY_MS) };
    assertSame(sums(await store.outcomes(earlier)), [2, 1, 0, 0, 0]);
  });

  test("a limit keeps a subject's newest jobs", async ({ consumer, store, age }) => {
    for (const body of [digest('j1'), digest('j2', { digest_ref: 1 }), digest('j3')]) {
      await consumer().process(body);
      await age(1000);
    }
    // Neither a later dead letter of an old job, nor a letter with no key, counts toward the limit.
    for (const body of [digest('j1', { digest_ref: 1 }), digest('j4', { job_id: undefined })]) {
      await consumer().process(body);
    }
    const jobs = await store.subjectHistory('c1', { limit: 2 });
    assertSame(
      jobs.map(({ identifiers }) => identifiers.job_id),
      ['j2', 'j3'],
    );
  });

  test('status tells when each version was last seen, refused ones included', async ({
    consumer,
    store,
    age,
    now,
  }) => {
    const versions = { 2: { type: 'object', required: ['customer_id', 'job_id'] } };
    const worker = consumer(undefined, { contract: weeklyDigest.with({ versions }) });
    const daysAgo = async () => {
      const time = await now();
      return (await store.status())[0].versions.map(({ version, lastSeenAt }) => [
        version,
        Math.abs(Math.round((time - lastSeenAt.getTime()) / DAY_MS)),
      ]);
    };
    await worker.process(digest());
    await age(7 * DAY_MS);
    for (const schema_version of [2, 3]) await worker.process(digest('j2', { schema_version }));
    assertSame(await daysAgo(), [
      [1, 7],
      [2, 0],
      [3, 0],
    ]);
    await worker.process(digest());
    assertSame((await daysAgo())[0], [1, 0]);
  });
}
