import type { SQSClient } from '@aws-sdk/client-sqs';
import { type Worker, type WorkerOptions } from '../../../transport/worker.js';
export interface SqsWorkerOptions extends WorkerOptions {
    /** A standard queue or, if the URL ends in `.fifo`, a FIFO queue. */
    readonly queueUrl: string;
    /** Take the message out of its envelope, for an SNS subscription without raw delivery. */
    readonly unwrapSns?: boolean | undefined;
    /**
     * How long a message stays invisible after its worker has died, rounded up to whole seconds. A
     * live worker keeps extending it. Default: the consumer's `leaseMs`.
     */
    readonly visibilityMs?: number | undefined;
}
/** Feeds an SQS queue to a consumer, by long polling. Rejects if there is no such queue. */
export declare function sqsWorker(client: SQSClient, options: SqsWorkerOptions): Promise<Worker>;
