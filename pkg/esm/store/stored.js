export const NOW = { afterMs: 0 };
export function timeOf(time, now) {
    return typeof time === 'number' ? time : now + time.afterMs;
}
export function isUnfinished({ state }) {
    return state === 'running' || state === 'waiting';
}
export function isUncertain(step) {
    return step.finishedAt === undefined && step.openCalls.length > 0;
}
/** A job as it stands once it has been written at `now`. These two do the same for the others. */
export function jobAt(job, now) {
    return {
        ...job,
        createdAt: timeOf(job.createdAt, now),
        openedAt: timeOf(job.openedAt, now),
        updatedAt: timeOf(job.updatedAt, now),
        dueAt: timeOf(job.dueAt, now),
    };
}
export function stepAt(step, now) {
    const finishedAt = step.finishedAt === undefined ? undefined : timeOf(step.finishedAt, now);
    return { ...step, startedAt: timeOf(step.startedAt, now), finishedAt };
}
export function letterAt(letter, now) {
    return { ...letter, lastSeenAt: timeOf(letter.lastSeenAt, now) };
}
/** A copy, without the members that say nothing. */
export function compact(record) {
    const members = Object.entries(record).filter(([, value]) => value !== undefined);
    return Object.fromEntries(members);
}
