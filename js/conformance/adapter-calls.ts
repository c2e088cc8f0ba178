// Calls an adapter directly, so that a test can pass it what only a race would: a stale record.
import assert from 'node:assert/strict';
import type { Change, Found, StoreAdapter, Wanted, Written } from '../store/adapter.js';
import type { JobRecord, LetterRecord, Time } from '../store/stored.js';
import { deadLettering, sampleEvent, sampleJob, sampleLetter } from './sample-records.js';

export function adapterCalls(adapter: StoreAdapter) {
  const read = async (wanted: Wanted) => (await adapter.read([wanted], false))[0];
  const tryWrite = async (change: Change): Promise<Written> =>
    (await adapter.write([change], false))[0];

  function batchesOf<Item>(items: readonly Item[]): Item[][] {
    const most = adapter.mostInABatch ?? 1;
    const count = Math.ceil(items.length / most);
    return Array.from({ length: count }, (_, at) => items.slice(at * most, (at + 1) * most));
  }

  async function writeAll(changes: readonly Change[]): Promise<void> {
    for (const batch of batchesOf(changes)) {
      const written = await Promise.all(await adapter.write(batch, false));
      assert.ok(!written.includes(undefined), 'A change was refused, and nothing was in its way.');
    }
  }

  async function newLetterIds(count: number) {
    const found: Found[] = [];
    for (const batch of batchesOf(Array.from({ length: count }, () => ({ newLetter: true })))) {
      found.push(...(await adapter.read(batch, false)));
    }
    return found.map(({ newLetter }) => newLetter as NonNullable<Found['newLetter']>);
  }

  const write = (change: Change) => writeAll([change]);
  const readJob = async (key: string) => (await read({ key })).job as JobRecord;
  const readLetter = async (letterId: string) =>
    (await read({ letterId })).letters?.[0] as LetterRecord;
  const draftLetter = async (members?: Partial<LetterRecord<Time>>) =>
    sampleLetter((await newLetterIds(1))[0], members);

  return {
    ...{ read, readJob, readLetter, tryWrite, write, writeAll, newLetterIds, draftLetter },
    async addJob(name: string, members?: Partial<JobRecord<Time>>): Promise<JobRecord> {
      const after = sampleJob(name, members);
      await write({ job: { after }, event: sampleEvent(after.key, 'claimed') });
      return readJob(after.key);
    },
    /** With `job`, the letter ends that job. */
    async addLetter(members?: Partial<LetterRecord<Time>>, job?: JobRecord) {
      const letter = await draftLetter(members);
      await write(deadLettering(letter, job));
      return readLetter(letter.id);
    },
    /** A copy of all that is kept of a job and of a dead letter, to compare with a later one. */
    async snapshot(key: string, letterId: string) {
      const { job, steps = [], letters = [] } = await read({ key, steps: true, letterId });
      const contents = await adapter.readContents([letterId]);
      const trail = await adapter.readTrail({ jobKey: key });
      return structuredClone({ job, steps, letters, contents, trail });
    },
  };
}

export type AdapterCalls = ReturnType<typeof adapterCalls>;
