import { type Contract, type MessageBody } from '../index.js';
import { type Identifiers } from '../telemetry/audit.js';
import { type DeadLetterIssue } from './records.js';
interface Facts {
    readonly body: Buffer;
    readonly key: Buffer | undefined;
    readonly version: number | undefined;
    readonly identifiers: Identifiers;
    readonly subjectHash: Buffer | undefined;
}
export interface ValidMessage extends Facts {
    readonly refusal?: undefined;
    readonly key: Buffer;
    readonly job: unknown;
    readonly contentHash: Buffer;
}
export interface RefusedMessage extends Facts {
    readonly refusal: {
        readonly reason: string;
        readonly error: unknown;
        readonly issues?: DeadLetterIssue[];
        readonly hint?: string | undefined;
    };
}
export type Message = ValidMessage | RefusedMessage;
/**
 * A copy of the body, since the caller may reuse its buffer while the job runs. Undefined for what
 * is no body at all, such as an object that is already parsed.
 */
export declare function bytesOf(body: MessageBody): Buffer | undefined;
export declare function readMessage(body: Buffer, consumer: string, contract: Contract<unknown>): Message;
export {};
