// Who may start an attempt at a job, and when.
import type { Change } from '../adapter.js';
import type { ClaimCommand } from '../commands.js';
import type { Claim, Claimed, Unavailable } from '../records.js';
import { isUnfinished, type JobRecord, type MessageRecord, NOW, type Time } from '../stored.js';
import {
  bytesOf,
  confirm,
  type Decision,
  erasedJob,
  eventOf,
  hasErasedLetter,
  type Known,
  lacks,
  predatesErasure,
  revise,
  signsOfErasure,
} from './decision.js';
import { compareKinds } from './kind.js';

const ERASED: Claim = { found: 'erased', result: null };
const FIRST_ATTEMPT: Claimed = {
  found: 'claimed',
  attempt: 1,
  deferrals: 0,
  ageMs: 0,
  reason: undefined,
  deferredFor: undefined,
};

export function claim(known: Known, command: ClaimCommand): Decision<Claim> {
  const { message, lease, letters } = command;
  const { job, now } = known;
  const { key } = lease;
  if (now === undefined) {
    const unlessErased = signsOfErasure(message, letters);
    const { lettersAt, tombstones } = unlessErased;
    const needs = { key, lettersAt, tombstones, startedAt: command.takesOver };
    if (!known.isLikelyNew) return { needs };
    return { answer: FIRST_ATTEMPT, change: create(command, unlessErased), ifRefused: needs };
  }
  if (job) return claimExisting(known, job, command, now);
  if (hasErasedLetter(known)) return { answer: ERASED };
  if (!predatesErasure(known, message)) return { answer: FIRST_ATTEMPT, change: create(command) };
  const { consumer, version } = message;
  const event = { consumer, jobKey: key, event: 'erased' } as const;
  return { answer: ERASED, change: { job: { after: erasedJob(key, consumer, version) }, event } };
}

function create(command: ClaimCommand, unlessErased?: Change['unlessErased']): Change {
  const { message, lease } = command;
  const { key } = lease;
  const after: JobRecord<Time> = {
    key,
    revision: 0,
    consumer: message.consumer,
    state: 'running',
    token: lease.token,
    attempts: 1,
    deferrals: 0,
    takeovers: 0,
    createdAt: NOW,
    openedAt: NOW,
    updatedAt: NOW,
    dueAt: { afterMs: lease.leaseMs },
    reason: undefined,
    deadLetterId: undefined,
    result: undefined,
    message: messageOf(command),
  };
  return {
    job: { after },
    event: Object.assign(eventOf(command, key), { attempt: 1 }),
    unlessErased,
  };
}

function claimExisting(
  known: Known,
  job: JobRecord,
  command: ClaimCommand,
  now: number,
): Decision<Claim> {
  const { state, attempts, takeovers, reason = '', deadLetterId } = job;
  if (state === 'erased' || predatesErasure(known, command.message)) return { answer: ERASED };
  if (state === 'running' && job.token === command.lease.token) {
    // The client has sent this claim again, after losing its reply.
    return { answer: claimed(job, now), change: confirm(job) };
  }
  const conflict = findConflict(known, job, command);
  if (conflict) return conflict;
  if (state === 'completed') return { answer: { found: state, result: bytesOf(job.result) } };
  if (state === 'dead-lettered' && deadLetterId !== undefined) {
    return {
      answer: { found: state, reason, deadLetterId, isSameMessage: isSameMessage(job, command) },
    };
  }
  // A job that is still dead-lettered here has lost its letter to `prune`, and so starts afresh.
  const found = state === 'waiting' ? state : 'running';
  const unavailable: Unavailable = {
    found,
    dueInMs: Math.ceil(job.dueAt - now),
    attempts,
    takeovers,
    isSameMessage: isSameMessage(job, command),
  };
  const isFree =
    state !== 'running' || (command.takesOver && !mayStillRun(known, job, command, now));
  // A copy must not shorten the wait. But the very message that was delayed has most likely been
  // released on purpose, as by BullMQ's `promote`.
  const isDue = job.dueAt <= now || (state === 'waiting' && unavailable.isSameMessage);
  if (!isDue || !isFree) return { answer: unavailable };
  return { ...takeOver(job, command, now), ifLocked: unavailable };
}

const wasSnoozed = ({ state, reason }: JobRecord) => state === 'waiting' && reason === 'SNOOZED';

export function isSameMessage(
  { message }: JobRecord,
  { origin }: Pick<ClaimCommand, 'origin'>,
): boolean {
  return origin !== undefined && origin === message.origin;
}

