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
import type { Connection } from './connection.js';
import { toStoreError } from './failures.js';
import { leftOversOf } from './layout-1.js';
import { causesOf, indexesOf } from './letter-indexes.js';
import {
  eventText,
  jobText,
  letterText,
  type Stamped,
  stepText,
  type WithTrails,
} from './records.js';
import { NO_ROOM, WRITE, WRITTEN } from './write-script.js';

type Maybe<T> = { [Member in keyof T]?: T[Member] | undefined };

export type Order = Maybe<{
  /** The job's key and revision, and what must not be there. */
  key: string;
  was: string;
  hashes: readonly string[];
  tombstones: readonly string[];
  letter: { id: string; was: string | undefined; address: string; field: string };
  /** Whether it starts something new, which a Redis that is full refuses. */
  grows: boolean;
  consumer: string;
  job: Stamped;
  /** The job's states, if they differ. */
  from: string;
  to: string;
  dueAt: number;
  dueIn: number;
  isNoLongerDue: boolean;
  subjects: readonly string[];
  event: Stamped;
  trail: string;
  outcome: string;
  version: string;
  forget: { trail: string; letterId?: string; isRemoved?: boolean }[];
  calls: (string | number | Stamped)[][];
  leftCauses: ReturnType<typeof causesOf>;
}>;

export async function write(redis: Connection, changes: readonly Change[]) {
  const bytes: Buffer[] = [];
  const orders = changes.map((change) => orderOf(change, bytes));
  // Any other change is known again by its job's token.
  const needsReceipt = changes.some(({ job, letter }) => letter || !job?.after);
  return send(redis, orders, bytes, needsReceipt);
}

export async function send(
  redis: Connection,
  orders: Order[],
  bytes: Buffer[],
  needsReceipt: boolean,
) {
  const receipt = needsReceipt ? randomUUID() : undefined;
  const given = { orders, receipt, mayGrow: orders.some(({ grows }) => grows) };
  const [now, results] = (await redis.write<string>(WRITE, given, bytes)).split(' ');
  return Array.from(results, (result): Written | Promise<Written> => {
    if (result === NO_ROOM) return Promise.reject(toStoreError(new Error('OOM')));
    return result === WRITTEN ? Number(now) : undefined;
  });
}

const OUTCOMES: ReadonlySet<string> = new Set(OUTCOME_EVENTS);

function callsOf(order: Order) {
  order.calls ??= [];
  return order.calls;
}

function orderOf(change: Change, bytes: Buffer[]): Order {
  const { job, step, letter, event, forgets, unlessErased } = change;
  const order = job ? orderOfJob(job.before, job.after ?? job.before) : {};
  order.hashes = unlessErased?.lettersAt?.hashes;
  order.tombstones = unlessErased?.tombstones;
  if (job && !job.before && !forgets) order.grows = true;
  if (step) callsOf(order).push(['HSET', `steps:${order.key}`, step.name, stepText(step)]);
  if (forgets === 'job') {
    order.forget = [{ trail: order.key as string }];
    callsOf(order).push(['UNLINK', `steps:${order.key}`]);
  }
  if (event) {
    order.consumer ??= event.consumer;
    order.event = eventText(event);
    if (!job) order.trail = event.jobKey ?? `letter-${event.deadLetterId}`;
    if (OUTCOMES.has(event.event)) order.outcome = event.event;
    order.version = event.version?.toString();
  }
  if (letter) addLetter(order, letter, change, bytes);
  return order;
}

/** Without `after` the job leaves its indexes. If that is `before` itself, it is only checked. */
export function orderOfJob(
  before: JobRecord | undefined,
  after: JobRecord<Time> | undefined,
): Order {
  const { key, consumer } = (before ?? after) as JobRecord;
  const order: Order = { key, was: before?.revision.toString(), consumer };
  if (after === before) return order;
  order.job = after && jobText(after);
  if (after?.state !== before?.state) [order.from, order.to] = [before?.state, after?.state];
  if (after && isUnfinished(after)) {
    if (typeof after.dueAt !== 'number') order.dueIn = after.dueAt.afterMs;
    else if (after.dueAt !== before?.dueAt) order.dueAt = after.dueAt;
  } else if (before && isUnfinished(before)) order.isNoLongerDue = true;
  if (after?.message === before?.message) return order;
  const [had = [], has = []] = [before?.message.subjectHashes, after?.message.subjectHashes];
  order.subjects = has.filter((subject) => !had.includes(subject));
  if (had.length === 0) return order;
  order.calls = had.filter((it) => !has.includes(it)).map((it) => ['ZREM', `jobs:of:${it}`, key]);
  return order;
}

function addLetter(order: Order, letter: LetterChange, change: Change, bytes: Buffer[]): void {
  const { before, after, content, correctedBody = content?.correctedBody } = letter;
  const { id, hash, reason, consumer, trails = [] } = (before ?? after) as WithTrails<LetterRecord>;
  const [key, address, field] = [`letter:${id}`, `letters:hashed:${hash}`, `${reason} ${consumer}`];
  const calls = callsOf(order);
  order.letter = { id, was: before?.revision.toString(), address, field };
  order.grows ||= correctedBody !== undefined || (!before && !change.job?.after);
  if (change.forgets === 'letter') {
    order.forget = trails.map((trail) => ({ trail, letterId: id, isRemoved: !after }));
  }
  if (after) {
    const trail = change.event ? [order.trail ?? (order.key as string)] : [];
    calls.push([
      'HSET',
      key,
      'record',
      letterText({ ...after, trails: [...new Set([...trails, ...trail])] }),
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
  order.leftCauses = causesOf(before);
}
