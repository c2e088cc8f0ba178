// One BullMQ job's way through a consumer, under BullMQ's own Worker or ours.
import { DelayedError, type Job, UnrecoverableError, type WorkerOptions } from 'bullmq';
import { systemClock } from '../../../clock.js';
import { optionalObject, refuseUnknown } from '../../../options.js';
import type { Consumer, Delivery, Outcome } from '../../../transport/delivery.js';
import { jobKeyIn } from '../../../transport/transport.js';
import { type WorkerSettings, warnOfSetting, workerSettings } from '../../../transport/worker.js';
import { originOf } from './redrive.js';

export interface BullmqProcessorOptions {
  /**
   * Makes the handler's result every job's return value. Erasure does not reach it in Redis, so by
   * default only a flow's child returns it.
   */
  readonly returnResults?: boolean | undefined;
  /** Told when a job cannot be delayed; it then stalls, and comes back. Default: a process warning. */
  readonly onError?: ((error: Error) => void) | undefined;
}

/** A processor for BullMQ's own `Worker`, or for the `process` method of a NestJS `WorkerHost`. */
export function bullmqProcessor(
  consumer: Consumer,
  options: BullmqProcessorOptions = {},
): (job: Job, token?: string) => Promise<unknown> {
  optionalObject(options, "bullmqProcessor's options", '{ returnResults: true }');
  const { returnResults, onError, ...rest } = options;
  refuseUnknown(rest, 'bullmqProcessor');
  checkReturnResults(returnResults);
  const settings = workerSettings({ consumer, onError, clock: systemClock });
  const checkedQueues = new Set<string>();

  return async (job, token) => {
    if (typeof job?.moveToDelayed !== 'function') {
      throw new TypeError("bullmqProcessor's function takes BullMQ's job, not its data.");
    }
    if (!checkedQueues.has(job.queueName)) {
      checkedQueues.add(job.queueName);
      // A job's protected `queue` is the worker that fetched it. A sandboxed job has none.
      const { queue: worker } = job as unknown as { queue?: { opts?: WorkerOptions } };
      warnOfLimits(job.queueName, worker?.opts ?? {}, consumer);
    }
    const outcome = await consumer.process(JSON.stringify(job.data), deliveryOf(job));
    return settle(job, token, outcome, returnResults || Boolean(job.parent), settings);
  };
}

export function checkReturnResults(returnResults: unknown = false): void {
  if (typeof returnResults !== 'boolean') throw new TypeError('returnResults must be a boolean.');
}

export function deliveryOf(job: Job): Delivery {
  const headers = headersIn(job);
  return {
    system: 'bullmq',
    destination: job.queueName,
    messageId: job.id,
    enqueuedAt: job.timestamp,
    traceContext: headers,
    type: job.name,
    native: job,
    // A tick's id holds its scheduler and its time.
    occurrence: job.repeatJobKey ? job.id : undefined,
    jobKey: jobKeyIn(headers),
    redriveOptions: { bullmq: originOf(job) },
    deferIfPaused: true,
  };
}

/** Tells BullMQ the outcome as a processor does: by what it returns or throws. */
export async function settle(
  job: Job,
  token: string | undefined,
  outcome: Outcome,
  returnsResult: boolean | undefined,
  { clock, report }: WorkerSettings,
): Promise<unknown> {
  if (outcome.status === 'dead-lettered') {
    throw new UnrecoverableError(`${outcome.reason} (dead letter ${outcome.deadLetterId})`);
  }
  if (!('delayMs' in outcome)) return returnsResult ? outcome.result : outcome.status;
  // Any other throw would fail the job for good. Left active, it stalls and comes back.
  await job.moveToDelayed(clock.now() + outcome.delayMs, token ?? job.token).catch(report);
  throw new DelayedError();
}

/** Warns where BullMQ would fail a job that still has attempts, and so leave no dead letter. */
export function warnOfLimits(
  queue: string,
  { maxStalledCount, maxStartedAttempts }: Partial<WorkerOptions>,
  { retry }: Consumer,
): void {
  if (maxStalledCount !== undefined && maxStalledCount < retry.maxAttempts) {
    warnOfSetting(
      `With a maxStalledCount of ${maxStalledCount}, BullMQ fails a job of "${queue}" whose worker ` +
        `dies before its ${retry.maxAttempts} attempts are spent, with no dead letter. Set it to 1000.`,
    );
  }
  if (maxStartedAttempts) {
    warnOfSetting(
      `maxStartedAttempts counts deferrals, so BullMQ may fail a job of "${queue}" that still has ` +
        "attempts, with no dead letter. Leave it unset: the consumer's retry policy is the limit.",
    );
  }
}

/** A JSON object of headers is also what BullMQ's own OpenTelemetry package keeps there. */
function headersIn(job: Job): Record<string, unknown> | undefined {
  try {
    return JSON.parse(job.opts.telemetry?.metadata ?? '{}') ?? undefined;
  } catch {
    return undefined;
  }
}
