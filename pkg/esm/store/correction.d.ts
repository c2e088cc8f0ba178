import { type Envelope } from '../boundary/envelope.js';
import type { Contract, MessageBody } from '../index.js';
import type { Consumer, Delivery } from '../transport/delivery.js';
import { type ActionOptions } from './action.js';
import type { Desk } from './desk.js';
import { type KeyRule } from './job-key.js';
import { type RedriveOptions } from './redrive.js';
export interface Correction extends ActionOptions, Pick<RedriveOptions, 'to'> {
    /** The whole message as the broker is to have it, with any envelope. */
    readonly body: MessageBody;
    /** The consumer or router that will get it, which knows its contract, envelope and key. */
    readonly consumer?: Consumer | undefined;
    /** In place of `consumer`, unless the letter is a router's own, or needs a `key` function. */
    readonly contract?: Contract<unknown, string, unknown> | undefined;
    /** With `contract`. */
    readonly envelope?: Envelope | undefined;
}
/** This list may gain members. */
type CorrectionCode = 'NOT_OPEN' | 'UNCERTAIN_STEP' | 'WRONG_CONSUMER' | 'UNKNOWN_TYPE' | 'KEY_CHANGED' | 'KEY_TAKEN' | 'SUBJECT_CHANGED' | 'ERASED' | 'REFUSED_BY_BROKER';
/** Why a corrected body was not sent. Its message holds no value from the payload. */
export declare class CorrectionError extends Error {
    readonly code: CorrectionCode;
    constructor(code: CorrectionCode, message: string);
}
/** How the consumer that gets a message reads it. */
export interface Route extends KeyRule {
    readonly contract: Contract;
    readonly envelope: Envelope;
}
/** What a consumer or a router has as '~findRoute'. It throws if the message has none. */
export type FindRoute = (body: Buffer, delivery: Delivery) => Route;
export declare function correct(desk: Desk, id: string, correction: Correction): Promise<void>;
export {};
