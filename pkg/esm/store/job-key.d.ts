import { type Identity } from '../boundary/identity.js';
import type { Contract } from '../index.js';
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
export declare function keyToCarry(key: string, consumer: string): string;
/** A message without its envelope, and what its contract has read from it. */
export interface Keyed {
    readonly body: Uint8Array;
    readonly contract: Contract;
    readonly identity: Identity;
}
export declare function keyOf(delivery: Delivery, rule: KeyRule, message: Keyed): string;
/** The key that a release before 0.3.0 gave this job, if a date's spelling made that another. */
export declare function spelledKeyOf(delivery: Delivery, rule: KeyRule, { spelledKey, key }: Identity): string | undefined;
