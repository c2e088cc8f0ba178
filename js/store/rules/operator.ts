// What an operator's actions do to a dead letter and its job, and what erasure and pruning leave.
import type { Change } from '../adapter.js';
import type {
  CorrectCommand,
  EraseJobCommand,
  LetterCommand,
  ResolveCommand,
} from '../operator-commands.js';
import {
  isUnattended,
  isUncertain,
  type JobRecord,
  type LetterRecord,
  NOW,
  type Time,
  type TrailEvent,
} from '../stored.js';
import { contentHashesOf } from './claim.js';
import { IMPERSONAL } from './dead-letter.js';
import {
  type Decision,
  erasedJob,
  jobOfLetter,
  type Known,
  lacks,
  NO_MESSAGE,
  revise,
  textOf,
} from './decision.js';
import { withStep } from './steps.js';

/** The dead letter and its job as they were before the action. */
export interface Acted {
  readonly letter: LetterRecord;
  readonly job: JobRecord | undefined;
}

export function actOnLetter(known: Known, command: LetterCommand): Decision<Acted | undefined> {
  const { id: letterId, type } = command;
  const letter = known.letters?.find(({ id }) => id === letterId);
  const adopted = type === 'correct' && command.begunWith ? command.key : undefined;
  const key = adopted ?? (letter ? letter.jobKey : command.jobKey);
  const tombstones = type === 'correct' ? command.tombstones : undefined;
  const lacking = lacks(known, { letterId, key, steps: type === 'resolve', tombstones });
  if (lacking) return lacking;
  const job = letter && jobOfLetter(known, letter);
  const change = letter && changeOf(known, letter, job, command);
  return letter && change ? { answer: { letter, job }, change } : { answer: undefined };
}

function changeOf(
  known: Known,
  letter: LetterRecord,
  job: JobRecord | undefined,
  command: LetterCommand,
): Change | undefined {
  const isOpen = letter.state === 'open';
  const actor = 'actor' in command ? command.actor : undefined;
  const { consumer, jobKey, id: deadLetterId } = letter;
  const auditEvent = (event: TrailEvent['event']) => ({
    consumer,
    jobKey,
    deadLetterId,
    actor,
    event,
  });
  switch (command.type) {
    case 'discard':
      return isOpen ? { ...discard(letter, job), event: auditEvent('discarded') } : undefined;
    case 'resolve':
      if (command.asOf !== undefined && (!isOpen || Math.floor(letter.lastSeenAt) > command.asOf))
        return undefined;
      return job && resolve(known, job, command, auditEvent('resolved'));
    case 'correct':
      if (!isOpen || known.erasedAt !== undefined) return undefined;
      if (command.begunWith) return adopt(known, letter, command, auditEvent('corrected'));
      return correct(letter, job, command, auditEvent('corrected'));
    case 'reopen':
      return isOpen && !letter.isUncertain ? reopen(letter, job) : undefined;
    case 'closeAgain': {
      if (!isOpen || job?.state !== 'waiting' || job.token !== undefined) return undefined;
      const { attempts, deferrals, openedAt } = command.was;
      return { job: revise(job, { ...closed(letter), attempts, deferrals, openedAt }) };
    }
    case 'markRedriven': {
      // If `deliveries` has risen, the message has failed again already.
      const isSent = isOpen && letter.deliveries === command.deliveries;
      return {
        letter: altered(letter, isSent ? { state: 'redriven' } : {}),
        event: auditEvent('redriven'),
      };
    }
    case 'eraseLetter':
      return letter.state === 'erased'
        ? undefined
        : { ...erase(known, letter), event: auditEvent('erased') };
    case 'pruneLetter':
      return letter.revision === command.revision ? prune(letter, job) : undefined;
  }
}

function altered(letter: LetterRecord, changes: Partial<LetterRecord<Time>>) {
  return { before: letter, after: { ...letter, ...changes } };
}

const closed = ({ reason }: LetterRecord) => ({ state: 'dead-lettered', reason }) as const;

/**
 * Erasure finds a letter that has no subject by searching its body. Discarding removes the body, so
 * it also removes from such a letter's events whatever erasure could no longer find.
 */
function discard(letter: LetterRecord, job: JobRecord | undefined): Change {
  const { isOwnerless, subjectHashes, type } = letter;
  const kept = { isOwnerless, subjectHashes, type, isUncertain: letter.isUncertain };
  return {
    letter: { ...altered(letter, { ...IMPERSONAL, ...kept, state: 'discarded' }), content: {} },
    forgets: isOwnerless ? 'letter' : undefined,
    // An interrupted redrive may have left the job waiting. Close it, or it would be overdue for
    // ever.
    ...(job?.state === 'waiting' && { job: revise(job, closed(letter)) }),
  };
}

