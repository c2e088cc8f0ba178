import { optionalType, refuseUnknown } from '../options.js';
import { asLabel } from './audit.js';
import { CAUSE_MEMBERS, type Cause, causeOf, OPTIONAL_MEMBERS } from './cause.js';
import { checkedSubjectHash, type Subject } from './keys.js';
import type { DeadLetterState } from './states.js';
import type { LetterRecord } from './stored.js';

/** Selects the dead letters that match every member given. An empty filter selects all of them. */
export interface DeadLetterFilter {
  /** Only the letters with these ids. */
  readonly ids?: readonly string[] | undefined;
  /**
   * Only letters up to and including this id. Pass a group's `lastId` to leave out the letters that
   * arrived after the summary was made.
   */
  readonly throughId?: string | undefined;
  /**
   * A consumer's or a router's name. A router's name also selects the letters of all its routes.
   */
  readonly consumer?: string | undefined;
  /** The router that passed the message to its consumer. */
  readonly router?: string | undefined;
  /** Why the message was dead-lettered, such as `SCHEMA_VIOLATION`. */
  readonly reason?: string | undefined;
  /** The first issue's path, as the summary shows it. */
  readonly path?: string | undefined;
  /** The message's schema version. */
  readonly version?: number | undefined;
  /** The job's type. */
  readonly type?: string | undefined;
  /** The error's class, such as `TypeError`. */
  readonly errorName?: string | undefined;
  /** The error's code, such as `ECONNRESET`. */
  readonly errorCode?: string | undefined;
  /** The HTTP status that the error carried. */
  readonly httpStatus?: number | undefined;
  /** Only letters that have no value for any of these members. */
  readonly without?: readonly (typeof OPTIONAL_MEMBERS)[number][] | undefined;
  /**
   * True selects the letters with a step that must be resolved before a redrive, and false the
   * rest.
   */
  readonly uncertain?: boolean | undefined;
  /** Only the letters of this subject, such as a customer's id. */
  readonly subject?: Subject | undefined;
  /** Only letters that were first dead-lettered at or after this time. */
  readonly since?: Date | undefined;
  /** Only letters that were first dead-lettered before this time. */
  readonly until?: Date | undefined;
}

type AnyCause = { readonly [Member in keyof Cause]?: Cause[Member] | undefined };

/**
 * A validated `DeadLetterFilter`, as an adapter receives it. A member that is null selects the
 * letters that have no value for it, and an undefined member matches every letter. Times are epoch
 * milliseconds. `isSelected` defines the exact meaning.
 */
export interface Selection
  extends AnyCause,
    Pick<DeadLetterFilter, 'ids' | 'throughId' | 'uncertain'> {
  /** Only letters that have this hash among their `subjectHashes`. */
  readonly subjectHash?: string | undefined;
  /** Only letters that have one of these job keys. */
  readonly jobKeys?: readonly string[] | undefined;
  /** Only letters whose message named no subject. */
  readonly isOwnerless?: true | undefined;
  /** Only letters whose `lastSeenAt` is at or before this time. */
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
  // A null is more likely to come from a failed lookup than to mean "letters without this member".
  const [nullMember] = Object.entries(filter).find(([, value]) => value === null) ?? [];
  if (nullMember) throw new TypeError(`${nullMember} must not be null.`);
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

/**
 * Validates the filter of a call that changes records. An undefined member is refused, because a
 * caller's failed lookup must not widen the filter.
 */
export function exactSelectionOf(filter: DeadLetterFilter, call: string): Selection {
  const selection = selectionOf(filter);
  const [undefinedMember] = Object.entries(filter).find(([, value]) => value === undefined) ?? [];
  if (undefinedMember === undefined) return selection;
  throw new TypeError(
    `${call}'s filter has ${undefinedMember} as undefined. Give it a value, or leave it out.`,
  );
}

/**
 * Validates the filter of a call that cannot be undone. An empty filter is refused too, because a
 * forgotten filter must not select every dead letter.
 */
export function narrowSelectionOf(filter: DeadLetterFilter, call: string): Selection {
  const selection = exactSelectionOf(filter, call);
  if (Object.values(selection).some((value) => value !== undefined)) return selection;
  throw new TypeError(`${call} needs a filter. For all dead letters, pass { until: new Date() }.`);
}

/** Validates a dead letter's id, and returns it without leading zeros. */
export function checkId(id: string): string {
  if (/^\d{1,18}$/.test(id)) return String(BigInt(id));
  throw new TypeError("A dead letter's id is made of digits, such as '42'.");
}

/** Which page of dead letters an adapter's `findLetters` is to return. */
export interface Page {
  readonly state: DeadLetterState | 'any';
  readonly isNewestFirst: boolean;
  /** The page starts with the letter that follows this id in the page's order. */
  readonly after: string | undefined;
  /** The most letters to return. It may be `Infinity`. */
  readonly limit: number;
}

/** A page that holds every open dead letter, the oldest first. */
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

/** Whether a dead letter matches a selection, for an adapter that filters in JavaScript. */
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
