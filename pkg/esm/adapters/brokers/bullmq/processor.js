// One BullMQ job's way through a consumer, under BullMQ's own Worker or ours.
import { DelayedError, UnrecoverableError } from 'bullmq';
import { systemClock } from '../../../clock.js';
import { optionalObject, refuseUnknown } from '../../../options.js';
import { carriedIn } from '../../../transport/transport.js';
import { warnOfSetting, workerSettings } from '../../../transport/worker.js';
import { clientsOf } from './connection.js';
import { originOf } from './redrive.js';
import { returnValueOf } from './return-value.js';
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
    await clientsOf(worker)[0].hset(`${job.queueQualifiedName}:${job.id}`, { [field]: -1_000_000 });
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
        ...carriedIn(headers),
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
        return returnsResult || job.parent ? returnValueOf(outcome.result) : outcome.status;
    // Any other throw would fail the job for good. Left active, it stalls and comes back.
    await job.moveToDelayed(clock.now() + outcome.delayMs, token ?? job.token).catch(report);
    throw new DelayedError();
}
/** Warns where BullMQ would fail a job that still has attempts, and so leave no dead letter. */
export function warnOfStartLimit(queue, options) {
    if (options?.maxStartedAttempts) {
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
