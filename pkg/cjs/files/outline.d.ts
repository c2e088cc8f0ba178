import { type Node } from '../boundary/contract/plain-schema.js';
import { type Document, type Place } from './document.js';
/** What a relative `$id` is read against, as in the core. */
export declare const BASE_URI = "json-schema:///";
export declare function joinUri(base: string, reference: string): string;
/** The innermost schema with an `$id` around some place, or else the document. */
export interface Resource {
    uri: string;
    pointer: string;
}
export interface Outline {
    /** Pointers, by URI. That of an anchor ends in `#name`. */
    pointers: Map<string, string>;
    /** By pointer. */
    resources: Map<string, Resource>;
    /** Where `$dynamicRef` or `$recursiveRef` lead depends on each `$id` on the way there. */
    isDynamic: boolean;
}
/** Draft 4 writes `id`. A document that names no draft may be read as any. */
export declare function idKeywords({ value }: Document): string[];
export declare function outlineOf(document: Document): Outline;
export declare function resourceAt({ document, pointer }: Place): Resource;
/** The schema at `place` and those within it, but for definitions, which only a reference applies. */
export declare function appliedSchemas(place: Place): [string, Node][];
/** The values on the way to a place, outermost first, and its own. */
export declare function valuesDownTo({ document, pointer }: Place): unknown[];
