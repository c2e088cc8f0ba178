import { type GetQueueAttributesResult, type Message, type SQSClient } from '@aws-sdk/client-sqs';
/** A message can stay invisible for 12 hours from its receipt, and asking for more is an error. */
export declare const MAX_VISIBILITY_SECONDS = 43200;
type QueueAttributes = NonNullable<GetQueueAttributesResult['Attributes']>;
/** What it takes to settle one delivery. */
export interface Receipt {
    readonly handle: string | undefined;
    /** Epoch milliseconds, no later than the moment at which SQS handed the message over. */
    readonly receivedAt: number;
}
/** The calls that are made about one queue, other than sending. */
export declare class SqsQueue {
    #private;
    readonly name: string;
    readonly isFifo: boolean;
    constructor(client: SQSClient, url: string);
    /** Undefined where the role may use the queue but not read its attributes. */
    attributes(): Promise<QueueAttributes | undefined>;
    receive(count: number, visibilitySeconds: number, signal: AbortSignal): Promise<Message[]>;
    /** Keeps a message invisible for `ms` from now, rounded up, or for as long as SQS still allows. */
    hide({ handle, receivedAt }: Receipt, ms: number): Promise<void>;
    delete({ handle }: Receipt): Promise<void>;
}
export declare function inTime(): {
    abortSignal: AbortSignal;
};
export {};
