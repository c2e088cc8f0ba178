import type { Identity } from '../boundary/identity.js';
import type { Delivery } from '../transport/delivery.js';
/** A consumer's `name` and `key` options. */
export interface KeyRule {
    readonly name: string;
    readonly key?: ((message: unknown, delivery: Delivery) => readonly unknown[]) | undefined;
}
export declare class KeyError extends TypeError {
}
export declare function occurrenceOf({ occurrence, jobKey: carried }: Delivery): string | undefined;
/** The `jobKey` that a redrive sends, for a key that did not come from the body. */
export declare function keyToCarry(key: Buffer, consumer: string): string;
export declare function keyOf(delivery: Delivery, { name, key: keyOption }: KeyRule, contractKey: Identity['key'], sent: () => unknown): Buffer;
