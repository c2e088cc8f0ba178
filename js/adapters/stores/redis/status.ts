// The consumers' status and outcome counts. They come from counters and indexes, so they are quick
// to read at any size.
import { OUTCOME_EVENTS, type OutcomesQuery, type OutcomeTally } from '../../../store/outcomes.js';
import {
  type ConsumerStatus,
  MOST_OVERDUE_SHOWN,
  type StatusQuery,
  StatusSheet,
} from '../../../store/status.js';
import type { RedisConnection } from './connection.js';
import { jobsWith } from './jobs.js';
import { call, pairsOf, type RedisCommand, read } from './read.js';

const [MINUTE_MS, HOUR_MS] = [60_000, 3_600_000];

export async function status(
  redis: RedisConnection,
  query: StatusQuery,
): Promise<ConsumerStatus[]> {
  const [[{ now }], [consumers]] = await Promise.all([
    read(redis, [{}]),
    call(redis, [['SMEMBERS', 'consumers']]),
  ]);
  const cutoff = now - query.overdueAfterMs - 1;
  const sheet = new StatusSheet();
  for (const consumer of consumers.filter((name) => name && (query.consumer ?? name) === name)) {
    const [counts, oldest, ...sizes] = await call(redis, [
      ['HGETALL', `jobs:counts:${consumer}`],
      ['ZRANGEBYSCORE', `jobs:due:${consumer}`, '-inf', cutoff, 'LIMIT', 0, MOST_OVERDUE_SHOWN],
      ['ZCOUNT', `jobs:due:${consumer}`, '-inf', cutoff],
      ['ZCARD', `letters:open-of-consumer:${consumer}`],
      ['ZCARD', `versions:${consumer}`],
    ]);
    const [overdue, openDeadLetters, versions] = sizes.map(Number);
    if (counts.length + openDeadLetters + versions === 0) continue;
    const tally = Object.assign(sheet.of(consumer), { overdue, openDeadLetters });
    for (const [state, count] of pairsOf(counts))
      tally.jobs[state as never] = Number(count) as never;
    for (const job of await jobsWith(redis, oldest)) {
      if (!job) continue;
      const { key: jobKey, message, state, dueAt } = job;
      tally.oldestOverdue.push({
        jobKey,
        identifiers: message.identifiers,
        state,
        dueAt: new Date(dueAt),
      });
    }
    if (!query.isBrief) tally.versions = await versionsOf(redis, consumer);
  }
  return sheet.byName();
}

/** Scans in pages, because refused messages can add any number of versions. */
async function versionsOf(redis: RedisConnection, consumer: string) {
  const times = new Map<number, Date>();
  let cursor = '0';
  do {
    const [page] = await call<[string, string[]]>(redis, [
      ['ZSCAN', `versions:${consumer}`, cursor, 'COUNT', 500],
    ]);
    for (const [version, at] of pairsOf(page[1])) times.set(Number(version), new Date(Number(at)));
    [cursor] = page;
  } while (cursor !== '0');
  return [...times]
    .sort(([a], [b]) => a - b)
    .map(([version, lastSeenAt]) => ({ version, lastSeenAt }));
}

/**
 * Each consumer has a hash for each hour. The field `<event>` counts an event for the whole hour,
 * and `<event>:<minute>` counts it for one minute.
 */
export async function outcomes(
  redis: RedisConnection,
  query: OutcomesQuery,
): Promise<OutcomeTally[]> {
  const { since, stepMs, steps } = query;
  const [first, last] = [since, since + steps * stepMs - 1].map((time) =>
    Math.floor(time / HOUR_MS),
  );
  const [all] = await call(redis, [['ZRANGEBYSCORE', 'outcomes', first, last]]);
  const names = all.filter((name) =>
    [undefined, name.replace(/^\d+:/, '')].includes(query.consumer),
  );
  const isHourly = since % HOUR_MS === 0 && stepMs % HOUR_MS === 0;
  const calls = names.map(
    (name): RedisCommand =>
      isHourly ? ['HMGET', `outcomes:${name}`, ...OUTCOME_EVENTS] : ['HGETALL', `outcomes:${name}`],
  );
  return (await call(redis, calls, isHourly ? undefined : 20)).flatMap((reply, place) => {
    const minute = (Number.parseInt(names[place], 10) * HOUR_MS) / MINUTE_MS;
    const counts = isHourly
      ? OUTCOME_EVENTS.map((event, at) => [`${event}:${minute}`, reply[at]])
      : pairsOf(reply);
    return counts.flatMap(([field, count]) => {
      const [event, at] = field.split(':') as [OutcomeTally['event'], string];
      const step = Math.floor((Number(at) * MINUTE_MS - since) / stepMs);
      return step >= 0 && step < steps ? { event, step, count: Number(count) } : [];
    });
  });
}
