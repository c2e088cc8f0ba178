import { type LostRule } from './plain-schema.js';
import type { JsonSchema } from './schema-types.js';
export interface ConvertedSchema {
    schema: JsonSchema;
    /** Whether it came from a library through Standard JSON Schema. */
    exported: boolean;
    lost: LostRule[];
}
/** Gives a user's schema as frozen, plain JSON Schema, with the rules that stay behind. */
export declare function toJsonSchema(source: unknown): ConvertedSchema;
/** What `formats: 'ignore'` leaves unchecked. Beside most of its formats, a library puts a pattern. */
export declare function ignoredFormats({ schema: root, exported }: ConvertedSchema): Iterable<LostRule>;
