import assert from 'node:assert/strict';
import { test } from 'node:test';
import { weeklyDigest } from 'queue-contract';
import { TerminalError } from 'queue-contract/consumer';
import { assertHas, DAY_MS, digest, gate, REVIEW, throwing } from '../setup.mjs';

export function status(open) {
  test("a job's history has its ids, version, size, each attempt and its end", async () => {
    const { consumer, store, history, makeDue, audit } = await open();
    let key;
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
    assert.deepEqual(
      job.events.map(({ event, attempt, reason }) => [event, attempt, reason]),
      [
        ['claimed', 1, undefined],
        ['retry', 1, undefined],
        ['deferred', undefined, 'NOT_DUE'],
        ['claimed', 2, undefined],
        ['dead-lettered', 2, 'GONE'],
      ],
    );
    assert.ok(job.events.every(({ at, bytes }) => at instanceof Date && bytes === digest().length));
    assertHas(job.steps[0], { name: 'send', state: 'done', key });
    assert.ok(job.steps[0].startedAt <= job.steps[0].finishedAt);
    assert.deepEqual(await store.history({ jobKey: audit[0].jobKey }), job);
    assert.deepEqual(await store.subjectHistory('c1'), [job]);
    assert.equal(await history('unknown'), undefined);
  });

  test('a message that was refused has a history too, if its key can be read', async () => {
    const { consumer, history } = await open();
    await consumer().process(digest('j1', { digest_ref: null }));
    const job = await history();
    assertHas(job, { state: 'dead-lettered', reason: 'SCHEMA_VIOLATION', attempts: 0 });
    assert.deepEqual(job.events[0].paths, ['/digest_ref']);
  });

  test('status counts by state, and names the jobs that nothing came back for', async () => {
    const { consumer, store, age } = await open();
    assert.deepEqual(await store.status(), []);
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
    assert.deepEqual(
      mailer.oldestOverdue.map((job) => job.identifiers.job_id),
      ['dropped'],
    );
    assertHas(other, { consumer: 'other', openDeadLetters: 1, versions: [] });
    const lenient = await store.status({ consumer: 'mailer', overdueAfterMs: 2 * DAY_MS });
    assert.deepEqual(
      lenient.map(({ overdue }) => overdue),
      [0],
    );
    held.open();
    await running;
  });

  test('status tells when each version was last seen, refused ones included', async () => {
    const { consumer, store, age, now } = await open();
    const versions = { 2: { type: 'object', required: ['customer_id', 'job_id'] } };
    const worker = consumer(undefined, { contract: weeklyDigest.with({ versions }) });
    const daysAgo = async () =>
      (await store.status())[0].versions.map(({ version, lastSeenAt }) => [
        version,
        Math.abs(Math.round((now() - lastSeenAt) / DAY_MS)),
      ]);
    await worker.process(digest());
    await age(7 * DAY_MS);
    for (const schema_version of [2, 3]) await worker.process(digest('j2', { schema_version }));
    assert.deepEqual(await daysAgo(), [
      [1, 7],
      [2, 0],
      [3, 0],
    ]);
    await worker.process(digest());
    assert.deepEqual((await daysAgo())[0], [1, 0]);
  });
}
