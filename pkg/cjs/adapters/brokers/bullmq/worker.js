"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.bullmqWorker = bullmqWorker;
const node_events_1 = require("node:events");
const clock_js_1 = require("../../../clock.js");
const options_js_1 = require("../../../options.js");
const worker_js_1 = require("../../../transport/worker.js");
const connection_js_1 = require("./connection.js");
const processor_js_1 = require("./processor.js");
const text_worker_js_1 = require("./text-worker.js");
/** BullMQ ignores a misspelled option. Those that this worker sets itself are not listed. */
const SETTINGS = new Set(`block blockingConnection drainDelay lockDuration lockRenewTime maximumRateLimitDelay
  maxStartedAttempts metrics name prefix removeOnComplete removeOnFail runRetryDelay settings
  skipLockRenewal skipStalledCheck skipVersionCheck skipWaitingForReady stalledInterval telemetry
  useWorkerThreads workerForkOptions workerThreadsOptions`.split(/\s+/));
/** How long `stop` waits for Redis once the handlers have ended. BullMQ itself would wait on. */
const STOP_GRACE_MS = 10_000;
/** Feeds a BullMQ queue to a consumer. Resolves once Redis has answered. */
async function bullmqWorker(connection, options) {
    const { queue, settings, returnResults, ...rest } = options;
    const shared = (0, worker_js_1.workerSettings)(rest);
    const { consumer, concurrency, rateLimit, clock, report } = shared;
    if (typeof queue !== 'string')
        throw new TypeError("bullmqWorker needs the `queue`'s name.");
    (0, processor_js_1.checkReturnResults)(returnResults);
    checkSettings(settings);
    (0, processor_js_1.warnOfStartLimit)(queue, settings);
    const stopping = new AbortController();
    const handling = new Set();
    const worker = new text_worker_js_1.TextWorker(queue, processJob, {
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
        const processing = consumer.process(worker.textOf(job), (0, processor_js_1.deliveryOf)(job));
        handling.add(processing);
        const outcome = await processing.finally(() => handling.delete(processing));
        if (!consumer.isReady && !worker.isPaused())
            void runWhenReady();
        return (0, processor_js_1.settle)(job, token, outcome, returnResults, shared);
    }
    async function runWhenReady() {
        try {
            await worker.pause(true);
            await consumer.ready({ signal: stopping.signal });
            await worker.resume();
            // Some releases of BullMQ 5 ignore `resume` until their last job and their last poll have ended.
            while (worker.isPaused() && !stopping.signal.aborted) {
                await (0, clock_js_1.sleep)(100, { signal: stopping.signal, clock });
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
        const closed = (0, worker_js_1.controllerUnder)();
        void worker
            .close()
            .catch(report)
            .finally(() => closed.abort());
        do {
            await Promise.allSettled(handling);
            await (0, clock_js_1.sleep)(STOP_GRACE_MS, { signal: closed.signal, clock });
        } while (handling.size > 0);
        if (closed.signal.aborted)
            return;
        report(new Error(`Redis did not answer at stop. Unsettled jobs of "${queue}" will come again.`));
    }
    worker.on('error', report);
    // This can only fail harmlessly, as when `removeOnFail` has deleted the job.
    worker.on('failed', (job) => job && worker.makeReadable(job).catch(() => { }));
    const watchdog = (0, connection_js_1.redisWatchdog)(worker, shared, report);
    (0, connection_js_1.monitorLogin)(worker);
    try {
        await watchdog.during((0, connection_js_1.unlessLoginRefused)(worker, () => worker.waitUntilReady()));
    }
    catch (error) {
        await (0, connection_js_1.closeUnconnected)(worker);
        throw error;
    }
    void runWhenReady();
    const stopped = watchdog.during((0, node_events_1.once)(stopping.signal, 'abort').then(close));
    return {
        stop() {
            stopping.abort();
            return stopped;
        },
    };
}
function checkSettings(settings) {
    const unknown = Object.entries(settings ?? {}).filter(([name]) => !SETTINGS.has(name));
    (0, options_js_1.refuseUnknown)(Object.fromEntries(unknown), "bullmqWorker's `settings`");
    (0, options_js_1.refuseFunctions)(settings, 'settings');
}
