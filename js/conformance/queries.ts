// What an adapter's searches select, and in which order.
import { sha256 } from '../sha256.js';
import { EVERY_OPEN, type Selection } from '../store/dead-letter-filter.js';
import { type JobRecord, NOW } from '../store/stored.js';
import { assertHas, assertSame } from './assertions.js';
import { DAY_MS } from './handlers.js';
import { jobUpdate, letterUpdate, sampleJob, sampleMessage } from './sample-records.js';
import type { DefineTest } from './setup.js';

const keysOf = (jobs: readonly { key: string }[]) => jobs.map(({ key }) => key);

export function queries(test: DefineTest): void {
  test("a subject's jobs, and those with a number as identifier, come newest first", async (setup) => {
    const { adapter, direct, age } = setup;
    const message = sampleMessage({ identifiers: { order: 42 } });
    const newestFirst: string[] = [];
    for (const name of ['j1', 'j2', 'j3']) {
      newestFirst.unshift((await direct.addJob(name, { message })).key);
      await age(1000);
    }
    const found = await adapter.findJobs({ subjectHash: sha256('c1'), limit: 2 });
    assertSame(keysOf(found), newestFirst.slice(0, 2));
    assertSame(await adapter.findMentions('42', 100), newestFirst);
  });

  test('a running job is not among the waiting, but can be overdue', async (setup) => {
    const { adapter, direct, store, age } = setup;
    await direct.addJob('running');
    const waiting = await direct.addJob('waiting');
    await direct.write({ job: jobUpdate(waiting, { state: 'waiting' }) });
    assertSame(keysOf(await adapter.findJobs({ waitingOf: 'mailer', limit: 10 })), [waiting.key]);
    await age(DAY_MS);
    assertHas((await store.status())[0], { overdue: 2 });
    assertHas((await store.health())[0], { overdue: 2 });
  });

  test('pages of the oldest jobs miss none of those created at one time', async (setup) => {
    const { adapter, direct } = setup;
    // The adapter sets the time, so jobs can only share one by being written together.
    const jobs = Array.from({ length: 100 }, (_, at) => sampleJob(`j${at}`));
    await direct.writeAll(jobs.slice(0, 50).map((after) => ({ job: { after } })));
    await Promise.all(jobs.slice(50).map((after) => direct.write({ job: { after } })));
    const createdUntil = (await direct.read({})).now + 1000;
    const found: JobRecord[] = [];
    while (found.length <= jobs.length) {
      const page = await adapter.findJobs({ createdUntil, after: found.at(-1), limit: 3 });
      if (page.length === 0) break;
      found.push(...page);
    }
    assertSame(found.length, jobs.length);
    assertSame(keysOf(found).sort(), keysOf(jobs).sort());
  });

  test('letters are selected by their times, their job and their lack of a subject', async (setup) => {
    const { adapter, direct, age } = setup;
    const { id: repeated } = await direct.addLetter({ jobKey: sha256('j1') });
    await age(DAY_MS);
    const { id: ownerless } = await direct.addLetter({ isOwnerless: true, subjectHashes: [] });
    await age(DAY_MS);
    const again = { deliveries: 2, lastSeenAt: NOW };
    await direct.write({ letter: letterUpdate(await direct.readLetter(repeated), again) });
    const { createdAt } = await direct.readLetter(ownerless);
    const cases: [Selection, string[]][] = [
      [{ since: createdAt }, [ownerless]],
      [{ until: createdAt }, [repeated]],
      [{ seenUntil: createdAt + DAY_MS / 2 }, [ownerless]],
      [{ isOwnerless: true }, [ownerless]],
      [{ jobKeys: [sha256('j2'), sha256('j1')] }, [repeated]],
      [{ jobKeys: [] }, []],
    ];
    for (const [selection, ids] of cases) {
      const found = await adapter.findLetters(selection, EVERY_OPEN);
      assertSame({ selection, ids: found.map(({ id }) => id) }, { selection, ids });
    }
  });
}
