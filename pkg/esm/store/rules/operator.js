import { isUncertain, NOW, } from '../stored.js';
import { contentHashesOf } from './claim.js';
import { IMPERSONAL } from './dead-letter.js';
import { erasedJob, jobOfLetter, lacks, NO_MESSAGE, revise, textOf, } from './decision.js';
import { withStep } from './steps.js';
export function actOnLetter(known, command) {
    const { id: letterId, type } = command;
    const letter = known.letters?.find(({ id }) => id === letterId);
    const key = letter ? letter.jobKey : command.jobKey;
    const tombstones = type === 'correct' ? command.tombstones : undefined;
    const lacking = lacks(known, { letterId, key, steps: type === 'resolve', tombstones });
    if (lacking)
        return lacking;
    const job = letter && jobOfLetter(known, letter);
    const change = letter && changeOf(known, letter, job, command);
    return letter && change ? { answer: { letter, job }, change } : { answer: undefined };
}
function changeOf(known, letter, job, command) {
    const isOpen = letter.state === 'open';
    const actor = 'actor' in command ? command.actor : undefined;
    const { consumer, jobKey, id: deadLetterId } = letter;
    const told = (event) => ({ consumer, jobKey, deadLetterId, actor, event });
    switch (command.type) {
        case 'discard':
            return isOpen ? { ...discard(letter, job), event: told('discarded') } : undefined;
        case 'resolve':
            return job && resolve(known, job, command, told('resolved'));
        case 'correct':
            if (!isOpen || known.erasedAt !== undefined)
                return undefined;
            return correct(letter, job, command, told('corrected'));
        case 'reopen':
            return isOpen && !letter.isUncertain ? reopen(letter, job) : undefined;
        case 'closeAgain': {
            if (!isOpen || job?.state !== 'waiting' || job.token !== undefined)
                return undefined;
            const { attempts, deferrals, openedAt } = command.was;
            return { job: revise(job, { ...closed(letter), attempts, deferrals, openedAt }) };
        }
        case 'markRedriven': {
            // If `deliveries` has risen, the message has failed again already.
            const isSent = isOpen && letter.deliveries === command.deliveries;
            return {
                letter: altered(letter, isSent ? { state: 'redriven' } : {}),
                event: told('redriven'),
            };
        }
        case 'eraseLetter':
            return letter.state === 'erased'
                ? undefined
                : { ...erase(known, letter), event: told('erased') };
        case 'pruneLetter':
            return letter.revision === command.revision ? prune(letter, job) : undefined;
    }
}
function altered(letter, changes) {
    return { before: letter, after: { ...letter, ...changes } };
}
const closed = ({ reason }) => ({ state: 'dead-lettered', reason });
/** Erasure finds an ownerless letter by its body, so all that the body alone could lead to goes too. */
function discard(letter, job) {
    const { isOwnerless, subjectHashes, type } = letter;
    const kept = { isOwnerless, subjectHashes, type, isUncertain: letter.isUncertain };
    return {
        letter: { ...altered(letter, { ...IMPERSONAL, ...kept, state: 'discarded' }), content: {} },
        forgets: isOwnerless ? 'letter' : undefined,
        // A job that an interrupted redrive has left reopened would be overdue for ever.
        ...(job?.state === 'waiting' && { job: revise(job, closed(letter)) }),
    };
}
function resolve(known, job, command, told) {
    const step = known.steps?.get(command.step);
    if (!step || !isUncertain(step))
        return undefined;
    const ending = command.as === 'sent' && { finishedAt: NOW, result: textOf(command.result) };
    const event = { ...told, step: step.name, resolvedAs: command.as };
    return { ...withStep(known, job, { ...step, openCalls: [], ...ending }), event };
}
function correct(letter, job, command, told) {
    const { resend, version, body: correctedBody } = command;
    const jobKey = command.key;
    const subjectHashes = [...new Set([...letter.subjectHashes, ...command.subjectHashes])];
    const contentHashes = contentHashesOf(command.contentHash, command.comparableHash);
    return {
        letter: {
            ...altered(letter, { jobKey, resend, subjectHashes, isCorrected: true }),
            correctedBody,
        },
        event: { ...told, jobKey },
        // So that the corrected body is no conflict.
        ...(job?.key === jobKey && {
            job: revise(job, { message: { ...job.message, version, contentHashes } }),
        }),
    };
}
/** The job starts afresh but for its steps, and its old token ends. */
function reopen(letter, job) {
    const checked = { letter: altered(letter, {}) };
    if (job?.state !== 'dead-lettered' && job?.state !== 'waiting')
        return checked;
    const fresh = { token: undefined, reason: undefined, attempts: 0, deferrals: 0 };
    return {
        ...checked,
        job: revise(job, { state: 'waiting', ...fresh, openedAt: NOW, dueAt: NOW }),
    };
}
/** Without a job of the letter's key, a later contract that accepts the message would run it. */
function erase({ job }, letter) {
    const { jobKey, consumer, version } = letter;
    return {
        letter: { ...altered(letter, { ...IMPERSONAL, state: 'erased' }), content: {} },
        forgets: 'letter',
        ...(jobKey !== undefined && !job && { job: { after: erasedJob(jobKey, consumer, version) } }),
    };
}
/**
 * A job whose open letter is pruned could never be redriven, so its next delivery may claim it.
 * What stays in a job's trail is forgotten, since the letter may be another subject's.
 */
function prune(letter, job) {
    const isStranded = letter.state === 'open' && job?.state === 'dead-lettered';
    const released = { deadLetterId: undefined, attempts: 0 };
    return {
        letter: { before: letter },
        forgets: 'letter',
        ...(isStranded && { job: revise(job, { ...released, updatedAt: job.updatedAt }) }),
    };
}
/** Without its token, a running attempt can store nothing more, and soon finds that out. */
export function eraseJob(known, command) {
    const { key: jobKey, actor, hasLetter } = command;
    const { job } = known;
    if (job?.state === 'erased')
        return { answer: false };
    // A database that has evicted the record may still hold the job's steps and events.
    const remains = { job: { after: erasedJob(jobKey, command.consumer) }, forgets: 'job' };
    if (!job)
        return lacks(known, { key: jobKey }) ?? { answer: true, change: remains };
    const { contract, version } = job.message;
    const emptied = { token: undefined, result: undefined, reason: undefined, dueAt: NOW };
    const erased = revise(job, {
        state: 'erased',
        ...emptied,
        message: { ...NO_MESSAGE, contract, version },
    });
    const event = { consumer: job.consumer, jobKey, actor, event: 'erased' };
    return {
        answer: true,
        change: { job: erased, forgets: 'job', event: hasLetter ? undefined : event },
    };
}
