"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.sqsWorker = sqsWorker;
const clock_js_1 = require("../../../clock.js");
const options_js_1 = require("../../../options.js");
const concurrency_gate_js_1 = require("../../../transport/concurrency-gate.js");
const worker_js_1 = require("../../../transport/worker.js");
const message_js_1 = require("./message.js");
const queue_js_1 = require("./queue.js");
/** Feeds an SQS queue to a consumer, by long polling. Rejects if there is no such queue. */
async function sqsWorker(client, options) {
    const { queueUrl, unwrapSns, visibilityMs = options.consumer?.leaseMs, ...shared } = options;
    const settings = (0, worker_js_1.workerSettings)(shared);
    const { consumer, clock, report } = settings;
    (0, options_js_1.wholeNumber)(visibilityMs, 'visibilityMs', 1, queue_js_1.MAX_VISIBILITY_SECONDS * 1000);
    (0, options_js_1.optionalType)(unwrapSns, 'boolean', 'unwrapSns');
    const visibilitySeconds = Math.ceil(visibilityMs / 1000);
    const queue = new queue_js_1.SqsQueue(client, queueUrl, settings);
    const gate = new concurrency_gate_js_1.ConcurrencyGate(settings);
    const stopping = (0, worker_js_1.controllerUnder)();
    const { signal } = stopping;
    // SQS holds a FIFO group back while one of its messages is out. Taken one at a time, a group
    // stays in order, and the messages behind a failing one collect no receives.
    const batchSize = queue.isFifo ? 1 : 10;
    async function poll() {
        for (let failures = 0; !signal.aborted;) {
            try {
                const count = Math.min(batchSize, await gate.room());
                await consumer.ready({ signal });
                const receivedAt = clock.now();
                for (const message of await queue.receive(count, visibilitySeconds, signal)) {
                    handle(message, { handle: message.ReceiptHandle, receivedAt }).catch(report);
                }
                failures = 0;
            }
            catch (error) {
                if (!signal.aborted)
                    report(error);
                await (0, worker_js_1.backOff)(++failures, signal, clock);
            }
        }
        await gate.idle();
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
            const parts = { id, body, attributes, system: message.Attributes, native: message };
            const outcome = await consumer.process(...(0, message_js_1.readMessage)(parts, queue.name, unwrapSns));
            await settle('delayMs' in outcome ? outcome.delayMs : undefined);
        }
        return gate.run(consume, signal, () => settle(0));
    }
    /** It extends at each third of the time, so that one failed call loses nothing. */
    async function keepInvisible(receipt, done) {
        for (;;) {
            await (0, clock_js_1.sleep)((visibilitySeconds * 1000) / 3, { signal: done, clock });
            if (done.aborted)
                return;
            await queue.hide(receipt, visibilityMs).catch(report);
        }
    }
    await (0, queue_js_1.warnOfQueueSettings)(queue, consumer.retry);
    const running = poll();
    return {
        stop() {
            stopping.abort();
            return running;
        },
    };
}
