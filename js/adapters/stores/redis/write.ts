// Turns changes into the orders that the script in write-script.ts carries out.
import { randomUUID } from 'node:crypto';
import type { Change, LetterChange, Written } from '../../../store/adapter.js';
import { OUTCOME_EVENTS } from '../../../store/outcomes.js';
import {
  isUnfinished,
  type JobRecord,
  type LetterRecord,
  type Time,
} from '../../../store/stored.js';
import type { RedisConnection } from './connection.js';
import { toStoreError } from './failures.js';
import { leftOversOf } from './layout-1.js';
import { causesOf, indexesOf, repeatIndexesOf } from './letter-indexes.js';
import { eventText, jobText, letterText, stepText, type WithTrails } from './records.js';
import { NO_ROOM, WRITE, WRITTEN } from './write-script.js';

type Maybe<T> = { [Member in keyof T]?: T[Member] | undefined };

/** What many of a batch's changes have in common, such as "a new job of this consumer". */
type ChangeKind = Maybe<{
  consumer: string;
  isNew: boolean;
  unlessErased: boolean;
  /** Whether the change starts something new. Such a change is refused when Redis is full. */
  grows: boolean;
  hasJob: boolean;
  hasSubject: boolean;
  /** The job's old and new state, if they differ. */
  from: string;
  to: string;
  dueAt: number;
  dueIn: number;
  isNoLongerDue: boolean;
  step: string;
  hasEvent: boolean;
  outcome: string;
  version: string;
  /** The trail that gets the event, if the change has no job. */
  trail: string;
  /** Further commands to run. A kind that has any belongs to a single change. */
  calls: (string | number | [record: string])[][];
  letter: { id: string; was: string; address: string; field: string };
  forget: { trail: string; letterId?: string; isRemoved?: boolean }[];
  leftCauses: ReturnType<typeof causesOf>;
}>;

export interface Order {
  readonly kind: ChangeKind;
  /**
   * The key, revision, job, subject, step and event, as far as the kind has them. Each ends in a
   * tab, which compact JSON never contains.
   */
  fields: string;
}

export function write(redis: RedisConnection, changes: readonly Change[]) {
  const bytes: Buffer[] = [];
  let [hashes, tombstones, needsReceipt] = ['', '', false];
  for (const { job, letter, unlessErased } of changes) {
    for (const hash of unlessErased?.lettersAt?.hashes ?? []) hashes += ` ${hash}`;
    for (const hash of unlessErased?.tombstones ?? []) tombstones += ` ${hash}`;
    // Other changes need no receipt: when one is repeated, the job's token shows that it was
    // written.
    needsReceipt ||= letter !== undefined || !job?.after;
  }
  const orders = changes.map((change) => orderOf(change, bytes));
  return send(redis, orders, { bytes, hashes, tombstones, needsReceipt });
}

export async function send(
  redis: RedisConnection,
  all: Order[],
  { bytes = [] as Buffer[], hashes = '', tombstones = '', needsReceipt = true } = {},
) {
  const kinds: ChangeKind[] = [];
  let fields = '';
  const orders = all.map((order) => {
    fields += order.fields;
    return kinds.findIndex((kind) => isSameKind(kind, order.kind)) + 1 || kinds.push(order.kind);
  });
  const receipt = needsReceipt ? randomUUID() : undefined;
  const given = {
    kinds,
    orders,
    hashes,
    tombstones,
    receipt,
    mayGrow: kinds.some(({ grows }) => grows),
  };
  const [time, results] = (await redis.write<string>(WRITE, given, [...bytes, fields])).split(' ');
  const now = Number(time);
  return orders.map((_, at): Written | Promise<Written> => {
    if (results[at] === NO_ROOM) return Promise.reject(toStoreError(new Error('OOM')));
    return results[at] === WRITTEN ? now : undefined;
  });
}

function isSameKind(one: ChangeKind, other: ChangeKind): boolean {
  for (const name in one)
    if (one[name as keyof ChangeKind] !== other[name as keyof ChangeKind]) return false;
  return true;
}

const OUTCOMES: ReadonlySet<string> = new Set(OUTCOME_EVENTS);

export function callsOf({ kind }: Order) {
  kind.calls ??= [];
  return kind.calls;
}

function orderOf(change: Change, bytes: Buffer[]): Order {
  const { job, step, letter, event, forgets } = change;
  const order = orderOfJob(job?.before, job?.after ?? job?.before);
  const { kind } = order;
  const key = (job?.before ?? job?.after)?.key;
  kind.unlessErased = change.unlessErased && true;
  kind.grows = forgets ? undefined : kind.isNew;
  if (!job) kind.trail = event?.jobKey ?? `letter-${(letter?.before ?? letter?.after)?.id}`;
  if (step) {
    kind.step = step.name;
    order.fields += `${stepText(step)}\t`;
  }
  if (event) {
    kind.consumer ??= event.consumer;
    kind.hasEvent = true;
    kind.outcome = OUTCOMES.has(event.event) ? event.event : undefined;
    kind.version = event.version?.toString();
    order.fields += `${eventText(event)}\t`;
  }
  if (forgets === 'job') {
    kind.forget = [{ trail: key as string }];
    callsOf(order).push(['UNLINK', `steps:${key}`]);
  }
  if (letter) addLetter(order, letter, change, bytes);
  return order;
}

