// What `ctx.once` records around a call.
import { extended } from '../../extended.js';
import type { Change } from '../adapter.js';
import type { BeginStepCommand, EndStepCommand } from '../commands.js';
import type { StepDecision } from '../records.js';
import { isUncertain, type JobRecord, NOW, type StepRecord, type Time } from '../stored.js';
import {
  bytesOf,
  confirm,
  type Decision,
  jobUnder,
  type Known,
  lacks,
  lacksJob,
  revise,
  textOf,
} from './decision.js';

const GO: StepDecision = { found: 'go' };

/**
 * Records that a call is about to be made. It refuses if the step is done, or if an earlier call is
 * still open and the step began more than `retryWithinMs` ago.
 */
export function beginStep(known: Known, command: BeginStepCommand): Decision<StepDecision> {
  const { lease, call, retryWithinMs } = command;
  const lacking = lacksJob(known, lease.key, true);
  if (lacking) return lacking;
  const job = jobUnder(known, lease);
  if (job?.state !== 'running') return { answer: { found: 'lease-lost' } };
  const step = known.steps?.get(call.step);
  if (step?.finishedAt !== undefined) {
    return { answer: { found: 'done', result: bytesOf(step.result) }, change: confirm(job) };
  }
  // The client sends a call again after losing its reply.
  const isResent = step?.openCalls.includes(call.id);
  const opening = (opened: StepRecord<Time>) =>
    isResent ? confirm(job) : { job: revise(job, {}), step: opened };
  if (!step?.openCalls.some((id) => id !== call.id)) {
    const first = { name: call.step, openCalls: [call.id], startedAt: NOW };
    return { answer: GO, change: opening(first) };
  }
  if (known.now === undefined) return { needs: {} };
  const repeatableMs = step.startedAt + retryWithinMs - known.now;
  const mayRepeat = retryWithinMs > 0 && repeatableMs > 0;
  if (!mayRepeat && !isResent) return { answer: { found: 'uncertain' } };
  const change = opening({ ...step, openCalls: [...step.openCalls, call.id] });
  return { answer: { found: 'go', repeatableMs }, change };
}

/**
 * Records a call's result, or that the call had no effect. This needs no lease, because the fact is
 * true whoever holds the job now. Only the step's first result is kept. Until there is a result,
 * the step's other calls stay open.
 */
export function endStep(known: Known, command: EndStepCommand): Decision<void> {
  const { key, call } = command;
  const lacking = lacksJob(known, key, true);
  if (lacking) return lacking;
  const { job } = known;
  const step = known.steps?.get(call.step);
  if (!job || !step) return { answer: undefined };
  if (step.finishedAt !== undefined) return { answer: undefined, change: confirm(job) };
  const ended =
    command.type === 'finishStep'
      ? extended(step, { openCalls: [], finishedAt: NOW, result: textOf(command.result) })
      : { ...step, openCalls: step.openCalls.filter((id) => id !== call.id) };
  const { deadLetterId: letterId } = job;
  return (
    (letterId === undefined ? undefined : lacks(known, { letterId })) ?? {
      answer: undefined,
      change: withStep(known, job, ended),
    }
  );
}

/**
 * Writes a step, and updates `isUncertain` on the job's dead letter. A call may end after its job
 * was dead-lettered because that call's outcome was unknown.
 */
export function withStep(known: Known, job: JobRecord, step: StepRecord<Time>): Change {
  const change = { job: revise(job, {}), step };
  const letter = known.letters?.find(({ id }) => id === job.deadLetterId);
  if (!letter) return change;
  const others = [...(known.steps?.values() ?? [])].filter(({ name }) => name !== step.name);
  const after = { ...letter, isUncertain: [step, ...others].some(isUncertain) };
  return { ...change, letter: { before: letter, after } };
}
