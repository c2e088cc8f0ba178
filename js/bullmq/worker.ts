import {
  type ConnectionOptions,
  DelayedError,
  type Job,
  type WorkerOptions as NativeOptions,
  UnrecoverableError,
} from 'bullmq';
import {
  type Worker,
  type WorkerOptions,
  warnOfSetting,
  workerSettings,
} from '../worker/worker.js';
import { TextWorker } from './text-worker.js';

export interface BullmqWorkerOptions extends WorkerOptions {
  /** The queue's name. */
  readonly queue: string;
  /** BullMQ's own worker options, such as `prefix`, `lockDuration` and `removeOnComplete`. */
  readonly settings?:
    | Omit<NativeOptions, 'connection' | 'concurrency' | 'limiter' | 'autorun' | 'maxStalledCount'>
    | undefined;
}

/** Feeds a BullMQ queue to a consumer. Resolves once Redis has answered. */
export async function bullmqWorker(
  connection: ConnectionOptions,
  options: BullmqWorkerOptions,
): Promise<Worker> {
  const { queue, settings, ...shared } = options;
  const { consumer, concurrency, rateLimit, report } = workerSettings(shared);
  if (typeof queue !== 'string') throw new TypeError("bullmqWorker needs the `queue`'s name.");
  if (settings?.maxStartedAttempts) {
    warnOfSetting(
      `maxStartedAttempts counts deferrals, so BullMQ may fail a job of "${queue}" that still has ` +
        "attempts, with no dead letter. Leave it unset: the consumer's retry policy is the limit.",
    );
  }
  const stopping = new AbortController();
  const worker = new TextWorker(queue, processJob, {
    ...settings,
    connection,
    concurrency,
    limiter: rateLimit && { max: rateLimit.max, duration: rateLimit.perMs },
    autorun: false,
    // The consumer counts the attempts that kill a worker, and ends them in a dead letter.
    maxStalledCount: 2 ** 31 - 1,
  });

  /** The handler's result is not returned to BullMQ: erasure could not reach it in Redis. */
  async function processJob(job: Job, token?: string): Promise<string> {
    const outcome = await consumer.process(worker.textOf(job), {
      system: 'bullmq',
      destination: queue,
      messageId: job.id,
      enqueuedAt: job.timestamp,
      traceContext: traceContextOf(job),
    });
    if (!consumer.isReady && !worker.isPaused()) void runWhenReady();
    if (outcome.status === 'dead-lettered') {
      throw new UnrecoverableError(`${outcome.reason} (dead letter ${outcome.deadLetterId})`);
    }
    if (!('delayMs' in outcome)) return outcome.status;
    // Any other throw would fail the job for good. Left active, it stalls and comes back.
    await job.moveToDelayed(Date.now() + outcome.delayMs, token).catch(report);
    throw new DelayedError();
  }

  async function runWhenReady(): Promise<void> {
    try {
      await worker.pause(true);
      await consumer.ready({ signal: stopping.signal });
      await worker.resume();
    } catch (error) {
      if (!stopping.signal.aborted) report(error);
    }
  }

  worker.on('error', report);
  // This can only fail harmlessly, as when `removeOnFail` has deleted the job.
  worker.on('failed', (job) => job && worker.makeReadable(job).catch(() => {}));
  try {
    await worker.waitUntilReady();
  } catch (error) {
    await worker.close(true);
    throw error;
  }
  void runWhenReady();
  return {
    stop() {
      stopping.abort();
      return worker.close();
    },
  };
}

/** A JSON object of headers is also what BullMQ's own OpenTelemetry package keeps there. */
function traceContextOf(job: Job): Record<string, unknown> | undefined {
  try {
    return JSON.parse(job.opts.telemetry?.metadata ?? '{}') ?? undefined;
  } catch {
    return undefined;
  }
}
