"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.SqsQueue = exports.MAX_VISIBILITY_SECONDS = void 0;
exports.inTime = inTime;
const client_sqs_1 = require("@aws-sdk/client-sqs");
const signals_js_1 = require("../worker/signals.js");
/** A message can stay invisible for 12 hours from its receipt, and asking for more is an error. */
exports.MAX_VISIBILITY_SECONDS = 43_200;
const LONG_POLL_SECONDS = 20;
/** The SDK sets no timeout, so a connection that died silently would hold a call for ever. */
const CALL_TIMEOUT_MS = 15_000;
/** The calls that are made about one queue, other than sending. */
class SqsQueue {
    #client;
    #url;
    constructor(client, url) {
        if (typeof client?.send !== 'function') {
            throw new TypeError('The first argument must be an SQSClient from @aws-sdk/client-sqs.');
        }
        const name = /^https?:\/\/.+\/([^/]+)\/?$/.exec(url)?.[1];
        if (!name)
            throw new TypeError("`queueUrl` must be the queue's URL, not its name or its ARN.");
        this.name = name;
        this.isFifo = name.endsWith('.fifo');
        this.#client = client;
        this.#url = url;
    }
    /** Undefined where the role may use the queue but not read its attributes. */
    async attributes() {
        const command = new client_sqs_1.GetQueueAttributesCommand({ QueueUrl: this.#url, AttributeNames: ['All'] });
        try {
            return (await this.#client.send(command, inTime())).Attributes;
        }
        catch (error) {
            if (error.name.startsWith('AccessDenied'))
                return undefined;
            throw error;
        }
    }
    async receive(count, visibilitySeconds, signal) {
        const command = new client_sqs_1.ReceiveMessageCommand({
            QueueUrl: this.#url,
            MaxNumberOfMessages: count,
            VisibilityTimeout: visibilitySeconds,
            WaitTimeSeconds: LONG_POLL_SECONDS,
            MessageSystemAttributeNames: ['SentTimestamp'],
            MessageAttributeNames: ['All'],
        });
        const call = (0, signals_js_1.controllerUnder)(signal);
        const timer = setTimeout(() => call.abort(), LONG_POLL_SECONDS * 1000 + CALL_TIMEOUT_MS);
        try {
            return (await this.#client.send(command, { abortSignal: call.signal })).Messages ?? [];
        }
        finally {
            clearTimeout(timer);
            call.abort();
        }
    }
    /** Keeps a message invisible for `ms` from now, rounded up, or for as long as SQS still allows. */
    async hide({ handle, receivedAt }, ms) {
        const left = exports.MAX_VISIBILITY_SECONDS - (Date.now() - receivedAt + CALL_TIMEOUT_MS) / 1000;
        const command = new client_sqs_1.ChangeMessageVisibilityCommand({
            QueueUrl: this.#url,
            ReceiptHandle: handle,
            VisibilityTimeout: Math.max(0, Math.min(Math.ceil(ms / 1000), Math.floor(left))),
        });
        await this.#client.send(command, inTime());
    }
    async delete({ handle }) {
        const command = new client_sqs_1.DeleteMessageCommand({ QueueUrl: this.#url, ReceiptHandle: handle });
        await this.#client.send(command, inTime());
    }
}
exports.SqsQueue = SqsQueue;
function inTime() {
    return { abortSignal: AbortSignal.timeout(CALL_TIMEOUT_MS) };
}
