"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.sqsLambdaHandler = sqsLambdaHandler;
const options_js_1 = require("../../../options.js");
const concurrency_gate_js_1 = require("../../../transport/concurrency-gate.js");
const worker_js_1 = require("../../../transport/worker.js");
const message_js_1 = require("./message.js");
const queue_js_1 = require("./queue.js");
/** Lambda may gather a batch for five minutes before the call, and they count toward the 12 hours. */
const MAX_BATCHING_WINDOW_MS = 300_000;
/** Lambda freezes the process between calls, and with it a consumer's check of a store that was down. */
const READY_WAIT_MS = 1000;
/**
 * A Lambda handler for an SQS event source. It deletes the messages that are settled, and throws if
 * any is not, so that Lambda leaves those in the queue.
 */
function sqsLambdaHandler(client, options) {
    const { queueUrl, unwrapSns, reportsBatchItemFailures, ...shared } = options;
    const settings = (0, worker_js_1.workerSettings)(shared);
    const { consumer, clock, report } = settings;
    (0, options_js_1.optionalType)(unwrapSns, 'boolean', 'unwrapSns');
    (0, options_js_1.optionalType)(reportsBatchItemFailures, 'boolean', 'reportsBatchItemFailures');
    const queue = new queue_js_1.SqsQueue(client, queueUrl, settings);
    const gate = new concurrency_gate_js_1.ConcurrencyGate(settings);
    let checked;
    /** Resolves to the wait before the next delivery, or undefined if there is to be none. */
    async function consume(record) {
        const { messageId: id, body, messageAttributes: attributes } = record;
        const parts = { id, body, attributes, system: record.attributes, native: record };
        const outcome = await consumer.process(...(0, message_js_1.readMessage)(parts, queue.name, unwrapSns));
        return 'delayMs' in outcome ? outcome.delayMs : undefined;
    }
    async function waitForConsumer() {
        const waiting = new AbortController();
        const cancel = clock.setTimer(READY_WAIT_MS, () => waiting.abort());
        await consumer.ready({ signal: waiting.signal }).then(cancel, cancel);
    }
    return async (event) => {
        if (!Array.isArray(event?.Records)) {
            throw new TypeError('This is not an SQS event: it has no `Records`.');
        }
        const receivedAt = clock.now() - MAX_BATCHING_WINDOW_MS;
        checked ??= (0, queue_js_1.warnOfQueueSettings)(queue, consumer.retry).catch(report);
        if (!consumer.isReady)
            await waitForConsumer();
        const delays = new Map();
        await Promise.all(groupsIn(event.Records, queue.isFifo).map(async (group) => {
            for (const record of group) {
                // Nothing may overtake a message of its group, so the rest go back untried.
                if (delays.has(record))
                    break;
                await gate.run(async () => {
                    const delayMs = await consume(record);
                    if (delayMs === undefined)
                        return;
                    for (const held of group.slice(group.indexOf(record)))
                        delays.set(held, delayMs);
                });
            }
        }));
        // Only now: a short backoff that ran out during the batch would let a message run beside it.
        const backoffs = [...delays].map(([{ receiptHandle: handle }, delayMs]) => queue.hide({ handle, receivedAt }, delayMs).catch(report));
        const settled = reportsBatchItemFailures
            ? []
            : event.Records.filter((record) => !delays.has(record));
        const deletions = settled.map(({ receiptHandle: handle }) => queue.delete({ handle, receivedAt }).catch(report));
        await Promise.all([checked, ...backoffs, ...deletions]);
        if (delays.size > 0 && !reportsBatchItemFailures) {
            throw new Error(`${delays.size} of ${event.Records.length} messages stay in the queue, to be tried again.`);
        }
        const failed = event.Records.filter((record) => delays.has(record));
        return { batchItemFailures: failed.map(({ messageId }) => ({ itemIdentifier: messageId })) };
    };
}
/** The records that must run in order. On a standard queue each stands alone. */
function groupsIn(records, isFifo) {
    const groups = new Map();
    for (const record of records) {
        const key = isFifo ? record.attributes?.MessageGroupId : record;
        const group = groups.get(key) ?? [];
        group.push(record);
        groups.set(key, group);
    }
    return [...groups.values()];
}
