import type { Message, Options } from 'amqplib';
import type { Delivery } from '../../../transport/delivery.js';
export declare function deliveryOf(message: Message, queue: string): Delivery;
/** How often a quorum queue has had this message back from a worker that did not settle it. */
export declare function redeliveriesOf({ properties }: Message): number;
/**
 * The properties under which to publish a message again. An `expiration` would cut its delay short,
 * and the broker refuses a `userId` that is not the worker's own.
 */
export declare function propertiesToResend({ properties }: Message): Options.Publish;
/** Whether `queue` has rejected this message before, and its dead-letter exchange led back here. */
export declare function wasRejectedBy({ properties }: Message, queue: string): boolean;
