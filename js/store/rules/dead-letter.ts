// How a message becomes a dead letter.
import { extended } from '../../extended.js';
import type { LetterChange } from '../adapter.js';
import { asLabel } from '../audit.js';
import type { DeadLetterCommand, Lease } from '../commands.js';
import type { DeadLettered } from '../records.js';
import {
  isUncertain as isUncertainStep,
  isUnfinished,
  type JobRecord,
  type LetterRecord,
  NOW,
  type Time,
} from '../stored.js';
import { isSameMessage } from './claim.js';
import {
  confirm,
  type Decision,
  eventOf,
  hasErasedLetter,
  jobUnder,
  type Known,
  lacks,
  predatesErasure,
  revise,
  signsOfErasure,
} from './decision.js';
import { isOfKind } from './kind.js';

/** A dead letter's members as erasure leaves them. Erasure also removes the letter's content. */
export const IMPERSONAL = {
  isOwnerless: false,
  isCorrected: false,
  isUncertain: false,
  subjectHashes: [],
  identifiers: {},
  messageId: undefined,
  type: undefined,
  resend: undefined,
} as const;

/** The answer is undefined if the job is another attempt's. */
export function deadLetter(known: Known, command: DeadLetterCommand) {
  const { message, lease, letters } = command;
  const key = message.key && message.key;
  const wanted = {
    key,
    steps: Boolean(lease ?? jobOfRefused(known, command)),
    newLetter: true,
    ...signsOfErasure(message, letters),
  };
  return (
    lacks(known, wanted) ??
    (lease ? deadLetterJob(known, command, lease) : deadLetterMessage(known, command))
  );
}

/** Returns the unfinished job that a refused message began, while its contract still took it. */
function jobOfRefused({ job }: Known, { refused }: DeadLetterCommand): JobRecord | undefined {
  if (!job || !refused || !isUnfinished(job)) return undefined;
  const hasSameContent = job.message.contentHashes[0] === refused.contentHash;
  return (hasSameContent && isOfKind(job, refused)) || isSameMessage(job, refused)
    ? job
    : undefined;
}

const hasUncertainStep = ({ steps }: Known) => [...(steps?.values() ?? [])].some(isUncertainStep);

/**
 * Dead-letters a job that ran. Its letter is opened and reported as new, whatever an operator did
 * with the letter of an earlier failure.
 */
function deadLetterJob(
  known: Known,
  command: DeadLetterCommand,
  lease: Lease,
): Decision<DeadLettered | undefined> {
  const job = jobUnder(known, lease);
  if (job?.state === 'dead-lettered' && job.deadLetterId !== undefined) {
    return { answer: { id: job.deadLetterId, isNew: true }, change: confirm(job) };
  }
  if (job?.state !== 'running') return { answer: undefined };
  const { before, after } = withDeliveryCounted(known, command);
  const { id: deadLetterId, reason } = after;
  const opened = extended(after, { state: 'open', jobKey: job.key } as const);
  const letter = withMessage(before, opened, command, hasUncertainStep(known));
  // Without an attempt, the handler did not run.
  const attempts = job.attempts - Number(command.attempt === undefined);
  const { contentHashes } = command;
  const isEdited = contentHashes && contentHashes[0] !== job.message.contentHashes[0];
  const edited = isEdited && { message: { ...job.message, contentHashes } };
  const ending = { state: 'dead-lettered', reason, deadLetterId, attempts, dueAt: NOW } as const;
  const ended = revise(job, { ...ending, ...edited });
  const event = Object.assign(eventOf(command, job.key), { deadLetterId });
  return { answer: { id: deadLetterId, isNew: true }, change: { job: ended, letter, event } };
}

/**
 * Dead-letters a message that has not been claimed, and any job that it began. The same message
 * reopens a letter that was redriven, but not one that was discarded or erased. A copy of an erased
 * job leaves an erased letter.
 */
function deadLetterMessage(
  known: Known,
  command: DeadLetterCommand,
): Decision<DeadLettered | undefined> {
  const { job, now = 0 } = known;
  const begun = jobOfRefused(known, command);
  if (begun?.state === 'running' && begun.dueAt > now) return { answer: undefined };
  const isUncertain = begun !== undefined && hasUncertainStep(known);
  const { before, after } = withDeliveryCounted(known, command);
  const isErased =
    job?.state === 'erased' || hasErasedLetter(known) || predatesErasure(known, command.message);
  let letter: LetterChange = { before, after };
  if (!before) {
    letter = isErased
      ? { after: { ...after, state: 'erased' } }
      : withMessage(before, after, command, isUncertain);
  } else if (before.state === 'open' || before.state === 'redriven') {
    const resend = before.isCorrected ? before.resend : command.letter.resend;
    const ofJob = begun && { jobKey: begun.key, isUncertain };
    letter = { before, after: { ...after, state: 'open', resend, ...ofJob } };
  }
  const state = letter.after?.state;
  const event = {
    ...eventOf(command, known.wanted.key),
    deadLetterId: after.id,
    ...(state !== 'open' && { messageId: undefined }),
  };
  const ending = { state: 'dead-lettered', reason: after.reason, deadLetterId: after.id } as const;
  // Under a closed letter nobody would see that the job is unfinished, so it stays overdue.
  const ended = begun && state === 'open' && { job: revise(begun, { ...ending, dueAt: NOW }) };
  return {
    answer: { id: after.id, isNew: state === 'open' && before?.state !== 'open' },
    change: { ...(ended || (job && confirm(job))), letter, event },
  };
}

/** Returns the message's letter with this delivery counted. */
function withDeliveryCounted(known: Known, command: DeadLetterCommand) {
  const { message, reason, error } = command;
  const hash = command.letters.hashes[0];
  const { issues = [], hint, router } = command.letter;
  const before = known.letters?.find(
    (it) => it.consumer === message.consumer && it.hash === hash && it.reason === reason,
  );
  const deliveries = (before?.deliveries ?? 0) + 1;
  const delivery = { deliveries, lastSeenAt: NOW, error, issues, hint, router };
  const after: LetterRecord<Time> = extended(before ?? newLetter(known, command), delivery);
  return { before, after };
}

/** A new letter has no personal data yet. */
function newLetter(known: Known, { message, reason, letters }: DeadLetterCommand) {
  const { id, createdAt } = known.newLetter as NonNullable<Known['newLetter']>;
  const { consumer, version, bytes } = message;
  const [hash, jobKey] = [letters.hashes[0], known.wanted.key];
  const letter = { id, createdAt, revision: 0, consumer, hash, reason, jobKey, version, bytes };
  return Object.assign(letter, { state: 'open' as const }, IMPERSONAL);
}

function withMessage(
  before: LetterRecord | undefined,
  letter: LetterRecord<Time>,
  { message, letter: input }: DeadLetterCommand,
  isUncertain: boolean,
): LetterChange {
  const { body, errorMessage, stack, resend, jobType } = input;
  const after = extended(letter, {
    isOwnerless: message.subjectHashes.length === 0,
    isCorrected: false,
    isUncertain,
    subjectHashes: message.subjectHashes,
    identifiers: message.identifiers,
    messageId: asLabel(message.messageId),
    type: jobType,
    resend,
  });
  return { before, after, content: { body, errorMessage, stack } };
}
