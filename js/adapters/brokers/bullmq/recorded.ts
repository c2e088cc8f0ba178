// Processes the jobs that have a record in the store, by passing them from BullMQ's own Worker to a
// consumer.

import type { Job, Worker, WorkerOptions } from 'bullmq';
import { textOfParsed } from '../../../boundary/parsed-body.js';
import { systemClock } from '../../../clock.js';
import { noteWorkerStart } from '../../../telemetry/sdk.js';
import type { Consumer } from '../../../transport/delivery.js';
import { Supervisor } from '../../../transport/supervisor.js';
import { warnOfSetting, workerSettings } from '../../../transport/worker.js';
import { clientsOf } from './connection.js';
import { deliveryOf, JobControl } from './delivery.js';
import { settle } from './settle.js';
import type { Processor } from './unrecorded.js';

interface RecordedProcessor {
  readonly process: Processor;
  /** Starts the pulses of the worker that fetched this job, and returns that worker. */
  noticeWorker(job: Job): Worker | undefined;
}

export function recordedProcessor(
  consumer: Consumer,
  returnResults: boolean | undefined,
  onError?: (error: Error) => void,
): RecordedProcessor {
  checkReturnResults(returnResults);
  const settings = workerSettings({ consumer, onError, clock: systemClock });
  const ofSandbox = new Supervisor(settings);
  noteWorkerStart();
  const checkedQueues = new Set<string>();
  const supervisors = new WeakMap<object, Supervisor>();

  function noticeWorker(job: Job): Worker | undefined {
    // A job's protected `queue` is the worker that fetched it. A sandboxed job has none.
    const { queue: worker } = job as unknown as { queue?: Worker };
    if (typeof worker?.once === 'function' && !supervisors.has(worker)) {
      const { limiter } = worker.opts;
      const rateLimit = limiter && { max: limiter.max, perMs: limiter.duration };
      const supervisor = new Supervisor({ ...settings, rateLimit });
      supervisors.set(worker, supervisor);
      const closing = new Promise((resolve) => worker.once('closing', resolve));
      void supervisor.beatUntil(closing.then(() => supervisor.stop()));
    }
    return worker;
  }

  const process: Processor = async (job, token, signal) => {
    const worker = noticeWorker(job);
    if (!checkedQueues.has(job.queueName)) {
      checkedQueues.add(job.queueName);
      warnOfStartLimit(job.queueName, worker?.opts);
    }
    if (worker && (job.attemptsStarted > 1 || worker.opts.maxStalledCount === 0)) {
      await forgiveStalls(worker, job).catch(settings.report);
    }
    const control = new JobControl(job, token);
    const delivery = deliveryOf(job, control, signal);
    const supervisor = (worker && supervisors.get(worker)) ?? ofSandbox;
    return supervisor.handle(textOfParsed(job.data), delivery, (outcome) =>
      settle(control, outcome, returnResults, settings),
    );
  };
  return { process, noticeWorker };
}

/**
 * Sets a job's stall counter far below zero. By default, BullMQ fails a job whose worker has died
 * twice, without calling any processor. The consumer counts those attempts itself, and records a
 * dead letter when they run out.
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

/** Warns where BullMQ would fail a job that still has attempts, and so leave no dead letter. */
export function warnOfStartLimit(queue: string, options: Partial<WorkerOptions> | undefined): void {
  if (options?.maxStartedAttempts) {
    warnOfSetting(
      `maxStartedAttempts counts deferrals, so BullMQ may fail a job of "${queue}" that still has ` +
        "attempts, with no dead letter. Leave it unset: the consumer's retry policy is the limit.",
    );
  }
}
