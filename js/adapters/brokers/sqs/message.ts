import { anyEnvelope } from '../../../boundary/contract/built-in.js';
import { tryDecodeForConsume } from '../../../index.js';
import type { Delivery } from '../../../transport/delivery.js';
import { carriedIn, withoutCarried } from '../../../transport/transport.js';

/** The parts of a message that both the SDK and Lambda provide, under names of their own. */
interface SqsMessage {
  readonly id: string | undefined;
  readonly body: string | undefined;
  readonly system: SystemAttributes | undefined;
  readonly native: unknown;
  readonly attributes: Readonly<Record<string, AttributeValue | null>> | undefined;
}

export interface SystemAttributes {
  readonly SentTimestamp?: string | undefined;
  readonly MessageGroupId?: string | undefined;
}

/** A message attribute, whose value the SDK, Lambda and SNS each name differently. */
interface AttributeValue {
  readonly StringValue?: string | undefined;
  readonly stringValue?: string | undefined;
  readonly Value?: string | undefined;
}

/** The arguments for `consumer.process`. */
export function readMessage(
  message: SqsMessage,
  queueName: string,
  unwrapSns = false,
): [body: string | undefined, delivery: Delivery] {
  const inner = unwrapSns ? openSnsEnvelope(message.body) : undefined;
  const { body } = inner ?? message;
  const headers = Object.fromEntries(
    Object.entries({ ...message.attributes, ...inner?.attributes }).map(([name, value]) => [
      name,
      value?.StringValue ?? value?.stringValue ?? value?.Value,
    ]),
  );
  const { SentTimestamp, MessageGroupId: groupId } = message.system ?? {};
  const carried = carriedIn(headers);
  const delivery: Delivery = {
    system: 'aws_sqs',
    destination: queueName,
    messageId: message.id,
    enqueuedAt: Number(SentTimestamp) || undefined,
    traceContext: withoutCarried(headers),
    type: headers.type,
    native: message.native,
    ...carried,
    // SNS may deliver a message twice, and SQS then gives each copy an id of its own.
    publishId: carried.publishId ?? inner?.id,
    redriveOptions: groupId === undefined ? undefined : { aws_sqs: { groupId } },
    deferIfPaused: true,
  };
  return [body, delivery];
}

/**
 * Opens an SNS envelope. Returns undefined for any other body, such as a redriven dead letter,
 * which is then used as it is.
 */
function openSnsEnvelope(body = ''): Pick<SqsMessage, 'id' | 'body' | 'attributes'> | undefined {
  const read = tryDecodeForConsume(body, anyEnvelope);
  const {
    Type,
    TopicArn,
    MessageId: id,
    Message,
    MessageAttributes,
  } = Object(read.ok && read.value);
  const isEnvelope = Type === 'Notification' && TopicArn && typeof Message === 'string';
  return isEnvelope ? { id, body: Message, attributes: MessageAttributes } : undefined;
}
