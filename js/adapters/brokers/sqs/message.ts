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

/** A message attribute, whose type and value the SDK, Lambda and SNS each name differently. */
interface AttributeValue {
  readonly DataType?: string | undefined;
  readonly dataType?: string | undefined;
  readonly Type?: string | undefined;
  readonly StringValue?: string | undefined;
  readonly stringValue?: string | undefined;
  readonly Value?: string | undefined;
  readonly BinaryValue?: Uint8Array | undefined;
  readonly binaryValue?: string | undefined;
}

/** The value of a binary attribute is in base64. */
export type KeptAttribute = readonly [name: string, type: string, value: string];

/** What a redrive keeps of an SQS message. */
export interface SqsRedriveOptions {
  readonly groupId?: string | undefined;
  readonly attributes?: readonly KeptAttribute[];
}

/** The transport writes these itself, where the redriven message needs them. */
const OWN_ATTRIBUTES = ['type', 'ExtendedPayloadSize', 'SQSLargePayloadSize'];

/** The arguments for `consumer.process`. */
export function readMessage(
  message: SqsMessage,
  queueName: string,
  unwrapSns = false,
): [body: string | undefined, delivery: Delivery] {
  const inner = unwrapSns ? openSnsEnvelope(message.body) : undefined;
  const { body } = inner ?? message;
  const attributes = { ...message.attributes, ...inner?.attributes };
  const headers = Object.fromEntries(
    Object.entries(attributes).map(([name, value]) => [name, textOf(value)]),
  );
  const { SentTimestamp, MessageGroupId: groupId } = message.system ?? {};
  const carried = carriedIn(headers);
  const delivery: Delivery = {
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

const textOf = (value: AttributeValue | null) =>
  value?.StringValue ?? value?.stringValue ?? value?.Value;

function redriveOptionsOf(groupId: string | undefined, all: SqsMessage['attributes']) {
  const attributes = Object.entries(withoutCarried(all)).flatMap(([name, attribute]) => {
    const { DataType, dataType, Type, BinaryValue, binaryValue } = attribute ?? {};
    const value = BinaryValue
      ? Buffer.from(BinaryValue).toString('base64')
      : (textOf(attribute) ?? binaryValue);
    const type = DataType ?? dataType ?? Type ?? 'String';
    return value && !OWN_ATTRIBUTES.includes(name) ? [[name, type, value] as const] : [];
  });
  const kept: SqsRedriveOptions = {
    ...(groupId !== undefined && { groupId }),
    ...(attributes.length > 0 && { attributes }),
  };
  return Object.keys(kept).length > 0 ? { aws_sqs: kept } : undefined;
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
