// How long an adapter keeps the record of an offloaded message.
import { sha256 } from '../sha256.js';
import { type OffloadRecord, STORE_HOME } from '../store/offloads.js';
import { assertSame } from './assertions.js';
import { DAY_MS } from './handlers.js';
import type { DefineTest, Setup } from './setup.js';

function sampleOffload(name: string, members: Partial<OffloadRecord> = {}): OffloadRecord {
  const subjectHashes = [sha256('C1'), sha256('c1')];
  return { name, home: STORE_HOME, subjectHashes, data: Buffer.from('first'), ...members };
}

/** The names of the records that will be spent in so many days. */
async function spentIn({ adapter, direct }: Setup, days: number, home = STORE_HOME) {
  const { now } = await direct.read({});
  return (await adapter.offloads.findSpent(home, now + days * DAY_MS, 100)).toSorted();
}

export function offloadRecords(test: DefineTest): void {
  test('keep extends every record that it names, and shortens none', async (setup) => {
    const { offloads } = setup.adapter;
    await offloads.add(sampleOffload('long'), 9 * DAY_MS);
    for (const name of ['short', 'unnamed']) await offloads.add(sampleOffload(name), DAY_MS);
    await offloads.keep(['long', 'missing', 'short'], 5 * DAY_MS);
    assertSame(await spentIn(setup, 2), ['unnamed']);
    assertSame(await spentIn(setup, 6), ['short', 'unnamed']);
  });

  test('a released record is empty and spent, and neither add nor keep undoes that', async (setup) => {
    const { offloads } = setup.adapter;
    await offloads.add(sampleOffload('a'), DAY_MS);
    await offloads.release(sha256('c1'), false);
    await offloads.add(sampleOffload('a'), DAY_MS);
    await offloads.keep(['a'], DAY_MS);
    assertSame(await offloads.readData('a'), undefined);
    assertSame((await offloads.release(sha256('C1'), true)).length, 0);
    assertSame(await spentIn(setup, 0), ['a']);
  });

  test('spent records are found only in their own home', async (setup) => {
    const { offloads } = setup.adapter;
    const home = 's3://bucket/prefix';
    await offloads.add(sampleOffload('here'), DAY_MS);
    await offloads.add(sampleOffload('there', { home, data: undefined }), DAY_MS);
    assertSame(await spentIn(setup, 2), ['here']);
    assertSame(await spentIn(setup, 2, home), ['there']);
  });
}
