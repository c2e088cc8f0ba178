import { type SQSClient } from '@aws-sdk/client-sqs';
import { type Transport } from '../producer/transport.js';
export interface SqsTransportOptions {
    /** A standard queue or, if the URL ends in `.fifo`, a FIFO queue. */
    readonly queueUrl: string;
}
export declare function sqsTransport(client: SQSClient, options: SqsTransportOptions): Transport;
