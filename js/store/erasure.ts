// Finds all that a store holds of one subject, and has the rules erase it.

import { isUtf8 } from 'node:buffer';
import { optionalObject } from '../options.js';
import { type ActionOptions, actionOf } from './action.js';
import { MAX_KEPT_BYTES } from './commands.js';
import { type Desk, inChunks } from './desk.js';
import { checkedSubjectHash, type Subject, tombstoneOf } from './keys.js';
import { removeSpentObjects } from './offload-removal.js';
import { type Offload, offloaderOf, STORE_HOME } from './offloads.js';
import { jobOfLetter } from './rules/decision.js';
import type { JobRecord, LetterContent, LetterRecord } from './stored.js';

export interface EraseOptions extends ActionOptions {
  /** From `s3Offload`. Without it, the subject's objects in S3 stay until a `prune` that has it. */
  readonly offload?: Offload | undefined;
}

/** How many records of each kind held something of the subject's. */
export interface Erased {
  readonly jobs: number;
  readonly deadLetters: number;
  /** Offloaded messages count too. */
  readonly payloads: number;
  /** Present if some of those are still in S3, because `offload` was not given. */
  readonly notDeleted?: number;
  /** Messages that were waiting in an outbox, if there were any. */
  readonly outbox?: number;
  /**
   * Present if some dead letters stay that may be the subject's. They name no subject, and their
   * bodies cannot be searched or do not settle it. Look at them, and discard those that are.
   */
  readonly notSearched?: number;
}

const KEYS_AT_ONCE = 500;
const BYTES_AT_ONCE = 8 * 1024 * 1024;

/**
 * The tombstone comes first, so that no earlier message is stored again. A job comes after its
 * letters, and is the way to them until then, so an erasure that is interrupted can be run again.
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
  // A worker may store a letter until its job is erased, so this goes on until nothing is new.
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
  const homes = await adapter.offloads.release(subjectHash, isDryRun);
  if (!isDryRun) await removeSpentObjects(adapter.offloads, offloader, 0);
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

/** The subject's own, and those under its jobs' keys that are nobody else's. */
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

async function searchOwnerless(desk: Desk, subject: Subject) {
  const spellings = spellingsOf(subject);
  const mentioning: LetterRecord[] = [];
  const undecided: string[] = [];
  for await (const page of desk.pages({ isOwnerless: true }, 'any')) {
    for await (const [letter, { body, correctedBody }] of withContents(desk, page)) {
      if (!body) continue;
      const holds = (text: string) => body.includes(text) || correctedBody?.includes(text);
      if (!spellings.some(holds)) {
        if (letter.bytes > MAX_KEPT_BYTES || !isUtf8(body)) undecided.push(letter.id);
        continue;
      }
      // A number may as well be a quantity, and a valid message may only speak of the subject.
      const isValid = jobOfLetter(await desk.ledger.read({ key: letter.jobKey }), letter);
      if (isValid || !Number.isNaN(Number(subject))) undecided.push(letter.id);
      else mentioning.push(letter);
    }
  }
  return { mentioning, undecided };
}

/** As a JSON string, also one that was encoded twice, or has its other characters escaped. */
function spellingsOf(subject: Subject): string[] {
  if (!Number.isNaN(Number(subject))) return [String(subject)];
  const plain = JSON.stringify(subject);
  const escaped = plain.replace(
    /[^\0-~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  return [
    ...new Set([plain, escaped].flatMap((text) => [text, JSON.stringify(text).slice(1, -1)])),
  ];
}

async function* withContents({ adapter }: Desk, letters: LetterRecord[]) {
  for (let from = 0, to = 0; from < letters.length; from = to) {
    for (let bytes = 0; to < letters.length && bytes < BYTES_AT_ONCE; to++)
      bytes += letters[to].bytes;
    const some = letters.slice(from, to);
    const contents = await adapter.readContents(some.map(({ id }) => id));
    yield* some.map((letter, at): [LetterRecord, LetterContent] => [letter, contents[at]]);
  }
}
