// Removes the records that are past their retention.

import { optionalObject, refuseUnknown, spanMs, wholeNumber } from '../options.js';
import { type Desk, inChunks } from './desk.js';
import { keepObjectsOfLetters, removeSpentObjects } from './offload-removal.js';
import { type Offload, offloaderOf } from './offloads.js';
import { sweepPulses } from './pulses.js';
import { isFromOutbox, isUnfinished, type JobRecord, type LetterRecord } from './stored.js';

/** How long `store.prune` keeps each kind of record. */
export interface Retention {
  /**
   * How long a job's record outlives its last change. A message that is redelivered after that is
   * a new job, so keep this above the broker's own retention. Default 30 days.
   */
  readonly jobsMs?: number | undefined;
  /** How long a closed dead letter is kept after it was last dead-lettered. Default 30 days. */
  readonly deadLettersMs?: number | undefined;
  /**
   * How long an open dead letter is kept after it was last dead-lettered. Default: the letter and
   * its job are kept for ever. An open letter may be the only copy of its message, and its job may
   * be the only record that an effect, such as an email, has already happened.
   */
  readonly openDeadLettersMs?: number | undefined;
  /** The most records to remove in one statement. Default 1,000. */
  readonly batchSize?: number | undefined;
  /**
   * The result of `s3Offload`, so that its objects are deleted `jobsMs` after they were last
   * needed. Default: objects in S3 are not deleted.
   */
  readonly offload?: Offload | undefined;
}

/**
 * The result of `store.prune`: how many records of each kind were removed. Steps and audit events
 * are removed with their job or dead letter, and are not counted.
 */
export interface Pruned {
  readonly jobs: number;
  readonly deadLetters: number;
  /** Includes offloaded messages. */
  readonly payloads: number;
}

export const THIRTY_DAYS_MS = 30 * 86_400_000;

export function checkRetention(retention: Retention = {}) {
  optionalObject(retention, 'retention', '{ jobsMs: 86_400_000 }');
  const { jobsMs = THIRTY_DAYS_MS, deadLettersMs = THIRTY_DAYS_MS, ...others } = retention;
  const { openDeadLettersMs, batchSize = 1000, offload, ...rest } = others;
  refuseUnknown(rest, 'prune');
  spanMs(jobsMs, 'jobsMs', 0);
  spanMs(deadLettersMs, 'deadLettersMs', 0);
  if (openDeadLettersMs !== undefined) spanMs(openDeadLettersMs, 'openDeadLettersMs', 0);
  wholeNumber(batchSize, 'batchSize', 1, 1_000_000);
  offloaderOf(offload);
  return { jobsMs, deadLettersMs, openDeadLettersMs, batchSize, offload };
}

/** The part of a store that one pruning covers. */
export interface Share {
  /** Whether this consumer's jobs and dead letters are pruned. */
  has(consumer: string): boolean;
  /** How long other consumers need the records that belong to none, such as tombstones. */
  readonly othersNeedMs: number;
}

const WHOLE_STORE: Share = { has: () => true, othersNeedMs: 0 };

/** `isStopped` is called before each batch, and ends the pruning early if it returns true. */
export async function prune(
  desk: Desk,
  retention?: Retention,
  share = WHOLE_STORE,
  isStopped = () => false,
): Promise<Pruned> {
  const { jobsMs, deadLettersMs, openDeadLettersMs, batchSize, offload } =
    checkRetention(retention);
  const now = (await desk.ledger.read({})).now as number;
  await keepObjectsOfLetters(desk);
  const closed = ['redriven', 'discarded', 'erased'] as const;
  let deadLetters = 0;
  for (const state of openDeadLettersMs === undefined ? closed : [...closed, 'open' as const]) {
    const seenUntil = now - (state === 'open' ? (openDeadLettersMs as number) : deadLettersMs);
    // `until` selects nothing less, since a letter is created before it is last seen. It is here
    // because a store can search quickly by creation time.
    for await (const page of desk.pages({ seenUntil, until: seenUntil + 1 }, state)) {
      if (isStopped()) break;
      // An outbox has no worker that could prune for it.
      const isCommon = (letter: LetterRecord) =>
        state !== 'open' && isFromOutbox(letter) && letter.lastSeenAt <= now - share.othersNeedMs;
      const own = page.filter((letter) => share.has(letter.consumer) || isCommon(letter));
      const removed = await inChunks(own, ({ id, jobKey, revision }) =>
        desk.ledger.run({ type: 'pruneLetter', id, jobKey, revision }),
      );
      deadLetters += removed.filter(Boolean).length;
    }
  }
  const jobs = await pruneJobs(desk, share, { cutoff: now - jobsMs, limit: batchSize }, isStopped);
  const commonMs = Math.max(jobsMs, share.othersNeedMs);
  const expiry = { tombstonesMs: commonMs, countsMs: Math.max(commonMs, deadLettersMs), batchSize };
  if (!isStopped()) await sweepPulses(desk.adapter.pulses, commonMs);
  const payloads = isStopped() ? 0 : await desk.adapter.removeExpired(expiry);
  // The extra millisecond stops a retention of 0 from removing the objects kept for letters above.
  const until = Math.max(0, now - commonMs - 1);
  const objects = await removeSpentObjects(desk.adapter.offloads, offloaderOf(offload), {
    until,
    isStopped,
  });
  return { jobs, deadLetters, payloads: payloads + objects };
}

/**
 * A job is kept while an open dead letter has its key. A redrive needs the job's steps to know
 * which effects have already happened. A letter without a key may be that of any job that was left
 * unfinished before it, so such jobs are kept too.
 */
async function pruneJobs(
  desk: Desk,
  share: Share,
  { cutoff, limit }: { cutoff: number; limit: number },
  isStopped: () => boolean,
) {
  let total = 0;
  let keylessAt: number | undefined;
  for (let after: JobRecord | undefined; ; ) {
    const page = await desk.adapter.findJobs({ createdUntil: cutoff, after, limit });
    if (page.length === 0 || isStopped()) return total;
    after = page.at(-1);
    const old = page.filter(
      ({ consumer, updatedAt, dueAt }) =>
        share.has(consumer) && Math.max(updatedAt, dueAt) <= cutoff,
    );
    if (old.length === 0) continue;
    const open = await desk.letters({ jobKeys: old.map(({ key }) => key) }, 'open');
    const kept = new Set(open.map(({ jobKey }) => jobKey));
    for (const { key, updatedAt } of old.filter(isUnfinished)) {
      keylessAt ??= await lastKeylessLetterAt(desk);
      if (updatedAt <= keylessAt) kept.add(key);
    }
    total += await desk.adapter.removeJobs(old.filter(({ key }) => !kept.has(key)));
  }
}

async function lastKeylessLetterAt(desk: Desk): Promise<number> {
  let last = Number.NEGATIVE_INFINITY;
  for await (const page of desk.pages({}, 'open')) {
    for (const { jobKey, lastSeenAt } of page) if (!jobKey) last = Math.max(last, lastSeenAt);
  }
  return last;
}
