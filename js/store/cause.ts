// What dead letters are grouped and filtered by.
import type { LetterRecord } from './stored.js';

/**
 * Why a message became a dead letter. Letters with equal causes form one group. A member is null if
 * the letter has no value for it.
 */
export interface Cause {
  readonly consumer: string;
  readonly reason: string;
  readonly path: string | null;
  readonly version: number | null;
  readonly type: string | null;
  readonly errorName: string | null;
  readonly errorCode: string | null;
  readonly httpStatus: number | null;
  readonly router: string | null;
}

export const OPTIONAL_MEMBERS = [
  'path',
  'version',
  'type',
  'errorName',
  'errorCode',
  'httpStatus',
  'router',
] as const;

export const CAUSE_MEMBERS = ['consumer', 'reason', ...OPTIONAL_MEMBERS] as const;

/** A group of open dead letters with the same cause, as an adapter's `groupLetters` returns it. */
export interface StoredGroup extends Cause {
  readonly count: number;
  /** The earliest and the latest `createdAt`. */
  readonly oldestAt: Date;
  readonly newestAt: Date;
  /** The latest `lastSeenAt`. */
  readonly lastSeenAt: Date;
  /** The highest id. */
  readonly lastId: string;
}

type Diagnosed = Pick<
  LetterRecord,
  'consumer' | 'reason' | 'issues' | 'version' | 'type' | 'error' | 'router'
>;

/** Returns the cause by which a dead letter is grouped. Its `path` is that of the first issue. */
export function causeOf(letter: Diagnosed): Cause {
  const { consumer, reason, issues, version, type, error, router } = letter;
  return {
    consumer,
    reason,
    path: issues[0]?.path ?? null,
    version: version ?? null,
    type: type ?? null,
    errorName: error?.name ?? null,
    errorCode: error?.code ?? null,
    httpStatus: error?.httpStatus ?? null,
    router: router ?? null,
  };
}

/**
 * Names the consumers and routers that received these letters' messages. Each has its own queue.
 */
export function receiversOf(
  groups: readonly { consumer: string; router?: string | null | undefined }[],
): string[] {
  // A letter has no router if it was stored before its consumer became a router's route.
  const routers = new Map(
    groups.filter(({ router }) => router).map((it) => [it.consumer, it.router]),
  );
  const names = groups.map(({ consumer, router }) => router ?? routers.get(consumer) ?? consumer);
  return [...new Set(names)].sort();
}

/**
 * Groups dead letters by cause, for an adapter that cannot do so in its database. Pass the letters
 * in ascending order of id.
 */
export function groupsOf(letters: Iterable<LetterRecord>): StoredGroup[] {
  const groups = new Map<string, StoredGroup>();
  for (const letter of letters) {
    const [lastId, newestAt] = [letter.id, new Date(letter.createdAt)];
    const cause = causeOf(letter);
    const name = JSON.stringify(cause);
    const { count = 0, oldestAt = newestAt, lastSeenAt: seen = 0 } = groups.get(name) ?? {};
    const lastSeenAt = new Date(Math.max(Number(seen), letter.lastSeenAt));
    groups.set(name, { ...cause, count: count + 1, oldestAt, newestAt, lastSeenAt, lastId });
  }
  return [...groups.values()];
}
