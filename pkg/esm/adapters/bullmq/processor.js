// One BullMQ job's way through a consumer, under BullMQ's own Worker or ours.
import { DelayedError, UnrecoverableError } from 'bullmq';
import { systemClock } from '../../clock.js';
import { optionalObject, refuseUnknown } from '../../options.js';
import { jobKeyIn } from '../../transport/transport.js';
import { warnOfSetting, workerSettings } from '../../transport/worker.js';
import { originOf } from './redrive.js';
/** A processor for BullMQ's own `Worker`, or for the `process` method of a NestJS `WorkerHost`. */
export function bullmqProcessor(consumer, options = {}) {
    optionalObject(options, "bullmqProcessor's options", '{ returnResults: true }');
    const { returnResults, onError, ...rest } = options;
    refuseUnknown(rest, 'bullmqProcessor');
    checkReturnResults(returnResults);
    const settings = workerSettings({ consumer, onError, clock: systemClock });
    const checkedQueues = new Set();
    return async (job, token) => {
        if (typeof job?.moveToDelayed !== 'function') {
            throw new TypeError("bullmqProcessor's function takes BullMQ's job, not its data.");
        }
        if (!checkedQueues.has(job.queueName)) {
            checkedQueues.add(job.queueName);
            // A job's protected `queue` is the worker that fetched it. A sandboxed job has none.
            const { queue: worker } = job;
            warnOfLimits(job.queueName, worker?.opts ?? {}, consumer);
        }
        const outcome = await consumer.process(JSON.stringify(job.data), deliveryOf(job));
        return settle(job, token, outcome, returnResults || Boolean(job.parent), settings);
    };
}
export function checkReturnResults(returnResults = false) {
    if (typeof returnResults !== 'boolean')
        throw new TypeError('returnResults must be a boolean.');
}
export function deliveryOf(job) {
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
export async function settle(job, token, outcome, returnsResult, { clock, report }) {
    if (outcome.status === 'dead-lettered') {
        throw new UnrecoverableError(`${outcome.reason} (dead letter ${outcome.deadLetterId})`);
    }
    if (!('delayMs' in outcome))
        return returnsResult ? outcome.result : outcome.status;
    // Any other throw would fail the job for good. Left active, it stalls and comes back.
    await job.moveToDelayed(clock.now() + outcome.delayMs, token ?? job.token).catch(report);
    throw new DelayedError();
}
/** Warns where BullMQ would fail a job that still has attempts, and so leave no dead letter. */
export function warnOfLimits(queue, { maxStalledCount, maxStartedAttempts }, { retry }) {
    if (maxStalledCount !== undefined && maxStalledCount < retry.maxAttempts) {
        warnOfSetting(`With a maxStalledCount of ${maxStalledCount}, BullMQ fails a job of "${queue}" whose worker ` +
            `dies before its ${retry.maxAttempts} attempts are spent, with no dead letter. Set it to 1000.`);
    }
    if (maxStartedAttempts) {
        warnOfSetting(`maxStartedAttempts counts deferrals, so BullMQ may fail a job of "${queue}" that still has ` +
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
