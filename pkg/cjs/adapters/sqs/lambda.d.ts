import type { SQSClient } from '@aws-sdk/client-sqs';
import { type SystemAttributes } from './message.js';
import type { SqsWorkerOptions } from './worker.js';
export type SqsLambdaOptions = Omit<SqsWorkerOptions, 'visibilityMs'>;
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
 * A Lambda handler for an SQS event source. The mapping must have `ReportBatchItemFailures`:
 * without it, Lambda deletes the messages that are reported for another try.
 */
export declare function sqsLambdaHandler(client: SQSClient, options: SqsLambdaOptions): (event: SqsLambdaEvent) => Promise<SqsBatchResponse>;
