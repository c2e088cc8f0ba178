import type { RetryPolicy } from '../consumer/consumer-api.js';
import type { SqsQueue } from './queue.js';
/** Warns where SQS would give a job up before `retry` does. Rejects if there is no such queue. */
export declare function warnOfQueueSettings(queue: SqsQueue, retry: RetryPolicy): Promise<void>;
