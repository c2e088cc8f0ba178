import {
  type ConnectionOptions,
  DelayedError,
  type Job,
  type WorkerOptions as NativeOptions,
  UnrecoverableError,
} from 'bullmq';
import { sleep } from '../../clock.js';
import {
  controllerUnder,
  type Worker,
  type WorkerOptions,
  warnOfSetting,
  workerSettings,
} from '../../transport/worker.js';
import { TextWorker } from './text-worker.js';

export interface BullmqWorkerOptions extends WorkerOptions {
  /** The queue's name. */
  readonly queue: string;
  /** BullMQ's own worker options, such as `prefix`, `lockDuration` and `removeOnComplete`. */
  readonly settings?:
    | Omit<NativeOptions, 'connection' | 'concurrency' | 'limiter' | 'autorun' | 'maxStalledCount'>
    | undefined;
}

/** How long `stop` waits for Redis once the handlers have ended. BullMQ itself would wait on. */
const STOP_GRACE_MS = 10_000;

/** Feeds a BullMQ queue to a consumer. Resolves once Redis has answered. */
export async function bullmqWorker(
  connection: ConnectionOptions,
  options: BullmqWorkerOptions,
): Promise<Worker> {
  const { queue, settings, ...shared } = options;
  const { consumer, concurrency, rateLimit, clock, report } = workerSettings(shared);
  if (typeof queue !== 'string') throw new TypeError("bullmqWorker needs the `queue`'s name.");
  if (settings?.maxStartedAttempts) {
    warnOfSetting(
      `maxStartedAttempts counts deferrals, so BullMQ may fail a job of "${queue}" that still has ` +
        "attempts, with no dead letter. Leave it unset: the consumer's retry policy is the limit.",
    );
  }
  const stopping = new AbortController();
  const handling = new Set<Promise<unknown>>();
  const worker = new TextWorker(queue, processJob, {
    // BullMQ sleeps through a rate limit in stretches of this length, and closes only after one.
    maximumRateLimitDelay: 1000,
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
    const processing = consumer.process(worker.textOf(job), {
      system: 'bullmq',
      destination: queue,
      messageId: job.id,
      enqueuedAt: job.timestamp,
      traceContext: traceContextOf(job),
    });
    handling.add(processing);
    const outcome = await processing.finally(() => handling.delete(processing));
    if (!consumer.isReady && !worker.isPaused()) void runWhenReady();
    if (outcome.status === 'dead-lettered') {
      throw new UnrecoverableError(`${outcome.reason} (dead letter ${outcome.deadLetterId})`);
    }
    if (!('delayMs' in outcome)) return outcome.status;
    // Any other throw would fail the job for good. Left active, it stalls and comes back.
    await job.moveToDelayed(clock.now() + outcome.delayMs, token).catch(report);
    throw new DelayedError();
  }

  async function runWhenReady(): Promise<void> {
    try {
      await worker.pause(true);
      await consumer.ready({ signal: stopping.signal });
      await worker.resume();
      // Some releases of BullMQ 5 ignore `resume` until their last job and their last poll have ended.
      while (worker.isPaused() && !stopping.signal.aborted) {
        await sleep(100, { signal: stopping.signal, clock });
        await worker.resume();
      }
      // In older ones it does not start a worker that has never run.
      if (!worker.isRunning()) worker.run().catch(report);
    } catch (error) {
      if (!stopping.signal.aborted) report(error);
    }
  }

  async function stop(): Promise<void> {
    stopping.abort();
    const closed = controllerUnder();
    void worker
      .close()
      .catch(report)
      .finally(() => closed.abort());
    do {
      await Promise.allSettled(handling);
      await sleep(STOP_GRACE_MS, { signal: closed.signal, clock });
    } while (handling.size > 0);
    if (closed.signal.aborted) return;
    report(
      new Error(`Redis did not answer at stop. Unsettled jobs of "${queue}" will come again.`),
    );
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
  let stopped: Promise<void> | undefined;
  return { stop: () => (stopped ??= stop()) };
}

/** A JSON object of headers is also what BullMQ's own OpenTelemetry package keeps there. */
function traceContextOf(job: Job): Record<string, unknown> | undefined {
  try {
    return JSON.parse(job.opts.telemetry?.metadata ?? '{}') ?? undefined;
  } catch {
    return undefined;
  }
}
