// How the consumers are doing. It all comes from counts and indexes, and so is quick at any size.
import type { Identifiers } from '../../../boundary/identity.js';
import type { JobState } from '../../../store/history.js';
import { OUTCOME_EVENTS, type OutcomesQuery, type OutcomeTally } from '../../../store/outcomes.js';
import {
  type ConsumerStatus,
  MOST_OVERDUE_SHOWN,
  type StatusQuery,
  StatusSheet,
} from '../../../store/status.js';
import type { Connection } from './connection.js';
import { JOBS } from './jobs.js';
import { itemsOf, type List, type Sealed, script, unseal } from './script.js';

const CONSUMERS = script([], "return redis.call('SMEMBERS', root .. 'consumers')");

export async function consumersOf(redis: Connection): Promise<string[]> {
  return itemsOf<string>(await redis.run(CONSUMERS, {}));
}

const STATUS = script(
  [JOBS],
  `
  local due, cutoff = root .. 'jobs:due:' .. given.consumer, now - given.overdueAfterMs - 1
  local counts = redis.call('HGETALL', root .. 'jobs:counts:' .. given.consumer)
  local status = {
    jobs = {}, oldestOverdue = {}, overdue = redis.call('ZCOUNT', due, '-inf', cutoff),
    openDeadLetters = redis.call('ZCARD', root .. 'letters:open-of-consumer:' .. given.consumer),
    versionCount = redis.call('ZCARD', root .. 'versions:' .. given.consumer),
  }
  for i = 1, #counts, 2 do status.jobs[counts[i]] = tonumber(counts[i + 1]) end
  for _, key in ipairs(redis.call('ZRANGEBYSCORE', due, '-inf', cutoff, 'LIMIT', 0, ${MOST_OVERDUE_SHOWN})) do
    local job = readJob(key)
    local overdue = job and { jobKey = key, identifiers = job.identifiers, state = job.state, dueAt = job.dueAt }
    status.oldestOverdue[#status.oldestOverdue + 1] = overdue
  end
  return status`,
);

interface Counted extends Pick<ConsumerStatus, 'overdue' | 'openDeadLetters'> {
  jobs: Partial<Record<JobState, number>>;
  oldestOverdue: List<{
    jobKey: string;
    identifiers: Sealed<Identifiers>;
    state: JobState;
    dueAt: number;
  }>;
  versionCount: number;
}

export async function status(redis: Connection, query: StatusQuery): Promise<ConsumerStatus[]> {
  const { overdueAfterMs, isBrief } = query;
  const sheet = new StatusSheet();
  for (const consumer of await consumersOf(redis)) {
    if ((query.consumer ?? consumer) !== consumer) continue;
    const counted = await redis.run<Counted>(STATUS, { consumer, overdueAfterMs });
    const { jobs, overdue, openDeadLetters, versionCount } = counted;
    if (Object.keys(jobs).length + openDeadLetters + versionCount === 0) continue;
    const tally = Object.assign(sheet.of(consumer), { overdue, openDeadLetters });
    Object.assign(tally.jobs, jobs);
    tally.oldestOverdue = itemsOf(counted.oldestOverdue).map(
      ({ jobKey, identifiers, state, dueAt }) => ({
        ...{ jobKey, identifiers: unseal(identifiers), state, dueAt: new Date(dueAt) },
      }),
    );
    if (!isBrief) tally.versions = await versionsOf(redis, consumer);
  }
  return sheet.byName();
}

/** Refused messages may bring any number of versions. */
const VERSIONS = script(
  [],
  "return redis.call('ZSCAN', root .. 'versions:' .. given.consumer, given.cursor, 'COUNT', 500)",
);

async function versionsOf(redis: Connection, consumer: string) {
  const times = new Map<number, number>();
  let cursor = '0';
  do {
    const page: [string, List<string>] = await redis.run(VERSIONS, { consumer, cursor });
    const entries = itemsOf(page[1]).map(Number);
    for (let i = 0; i < entries.length; i += 2) times.set(entries[i], entries[i + 1]);
    cursor = page[0];
  } while (cursor !== '0');
  return [...times]
    .sort(([a], [b]) => a - b)
    .map(([version, at]) => ({ version, lastSeenAt: new Date(at) }));
}

const OUTCOMES = script(
  [],
  `
  local index, tallies = root .. 'outcomes', {}
  local function tally(event, at, count)
    local step = math.floor((at - given.since) / given.stepMs)
    if not count or step < 0 or step >= given.steps then return end
    local name = event .. ':' .. step
    tallies[name] = (tallies[name] or 0) + count
  end

  local function tallyHour(key, hour)
    if given.since % 3600000 == 0 and given.stepMs % 3600000 == 0 then
      for i, count in ipairs(redis.call('HMGET', key, unpack(given.events))) do
        tally(given.events[i], hour * 3600000, count)
      end
      return
    end
    local fields = redis.call('HGETALL', key)
    budget = budget - #fields / 8
    for i = 1, #fields, 2 do
      local event, minute = fields[i]:match('^(.+):(%d+)$')
      if event then tally(event, minute * 60000, fields[i + 1]) end
    end
  end

  local first = redis.call('ZCOUNT', index, '-inf', math.floor(given.since / 3600000) - 1) + given.seen
  local names = redis.call('ZRANGE', index, first, first + 249)
  for i, name in ipairs(names) do
    local hour, consumer = name:match('^(%d+):(.*)$')
    if hour * 3600000 >= given.since + given.steps * given.stepMs then break end
    if (given.consumer or consumer) == consumer then tallyHour(root .. 'outcomes:' .. name, hour) end
    if budget <= 0 or i == #names then return { tallies = tallies, seen = given.seen + i } end
  end
  return { tallies = tallies }`,
);

export async function outcomes(redis: Connection, query: OutcomesQuery): Promise<OutcomeTally[]> {
  const found: OutcomeTally[] = [];
  for (let seen: number | undefined = 0; seen !== undefined; ) {
    const given = { ...query, events: OUTCOME_EVENTS, seen };
    const page: { tallies: Record<string, number>; seen?: number } = await redis.run(
      OUTCOMES,
      given,
    );
    for (const [name, count] of Object.entries(page.tallies)) {
      const [event, step] = name.split(':');
      found.push({ event: event as OutcomeTally['event'], step: Number(step), count });
    }
    seen = page.seen;
  }
  return found;
}
