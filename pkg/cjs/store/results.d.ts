/**
 * Null for `undefined`, and canonical JSON for a JSON value. Any other value is a line feed, which
 * starts no canonical JSON, and then JSON in which each part that JSON cannot hold is
 * `{ $: type, value }`.
 */
export type StoredResult = Buffer | null;
type Unrecordable = ((...args: never) => unknown) | symbol | Promise<unknown> | RegExp | WeakMap<object, unknown>;
type AsItIs = string | number | boolean | bigint | null | undefined | Date | Uint8Array;
/**
 * A value as a store gives it back. Dates, big integers, bytes, maps and sets keep their types, other
 * values go through `toJSON`, and a member that cannot be recorded, such as a method, is left out.
 */
export type Recorded<T> = unknown extends T ? T : T extends AsItIs ? T : T extends Unrecordable ? undefined : T extends ReadonlyMap<infer Key, infer Value> ? Map<Recorded<Key>, Recorded<Value>> : T extends ReadonlySet<infer Item> ? Set<Recorded<Item>> : T extends {
    toJSON(): infer Json;
} ? Recorded<Json> : T extends readonly unknown[] ? {
    [At in keyof T]: Recorded<T[At]>;
} : {
    [Name in keyof T as IsLeftOut<T[Name]> extends true ? never : Name]: Recorded<T[Name]>;
};
type IsLeftOut<Member> = unknown extends Member ? false : [Member] extends [Unrecordable] ? true : false;
/**
 * Throws if nothing of the value can be recorded, or it is too large or too deep. With `isExact`, it
 * also throws where it would leave a member out.
 */
export declare function toStored(value: unknown, { isExact }?: {
    isExact?: boolean | undefined;
}): StoredResult;
export declare function fromStored(stored: Uint8Array | null): unknown;
export {};
