// A claim may insert its job without a read. Then only `unlessErased` keeps an erased message from
// running.
import assert from 'node:assert/strict';
import { sha256 } from '../sha256.js';
import type { Change } from '../store/adapter.js';
import type { AdapterCalls } from './adapter-calls.js';
import { assertHas } from './assertions.js';
import { letterErasure, sampleJob } from './sample-records.js';
import type { DefineTest } from './setup.js';

async function assertNotInserted(direct: AdapterCalls, unlessErased: Change['unlessErased']) {
  const after = sampleJob('j1');
  assert.equal(await direct.tryWrite({ job: { after }, unlessErased }), undefined);
  assert.equal(await direct.readJob(after.key), undefined);
}

export function erasedClaims(test: DefineTest): void {
  test('any one of the tombstones refuses a new job', async ({ adapter, direct }) => {
    const [erased, other] = [sha256('c1'), sha256('C1')];
    await adapter.leaveTombstone(erased);
    await assertNotInserted(direct, { tombstones: [erased, other] });
    await assertNotInserted(direct, { tombstones: [other, erased] });
  });

  test('an erased letter at any one of the places refuses a new job', async ({ direct }) => {
    const letter = await direct.addLetter();
    await direct.write(letterErasure(letter));
    const consumers = ['router', letter.consumer];
    const lettersAt = { consumers, hashes: [sha256('other'), letter.hash] };
    await assertNotInserted(direct, { lettersAt });
    assertHas((await direct.read({ lettersAt })).letters?.[0], { id: letter.id, state: 'erased' });
  });
}
