import type { Delivery } from '../../transport/delivery.js';

/** The parts of a message that the SDK and Lambda both give, each in its own spelling. */
interface SqsMessage {
  readonly id: string | undefined;
  readonly body: string | undefined;
  readonly sentTimestamp: string | undefined;
  readonly attributes: Readonly<Record<string, AttributeValue | null>> | undefined;
}

/** As the SDK, Lambda and SNS spell it. */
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
function openSnsEnvelope(body = ''): Pick<SqsMessage, 'body' | 'attributes'> | undefined {
  try {
    const { Type, TopicArn, Message, MessageAttributes } = JSON.parse(body);
    const isEnvelope = Type === 'Notification' && TopicArn && typeof Message === 'string';
    return isEnvelope ? { body: Message, attributes: MessageAttributes } : undefined;
  } catch {
    return undefined;
  }
}
