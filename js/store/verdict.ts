// Describes in words what has become of a job. Each sentence claims only what the job's records
// show.

import type { HistoryEvent } from './audit.js';
import type { JobHistory, LetterBrief } from './history.js';
import { explanationOf } from './reasons.js';
import { OVERDUE_AFTER_MS } from './status.js';
import { counted, errorText, moment } from './wording.js';

export interface Sentence {
  readonly text: string;
  /** The dead letter that the sentence is about. */
  readonly deadLetterId?: string;
}

export interface Verdict {
  readonly tone: 'good' | 'warn' | 'bad' | 'plain';
  readonly headline: string;
  readonly sentences: readonly Sentence[];
}

type OptionalSentence = string | Sentence | false | undefined;

function verdict(tone: Verdict['tone'], headline: string, ...parts: OptionalSentence[]): Verdict {
  const sentences = parts.flatMap((one) => (typeof one === 'string' ? { text: one } : one || []));
  return { tone, headline, sentences };
}

export function verdictOf(job: JobHistory, now: number): Verdict {
  if (job.state === 'erased') {
    return verdict('plain', 'Erased.', "Its subject's data was removed, and it will never run.");
  }
  const own = { completed, 'dead-lettered': deadLettered, running, waiting }[job.state](job, now);
  const others = (job.deadLetters ?? [])
    .filter(({ id, state }) => state === 'open' && id !== job.deadLetterId)
    .map(({ id, reason }) => ({
      text: `A message with this job's key is an open dead letter, as ${reason}. ${explanationOf(reason).meaning}`,
      deadLetterId: id,
    }));
  if (others.length === 0) return own;
  const sentences = [...own.sentences, ...others];
  if (own.tone !== 'good') return { ...own, sentences };
  return {
    tone: 'warn',
    headline: 'Completed, but another message with its key has not run.',
    sentences,
  };
}

function stepsIn({ steps }: JobHistory, wanted: string): string {
  return steps.flatMap(({ name, state }) => (state === wanted ? name : [])).join(', ');
}

function completed(job: JobHistory): Verdict {
  const done = stepsIn(job, 'done');
  if (done) {
    const advice = 'If nothing arrived, ask the provider.';
    return verdict('good', 'Completed.', `These steps took effect: ${done}.`, advice);
  }
  const meaning = 'The handler returned. If it sends through ctx.once, it chose to send nothing.';
  return verdict('good', 'Completed, with no step.', meaning);
}

function deadLettered(job: JobHistory): Verdict {
  const { reason = '', deadLetterId } = job;
  const letter = job.deadLetters?.find(({ id }) => id === deadLetterId);
  const headline = `Dead-lettered as ${reason}.`;
  if (!letter) {
    return verdict('bad', headline, 'Its dead letter was pruned, and cannot be redriven.');
  }
  const about = (text: string) => ({ text, deadLetterId: letter.id });
  if (letter.state === 'redriven') {
    return verdict('warn', 'Redriven.', about('No worker has claimed or refused it since.'));
  }
  const uncertain = stepsIn(job, 'uncertain');
  const { meaning, cure } = explanationOf(reason, uncertain !== '');
  return verdict(
    'bad',
    headline,
    meaning,
    finalErrorText(letter),
    uncertain !== '' && `Nobody knows whether these steps took effect: ${uncertain}.`,
    about(letter.state === 'open' ? cure : `It was ${letter.state}, and will not run.`),
  );
}

/**
 * The error is taken from the letter, because the trail may hold later errors of other messages.
 */
function finalErrorText({ reason, error }: LetterBrief): OptionalSentence {
  if (error) return error.name !== 'InvalidMessageError' && `It ended with ${errorText(error)}.`;
  return reason === 'RETRIES_EXHAUSTED' && 'Its last attempt ended without a word from its worker.';
}

function lastFailure({ events }: JobHistory): OptionalSentence {
  // A redrive counts attempts from 1 again, so failures from before it are ignored.
  const failed = events.findLast(
    ({ event, attempt }) => event === 'retry' || (event === 'claimed' && attempt === 1),
  );
  return failed?.error && `Attempt ${failed.attempt} failed with ${errorText(failed.error)}.`;
}

const isOverdue = ({ dueAt }: JobHistory, now: number) => now - Number(dueAt) > OVERDUE_AFTER_MS;

function running(job: JobHistory, now: number): Verdict {
  const { attempts, dueAt = new Date(now) } = job;
  if (Number(dueAt) > now) {
    const lease = `Attempt ${attempts} has begun, and its lease lasts until ${moment(dueAt, now)}.`;
    return verdict('plain', 'Running.', lease, attempts > 1 && lastFailure(job));
  }
  return verdict(
    isOverdue(job, now) ? 'bad' : 'warn',
    isOverdue(job, now) ? 'Overdue.' : 'Interrupted.',
    `The lease of attempt ${attempts} ended at ${moment(dueAt, now)}: its worker has died, stalled or lost the store.`,
    'No delivery has taken it over since.',
  );
}

/**
 * Finds the event that made a job wait. Other deliveries of the job leave `deferred` events too,
 * but those have no error.
 */
export function causeOfWaiting({ events, reason, attempts }: JobHistory): HistoryEvent | undefined {
  if (reason === undefined && attempts === 0) return undefined;
  return events.findLast((it) =>
    reason ? it.event === 'deferred' && it.reason === reason && it.error : it.event === 'retry',
  );
}

function waiting(job: JobHistory, now: number): Verdict {
  const { reason, attempts, dueAt = new Date(now) } = job;
  const isRedriven = reason === undefined && attempts === 0;
  const error = errorText(causeOfWaiting(job)?.error);
  const why = isRedriven
    ? 'It was reopened by a redrive, and no worker has claimed it since.'
    : reason
      ? `It was put off as ${reason}${error ? `, after ${error}` : ''}, which cost no attempt.`
      : lastFailure(job);
  const when =
    Number(dueAt) > now
      ? `It is due at ${moment(dueAt, now)}.`
      : !isRedriven && `It has been due since ${moment(dueAt, now)}, and no worker has claimed it.`;
  if (isOverdue(job, now)) return verdict('bad', 'Overdue.', why, when);
  const headline = isRedriven ? 'Redriven.' : `Waiting after ${counted(attempts, 'attempt')}.`;
  return verdict('warn', headline, why, when);
}
