// Dead letters: what a store does with them, and how they are read and discarded.

import type { Identifiers } from '../boundary/identity.js';
import { optionalType, refuseUnknown, wholeNumber } from '../options.js';
import { type ActionOptions, actionOf } from './action.js';
import { CAUSE_MEMBERS, isSelected, OPTIONAL_MEMBERS, type StoredGroup } from './cause.js';
import type { DeadLetterIssue, ErrorSummary, Resend } from './commands.js';
import {
  checkId,
  type DeadLetterFilter,
  narrowSelectionOf,
  type Selection,
  selectionOf,
} from './dead-letter-filter.js';
import type { HistoryEvent } from './history.js';
import type { StoredResult } from './results.js';

/** Only an `open` one waits for an operator. This list may gain members. */
const DEAD_LETTER_STATES = ['open', 'redriven', 'discarded', 'erased'] as const;
export type DeadLetterState = (typeof DEAD_LETTER_STATES)[number];

export interface DeadLetter {
  readonly id: string;
  readonly consumer: string;
  /** The job's type, if it had one. */
  readonly type?: string;
  readonly reason: string;
  readonly state: DeadLetterState;
  readonly jobKey: string | undefined;
  readonly identifiers: Identifiers;
  readonly messageId: string | undefined;
  readonly version: number | undefined;
  /** The body's true size. Only its first 16 MiB are kept. */
  readonly bytes: number;
  /** How often this message was dead-lettered for this reason. */
  readonly deliveries: number;
  readonly createdAt: Date;
  readonly lastSeenAt: Date;
  readonly error: ErrorSummary | undefined;
  readonly issues: readonly DeadLetterIssue[];
  readonly hint: string | undefined;
  /** Steps that must be resolved before a redrive. */
  readonly uncertainSteps: readonly string[];
  /** Present while it has a corrected body, which is then what a redrive sends. */
  readonly isCorrected?: true;
  /** Only on request, and gone once discarded or erased. */
  readonly body?: Buffer;
  readonly correctedBody?: Buffer;
  /** It and the stack come with the body, since they may quote the payload. */
  readonly errorMessage?: string;
  readonly stack?: string;
}

export interface DeadLetterGroup {
  readonly consumer: string;
  readonly reason: string;
  readonly path: string | undefined;
  readonly version: number | undefined;
  readonly type: string | undefined;
  readonly error: ErrorSummary | undefined;
  readonly count: number;
  readonly oldestAt: Date;
  readonly newestAt: Date;
  /** The highest id. */
  readonly lastId: string;
  /** Selects this group and no other, within the filter that the summary was given. */
  readonly filter: DeadLetterFilter;
}

export interface ListOptions extends DeadLetterFilter {
  /** Default `'open'`. */
  readonly state?: DeadLetterState | 'any' | undefined;
  /** Which come first. Default `'oldest'`. */
  readonly order?: 'oldest' | 'newest' | undefined;
  /** The last id of the page before. */
  readonly after?: string | undefined;
  /** Default 100, at most 10,000. */
  readonly limit?: number | undefined;
}

export interface Page {
  readonly state: DeadLetterState | 'any';
  readonly isNewestFirst: boolean;
  /** The page begins after this id, in its own order. */
  readonly after: string | undefined;
  readonly limit: number;
}

export interface ResolveCommand {
  readonly id: string;
  readonly step: string;
  readonly as: 'sent' | 'not-sent';
  readonly result: StoredResult;
  readonly actor: string | undefined;
}

/** Gives a dead letter a second body, and keeps its first. */
export interface CorrectCommand {
  readonly id: string;
  readonly body: Buffer;
  /**
   * These two replace the letter's own, since its key may have been the faulty field. They stay if
   * the original is refused again, or the next redrive would run as another job.
   */
  readonly key: Buffer;
  readonly resend: Resend;
  /** The letter is found by it too from now on. One that had no subject is still erased as such. */
  readonly subjectHash: Buffer | undefined;
  /** These three replace those of the letter's job, if it has one, so that the body is no conflict. */
  readonly version: number | undefined;
  readonly contentHash: Buffer;
  readonly comparableHash: Buffer;
  /** What an erasure of the subject has left. If the store holds it, nothing is changed. */
  readonly tombstone: Buffer | undefined;
  readonly actor: string | undefined;
  /** Gives the same answer, and changes nothing. */
  readonly isDryRun: boolean;
}

export interface Reopened {
  readonly deliveries: number;
  /** The corrected one, if there is one. */
  readonly body: Buffer;
  readonly resend: Resend;
}

/**
 * What a store does with its dead letters. Ids rise. Each change but `reopen` adds an event to the
 * audit trail, with its `actor`.
 */
