import { NOW } from '../stored.js';
import { confirm, eventOf, jobUnder, lacksJob, revise, textOf, } from './decision.js';
/** A renewal that arrives after the attempt has ended must not undo its backoff. */
export function renew(known, { lease }) {
    const job = jobUnder(known, lease);
    if (job?.state !== 'running')
        return lacksJob(known, lease.key) ?? { answer: job !== undefined };
    return { answer: true, change: { job: revise(job, { dueAt: { afterMs: lease.leaseMs } }) } };
}
/** It answers whether the attempt has ended so. It may be repeated after a lost reply. */
export function settle(known, command) {
    const job = jobUnder(known, command.lease);
    if (!job)
        return lacksJob(known, command.lease.key) ?? { answer: false };
    const changes = ending(job, command);
    if (job.state === 'running') {
        return {
            answer: true,
            change: { job: revise(job, changes), event: eventOf(command, job.key) },
        };
    }
    const isRepeated = job.state === changes.state && !('isInTransaction' in command);
    return isRepeated ? { answer: true, change: confirm(job) } : { answer: false };
}
function ending(job, command) {
    if (command.type === 'complete') {
        const reason = command.error && 'RESULT_NOT_STORED';
        return { state: 'completed', reason, dueAt: NOW, result: textOf(command.result) };
    }
    const dueAt = { afterMs: Math.ceil(command.delayMs) };
    if (command.type === 'retry')
        return { state: 'waiting', reason: undefined, dueAt };
    const refund = { attempts: job.attempts - 1, deferrals: job.deferrals + 1 };
    return { state: 'waiting', reason: command.reason, dueAt, ...refund };
}
/** A transaction that is still open has the job locked, so a write that lands shows that none is. */
export function findCommit(known, { lease }) {
    const job = jobUnder(known, lease);
    if (!job)
        return lacksJob(known, lease.key) ?? { answer: 'lease-lost' };
    if (job.state === 'completed')
        return { answer: 'committed', change: confirm(job) };
    return { answer: 'rolled-back', change: { job: revise(job, {}) }, ifLocked: 'open' };
}
/**
 * It answers whether the outcome still stands. A message is acknowledged only on this write: what
 * was merely read may not have reached a standby, and a failover would then lose the job.
 */
export function note(known, command) {
    const { key, subjectHashes } = command.message;
    const { job } = known;
    const isErased = command.reason === 'ERASED';
    if (!job)
        return (key ? lacksJob(known, key) : undefined) ?? { answer: isErased };
    const { state } = job;
    const expected = { duplicate: 'completed', 'dead-lettered': 'dead-lettered', deferred: state };
    if (!isErased && state !== expected[command.status] && state !== 'erased')
        return { answer: false };
    // A broker's message id may be made from the subject's, so it is kept only where erasure looks.
    const isErasable = !isErased &&
        state !== 'erased' &&
        subjectHashes.every((it) => job.message.subjectHashes.includes(it));
    const event = {
        ...eventOf(command, job.key),
        deadLetterId: state === 'dead-lettered' ? job.deadLetterId : undefined,
        ...(!isErasable && { messageId: undefined }),
    };
    return { answer: true, change: { job: { before: job }, event } };
}
