"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.IMPERSONAL = void 0;
exports.deadLetter = deadLetter;
const audit_js_1 = require("../audit.js");
const stored_js_1 = require("../stored.js");
const decision_js_1 = require("./decision.js");
/** All of a letter that erasure removes, beside its content. */
exports.IMPERSONAL = {
    isOwnerless: false,
    isCorrected: false,
    isUncertain: false,
    subjectHashes: [],
    identifiers: {},
    messageId: undefined,
    type: undefined,
    resend: undefined,
};
/** The answer is undefined if the command's lease is lost. */
function deadLetter(known, command) {
    const { message, lease, letters } = command;
    const key = message.key && message.key;
    const wanted = {
        key,
        steps: Boolean(lease),
        newLetter: true,
        ...(0, decision_js_1.signsOfErasure)(message, letters),
    };
    return (0, decision_js_1.lacks)(known, wanted) ?? (lease ? ofJob(known, command, lease) : ofMessage(known, command));
}
/** A job that ran and failed again is news, whatever an operator did with its earlier letter. */
function ofJob(known, command, lease) {
    const job = (0, decision_js_1.jobUnder)(known, lease);
    if (job?.state === 'dead-lettered' && job.deadLetterId !== undefined) {
        return { answer: { id: job.deadLetterId, isNew: true }, change: (0, decision_js_1.confirm)(job) };
    }
    if (job?.state !== 'running')
        return { answer: undefined };
    const { before, after } = delivered(known, command);
    const { id: deadLetterId, reason } = after;
    const hasUncertainStep = [...(known.steps?.values() ?? [])].some(stored_js_1.isUncertain);
    const opened = { ...after, state: 'open', jobKey: job.key };
    const letter = withMessage(before, opened, command, hasUncertainStep);
    // Without an attempt, the handler did not run.
    const attempts = job.attempts - Number(command.attempt === undefined);
    const ended = (0, decision_js_1.revise)(job, { state: 'dead-lettered', reason, deadLetterId, attempts, dueAt: stored_js_1.NOW });
    const event = { ...(0, decision_js_1.eventOf)(command, job.key), deadLetterId };
    return { answer: { id: deadLetterId, isNew: true }, change: { job: ended, letter, event } };
}
/**
 * Any job of the message's key is left alone. The same message reopens a letter that was redriven,
 * and one that was discarded or erased stays so. A copy of an erased job leaves an erased letter.
 */
function ofMessage(known, command) {
    const { job } = known;
    const { before, after } = delivered(known, command);
    const isErased = job?.state === 'erased' || (0, decision_js_1.hasErasedLetter)(known) || (0, decision_js_1.predatesErasure)(known, command.message);
    let letter = { before, after };
    if (!before) {
        letter = isErased
            ? { after: { ...after, state: 'erased' } }
            : withMessage(before, after, command);
    }
    else if (before.state === 'open' || before.state === 'redriven') {
        const resend = before.isCorrected ? before.resend : command.letter.resend;
        letter = { before, after: { ...after, state: 'open', resend } };
    }
    const state = letter.after?.state;
    const event = {
        ...(0, decision_js_1.eventOf)(command, known.wanted.key),
        deadLetterId: after.id,
        ...(state !== 'open' && { messageId: undefined }),
    };
    return {
        answer: { id: after.id, isNew: state === 'open' && before?.state !== 'open' },
        change: { ...(job && (0, decision_js_1.confirm)(job)), letter, event },
    };
}
/** The message's letter with this delivery counted. A new one holds nothing of the message yet. */
function delivered(known, command) {
    const { message, reason, error } = command;
    const { consumer, version, bytes } = message;
    const hash = command.letters.hashes[0];
    const { issues = [], hint } = command.letter;
    const before = known.letters?.find((letter) => letter.consumer === consumer && letter.hash === hash && letter.reason === reason);
    const letter = before ?? {
        ...known.newLetter,
        ...{ revision: 0, consumer, hash, reason, state: 'open', deliveries: 0 },
        ...{ jobKey: known.wanted.key, version, bytes, ...exports.IMPERSONAL },
    };
    const deliveries = letter.deliveries + 1;
    const after = { ...letter, deliveries, lastSeenAt: stored_js_1.NOW, error, issues, hint };
    return { before, after };
}
function withMessage(before, letter, { message, letter: input }, hasUncertainStep = false) {
    const { body, errorMessage, stack, resend, jobType } = input;
    const after = {
        ...letter,
        isOwnerless: message.subjectHashes.length === 0,
        isCorrected: false,
        isUncertain: hasUncertainStep,
        subjectHashes: message.subjectHashes,
        identifiers: message.identifiers,
        messageId: (0, audit_js_1.asLabel)(message.messageId),
        type: jobType,
        resend,
    };
    return { before, after, content: { body, errorMessage, stack } };
}