export interface DeadLetterRecords {
  /** The open ones by cause, in any order. */
  summary(selection: Selection): Promise<StoredGroup[]>;
  list(selection: Selection, page: Page): Promise<DeadLetter[]>;
  /** `resend` comes with the body. */
  show(id: string, withBody: boolean): Promise<(DeadLetter & { resend?: Resend }) | undefined>;
  /** The audit trail's events that name this letter, in order. */
  events(id: string): Promise<HistoryEvent[]>;
  /** A job that a failed redrive left reopened is closed again, or it would be overdue for ever. */
  discard(selection: Selection, actor: string | undefined): Promise<number>;
  /** False unless the step is uncertain, and this is its job's dead letter. */
  resolve(command: ResolveCommand): Promise<boolean>;
  correct(command: CorrectCommand): Promise<'corrected' | 'not-open' | 'erased'>;
  /**
   * Lets the letter's job start afresh but for its steps, and ends its old token. Undefined unless
   * the letter is open and has no uncertain step.
   */
  reopen(id: string): Promise<Reopened | undefined>;
  /** If `deliveries` has risen, the message has failed again already, and the letter stays open. */
  markRedriven(id: string, deliveries: number, actor: string | undefined): Promise<void>;
}

export async function summary(records: DeadLetterRecords, filter: DeadLetterFilter = {}) {
  const groups = await records.summary(selectionOf(filter));
  return groups.sort(largestFirst).map((group) => describeGroup(group, filter));
}

/** Groups of one size go by their causes, with those that lack a member last. */
function largestFirst(a: StoredGroup, b: StoredGroup): number {
  if (a.count !== b.count) return b.count - a.count;
  const name = CAUSE_MEMBERS.find((member) => a[member] !== b[member]) ?? 'reason';
  const [first, second] = [a[name], b[name]];
  return second === null || (first !== null && first < second) ? -1 : 1;
}

function describeGroup(group: StoredGroup, within: DeadLetterFilter): DeadLetterGroup {
  const { path, version, type, errorName, errorCode, httpStatus, ...rest } = group;
  const present = CAUSE_MEMBERS.filter((name) => group[name] !== null);
  const details = {
    ...(errorCode !== null && { code: errorCode }),
    ...(httpStatus !== null && { httpStatus }),
  };
  return {
    ...rest,
    path: path ?? undefined,
    version: version ?? undefined,
    type: type ?? undefined,
    error: errorName === null ? undefined : { name: errorName, ...details },
    filter: {
      ...within,
      ...Object.fromEntries(present.map((name) => [name, group[name]])),
      without: OPTIONAL_MEMBERS.filter((name) => group[name] === null),
    },
  };
}

export async function list(records: DeadLetterRecords, options: ListOptions = {}) {
  const { state = 'open', order = 'oldest', after, limit = 100, ...filter } = options;
  if (state !== 'any' && !DEAD_LETTER_STATES.includes(state)) {
    throw new TypeError(`state must be one of ${DEAD_LETTER_STATES.join(', ')} or any.`);
  }
  if (order !== 'oldest' && order !== 'newest') {
    throw new TypeError("order must be 'oldest' or 'newest'.");
  }
  return records.list(selectionOf(filter), {
    state,
    isNewestFirst: order === 'newest',
    after: after === undefined ? undefined : checkId(after),
    limit: wholeNumber(limit, 'limit', 1, 10_000),
  });
}

/** Those that are open now, the oldest first. A redrive must not be fed by the letters it causes. */
export async function openLetters(records: DeadLetterRecords, selection: Selection) {
  const groups = await records.summary(selection);
  const last = lastIdOf(groups);
  // A database may read all its steps to find the uncertain ones, and would do so for each page.
  const { uncertain } = selection;
  async function* letters() {
    for (let after: string | undefined; after !== last; ) {
      const page = await records.list(
        { ...selection, throughId: last, uncertain: undefined },
        { state: 'open', isNewestFirst: false, after, limit: 100 },
      );
      yield* page.filter((letter) => isSelected(letter, { uncertain }));
      after = page.at(-1)?.id ?? last;
    }
  }
  return { groups, letters: letters() };
}

export function lastIdOf(groups: readonly { readonly lastId: string }[]): string {
  return groups.reduce((id, { lastId }) => (BigInt(lastId) > BigInt(id) ? lastId : id), '0');
}

export function totalOf(groups: readonly { readonly count: number }[]): number {
  return groups.reduce((sum, { count }) => sum + count, 0);
}

export async function show(
  records: DeadLetterRecords,
  id: string,
  { body = false, ...rest }: { readonly body?: boolean | undefined } = {},
): Promise<DeadLetter | undefined> {
  refuseUnknown(rest, 'deadLetters.show');
  optionalType(body, 'boolean', 'body');
  const found = await records.show(checkId(id), Boolean(body));
  if (!found) return undefined;
  const { resend, ...letter } = found;
  return letter;
}

export async function discard(
  records: DeadLetterRecords,
  filter: DeadLetterFilter,
  options?: ActionOptions,
) {
  const selection = narrowSelectionOf(filter, 'discard');
  const { actor, isDryRun } = actionOf(options, 'discard');
  return isDryRun ? totalOf(await records.summary(selection)) : records.discard(selection, actor);
}
