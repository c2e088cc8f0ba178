import type { Identifiers } from '../boundary/identity.js';
import { checkName, optionalObject, optionalType, refuseUnknown, wholeNumber } from '../options.js';
import type { HistoryEvent } from './audit.js';
import { type Desk, inChunks } from './desk.js';
import { checkedSubjectHash, jobKey, type Subject, stepKey } from './keys.js';
import { fromStored } from './results.js';
import { bytesOf, type Known } from './rules/decision.js';
import type { JobState } from './states.js';
import {
  compact,
  isUncertain,
  isUnfinished,
  type JobRecord,
  type LetterRecord,
  type StepRecord,
} from './stored.js';

/**
 * Names a job by the values of its idempotency key, in the contract's order, or by its hashed key.
 */
export type JobSelector =
  { readonly consumer: string; readonly key: readonly unknown[] } | { readonly jobKey: string };

/** One `ctx.once` step of a job. */
export interface StepHistory {
  readonly name: string;
  /**
   * The idempotency key that the step's function was given. Use it to ask the provider about the
   * call.
   */
  readonly key: string;
  /** A step whose call is under way is `uncertain` too. */
  readonly state: 'done' | 'uncertain' | 'not-performed';
  readonly startedAt: Date;
  readonly finishedAt?: Date;
}

export type LetterBrief = Pick<LetterRecord, 'id' | 'reason' | 'state' | 'error'>;

/** Everything that the store knows about one job: its state, its steps and its audit trail. */
export interface JobHistory {
  readonly consumer: string;
  readonly jobKey: string;
  readonly identifiers: Identifiers;
  /** A message that was refused before any claim counts as `dead-lettered`. */
  readonly state: JobState;
  readonly reason?: string;
  readonly version?: number;
  /** How many attempts were used since the first claim, or since the last redrive. */
  readonly attempts: number;
  /** When the job's lease ends, or its next attempt may start. Absent once the job has ended. */
  readonly dueAt?: Date;
  readonly deadLetterId?: string;
  /**
   * The dead letters with this job's key, including those of conflicting messages. Absent if none.
   */
  readonly deadLetters?: readonly LetterBrief[];
  /** What the job's handler returned. Present only with the option `result: true`. */
  readonly result?: unknown;
  readonly steps: readonly StepHistory[];
  readonly events: readonly HistoryEvent[];
}

export function inOrder({ steps }: Known): StepRecord[] {
  const byStart = (a: StepRecord, b: StepRecord) =>
    a.startedAt - b.startedAt || (a.name < b.name ? -1 : 1);
  return [...(steps?.values() ?? [])].sort(byStart);
}

const NEWEST_LETTERS = { state: 'any', isNewestFirst: true, after: undefined, limit: 100 } as const;

export async function history(
  { ledger, adapter }: Desk,
  jobKey: string,
  withResult = false,
): Promise<JobHistory | undefined> {
  const known = await ledger.read({ key: jobKey, steps: true });
  const { job } = known;
  const events = await adapter.readTrail({ jobKey });
  const mayHaveLetters = !job || job.deadLetterId || events.some((event) => event.deadLetterId);
  const letters = mayHaveLetters
    ? await adapter.findLetters({ jobKeys: [jobKey] }, NEWEST_LETTERS)
    : [];
  const facts = job ? factsOfJob(job) : factsOfLetters(letters);
  if (!facts) return undefined;
  const briefs = letters.map(({ id, reason, state, error }) => ({ id, reason, state, error }));
  return compact<JobHistory>({
    ...facts,
    jobKey,
    deadLetters: briefs.length > 0 ? structuredClone(briefs) : undefined,
    result: withResult && job?.result ? fromStored(bytesOf(job.result)) : undefined,
    steps: inOrder(known).map((step) => describeStep(jobKey, step)),
    events,
  });
}

/** A typical pool has ten connections, and most of them must stay free for the workers. */
const HISTORIES_AT_ONCE = 4;

export async function histories(desk: Desk, keys: readonly string[], withResult = false) {
  const all = await inChunks(keys, (key) => history(desk, key, withResult), HISTORIES_AT_ONCE);
  return all.filter((found) => found !== undefined);
}

