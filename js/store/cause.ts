// What dead letters are grouped and filtered by.
import type { LetterRecord } from './stored.js';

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

/** The consumers and routers that these letters' messages were given to. Each has its own queue. */
export function receiversOf(
  groups: readonly { consumer: string; router?: string | null | undefined }[],
): string[] {
  // A letter from before a consumer became a route has no router.
  const routers = new Map(
    groups.filter(({ router }) => router).map((it) => [it.consumer, it.router]),
  );
  const names = groups.map(({ consumer, router }) => router ?? routers.get(consumer) ?? consumer);
  return [...new Set(names)].sort();
}

/** For a store that groups in JavaScript. The letters come in the order of their ids. */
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
