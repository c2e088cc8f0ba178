"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.jobsWith = jobsWith;
exports.findJobs = findJobs;
exports.removeJobs = removeJobs;
exports.readTrail = readTrail;
exports.removeExpired = removeExpired;
const decision_js_1 = require("../../../store/rules/decision.js");
const stored_js_1 = require("../../../store/stored.js");
const payloads_js_1 = require("./payloads.js");
const read_js_1 = require("./read.js");
const records_js_1 = require("./records.js");
const script_js_1 = require("./script.js");
const write_js_1 = require("./write.js");
const HOUR_MS = 3_600_000;
/** A job's record may hold a large result. */
const JOBS_AT_ONCE = 50;
/** If Redis has evicted a job's record, its steps and its trail must still go. */
const EVICTED = '';
const evicted = (key, createdAt) => (0, stored_js_1.jobAt)((0, decision_js_1.erasedJob)(key, EVICTED), createdAt);
async function jobsWith(redis, keys) {
    const found = await (0, read_js_1.inTurns)(keys, (some) => (0, read_js_1.read)(redis, some.map((key) => ({ key }))), JOBS_AT_ONCE);
    return found.map(({ job }) => job && { ...job, result: undefined });
}
async function findJobs(redis, query) {
    if ('subjectHash' in query) {
        const [keys] = await (0, read_js_1.call)(redis, [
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
    for (let offset = 0;; offset += read_js_1.MOST_AT_ONCE) {
        const page = (0, read_js_1.pairsOf)((await (0, read_js_1.call)(redis, [['ZRANGEBYSCORE', ...range, offset, read_js_1.MOST_AT_ONCE]]))[0]);
        const next = page.filter(isNext).slice(0, limit);
        if (next.length === 0 && page.length === read_js_1.MOST_AT_ONCE)
            continue;
        const jobs = await jobsWith(redis, next.map(([key]) => key));
        return next.map(([key, time], at) => jobs[at] ?? evicted(key, Number(time)));
    }
}
async function removeJobs(redis, jobs) {
    const orders = jobs.map((job) => {
        const { key } = job;
        const order = (0, write_js_1.orderOfJob)(job, undefined);
        // A job that Redis has evicted has no revision, and is in no consumer's counts.
        if (job.consumer === EVICTED && job.revision === 0)
            Object.assign(order, { kind: { ...order.kind, from: undefined }, fields: `${key}\t\t` });
        const removals = ['job', 'steps', 'trail'].map((kind) => ['UNLINK', `${kind}:${key}`]);
        (0, write_js_1.callsOf)(order).push(...removals, ['ZREM', 'jobs:by-age', key]);
        return order;
    });
    const written = await (0, read_js_1.inTurns)(orders, (some) => (0, write_js_1.send)(redis, some));
    return written.filter((now) => now !== undefined).length;
}
async function readTrail(redis, of) {
    const trails = 'id' in of ? (of.trails ?? []) : [of.jobKey];
    const texts = await (0, read_js_1.call)(redis, trails.map((trail) => ['LRANGE', `trail:${trail}`, 0, -1]));
    const events = texts.flat().map(records_js_1.toEvent);
    if (!('id' in of))
        return events;
    return events
        .filter(({ deadLetterId }) => deadLetterId === of.id)
        .sort((a, b) => Number(a.at) - Number(b.at));
}
/** Removes some members of an index that are older than an age, with the keys that they name. */
const TRIM = (0, script_js_1.script)(`
  goOnWhenFull()
  local index, cutoff = root .. given.index, (now - given.ageMs) / (given.unitMs or 1)
  local members = redis.call('ZRANGEBYSCORE', index, '-inf', cutoff, 'LIMIT', 0, ${read_js_1.MOST_AT_ONCE})
  for _, member in ipairs(members) do
    redis.call('ZREM', index, member)
    if given.unitMs then redis.call('UNLINK', index .. ':' .. member) end
  end
  return #members`);
async function removeExpired(redis, { tombstonesMs, countsMs }) {
    const [consumers] = await (0, read_js_1.call)(redis, [['SMEMBERS', 'consumers']]);
    const indexes = [
        { index: 'tombstones', ageMs: tombstonesMs },
        { index: 'outcomes', ageMs: countsMs + HOUR_MS, unitMs: HOUR_MS },
        ...consumers.map((consumer) => ({ index: `versions:${consumer}`, ageMs: countsMs })),
    ];
    for (const given of indexes)
        while ((await redis.run(TRIM, given)) === read_js_1.MOST_AT_ONCE)
            ;
    return (0, payloads_js_1.removeExpiredPayloads)(redis);
}
