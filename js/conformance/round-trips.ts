// An adapter gives back each record as it got it, and loses only what it is told to forget.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { sha256 } from '../sha256.js';
import { NO_MESSAGE } from '../store/rules/decision.js';
import { NOW } from '../store/stored.js';
import { assertHas, assertSame } from './assertions.js';
import {
  finishedStep,
  jobUpdate,
  letterErasure,
  letterRemoval,
  letterUpdate,
  sampleEvent,
  sampleMessage,
} from './sample-records.js';
import type { DefineTest } from './setup.js';

/** An adapter may leave a member out, or give it as undefined. */
const asJson = (value: unknown) => JSON.parse(JSON.stringify(value));

const identifiers = { job_id: '007', order: 42 };
const subjectHashes = [sha256('C1'), sha256('c1')];
const error = { name: 'TypeError', code: 'ECONNRESET', httpStatus: 502 };

/** A collation, or a short column, would take some of these names for one. */
const STEP_NAMES = [
  ...['send', 'Send', 'send ', 's\u00e9nd', 'se\u0301nd', '😀', '😁', '1', '01'],
  ...['1', '2'].map((last) => '界'.repeat(199) + last),
];

export function roundTrips(test: DefineTest): void {
  test("a job's message comes back whole", async ({ direct }) => {
    const hashes = { contentHashes: [sha256('a'), sha256('b')], origin: sha256('c') };
    const message = sampleMessage({ type: 'weekly', identifiers, subjectHashes, ...hashes });
    assertHas(asJson((await direct.addJob('j1', { message })).message), message);
  });

  test('a step keeps every open call', async ({ direct }) => {
    const job = await direct.addJob('j1');
    const openCalls = [randomUUID(), randomUUID(), randomUUID()];
    await direct.write({ job: jobUpdate(job), step: { name: 'send', openCalls, startedAt: NOW } });
    const { steps = [] } = await direct.read({ key: job.key, steps: true });
    assertSame(steps[0].openCalls.toSorted(), openCalls.toSorted());
  });

  test('step names that differ in any way are different steps', async ({ direct }) => {
    const { key } = await direct.addJob('j1');
    for (const name of STEP_NAMES) {
      await direct.write({ job: jobUpdate(await direct.readJob(key)), step: finishedStep(name) });
    }
    const { steps = [] } = await direct.read({ key, steps: true });
    assertSame(steps.map(({ name }) => name).sort(), STEP_NAMES.toSorted());
  });

  test('a dead letter comes back whole', async ({ direct }) => {
    const members = {
      ...{ identifiers, subjectHashes, error, jobKey: sha256('j1'), version: 2, hint: 'A hint.' },
      ...{ messageId: 'm1', type: 'weekly', router: 'mail' },
      issues: ['/a', '/b'].map((path, offset) => ({ path, keyword: 'type', offset })),
      resend: {
        ...{ type: 'weekly', jobKey: 'k1', publishId: 'p1', publishedAt: 1_700_000_000_123 },
        ...{ groupId: 'g1', hasDefaultGroup: true, hasCommonGroup: true },
        redriveOptions: { bullmq: { priority: 1 } },
      },
    };
    assertHas(asJson(await direct.addLetter(members)), members);
  });

  test('contents come back by position, with the latest correction', async (setup) => {
    const { adapter, direct } = setup;
    const [first, second] = [await direct.addLetter(), await direct.addLetter()];
    for (const text of ['once', 'twice']) {
      const update = letterUpdate(await direct.readLetter(second.id), { isCorrected: true });
      await direct.write({ letter: { ...update, correctedBody: Buffer.from(text) } });
    }
    const contents = await adapter.readContents([second.id, '999999', first.id]);
    assertSame(
      contents.map(({ body, correctedBody }) => [body?.toString(), correctedBody?.toString()]),
      [
        ['body', 'twice'],
        [undefined, undefined],
        ['body', undefined],
      ],
    );
  });

  test('an event comes back whole', async ({ adapter, direct }) => {
    const job = await direct.addJob('j1');
    const members = {
      ...{ attempt: 2, version: 3, bytes: 4, delayMs: 5, messageId: 'm1', reason: 'BUSY' },
      ...{ error, paths: ['/a', '/b'] },
    };
    await direct.write({ job: jobUpdate(job), event: sampleEvent(job.key, 'deferred', members) });
    assertHas(asJson(await adapter.readTrail({ jobKey: job.key }))[1], members);
  });

  for (const forgotten of ['job', 'letter']) {
    test(`the events of a forgotten ${forgotten} lose all that is personal`, async (setup) => {
      const { adapter, direct } = setup;
      const { id } = await direct.addLetter({}, await direct.addJob('j1'));
      const key = sha256('j1');
      const personal = { messageId: 'm1', step: 'send', resolvedAs: 'sent' } as const;
      await direct.write({
        job: jobUpdate(await direct.readJob(key)),
        letter: letterUpdate(await direct.readLetter(id)),
        event: sampleEvent(key, 'resolved', { deadLetterId: id, ...personal }),
      });
      const resolved = async () => (await adapter.readTrail({ jobKey: key }))[2];
      assertHas(await resolved(), personal);
      const job = jobUpdate(await direct.readJob(key), { state: 'erased', message: NO_MESSAGE });
      await direct.write(
        forgotten === 'job' ? { job, forgets: 'job' } : letterErasure(await direct.readLetter(id)),
      );
      const nothing = { messageId: undefined, step: undefined, resolvedAs: undefined };
      assertHas(await resolved(), { event: 'resolved', ...nothing });
    });
  }

  test("a removed letter's events stay in the trail of its job", async ({ adapter, direct }) => {
    const job = await direct.addJob('j1');
    await direct.write(letterRemoval(await direct.addLetter({}, job)));
    const trail = await adapter.readTrail({ jobKey: job.key });
    assert.equal(trail.map(({ event }) => event).join(), 'claimed,dead-lettered');
  });
}
