"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.sqsWorker = sqsWorker;
const checks_js_1 = require("../options/checks.js");
const intake_js_1 = require("../worker/intake.js");
const signals_js_1 = require("../worker/signals.js");
const worker_js_1 = require("../worker/worker.js");
const message_js_1 = require("./message.js");
const queue_js_1 = require("./queue.js");
const settings_js_1 = require("./settings.js");
/** Feeds an SQS queue to a consumer, by long polling. Rejects if there is no such queue. */
async function sqsWorker(client, options) {
    const { queueUrl, unwrapSns, visibilityMs = options.consumer?.leaseMs, ...shared } = options;
    const settings = (0, worker_js_1.workerSettings)(shared);
    const { consumer, report } = settings;
    (0, checks_js_1.wholeNumber)(visibilityMs, 'visibilityMs', 1, queue_js_1.MAX_VISIBILITY_SECONDS * 1000);
    const visibilitySeconds = Math.ceil(visibilityMs / 1000);
    const queue = new queue_js_1.SqsQueue(client, queueUrl);
    const intake = new intake_js_1.Intake(settings);
    const stopping = (0, signals_js_1.controllerUnder)();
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
                await (0, signals_js_1.pauseAfter)(++failures, signal);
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
            const outcome = await consumer.process(...(0, message_js_1.readMessage)(parts, queue.name, unwrapSns));
            await settle('delayMs' in outcome ? outcome.delayMs : undefined);
        }
        return intake.run(consume, signal, () => settle(0));
    }
    /** It extends at each third of the time, so that one failed call loses nothing. */
    async function keepInvisible(receipt, done) {
        for (;;) {
            await (0, signals_js_1.pause)((visibilitySeconds * 1000) / 3, done);
            if (done.aborted)
                return;
            await queue.hide(receipt, visibilityMs).catch(report);
        }
    }
    await (0, settings_js_1.warnOfQueueSettings)(queue, consumer.retry);
    const running = poll();
    return {
        stop() {
            stopping.abort();
            return running;
        },
    };
}
