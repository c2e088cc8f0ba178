"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.erase = erase;
// Finds all that a store holds of one subject, and has the rules erase it.
const node_buffer_1 = require("node:buffer");
const action_js_1 = require("./action.js");
const commands_js_1 = require("./commands.js");
const desk_js_1 = require("./desk.js");
const keys_js_1 = require("./keys.js");
const decision_js_1 = require("./rules/decision.js");
const KEYS_AT_ONCE = 500;
const BYTES_AT_ONCE = 8 * 1024 * 1024;
/**
 * The tombstone comes first, so that no earlier message is stored again. A job comes after its
 * letters, and is the way to them until then, so an erasure that is interrupted can be run again.
 */
async function erase(desk, subject, options) {
    const { adapter, ledger } = desk;
    const subjectHash = (0, keys_js_1.checkedSubjectHash)(subject);
    const { actor, isDryRun } = (0, action_js_1.actionOf)(options, 'erase');
    if (!isDryRun)
        await adapter.leaveTombstone((0, keys_js_1.tombstoneOf)(subjectHash));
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
        await (0, desk_js_1.inChunks)(letters, ({ id, jobKey }) => ledger.run({ type: 'eraseLetter', id, jobKey, actor }));
        const withLetters = new Set(letters.map(({ jobKey }) => jobKey));
        await (0, desk_js_1.inChunks)(newJobs, ({ key, consumer }) => ledger.run({ type: 'eraseJob', key, consumer, actor, hasLetter: withLetters.has(key) }));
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
                if (letter.bytes > commands_js_1.MAX_KEPT_BYTES || !(0, node_buffer_1.isUtf8)(body))
                    undecided.push(letter.id);
                continue;
            }
            // A number may as well be a quantity, and a valid message may only speak of the subject.
            const isValid = (0, decision_js_1.jobOfLetter)(await desk.ledger.read({ key: letter.jobKey }), letter);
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
