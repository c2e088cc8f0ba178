import type { SQSClient } from '@aws-sdk/client-sqs';
import { optionalType } from '../../../options.js';
import { ConcurrencyGate } from '../../../transport/concurrency-gate.js';
import { Supervisor } from '../../../transport/supervisor.js';
import { withoutCarried } from '../../../transport/transport.js';
import { workerSettings } from '../../../transport/worker.js';
import { readMessage, type SystemAttributes } from './message.js';
import { SqsQueue, warnOfQueueSettings } from './queue.js';
import type { SqsWorkerOptions } from './worker.js';

export interface SqsLambdaOptions extends Omit<SqsWorkerOptions, 'visibilityMs'> {
  /**
   * Says that the event source mapping has `ReportBatchItemFailures`. The handler then names the
   * messages that are to come again, and neither deletes nor throws. If the mapping lacks that
   * setting, Lambda deletes those messages too. Default false.
   */
  readonly reportsBatchItemFailures?: boolean | undefined;
}

/** The parts of Lambda's SQS event that are read. `SQSEvent` from `@types/aws-lambda` fits. */
export interface SqsLambdaEvent {
  readonly Records: readonly {
    readonly messageId: string;
    readonly receiptHandle: string;
    readonly body: string;
    readonly attributes?: SystemAttributes | undefined;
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

/** Lambda freezes the process between calls, and with it a consumer's check of a store that was down. */
const READY_WAIT_MS = 1000;

/**
 * A Lambda handler for an SQS event source. It deletes the messages that are settled, and throws if
 * any is not, so that Lambda leaves those in the queue.
 */
export function sqsLambdaHandler(
  client: SQSClient,
  options: SqsLambdaOptions,
): (event: SqsLambdaEvent) => Promise<SqsBatchResponse> {
  const { queueUrl, unwrapSns, reportsBatchItemFailures, ...shared } = options;
  const settings = workerSettings(shared);
  const { consumer, clock, report } = settings;
  optionalType(unwrapSns, 'boolean', 'unwrapSns');
  optionalType(reportsBatchItemFailures, 'boolean', 'reportsBatchItemFailures');
  const queue = new SqsQueue(client, queueUrl, settings);
  const gate = new ConcurrencyGate(settings);
  const supervisor = new Supervisor(settings);
  let checked: Promise<void> | undefined;

  /**
   * Resolves to the wait before the next delivery, or undefined if there is to be none. A handler
   * that has timed out keeps the next record waiting, but not the batch's end.
   */
  function consume(record: SqsRecord): Promise<number | undefined> {
    const { messageId: id, body, messageAttributes: attributes } = record;
    const native = { ...record, messageAttributes: withoutCarried(attributes) };
    const parts = { id, body, attributes, system: record.attributes, native };
    return new Promise((resolve, reject) => {
      const handle = () =>
        supervisor.handle(...readMessage(parts, queue.name, unwrapSns), (outcome) =>
          resolve('delayMs' in outcome ? outcome.delayMs : undefined),
        );
      gate.run(handle).catch(reject);
    });
  }

  async function waitForConsumer(): Promise<void> {
    const waiting = new AbortController();
    const cancel = clock.setTimer(READY_WAIT_MS, () => waiting.abort());
    await consumer.ready({ signal: waiting.signal }).then(cancel, cancel);
  }

  return async (event) => {
    if (!Array.isArray(event?.Records)) {
      throw new TypeError('This is not an SQS event: it has no `Records`.');
    }
    const receivedAt = clock.now() - MAX_BATCHING_WINDOW_MS;
    checked ??= warnOfQueueSettings(queue, consumer.retry).catch(report);
    if (!consumer.isReady) await waitForConsumer();
    const delays = new Map<SqsRecord, number>();
    await Promise.all(
      groupsIn(event.Records, queue.isFifo).map(async (group) => {
        for (const record of group) {
          // Nothing may overtake a message of its group, so the rest go back untried.
          if (delays.has(record)) break;
          const delayMs = await consume(record);
          if (delayMs === undefined) continue;
          for (const held of group.slice(group.indexOf(record))) delays.set(held, delayMs);
        }
      }),
    );
    // Only now: a short backoff that ran out during the batch would let a message run beside it.
    const backoffs = [...delays].map(([{ receiptHandle: handle }, delayMs]) =>
      queue.hide({ handle, receivedAt }, delayMs).catch(report),
    );
    const settled = reportsBatchItemFailures
      ? []
      : event.Records.filter((record) => !delays.has(record));
    const deletions = settled.map(({ receiptHandle: handle }) =>
      queue.delete({ handle, receivedAt }).catch(report),
    );
    await Promise.all([checked, ...backoffs, ...deletions]);
    if (delays.size > 0 && !reportsBatchItemFailures) {
      throw new Error(
        `${delays.size} of ${event.Records.length} messages stay in the queue, to be tried again.`,
      );
    }
    const failed = event.Records.filter((record) => delays.has(record));
    return { batchItemFailures: failed.map(({ messageId }) => ({ itemIdentifier: messageId })) };
  };
}

/** The records that must run in order. On a standard queue each stands alone. */
function groupsIn(records: readonly SqsRecord[], isFifo: boolean): SqsRecord[][] {
  const groups = new Map<unknown, SqsRecord[]>();
  for (const record of records) {
    const key = isFifo ? record.attributes?.MessageGroupId : record;
    const group = groups.get(key) ?? [];
    group.push(record);
    groups.set(key, group);
  }
  return [...groups.values()];
}
