import type { JsonSchema } from './schema-types.js';
/** A rule that was written in a schema and that the contract does not apply as written. */
export interface LostRule {
    pointer: string;
    what: string;
    /**
     * `stricter` if the contract may refuse what the library accepts, and `output` if only the value
     * differs. Otherwise it accepts what the library may refuse.
     */
    effect?: 'stricter' | 'output' | undefined;
}
export type Node = Record<string | symbol, unknown>;
export declare const NATIVE_TYPE = "x-queue-contract-type";
/** For validators in other languages. Ours goes by the last keyword alone. */
export declare function nativeSchema(type: 'date' | 'bigint'): Node;
/** The library of a Standard Schema. */
export declare function vendorOf(value: unknown): string | undefined;
/** Copies a schema as frozen JSON, and refuses whatever `JSON.stringify` would quietly change. */
export declare function copySchema(source: unknown, lost: LostRule[]): JsonSchema;
export declare function lostFlags(allFlags: string, pointer: string): LostRule[];
export declare function child(pointer: string, key: string | number): string;
/** Every schema within a schema, with its JSON Pointer. */
export declare function subschemas(schema: unknown, pointer?: string): Iterable<[string, Node]>;
