// Reports a consumer's outcome to BullMQ, by what the processor returns or throws.
import { DelayedError, type Job, UnrecoverableError } from 'bullmq';
import type { Outcome } from '../../../transport/delivery.js';
import type { WorkerSettings } from '../../../transport/worker.js';
import type { JobControl } from './delivery.js';
import { returnValueOf } from './return-value.js';

export async function settle(
  { context: { job, token }, postponement }: JobControl,
  outcome: Outcome,
  returnsResult: boolean | undefined,
  { clock, report }: WorkerSettings,
): Promise<unknown> {
  if (postponement) throw postponement;
  if (outcome.status === 'dead-lettered') throw failureOf(job, outcome);
  if (!('delayMs' in outcome))
    return returnsResult || job.parent ? returnValueOf(outcome.result) : outcome.status;
  // Throw DelayedError even if the move fails, because any other error would fail the job for good.
  // A job that is left active stalls, and BullMQ delivers it again.
  await job.moveToDelayed(clock.now() + outcome.delayMs, token ?? job.token).catch(report);
  throw new DelayedError();
}

function failureOf(job: Job, { reason, deadLetterId }: Outcome & { status: 'dead-lettered' }) {
  const letter = `(dead letter ${deadLetterId})`;
  const wasRetried = job.stacktrace?.some((stack) => stack?.includes(letter));
  const advice = `. This retry did not run it. While its letter is open, you can correct its data, or redrive it: queue-contract dead-letters redrive ${deadLetterId}`;
  return new UnrecoverableError(`${reason} ${letter}${wasRetried ? advice : ''}`);
}
