import type { Message, Options } from 'amqplib';
import type { Delivery } from '../consumer/consumer-api.js';
export declare function deliveryOf({ properties }: Message, queue: string): Delivery;
/**
 * The properties under which to publish a message again. An `expiration` would cut its delay short,
 * and the broker refuses a `userId` that is not the worker's own.
 */
export declare function propertiesToResend({ properties }: Message): Options.Publish;
/** Whether `queue` has rejected this message before, and its dead-letter exchange led back here. */
export declare function wasRejectedBy({ properties }: Message, queue: string): boolean;
