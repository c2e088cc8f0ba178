"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.bullmqTransport = bullmqTransport;
const built_in_js_1 = require("../../../boundary/contract/built-in.js");
const index_js_1 = require("../../../index.js");
const options_js_1 = require("../../../options.js");
const transport_js_1 = require("../../../transport/transport.js");
const watchdog_js_1 = require("../../../transport/watchdog.js");
const connection_js_1 = require("./connection.js");
const redrive_js_1 = require("./redrive.js");
/** Adds each message to `queue` as a job with plain data, under the queue's `defaultJobOptions`. */
function bullmqTransport(queue, options = {}) {
    if (typeof queue?.addBulk !== 'function') {
        throw new TypeError('bullmqTransport needs a BullMQ Queue as its first argument.');
    }
    (0, options_js_1.optionalType)(options, 'object', "bullmqTransport's options");
    const [timing, { jobName = queue.name, ...rest }] = (0, watchdog_js_1.splitTiming)(options);
    (0, options_js_1.refuseUnknown)(rest, 'bullmqTransport');
    (0, options_js_1.optionalType)(jobName, 'string', 'jobName');
    const warnOfLoss = (0, transport_js_1.warnOfUnsupported)(`The BullMQ queue "${queue.name}"`, ['groupId']);
    const watchdog = (0, connection_js_1.redisWatchdog)(queue, timing);
    (0, connection_js_1.monitorLogin)(queue);
    function ask(call) {
        return watchdog.during((0, connection_js_1.unlessLoginRefused)(queue, call)).catch(throwExplained);
    }
    async function add(messages, kept) {
        const jobs = messages.map((message) => {
            warnOfLoss(message);
            const opts = { ...jobOptions(message), ...kept, ...message.native };
            return { name: message.type ?? jobName, data: jobData(message), opts };
        });
        // If this fails halfway, the jobs that were stored keep their ids and a retry skips them.
        return (await ask(() => queue.addBulk(jobs))).map(({ id }) => 
        // BullMQ gives an error code in place of the id, and does not throw.
        typeof id === 'number' && id < 0
            ? new transport_js_1.TransportError('BROKER_REJECTED', 'BullMQ refused the job: its parent is missing.', {
                blamesMessage: true,
            })
            : { messageId: id });
    }
    async function send(message) {
        const origin = originIn(message);
        if (origin && (await ask(() => (0, redrive_js_1.retryInFlow)(queue, origin, jobData(message)))))
            return { messageId: origin.id };
        const [result] = await add([message], origin && (await ask(() => (0, redrive_js_1.optionsOfCopy)(queue, origin))));
        if (result instanceof transport_js_1.TransportError)
            throw result;
        // The copy is in the queue, so a failure here must not report the message as unsent.
        if (origin)
            await ask(() => (0, redrive_js_1.removeOriginal)(queue, origin)).catch(() => { });
        return result;
    }
    const sendEach = (messages) => Promise.all(messages.map((message) => send(message).catch((error) => error)));
    return {
        system: 'bullmq',
        destination: queue.name,
        limits: () => ({ maxBytes: queue.defaultJobOptions.sizeLimit, maxDelayMs: Infinity }),
        send,
        async sendBatch(messages) {
            if (messages.some(originIn))
                return sendEach(messages);
            // BullMQ refuses a whole call for one job, which must not fail the others.
            return add(messages).catch((error) => error.retryable ? Promise.reject(error) : sendEach(messages));
        },
    };
}
function originIn({ redriveOptions }) {
    return redriveOptions?.bullmq;
}
/** A redriven body may be anything, and `JSON.parse` would quietly repair a duplicate key. */
function jobData({ body }) {
    const decoded = (0, index_js_1.tryDecodeForConsume)(body, built_in_js_1.anyJson);
    if (decoded.ok)
        return decoded.value;
    const problem = `BullMQ holds only JSON, and this body is not: ${decoded.error.code}.`;
    throw new transport_js_1.TransportError('BROKER_REJECTED', problem, {
        cause: decoded.error,
        blamesMessage: true,
    });
}
function jobOptions(message) {
    const options = { jobId: message.deduplicationId };
    if (message.delayMs)
        options.delay = Math.ceil(message.delayMs);
    const headers = (0, transport_js_1.headersOf)(message);
    if (Object.keys(headers).length > 0)
        options.telemetry = { metadata: JSON.stringify(headers) };
    return options;
}
/** BullMQ's checks of a job's options throw plain errors, which only their words tell from an outage. */
const BAD_OPTION = /^(Priority should|Jitter should|Custom Ids? cannot|JobId cannot|Deduplication |Debounce option)|not be used together/;
/** The client's error is no `cause`: it holds the command's arguments, and so the payload. */
function throwExplained(error) {
    if (error instanceof transport_js_1.TransportError)
        throw error;
    const { message } = error;
    const refusal = /^(NOAUTH|WRONGPASS|NOPERM|WRONGTYPE)\b/.exec(message)?.[0];
    if (refusal)
        throw new transport_js_1.TransportError('BROKER_REJECTED', `Redis refused the job: ${refusal}.`, {
            blamesMessage: false,
        });
    if (/^The size of job .* exceeds the limit/.test(message)) {
        throw new transport_js_1.TransportError('TOO_LARGE_FOR_BROKER', `${message}, which is its sizeLimit.`);
    }
    throw BAD_OPTION.test(message)
        ? new transport_js_1.TransportError('BROKER_REJECTED', `BullMQ refused the job's options: ${message}`, {
            blamesMessage: true,
        })
        : new transport_js_1.TransportError('BROKER_UNAVAILABLE', `Redis did not take the job: ${message}`);
}
