import { type Parser } from './libraries/library.js';
import { type LostRule, type Node } from './plain-schema.js';
import type { JsonSchema } from './schema-types.js';
/** On a version's schema: the places in a message where, under parse, the library checks more. */
export declare const UNEXPORTED = "x-queue-contract-unexported";
export interface ConvertedSchema {
    schema: JsonSchema;
    /** The library that exported it, and the schema as the user wrote it there. */
    library?: {
        vendor: string;
        source: unknown;
    };
    /** If the library is to run on each message. */
    parser?: Parser;
    lost: LostRule[];
}
/** The schema comes back frozen. */
export declare function toJsonSchema(given: unknown, parse: boolean): ConvertedSchema;
/** What `formats: 'ignore'` leaves unchecked. */
export declare function uncheckedFormats(root: Node, vendor: string | undefined): Iterable<LostRule>;
