import { optionalType, refuseUnknown } from '../options.js';
import { asLabel } from './audit.js';
import { CAUSE_MEMBERS, type Cause, causeOf, OPTIONAL_MEMBERS } from './cause.js';
import { checkedSubjectHash, type Subject } from './keys.js';
import type { DeadLetterState } from './states.js';
import type { LetterRecord } from './stored.js';

/** Selects the dead letters that match every member given. */
export interface DeadLetterFilter {
  readonly ids?: readonly string[] | undefined;
  /** The highest id. With a group's `lastId`, it leaves out letters that came after the summary. */
  readonly throughId?: string | undefined;
  /** A consumer's name, or a router's, which selects the letters of all its routes too. */
  readonly consumer?: string | undefined;
  /** The router that they came through to their consumer. */
  readonly router?: string | undefined;
  readonly reason?: string | undefined;
  /** The first issue's path, as the summary shows it. */
  readonly path?: string | undefined;
  readonly version?: number | undefined;
  /** The job's type. */
  readonly type?: string | undefined;
  /** The error's class, such as `TypeError`. */
  readonly errorName?: string | undefined;
  readonly errorCode?: string | undefined;
  readonly httpStatus?: number | undefined;
  /** Only letters that have none of these. */
  readonly without?: readonly (typeof OPTIONAL_MEMBERS)[number][] | undefined;
  /** Whether a step must be resolved before a redrive. */
  readonly uncertain?: boolean | undefined;
  readonly subject?: Subject | undefined;
  /** On when it first became a dead letter: from `since`, and before `until`. */
  readonly since?: Date | undefined;
  readonly until?: Date | undefined;
}

type AnyCause = { readonly [Member in keyof Cause]?: Cause[Member] | undefined };

/**
 * A filter that has been checked. Null selects the letters that lack the member, and undefined any.
 * Its times are epoch milliseconds.
 */
export interface Selection
  extends AnyCause,
    Pick<DeadLetterFilter, 'ids' | 'throughId' | 'uncertain'> {
  readonly subjectHash?: string | undefined;
  /** The letters that have one of these keys. */
  readonly jobKeys?: readonly string[] | undefined;
  readonly isOwnerless?: true | undefined;
  /** The latest `lastSeenAt`. */
  readonly seenUntil?: number | undefined;
  readonly since?: number | undefined;
  readonly until?: number | undefined;
}

export function selectionOf(filter: DeadLetterFilter): Selection {
  if (typeof filter !== 'object' || filter === null || Array.isArray(filter)) {
    throw new TypeError(
      "A filter is an object, such as { ids: ['42'] } or { reason: 'KEY_CONFLICT' }.",
    );
  }
  const { ids, throughId, uncertain, subject, since, until, ...cause } = filter;
  // A null is more often a lookup that found nothing than a wish for letters that lack the member.
  const [empty] = Object.entries(filter).find(([, value]) => value === null) ?? [];
  if (empty) throw new TypeError(`${empty} must not be null.`);
  if (ids !== undefined && !Array.isArray(ids)) throw new TypeError('ids must be an array.');
  if (uncertain !== undefined && typeof uncertain !== 'boolean') {
    throw new TypeError('uncertain must be true or false.');
  }
  for (const date of [since, until]) {
    if (date !== undefined && !Number.isFinite(date.getTime?.())) {
      throw new TypeError('since and until must be valid Dates.');
    }
  }
  return {
    ...wantedCause(cause),
    ids: ids?.map(checkId),
    throughId: throughId === undefined ? undefined : checkId(throughId),
    uncertain,
    subjectHash: subject === undefined ? undefined : checkedSubjectHash(subject),
    since: since?.getTime(),
    until: until?.getTime(),
  };
}

