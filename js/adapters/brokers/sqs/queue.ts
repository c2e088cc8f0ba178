import {
  ChangeMessageVisibilityCommand,
  DeleteMessageCommand,
  GetQueueAttributesCommand,
  type GetQueueAttributesResult,
  type Message,
  ReceiveMessageCommand,
  SendMessageBatchCommand,
  type SendMessageBatchRequestEntry,
  type SendMessageBatchResult,
  type SQSClient,
} from '@aws-sdk/client-sqs';
import { abortAtDeadline } from '../../../deadline.js';
import { lacksCredentials, throwWithoutToken } from '../../../transport/aws-errors.js';
import type { RetryPolicy } from '../../../transport/delivery.js';
import type { Timing } from '../../../transport/watchdog.js';
import { deliveriesFor, warnOfSetting } from '../../../transport/worker.js';

/** A message can stay invisible for 12 hours from its receipt, and asking for more is an error. */
export const MAX_VISIBILITY_SECONDS = 43_200;
const LONG_POLL_SECONDS = 20;

type QueueAttributes = NonNullable<GetQueueAttributesResult['Attributes']>;

interface SqsCallOptions {
  readonly abortSignal: AbortSignal;
}

/** What it takes to settle one delivery. */
export interface SqsReceipt {
  readonly handle: string | undefined;
  /** Epoch milliseconds, no later than the moment at which SQS handed the message over. */
  readonly receivedAt: number;
}

/** The calls that are made about one queue, each with a deadline. */
export class SqsQueue {
  readonly name: string;
  readonly isFifo: boolean;
  readonly #client: SQSClient;
  readonly #url: string;
  readonly #timing: Timing;

  constructor(client: SQSClient, url: string, timing: Timing) {
    if (typeof client?.send !== 'function') {
      throw new TypeError('The first argument must be an SQSClient from @aws-sdk/client-sqs.');
    }
    const name = /^https?:\/\/.+\/([^/]+)\/?$/.exec(url)?.[1];
    if (!name) throw new TypeError("`queueUrl` must be the queue's URL, not its name or its ARN.");
    this.name = name;
    this.isFifo = name.endsWith('.fifo');
    this.#client = client;
    this.#url = url;
    this.#timing = timing;
  }

  /** Resolves to undefined if the role may use the queue but may not read its attributes. */
  async attributes(): Promise<QueueAttributes | undefined> {
    const command = new GetQueueAttributesCommand({ QueueUrl: this.#url, AttributeNames: ['All'] });
    try {
      return (await this.#withinTimeout((options) => this.#client.send(command, options)))
        .Attributes;
    } catch (error) {
      const failure = error as Error;
      if (failure.name.startsWith('AccessDenied') && !lacksCredentials(failure)) return undefined;
      throw error;
    }
  }

  async receive(count: number, visibilitySeconds: number, signal: AbortSignal): Promise<Message[]> {
    const command = new ReceiveMessageCommand({
      QueueUrl: this.#url,
      MaxNumberOfMessages: count,
      VisibilityTimeout: visibilitySeconds,
      WaitTimeSeconds: LONG_POLL_SECONDS,
      MessageSystemAttributeNames: ['All'],
      MessageAttributeNames: ['All'],
    });
    const poll = (options: SqsCallOptions) => this.#client.send(command, options);
    return (await this.#withinTimeout(poll, LONG_POLL_SECONDS * 1000, signal)).Messages ?? [];
  }

  send(Entries: SendMessageBatchRequestEntry[]): Promise<SendMessageBatchResult> {
    const command = new SendMessageBatchCommand({ QueueUrl: this.#url, Entries });
    return this.#withinTimeout((options) => this.#client.send(command, options));
  }

  /** Keeps a message invisible for `ms` from now, rounded up, or for as long as SQS still allows. */
  async hide({ handle, receivedAt }: SqsReceipt, ms: number): Promise<void> {
    const { brokerTimeoutMs, clock } = this.#timing;
    const left = MAX_VISIBILITY_SECONDS - (clock.now() - receivedAt + brokerTimeoutMs) / 1000;
    const command = new ChangeMessageVisibilityCommand({
      QueueUrl: this.#url,
      ReceiptHandle: handle,
      VisibilityTimeout: Math.max(0, Math.min(Math.ceil(ms / 1000), Math.floor(left))),
    });
    await this.#withinTimeout((options) => this.#client.send(command, options));
  }

  async delete({ handle }: SqsReceipt): Promise<void> {
    const command = new DeleteMessageCommand({ QueueUrl: this.#url, ReceiptHandle: handle });
    await this.#withinTimeout((options) => this.#client.send(command, options));
  }

  /** The SDK sets no timeout, so a silent connection would hold a call forever. */
  #withinTimeout<T>(
    call: (options: SqsCallOptions) => Promise<T>,
    waitMs = 0,
    stopping?: AbortSignal,
  ): Promise<T> {
    const { brokerTimeoutMs, clock } = this.#timing;
    const ms = waitMs + brokerTimeoutMs;
    const missed = () => new Error(`SQS has not answered for ${ms} ms.`);
    const send = (abortSignal: AbortSignal) => call({ abortSignal }).catch(throwWithoutToken);
    return abortAtDeadline(send, ms, missed, { clock, stopping });
  }
}

/**
 * Warns if SQS could give up on a job before the consumer's retry policy does. Rejects if there is
 * no such queue.
 */
export async function warnOfQueueSettings(queue: SqsQueue, retry: RetryPolicy): Promise<void> {
  const attributes = await queue.attributes();
  if (!attributes) {
    return warnOfSetting(
      `The redrive policy and retention of "${queue.name}" were not checked: ` +
        'this role lacks sqs:GetQueueAttributes.',
    );
  }
  const needed = deliveriesFor(retry.maxAttempts);
  const { maxReceiveCount = 10 } = JSON.parse(attributes.RedrivePolicy || '{}');
  if (attributes.RedrivePolicy && Number(maxReceiveCount) < needed) {
    warnOfSetting(
      `"${queue.name}" has a maxReceiveCount of ${maxReceiveCount}, and SQS counts deferrals too, so ` +
        `it can remove a job before its ${retry.maxAttempts} attempts are spent. Set at least ${needed}.`,
    );
  }
  const retentionMs = Number(attributes.MessageRetentionPeriod) * 1000;
  if (retentionMs <= retry.maxAgeMs) {
    warnOfSetting(
      `"${queue.name}" deletes messages after ${retentionMs} ms, and a job may be retried for ` +
        `${retry.maxAgeMs} ms. Raise its MessageRetentionPeriod, or lower retry.maxAgeMs.`,
    );
  }
}
