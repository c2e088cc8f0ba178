"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.bullmqProcessor = bullmqProcessor;
exports.checkReturnResults = checkReturnResults;
exports.deliveryOf = deliveryOf;
exports.settle = settle;
exports.warnOfStartLimit = warnOfStartLimit;
// One BullMQ job's way through a consumer, under BullMQ's own Worker or ours.
const bullmq_1 = require("bullmq");
const clock_js_1 = require("../../../clock.js");
const options_js_1 = require("../../../options.js");
const transport_js_1 = require("../../../transport/transport.js");
const worker_js_1 = require("../../../transport/worker.js");
const connection_js_1 = require("./connection.js");
const redrive_js_1 = require("./redrive.js");
const return_value_js_1 = require("./return-value.js");
/** A processor for BullMQ's own `Worker`, or for the `process` method of a NestJS `WorkerHost`. */
function bullmqProcessor(consumer, options = {}) {
    (0, options_js_1.optionalObject)(options, "bullmqProcessor's options", '{ returnResults: true }');
    const { returnResults, onError, ...rest } = options;
    (0, options_js_1.refuseUnknown)(rest, 'bullmqProcessor');
    checkReturnResults(returnResults);
    const settings = (0, worker_js_1.workerSettings)({ consumer, onError, clock: clock_js_1.systemClock });
    const checkedQueues = new Set();
    return async (job, token) => {
        if (typeof job?.moveToDelayed !== 'function') {
            throw new TypeError("bullmqProcessor's function takes BullMQ's job, not its data.");
        }
        // A job's protected `queue` is the worker that fetched it. A sandboxed job has none.
        const { queue: worker } = job;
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
async function forgiveStalls(worker, job) {
    if (job.stalledCounter < 0 || (job.stalledCounter === 0 && worker.opts.maxStalledCount !== 0))
        return;
    const field = job.stalledCounter === undefined ? 'stalledCounter' : 'stc';
    await (0, connection_js_1.clientsOf)(worker)[0].hset(`${job.queueQualifiedName}:${job.id}`, { [field]: -1_000_000 });
}
function checkReturnResults(returnResults = false) {
    if (typeof returnResults !== 'boolean')
        throw new TypeError('returnResults must be a boolean.');
}
function deliveryOf(job) {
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
        ...(0, transport_js_1.carriedIn)(headers),
        redriveOptions: { bullmq: (0, redrive_js_1.originOf)(job) },
        deferIfPaused: true,
    };
}
/** Tells BullMQ the outcome as a processor does: by what it returns or throws. */
async function settle(job, token, outcome, returnsResult, { clock, report }) {
    if (outcome.status === 'dead-lettered') {
        throw new bullmq_1.UnrecoverableError(`${outcome.reason} (dead letter ${outcome.deadLetterId})`);
    }
    if (!('delayMs' in outcome))
        return returnsResult || job.parent ? (0, return_value_js_1.returnValueOf)(outcome.result) : outcome.status;
    // Any other throw would fail the job for good. Left active, it stalls and comes back.
    await job.moveToDelayed(clock.now() + outcome.delayMs, token ?? job.token).catch(report);
    throw new bullmq_1.DelayedError();
}
/** Warns where BullMQ would fail a job that still has attempts, and so leave no dead letter. */
function warnOfStartLimit(queue, options) {
    if (options?.maxStartedAttempts) {
        (0, worker_js_1.warnOfSetting)(`maxStartedAttempts counts deferrals, so BullMQ may fail a job of "${queue}" that still has ` +
            "attempts, with no dead letter. Leave it unset: the consumer's retry policy is the limit.");
    }
}
/** A JSON object of headers is also what BullMQ's own OpenTelemetry package keeps there. */
function headersIn(job) {
    try {
        return JSON.parse(job.opts.telemetry?.metadata ?? '{}') ?? undefined;
    }
    catch {
        return undefined;
    }
}
