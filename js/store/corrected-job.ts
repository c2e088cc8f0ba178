// Finds out which job a corrected body is, and refuses it unless that is its dead letter's own.
import type { Delivery } from '../transport/delivery.js';
import { type BodyComparison, compareBodies, type Route } from './compare-bodies.js';
import { CorrectionError, jobIsBusy } from './correction-error.js';
import type { DeadLetter } from './dead-letters.js';
import type { Desk } from './desk.js';
import { history, type JobHistory } from './history.js';
import { isOfKind, kindOf } from './rules/kind.js';
import { isUnattended, isUnfinished, type JobRecord } from './stored.js';

interface BodiesOfCorrection {
  readonly original: Buffer;
  readonly body: Buffer;
  readonly route: Route;
  readonly delivery: Delivery;
  /** The hashes of the subjects that the letter is stored under. */
  readonly owners: readonly string[];
  /** Whether the original may be behind an envelope or a pointer that the caller did not name. */
  readonly mayBeWrapped: boolean;
}

export async function correctedJob(
  desk: Desk,
  letter: DeadLetter,
  { original, body, route, delivery, owners, mayBeWrapped }: BodiesOfCorrection,
) {
  const compare = (ran?: JobRecord) =>
    compareBodies(original, body, route, delivery, {
      hasRun: ran !== undefined,
      subjectHashes: [...owners, ...(ran?.message.subjectHashes ?? [])],
    });
  const first = compare();
  const { key, stored, isFree } = await jobUnderKeyOf(desk, first);
  const ended = await jobEndedBy(desk, letter);
  // A letter does not know its job if the contract could no longer read the job's key.
  const isBegun =
    !ended &&
    !!stored &&
    isUnfinished(stored) &&
    isOfKind(stored, kindOf(route.contract, letter.type)) &&
    stored.message.contentHashes[0] === first.originalHash;
  if (isBegun && !isFree) throw jobIsBusy(letter.id);
  const ran = isBegun ? stored : ended;
  const { job, change, notCompared, lacksIdentity } = ran ? compare(ran) : first;
  // Without this check, any key and subject would pass for the ones that cannot be found.
  const wasRead = owners.length > 0 || notCompared.some((field) => field in letter.identifiers);
  if (lacksIdentity && wasRead && mayBeWrapped && !letter.isCorrected && !ran) {
    const text = 'needs its consumer, envelope or offload: this contract finds no key in its body';
    throw new CorrectionError('WRONG_CONSUMER', `Dead letter ${letter.id} ${text}.`);
  }
  if (change) throw new CorrectionError(change.code, change.message);
  if (!ran) checkKeyIsFree(await history(desk, key), letter);
  else if (key !== ran.key) {
    throw new CorrectionError('KEY_CHANGED', "By this contract, the body has another job's key.");
  }
  return { job, key, notCompared, begunWith: isBegun ? first.originalHash : undefined };
}

/** The job that ran, and ended in this letter. */
async function jobEndedBy(desk: Desk, { id, jobKey: key }: DeadLetter) {
  const known = key ? await history(desk, key) : undefined;
  if (!wasClaimed(known) || known?.deadLetterId !== id) return undefined;
  return (await desk.ledger.read({ key })).job;
}

/** The key that a consumer will give the corrected body, and any job that is stored under it. */
async function jobUnderKeyOf({ ledger }: Desk, { key, spelledKey }: BodyComparison) {
  const asSpelled = spelledKey === undefined ? undefined : await ledger.read({ key: spelledKey });
  const { job: stored, now = 0 } = asSpelled?.job ? asSpelled : await ledger.read({ key });
  return {
    key: stored?.key ?? key,
    stored,
    isFree: stored !== undefined && isUnattended(stored, now),
  };
}

/** Having a history does not show that a job ran, since a refused message has a history too. */
function wasClaimed(job: JobHistory | undefined): boolean {
  return job?.events.some(({ event }) => event === 'claimed') ?? false;
}

function checkKeyIsFree(job: JobHistory | undefined, { id }: DeadLetter): void {
  if (job?.state === 'erased')
    throw new CorrectionError('ERASED', "The job with the corrected body's key has been erased.");
  const advice = 'Discard this dead letter, or publish a new job under another key.';
  if (wasClaimed(job)) {
    throw new CorrectionError('KEY_TAKEN', `A job with this key is ${job?.state}. ${advice}`);
  }
  const last = job?.events.at(-1);
  if (last?.event === 'redriven' && last.deadLetterId !== id) {
    const text = `Dead letter ${last.deadLetterId} has this key, and is on its way. ${advice}`;
    throw new CorrectionError('KEY_TAKEN', text);
  }
}
