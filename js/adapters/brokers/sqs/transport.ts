import type {
  MessageAttributeValue,
  SendMessageBatchRequestEntry,
  SQSClient,
} from '@aws-sdk/client-sqs';
import { refuseUnknown } from '../../../options.js';
import { type AwsError, codeOfRefusal, unconfiguredClient } from '../../../transport/aws-errors.js';
import { asManyAsFit } from '../../../transport/limits.js';
import { sendAllThatPass } from '../../../transport/parts.js';
import { bodySizeOf, bodyTextOf } from '../../../transport/text-body.js';
import {
  headersOf,
  type OutgoingMessage,
  onlyReceipt,
  orderingKeyOf,
  type Receipt,
  serverOf,
  type Transport,
  TransportError,
} from '../../../transport/transport.js';
import { type BrokerTimeoutOptions, splitTiming } from '../../../transport/watchdog.js';
import type { KeptAttribute, SqsRedriveOptions } from './message.js';
import { SqsQueue } from './queue.js';

/** The options of `sqsTransport`. */
export interface SqsTransportOptions extends BrokerTimeoutOptions {
  /**
   * The queue's URL. A URL that ends in `.fifo` is a FIFO queue, on which messages cannot be
   * delayed.
   */
  readonly queueUrl: string;
}

type SendOptions = Omit<SendMessageBatchRequestEntry, 'Id' | 'MessageBody'>;
type SqsOutgoing = OutgoingMessage<SendOptions>;
type Attribute = [name: string, value: MessageAttributeValue];

/** SQS's size limit for one message, and also for one batch. */
const MAX_BYTES = 1_048_576;
const MAX_DELAY_MS = 900_000;
const MAX_ATTRIBUTES = 10;

/**
 * Makes a transport that sends to an SQS queue. On a standard queue, a message can be delayed by up
 * to 15 minutes.
 */
export function sqsTransport(
  client: SQSClient,
  options: SqsTransportOptions,
): Transport<SendOptions> {
  const [timing, { queueUrl, ...rest }] = splitTiming(options);
  refuseUnknown(rest, 'sqsTransport');
  const queue = new SqsQueue(client, queueUrl, timing);

  let maxBytes = MAX_BYTES;

  async function sendBatch(messages: readonly SqsOutgoing[]) {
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
    return Entries.map(({ Id }): Receipt | TransportError => {
      const sent = Successful?.find((entry) => entry.Id === Id);
      if (sent) return { messageId: sent.MessageId };
      const failed = Failed?.find((entry) => entry.Id === Id);
      return refusal(queue, failed?.Code ?? 'no result', { isSendersFault: failed?.SenderFault });
    });
  }

  return {
    system: 'aws_sqs',
    groupOf: (message) =>
      queue.isFifo ? (message.native?.MessageGroupId ?? message.groupId) : orderingKeyOf(message),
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
function fitted(message: SqsOutgoing, maxBytes: number): SqsOutgoing {
  if (!(message.publishId || message.redriveOptions) || sizeOf(message) <= maxBytes) return message;
  const origin: SqsRedriveOptions = message.redriveOptions?.aws_sqs ?? {};
  const keeping = (attributes: readonly KeptAttribute[]) => ({
    ...message,
    redriveOptions: { aws_sqs: { ...origin, attributes } },
  });
  const room = maxBytes - sizeOf(keeping([]));
  if (room < 0) return { ...keeping([]), publishId: undefined };
  return keeping(asManyAsFit(resendable(message), room, (it) => bytesIn(revived(it))));
}

function sizeOf(message: SqsOutgoing): number {
  return attributesOf(message).reduce((bytes, it) => bytes + bytesIn(it), bodySizeOf(message));
}

function bytesIn([name, { DataType, StringValue = '', BinaryValue }]: Attribute): number {
  return Buffer.byteLength(name + DataType + StringValue) + (BinaryValue?.length ?? 0);
}

/**
 * SQS refuses a whole message that has an empty attribute, or more than ten attributes. To stay
 * within ten, a redriven message's own attributes and trace headers are dropped first, and then the
 * publish id.
 */
function attributesOf(message: SqsOutgoing): Attribute[] {
  const text = (StringValue: string) => ({ DataType: 'String', StringValue });
  const { type, jobKey, publishedAt, native, offloadedBytes } = message;
  // AWS's extended clients follow a pointer only if its message has this attribute.
  const ExtendedPayloadSize = { DataType: 'Number', StringValue: String(offloadedBytes) };
  const own = {
    ...(type && { type: text(type) }),
    ...(offloadedBytes && { ExtendedPayloadSize }),
    ...native?.MessageAttributes,
  };
  const room = Math.max(
    MAX_ATTRIBUTES - Object.keys(own).length,
    [jobKey, publishedAt].filter(Boolean).length,
  );
  const headers = Object.entries(headersOf(message))
    .filter(([name, value]) => value !== '' && !Object.hasOwn(own, name))
    .map(([name, value]): Attribute => [name, text(value)]);
  return [
    ...Object.entries(own),
    ...headers.concat(resendable(message).map(revived)).slice(0, room),
  ];
}

/** SNS may add attributes with AWS's own prefixes, which SQS refuses from a sender. */
function resendable({ redriveOptions }: SqsOutgoing): KeptAttribute[] {
  const { attributes = [] }: SqsRedriveOptions = redriveOptions?.aws_sqs ?? {};
  return attributes.filter(([name]) => !/^(aws|amazon)\./i.test(name));
}

function revived([name, DataType, value]: KeptAttribute): Attribute {
  return DataType.startsWith('Binary')
    ? [name, { DataType, BinaryValue: Buffer.from(value, 'base64') }]
    : [name, { DataType, StringValue: value }];
}

function entryFor(message: SqsOutgoing, isFifo: boolean) {
  const { deduplicationId, delayMs, hasDefaultGroup, redriveOptions, native } = message;
  const origin: SqsRedriveOptions = redriveOptions?.aws_sqs ?? {};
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
function throwExplained(error: AwsError, queue: SqsQueue): never {
  const status = error.$metadata?.httpStatusCode;
  throw (
    unconfiguredClient(error, 'SQS') ??
    (status === undefined ? error : refusal(queue, error.name, { status }))
  );
}

/** Only the code is passed on, because SQS's own text can quote from the body. */
function refusal(
  queue: SqsQueue,
  name: string,
  { status, isSendersFault }: { status?: number; isSendersFault?: boolean | undefined },
): TransportError {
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
function isMessageAtFault(code: string, status: number | undefined): boolean | undefined {
  if (status === undefined && code.startsWith('InvalidMessageContents')) return true;
  return /Parameter|Attribute|Message|Batch/.test(code) ? undefined : false;
}
