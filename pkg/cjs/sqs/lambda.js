"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.sqsLambdaHandler = sqsLambdaHandler;
const intake_js_1 = require("../worker/intake.js");
const worker_js_1 = require("../worker/worker.js");
const message_js_1 = require("./message.js");
const queue_js_1 = require("./queue.js");
const settings_js_1 = require("./settings.js");
/** Lambda may gather a batch for five minutes before the call, and they count toward the 12 hours. */
const MAX_BATCHING_WINDOW_MS = 300_000;
/**
 * A Lambda handler for an SQS event source. The mapping must have `ReportBatchItemFailures`:
 * without it, Lambda deletes the messages that are reported for another try.
 */
function sqsLambdaHandler(client, options) {
    const { queueUrl, unwrapSns, ...shared } = options;
    const { consumer, concurrency, rateLimit, report } = (0, worker_js_1.workerSettings)(shared);
    const queue = new queue_js_1.SqsQueue(client, queueUrl);
    const intake = new intake_js_1.Intake({ concurrency: queue.isFifo ? 1 : concurrency, rateLimit });
    let checked;
    /** Resolves to the wait before the next delivery, or undefined if there is to be none. */
    async function consume(record) {
        const { messageId: id, body, messageAttributes: attributes } = record;
        const parts = { id, body, attributes, sentTimestamp: record.attributes?.SentTimestamp };
        const outcome = await consumer.process(...(0, message_js_1.readMessage)(parts, queue.name, unwrapSns));
        return 'delayMs' in outcome ? outcome.delayMs : undefined;
    }
    return async (event) => {
        if (!Array.isArray(event?.Records)) {
            throw new TypeError('This is not an SQS event: it has no `Records`.');
        }
        const receivedAt = Date.now() - MAX_BATCHING_WINDOW_MS;
        checked ??= (0, settings_js_1.warnOfQueueSettings)(queue, consumer.retry).catch(report);
        const delays = new Map();
        let haltMs;
        await Promise.all(event.Records.map((record) => intake.run(async () => {
            const delayMs = haltMs ?? (await consume(record));
            if (delayMs === undefined)
                return;
            delays.set(record, delayMs);
            // On a FIFO queue nothing may overtake it, so the rest of the batch goes back untried.
            if (queue.isFifo)
                haltMs = delayMs;
        })));
        // Only now: a short backoff that ran out during the batch would let a message run beside it.
        const backoffs = [...delays].map(([{ receiptHandle: handle }, delayMs]) => queue.hide({ handle, receivedAt }, delayMs).catch(report));
        await Promise.all([checked, ...backoffs]);
        const failed = event.Records.filter((record) => delays.has(record));
        return { batchItemFailures: failed.map(({ messageId }) => ({ itemIdentifier: messageId })) };
    };
}
