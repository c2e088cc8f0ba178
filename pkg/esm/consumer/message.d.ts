import { type Envelope } from '../boundary/envelope.js';
import { type Contract } from '../index.js';
import { type DeadLetterInput, type LetterAddresses, type MessageFacts } from '../store/commands.js';
import type { Delivery } from '../transport/delivery.js';
import type { Settings } from './options.js';
/** A delivery on its way in. */
export interface Received {
    /** As the broker had it. */
    readonly body: Buffer;
    readonly brokerType: string | undefined;
    /** The message itself, and the delivery, once any envelope is off. */
    readonly inner: Buffer;
    readonly delivery: Delivery;
    /** The name of the router that it came through. */
    readonly router?: string | undefined;
    /** Whether routes here take keys from deliveries, so that equal bodies may be different jobs. */
    readonly mayBeKeyedById?: boolean | undefined;
    /** Set if it is refused before any contract has seen it. */
    readonly refusal?: Refusal | undefined;
}
export interface Refusal extends Pick<DeadLetterInput, 'issues' | 'hint'> {
    readonly reason: string;
    readonly error: unknown;
}
interface Read {
    readonly facts: MessageFacts;
    readonly delivery: Delivery;
    readonly letter: DeadLetterInput;
    readonly letters: LetterAddresses;
}
export interface ValidMessage extends Read {
    readonly refusal?: undefined;
    readonly facts: MessageFacts & {
        readonly key: string;
    };
    readonly job: unknown;
    readonly contentHash: string;
    readonly comparableHash: string;
    /**
     * In a key, and in comparing copies, a date counts as its instant. Stores also hold hashes of
     * dates as they were spelled. These two go by those hashes, where they differ.
     */
    readonly asSpelled?: Read | undefined;
    readonly spelledComparableHash?: string | undefined;
}
export interface RefusedMessage extends Read {
    readonly refusal: Refusal;
}
export type Message = ValidMessage | RefusedMessage;
/** What the envelope says of the message's type and id stands in for what the broker says. */
export declare function openEnvelope(received: Received, envelope: Envelope | undefined): Received;
export declare function readMessage(received: Received, settings: Settings): Message;
/** For a message that belongs to none of `contracts` in particular, and so to no job. */
export declare function readUnrouted(received: Received & {
    readonly refusal: Refusal;
}, settings: Settings, contracts: readonly Contract[]): RefusedMessage;
export declare function refusalOf(error: unknown): Refusal;
export {};