/**
 * Without `after`, the job is taken out of its indexes. If `after` is the same object as `before`,
 * the job's revision is only checked.
 */
export function orderOfJob(
  before: JobRecord | undefined,
  after: JobRecord<Time> | undefined,
): Order {
  const job = before ?? after;
  const written = after === before ? undefined : after;
  const isMoved = after?.state !== before?.state;
  const due = written && isUnfinished(written) ? written.dueAt : undefined;
  // Every kind must list the same members, because `isSameKind` compares them one by one.
  const kind: ChangeKind = {
    consumer: job?.consumer,
    isNew: before ? undefined : job && true,
    unlessErased: undefined,
    grows: undefined,
    hasJob: written && true,
    hasSubject: undefined,
    from: isMoved ? before?.state : undefined,
    to: isMoved ? after?.state : undefined,
    dueAt: typeof due === 'number' && due !== before?.dueAt ? due : undefined,
    dueIn: typeof due === 'object' ? due.afterMs : undefined,
    isNoLongerDue: (isMoved && due === undefined && before && isUnfinished(before)) || undefined,
    step: undefined,
    hasEvent: undefined,
    outcome: undefined,
    version: undefined,
    trail: undefined,
    calls: undefined,
  };
  const order = { kind, fields: job ? `${job.key}\t` : '' };
  if (before) order.fields += `${before.revision}\t`;
  if (written) order.fields += `${jobText(written)}\t`;
  if (job && after?.message !== before?.message) {
    moveSubjects(order, job.key, before?.message.subjectHashes, after?.message.subjectHashes);
  }
  return order;
}

function moveSubjects(
  order: Order,
  key: string,
  had: readonly string[] = [],
  has: readonly string[] = [],
) {
  for (const subject of has) {
    if (had.includes(subject)) continue;
    // The script turns `['']` into the time of writing, which is the score.
    if (order.kind.hasSubject) callsOf(order).push(['ZADD', `jobs:of:${subject}`, [''], key]);
    else order.fields += `${subject}\t`;
    order.kind.hasSubject = true;
  }
  for (const subject of had)
    if (!has.includes(subject)) callsOf(order).push(['ZREM', `jobs:of:${subject}`, key]);
}

function addLetter(order: Order, letter: LetterChange, change: Change, bytes: Buffer[]): void {
  const { before, after, content, correctedBody = content?.correctedBody } = letter;
  const { id, hash, reason, consumer, trails = [] } = (before ?? after) as WithTrails<LetterRecord>;
  const [key, address, field] = [`letter:${id}`, `letters:hashed:${hash}`, `${reason} ${consumer}`];
  const [{ kind }, calls] = [order, callsOf(order)];
  kind.letter = { id, was: String(before?.revision ?? ''), address, field };
  kind.grows ||= correctedBody !== undefined || (!before && !change.job?.after);
  if (change.forgets === 'letter') {
    kind.forget = trails.map((trail) => ({ trail, letterId: id, isRemoved: !after }));
  }
  if (after) {
    const trail = change.event ? [kind.trail ?? (change.event.jobKey as string)] : [];
    calls.push([
      'HSET',
      key,
      'record',
      [letterText({ ...after, trails: [...new Set([...trails, ...trail])] })],
    ]);
    if (!before) calls.push(['HSET', address, field, id]);
  } else calls.push(['UNLINK', key], ['HDEL', address, field]);
  if (content) calls.push(['HDEL', key, 'body', 'correctedBody', 'failure']);
  if (content?.body) {
    const failure = JSON.stringify({ errorMessage: content.errorMessage, stack: content.stack });
    calls.push(['HSET', key, 'body', bytes.push(content.body) - 1, 'failure', failure]);
  }
  if (correctedBody) calls.push(['HSET', key, 'correctedBody', bytes.push(correctedBody) - 1]);
  if (before?.revision === 0) calls.push(...leftOversOf(before));

  const [had, has] = [indexesOf(before), indexesOf(after)];
  for (const index of had) if (!has.includes(index)) calls.push(['ZREM', index, id]);
  for (const index of has) if (!had.includes(index)) calls.push(['ZADD', index, id, id]);
  for (const { list, name } of causesOf(after)) calls.push(['ZADD', list, '0', name]);
  kind.leftCauses = causesOf(before);
  for (const index of repeatIndexesOf(before)) calls.push(['ZREM', index, id]);
  // The score only orders the letters, so this process's clock is good enough.
  const seenAt = typeof after?.lastSeenAt === 'number' ? after.lastSeenAt : Date.now();
  for (const index of repeatIndexesOf(after)) calls.push(['ZADD', index, String(seenAt), id]);
}
