/**
 * Null for `undefined`, and canonical JSON for a JSON value. Any other value is a line feed, which
 * starts no canonical JSON, and then JSON in which each part that JSON cannot hold is
 * `{ $: type, value }`. Workers of 0.1.0 read its other parts rightly.
 */
export type StoredResult = Buffer | null;
/** Throws for a value that could not be given back equal, such as a function or a cycle. */
export declare function toStored(value: unknown): StoredResult;
export declare function fromStored(stored: Uint8Array | null): unknown;
