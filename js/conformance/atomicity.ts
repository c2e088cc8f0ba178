// Calls that overlap, or that fail halfway, act as if each had been made whole and alone.
import assert from 'node:assert/strict';
import { sha256 } from '../sha256.js';
import type { Change } from '../store/adapter.js';
import { assertHas, assertSame } from './assertions.js';
import { DAY_MS, throwing } from './handlers.js';
import {
  deadLettering,
  finishedStep,
  jobUpdate,
  letterUpdate,
  sampleEvent,
} from './sample-records.js';
import type { DefineTest } from './setup.js';

/** A race is run several times, since a faulty adapter may get through one by luck. */
const ROUNDS = 10;
const RIVALS = ['a', 'b', 'c', 'd'];

/**
 * The suite cannot make a database fail. Instead, one member of a change throws when it is read,
 * which stops the adapter wherever it has come to.
 */
const FAILING_PARTS: Record<string, (change: Change) => [part: unknown, member: string]> = {
  job: ({ job }) => [job?.after, 'state'],
  "letter's content": ({ letter }) => [letter?.content, 'body'],
  event: ({ event }) => [event, 'event'],
};

export function atomicity(test: DefineTest): void {
  test('of rival updates to a job, at most one is written', async ({ adapter, direct }) => {
    const { key } = await direct.addJob('j1');
    let events = 1;
    for (let round = 0; round < ROUNDS; round++) {
      const job = await direct.readJob(key);
      const updates = RIVALS.map(() => jobUpdate(job));
      const event = sampleEvent(key, 'claimed');
      const written = await Promise.all(updates.map((job) => direct.tryWrite({ job, event })));
      const winners = updates.filter((_, at) => written[at] !== undefined);
      assert.ok(winners.length <= 1, `${winners.length} updates of one revision were written.`);
      assertHas(await direct.readJob(key), { revision: (winners[0]?.after ?? job).revision });
      events += winners.length;
    }
    assertHas(await adapter.readTrail({ jobKey: key }), { length: events });
  });

  test('of rival updates to a letter, at most one is written', async ({ direct }) => {
    const { id } = await direct.addLetter();
    for (let round = 0; round < ROUNDS; round++) {
      const letter = await direct.readLetter(id);
      const updates = RIVALS.map(() => letterUpdate(letter));
      const written = await Promise.all(updates.map((letter) => direct.tryWrite({ letter })));
      const winners = updates.filter((_, at) => written[at] !== undefined);
      assert.ok(winners.length <= 1, `${winners.length} updates of one revision were written.`);
      assertHas(await direct.readLetter(id), { revision: (winners[0]?.after ?? letter).revision });
    }
  });

  test('rival puts of a payload all get the one that is kept', async ({ store, age }) => {
    // The second time, each key holds an expired payload.
    for (let time = 0; time < 2; time++, await age(DAY_MS)) {
      for (let round = 0; round < ROUNDS; round++) {
        const payload = { key: `week ${round}`, subject: 'c1', ttlMs: DAY_MS };
        const puts = await Promise.all(
          RIVALS.map((data) => store.payloads.put({ ...payload, data })),
        );
        const kept = await store.payloads.get(puts[0].ref, { subject: 'c1' });
        for (const put of puts) assertHas(put, { contentHash: sha256(JSON.stringify(kept)) });
      }
    }
  });

  test('a job and its steps are read as they were at one moment', async ({ direct }) => {
    const { key } = await direct.addJob('j1', { attempts: 0 });
    // Each change adds a step, and sets `attempts` to the number of steps.
    for (let attempts = 1; attempts <= ROUNDS; attempts++) {
      const job = jobUpdate(await direct.readJob(key), { attempts });
      const read = () => direct.read({ key, steps: true });
      const [early, , late] = await Promise.all([
        read(),
        direct.write({ job, step: finishedStep(`send ${attempts}`) }),
        read(),
      ]);
      for (const { job, steps = [] } of [early, late]) {
        assert.equal(
          steps.length,
          job?.attempts,
          'The steps are not of the same moment as the job.',
        );
      }
    }
  });

  test('a change that fails halfway leaves nothing written', async ({ direct }) => {
    for (const [failing, placeIn] of Object.entries(FAILING_PARTS)) {
      const [job, letter] = [await direct.addJob(failing), await direct.draftLetter()];
      const kept = await direct.snapshot(job.key, letter.id);
      const change = deadLettering(letter, job);
      const [part, member] = placeIn(change);
      const get = throwing(new Error('The suite makes this change fail.'));
      Object.defineProperty(part, member, { get, enumerable: true });
      await direct.tryWrite(change).catch(() => {});
      assertSame({ failing, ...(await direct.snapshot(job.key, letter.id)) }, { failing, ...kept });
    }
  });
}
