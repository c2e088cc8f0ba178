import type { Delivery } from '../../../transport/delivery.js';
/** The parts of a message that the SDK and Lambda both give, each in its own spelling. */
interface SqsMessage {
    readonly id: string | undefined;
    readonly body: string | undefined;
    readonly system: SystemAttributes | undefined;
    readonly native: unknown;
    readonly attributes: Readonly<Record<string, AttributeValue | null>> | undefined;
}
export interface SystemAttributes {
    readonly SentTimestamp?: string | undefined;
    readonly MessageGroupId?: string | undefined;
}
/** As the SDK, Lambda and SNS spell it. */
interface AttributeValue {
    readonly StringValue?: string | undefined;
    readonly stringValue?: string | undefined;
    readonly Value?: string | undefined;
}
/** The arguments for `consumer.process`. */
export declare function readMessage(message: SqsMessage, queueName: string, unwrapSns?: boolean): [body: string | undefined, delivery: Delivery];
export {};
