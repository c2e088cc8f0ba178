"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.columnsOf = exports.COLUMNS = exports.JOB_COLUMNS = exports.HAS = void 0;
exports.shapeOf = shapeOf;
const cause_js_1 = require("../../../store/cause.js");
const sql_js_1 = require("./sql.js");
/** A part of the statement, and a column, cost time even when no change has a use for them. */
exports.HAS = {
    newJob: 1,
    changedJob: 2,
    checkedJob: 4,
    step: 8,
    event: 16,
    /** More than a job's first attempt writes, if it succeeds. */
    details: 32,
    letter: 64,
    tombstones: 128,
    forgets: 256,
};
/** The rare ones all take one statement, since each statement is prepared on each connection. */
const ALL_FOR_A_LETTER = 2 * exports.HAS.letter - 1;
function shapeOf({ job, step, letter, event, unlessErased, forgets }) {
    if (letter || forgets)
        return ALL_FOR_A_LETTER | (forgets ? exports.HAS.forgets : 0);
    const { before, after } = job ?? {};
    let shape = !before ? exports.HAS.newJob : after ? exports.HAS.changedJob : exports.HAS.checkedJob;
    if (step)
        shape |= exports.HAS.step;
    if (event)
        shape |= exports.HAS.event;
    if (unlessErased?.tombstones)
        shape |= exports.HAS.tombstones;
    const hasPlainEvent = !event || (event.reason ?? event.deadLetterId ?? event.actor ?? detailOf(event)) === undefined;
    const hasPlainJob = !before ||
        !after ||
        (after.token === before.token &&
            after.attempts === before.attempts &&
            after.reason === before.reason &&
            after.message === before.message &&
            after.openedAt === before.openedAt &&
            after.deadLetterId === before.deadLetterId);
    return hasPlainEvent && hasPlainJob ? shape : shape | exports.HAS.details;
}
/** Milliseconds from now, or the negative of a time since the epoch. Left out if it stays. */
function timeOf(time, before) {
    if (time === before)
        return undefined;
    return typeof time === 'number' ? -time : time?.afterMs;
}
function detailOf({ delayMs, error, paths, step, resolvedAs }) {
    const hasDetail = (delayMs ?? error ?? paths ?? step) !== undefined;
    return hasDetail ? JSON.stringify({ delayMs, error, paths, step, resolvedAs }) : undefined;
}
function identifiersOf(record) {
    const text = record && JSON.stringify(record.identifiers);
    return text === '{}' ? undefined : text;
}
const othersOf = (hashes = [], from = 1) => hashes.length > from ? (0, sql_js_1.byteArray)(hashes.slice(from)) : undefined;
const OWN = new Set(`n key was revision result lease_token content_hash comparable_hash subject_hash identifiers bytes
  message_id calls started step_result`.split(/\s+/));
