import { anyEnvelope } from '../../../boundary/contract/built-in.js';
import { tryDecodeForConsume } from '../../../index.js';
import { carriedIn } from '../../../transport/transport.js';
/** The arguments for `consumer.process`. */
export function readMessage(message, queueName, unwrapSns = false) {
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
        ...carriedIn(headers),
        redriveOptions: groupId === undefined ? undefined : { aws_sqs: { groupId } },
        deferIfPaused: true,
    };
    return [body, delivery];
}
/** Undefined for any other body, such as a redriven dead letter, which then goes on as it is. */
function openSnsEnvelope(body = '') {
    const read = tryDecodeForConsume(body, anyEnvelope);
    const { Type, TopicArn, Message, MessageAttributes } = Object(read.ok && read.value);
    const isEnvelope = Type === 'Notification' && TopicArn && typeof Message === 'string';
    return isEnvelope ? { body: Message, attributes: MessageAttributes } : undefined;
}
