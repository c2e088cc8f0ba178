import type { RetryPolicy } from '../../transport/delivery.js';
import { warnOfSetting } from '../../transport/worker.js';
import type { SqsQueue } from './queue.js';

/** Warns where SQS would give a job up before `retry` does. Rejects if there is no such queue. */
export async function warnOfQueueSettings(queue: SqsQueue, retry: RetryPolicy): Promise<void> {
  const attributes = await queue.attributes();
  if (!attributes) {
    return warnOfSetting(
      `The redrive policy and retention of "${queue.name}" were not checked: ` +
        'this role lacks sqs:GetQueueAttributes.',
    );
  }
  // An attempt that kills its worker costs a second receive, which finds the lease still held.
  const needed = 2 * retry.maxAttempts + 1;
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
