import { once } from 'node:events';
import type { ConnectionOptions, Job, WorkerOptions as NativeOptions } from 'bullmq';
import { sleep } from '../../../clock.js';
import { refuseFunctions, refuseUnknown } from '../../../options.js';
import { Supervisor } from '../../../transport/supervisor.js';
import {
  controllerUnder,
  type Worker,
  type WorkerOptions,
  workerSettings,
} from '../../../transport/worker.js';
import { closeUnconnected, monitorLogin, redisWatchdog, unlessLoginRefused } from './connection.js';
import { deliveryOf, JobControl } from './delivery.js';
import { checkReturnResults, warnOfStartLimit } from './recorded.js';
import { settle } from './settle.js';
import { TextWorker } from './text-worker.js';

/** The options of `bullmqWorker`. */
export interface BullmqWorkerOptions extends WorkerOptions {
  /** The name of the BullMQ queue to consume. */
  readonly queue: string;
  /**
   * BullMQ's own worker options, such as `prefix`, `lockDuration` and `removeOnComplete`. An
   * unknown name is refused. Default: BullMQ's defaults, except that `maximumRateLimitDelay` is 1
   * s.
   */
  readonly settings?:
    | Omit<NativeOptions, 'connection' | 'concurrency' | 'limiter' | 'autorun' | 'maxStalledCount'>
    | undefined;
  /**
   * Stores the handler's result as every job's return value in Redis, where erasure cannot reach
   * it. Default false: only a child in a flow returns its result, and other jobs return the
   * outcome's status, such as `'completed'`.
   */
  readonly returnResults?: boolean | undefined;
}

/**
 * The names allowed in `settings`, which are checked because BullMQ ignores a misspelled option.
 * Options that `bullmqWorker` sets itself are not listed.
 */
const SETTINGS = new Set(
  `block blockingConnection drainDelay lockDuration lockRenewTime maximumRateLimitDelay
  maxStartedAttempts metrics name prefix removeOnComplete removeOnFail runRetryDelay settings
  skipLockRenewal skipStalledCheck skipVersionCheck skipWaitingForReady stalledInterval telemetry
  useWorkerThreads workerForkOptions workerThreadsOptions`.split(/\s+/),
);

/** How long `stop` waits for Redis once the handlers have ended. BullMQ itself would wait forever. */
const STOP_GRACE_MS = 10_000;

/** Feeds a BullMQ queue to a consumer. Resolves once Redis has answered. */
export async function bullmqWorker(
  connection: ConnectionOptions,
  options: BullmqWorkerOptions,
): Promise<Worker> {
  const { queue, settings, returnResults, ...rest } = options;
  const shared = workerSettings(rest);
  const { consumer, concurrency, rateLimit, clock, report } = shared;
  if (typeof queue !== 'string') throw new TypeError("bullmqWorker needs the `queue`'s name.");
  checkReturnResults(returnResults);
  checkSettings(settings);
  warnOfStartLimit(queue, settings);
  const supervisor = new Supervisor(shared);
  const { stopping } = supervisor;
  const handling = new Set<Promise<unknown>>();
  const worker = new TextWorker(queue, processJob, {
    // During a rate limit BullMQ sleeps this long at a time, and it cannot close during a sleep.
    maximumRateLimitDelay: 1000,
    ...settings,
    connection,
    concurrency,
    limiter: rateLimit && { max: rateLimit.max, duration: rateLimit.perMs },
    autorun: false,
    // BullMQ must never fail a job for stalling. The consumer counts the attempts that kill a
    // worker, and records a dead letter when they run out.
    maxStalledCount: 2 ** 31 - 1,
  });

  function processJob(job: Job, token?: string): Promise<unknown> {
    pauseUnlessReady();
    const control = new JobControl(job, token);
    let processed = () => {};
    const processing: Promise<unknown> = new Promise<void>((resolve) => {
      processed = resolve;
    }).then(() => handling.delete(processing));
    handling.add(processing);
    return supervisor
      .handle(worker.textOf(job), deliveryOf(job, control), (outcome) => {
        processed();
        pauseUnlessReady();
        return settle(control, outcome, returnResults, shared);
      })
      .finally(processed);
  }

  function pauseUnlessReady(): void {
    if (!consumer.isReady && !worker.isPaused()) void runWhenReady();
  }

  async function runWhenReady(): Promise<void> {
    try {
      await worker.pause(true);
      await consumer.ready({ signal: stopping });
      await worker.resume();
      // Some releases of BullMQ 5 ignore `resume` until their last job and their last poll have ended.
      while (worker.isPaused() && !stopping.aborted) {
        await sleep(100, { signal: stopping, clock });
        await worker.resume();
      }
      // In older releases, `resume` does not start a worker that has never run.
      if (!worker.isRunning()) worker.run().catch(report);
    } catch (error) {
      if (!stopping.aborted) report(error);
    }
  }

  async function close(): Promise<void> {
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
  // A failure here is harmless. It happens when `removeOnFail` has deleted the job, for example.
  worker.on('failed', (job) => job && worker.makeReadable(job).catch(() => {}));
  const watchdog = redisWatchdog(worker, shared, report);
  monitorLogin(worker);
  try {
    await watchdog.during(unlessLoginRefused(worker, () => worker.waitUntilReady()));
  } catch (error) {
    await closeUnconnected(worker);
    throw error;
  }
  void runWhenReady();
  return supervisor.worker(watchdog.during(once(stopping, 'abort').then(close)));
}

function checkSettings(settings: BullmqWorkerOptions['settings']): void {
  const unknown = Object.entries(settings ?? {}).filter(([name]) => !SETTINGS.has(name));
  refuseUnknown(Object.fromEntries(unknown), "bullmqWorker's `settings`");
  refuseFunctions(settings, 'settings');
}
