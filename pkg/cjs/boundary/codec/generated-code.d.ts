export type Constructor = (builder: {
    member(): unknown;
}) => object;
type Speller = (memory: DataView, start: number) => string;
export declare const LONGEST_SPELLED = 32;
/**
 * Code for just these keys is several times faster than adding them one by one. It uses `new` and no
 * literal: once a large message has outlived a collection, V8 would make all objects of that literal
 * in the old generation, which halves the speed.
 */
export declare function constructorFor(keys: string[]): Constructor;
export declare function addProperty(object: Record<string, unknown>, key: string, value: unknown): void;
/** Makes a string of `length` ASCII bytes, with one call of `String.fromCharCode`. */
export declare function spellerFor(length: number): Speller | undefined;
export {};
