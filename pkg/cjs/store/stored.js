"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.NOW = void 0;
exports.timeOf = timeOf;
exports.isUnfinished = isUnfinished;
exports.isUncertain = isUncertain;
exports.jobAt = jobAt;
exports.stepAt = stepAt;
exports.letterAt = letterAt;
exports.compact = compact;
exports.NOW = { afterMs: 0 };
function timeOf(time, now) {
    return typeof time === 'number' ? time : now + time.afterMs;
}
function isUnfinished({ state }) {
    return state === 'running' || state === 'waiting';
}
function isUncertain(step) {
    return step.finishedAt === undefined && step.openCalls.length > 0;
}
/** A job as it stands once it has been written at `now`. These two do the same for the others. */
function jobAt(job, now) {
    return {
        ...job,
        createdAt: timeOf(job.createdAt, now),
        openedAt: timeOf(job.openedAt, now),
        updatedAt: timeOf(job.updatedAt, now),
        dueAt: timeOf(job.dueAt, now),
    };
}
function stepAt(step, now) {
    const finishedAt = step.finishedAt === undefined ? undefined : timeOf(step.finishedAt, now);
    return { ...step, startedAt: timeOf(step.startedAt, now), finishedAt };
}
function letterAt(letter, now) {
    return { ...letter, lastSeenAt: timeOf(letter.lastSeenAt, now) };
}
/** A copy, without the members that say nothing. */
function compact(record) {
    const members = Object.entries(record).filter(([, value]) => value !== undefined);
    return Object.fromEntries(members);
}
