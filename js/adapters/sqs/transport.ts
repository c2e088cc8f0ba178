import { isUtf8 } from 'node:buffer';
import {
  SendMessageBatchCommand,
  type SQSClient,
  type SQSServiceException,
} from '@aws-sdk/client-sqs';
import { refuseUnknown } from '../../options.js';
import {
  type OutgoingMessage,
  type Receipt,
  type Transport,
  TransportError,
} from '../../transport/transport.js';
import { inTime, SqsQueue } from './queue.js';

export interface SqsTransportOptions {
  /** A standard queue or, if the URL ends in `.fifo`, a FIFO queue. */
  readonly queueUrl: string;
}

/** Of one message, and also of one batch. */
const MAX_BYTES = 1_048_576;
const MAX_DELAY_MS = 900_000;
const MAX_ATTRIBUTES = 10;
const ATTRIBUTE_TYPE = 'String';

export function sqsTransport(client: SQSClient, options: SqsTransportOptions): Transport {
  const { queueUrl, ...rest } = options;
  refuseUnknown(rest, 'sqsTransport');
  const queue = new SqsQueue(client, queueUrl);

  async function sendBatch(messages: readonly OutgoingMessage[]) {
    // A redriven body may be anything, and turning it into text would quietly repair it.
    if (!messages.every(({ body }) => isUtf8(body))) {
      throw new TransportError('BROKER_REJECTED', 'SQS holds only text, and a body is not UTF-8.');
    }
    const Entries = messages.map((message, index) => ({
      Id: String(index),
      ...entryFor(message, queue.isFifo),
    }));
    const command = new SendMessageBatchCommand({ QueueUrl: queueUrl, Entries });
    const { Successful, Failed } = await client.send(command, inTime()).catch(throwExplained);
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
    async limits() {
      const attributes = await queue.attributes().catch(throwExplained);
      return {
        maxBytes: Number(attributes?.MaximumMessageSize ?? MAX_BYTES),
        maxDelayMs: queue.isFifo ? 0 : MAX_DELAY_MS,
        maxBatchCount: 10,
        maxBatchBytes: MAX_BYTES,
      };
    },
    sizeOf: (message) =>
      attributesOf(message).reduce(
        (bytes, [name, value]) => bytes + Buffer.byteLength(name + ATTRIBUTE_TYPE + value),
        message.body.length,
      ),
    async send(message) {
      const [result] = await sendBatch([message]);
      if (result instanceof TransportError) throw result;
      return result;
    },
    sendBatch,
  };
}

/** SQS refuses a whole message for an empty attribute or an eleventh. */
function attributesOf({ traceContext = {} }: OutgoingMessage): [string, string][] {
  return Object.entries(traceContext)
    .filter(([, value]) => value !== '')
    .slice(0, MAX_ATTRIBUTES);
}

function entryFor(message: OutgoingMessage, isFifo: boolean) {
  const { body, deduplicationId, groupId = deduplicationId, delayMs } = message;
  const attributes = attributesOf(message).map(
    ([name, StringValue]) => [name, { DataType: ATTRIBUTE_TYPE, StringValue }] as const,
  );
  return {
    MessageBody: body.toString(),
    MessageAttributes: Object.fromEntries(attributes),
    ...(isFifo
      ? { MessageGroupId: groupId, MessageDeduplicationId: deduplicationId }
      : // Left out, rather than 0, so that the queue's own delay applies.
        { DelaySeconds: delayMs ? Math.ceil(delayMs / 1000) : undefined }),
  };
}

/** An error with no HTTP status is a lost connection, which the producer retries as it is. */
function throwExplained(error: SQSServiceException): never {
  const status = error.$metadata?.httpStatusCode;
  if (status === undefined) throw error;
  throw refusal(error.name, status >= 400 && status < 500, status);
}

/** Only the code is passed on, because SQS's own text can quote from the body. */
function refusal(code: string, isOurFault: boolean, status?: number): TransportError {
  const problem = `SQS did not take the message: ${code}.`;
  // SQS throttles with a 400 or a 403.
  if (status === 429 || /Throttl/.test(code)) {
    return new TransportError('BROKER_RATE_LIMITED', problem, { status });
  }
  const kind = isOurFault ? 'BROKER_REJECTED' : 'BROKER_UNAVAILABLE';
  return new TransportError(kind, problem, { status });
}