function resolve(known: Known, job: JobRecord, command: ResolveCommand, auditEvent: TrailEvent) {
  const step = known.steps?.get(command.step);
  if (!step || !isUncertain(step)) return undefined;
  const ending = command.as === 'sent' && { finishedAt: NOW, result: textOf(command.result) };
  const event = { ...auditEvent, step: step.name, resolvedAs: command.as };
  return { ...withStep(known, job, { ...step, openCalls: [], ...ending }), event };
}

function correct(
  letter: LetterRecord,
  job: JobRecord | undefined,
  command: CorrectCommand,
  auditEvent: TrailEvent,
  ending?: Partial<JobRecord<Time>>,
): Change {
  const { resend, version, body: correctedBody } = command;
  const jobKey = command.key;
  const subjectHashes = [...new Set([...letter.subjectHashes, ...command.subjectHashes])];
  const contentHashes = contentHashesOf(command.contentHash, command.comparableHash);
  return {
    letter: {
      ...altered(letter, { jobKey, resend, subjectHashes, isCorrected: true }),
      correctedBody,
    },
    event: { ...auditEvent, jobKey },
    // The job takes the corrected body's hashes, so that the redriven message does not conflict
    // with it.
    ...(job?.key === jobKey && {
      job: revise(job, { ...ending, message: { ...job.message, version, contentHashes } }),
    }),
  };
}

/** Corrects a letter, and ends under it the job that its message began. */
function adopt(
  { job, now = 0 }: Known,
  letter: LetterRecord,
  command: CorrectCommand,
  auditEvent: TrailEvent,
): Change | undefined {
  if (!job || !isUnattended(job, now) || job.message.contentHashes[0] !== command.begunWith)
    return undefined;
  const ending = { ...closed(letter), deadLetterId: letter.id, token: undefined, dueAt: NOW };
  return correct(letter, job, command, auditEvent, ending);
}

/** The job starts afresh, but keeps its steps. Its old lease token stops being valid. */
function reopen(letter: LetterRecord, job: JobRecord | undefined): Change {
  const checked = { letter: altered(letter, {}) };
  if (job?.state !== 'dead-lettered' && job?.state !== 'waiting') return checked;
  const fresh = { token: undefined, reason: undefined, attempts: 0, deferrals: 0 };
  return {
    ...checked,
    job: revise(job, { state: 'waiting', ...fresh, openedAt: NOW, dueAt: NOW }),
  };
}

/**
 * If no job has the letter's key, an erased job is added under that key. Otherwise a later contract
 * that accepts the message would run it.
 */
function erase({ job }: Known, letter: LetterRecord): Change {
  const { jobKey, consumer, version } = letter;
  return {
    letter: { ...altered(letter, { ...IMPERSONAL, state: 'erased' }), content: {} },
    forgets: 'letter',
    ...(jobKey !== undefined && !job && { job: { after: erasedJob(jobKey, consumer, version) } }),
  };
}

/**
 * Once its open letter is pruned, a job could never be redriven, so its next delivery may claim it.
 * The letter's events that stay in a job's trail lose their personal data, since the letter may
 * belong to another subject than the job.
 */
function prune(letter: LetterRecord, job: JobRecord | undefined): Change {
  const isStranded = letter.state === 'open' && job?.state === 'dead-lettered';
  const released = { deadLetterId: undefined, attempts: 0 };
  return {
    letter: { before: letter },
    forgets: 'letter',
    ...(isStranded && { job: revise(job, { ...released, updatedAt: job.updatedAt }) }),
  };
}

/**
 * Erasure removes the job's token. A running attempt can then store nothing more, and soon learns
 * that its lease is lost. The job keeps its due time, so that it is not pruned before its message
 * has come back.
 */
export function eraseJob(known: Known, command: EraseJobCommand): Decision<boolean> {
  const { key: jobKey, actor, hasLetter } = command;
  const { job } = known;
  if (job?.state === 'erased') return { answer: false };
  // A database that has evicted the record may still hold the job's steps and events.
  const remains = { job: { after: erasedJob(jobKey, command.consumer) }, forgets: 'job' } as const;
  if (!job) return lacks(known, { key: jobKey }) ?? { answer: true, change: remains };
  const { contract, version } = job.message;
  const emptied = { token: undefined, result: undefined, reason: undefined };
  const erased = revise(job, {
    state: 'erased',
    ...emptied,
    message: { ...NO_MESSAGE, contract, version },
  });
  const event = { consumer: job.consumer, jobKey, actor, event: 'erased' } as const;
  return {
    answer: true,
    change: { job: erased, forgets: 'job', event: hasLetter ? undefined : event },
  };
}
