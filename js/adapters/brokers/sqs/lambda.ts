import type { SQSClient } from '@aws-sdk/client-sqs';
import { optionalType } from '../../../options.js';
import { ConcurrencyGate } from '../../../transport/concurrency-gate.js';
import { Supervisor } from '../../../transport/supervisor.js';
import { withoutCarried } from '../../../transport/transport.js';
import { workerSettings } from '../../../transport/worker.js';
import { readMessage, type SystemAttributes } from './message.js';
import { SqsQueue, warnOfQueueSettings } from './queue.js';
import type { SqsWorkerOptions } from './worker.js';

/** The options of `sqsLambdaHandler`. */
export interface SqsLambdaOptions extends Omit<SqsWorkerOptions, 'visibilityMs'> {
  /**
   * Set this only if the event source mapping has `ReportBatchItemFailures`. The handler then
   * returns the ids of the messages to deliver again, and neither deletes messages nor throws. If
   * the mapping lacks that setting, Lambda deletes those messages too, and they are lost. Default
   * false.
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

/** Lambda's partial batch response, which lists the ids of the messages to deliver again. */
export interface SqsBatchResponse {
  batchItemFailures: { itemIdentifier: string }[];
}

type SqsRecord = SqsLambdaEvent['Records'][number];

/**
 * Lambda may gather a batch for five minutes before it invokes the function. That time counts
 * toward the 12 hours for which SQS lets a message stay invisible.
 */
const MAX_BATCHING_WINDOW_MS = 300_000;

/**
 * How long an invocation waits for a consumer that is not ready. Lambda freezes the process between
 * invocations, so the consumer cannot have noticed that a store which was down is back.
 */
const READY_WAIT_MS = 1000;

/**
 * Makes a Lambda handler for an SQS event source. By default, the handler deletes the messages that
 * are settled. If any message is to be tried again, it then throws, so that Lambda leaves that
 * message in the queue.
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
   * Resolves to the wait before the record's next delivery, or to undefined if the record is
   * settled. A handler that has timed out keeps its concurrency slot, so it may delay the next
   * record. It does not delay the end of the batch.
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
    // The events of SNS, S3 and Kinesis have records too, and would count as handled.
    if (!Array.isArray(event?.Records) || event.Records.some((it) => it?.body === undefined)) {
      throw new TypeError('This is not an SQS event: it has no `Records` with a `body`.');
    }
    const receivedAt = clock.now() - MAX_BATCHING_WINDOW_MS;
    checked ??= warnOfQueueSettings(queue, consumer.retry).catch(report);
    if (!consumer.isReady) await waitForConsumer();
    const delays = new Map<SqsRecord, number>();
    await Promise.all(
      groupsIn(event.Records, queue.isFifo).map(async (group) => {
        for (const record of group) {
          // No message may overtake an earlier one of its FIFO group, so the rest go back untried.
          if (delays.has(record)) break;
          const delayMs = await consume(record);
          if (delayMs === undefined) continue;
          for (const held of group.slice(group.indexOf(record))) delays.set(held, delayMs);
        }
      }),
    );
    // Set the backoffs only now. If a short one ran out during the batch, SQS could deliver its
    // message to another invocation while this one still runs.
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

/**
 * Splits records into groups that must each run in order. On a standard queue, every record is its
 * own group.
 */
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
