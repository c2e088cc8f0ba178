import { once } from 'node:events';
import { sleep } from '../../../clock.js';
import { refuseFunctions, refuseUnknown } from '../../../options.js';
import { controllerUnder, workerSettings, } from '../../../transport/worker.js';
import { closeUnconnected, monitorLogin, redisWatchdog, unlessLoginRefused } from './connection.js';
import { checkReturnResults, deliveryOf, settle, warnOfStartLimit } from './processor.js';
import { TextWorker } from './text-worker.js';
/** BullMQ ignores a misspelled option. Those that this worker sets itself are not listed. */
const SETTINGS = new Set(`block blockingConnection drainDelay lockDuration lockRenewTime maximumRateLimitDelay
  maxStartedAttempts metrics name prefix removeOnComplete removeOnFail runRetryDelay settings
  skipLockRenewal skipStalledCheck skipVersionCheck skipWaitingForReady stalledInterval telemetry
  useWorkerThreads workerForkOptions workerThreadsOptions`.split(/\s+/));
/** How long `stop` waits for Redis once the handlers have ended. BullMQ itself would wait on. */
const STOP_GRACE_MS = 10_000;
/** Feeds a BullMQ queue to a consumer. Resolves once Redis has answered. */
export async function bullmqWorker(connection, options) {
    const { queue, settings, returnResults, ...rest } = options;
    const shared = workerSettings(rest);
    const { consumer, concurrency, rateLimit, clock, report } = shared;
    if (typeof queue !== 'string')
        throw new TypeError("bullmqWorker needs the `queue`'s name.");
    checkReturnResults(returnResults);
    checkSettings(settings);
    warnOfStartLimit(queue, settings);
    const stopping = new AbortController();
    const handling = new Set();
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
    async function processJob(job, token) {
        const processing = consumer.process(worker.textOf(job), deliveryOf(job));
        handling.add(processing);
        const outcome = await processing.finally(() => handling.delete(processing));
        if (!consumer.isReady && !worker.isPaused())
            void runWhenReady();
        return settle(job, token, outcome, returnResults, shared);
    }
    async function runWhenReady() {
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
            if (!worker.isRunning())
                worker.run().catch(report);
        }
        catch (error) {
            if (!stopping.signal.aborted)
                report(error);
        }
    }
    async function close() {
        const closed = controllerUnder();
        void worker
            .close()
            .catch(report)
            .finally(() => closed.abort());
        do {
            await Promise.allSettled(handling);
            await sleep(STOP_GRACE_MS, { signal: closed.signal, clock });
        } while (handling.size > 0);
        if (closed.signal.aborted)
            return;
        report(new Error(`Redis did not answer at stop. Unsettled jobs of "${queue}" will come again.`));
    }
    worker.on('error', report);
    // This can only fail harmlessly, as when `removeOnFail` has deleted the job.
    worker.on('failed', (job) => job && worker.makeReadable(job).catch(() => { }));
    const watchdog = redisWatchdog(worker, shared, report);
    monitorLogin(worker);
    try {
        await watchdog.during(unlessLoginRefused(worker, () => worker.waitUntilReady()));
    }
    catch (error) {
        await closeUnconnected(worker);
        throw error;
    }
    void runWhenReady();
    const stopped = watchdog.during(once(stopping.signal, 'abort').then(close));
    return {
        stop() {
            stopping.abort();
            return stopped;
        },
    };
}
function checkSettings(settings) {
    const unknown = Object.entries(settings ?? {}).filter(([name]) => !SETTINGS.has(name));
    refuseUnknown(Object.fromEntries(unknown), "bullmqWorker's `settings`");
    refuseFunctions(settings, 'settings');
}
