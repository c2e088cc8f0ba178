import type { JsonSchema } from './schema-types.js';
/** A rule that was written in a schema and that the contract does not apply as written. */
export interface LostRule {
    pointer: string;
    what: string;
}
export type Node = Record<string | symbol, unknown>;
export declare const NATIVE_TYPE = "x-queue-contract-type";
/** For validators in other languages. Ours goes by the last keyword alone. */
export declare function nativeSchema(type: 'date' | 'bigint'): Node;
/** The library of a Standard Schema. */
export declare function vendorOf(value: unknown): string | undefined;
/** Copies a schema as frozen JSON, and refuses whatever `JSON.stringify` would quietly change. */
export declare function copySchema(source: unknown, lost: LostRule[]): JsonSchema;
/** The warning for a pattern that is exported as its source alone, if that needs one. */
export declare function lostFlags(allFlags: string): string | undefined;
export declare function child(pointer: string, key: string | number): string;
/** Every schema within a schema, with its JSON Pointer. */
export declare function subschemas(schema: unknown, pointer?: string): Iterable<[string, Node]>;
