import type { SQSClient } from '@aws-sdk/client-sqs';
import { ConcurrencyGate } from '../../transport/concurrency-gate.js';
import { workerSettings } from '../../transport/worker.js';
import { readMessage } from './message.js';
import { SqsQueue, warnOfQueueSettings } from './queue.js';
import type { SqsWorkerOptions } from './worker.js';

export type SqsLambdaOptions = Omit<SqsWorkerOptions, 'visibilityMs'>;

/** The parts of Lambda's SQS event that are read. `SQSEvent` from `@types/aws-lambda` fits. */
export interface SqsLambdaEvent {
  readonly Records: readonly {
    readonly messageId: string;
    readonly receiptHandle: string;
    readonly body: string;
    readonly attributes?: { readonly SentTimestamp?: string | undefined } | undefined;
    readonly messageAttributes?:
      | Readonly<Record<string, { readonly stringValue?: string | undefined }>>
      | undefined;
  }[];
}

export interface SqsBatchResponse {
  batchItemFailures: { itemIdentifier: string }[];
}

type SqsRecord = SqsLambdaEvent['Records'][number];

/** Lambda may gather a batch for five minutes before the call, and they count toward the 12 hours. */
const MAX_BATCHING_WINDOW_MS = 300_000;

/**
 * A Lambda handler for an SQS event source. The mapping must have `ReportBatchItemFailures`:
 * without it, Lambda deletes the messages that are reported for another try.
 */
export function sqsLambdaHandler(
  client: SQSClient,
  options: SqsLambdaOptions,
): (event: SqsLambdaEvent) => Promise<SqsBatchResponse> {
  const { queueUrl, unwrapSns, ...shared } = options;
  const { consumer, concurrency, rateLimit, clock, report } = workerSettings(shared);
  const queue = new SqsQueue(client, queueUrl);
  const gate = new ConcurrencyGate({
    concurrency: queue.isFifo ? 1 : concurrency,
    rateLimit,
    clock,
  });
  let checked: Promise<void> | undefined;

  /** Resolves to the wait before the next delivery, or undefined if there is to be none. */
  async function consume(record: SqsRecord): Promise<number | undefined> {
    const { messageId: id, body, messageAttributes: attributes } = record;
    const parts = { id, body, attributes, sentTimestamp: record.attributes?.SentTimestamp };
    const outcome = await consumer.process(...readMessage(parts, queue.name, unwrapSns));
    return 'delayMs' in outcome ? outcome.delayMs : undefined;
  }

  return async (event) => {
    if (!Array.isArray(event?.Records)) {
      throw new TypeError('This is not an SQS event: it has no `Records`.');
    }
    const receivedAt = Date.now() - MAX_BATCHING_WINDOW_MS;
    checked ??= warnOfQueueSettings(queue, consumer.retry).catch(report);
    const delays = new Map<SqsRecord, number>();
    let haltMs: number | undefined;
    await Promise.all(
      event.Records.map((record) =>
        gate.run(async () => {
          const delayMs = haltMs ?? (await consume(record));
          if (delayMs === undefined) return;
          delays.set(record, delayMs);
          // On a FIFO queue nothing may overtake it, so the rest of the batch goes back untried.
          if (queue.isFifo) haltMs = delayMs;
        }),
      ),
    );
    // Only now: a short backoff that ran out during the batch would let a message run beside it.
    const backoffs = [...delays].map(([{ receiptHandle: handle }, delayMs]) =>
      queue.hide({ handle, receivedAt }, delayMs).catch(report),
    );
    await Promise.all([checked, ...backoffs]);
    const failed = event.Records.filter((record) => delays.has(record));
    return { batchItemFailures: failed.map(({ messageId }) => ({ itemIdentifier: messageId })) };
  };
}
