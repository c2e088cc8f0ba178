import { asLabel, auditEntryOf } from '../audit.js';
import { tombstoneOf } from '../keys.js';
import { NOW, } from '../stored.js';
export const NOTHING_KNOWN = { wanted: {} };
/** Undefined if all of `wanted` has been read. */
export function lacks(known, wanted) {
    const isRead = ([part, value]) => {
        const asked = known.wanted[part];
        return !value || (typeof value === 'string' ? asked === value : Boolean(asked));
    };
    return Object.entries(wanted).every(isRead) ? undefined : { needs: wanted };
}
/** The same for one job, and quick where that is at hand. */
export function lacksJob(known, key, steps = false) {
    return known.job && (known.steps || !steps) ? undefined : lacks(known, { key, steps });
}
/** The job of this lease, unless another token has taken its place. */
export function jobUnder({ job }, { token }) {
    return job?.token === token ? job : undefined;
}
export function revise(job, changes) {
    return { before: job, after: Object.assign({ ...job, updatedAt: NOW }, changes) };
}
/** Writes nothing new. A store commits it all the same, and so everything that was read before. */
export function confirm(job) {
    return { job: { before: job } };
}
export const NO_MESSAGE = { contentHashes: [], subjectHashes: [], identifiers: {} };
/** It keeps a later copy of the message from running. */
export function erasedJob(key, consumer, version) {
    const counts = { revision: 0, attempts: 0, deferrals: 0, takeovers: 0 };
    const times = { createdAt: NOW, openedAt: NOW, updatedAt: NOW, dueAt: NOW };
    return {
        key,
        consumer,
        state: 'erased',
        ...counts,
        ...times,
        message: { ...NO_MESSAGE, version },
    };
}
/** A conflicting message has a job's key, but is not that job's letter. */
export function jobOfLetter({ job }, letter) {
    return job?.deadLetterId === letter.id && job.key === letter.jobKey ? job : undefined;
}
export function eventOf(command, jobKey) {
    const { consumer, version, bytes, messageId } = command.message;
    const { event, attempt, reason, delayMs, error, paths } = auditEntryOf(command);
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
        messageId: asLabel(messageId),
    };
}
/** What would show that a message has been erased. */
export function signsOfErasure(message, lettersAt) {
    const isDated = message.publishedAt !== undefined && message.subjectHashes.length > 0;
    const tombstones = isDated ? message.subjectHashes.map(tombstoneOf) : undefined;
    return { lettersAt, tombstones };
}
/** Whether the message was published before its subject was erased. */
export function predatesErasure({ erasedAt }, { publishedAt }) {
    return erasedAt !== undefined && publishedAt !== undefined && publishedAt <= erasedAt;
}
export function hasErasedLetter({ letters = [] }) {
    return letters.some(({ state }) => state === 'erased');
}
export const textOf = (result) => result?.toString();
export const bytesOf = (result) => result === undefined ? null : Buffer.from(result);
