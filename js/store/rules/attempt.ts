// The rules for renewing a lease, ending an attempt, and recording a delivery that ran nothing.
import type {
  CompleteCommand,
  DeferCommand,
  FindCommitCommand,
  NoteCommand,
  RenewCommand,
  RetryCommand,
} from '../commands.js';
import type { Commit } from '../records.js';
import { type JobRecord, NOW, type Time } from '../stored.js';
import {
  confirm,
  type Decision,
  eventOf,
  jobUnder,
  type Known,
  lacksJob,
  revise,
  textOf,
} from './decision.js';

/** A renewal that arrives after the attempt has ended must not undo its backoff. */
export function renew(known: Known, { lease }: RenewCommand): Decision<boolean> {
  const job = jobUnder(known, lease);
  if (job?.state !== 'running') return lacksJob(known, lease.key) ?? { answer: job !== undefined };
  return { answer: true, change: { job: revise(job, { dueAt: { afterMs: lease.leaseMs } }) } };
}

type Settlement = CompleteCommand | RetryCommand | DeferCommand;

/**
 * Ends an attempt, and answers whether the attempt has ended as the command says. The command may
 * be repeated after a lost reply.
 */
export function settle(known: Known, command: Settlement): Decision<boolean> {
  const job = jobUnder(known, command.lease);
  if (!job) return lacksJob(known, command.lease.key) ?? { answer: false };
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

function ending(job: JobRecord, command: Settlement): Partial<JobRecord<Time>> {
  if (command.type === 'complete') {
    const reason = command.error && 'RESULT_NOT_STORED';
    return { state: 'completed', reason, dueAt: NOW, result: textOf(command.result) };
  }
  const dueAt = { afterMs: Math.ceil(command.delayMs) };
  if (command.type === 'retry') return { state: 'waiting', reason: undefined, dueAt };
  // `deferrals` lengthens later waits, which a wait of the handler's own choosing must not do.
  const deferrals = job.deferrals + (command.reason === 'SNOOZED' ? 0 : 1);
  const refund = { attempts: job.attempts - 1, deferrals };
  return { state: 'waiting', reason: command.reason, dueAt, ...refund };
}

/**
 * An open transaction keeps the job locked. So if a write to the job succeeds, the caller's
 * transaction has ended.
 */
export function findCommit(known: Known, { lease }: FindCommitCommand): Decision<Commit> {
  const job = jobUnder(known, lease);
  if (!job) return lacksJob(known, lease.key) ?? { answer: 'lease-lost' };
  if (job.state === 'completed') return { answer: 'committed', change: confirm(job) };
  return { answer: 'rolled-back', change: { job: revise(job, {}) }, ifLocked: 'open' };
}

/**
 * Records a delivery that changed nothing, and answers whether its outcome is still true. The
 * message is acknowledged only after this write. A record that was merely read may not have reached
 * a standby yet, and a failover would then lose the job.
 */
export function note(known: Known, command: NoteCommand): Decision<boolean> {
  const { key, subjectHashes } = command.message;
  const { job } = known;
  const isErased = command.reason === 'ERASED';
  if (!job) return (key ? lacksJob(known, key) : undefined) ?? { answer: isErased };
  const { state } = job;
  const expected = { duplicate: 'completed', 'dead-lettered': 'dead-lettered', deferred: state };
  if (!isErased && state !== expected[command.status] && state !== 'erased')
    return { answer: false };
  // A broker's message id may contain the subject's id, so it is kept only where erasure will find
  // it.
  const isErasable =
    !isErased &&
    state !== 'erased' &&
    subjectHashes.every((it) => job.message.subjectHashes.includes(it));
  const event = {
    ...eventOf(command, job.key),
    deadLetterId: state === 'dead-lettered' ? job.deadLetterId : undefined,
    ...(!isErasable && { messageId: undefined }),
  };
  return { answer: true, change: { job: { before: job }, event } };
}
