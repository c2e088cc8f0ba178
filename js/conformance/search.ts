import assert from 'node:assert/strict';
import { TerminalError } from '../errors.js';
import { defineContract } from '../index.js';
import type { JobHistory } from '../store/history.js';
import { assertHas, assertSame } from './assertions.js';
import { digest, sendingBy, throwing } from './handlers.js';
import type { DefineTest } from './setup.js';

const namesOf = (jobs: readonly JobHistory[]) => jobs.map((job) => job.identifiers.job_id);

export function search(test: DefineTest): void {
  test("a subject's unfinished jobs come first, and the others in pages", async ({
    consumer,
    store,
    age,
  }) => {
    await consumer(throwing(new Error())).process(digest('stuck'));
    for (const job of ['j1', 'j2', 'j3']) {
      await age(1_000);
      await consumer().process(digest(job));
    }
    const first = await store.search('c1', { limit: 2 });
    assertHas(first, { foundAs: 'subject', total: 4 });
    assertSame(namesOf(first.jobs), ['stuck', 'j3']);
    assertSame(namesOf((await store.search('c1', { offset: 2 })).jobs), ['j2', 'j1']);
  });

  test('a job is found by one whole value of its key, or by the id of its message', async ({
    consumer,
    store,
  }) => {
    await consumer().process(digest('week "1"%'), { messageId: 'message-1' });
    await consumer().process(digest('week "1"%2'), { messageId: 'message-12' });
    for (const text of ['week "1"%', 'message-1']) {
      const { foundAs, jobs } = await store.search(text);
      assertSame([foundAs, namesOf(jobs)], ['mention', ['week "1"%']]);
    }
    for (const text of ['week', '%', 'job_id']) {
      assertHas(await store.search(text), { foundAs: undefined, total: 0 });
    }
  });

  test('a job is found by the id of its latest message, after many others', async ({
    consumer,
    store,
  }) => {
    const worker = consumer(() => {});
    for (let copy = 1; copy <= 60; copy++)
      await worker.process(digest(), { messageId: `copy-${copy}` });
    assertSame(namesOf((await store.search('copy-60')).jobs), ['j1']);
  });

  test('a key with a date is found as the message spelled it', async ({ consumer, store }) => {
    const properties = {
      id: { type: 'string' },
      at: { type: 'string', format: 'date-time', 'x-queue-contract-type': 'date' },
    };
    const schema = { type: 'object', properties, required: ['id', 'at'] };
    const contract = defineContract({ name: 'visit', schema, idempotencyKey: ['id', 'at'] });
    const at = '2030-01-31T01:00:00+01:00';
    await consumer(() => {}, { contract: contract as never }).process(
      JSON.stringify({ id: 'a', at }),
    );
    for (const text of [`a ${at}`, JSON.stringify(['a', at])]) {
      assertHas(await store.search(text), { foundAs: 'key', total: 1 });
    }
  });

  test('the jobs that wait are listed by when they are due', async ({ consumer, store }) => {
    const failing = (baseMs: number, name = 'mailer') =>
      consumer(throwing(new Error()), { name, retry: { baseMs, maxMs: baseMs } });
    await failing(600_000).process(digest('late'));
    await failing(100).process(digest('soon'));
    await failing(100, 'other').process(digest("another's"));
    await consumer().process(digest('done'));
    assertSame(namesOf(await store.waitingJobs('mailer')), ['soon', 'late']);
    assertSame(namesOf(await store.waitingJobs('mailer', { offset: 1 })), ['late']);
  });

  test("a filter's ids are those of its open letters, in rising order", async ({
    consumer,
    store,
  }) => {
    const ids: string[] = [];
    for (let n = 0; n < 12; n++) {
      const worker = consumer(throwing(new TerminalError(n === 4 ? 'OTHER' : 'GONE')));
      ids.push((await worker.process(digest(`j${n}`))).deadLetterId);
    }
    await store.deadLetters.discard({ ids: [ids[0]] });
    assertSame(await store.deadLetters.ids({ reason: 'GONE' }), ids.toSpliced(4, 1).slice(1));
  });

  test("a cause's last sighting moves when a redriven letter fails again", async ({
    consumer,
    store,
    age,
  }) => {
    const worker = consumer(throwing(new TerminalError('GONE')));
    await worker.process(digest());
    await age(3_600_000);
    await store.deadLetters.redrive({ reason: 'GONE' }, { to: sendingBy(() => {}) });
    await worker.process(digest());
    const [{ oldestAt, lastSeenAt }] = await store.deadLetters.summary();
    assert.ok(Number(lastSeenAt) - Number(oldestAt) >= 3_600_000);
  });
}
