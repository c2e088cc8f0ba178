import { wholeNumber } from '../options/checks.js';
import { Intake } from '../worker/intake.js';
import { controllerUnder, pause, pauseAfter } from '../worker/signals.js';
import { workerSettings } from '../worker/worker.js';
import { readMessage } from './message.js';
import { MAX_VISIBILITY_SECONDS, SqsQueue } from './queue.js';
import { warnOfQueueSettings } from './settings.js';
/** Feeds an SQS queue to a consumer, by long polling. Rejects if there is no such queue. */
export async function sqsWorker(client, options) {
    const { queueUrl, unwrapSns, visibilityMs = options.consumer?.leaseMs, ...shared } = options;
    const settings = workerSettings(shared);
    const { consumer, report } = settings;
    wholeNumber(visibilityMs, 'visibilityMs', 1, MAX_VISIBILITY_SECONDS * 1000);
    const visibilitySeconds = Math.ceil(visibilityMs / 1000);
    const queue = new SqsQueue(client, queueUrl);
    const intake = new Intake(settings);
    const stopping = controllerUnder();
    const { signal } = stopping;
    // SQS holds a FIFO group back while one of its messages is out. Taken one at a time, a group
    // stays in order, and the messages behind a failing one collect no receives.
    const batchSize = queue.isFifo ? 1 : 10;
    async function poll() {
        for (let failures = 0; !signal.aborted;) {
            try {
                const count = Math.min(batchSize, await intake.room());
                await consumer.ready({ signal });
                const receivedAt = Date.now();
                for (const message of await queue.receive(count, visibilitySeconds, signal)) {
                    handle(message, { handle: message.ReceiptHandle, receivedAt }).catch(report);
                }
                failures = 0;
            }
            catch (error) {
                if (!signal.aborted)
                    report(error);
                await pauseAfter(++failures, signal);
            }
        }
        await intake.idle();
    }
    function handle(message, receipt) {
        const done = new AbortController();
        const extending = keepInvisible(receipt, done.signal);
        /** Waits out an extension that is in flight: arriving late, it would undo the backoff. */
        async function settle(delayMs) {
            done.abort();
            await extending;
            await (delayMs === undefined ? queue.delete(receipt) : queue.hide(receipt, delayMs));
        }
        async function consume() {
            const { MessageId: id, Body: body, MessageAttributes: attributes } = message;
            const parts = { id, body, attributes, sentTimestamp: message.Attributes?.SentTimestamp };
            const outcome = await consumer.process(...readMessage(parts, queue.name, unwrapSns));
            await settle('delayMs' in outcome ? outcome.delayMs : undefined);
        }
        return intake.run(consume, signal, () => settle(0));
    }
    /** It extends at each third of the time, so that one failed call loses nothing. */
    async function keepInvisible(receipt, done) {
        for (;;) {
            await pause((visibilitySeconds * 1000) / 3, done);
            if (done.aborted)
                return;
            await queue.hide(receipt, visibilityMs).catch(report);
        }
    }
    await warnOfQueueSettings(queue, consumer.retry);
    const running = poll();
    return {
        stop() {
            stopping.abort();
            return running;
        },
    };
}
