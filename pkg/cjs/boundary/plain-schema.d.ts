import type { JsonSchema } from './schema-types.js';
export interface StandardSchema {
    '~standard': {
        vendor: string;
        jsonSchema?: {
            input(options: {
                target: string;
                libraryOptions?: object;
            }): unknown;
        };
    };
}
/** A rule that was written in a schema and will not be enforced. */
export interface LostRule {
    pointer: string;
    what: string;
}
export declare function isStandardSchema(value: unknown): value is StandardSchema;
/** Copies a schema as frozen JSON, and refuses whatever `JSON.stringify` would quietly change. */
export declare function copySchema(source: unknown, lost: LostRule[]): JsonSchema;
export declare function lostFlags(pattern: RegExp, pointer: string): LostRule[];
export declare function child(pointer: string, key: string | number): string;
/** Every schema within a schema, with its JSON Pointer. */
export declare function subschemas(schema: unknown, pointer?: string): Iterable<[string, JsonSchema]>;
