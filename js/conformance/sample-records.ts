// Records and changes for the tests that call an adapter directly. They have the shapes that the
// rules give them, because an adapter may rely on those shapes.
import { randomInt, randomUUID } from 'node:crypto';
import { sha256 } from '../sha256.js';
import type { Change, LetterChange } from '../store/adapter.js';
import { revise } from '../store/rules/decision.js';
import {
  type JobRecord,
  type LetterRecord,
  type MessageRecord,
  NOW,
  type StepRecord,
  type Time,
  type TrailEvent,
} from '../store/stored.js';

const consumer = 'mailer';
const newRevision = () => randomInt(1, 2 ** 31);

export function sampleMessage(members: Partial<MessageRecord> = {}): MessageRecord {
  const hashes = { contentHashes: [sha256('content')], subjectHashes: [sha256('c1')] };
  return { contract: 'digest', version: 1, identifiers: {}, ...hashes, ...members };
}

/** A running job, whose key is the hash of `name`. */
export function sampleJob(name: string, members: Partial<JobRecord<Time>> = {}): JobRecord<Time> {
  return {
    ...{ key: sha256(name), revision: newRevision(), consumer, state: 'running' },
    ...{ token: randomUUID(), attempts: 1, deferrals: 0, takeovers: 0 },
    ...{ createdAt: NOW, openedAt: NOW, updatedAt: NOW, dueAt: { afterMs: 30_000 } },
    message: sampleMessage(),
    ...members,
  };
}

/** An open dead letter, whose hash is that of its id. */
export function sampleLetter(
  { id, createdAt }: Pick<LetterRecord, 'id' | 'createdAt'>,
  members: Partial<LetterRecord<Time>> = {},
): LetterRecord<Time> {
  return {
    ...{ id, createdAt, revision: newRevision(), consumer, hash: sha256(id), reason: 'GONE' },
    ...{ state: 'open', deliveries: 1, lastSeenAt: NOW, bytes: 4, issues: [] },
    ...{ isUncertain: false, isCorrected: false, isOwnerless: false },
    ...{ subjectHashes: [sha256('c1')], identifiers: {} },
    ...members,
  };
}

export function finishedStep(name: string, result = '1'): StepRecord<Time> {
  return { name, openCalls: [], startedAt: NOW, finishedAt: NOW, result };
}

export function sampleEvent(
  jobKey: string | undefined,
  event: TrailEvent['event'],
  members: Partial<TrailEvent> = {},
): TrailEvent {
  return { consumer, jobKey, event, ...members };
}

export function jobUpdate(job: JobRecord, members: Partial<JobRecord<Time>> = {}) {
  return revise(job, { ...members, revision: newRevision() });
}

export function letterUpdate(
  letter: LetterRecord,
  members: Partial<LetterRecord<Time>> = {},
): LetterChange {
  return { before: letter, after: { ...letter, ...members, revision: newRevision() } };
}

/** The change that adds a dead letter, and that ends its job if one is given. */
export function deadLettering(letter: LetterRecord<Time>, job?: JobRecord): Change {
  const { id: deadLetterId, reason } = letter;
  const jobKey = job?.key ?? letter.jobKey;
  return {
    ...(job && { job: jobUpdate(job, { state: 'dead-lettered', reason, deadLetterId }) }),
    letter: { after: { ...letter, jobKey }, content: { body: Buffer.from('body') } },
    event: sampleEvent(jobKey, 'dead-lettered', { deadLetterId, reason }),
  };
}

export const letterRemoval = (before: LetterRecord): Change => ({
  letter: { before },
  forgets: 'letter',
});

export function letterErasure(letter: LetterRecord): Change {
  const erased = letterUpdate(letter, { state: 'erased', subjectHashes: [] });
  return { letter: { ...erased, content: {} }, forgets: 'letter' };
}
