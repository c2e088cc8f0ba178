import { type BackoffPolicy } from '../backoff.js';
import { type Clock } from '../clock.js';
import { type OutgoingMessage, type Receipt, type Transport, TransportError, type TransportLimits } from './transport.js';
export interface SendPolicy extends BackoffPolicy {
    readonly maxAttempts: number;
    readonly timeoutMs: number;
}
export declare const DEFAULT_SEND_POLICY: SendPolicy;
/** The last thing that the broker said to a call, and how many attempts it took. */
export interface Answer<Value = Receipt> {
    readonly value: Value | TransportError;
    readonly attempts: number;
}
/** Adds a deadline and retries to a transport's calls. No method rejects. */
export declare class Sender {
    #private;
    constructor(transport: Transport, policy: SendPolicy, clock?: Clock);
    limits(): Promise<TransportLimits | TransportError>;
    /** The bytes that the broker counts. */
    sizeOf(message: OutgoingMessage): number;
    /** Sends one message, unless it is beyond the broker's limits. */
    sendOne(message: OutgoingMessage): Promise<Receipt | TransportError>;
    /** An answer for each message. Only those that failed are sent again. */
    send(messages: readonly OutgoingMessage[]): Promise<Answer[]>;
    /** Coming back early would ignore the broker, so a wait beyond `maxMs` is left to the caller. */
    willWaitFor({ retryAfterMs }: TransportError): boolean;
}
