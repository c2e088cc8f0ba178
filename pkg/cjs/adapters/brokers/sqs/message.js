"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.readMessage = readMessage;
const built_in_js_1 = require("../../../boundary/contract/built-in.js");
const index_js_1 = require("../../../index.js");
const transport_js_1 = require("../../../transport/transport.js");
/** The arguments for `consumer.process`. */
function readMessage(message, queueName, unwrapSns = false) {
    const inner = unwrapSns ? openSnsEnvelope(message.body) : undefined;
    const { body } = inner ?? message;
    const headers = Object.fromEntries(Object.entries({ ...message.attributes, ...inner?.attributes }).map(([name, value]) => [
        name,
        value?.StringValue ?? value?.stringValue ?? value?.Value,
    ]));
    const { SentTimestamp, MessageGroupId: groupId } = message.system ?? {};
    const delivery = {
        system: 'aws_sqs',
        destination: queueName,
        messageId: message.id,
        enqueuedAt: Number(SentTimestamp) || undefined,
        traceContext: headers,
        type: headers.type,
        native: message.native,
        ...(0, transport_js_1.carriedIn)(headers),
        redriveOptions: groupId === undefined ? undefined : { aws_sqs: { groupId } },
        deferIfPaused: true,
    };
    return [body, delivery];
}
/** Undefined for any other body, such as a redriven dead letter, which then goes on as it is. */
function openSnsEnvelope(body = '') {
    const read = (0, index_js_1.tryDecodeForConsume)(body, built_in_js_1.anyEnvelope);
    const { Type, TopicArn, Message, MessageAttributes } = Object(read.ok && read.value);
    const isEnvelope = Type === 'Notification' && TopicArn && typeof Message === 'string';
    return isEnvelope ? { body: Message, attributes: MessageAttributes } : undefined;
}