function wantedCause({
  without = [],
  ...cause
}: Pick<DeadLetterFilter, keyof Cause | 'without'>): AnyCause {
  const { consumer, router, reason, path, version, type, ...ofError } = cause;
  const { errorName, errorCode, httpStatus, ...rest } = ofError;
  refuseUnknown(rest, 'A dead letter filter');
  for (const [name, text] of Object.entries({ consumer, router, reason, path })) {
    optionalType(text, 'string', name);
  }
  for (const [name, text] of Object.entries({ type, errorName, errorCode })) {
    if (text !== undefined && typeof text !== 'string') {
      throw new TypeError(`${name} must be a string.`);
    }
  }
  for (const [name, number] of Object.entries({ version, httpStatus })) {
    if (number !== undefined && !Number.isSafeInteger(number)) {
      throw new TypeError(`${name} must be a whole number.`);
    }
  }
  if (!Array.isArray(without) || !without.every((name) => OPTIONAL_MEMBERS.includes(name))) {
    throw new TypeError(`without must list some of ${OPTIONAL_MEMBERS.join(', ')}.`);
  }
  const given = OPTIONAL_MEMBERS.find(
    (name) => without.includes(name) && cause[name] !== undefined,
  );
  if (given) throw new TypeError(`A filter cannot both give ${given} and be without it.`);
  return {
    ...cause,
    type: asLabel(type),
    ...Object.fromEntries(without.map((name) => [name, null])),
  };
}

/** For a call that changes records: a lookup that found nothing must not widen the filter. */
export function exactSelectionOf(filter: DeadLetterFilter, call: string): Selection {
  const selection = selectionOf(filter);
  const [unset] = Object.entries(filter).find(([, value]) => value === undefined) ?? [];
  if (unset === undefined) return selection;
  throw new TypeError(
    `${call}'s filter has ${unset} as undefined. Give it a value, or leave it out.`,
  );
}

/** For one that cannot be undone either: a forgotten filter must not mean every dead letter. */
export function narrowSelectionOf(filter: DeadLetterFilter, call: string): Selection {
  const selection = exactSelectionOf(filter, call);
  if (Object.values(selection).some((value) => value !== undefined)) return selection;
  throw new TypeError(`${call} needs a filter. For all dead letters, pass { until: new Date() }.`);
}

/** Returns it without leading zeros. */
export function checkId(id: string): string {
  if (/^\d{1,18}$/.test(id)) return String(BigInt(id));
  throw new TypeError("A dead letter's id is made of digits, such as '42'.");
}

export interface Page {
  readonly state: DeadLetterState | 'any';
  readonly isNewestFirst: boolean;
  /** The page begins after this id, in its own order. */
  readonly after: string | undefined;
  readonly limit: number;
}

export const EVERY_OPEN: Page = {
  state: 'open',
  isNewestFirst: false,
  after: undefined,
  limit: Infinity,
};

/** A router's name selects the letters of its routes too. */
export function hasCause(cause: Cause, wanted: Selection): boolean {
  return CAUSE_MEMBERS.every(
    (name) =>
      wanted[name] === undefined ||
      wanted[name] === cause[name] ||
      (name === 'consumer' && wanted.consumer === cause.router),
  );
}

/** For a store that filters in JavaScript. */
export function isSelected(letter: LetterRecord, selection: Selection): boolean {
  const { ids, throughId, jobKeys, subjectHash, uncertain, isOwnerless } = selection;
  const { since = -Infinity, until = Infinity, seenUntil = Infinity } = selection;
  return (
    hasCause(causeOf(letter), selection) &&
    (ids === undefined || ids.includes(letter.id)) &&
    (throughId === undefined || BigInt(letter.id) <= BigInt(throughId)) &&
    (jobKeys === undefined || jobKeys.includes(letter.jobKey as string)) &&
    (subjectHash === undefined || letter.subjectHashes.includes(subjectHash)) &&
    (uncertain === undefined || uncertain === letter.isUncertain) &&
    (isOwnerless === undefined || letter.isOwnerless) &&
    letter.createdAt >= since &&
    letter.createdAt < until &&
    letter.lastSeenAt <= seenUntil
  );
}
