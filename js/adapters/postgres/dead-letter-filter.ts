import { refuseUnknown } from '../../options.js';
import { withoutNul } from './database.js';
import { hashOfSubject, type Subject } from './subject.js';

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

/** Over `dead_letters letter`, with `filterParameters`. */
export const MATCHES_FILTER = `
  ($ids::text[] is null or letter.id = any ($ids::text[]::bigint[]))
  and ($consumer::text is null or letter.consumer = $consumer)
  and ($reason::text is null or letter.reason = $reason)
  and ($path::text is null or letter.path = $path)
  and ($version::bigint is null or letter.version = $version)
  and ($subjectHash::bytea is null or letter.subject_hash = $subjectHash)
  and ($since::timestamptz is null or letter.created_at >= $since)
  and ($until::timestamptz is null or letter.created_at < $until)`;

export function filterParameters(filter: DeadLetterFilter) {
  if (typeof filter !== 'object' || filter === null || Array.isArray(filter)) {
    throw new TypeError(
      "A filter is an object, such as { ids: ['42'] } or { reason: 'KEY_CONFLICT' }.",
    );
  }
  const { ids, consumer, reason, path, version, subject, since, until, ...rest } = filter;
  refuseUnknown(rest, 'A dead letter filter');
  // The database would read null as no filter at all.
  const [empty] = Object.entries(filter).find(([, value]) => value === null) ?? [];
  if (empty) throw new TypeError(`${empty} must not be null.`);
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
    path: withoutNul(path),
    version,
    subjectHash: subject === undefined ? undefined : hashOfSubject(subject),
    since,
    until,
  };
}

export function checkId(id: string): string {
  if (/^\d{1,18}$/.test(id)) return String(id);
  throw new TypeError("A dead letter's id is made of digits, such as '42'.");
}
