import { SQSClient, SendMessageBatchRequestEntry } from '@aws-sdk/client-sqs';
import { WorkerOptions, Worker, BrokerTimeoutOptions } from '../shared/worker.js';
export { RateLimit, StopOptions } from '../shared/worker.js';
import { Transport } from './producer.js';
import '../shared/delivery.js';
import '../shared/contract-types.js';
import '../shared/checks.js';
import '../shared/errors.js';

interface SystemAttributes {
    readonly SentTimestamp?: string | undefined;
    readonly MessageGroupId?: string | undefined;
}

/** The options of `sqsWorker`. */
interface SqsWorkerOptions extends WorkerOptions {
    /**
     * The queue's URL. A URL that ends in `.fifo` is a FIFO queue, whose groups are handled in order.
     */
    readonly queueUrl: string;
    /**
     * Takes each message out of its SNS envelope. Set it for an SNS subscription without raw message
     * delivery. Default false.
     */
    readonly unwrapSns?: boolean | undefined;
    /**
     * How long a message stays invisible after its worker has died, rounded up to whole seconds. A
     * live worker keeps extending it. Default: the consumer's `leaseMs`.
     */
    readonly visibilityMs?: number | undefined;
}
/** Feeds an SQS queue to a consumer, by long polling. Rejects if there is no such queue. */
declare function sqsWorker(client: SQSClient, options: SqsWorkerOptions): Promise<Worker>;

/** The options of `sqsLambdaHandler`. */
interface SqsLambdaOptions extends Omit<SqsWorkerOptions, 'visibilityMs'> {
    /**
     * Set this only if the event source mapping has `ReportBatchItemFailures`. The handler then
     * returns the ids of the messages to deliver again, and neither deletes messages nor throws. If
     * the mapping lacks that setting, Lambda deletes those messages too, and they are lost. Default
     * false.
     */
    readonly reportsBatchItemFailures?: boolean | undefined;
}
/** The parts of Lambda's SQS event that are read. `SQSEvent` from `@types/aws-lambda` fits. */
interface SqsLambdaEvent {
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
/** Lambda's partial batch response, which lists the ids of the messages to deliver again. */
interface SqsBatchResponse {
    batchItemFailures: {
        itemIdentifier: string;
    }[];
}
/**
 * Makes a Lambda handler for an SQS event source. By default, the handler deletes the messages that
 * are settled. If any message is to be tried again, it then throws, so that Lambda leaves that
 * message in the queue.
 */
declare function sqsLambdaHandler(client: SQSClient, options: SqsLambdaOptions): (event: SqsLambdaEvent) => Promise<SqsBatchResponse>;

/** The options of `sqsTransport`. */
interface SqsTransportOptions extends BrokerTimeoutOptions {
    /**
     * The queue's URL. A URL that ends in `.fifo` is a FIFO queue, on which messages cannot be
     * delayed.
     */
    readonly queueUrl: string;
}
type SendOptions = Omit<SendMessageBatchRequestEntry, 'Id' | 'MessageBody'>;
/**
 * Makes a transport that sends to an SQS queue. On a standard queue, a message can be delayed by up
 * to 15 minutes.
 */
declare function sqsTransport(client: SQSClient, options: SqsTransportOptions): Transport<SendOptions>;

export { Worker, sqsLambdaHandler, sqsTransport, sqsWorker };
export type { SqsBatchResponse, SqsLambdaEvent, SqsLambdaOptions, SqsTransportOptions, SqsWorkerOptions };
