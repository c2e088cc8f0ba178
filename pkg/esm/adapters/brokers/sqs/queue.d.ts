import { type GetQueueAttributesResult, type Message, type SendMessageBatchRequestEntry, type SendMessageBatchResult, type SQSClient } from '@aws-sdk/client-sqs';
import type { RetryPolicy } from '../../../transport/delivery.js';
import type { Timing } from '../../../transport/watchdog.js';
/** A message can stay invisible for 12 hours from its receipt, and asking for more is an error. */
export declare const MAX_VISIBILITY_SECONDS = 43200;
type QueueAttributes = NonNullable<GetQueueAttributesResult['Attributes']>;
/** What it takes to settle one delivery. */
export interface Receipt {
    readonly handle: string | undefined;
    /** Epoch milliseconds, no later than the moment at which SQS handed the message over. */
    readonly receivedAt: number;
}
/** The calls that are made about one queue, each with a deadline. */
export declare class SqsQueue {
    #private;
    readonly name: string;
    readonly isFifo: boolean;
    constructor(client: SQSClient, url: string, timing: Timing);
    /** Undefined where the role may use the queue but not read its attributes. */
    attributes(): Promise<QueueAttributes | undefined>;
    receive(count: number, visibilitySeconds: number, signal: AbortSignal): Promise<Message[]>;
    send(Entries: SendMessageBatchRequestEntry[]): Promise<SendMessageBatchResult>;
    /** Keeps a message invisible for `ms` from now, rounded up, or for as long as SQS still allows. */
    hide({ handle, receivedAt }: Receipt, ms: number): Promise<void>;
    delete({ handle }: Receipt): Promise<void>;
}
/** Warns where SQS would give a job up before `retry` does. Rejects if there is no such queue. */
export declare function warnOfQueueSettings(queue: SqsQueue, retry: RetryPolicy): Promise<void>;
export {};