/**
 * No lease can be renewed while the database restarts. So the holder of a lease from before the
 * restart gets one more `leaseMs` before its job is taken over.
 */
function mayStillRun({ startedAt }: Known, job: JobRecord, { lease }: ClaimCommand, now: number) {
  return startedAt !== undefined && job.updatedAt < startedAt && now < startedAt + lease.leaseMs;
}

function findConflict(known: Known, job: JobRecord, command: ClaimCommand) {
  const { version, contentHashes } = job.message;
  const { contentHash, comparableHash, spelledComparableHash = comparableHash } = command;
  // A message never conflicts with itself, even if its handler has edited it.
  const hasSameContent =
    isSameMessage(job, command) ||
    [contentHash, comparableHash, spelledComparableHash].some((it) => contentHashes.includes(it));
  const { otherContract, isOtherType } = compareKinds(job, command);
  const conflict: Decision<Claim> = { answer: { found: 'conflict', otherContract, isOtherType } };
  const isSameVersion =
    version === command.message.version || (version === undefined && command.lacksVersion);
  const isComparable = !command.ignoresConflicts && isSameVersion;
  if (isOtherType || (isComparable && !hasSameContent)) return conflict;
  if (otherContract === undefined) return undefined;
  if (!isUnfinished(job) || !hasSameContent) return conflict;
  // While a contract's rename is being deployed, old workers meet jobs under the new name, so the
  // claim is allowed. It is refused once the job has steps, because a job that really belongs to
  // another contract would take those steps for its own.
  return lacks(known, { steps: true }) ?? (known.steps?.size ? conflict : undefined);
}

function takeOver(job: JobRecord, command: ClaimCommand, now: number) {
  const hasExpired = job.state === 'running';
  // The time that a job spends snoozed does not count toward `retry.maxAgeMs`.
  const startsAfresh = job.state === 'dead-lettered' || wasSnoozed(job);
  const changes = {
    state: 'running',
    token: command.lease.token,
    attempts: job.attempts + 1,
    takeovers: job.takeovers + Number(hasExpired),
    reason: hasExpired ? 'LEASE_EXPIRED' : undefined,
    openedAt: startsAfresh ? now : job.openedAt,
    deadLetterId: undefined,
    message: mergeMessages(job.message, messageOf(command)),
  } as const;
  const revised = revise(job, { ...changes, dueAt: { afterMs: command.lease.leaseMs } });
  const event = { ...eventOf(command, job.key), attempt: changes.attempts, reason: changes.reason };
  const deferredFor = job.state === 'waiting' ? job.reason : undefined;
  const answer = { ...claimed({ ...job, ...changes }, now), deferredFor };
  return { answer, change: { job: revised, event } };
}

function claimed({ attempts, deferrals, openedAt, reason }: JobRecord, now: number): Claimed {
  const ageMs = now - openedAt;
  return {
    ...FIRST_ATTEMPT,
    attempt: attempts,
    deferrals,
    ageMs,
    reason: reason as Claimed['reason'],
  };
}

function messageOf(command: ClaimCommand): MessageRecord {
  const { message, contract, jobType: type, contentHash, comparableHash, origin } = command;
  const { version, identifiers, subjectHashes } = message;
  const contentHashes = contentHashesOf(contentHash, comparableHash);
  return {
    contract,
    type,
    version,
    contentHashes,
    origin,
    subjectHashes,
    identifiers,
  };
}

export function contentHashesOf(content: string, comparable: string): string[] {
  return content === comparable ? [content] : [content, comparable];
}

/** A job keeps its earlier subjects too, since its steps may hold their data. */
function mergeMessages(known: MessageRecord, latest: MessageRecord): MessageRecord {
  const { contract, version, origin } = latest;
  // A handler may have edited its message. Copies still have the content that was published.
  const isEdited = origin !== undefined && origin === known.origin && version === known.version;
  const { contentHashes } = isEdited ? known : latest;
  const type = latest.type ?? known.type;
  const subjectHashes = [...new Set([...known.subjectHashes, ...latest.subjectHashes])];
  const isSame =
    contract === known.contract &&
    type === known.type &&
    version === known.version &&
    origin === known.origin &&
    contentHashes.join() === known.contentHashes.join() &&
    subjectHashes.length === known.subjectHashes.length;
  return isSame
    ? known
    : { ...known, contract, type, version, contentHashes, origin, subjectHashes };
}
