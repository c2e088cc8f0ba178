import { refuseUnknown, warnOfType } from '../options.js';
import { checkedSubjectHash, type Subject } from './keys.js';

/** Selects the dead letters that match every member given. */
export interface DeadLetterFilter {
  readonly ids?: readonly string[] | undefined;
  readonly consumer?: string | undefined;
  readonly reason?: string | undefined;
  /** The first issue's path, as the summary shows it. */
  readonly path?: string | undefined;
  readonly version?: number | undefined;
  readonly subject?: Subject | undefined;
  /** On when it first became a dead letter: from `since`, and before `until`. */
  readonly since?: Date | undefined;
  readonly until?: Date | undefined;
}

/** A filter that has been checked. Its times are epoch milliseconds. */
export interface Selection extends Omit<DeadLetterFilter, 'subject' | 'since' | 'until'> {
  readonly subjectHash?: Buffer | undefined;
  readonly since?: number | undefined;
  readonly until?: number | undefined;
}

export function selectionOf(filter: DeadLetterFilter): Selection {
  if (typeof filter !== 'object' || filter === null || Array.isArray(filter)) {
    throw new TypeError(
      "A filter is an object, such as { ids: ['42'] } or { reason: 'KEY_CONFLICT' }.",
    );
  }
  const { ids, consumer, reason, path, version, subject, since, until, ...rest } = filter;
  refuseUnknown(rest, 'A dead letter filter');
  // A database would read null as no filter at all.
  const [empty] = Object.entries(filter).find(([, value]) => value === null) ?? [];
  if (empty) throw new TypeError(`${empty} must not be null.`);
  for (const [name, text] of Object.entries({ consumer, reason, path })) {
    warnOfType(text, 'string', name);
  }
  if (ids !== undefined && !Array.isArray(ids)) throw new TypeError('ids must be an array.');
  if (version !== undefined && !Number.isSafeInteger(version)) {
    throw new TypeError('version must be a whole number.');
  }
  for (const date of [since, until]) {
    if (date !== undefined && !Number.isFinite(date.getTime?.())) {
      throw new TypeError('since and until must be valid Dates.');
    }
  }
  return {
    ids: ids?.map(checkId),
    consumer,
    reason,
    path,
    version,
    subjectHash: subject === undefined ? undefined : checkedSubjectHash(subject),
    since: since?.getTime(),
    until: until?.getTime(),
  };
}

export function checkId(id: string): string {
  if (/^\d{1,18}$/.test(id)) return String(id);
  throw new TypeError("A dead letter's id is made of digits, such as '42'.");
}