const group = (parts, columns) => Object.entries(columns).map(([name, [type, of]]) => ({
    name,
    type,
    parts,
    isOwn: OWN.has(name),
    of,
}));
const WRITES_JOB = exports.HAS.newJob | exports.HAS.changedJob;
/** These have the names of the table's columns. */
exports.JOB_COLUMNS = [
    ...group(WRITES_JOB, {
        revision: ['integer', ({ job }) => job?.after?.revision],
        state: ['text', ({ job }) => job?.after?.state],
        result: ['bytea', ({ job }) => job?.after?.result],
    }),
    ...group(exports.HAS.newJob | exports.HAS.details, {
        lease_token: ['uuid', ({ job }) => job?.after?.token],
        attempts: ['integer', ({ job }) => job?.after?.attempts],
        contract: ['text', ({ job }) => job?.after?.message.contract],
        type: ['text', ({ job }) => job?.after?.message.type],
        version: ['bigint', ({ job }) => job?.after?.message.version],
        content_hash: ['hash', ({ job }) => job?.after?.message.contentHashes[0]],
        comparable_hash: ['hash', ({ job }) => job?.after?.message.contentHashes[1]],
        subject_hash: ['hash', ({ job }) => job?.after?.message.subjectHashes[0]],
        other_subjects: ['text', ({ job }) => othersOf(job?.after?.message.subjectHashes)],
        identifiers: ['text', ({ job }) => identifiersOf(job?.after?.message)],
    }),
    ...group(exports.HAS.details, {
        deferrals: ['integer', ({ job }) => job?.after?.deferrals],
        takeovers: ['integer', ({ job }) => job?.after?.takeovers],
        reason: ['text', ({ job }) => job?.after?.reason],
        dead_letter_id: ['bigint', ({ job }) => Number(job?.after?.deadLetterId) || undefined],
    }),
];
exports.COLUMNS = [
    ...group(~0, {
        n: ['integer', (_, place) => place],
        key: ['hash', ({ job }) => (job?.before ?? job?.after)?.key],
    }),
    ...group(exports.HAS.changedJob | exports.HAS.checkedJob, {
        was: ['integer', ({ job }) => job?.before?.revision],
    }),
    ...group(exports.HAS.newJob | exports.HAS.event, {
        consumer: ['text', ({ job, event }) => (event ?? job?.after)?.consumer],
    }),
    ...exports.JOB_COLUMNS,
    ...group(WRITES_JOB, {
        due: ['float8', ({ job }) => timeOf(job?.after?.dueAt, job?.before?.dueAt)],
    }),
    ...group(exports.HAS.details, {
        opened: ['float8', ({ job }) => timeOf(job?.after?.openedAt, job?.before?.openedAt)],
        updated: ['float8', ({ job }) => timeOf(job?.after?.updatedAt)],
        event_key: ['hash', ({ job, event }) => (job ? undefined : event?.jobKey)],
        event_letter: ['bigint', ({ event }) => Number(event?.deadLetterId) || undefined],
        event_reason: ['text', ({ event }) => event?.reason],
        actor: ['text', ({ event }) => (0, sql_js_1.withoutNul)(event?.actor)],
        detail: ['text', ({ event }) => event && detailOf(event)],
    }),
    ...group(exports.HAS.event, {
        event: ['text', ({ event }) => event?.event],
        attempt: ['integer', ({ event }) => event?.attempt],
        bytes: ['bigint', ({ event }) => event?.bytes],
        event_version: ['bigint', ({ event }) => event?.version],
        message_id: ['text', ({ event }) => (0, sql_js_1.withoutNul)(event?.messageId)],
    }),
    ...group(exports.HAS.step, {
        step: ['text', ({ step }) => step?.name],
        calls: ['text', ({ step }) => step && `{${step.openCalls}}`],
        started: ['float8', ({ step }) => timeOf(step?.startedAt)],
        finished: ['float8', ({ step }) => timeOf(step?.finishedAt)],
        step_result: ['bytea', ({ step }) => step?.result],
    }),
    ...group(exports.HAS.letter, {
        letter_row: ['text', ({ letter }) => letter && (0, sql_js_1.asJson)(letterRowOf(letter))],
        letter_was: ['integer', ({ letter }) => letter?.before?.revision],
        seen: ['float8', ({ letter }) => timeOf(letter?.after?.lastSeenAt)],
        has_content: ['integer', ({ letter }) => letter?.content && 1],
    }),
];
const columnsOf = (shape) => exports.COLUMNS.filter(({ parts }) => parts & shape);
exports.columnsOf = columnsOf;
function letterRowOf({ before, after, content, correctedBody }) {
    if (!after)
        return { id: before?.id };
    const { id, revision, consumer, reason, state, deliveries, version, bytes, type } = after;
    const { error, issues, hint, subjectHashes, isOwnerless } = after;
    const { path, errorName, errorCode, httpStatus } = (0, cause_js_1.causeOf)(after);
    return {
        ...{ id, revision, consumer, reason, state, deliveries, version, bytes, type, path },
        body_hash: (0, sql_js_1.bytea)(after.hash),
        created_at: new Date(after.createdAt),
        job_key: (0, sql_js_1.bytea)(after.jobKey),
        diagnosis: JSON.stringify({ error, issues, hint }),
        error_name: errorName,
        error_code: errorCode,
        http_status: httpStatus,
        is_uncertain: after.isUncertain,
        subject_hash: isOwnerless ? undefined : (0, sql_js_1.bytea)(subjectHashes[0]),
        other_subjects: othersOf(subjectHashes, isOwnerless ? 0 : 1),
        identifiers: identifiersOf(after),
        message_id: after.messageId,
        resend: JSON.stringify(after.resend),
        body: (0, sql_js_1.asText)(content?.body),
        corrected_body: (0, sql_js_1.asText)(correctedBody ?? content?.correctedBody),
        error_message: content?.errorMessage,
        stack: content?.stack,
    };
}
