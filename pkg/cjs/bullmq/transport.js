"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.bullmqTransport = bullmqTransport;
const built_in_js_1 = require("../boundary/built-in.js");
const index_js_1 = require("../index.js");
const checks_js_1 = require("../options/checks.js");
const transport_js_1 = require("../producer/transport.js");
/** Adds each message to `queue` as a job with plain data, under the queue's `defaultJobOptions`. */
function bullmqTransport(queue, options = {}) {
    if (typeof queue?.addBulk !== 'function') {
        throw new TypeError('bullmqTransport needs a BullMQ Queue as its first argument.');
    }
    const { jobName = queue.name, ...rest } = options;
    (0, checks_js_1.refuseUnknown)(rest, 'bullmqTransport');
    async function sendBatch(messages) {
        const jobs = messages.map((message) => ({
            name: jobName,
            data: jobData(message),
            opts: jobOptions(message),
        }));
        // If this fails halfway, the jobs that were stored keep their ids and a retry skips them.
        const added = await queue.addBulk(jobs).catch((error) => {
            const refusal = /^(NOAUTH|WRONGPASS|NOPERM|WRONGTYPE)\b/.exec(error.message)?.[0];
            // The client's error is no `cause`: it holds the command's arguments, and so the payload.
            throw refusal
                ? new transport_js_1.TransportError('BROKER_REJECTED', `Redis refused the job: ${refusal}.`)
                : new transport_js_1.TransportError('BROKER_UNAVAILABLE', `Redis did not take the job: ${error.message}`);
        });
        return added.map((job) => ({ messageId: job.id }));
    }
    return {
        system: 'bullmq',
        destination: queue.name,
        limits: () => ({ maxBytes: queue.defaultJobOptions.sizeLimit }),
        send: async (message) => (await sendBatch([message]))[0],
        sendBatch,
    };
}
/** A redriven body may be anything, and `JSON.parse` would quietly repair a duplicate key. */
function jobData({ body }) {
    const decoded = (0, index_js_1.tryDecodeForConsume)(body, built_in_js_1.anyJson);
    if (decoded.ok)
        return decoded.value;
    const problem = `BullMQ holds only JSON, and this body is not: ${decoded.error.code}.`;
    throw new transport_js_1.TransportError('BROKER_REJECTED', problem, { cause: decoded.error });
}
function jobOptions({ deduplicationId, delayMs, traceContext = {} }) {
    const options = { jobId: deduplicationId };
    if (delayMs)
        options.delay = Math.ceil(delayMs);
    if (Object.keys(traceContext).length > 0) {
        options.telemetry = { metadata: JSON.stringify(traceContext) };
    }
    return options;
}
