import { type MessageBody } from './codec/calls.js';
/** One wrapping: a well-known one, or JSON Pointers to its parts. */
type Layer = 'sns' | 'eventbridge' | 'cloudevents' | 'nestjs' | {
    readonly payload: string;
    readonly type?: string;
    readonly id?: string;
};
/** What a message arrives in. A list begins with the outermost. */
export type Envelope = Layer | readonly Layer[];
export interface UnwrappedMessage {
    /** The inner message's own bytes, not yet checked. */
    body: Buffer;
    /** From the innermost envelope that has one. */
    type: string | undefined;
    id: string | undefined;
}
/**
 * Takes a message out of its envelope.
 * @throws {InvalidMessageError} if the envelope is broken, or larger than 16 MiB.
 */
export declare function unwrapEnvelope(body: MessageBody, envelope: Envelope): UnwrappedMessage;
/** Returns its layers, or throws a TypeError. */
export declare function checkEnvelope(envelope: Envelope): Layer[];
export {};
