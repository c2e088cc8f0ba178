import type { SendMessageBatchRequestEntry, SQSClient } from '@aws-sdk/client-sqs';
import { type Transport } from '../../../transport/transport.js';
import { type BrokerTimeoutOptions } from '../../../transport/watchdog.js';
export interface SqsTransportOptions extends BrokerTimeoutOptions {
    /** A standard queue or, if the URL ends in `.fifo`, a FIFO queue. */
    readonly queueUrl: string;
}
type SendOptions = Omit<SendMessageBatchRequestEntry, 'Id' | 'MessageBody'>;
export declare function sqsTransport(client: SQSClient, options: SqsTransportOptions): Transport<SendOptions>;
export {};
