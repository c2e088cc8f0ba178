"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.JOB_STATES = void 0;
exports.inOrder = inOrder;
exports.history = history;
exports.subjectHistory = subjectHistory;
exports.selectedKey = selectedKey;
const options_js_1 = require("../options.js");
const desk_js_1 = require("./desk.js");
const keys_js_1 = require("./keys.js");
const stored_js_1 = require("./stored.js");
/** This list may gain members. */
exports.JOB_STATES = ['running', 'waiting', 'completed', 'dead-lettered', 'erased'];
function inOrder({ steps }) {
    const byStart = (a, b) => a.startedAt - b.startedAt || (a.name < b.name ? -1 : 1);
    return [...(steps?.values() ?? [])].sort(byStart);
}
async function history(desk, jobKey) {
    const known = await desk.ledger.read({ key: jobKey, steps: true });
    const facts = known.job ? factsOfJob(known.job) : await factsOfLetters(desk, jobKey);
    if (!facts)
        return undefined;
    const steps = inOrder(known).map((step) => describeStep(jobKey, step));
    const events = await desk.adapter.readTrail({ jobKey });
    return (0, stored_js_1.compact)({ ...facts, jobKey, steps, events });
}
function factsOfJob(job) {
    const { consumer, state, reason, attempts, deadLetterId, message } = job;
    const dueAt = (0, stored_js_1.isUnfinished)(job) ? new Date(job.dueAt) : undefined;
    const { version, identifiers } = structuredClone(message);
    return { consumer, identifiers, state, reason, version, attempts, dueAt, deadLetterId };
}
/** A message that was only ever refused is told by its latest letter. */
async function factsOfLetters({ adapter }, jobKey) {
    const page = { state: 'any', isNewestFirst: true, after: undefined, limit: 100 };
    const letters = await adapter.findLetters({ jobKeys: [jobKey] }, page);
    const [letter] = letters.sort((a, b) => b.lastSeenAt - a.lastSeenAt);
    if (!letter)
        return undefined;
    const { consumer, reason, version, id: deadLetterId } = letter;
    const state = letter.state === 'erased' ? 'erased' : 'dead-lettered';
    const identifiers = { ...letter.identifiers };
    return {
        consumer,
        identifiers,
        state,
        reason,
        version,
        attempts: 0,
        dueAt: undefined,
        deadLetterId,
    };
}
function describeStep(jobKey, step) {
    const { name, startedAt, finishedAt } = step;
    const about = {
        name,
        key: (0, keys_js_1.stepKey)(jobKey, name),
        startedAt: new Date(startedAt),
    };
    if (finishedAt !== undefined)
        return { ...about, state: 'done', finishedAt: new Date(finishedAt) };
    return { ...about, state: (0, stored_js_1.isUncertain)(step) ? 'uncertain' : 'not-performed' };
}
/** A user's pool has about ten connections, and the workers need theirs. */
const HISTORIES_AT_ONCE = 4;
async function subjectHistory(desk, subject, options) {
    const subjectHash = (0, keys_js_1.checkedSubjectHash)(subject);
    const limit = limitOf(options);
    const jobs = await desk.adapter.findJobs({ subjectHash, limit });
    const createdAt = new Map(jobs.reverse().map((job) => [job.key, job.createdAt]));
    const letters = await desk.letters({ subjectHash }, 'any');
    const ofOthers = letters.filter(({ jobKey }) => jobKey !== undefined && !createdAt.has(jobKey));
    const known = await (0, desk_js_1.inChunks)(ofOthers, ({ jobKey: key }) => desk.ledger.read({ key }));
    for (const [at, letter] of ofOthers.entries()) {
        const key = letter.jobKey;
        if (!createdAt.has(key))
            createdAt.set(key, (known[at].job ?? letter).createdAt);
    }
    const oldestFirst = [...createdAt].sort(([, a], [, b]) => a - b).slice(-(limit ?? Infinity));
    const histories = await (0, desk_js_1.inChunks)(oldestFirst, ([key]) => history(desk, key), HISTORIES_AT_ONCE);
    return histories.filter((found) => found !== undefined);
}
function selectedKey(job) {
    // A record that has a `jobKey`, such as a dead letter, serves as it is.
    if ('jobKey' in job) {
        if (/^[0-9a-f]{64}$/i.test(job.jobKey))
            return job.jobKey.toLowerCase();
        throw new TypeError('jobKey must be 64 hexadecimal digits.');
    }
    const { consumer, key, ...rest } = job;
    (0, options_js_1.refuseUnknown)(rest, 'history');
    (0, options_js_1.checkName)(consumer, 'consumer');
    if (Array.isArray(key))
        return (0, keys_js_1.jobKey)(consumer, key);
    throw new TypeError("key must list the values of the contract's idempotencyKey, in its order.");
}
function limitOf(options = {}) {
    (0, options_js_1.optionalObject)(options, "subjectHistory's options", '{ limit: 50 }');
    const { limit, ...rest } = options;
    (0, options_js_1.refuseUnknown)(rest, 'subjectHistory');
    return limit === undefined ? undefined : (0, options_js_1.wholeNumber)(limit, 'limit', 1);
}