/** The options of `store.history`. */
export interface HistoryOptions {
  /** Adds what the handler returned, which may hold personal data. Default false. */
  readonly result?: boolean | undefined;
}

export function wantsResult(options: HistoryOptions = {}): boolean {
  optionalObject(options, "history's options", '{ result: true }');
  const { result = false, ...rest } = options;
  refuseUnknown(rest, 'history');
  optionalType(result, 'boolean', 'result');
  return result;
}

function factsOfJob(job: JobRecord) {
  const { consumer, state, reason, attempts, deadLetterId, message } = job;
  const dueAt = isUnfinished(job) ? new Date(job.dueAt) : undefined;
  const { version, identifiers } = structuredClone(message);
  return { consumer, identifiers, state, reason, version, attempts, dueAt, deadLetterId };
}

/**
 * A message that was only ever refused has no job record, so its latest dead letter describes it.
 */
function factsOfLetters(letters: readonly LetterRecord[]) {
  const [letter] = letters.toSorted((a, b) => b.lastSeenAt - a.lastSeenAt);
  if (!letter) return undefined;
  const { consumer, reason, version, id: deadLetterId } = letter;
  const state: JobState = letter.state === 'erased' ? 'erased' : 'dead-lettered';
  const identifiers = { ...letter.identifiers };
  return {
    consumer,
    identifiers,
    state,
    reason,
    version,
    attempts: 0,
    dueAt: undefined,
    deadLetterId,
  };
}

function describeStep(jobKey: string, step: StepRecord): StepHistory {
  const { name, startedAt, finishedAt } = step;
  const about = {
    name,
    key: stepKey(jobKey, name),
    startedAt: new Date(startedAt),
  };
  if (finishedAt !== undefined)
    return { ...about, state: 'done', finishedAt: new Date(finishedAt) };
  return { ...about, state: isUncertain(step) ? 'uncertain' : 'not-performed' };
}

export async function subjectHistory(
  desk: Desk,
  subject: Subject,
  options?: SubjectHistoryOptions,
) {
  const subjectHash = checkedSubjectHash(subject);
  const limit = limitOf(options);
  const jobs = await desk.adapter.findJobs({ subjectHash, limit });
  const createdAt = new Map(jobs.reverse().map((job) => [job.key, job.createdAt]));
  const letters = await desk.letters({ subjectHash }, 'any');
  const lettersOfOtherJobs = letters.filter(
    ({ jobKey }) => jobKey !== undefined && !createdAt.has(jobKey),
  );
  const known = await inChunks(lettersOfOtherJobs, ({ jobKey: key }) => desk.ledger.read({ key }));
  for (const [at, letter] of lettersOfOtherJobs.entries()) {
    const key = letter.jobKey as string;
    if (!createdAt.has(key)) createdAt.set(key, (known[at].job ?? letter).createdAt);
  }
  const oldestFirst = [...createdAt].sort(([, a], [, b]) => a - b).slice(-(limit ?? Infinity));
  return histories(
    desk,
    oldestFirst.map(([key]) => key),
  );
}

export function selectedKey(job: JobSelector): string {
  // Any record that has a `jobKey`, such as a dead letter, may be passed as it is.
  if ('jobKey' in job) {
    if (/^[0-9a-f]{64}$/i.test(job.jobKey)) return job.jobKey.toLowerCase();
    throw new TypeError('jobKey must be 64 hexadecimal digits.');
  }
  const { consumer, key, ...rest } = job;
  refuseUnknown(rest, 'history');
  checkName(consumer, 'consumer');
  if (Array.isArray(key)) return jobKey(consumer, key);
  throw new TypeError("key must list the values of the contract's idempotencyKey, in its order.");
}

/** The options of `store.subjectHistory`. */
export interface SubjectHistoryOptions {
  /** Only this many of the newest jobs. Default: all. */
  readonly limit?: number | undefined;
}

function limitOf(options: SubjectHistoryOptions = {}): number | undefined {
  optionalObject(options, "subjectHistory's options", '{ limit: 50 }');
  const { limit, ...rest } = options;
  refuseUnknown(rest, 'subjectHistory');
  return limit === undefined ? undefined : wholeNumber(limit, 'limit', 1);
}
