// Whatever else a change holds, it is refused if one of its records is no longer as it was read.
import { sha256 } from '../sha256.js';
import type { Change } from '../store/adapter.js';
import { erasedJob, NO_MESSAGE } from '../store/rules/decision.js';
import type { JobRecord, LetterRecord } from '../store/stored.js';
import type { AdapterCalls } from './adapter-calls.js';
import { assertSame } from './assertions.js';
import {
  deadLettering,
  finishedStep,
  jobUpdate,
  letterErasure,
  letterRemoval,
  letterUpdate,
  sampleEvent,
} from './sample-records.js';
import type { DefineTest } from './setup.js';

/** Asserts that each change is refused, and leaves the job and the letter as they are. */
async function assertRefused(
  direct: AdapterCalls,
  { key, id }: { key: string; id: string },
  changes: Record<string, Change>,
) {
  for (const [kind, change] of Object.entries(changes)) {
    const letterId = change.letter?.after?.id ?? id;
    const kept = await direct.snapshot(key, letterId);
    assertSame({ kind, written: await direct.tryWrite(change) }, { kind, written: undefined });
    assertSame({ kind, ...(await direct.snapshot(key, letterId)) }, { kind, ...kept });
  }
}

async function changesOfJob(direct: AdapterCalls, job: JobRecord, letter: LetterRecord) {
  const erased = jobUpdate(job, { state: 'erased', token: undefined, message: NO_MESSAGE });
  return {
    'an update': { job: jobUpdate(job, { state: 'completed', result: '1' }) },
    'a check': { job: { before: job } },
    'a check with an event': { job: { before: job }, event: sampleEvent(job.key, 'duplicate') },
    'a step': { job: jobUpdate(job), step: finishedStep('late') },
    'a new letter': deadLettering(await direct.draftLetter(), job),
    'an update of a letter': { job: jobUpdate(job), letter: letterUpdate(letter) },
    'a removal of a letter': { job: jobUpdate(job), ...letterRemoval(letter) },
    'an erasure': { job: erased, forgets: 'job' },
  } satisfies Record<string, Change>;
}

function changesOfLetter(letter: LetterRecord, job: JobRecord): Record<string, Change> {
  const corrected = letterUpdate(letter, { isCorrected: true });
  return {
    'an update': {
      letter: letterUpdate(letter, { state: 'redriven' }),
      event: sampleEvent(job.key, 'redriven', { deadLetterId: letter.id }),
    },
    'a correction': { letter: { ...corrected, correctedBody: Buffer.from('fixed') } },
    'an update of a job': {
      letter: letterUpdate(letter),
      job: jobUpdate(job, { state: 'waiting' }),
    },
    'an erasure': letterErasure(letter),
    'a removal': letterRemoval(letter),
    'a removal with an update of a job': { ...letterRemoval(letter), job: jobUpdate(job) },
  };
}

export function revisions(test: DefineTest): void {
  for (const fate of ['changed', 'removed']) {
    test(`no change is written for a job that was ${fate} since its read`, async (setup) => {
      const { adapter, direct } = setup;
      const job = await direct.addJob('j1');
      const letter = await direct.addLetter({ jobKey: job.key });
      if (fate === 'removed') await adapter.removeJobs([job]);
      else await direct.write({ job: jobUpdate(job), step: finishedStep('send') });
      const changes = await changesOfJob(direct, job, letter);
      await assertRefused(direct, { key: job.key, id: letter.id }, changes);
    });

    test(`no change is written for a letter that was ${fate} since its read`, async (setup) => {
      const { direct } = setup;
      const letter = await direct.addLetter({}, await direct.addJob('j1'));
      const job = await direct.readJob(sha256('j1'));
      if (fate === 'removed') await direct.write(letterRemoval(letter));
      else await direct.write({ letter: letterUpdate(letter, { deliveries: 2 }) });
      await assertRefused(direct, { key: job.key, id: letter.id }, changesOfLetter(letter, job));
    });
  }

  test('an insert whose place is taken leaves the rest of its change unwritten', async (setup) => {
    const { direct } = setup;
    const job = await direct.addJob('j1');
    const letter = await direct.addLetter({ jobKey: job.key });
    const changes = {
      'a letter': deadLettering(await direct.draftLetter({ hash: letter.hash }), job),
      'a job': { ...letterErasure(letter), job: { after: erasedJob(job.key, job.consumer) } },
    };
    await assertRefused(direct, { key: job.key, id: letter.id }, changes);
  });

  test('removeJobs leaves a job that has changed, with its steps and events', async (setup) => {
    const { adapter, direct } = setup;
    const [changed, unchanged] = [await direct.addJob('j1'), await direct.addJob('j2')];
    await direct.write({ job: jobUpdate(changed), step: finishedStep('send') });
    const kept = await direct.snapshot(changed.key, '1');
    assertSame(await adapter.removeJobs([changed, unchanged]), 1);
    assertSame(await direct.snapshot(changed.key, '1'), kept);
    assertSame(await direct.readJob(unchanged.key), undefined);
  });
}
