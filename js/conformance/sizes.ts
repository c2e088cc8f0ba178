// An adapter cuts short neither a large value nor a long list.
import { sha256 } from '../sha256.js';
import { EVERY_OPEN } from '../store/dead-letter-filter.js';
import { STORE_HOME } from '../store/offloads.js';
import { type JobRecord, jobAt } from '../store/stored.js';
import { assertHas, assertSame } from './assertions.js';
import { DAY_MS } from './handlers.js';
import {
  deadLettering,
  finishedStep,
  jobUpdate,
  sampleJob,
  sampleLetter,
} from './sample-records.js';
import type { DefineTest } from './setup.js';

/** More than the 100 or 1,000 rows at which a database's client may end a list. */
const MANY = 1010;

/**
 * JSON of 2 MiB, with a character of four bytes at its end. The package stores up to 16 MiB, but
 * values of that size would take several seconds each in some databases.
 */
const largeJson = () => `"${'x'.repeat(2 ** 21 - 6)}😀"`;

export function sizes(test: DefineTest): void {
  test("a job's result of 2 MiB comes back whole", async ({ direct }) => {
    const [job, result] = [await direct.addJob('j1'), largeJson()];
    await direct.write({ job: jobUpdate(job, { state: 'completed', result }) });
    assertHas(await direct.readJob(job.key), { result });
  });

  test("a step's result of 2 MiB comes back whole", async ({ direct }) => {
    const [job, result] = [await direct.addJob('j1'), largeJson()];
    await direct.write({ job: jobUpdate(job), step: finishedStep('send', result) });
    assertHas((await direct.read({ key: job.key, steps: true })).steps?.[0], { result });
  });

  test('a payload of 2 MiB comes back whole', async ({ adapter }) => {
    const data = Buffer.from(largeJson());
    const content = { subjectHash: sha256('c1'), contentHash: sha256(data), data };
    await adapter.payloads.put(sha256('week'), content, DAY_MS);
    assertHas((await adapter.payloads.get(sha256('week')))?.content, content);
  });

  test('an offloaded message of 2 MiB comes back whole', async ({ adapter }) => {
    const data = Buffer.from(largeJson());
    await adapter.offloads.add({ name: 'a', home: STORE_HOME, subjectHashes: [], data }, DAY_MS);
    assertSame(await adapter.offloads.readData('a'), data);
  });

  test('all the steps of a long job are read', async ({ direct }) => {
    let job: JobRecord = await direct.addJob('j1');
    for (let count = 0; count < MANY; count++) {
      const update = jobUpdate(job);
      const writtenAt = await direct.tryWrite({ job: update, step: finishedStep(`send ${count}`) });
      job = jobAt(update.after, writtenAt as number);
    }
    assertHas((await direct.read({ key: job.key, steps: true })).steps, { length: MANY });
  });

  test("without a limit, all of a subject's jobs are found", async ({ adapter, direct }) => {
    const jobs = Array.from({ length: MANY }, (_, at) => sampleJob(`j${at}`));
    await direct.writeAll(jobs.map((after) => ({ job: { after } })));
    const found = await adapter.findJobs({ subjectHash: sha256('c1'), limit: undefined });
    assertHas(found, { length: MANY });
  });

  test('without a limit, all the dead letters are listed and counted', async (setup) => {
    const { adapter, direct } = setup;
    const ids = await direct.newLetterIds(MANY);
    await direct.writeAll(ids.map((id) => deadLettering(sampleLetter(id))));
    assertHas(await adapter.findLetters({}, EVERY_OPEN), { length: MANY });
    assertHas(await adapter.findLetterIds({}), { length: MANY });
    assertHas((await setup.store.deadLetters.summary())[0], { count: MANY });
  });
}
