import type { Parsing } from './conversion.js';
import type { JsonSchema } from './schema-types.js';
/** The schema comes back frozen, with a warning for each rule that will not be enforced. */
export declare function toJsonSchema(given: unknown, parse: boolean, formats?: string): {
    schema: JsonSchema;
    parser: Parsing | undefined;
    warnings: string[];
};
