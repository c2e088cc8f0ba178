// Finds jobs and their events, and removes what is past its retention.
import type { Expiry, JobQuery } from '../../../store/adapter.js';
import { erasedJob } from '../../../store/rules/decision.js';
import { spellingsAsIdentifier } from '../../../store/search.js';
import { type JobRecord, jobAt, type LetterRecord } from '../../../store/stored.js';
import type { RedisConnection } from './connection.js';
import { removeExpiredPayloads } from './payloads.js';
import { call, inTurns, MOST_AT_ONCE, pairsOf, type RedisCommand, read } from './read.js';
import { toEvent, type WithTrails } from './records.js';
import { itemsOf, script } from './script.js';
import { callsOf, orderOfJob, send } from './write.js';

const HOUR_MS = 3_600_000;
/** Few jobs are read at once, because a job's record may hold a large result. */
const JOBS_AT_ONCE = 50;

/**
 * The consumer name of a stand-in for a job whose record Redis has evicted. The stand-in lets the
 * job's steps and trail still be removed.
 */
const EVICTED = '';
const evicted = (key: string, createdAt: number) => jobAt(erasedJob(key, EVICTED), createdAt);

export async function jobsWith(redis: RedisConnection, keys: readonly string[]) {
  const found = await inTurns(
    keys,
    (some) =>
      read(
        redis,
        some.map((key) => ({ key })),
      ),
    JOBS_AT_ONCE,
  );
  return found.map(({ job }) => job && { ...job, result: undefined });
}

export async function findJobs(redis: RedisConnection, query: JobQuery): Promise<JobRecord[]> {
  if ('subjectHash' in query) {
    const [keys] = await call(redis, [
      ['ZREVRANGE', `jobs:of:${query.subjectHash}`, 0, (query.limit ?? 0) - 1],
    ]);
    const jobs = (await jobsWith(redis, keys)).map((job, at) => job ?? evicted(keys[at], 0));
    return jobs.filter(({ revision, state }) => state !== 'erased' || revision === 0);
  }
  if ('waitingOf' in query) return waitingJobs(redis, query.waitingOf, query.limit);
  const { after, createdUntil, limit } = query;
  const isNext = ([key, time]: string[]) =>
    !after || Number(time) > after.createdAt || key > after.key;
  const range = [
    'jobs:by-age',
    after?.createdAt ?? 0,
    createdUntil,
    'WITHSCORES',
    'LIMIT',
  ] as const;
  // Page by offset, because the jobs created in a single millisecond may fill many pages.
  for (let offset = 0; ; offset += MOST_AT_ONCE) {
    const page = pairsOf(
      (await call(redis, [['ZRANGEBYSCORE', ...range, offset, MOST_AT_ONCE]]))[0],
    );
    const next = page.filter(isNext).slice(0, limit);
    if (next.length === 0 && page.length === MOST_AT_ONCE) continue;
    const jobs = await jobsWith(
      redis,
      next.map(([key]) => key),
    );
    return next.map(([key, time], at) => jobs[at] ?? evicted(key, Number(time)));
  }
}

/** The index of due times also holds running jobs, which are filtered out. */
async function waitingJobs(redis: RedisConnection, consumer: string, limit: number) {
  const waiting: JobRecord[] = [];
  for (let from = 0; waiting.length < limit; from += MOST_AT_ONCE) {
    const [keys] = await call(redis, [
      ['ZRANGE', `jobs:due:${consumer}`, from, from + MOST_AT_ONCE - 1],
    ]);
    for (const job of await jobsWith(redis, keys)) if (job?.state === 'waiting') waiting.push(job);
    if (keys.length < MOST_AT_ONCE) break;
  }
  return waiting.slice(0, limit);
}

/**
 * Searches one page of the newest jobs. `byText` lists the jobs whose record contains one of the
 * spellings, and `byId` those whose trail contains the message id.
 */
