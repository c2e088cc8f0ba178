// Finds every record that a store holds about one subject, and erases each through the rules.

import { optionalObject } from '../options.js';
import { type ActionOptions, actionOf } from './action.js';
import { type Desk, inChunks } from './desk.js';
import { checkedSubjectHash, type Subject, tombstoneOf } from './keys.js';
import { RELEASED, removeSpentObjects } from './offload-removal.js';
import { type Offload, offloaderOf, STORE_HOME } from './offloads.js';
import { searchOwnerless } from './ownerless.js';
import type { JobRecord, LetterRecord } from './stored.js';

/** The options of `store.erase`. */
export interface EraseOptions extends ActionOptions {
  /**
   * The result of `s3Offload`, so that the subject's objects in S3 are deleted too. Default: they
   * stay until `prune` is called with this option.
   */
  readonly offload?: Offload | undefined;
}

/** The result of `store.erase`: how many records of each kind held the subject's data. */
export interface Erased {
  readonly jobs: number;
  readonly deadLetters: number;
  /** Includes offloaded messages. */
  readonly payloads: number;
  /**
   * How many offloaded messages are still in S3 because `offload` was not given. Absent if none.
   */
  readonly notDeleted?: number;
  /** How many messages were removed from an outbox. Absent if none. */
  readonly outbox?: number;
  /**
   * How many dead letters were kept although they may be the subject's. Absent if none. These
   * letters name no subject, and a search of their bodies was impossible or inconclusive. Inspect
   * them, and discard any that are the subject's.
   */
  readonly notSearched?: number;
}

const KEYS_AT_ONCE = 500;

/**
 * The tombstone is written first, so that no earlier message of the subject's is stored again. Each
 * job is erased after its dead letters, because some letters can be found only through their job.
 * An interrupted erasure can therefore be run again.
 */
export async function erase(desk: Desk, subject: Subject, options?: EraseOptions): Promise<Erased> {
  const { adapter, ledger } = desk;
  const subjectHash = checkedSubjectHash(subject);
  optionalObject(options, "erase's options", '{ dryRun: true }');
  const { offload, ...action } = options ?? {};
  const { actor, isDryRun } = actionOf(action, 'erase');
  const offloader = offloaderOf(offload);
  if (!isDryRun) await adapter.leaveTombstone(tombstoneOf(subjectHash));
  const { mentioning, undecided } = await searchOwnerless(desk, subject);
  const jobs = new Map<string, JobRecord>();
  const letterIds = new Set<string>();
  let outbox = 0;
  // A worker may store a dead letter until its job is erased, so repeat until nothing new is found.
  for (let isFirst = true; ; isFirst = false) {
    const newJobs = (await adapter.findJobs({ subjectHash, limit: undefined })).filter(
      ({ key }) => !jobs.has(key),
    );
    for (const job of newJobs) jobs.set(job.key, job);
    const found = [...mentioning, ...(await lettersOf(desk, subjectHash, jobs))];
    const letters = found.filter(({ id }) => !letterIds.has(id) && letterIds.add(id));
    if (!isFirst && newJobs.length + letters.length === 0) break;
    outbox +=
      (await adapter.outbox?.erase(
        subjectHash,
        letters.map(({ id }) => id),
        isDryRun,
      )) ?? 0;
    if (isDryRun) break;
    await inChunks(letters, ({ id, jobKey }) =>
      ledger.run({ type: 'eraseLetter', id, jobKey, actor }),
    );
    const withLetters = new Set(letters.map(({ jobKey }) => jobKey));
    await inChunks(newJobs, ({ key, consumer }) =>
      ledger.run({ type: 'eraseJob', key, consumer, actor, hasLetter: withLetters.has(key) }),
    );
  }
  const notSearched = undecided.filter((id) => !letterIds.has(id)).length;
  const payloads = await adapter.payloads.erase(subjectHash, isDryRun);
  // A pointer may still be queued. Its object's tombstone tells the consumer that nothing was lost.
  const owned = isDryRun ? [] : await adapter.offloads.release(subjectHash, true);
  await inChunks(owned, ({ name }) => adapter.leaveTombstone(tombstoneOf(name)));
  const homes = (await adapter.offloads.release(subjectHash, isDryRun)).map(({ home }) => home);
  const released = { until: RELEASED, mayBeUploading: true };
  if (!isDryRun) await removeSpentObjects(adapter.offloads, offloader, released);
  const notDeleted = homes.filter((id) => id !== STORE_HOME && id !== offloader?.home.id).length;
  return {
    jobs: jobs.size,
    deadLetters: letterIds.size,
    payloads: payloads + homes.length,
    ...(notDeleted > 0 && { notDeleted }),
    ...(outbox > 0 && { outbox }),
    ...(notSearched > 0 && { notSearched }),
  };
}

/** Finds the subject's dead letters, and any under its jobs' keys that belong to nobody else. */
async function lettersOf(desk: Desk, subjectHash: string, jobs: Map<string, JobRecord>) {
  const letters = await desk.letters({ subjectHash }, 'any');
  const keys = [...jobs.keys()];
  for (let from = 0; from < keys.length; from += KEYS_AT_ONCE) {
    const underKeys = await desk.letters({ jobKeys: keys.slice(from, from + KEYS_AT_ONCE) }, 'any');
    const goesWithJob = ({ isOwnerless, subjectHashes: [owner], jobKey = '' }: LetterRecord) =>
      isOwnerless || jobs.get(jobKey)?.message.subjectHashes.includes(owner);
    letters.push(...underKeys.filter(goesWithJob));
  }
  return letters;
}
