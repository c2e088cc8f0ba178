import { checkName, optionalObject, refuseUnknown, wholeNumber } from '../options.js';
import { inChunks } from './desk.js';
import { checkedSubjectHash, jobKey, stepKey } from './keys.js';
import { compact, isUncertain, isUnfinished } from './stored.js';
/** This list may gain members. */
export const JOB_STATES = ['running', 'waiting', 'completed', 'dead-lettered', 'erased'];
export function inOrder({ steps }) {
    const byStart = (a, b) => a.startedAt - b.startedAt || (a.name < b.name ? -1 : 1);
    return [...(steps?.values() ?? [])].sort(byStart);
}
export async function history(desk, jobKey) {
    const known = await desk.ledger.read({ key: jobKey, steps: true });
    const facts = known.job ? factsOfJob(known.job) : await factsOfLetters(desk, jobKey);
    if (!facts)
        return undefined;
    const steps = inOrder(known).map((step) => describeStep(jobKey, step));
    const events = await desk.adapter.readTrail({ jobKey });
    return compact({ ...facts, jobKey, steps, events });
}
function factsOfJob(job) {
    const { consumer, state, reason, attempts, deadLetterId, message } = job;
    const dueAt = isUnfinished(job) ? new Date(job.dueAt) : undefined;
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
        key: stepKey(jobKey, name),
        startedAt: new Date(startedAt),
    };
    if (finishedAt !== undefined)
        return { ...about, state: 'done', finishedAt: new Date(finishedAt) };
    return { ...about, state: isUncertain(step) ? 'uncertain' : 'not-performed' };
}
/** A user's pool has about ten connections, and the workers need theirs. */
const HISTORIES_AT_ONCE = 4;
export async function subjectHistory(desk, subject, options) {
    const subjectHash = checkedSubjectHash(subject);
    const limit = limitOf(options);
    const jobs = await desk.adapter.findJobs({ subjectHash, limit });
    const createdAt = new Map(jobs.reverse().map((job) => [job.key, job.createdAt]));
    const letters = await desk.letters({ subjectHash }, 'any');
    const ofOthers = letters.filter(({ jobKey }) => jobKey !== undefined && !createdAt.has(jobKey));
    const known = await inChunks(ofOthers, ({ jobKey: key }) => desk.ledger.read({ key }));
    for (const [at, letter] of ofOthers.entries()) {
        const key = letter.jobKey;
        if (!createdAt.has(key))
            createdAt.set(key, (known[at].job ?? letter).createdAt);
    }
    const oldestFirst = [...createdAt].sort(([, a], [, b]) => a - b).slice(-(limit ?? Infinity));
    const histories = await inChunks(oldestFirst, ([key]) => history(desk, key), HISTORIES_AT_ONCE);
    return histories.filter((found) => found !== undefined);
}
export function selectedKey(job) {
    // A record that has a `jobKey`, such as a dead letter, serves as it is.
    if ('jobKey' in job) {
        if (/^[0-9a-f]{64}$/i.test(job.jobKey))
            return job.jobKey.toLowerCase();
        throw new TypeError('jobKey must be 64 hexadecimal digits.');
    }
    const { consumer, key, ...rest } = job;
    refuseUnknown(rest, 'history');
    checkName(consumer, 'consumer');
    if (Array.isArray(key))
        return jobKey(consumer, key);
    throw new TypeError("key must list the values of the contract's idempotencyKey, in its order.");
}
function limitOf(options = {}) {
    optionalObject(options, "subjectHistory's options", '{ limit: 50 }');
    const { limit, ...rest } = options;
    refuseUnknown(rest, 'subjectHistory');
    return limit === undefined ? undefined : wholeNumber(limit, 'limit', 1);
}
