// One BullMQ job's way through a consumer, under BullMQ's own Worker or ours.
import { DelayedError, type Job, UnrecoverableError, type WorkerOptions } from 'bullmq';
import { systemClock } from '../../../clock.js';
import { optionalObject, refuseUnknown } from '../../../options.js';
import type { Consumer, Delivery, Outcome } from '../../../transport/delivery.js';
import { carriedIn } from '../../../transport/transport.js';
import { type WorkerSettings, warnOfSetting, workerSettings } from '../../../transport/worker.js';
import { clientsOf } from './connection.js';
import { originOf } from './redrive.js';
import { returnValueOf } from './return-value.js';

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
    // A job's protected `queue` is the worker that fetched it. A sandboxed job has none.
    const { queue: worker } = job as unknown as { queue?: { opts: WorkerOptions } };
    if (!checkedQueues.has(job.queueName)) {
      checkedQueues.add(job.queueName);
      warnOfStartLimit(job.queueName, worker?.opts);
    }
    if (worker && (job.attemptsStarted > 1 || worker.opts.maxStalledCount === 0)) {
      await forgiveStalls(worker, job).catch(settings.report);
    }
    const outcome = await consumer.process(JSON.stringify(job.data), deliveryOf(job));
    return settle(job, token, outcome, returnResults, settings);
  };
}

/**
 * By default BullMQ fails a job whose worker has died twice, and no processor hears of it. The
 * consumer counts those attempts itself, and ends them in a dead letter.
 */
async function forgiveStalls(worker: { opts: WorkerOptions }, job: Job): Promise<void> {
  if (job.stalledCounter < 0 || (job.stalledCounter === 0 && worker.opts.maxStalledCount !== 0))
    return;
  const field = job.stalledCounter === undefined ? 'stalledCounter' : 'stc';
  await clientsOf(worker)[0].hset(`${job.queueQualifiedName}:${job.id}`, { [field]: -1_000_000 });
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
    ...carriedIn(headers),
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
  if (!('delayMs' in outcome))
    return returnsResult || job.parent ? returnValueOf(outcome.result) : outcome.status;
  // Any other throw would fail the job for good. Left active, it stalls and comes back.
  await job.moveToDelayed(clock.now() + outcome.delayMs, token ?? job.token).catch(report);
  throw new DelayedError();
}

/** Warns where BullMQ would fail a job that still has attempts, and so leave no dead letter. */
export function warnOfStartLimit(queue: string, options: Partial<WorkerOptions> | undefined): void {
  if (options?.maxStartedAttempts) {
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
