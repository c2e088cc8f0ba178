// What dead letters are grouped and filtered by.
import type { Selection } from './dead-letter-filter.js';
import type { DeadLetter } from './dead-letters.js';

/** Dead letters with equal causes are one group. A member that a letter lacks is null. */
export interface Cause {
  readonly consumer: string;
  readonly reason: string;
  readonly path: string | null;
  readonly version: number | null;
  readonly type: string | null;
  readonly errorName: string | null;
  readonly errorCode: string | null;
  readonly httpStatus: number | null;
}

export const OPTIONAL_MEMBERS = [
  'path',
  'version',
  'type',
  'errorName',
  'errorCode',
  'httpStatus',
] as const;

export const CAUSE_MEMBERS = ['consumer', 'reason', ...OPTIONAL_MEMBERS] as const;

export interface StoredGroup extends Cause {
  readonly count: number;
  /** The earliest and the latest `createdAt`. */
  readonly oldestAt: Date;
  readonly newestAt: Date;
  /** The highest id. */
  readonly lastId: string;
}

type Diagnosed = Pick<DeadLetter, 'consumer' | 'reason' | 'issues' | 'version' | 'type' | 'error'>;

export function causeOf({ consumer, reason, issues, version, type, error }: Diagnosed): Cause {
  return {
    consumer,
    reason,
    path: issues[0]?.path ?? null,
    version: version ?? null,
    type: type ?? null,
    errorName: error?.name ?? null,
    errorCode: error?.code ?? null,
    httpStatus: error?.httpStatus ?? null,
  };
}

export function hasCause(cause: Cause, wanted: Selection): boolean {
  return CAUSE_MEMBERS.every((name) => wanted[name] === undefined || wanted[name] === cause[name]);
}

/** For a store that filters in JavaScript. It must look at `subjectHash` itself. */
export function isSelected(letter: DeadLetter, selection: Selection): boolean {
  const { ids, throughId, since = -Infinity, until = Infinity, uncertain } = selection;
  const createdAt = letter.createdAt.getTime();
  return (
    hasCause(causeOf(letter), selection) &&
    (ids === undefined || ids.includes(letter.id)) &&
    (throughId === undefined || BigInt(letter.id) <= BigInt(throughId)) &&
    (uncertain === undefined || uncertain === letter.uncertainSteps.length > 0) &&
    createdAt >= since &&
    createdAt < until
  );
}

/** For a store that groups in JavaScript. The letters come in the order of their ids. */
export function groupsOf(letters: Iterable<DeadLetter>): StoredGroup[] {
  const groups = new Map<string, StoredGroup>();
  for (const letter of letters) {
    const { id: lastId, createdAt: newestAt } = letter;
    const cause = causeOf(letter);
    const name = JSON.stringify(cause);
    const { count = 0, oldestAt = newestAt } = groups.get(name) ?? {};
    groups.set(name, { ...cause, count: count + 1, oldestAt, newestAt, lastId });
  }
  return [...groups.values()];
}
