"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.bytesOf = exports.textOf = exports.NO_MESSAGE = exports.NOTHING_KNOWN = void 0;
exports.lacks = lacks;
exports.lacksJob = lacksJob;
exports.jobUnder = jobUnder;
exports.revise = revise;
exports.confirm = confirm;
exports.erasedJob = erasedJob;
exports.jobOfLetter = jobOfLetter;
exports.eventOf = eventOf;
exports.signsOfErasure = signsOfErasure;
exports.predatesErasure = predatesErasure;
exports.hasErasedLetter = hasErasedLetter;
const audit_js_1 = require("../audit.js");
const keys_js_1 = require("../keys.js");
const stored_js_1 = require("../stored.js");
exports.NOTHING_KNOWN = { wanted: {} };
/** Undefined if all of `wanted` has been read. */
function lacks(known, wanted) {
    const isRead = ([part, value]) => {
        const asked = known.wanted[part];
        return !value || (typeof value === 'string' ? asked === value : Boolean(asked));
    };
    return Object.entries(wanted).every(isRead) ? undefined : { needs: wanted };
}
/** The same for one job, and quick where that is at hand. */
function lacksJob(known, key, steps = false) {
    return known.job && (known.steps || !steps) ? undefined : lacks(known, { key, steps });
}
/** The job of this lease, unless another token has taken its place. */
function jobUnder({ job }, { token }) {
    return job?.token === token ? job : undefined;
}
function revise(job, changes) {
    return { before: job, after: Object.assign({ ...job, updatedAt: stored_js_1.NOW }, changes) };
}
/** Writes nothing new. A store commits it all the same, and so everything that was read before. */
function confirm(job) {
    return { job: { before: job } };
}
exports.NO_MESSAGE = { contentHashes: [], subjectHashes: [], identifiers: {} };
/** It keeps a later copy of the message from running. */
function erasedJob(key, consumer, version) {
    const counts = { revision: 0, attempts: 0, deferrals: 0, takeovers: 0 };
    const times = { createdAt: stored_js_1.NOW, openedAt: stored_js_1.NOW, updatedAt: stored_js_1.NOW, dueAt: stored_js_1.NOW };
    return {
        key,
        consumer,
        state: 'erased',
        ...counts,
        ...times,
        message: { ...exports.NO_MESSAGE, version },
    };
}
/** A conflicting message has a job's key, but is not that job's letter. */
function jobOfLetter({ job }, letter) {
    return job?.deadLetterId === letter.id && job.key === letter.jobKey ? job : undefined;
}
function eventOf(command, jobKey) {
    const { consumer, version, bytes, messageId } = command.message;
    const { event, attempt, reason, delayMs, error, paths } = (0, audit_js_1.auditEntryOf)(command);
    return {
        consumer,
        jobKey,
        event,
        attempt,
        reason,
        delayMs,
        error,
        paths,
        version,
        bytes,
        messageId: (0, audit_js_1.asLabel)(messageId),
    };
}
/** What would show that a message has been erased. */
function signsOfErasure(message, lettersAt) {
    const isDated = message.publishedAt !== undefined && message.subjectHashes.length > 0;
    const tombstones = isDated ? message.subjectHashes.map(keys_js_1.tombstoneOf) : undefined;
    return { lettersAt, tombstones };
}
/** Whether the message was published before its subject was erased. */
function predatesErasure({ erasedAt }, { publishedAt }) {
    return erasedAt !== undefined && publishedAt !== undefined && publishedAt <= erasedAt;
}
function hasErasedLetter({ letters = [] }) {
    return letters.some(({ state }) => state === 'erased');
}
const textOf = (result) => result?.toString();
exports.textOf = textOf;
const bytesOf = (result) => result === undefined ? null : Buffer.from(result);
exports.bytesOf = bytesOf;
