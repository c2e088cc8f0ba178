import { erasedJob } from '../../../store/rules/decision.js';
import { jobAt } from '../../../store/stored.js';
import { removeExpiredPayloads } from './payloads.js';
import { call, inTurns, MOST_AT_ONCE, pairsOf, read } from './read.js';
import { toEvent } from './records.js';
import { script } from './script.js';
import { callsOf, orderOfJob, send } from './write.js';
const HOUR_MS = 3_600_000;
/** A job's record may hold a large result. */
const JOBS_AT_ONCE = 50;
/** If Redis has evicted a job's record, its steps and its trail must still go. */
const EVICTED = '';
const evicted = (key, createdAt) => jobAt(erasedJob(key, EVICTED), createdAt);
export async function jobsWith(redis, keys) {
    const found = await inTurns(keys, (some) => read(redis, some.map((key) => ({ key }))), JOBS_AT_ONCE);
    return found.map(({ job }) => job && { ...job, result: undefined });
}
export async function findJobs(redis, query) {
    if ('subjectHash' in query) {
        const [keys] = await call(redis, [
            ['ZREVRANGE', `jobs:of:${query.subjectHash}`, 0, (query.limit ?? 0) - 1],
        ]);
        const jobs = (await jobsWith(redis, keys)).map((job, at) => job ?? evicted(keys[at], 0));
        return jobs.filter(({ revision, state }) => state !== 'erased' || revision === 0);
    }
    const { after, createdUntil, limit } = query;
    const isNext = ([key, time]) => !after || Number(time) > after.createdAt || key > after.key;
    const range = [
        'jobs:by-age',
        after?.createdAt ?? 0,
        createdUntil,
        'WITHSCORES',
        'LIMIT',
    ];
    // Jobs of one millisecond may fill many pages.
    for (let offset = 0;; offset += MOST_AT_ONCE) {
        const page = pairsOf((await call(redis, [['ZRANGEBYSCORE', ...range, offset, MOST_AT_ONCE]]))[0]);
        const next = page.filter(isNext).slice(0, limit);
        if (next.length === 0 && page.length === MOST_AT_ONCE)
            continue;
        const jobs = await jobsWith(redis, next.map(([key]) => key));
        return next.map(([key, time], at) => jobs[at] ?? evicted(key, Number(time)));
    }
}
export async function removeJobs(redis, jobs) {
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
export async function readTrail(redis, of) {
    const trails = 'id' in of ? (of.trails ?? []) : [of.jobKey];
    const texts = await call(redis, trails.map((trail) => ['LRANGE', `trail:${trail}`, 0, -1]));
    const events = texts.flat().map(toEvent);
    if (!('id' in of))
        return events;
    return events
        .filter(({ deadLetterId }) => deadLetterId === of.id)
        .sort((a, b) => Number(a.at) - Number(b.at));
}
/** Removes some members of an index that are older than an age, with the keys that they name. */
const TRIM = script(`
  goOnWhenFull()
  local index, cutoff = root .. given.index, (now - given.ageMs) / (given.unitMs or 1)
  local members = redis.call('ZRANGEBYSCORE', index, '-inf', cutoff, 'LIMIT', 0, ${MOST_AT_ONCE})
  for _, member in ipairs(members) do
    redis.call('ZREM', index, member)
    if given.unitMs then redis.call('UNLINK', index .. ':' .. member) end
  end
  return #members`);
export async function removeExpired(redis, { tombstonesMs, countsMs }) {
    const [consumers] = await call(redis, [['SMEMBERS', 'consumers']]);
    const indexes = [
        { index: 'tombstones', ageMs: tombstonesMs },
        { index: 'outcomes', ageMs: countsMs + HOUR_MS, unitMs: HOUR_MS },
        ...consumers.map((consumer) => ({ index: `versions:${consumer}`, ageMs: countsMs })),
    ];
    for (const given of indexes)
        while ((await redis.run(TRIM, given)) === MOST_AT_ONCE)
            ;
    return removeExpiredPayloads(redis);
}
