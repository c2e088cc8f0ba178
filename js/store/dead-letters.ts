// Dead letters: how they are read and discarded.

import type { Identifiers } from '../boundary/identity.js';
import { optionalType, refuseUnknown, wholeNumber } from '../options.js';
import { type ActionOptions, actionOf } from './action.js';
import type { HistoryEvent } from './audit.js';
import { CAUSE_MEMBERS, OPTIONAL_MEMBERS, type StoredGroup } from './cause.js';
import type { DeadLetterIssue, ErrorSummary } from './commands.js';
import {
  checkId,
  type DeadLetterFilter,
  narrowSelectionOf,
  type Selection,
  selectionOf,
} from './dead-letter-filter.js';
import { type Desk, inChunks } from './desk.js';
import { inOrder } from './history.js';
import { jobOfLetter } from './rules/decision.js';
import type { DeadLetterState } from './states.js';
import { DEAD_LETTER_STATES } from './states.js';
import { compact, isUncertain, type LetterContent, type LetterRecord } from './stored.js';

/**
 * A message that was refused or whose job failed for good, as the store keeps it for an operator.
 */
export interface DeadLetter {
  readonly id: string;
  readonly consumer: string;
  /** The router that passed the message to that consumer, if there was one. */
  readonly router?: string;
  /** The job's type, if it had one. */
  readonly type?: string;
  /** Why the message was dead-lettered, such as `SCHEMA_VIOLATION`. */
  readonly reason: string;
  readonly state: DeadLetterState;
  /** The job's hashed key. Undefined if the message had no readable key. */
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
  /** Where the message breaks its contract, if it was refused. */
  readonly issues: readonly DeadLetterIssue[];
  readonly hint: string | undefined;
  /** Steps that must be resolved before a redrive. */
  readonly uncertainSteps: readonly string[];
  /** Present while the letter has a corrected body. A redrive then sends that body. */
  readonly isCorrected?: true;
  /** Present only with `show(id, { body: true })`. Discarding or erasing the letter removes it. */
  readonly body?: Buffer;
  readonly correctedBody?: Buffer;
  /**
   * The error's message and stack are returned only with the body, since they may quote the
   * payload.
   */
  readonly errorMessage?: string;
  readonly stack?: string;
}

/** The open dead letters that share one cause, as `store.deadLetters.summary` counts them. */
export interface DeadLetterGroup {
  readonly consumer: string;
  readonly router?: string;
  readonly reason: string;
  readonly path: string | undefined;
  readonly version: number | undefined;
  readonly type: string | undefined;
  readonly error: ErrorSummary | undefined;
  readonly count: number;
  /** When the group's first letter was created. */
  readonly oldestAt: Date;
  /** When the group's last letter was created. */
  readonly newestAt: Date;
  /** When any of the group's messages was last dead-lettered, including again after a redrive. */
  readonly lastSeenAt: Date;
  /** The highest id. */
  readonly lastId: string;
  /** Selects this group and no other, within the filter that the summary was given. */
  readonly filter: DeadLetterFilter;
}

/** The options of `store.deadLetters.list`: a filter, and the page to return. */
export interface ListOptions extends DeadLetterFilter {
  /** Only letters in this state. Default `'open'`. */
  readonly state?: DeadLetterState | 'any' | undefined;
  /** Which letters come first. Default `'oldest'`. */
  readonly order?: 'oldest' | 'newest' | undefined;
  /** The last id of the previous page. Default: the first page is returned. */
  readonly after?: string | undefined;
  /** The most letters to return. Default 100, at most 10,000. */
  readonly limit?: number | undefined;
}

export async function summary({ adapter }: Desk, filter: DeadLetterFilter = {}) {
  const groups = await adapter.groupLetters(selectionOf(filter));
  const hasRouters = groups.some(({ router }) => router !== null);
  return groups.sort(largestFirst).map((group) => describeGroup(group, filter, hasRouters));
}

export async function openIds({ adapter }: Desk, filter: DeadLetterFilter = {}) {
  const ids = await adapter.findLetterIds(selectionOf(filter));
  return Array.from(Float64Array.from(ids, Number).sort(), String);
}

/** Groups of equal size are ordered by their causes. A group that lacks a member comes last. */
function largestFirst(a: StoredGroup, b: StoredGroup): number {
  if (a.count !== b.count) return b.count - a.count;
  const name = CAUSE_MEMBERS.find((member) => a[member] !== b[member]) ?? 'reason';
  const [first, second] = [a[name], b[name]];
  return second === null || (first !== null && first < second) ? -1 : 1;
}

