import { tryDecodeForConsume, anyEnvelope, optionalType, refuseUnknown, wholeNumber } from '../shared/boundary.js';
import { carriedIn, withoutCarried, lacksCredentials, warnOfSetting, deliveriesFor, throwWithoutToken, workerSettings, ConcurrencyGate, Supervisor, splitTiming, sendAllThatPass, onlyReceipt, serverOf, orderingKeyOf, bodyTextOf, TransportError, bodySizeOf, asManyAsFit, unconfiguredClient, codeOfRefusal, headersOf, Extensions } from '../shared/transport.js';
import { GetQueueAttributesCommand, ReceiveMessageCommand, SendMessageBatchCommand, ChangeMessageVisibilityCommand, DeleteMessageCommand } from '@aws-sdk/client-sqs';
import { abortAtDeadline } from '../shared/basics.js';

/** The transport writes these itself, where the redriven message needs them. */
const OWN_ATTRIBUTES = ['type', 'ExtendedPayloadSize', 'SQSLargePayloadSize'];
/** The arguments for `consumer.process`. */
function readMessage(message, queueName, unwrapSns = false) {
    const inner = unwrapSns ? openSnsEnvelope(message.body) : undefined;
    const { body } = inner ?? message;
    const attributes = { ...message.attributes, ...inner?.attributes };
    const headers = Object.fromEntries(Object.entries(attributes).map(([name, value]) => [name, textOf(value)]));
    const { SentTimestamp, MessageGroupId: groupId } = message.system ?? {};
    const carried = carriedIn(headers);
    const delivery = {
        system: 'aws_sqs',
        destination: queueName,
        messageId: message.id,
        hasUniqueId: true,
        enqueuedAt: Number(SentTimestamp) || undefined,
        traceContext: withoutCarried(headers),
        type: headers.type,
        native: message.native,
        ...carried,
        // SNS may deliver a message twice, and SQS then gives each copy an id of its own.
        publishId: carried.publishId ?? inner?.id,
        redriveOptions: redriveOptionsOf(groupId, attributes),
        deferIfPaused: true,
    };
    return [body, delivery];
}
const textOf = (value) => value?.StringValue ?? value?.stringValue ?? value?.Value;
function redriveOptionsOf(groupId, all) {
    const attributes = Object.entries(withoutCarried(all)).flatMap(([name, attribute]) => {
        const { DataType, dataType, Type, BinaryValue, binaryValue } = attribute ?? {};
        const value = BinaryValue
            ? Buffer.from(BinaryValue).toString('base64')
            : (textOf(attribute) ?? binaryValue);
        const type = DataType ?? dataType ?? Type ?? 'String';
        return value && !OWN_ATTRIBUTES.includes(name) ? [[name, type, value]] : [];
    });
    const kept = {
        ...(groupId !== undefined && { groupId }),
        ...(attributes.length > 0 && { attributes }),
    };
    return Object.keys(kept).length > 0 ? { aws_sqs: kept } : undefined;
}
/**
 * Opens an SNS envelope. Returns undefined for any other body, such as a redriven dead letter,
 * which is then used as it is.
 */
function openSnsEnvelope(body = '') {
    const read = tryDecodeForConsume(body, anyEnvelope);
    const { Type, TopicArn, MessageId: id, Message, MessageAttributes, } = Object(read.ok && read.value);
    const isEnvelope = Type === 'Notification' && TopicArn && typeof Message === 'string';
    return isEnvelope ? { id, body: Message, attributes: MessageAttributes } : undefined;
}

