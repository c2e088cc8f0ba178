import type { SQSClient } from '@aws-sdk/client-sqs';
import { type SystemAttributes } from './message.js';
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
        readonly messageAttributes?: Readonly<Record<string, {
            readonly stringValue?: string | undefined;
        }>> | undefined;
    }[];
}
export interface SqsBatchResponse {
    batchItemFailures: {
        itemIdentifier: string;
    }[];
}
/**
 * A Lambda handler for an SQS event source. It deletes the messages that are settled, and throws if
 * any is not, so that Lambda leaves those in the queue.
 */
export declare function sqsLambdaHandler(client: SQSClient, options: SqsLambdaOptions): (event: SqsLambdaEvent) => Promise<SqsBatchResponse>;
