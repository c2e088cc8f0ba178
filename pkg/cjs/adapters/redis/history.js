"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.history = history;
exports.subjectHistory = subjectHistory;
const jobs_js_1 = require("./jobs.js");
const letters_js_1 = require("./letters.js");
const script_js_1 = require("./script.js");
const selection_js_1 = require("./selection.js");
const trail_js_1 = require("./trail.js");
const HISTORY = (0, script_js_1.script)([...letters_js_1.WITH_LETTERS, trail_js_1.TRAIL_READING], `
  local found = { job = readJob(given.key), steps = describeSteps(given.key), events = {} }
  eachEvent(given.key, nil, function(event) table.insert(found.events, event) end)
  if found.job then
    found.job.result = nil
    found.createdAt = tonumber(redis.call('ZSCORE', root .. 'jobs:by-age', given.key))
    return found
  end
  -- A message that was only ever refused is told by its latest letter.
  for _, id in ipairs(redis.call('ZREVRANGE', root .. 'letters:of-job:' .. given.key, 0, 99)) do
    local letter = readLetter(id)
    if letter then
      if not found.letter or letter.lastSeenAt > found.letter.lastSeenAt then found.letter = letter end
      found.createdAt = letter.createdAt
    end
  end
  return found`);
function toHistory(jobKey, { job, letter, ...found }) {
    const events = (0, script_js_1.itemsOf)(found.events).map(trail_js_1.toEvent);
    if (job) {
        const { consumer, state, reason, attempts, letterId: deadLetterId } = job;
        return (0, script_js_1.compact)({
            ...{ consumer, jobKey, state, reason, attempts, deadLetterId, events },
            identifiers: (0, script_js_1.unseal)(job.identifiers) ?? {},
            version: (0, script_js_1.unseal)(job.version),
            dueAt: state === 'running' || state === 'waiting' ? new Date(job.dueAt) : undefined,
            steps: (0, jobs_js_1.inOrder)(found.steps).map(({ startedAt, finishedAt, ...step }) => ({
                ...step,
                startedAt: new Date(startedAt),
                ...(finishedAt !== undefined && { finishedAt: new Date(finishedAt) }),
            })),
        });
    }
    if (!letter)
        return undefined;
    const { consumer, identifiers, reason, version, id: deadLetterId } = (0, letters_js_1.toDeadLetter)(letter);
    const state = letter.state === 'erased' ? 'erased' : 'dead-lettered';
    const facts = { consumer, jobKey, identifiers, reason, version, deadLetterId };
    return (0, script_js_1.compact)({ ...facts, state, attempts: 0, steps: [], events });
}
async function history(redis, key) {
    return toHistory((0, script_js_1.hex)(key), await redis.run(HISTORY, { key: (0, script_js_1.hex)(key) }));
}
const NEWEST_JOBS = (0, script_js_1.script)([], "return redis.call('ZREVRANGE', root .. 'jobs:of:' .. given.subject, given.from, given.to)");
const KEYS_AT_ONCE = 500;
/** Redis runs all that one connection has sent before it turns to the next. */
const HISTORIES_AT_ONCE = 20;
async function newestKeys(redis, subjectHash, limit) {
    const keys = [];
    for (let from = 0; from === keys.length && from < limit; from += KEYS_AT_ONCE) {
        const to = Math.min(from + KEYS_AT_ONCE, limit) - 1;
        keys.push(...(0, script_js_1.itemsOf)(await redis.run(NEWEST_JOBS, { subject: (0, script_js_1.hex)(subjectHash), from, to })));
    }
    const ofLetters = new Set();
    for (let after; ofLetters.size < limit;) {
        const page = {
            state: 'any',
            isNewestFirst: true,
            after,
            limit: Math.min(limit, KEYS_AT_ONCE),
        };
        const letters = await (0, selection_js_1.list)(redis, { subjectHash }, page);
        for (const { jobKey } of letters)
            if (jobKey)
                ofLetters.add(jobKey);
        if (letters.length < page.limit)
            break;
        after = letters[page.limit - 1].id;
    }
    return [...new Set([...keys.reverse(), ...[...ofLetters].reverse()])];
}
async function subjectHistory(redis, subjectHash, limit = Infinity) {
    const keys = await newestKeys(redis, subjectHash, limit);
    const read = async (key) => ({ key, found: await redis.run(HISTORY, { key }) });
    const jobs = [];
    for (let from = 0; from < keys.length; from += HISTORIES_AT_ONCE) {
        jobs.push(...(await Promise.all(keys.slice(from, from + HISTORIES_AT_ONCE).map(read))));
    }
    return jobs
        .sort((a, b) => a.found.createdAt - b.found.createdAt)
        .flatMap(({ key, found }) => toHistory(key, found) ?? [])
        .slice(-limit);
}