const MENTIONS = script(`
  local keys = redis.call('ZREVRANGE', root .. 'jobs:by-age', given.from, given.from + ${MOST_AT_ONCE} - 1)
  local found = { count = #keys, byText = {}, byId = {} }
  for _, key in ipairs(keys) do
    local job = redis.call('GET', root .. 'job:' .. key) or ''
    for _, spelling in ipairs(given.spellings) do
      if job:find(spelling, 1, true) then table.insert(found.byText, key) end
    end
    local trail = table.concat(redis.call('LRANGE', root .. 'trail:' .. key, 0, -1))
    if trail:find(given.id, 1, true) then table.insert(found.byId, key) end
  end
  return found`);

export async function findMentions(redis: RedisConnection, text: string, most: number) {
  const given = {
    spellings: spellingsAsIdentifier(text),
    id: `"messageId":${JSON.stringify(text)}`,
  };
  const keys: string[] = [];
  for (let from = 0; from < most; from += MOST_AT_ONCE) {
    type Found = { count: number; byText: string[]; byId: string[] };
    const { count, byText, byId } = await redis.run<Found>(MENTIONS, { ...given, from });
    // Check the identifiers, because the script may have matched the text in a job's result.
    for (const job of await jobsWith(redis, itemsOf(byText))) {
      if (job && Object.values(job.message.identifiers).map(String).includes(text))
        keys.push(job.key);
    }
    keys.push(...itemsOf(byId));
    if (count < MOST_AT_ONCE) break;
  }
  return keys;
}

export async function removeJobs(
  redis: RedisConnection,
  jobs: readonly JobRecord[],
): Promise<number> {
  const orders = jobs.map((job) => {
    const { key } = job;
    const order = orderOfJob(job, undefined);
    // A job that Redis has evicted has no revision, and is in no consumer's counts.
    if (job.consumer === EVICTED && job.revision === 0)
      Object.assign(order, { kind: { ...order.kind, from: undefined }, fields: `${key}\t\t` });
    const removals = ['job', 'steps', 'trail'].map((kind) => ['UNLINK', `${kind}:${key}`]);
    callsOf(order).push(...removals, ['ZREM', 'jobs:by-age', key]);
    return order;
  });
  const written = await inTurns(orders, (some) => send(redis, some));
  return written.filter((now) => now !== undefined).length;
}

export async function readTrail(
  redis: RedisConnection,
  of: { jobKey: string } | WithTrails<LetterRecord>,
) {
  const trails = 'id' in of ? (of.trails ?? []) : [of.jobKey];
  const texts = await call(
    redis,
    trails.map((trail): RedisCommand => ['LRANGE', `trail:${trail}`, 0, -1]),
  );
  const events = texts.flat().map(toEvent);
  if (!('id' in of)) return events;
  return events
    .filter(({ deadLetterId }) => deadLetterId === of.id)
    .sort((a, b) => Number(a.at) - Number(b.at));
}

/**
 * Removes one batch of an index's members that are older than `ageMs`. With `unitMs`, each member
 * names a key, which is removed too.
 */
const TRIM = script(`
  goOnWhenFull()
  local index, cutoff = root .. given.index, (now - given.ageMs) / (given.unitMs or 1)
  local members = redis.call('ZRANGEBYSCORE', index, '-inf', cutoff, 'LIMIT', 0, ${MOST_AT_ONCE})
  for _, member in ipairs(members) do
    redis.call('ZREM', index, member)
    if given.unitMs then redis.call('UNLINK', index .. ':' .. member) end
  end
  return #members`);

export async function removeExpired(redis: RedisConnection, { tombstonesMs, countsMs }: Expiry) {
  const [consumers] = await call(redis, [['SMEMBERS', 'consumers']]);
  const indexes = [
    { index: 'tombstones', ageMs: tombstonesMs },
    { index: 'outcomes', ageMs: countsMs + HOUR_MS, unitMs: HOUR_MS },
    ...consumers.map((consumer) => ({ index: `versions:${consumer}`, ageMs: countsMs })),
  ];
  for (const given of indexes) while ((await redis.run<number>(TRIM, given)) === MOST_AT_ONCE);
  return removeExpiredPayloads(redis);
}