function describeGroup(
  group: StoredGroup,
  within: DeadLetterFilter,
  hasRouters: boolean,
): DeadLetterGroup {
  const { path, version, type, errorName, errorCode, httpStatus, router, ...rest } = group;
  const present = CAUSE_MEMBERS.filter((name) => group[name] !== null);
  const details = {
    ...(errorCode !== null && { code: errorCode }),
    ...(httpStatus !== null && { httpStatus }),
  };
  return {
    ...rest,
    ...(router !== null && { router }),
    path: path ?? undefined,
    version: version ?? undefined,
    type: type ?? undefined,
    error: errorName === null ? undefined : { name: errorName, ...details },
    filter: {
      ...compact<DeadLetterFilter>(within),
      ...Object.fromEntries(present.map((name) => [name, group[name]])),
      without: OPTIONAL_MEMBERS.filter(
        (name) => group[name] === null && (hasRouters || name !== 'router'),
      ),
    },
  };
}

export async function list(desk: Desk, options: ListOptions = {}) {
  const { state = 'open', order = 'oldest', after, limit = 100, ...filter } = options;
  if (state !== 'any' && !DEAD_LETTER_STATES.includes(state)) {
    throw new TypeError(`state must be one of ${DEAD_LETTER_STATES.join(', ')} or any.`);
  }
  if (order !== 'oldest' && order !== 'newest') {
    throw new TypeError("order must be 'oldest' or 'newest'.");
  }
  const letters = await desk.adapter.findLetters(selectionOf(filter), {
    state,
    isNewestFirst: order === 'newest',
    after: after === undefined ? undefined : checkId(after),
    limit: wholeNumber(limit, 'limit', 1, 10_000),
  });
  return inChunks(letters, (letter) => describeLetter(desk, letter));
}

export async function describeLetter({ ledger }: Desk, letter: LetterRecord): Promise<DeadLetter> {
  const { id, consumer, type, reason, state, jobKey, messageId, version, bytes, deliveries } =
    letter;
  const known = letter.isUncertain ? await ledger.read({ key: jobKey, steps: true }) : undefined;
  const steps = known && jobOfLetter(known, letter) ? inOrder(known) : [];
  return {
    id,
    consumer,
    ...(letter.router !== undefined && { router: letter.router }),
    ...(type !== undefined && { type }),
    reason,
    state,
    jobKey,
    identifiers: { ...letter.identifiers },
    messageId,
    version,
    bytes,
    deliveries,
    createdAt: new Date(letter.createdAt),
    lastSeenAt: new Date(letter.lastSeenAt),
    error: letter.error && { ...letter.error },
    issues: letter.issues.map(compact<DeadLetterIssue>),
    hint: letter.hint,
    uncertainSteps: steps.filter(isUncertain).map(({ name }) => name),
    ...(letter.isCorrected && { isCorrected: true }),
  };
}

/**
 * Yields the letters that are open now, the oldest first. Later letters are left out, so that a
 * redrive never picks up the dead letters that it causes itself.
 */
export async function openLetters(desk: Desk, selection: Selection) {
  const groups = await desk.adapter.groupLetters(selection);
  async function* letters() {
    for await (const page of desk.pages({ ...selection, throughId: lastIdOf(groups) }, 'open')) {
      yield* await inChunks(page, (letter) => describeLetter(desk, letter));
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
  desk: Desk,
  id: string,
  { body = false, ...rest }: { readonly body?: boolean | undefined } = {},
): Promise<DeadLetter | undefined> {
  refuseUnknown(rest, 'deadLetters.show');
  optionalType(body, 'boolean', 'body');
  const letter = await desk.letter(checkId(id));
  if (!letter) return undefined;
  const [content = {}] = body ? await desk.adapter.readContents([letter.id]) : [];
  const { errorMessage, stack, ...bodies }: LetterContent = content;
  const shown = { ...bodies, errorMessage: errorMessage || undefined, stack: stack || undefined };
  return { ...(await describeLetter(desk, letter)), ...compact<object>(shown) };
}

export async function letterHistory(desk: Desk, id: string): Promise<HistoryEvent[]> {
  const letter = await desk.letter(checkId(id));
  return letter ? desk.adapter.readTrail(letter) : [];
}

export async function discard(desk: Desk, filter: DeadLetterFilter, options?: ActionOptions) {
  const selection = narrowSelectionOf(filter, 'discard');
  const { actor, isDryRun } = actionOf(options, 'discard');
  const groups = await desk.adapter.groupLetters(selection);
  if (isDryRun) return totalOf(groups);
  let count = 0;
  for await (const page of desk.pages({ ...selection, throughId: lastIdOf(groups) }, 'open')) {
    const discarded = await inChunks(page, ({ id, jobKey }) =>
      desk.ledger.run({ type: 'discard', id, jobKey, actor }),
    );
    count += discarded.filter(Boolean).length;
  }
  return count;
}
