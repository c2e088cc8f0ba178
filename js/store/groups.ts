// Open dead letters, counted in groups.
import { CAUSE_MEMBERS, type Cause, OPTIONAL_MEMBERS, type StoredGroup } from './cause.js';
import type { ErrorSummary } from './commands.js';
import { type DeadLetterFilter, selectionOf } from './dead-letter-filter.js';
import type { DeadLetterRecords } from './dead-letters.js';

export interface DeadLetterGroup {
  readonly consumer: string;
  readonly reason: string;
  readonly path: string | undefined;
  readonly version: number | undefined;
  readonly count: number;
  readonly oldestAt: Date;
  readonly newestAt: Date;
}

export interface DeadLetterCause extends DeadLetterGroup {
  readonly type: string | undefined;
  readonly error: ErrorSummary | undefined;
  /** The highest id. */
  readonly lastId: string;
  /** Selects this group and no other, within the filter that `causes` was given. */
  readonly filter: DeadLetterFilter;
}

export async function causes(
  records: DeadLetterRecords,
  filter: DeadLetterFilter = {},
): Promise<DeadLetterCause[]> {
  const groups = await records.causes(selectionOf(filter));
  return groups.sort(largestFirst).map((group) => describeCause(group, filter));
}

/** Programs set a gauge from each of these groups, so they must not be split any further. */
export async function summary(
  records: DeadLetterRecords,
  filter: DeadLetterFilter = {},
): Promise<DeadLetterGroup[]> {
  const merged = new Map<string, StoredGroup>();
  for (const part of await records.causes(selectionOf(filter))) {
    const name = JSON.stringify([part.consumer, part.reason, part.path, part.version]);
    const {
      count = 0,
      oldestAt = part.oldestAt,
      newestAt = part.newestAt,
    } = merged.get(name) ?? {};
    merged.set(name, {
      ...part,
      count: count + part.count,
      oldestAt: new Date(Math.min(+oldestAt, +part.oldestAt)),
      newestAt: new Date(Math.max(+newestAt, +part.newestAt)),
    });
  }
  return [...merged.values()].sort(largestFirst).map(describeGroup);
}

/** Groups of one size go by their causes, with those that lack a member last. */
function largestFirst(a: StoredGroup, b: StoredGroup): number {
  if (a.count !== b.count) return b.count - a.count;
  const name = CAUSE_MEMBERS.find((member) => a[member] !== b[member]) ?? 'reason';
  const [first, second] = [a[name], b[name]];
  return second === null || (first !== null && first < second) ? -1 : 1;
}

function describeGroup(group: StoredGroup): DeadLetterGroup {
  const { consumer, reason, path, version, count, oldestAt, newestAt } = group;
  const place = { path: path ?? undefined, version: version ?? undefined };
  return { consumer, reason, ...place, count, oldestAt, newestAt };
}

function describeCause(group: StoredGroup, within: DeadLetterFilter): DeadLetterCause {
  const present = CAUSE_MEMBERS.filter((name) => group[name] !== null);
  return {
    ...describeGroup(group),
    type: group.type ?? undefined,
    error: errorOf(group),
    lastId: group.lastId,
    filter: {
      ...within,
      ...Object.fromEntries(present.map((name) => [name, group[name]])),
      without: OPTIONAL_MEMBERS.filter((name) => group[name] === null),
    },
  };
}

function errorOf({
  errorName: name,
  errorCode: code,
  httpStatus,
}: Cause): ErrorSummary | undefined {
  if (name === null) return undefined;
  return { name, ...(code !== null && { code }), ...(httpStatus !== null && { httpStatus }) };
}
