import { MessageBody } from './checks.js';

/**
 * One layer of an envelope: a well-known format, a byte encoding, or JSON Pointers to its parts.
 */
type Layer = 'sns' | 'eventbridge' | 'cloudevents' | 'nestjs' | 'pubsub' | 'celery' | 'base64' | 'gzip' | {
    readonly payload: string;
    readonly type?: string;
    readonly id?: string;
};
/** The wrapping that a message arrives in, such as `'sns'`. List several layers outermost first. */
type Envelope = Layer | readonly Layer[];
/** The result of `unwrapEnvelope`. */
interface UnwrappedMessage {
    /** The inner message's own bytes, not yet checked. */
    body: Buffer;
    /** The job's type, from the innermost layer that has one. */
    type: string | undefined;
    /** The message's id, from the innermost layer that has one. */
    id: string | undefined;
}
/**
 * Takes a message out of its envelope. The message itself is not checked.
 * @throws {InvalidMessageError} if the envelope is malformed, or is larger than 16 MiB before or
 * after unpacking.
 */
declare function unwrapEnvelope(body: MessageBody, envelope: Envelope): UnwrappedMessage;

export { unwrapEnvelope };
export type { Envelope, UnwrappedMessage };
