// Finds all that a store holds of one subject, and has the rules erase it.
import { isUtf8 } from 'node:buffer';
import { actionOf } from './action.js';
import { MAX_KEPT_BYTES } from './commands.js';
import { inChunks } from './desk.js';
import { checkedSubjectHash, tombstoneOf } from './keys.js';
import { jobOfLetter } from './rules/decision.js';
const KEYS_AT_ONCE = 500;
const BYTES_AT_ONCE = 8 * 1024 * 1024;
/**
 * The tombstone comes first, so that no earlier message is stored again. A job comes after its
 * letters, and is the way to them until then, so an erasure that is interrupted can be run again.
 */
export async function erase(desk, subject, options) {
    const { adapter, ledger } = desk;
    const subjectHash = checkedSubjectHash(subject);
    const { actor, isDryRun } = actionOf(options, 'erase');
    if (!isDryRun)
        await adapter.leaveTombstone(tombstoneOf(subjectHash));
    const { mentioning, undecided } = await searchOwnerless(desk, subject);
    const jobs = new Map();
    const letterIds = new Set();
    let outbox = 0;
    // A worker may store a letter until its job is erased, so this goes on until nothing is new.
    for (let isFirst = true;; isFirst = false) {
        const newJobs = (await adapter.findJobs({ subjectHash, limit: undefined })).filter(({ key }) => !jobs.has(key));
        for (const job of newJobs)
            jobs.set(job.key, job);
        const found = [...mentioning, ...(await lettersOf(desk, subjectHash, jobs))];
        const letters = found.filter(({ id }) => !letterIds.has(id) && letterIds.add(id));
        if (!isFirst && newJobs.length + letters.length === 0)
            break;
        outbox +=
            (await adapter.outbox?.erase(subjectHash, letters.map(({ id }) => id), isDryRun)) ?? 0;
        if (isDryRun)
            break;
        await inChunks(letters, ({ id, jobKey }) => ledger.run({ type: 'eraseLetter', id, jobKey, actor }));
        const withLetters = new Set(letters.map(({ jobKey }) => jobKey));
        await inChunks(newJobs, ({ key, consumer }) => ledger.run({ type: 'eraseJob', key, consumer, actor, hasLetter: withLetters.has(key) }));
    }
    const notSearched = undecided.filter((id) => !letterIds.has(id)).length;
    return {
        jobs: jobs.size,
        deadLetters: letterIds.size,
        payloads: await adapter.payloads.erase(subjectHash, isDryRun),
        ...(outbox > 0 && { outbox }),
        ...(notSearched > 0 && { notSearched }),
    };
}
/** The subject's own, and those under its jobs' keys that are nobody else's. */
async function lettersOf(desk, subjectHash, jobs) {
    const letters = await desk.letters({ subjectHash }, 'any');
    const keys = [...jobs.keys()];
    for (let from = 0; from < keys.length; from += KEYS_AT_ONCE) {
        const underKeys = await desk.letters({ jobKeys: keys.slice(from, from + KEYS_AT_ONCE) }, 'any');
        const goesWithJob = ({ isOwnerless, subjectHashes: [owner], jobKey = '' }) => isOwnerless || jobs.get(jobKey)?.message.subjectHashes.includes(owner);
        letters.push(...underKeys.filter(goesWithJob));
    }
    return letters;
}
async function searchOwnerless(desk, subject) {
    const spellings = spellingsOf(subject);
    const mentioning = [];
    const undecided = [];
    for await (const page of desk.pages({ isOwnerless: true }, 'any')) {
        for await (const [letter, { body, correctedBody }] of withContents(desk, page)) {
            if (!body)
                continue;
            const holds = (text) => body.includes(text) || correctedBody?.includes(text);
            if (!spellings.some(holds)) {
                if (letter.bytes > MAX_KEPT_BYTES || !isUtf8(body))
                    undecided.push(letter.id);
                continue;
            }
            // A number may as well be a quantity, and a valid message may only speak of the subject.
            const isValid = jobOfLetter(await desk.ledger.read({ key: letter.jobKey }), letter);
            if (isValid || !Number.isNaN(Number(subject)))
                undecided.push(letter.id);
            else
                mentioning.push(letter);
        }
    }
    return { mentioning, undecided };
}
/** As a JSON string, also one that was encoded twice, or has its other characters escaped. */
function spellingsOf(subject) {
    if (!Number.isNaN(Number(subject)))
        return [String(subject)];
    const plain = JSON.stringify(subject);
    const escaped = plain.replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
    return [
        ...new Set([plain, escaped].flatMap((text) => [text, JSON.stringify(text).slice(1, -1)])),
    ];
}
async function* withContents({ adapter }, letters) {
    for (let from = 0, to = 0; from < letters.length; from = to) {
        for (let bytes = 0; to < letters.length && bytes < BYTES_AT_ONCE; to++)
            bytes += letters[to].bytes;
        const some = letters.slice(from, to);
        const contents = await adapter.readContents(some.map(({ id }) => id));
        yield* some.map((letter, at) => [letter, contents[at]]);
    }
}
