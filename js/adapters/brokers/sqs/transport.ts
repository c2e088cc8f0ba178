import { isUtf8 } from 'node:buffer';
import type {
  MessageAttributeValue,
  SendMessageBatchRequestEntry,
  SQSClient,
  SQSServiceException,
} from '@aws-sdk/client-sqs';
import { refuseUnknown } from '../../../options.js';
import {
  headersOf,
  type OutgoingMessage,
  type Receipt,
  serverOf,
  type Transport,
  TransportError,
} from '../../../transport/transport.js';
import { type BrokerTimeoutOptions, splitTiming } from '../../../transport/watchdog.js';
import { SqsQueue } from './queue.js';

export interface SqsTransportOptions extends BrokerTimeoutOptions {
  /** A standard queue or, if the URL ends in `.fifo`, a FIFO queue. */
  readonly queueUrl: string;
}

type SendOptions = Omit<SendMessageBatchRequestEntry, 'Id' | 'MessageBody'>;
type SqsOutgoing = OutgoingMessage<SendOptions>;

/** Of one message, and also of one batch. */
const MAX_BYTES = 1_048_576;
const MAX_DELAY_MS = 900_000;
const MAX_ATTRIBUTES = 10;

export function sqsTransport(
  client: SQSClient,
  options: SqsTransportOptions,
): Transport<SendOptions> {
  const [timing, { queueUrl, ...rest }] = splitTiming(options);
  refuseUnknown(rest, 'sqsTransport');
  const queue = new SqsQueue(client, queueUrl, timing);

  let maxBytes = MAX_BYTES;

  /** A message that only just fits goes without its publish's id, and SQS's own id serves instead. */
  const fitted = (message: SqsOutgoing): SqsOutgoing =>
    message.publishId && sizeOf(message) > maxBytes
      ? { ...message, publishId: undefined }
      : message;

  async function sendBatch(messages: readonly SqsOutgoing[]) {
    // A redriven body may be anything, and turning it into text would quietly repair it.
    if (!messages.every(({ body }) => isUtf8(body))) {
      throw new TransportError('BROKER_REJECTED', 'SQS holds only text, and a body is not UTF-8.', {
        blamesMessage: messages.length === 1 || undefined,
      });
    }
    const Entries = messages.map((message, index) => ({
      ...entryFor(fitted(message), queue.isFifo),
      Id: String(index),
    }));
    const { Successful, Failed } = await queue.send(Entries).catch(throwExplained);
    return Entries.map(({ Id }): Receipt | TransportError => {
      const sent = Successful?.find((entry) => entry.Id === Id);
      if (sent) return { messageId: sent.MessageId };
      const failed = Failed?.find((entry) => entry.Id === Id);
      return refusal(failed?.Code ?? 'no result', failed?.SenderFault === true);
    });
  }

  return {
    system: 'aws_sqs',
    destination: queue.name,
    server: URL.canParse(queueUrl) ? serverOf(new URL(queueUrl)) : undefined,
    async limits() {
      const attributes = await queue.attributes().catch(throwExplained);
      maxBytes = Number(attributes?.MaximumMessageSize ?? MAX_BYTES);
      return {
        maxBytes,
        maxDelayMs: queue.isFifo ? 0 : MAX_DELAY_MS,
        maxBatchCount: 10,
        maxBatchBytes: MAX_BYTES,
      };
    },
    sizeOf: (message) => sizeOf(fitted(message)),
    async send(message) {
      const [result] = await sendBatch([message]);
      if (result instanceof TransportError) throw result;
      return result;
    },
    sendBatch,
  };
}

function sizeOf(message: SqsOutgoing): number {
  return attributesOf(message).reduce(
    (bytes, [name, { DataType, StringValue = '', BinaryValue }]) =>
      bytes + Buffer.byteLength(name + DataType + StringValue) + (BinaryValue?.length ?? 0),
    message.body.length,
  );
}

/** SQS refuses a whole message for an empty attribute or an eleventh. Trace headers give way, and then the publish's id. */
function attributesOf(message: SqsOutgoing): [string, MessageAttributeValue][] {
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
    .slice(0, room)
    .map(([name, value]): [string, MessageAttributeValue] => [name, text(value)]);
  return [...Object.entries(own), ...headers];
}

function entryFor(message: SqsOutgoing, isFifo: boolean) {
  const { body, deduplicationId, delayMs, hasDefaultGroup, redriveOptions, native } = message;
  const origin: { groupId?: string } = redriveOptions?.aws_sqs ?? {};
  const groupId = origin.groupId ?? message.groupId;
  return {
    ...(isFifo
      ? { MessageGroupId: groupId ?? deduplicationId, MessageDeduplicationId: deduplicationId }
      : {
          // A group makes a standard queue fair between tenants, which is not for a default to choose.
          MessageGroupId: hasDefaultGroup ? undefined : groupId,
          // Left out, rather than 0, so that the queue's own delay applies.
          DelaySeconds: delayMs ? Math.ceil(delayMs / 1000) : undefined,
        }),
    ...native,
    MessageBody: body.toString(),
    MessageAttributes: Object.fromEntries(attributesOf(message)),
  };
}

/** Any other error with no HTTP status is a lost connection, which the producer retries as it is. */
function throwExplained(error: SQSServiceException): never {
  const status = error.$metadata?.httpStatusCode;
  if (status !== undefined) throw refusal(error.name, status >= 400 && status < 500, status);
  const lacksCredentials =
    error.name === 'CredentialsProviderError' ||
    /^(Resolved credential|Credential is)/.test(error.message);
  if (!lacksCredentials && error.message !== 'Region is missing') throw error;
  const problem = `The SQS client has no ${lacksCredentials ? 'AWS credentials' : 'region'}.`;
  throw new TransportError('BROKER_REJECTED', problem, { cause: error, blamesMessage: false });
}

/** Only the code is passed on, because SQS's own text can quote from the body. */
function refusal(code: string, isOurFault: boolean, status?: number): TransportError {
  const problem = `SQS did not take the message: ${code}.`;
  // SQS throttles with a 400 or a 403.
  if (status === 429 || /Throttl/.test(code)) {
    return new TransportError('BROKER_RATE_LIMITED', problem, { status });
  }
  // A request that was slow to arrive gets a 400 too.
  const wasSlow = status === 408 || code.startsWith('RequestTimeout');
  const kind = isOurFault && !wasSlow ? 'BROKER_REJECTED' : 'BROKER_UNAVAILABLE';
  return new TransportError(kind, problem, { status, blamesMessage: blames(code, status) });
}

/** A parameter may be wrong in every message, as a group's id is for some queues. */
function blames(code: string, status: number | undefined): boolean | undefined {
  if (status === undefined && code.startsWith('InvalidMessageContents')) return true;
  return /Parameter|Attribute|Message|Batch/.test(code) ? undefined : false;
}
