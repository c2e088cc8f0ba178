"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.readMessage = readMessage;
/** The arguments for `consumer.process`. */
function readMessage(message, queueName, unwrapSns = false) {
    const { body, attributes } = (unwrapSns && openSnsEnvelope(message.body)) || message;
    const headers = Object.entries(attributes ?? {}).map(([name, value]) => [
        name,
        value?.StringValue ?? value?.stringValue ?? value?.Value,
    ]);
    const delivery = {
        system: 'aws_sqs',
        destination: queueName,
        messageId: message.id,
        enqueuedAt: Number(message.sentTimestamp) || undefined,
        traceContext: Object.fromEntries(headers),
    };
    return [body, delivery];
}
/** Undefined for any other body, such as a redriven dead letter, which then goes on as it is. */
function openSnsEnvelope(body = '') {
    try {
        const { Type, TopicArn, Message, MessageAttributes } = JSON.parse(body);
        const isEnvelope = Type === 'Notification' && TopicArn && typeof Message === 'string';
        return isEnvelope ? { body: Message, attributes: MessageAttributes } : undefined;
    }
    catch {
        return undefined;
    }
}