/** A message can stay invisible for 12 hours from its receipt, and asking for more is an error. */
const MAX_VISIBILITY_SECONDS = 43_200;
const LONG_POLL_SECONDS = 20;
/** The calls that are made about one queue, each with a deadline. */
class SqsQueue {
    #client;
    #url;
    #timing;
    constructor(client, url, timing) {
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
        this.#timing = timing;
    }
    /** Resolves to undefined if the role may use the queue but may not read its attributes. */
    async attributes() {
        const command = new GetQueueAttributesCommand({ QueueUrl: this.#url, AttributeNames: ['All'] });
        try {
            return (await this.#withinTimeout((options) => this.#client.send(command, options)))
                .Attributes;
        }
        catch (error) {
            const failure = error;
            if (failure.name.startsWith('AccessDenied') && !lacksCredentials(failure))
                return undefined;
            throw error;
        }
    }
    async receive(count, visibilitySeconds, signal) {
        const command = new ReceiveMessageCommand({
            QueueUrl: this.#url,
            MaxNumberOfMessages: count,
            VisibilityTimeout: visibilitySeconds,
            WaitTimeSeconds: LONG_POLL_SECONDS,
            MessageSystemAttributeNames: ['All'],
            MessageAttributeNames: ['All'],
        });
        const poll = (options) => this.#client.send(command, options);
        return (await this.#withinTimeout(poll, LONG_POLL_SECONDS * 1000, signal)).Messages ?? [];
    }
    send(Entries) {
        const command = new SendMessageBatchCommand({ QueueUrl: this.#url, Entries });
        return this.#withinTimeout((options) => this.#client.send(command, options));
    }
    /** Keeps a message invisible for `ms` from now, rounded up, or for as long as SQS still allows. */
    async hide({ handle, receivedAt }, ms) {
        const { brokerTimeoutMs, clock } = this.#timing;
        const left = MAX_VISIBILITY_SECONDS - (clock.now() - receivedAt + brokerTimeoutMs) / 1000;
        const command = new ChangeMessageVisibilityCommand({
            QueueUrl: this.#url,
            ReceiptHandle: handle,
            VisibilityTimeout: Math.max(0, Math.min(Math.ceil(ms / 1000), Math.floor(left))),
        });
        await this.#withinTimeout((options) => this.#client.send(command, options));
    }
    async delete({ handle }) {
        const command = new DeleteMessageCommand({ QueueUrl: this.#url, ReceiptHandle: handle });
        await this.#withinTimeout((options) => this.#client.send(command, options));
    }
    /** The SDK sets no timeout, so a silent connection would hold a call forever. */
    #withinTimeout(call, waitMs = 0, stopping) {
        const { brokerTimeoutMs, clock } = this.#timing;
        const ms = waitMs + brokerTimeoutMs;
        const missed = () => new Error(`SQS has not answered for ${ms} ms.`);
        const send = (abortSignal) => call({ abortSignal }).catch(throwWithoutToken);
        return abortAtDeadline(send, ms, missed, { clock, stopping });
    }
}
/**
 * Warns if SQS could give up on a job before the consumer's retry policy does. Rejects if there is
 * no such queue.
 */
async function warnOfQueueSettings(queue, retry) {
    const attributes = await queue.attributes();
    if (!attributes) {
        return warnOfSetting(`The redrive policy and retention of "${queue.name}" were not checked: ` +
            'this role lacks sqs:GetQueueAttributes.');
    }
    const needed = deliveriesFor(retry.maxAttempts);
    const { maxReceiveCount = 10 } = JSON.parse(attributes.RedrivePolicy || '{}');
    if (attributes.RedrivePolicy && Number(maxReceiveCount) < needed) {
        warnOfSetting(`"${queue.name}" has a maxReceiveCount of ${maxReceiveCount}, and SQS counts deferrals too, so ` +
            `it can remove a job before its ${retry.maxAttempts} attempts are spent. Set at least ${needed}.`);
    }
    const retentionMs = Number(attributes.MessageRetentionPeriod) * 1000;
    if (retentionMs <= retry.maxAgeMs) {
        warnOfSetting(`"${queue.name}" deletes messages after ${retentionMs} ms, and a job may be retried for ` +
            `${retry.maxAgeMs} ms. Raise its MessageRetentionPeriod, or lower retry.maxAgeMs.`);
    }
}

/**
 * Lambda may gather a batch for five minutes before it invokes the function. That time counts
 * toward the 12 hours for which SQS lets a message stay invisible.
 */
const MAX_BATCHING_WINDOW_MS = 300_000;
/**
 * How long an invocation waits for a consumer that is not ready. Lambda freezes the process between
 * invocations, so the consumer cannot have noticed that a store which was down is back.
 */
const READY_WAIT_MS = 1000;
/**
 * Makes a Lambda handler for an SQS event source. By default, the handler deletes the messages that
 * are settled. If any message is to be tried again, it then throws, so that Lambda leaves that
 * message in the queue.
 */
function sqsLambdaHandler(client, options) {
    const { queueUrl, unwrapSns, reportsBatchItemFailures, ...shared } = options;
    const settings = workerSettings(shared);
    const { consumer, clock, report } = settings;
    optionalType(unwrapSns, 'boolean', 'unwrapSns');
    optionalType(reportsBatchItemFailures, 'boolean', 'reportsBatchItemFailures');
    const queue = new SqsQueue(client, queueUrl, settings);
    const gate = new ConcurrencyGate(settings);
    const supervisor = new Supervisor(settings);
    let checked;
    /**
     * Resolves to the wait before the record's next delivery, or to undefined if the record is
     * settled. A handler that has timed out keeps its concurrency slot, so it may delay the next
     * record. It does not delay the end of the batch.
     */
    function consume(record) {
        const { messageId: id, body, messageAttributes: attributes } = record;
        const native = { ...record, messageAttributes: withoutCarried(attributes) };
        const parts = { id, body, attributes, system: record.attributes, native };
        return new Promise((resolve, reject) => {
            const handle = () => supervisor.handle(...readMessage(parts, queue.name, unwrapSns), (outcome) => resolve('delayMs' in outcome ? outcome.delayMs : undefined));
            gate.run(handle).catch(reject);
        });
    }
    async function waitForConsumer() {
        const waiting = new AbortController();
        const cancel = clock.setTimer(READY_WAIT_MS, () => waiting.abort());
        await consumer.ready({ signal: waiting.signal }).then(cancel, cancel);
    }
    return async (event) => {
        // The events of SNS, S3 and Kinesis have records too, and would count as handled.
        if (!Array.isArray(event?.Records) || event.Records.some((it) => it?.body === undefined)) {
            throw new TypeError('This is not an SQS event: it has no `Records` with a `body`.');
        }
        const receivedAt = clock.now() - MAX_BATCHING_WINDOW_MS;
        checked ??= warnOfQueueSettings(queue, consumer.retry).catch(report);
        if (!consumer.isReady)
            await waitForConsumer();
        const delays = new Map();
        await Promise.all(groupsIn(event.Records, queue.isFifo).map(async (group) => {
            for (const record of group) {
                // No message may overtake an earlier one of its FIFO group, so the rest go back untried.
                if (delays.has(record))
                    break;
                const delayMs = await consume(record);
                if (delayMs === undefined)
                    continue;
                for (const held of group.slice(group.indexOf(record)))
                    delays.set(held, delayMs);
            }
        }));
        // Set the backoffs only now. If a short one ran out during the batch, SQS could deliver its
        // message to another invocation while this one still runs.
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
/**
 * Splits records into groups that must each run in order. On a standard queue, every record is its
 * own group.
 */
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

/** SQS's size limit for one message, and also for one batch. */
const MAX_BYTES = 1_048_576;
const MAX_DELAY_MS = 900_000;
const MAX_ATTRIBUTES = 10;
/**
 * Makes a transport that sends to an SQS queue. On a standard queue, a message can be delayed by up
 * to 15 minutes.
 */
function sqsTransport(client, options) {
    const [timing, { queueUrl, ...rest }] = splitTiming(options);
    refuseUnknown(rest, 'sqsTransport');
    const queue = new SqsQueue(client, queueUrl, timing);
    let maxBytes = MAX_BYTES;
    async function sendBatch(messages) {
        const texts = messages.map(bodyTextOf);
        if (texts.includes(undefined)) {
            throw new TransportError('BROKER_REJECTED', 'SQS holds only text, and a body is not UTF-8.', {
                blamesMessage: messages.length === 1 || undefined,
            });
        }
        const Entries = messages.map((message, index) => ({
            ...entryFor(fitted(message, maxBytes), queue.isFifo),
            Id: String(index),
            MessageBody: texts[index],
        }));
        const { Successful, Failed } = await queue
            .send(Entries)
            .catch((error) => throwExplained(error, queue));
        return Entries.map(({ Id }) => {
            const sent = Successful?.find((entry) => entry.Id === Id);
            if (sent)
                return { messageId: sent.MessageId };
            const failed = Failed?.find((entry) => entry.Id === Id);
            return refusal(queue, failed?.Code ?? 'no result', { isSendersFault: failed?.SenderFault });
        });
    }
    return {
        system: 'aws_sqs',
        groupOf: (message) => queue.isFifo ? (message.native?.MessageGroupId ?? message.groupId) : orderingKeyOf(message),
        takesText: true,
        destination: queue.name,
        server: URL.canParse(queueUrl) ? serverOf(new URL(queueUrl)) : undefined,
        async limits() {
            const attributes = await queue.attributes().catch((error) => throwExplained(error, queue));
            maxBytes = Number(attributes?.MaximumMessageSize ?? MAX_BYTES);
            return {
                maxBytes,
                maxDelayMs: queue.isFifo ? 0 : MAX_DELAY_MS,
                maxBatchCount: 10,
                maxBatchBytes: MAX_BYTES,
            };
        },
        sizeOf: (message) => sizeOf(fitted(message, maxBytes)),
        send: (message) => sendBatch([message]).then(onlyReceipt),
        sendBatch: (messages) => sendAllThatPass(messages, sendBatch),
    };
}
/**
 * Makes a message smaller if it is too large. A redriven message keeps only the attributes that
 * fit. If that is not enough, the publish id is dropped, and SQS's own message id then identifies
 * the publish.
 */
function fitted(message, maxBytes) {
    if (!(message.publishId || message.redriveOptions) || sizeOf(message) <= maxBytes)
        return message;
    const origin = message.redriveOptions?.aws_sqs ?? {};
    const keeping = (attributes) => ({
        ...message,
        redriveOptions: { aws_sqs: { ...origin, attributes } },
    });
    const room = maxBytes - sizeOf(keeping([]));
    if (room < 0)
        return { ...keeping([]), publishId: undefined };
    return keeping(asManyAsFit(resendable(message), room, (it) => bytesIn(revived(it))));
}
function sizeOf(message) {
    return attributesOf(message).reduce((bytes, it) => bytes + bytesIn(it), bodySizeOf(message));
}
function bytesIn([name, { DataType, StringValue = '', BinaryValue }]) {
    return Buffer.byteLength(name + DataType + StringValue) + (BinaryValue?.length ?? 0);
}
/**
 * SQS refuses a whole message that has an empty attribute, or more than ten attributes. To stay
 * within ten, a redriven message's own attributes and trace headers are dropped first, and then the
 * publish id.
 */
function attributesOf(message) {
    const text = (StringValue) => ({ DataType: 'String', StringValue });
    const { type, jobKey, publishedAt, native, offloadedBytes } = message;
    // AWS's extended clients follow a pointer only if its message has this attribute.
    const ExtendedPayloadSize = { DataType: 'Number', StringValue: String(offloadedBytes) };
    const own = {
        ...(type && { type: text(type) }),
        ...(offloadedBytes && { ExtendedPayloadSize }),
        ...native?.MessageAttributes,
    };
    const room = Math.max(MAX_ATTRIBUTES - Object.keys(own).length, [jobKey, publishedAt].filter(Boolean).length);
    const headers = Object.entries(headersOf(message))
        .filter(([name, value]) => value !== '' && !Object.hasOwn(own, name))
        .map(([name, value]) => [name, text(value)]);
    return [
        ...Object.entries(own),
        ...headers.concat(resendable(message).map(revived)).slice(0, room),
    ];
}
/** SNS may add attributes with AWS's own prefixes, which SQS refuses from a sender. */
function resendable({ redriveOptions }) {
    const { attributes = [] } = redriveOptions?.aws_sqs ?? {};
    return attributes.filter(([name]) => !/^(aws|amazon)\./i.test(name));
}
function revived([name, DataType, value]) {
    return DataType.startsWith('Binary')
        ? [name, { DataType, BinaryValue: Buffer.from(value, 'base64') }]
        : [name, { DataType, StringValue: value }];
}
function entryFor(message, isFifo) {
    const { deduplicationId, delayMs, hasDefaultGroup, redriveOptions, native } = message;
    const origin = redriveOptions?.aws_sqs ?? {};
    const groupId = origin.groupId ?? message.groupId;
    return {
        ...(isFifo
            ? { MessageGroupId: groupId ?? deduplicationId, MessageDeduplicationId: deduplicationId }
            : {
                // On a standard queue, a group id turns on SQS's fair queuing between tenants. Only a
                // group that the user gave may do that.
                MessageGroupId: hasDefaultGroup ? undefined : groupId,
                // Left out, rather than 0, so that the queue's own delay applies.
                DelaySeconds: delayMs ? Math.ceil(delayMs / 1000) : undefined,
            }),
        ...native,
        MessageAttributes: Object.fromEntries(attributesOf(message)),
    };
}
/**
 * Throws a TransportError for a refusal, or for missing credentials or region. Any other error
 * without an HTTP status is a lost connection. It is rethrown unchanged, and the producer retries.
 */
function throwExplained(error, queue) {
    const status = error.$metadata?.httpStatusCode;
    throw (unconfiguredClient(error, 'SQS') ??
        (status === undefined ? error : refusal(queue, error.name, { status })));
}
/** Only the code is passed on, because SQS's own text can quote from the body. */
function refusal(queue, name, { status, isSendersFault }) {
    const code = codeOfRefusal(name, status, isSendersFault);
    return new TransportError(code, `SQS did not take the message for "${queue.name}": ${name}.`, {
        status,
        blamesMessage: code === 'BROKER_RATE_LIMITED' ? undefined : isMessageAtFault(name, status),
    });
}
/**
 * Whether an error code is this message's own fault. That is unknown for a bad parameter, which may
 * be wrong in every message, as a group id is for some queues.
 */
function isMessageAtFault(code, status) {
    if (status === undefined && code.startsWith('InvalidMessageContents'))
        return true;
    return /Parameter|Attribute|Message|Batch/.test(code) ? undefined : false;
}

/** Feeds an SQS queue to a consumer, by long polling. Rejects if there is no such queue. */
async function sqsWorker(client, options) {
    const { queueUrl, unwrapSns, visibilityMs = options.consumer?.leaseMs, ...shared } = options;
    const settings = workerSettings(shared);
    const { consumer, clock, report } = settings;
    wholeNumber(visibilityMs, 'visibilityMs', 1, MAX_VISIBILITY_SECONDS * 1000);
    optionalType(unwrapSns, 'boolean', 'unwrapSns');
    const visibilitySeconds = Math.ceil(visibilityMs / 1000);
    const queue = new SqsQueue(client, queueUrl, settings);
    const gate = new ConcurrencyGate(settings);
    const supervisor = new Supervisor(settings);
    const signal = supervisor.stopping;
    // SQS holds back a FIFO group while one of its messages is in flight. Receiving one message at a
    // time keeps each group in order. It also keeps the messages behind a failing one from using up
    // their receive counts.
    const batchSize = queue.isFifo ? 1 : 10;
    async function poll() {
        const count = Math.min(batchSize, await gate.room());
        await consumer.ready({ signal });
        const receivedAt = clock.now();
        for (const message of await queue.receive(count, visibilitySeconds, signal)) {
            handle(message, { handle: message.ReceiptHandle, receivedAt }).catch(report);
        }
    }
    function handle(message, receipt) {
        const done = new AbortController();
        const extend = () => queue.hide(receipt, visibilityMs).catch(report);
        const extending = new Extensions().repeat(extend, visibilitySeconds * 1000, {
            signal: done.signal,
            clock,
        });
        /**
         * First waits for any extension in flight, which would overwrite the backoff if it arrived
         * late.
         */
        async function settle(delayMs) {
            done.abort();
            await extending;
            await (delayMs === undefined ? queue.delete(receipt) : queue.hide(receipt, delayMs));
        }
        async function consume() {
            const { MessageId: id, Body: body, MessageAttributes: attributes } = message;
            const native = { ...message, MessageAttributes: withoutCarried(attributes) };
            const parts = { id, body, attributes, system: message.Attributes, native };
            await supervisor.handle(...readMessage(parts, queue.name, unwrapSns), (outcome) => settle('delayMs' in outcome ? outcome.delayMs : undefined));
        }
        return gate.run(consume, signal, () => settle(0));
    }
    await warnOfQueueSettings(queue, consumer.retry);
    return supervisor.worker(supervisor.keepTrying(poll).then(() => gate.idle()));
}

export { sqsLambdaHandler, sqsTransport, sqsWorker };
