import type { Place } from '../../files/document.js';
/** `key` is the schema's key in `refs`, or empty for a version's own. */
export declare function topOf(schema: unknown, key?: string): Place;
/** Undefined for a draft's own document. */
export type Resolve = (from: Place, reference: string) => Place | undefined;
export declare function resolverOf(refs: Record<string, unknown>): (root: Place) => Resolve;
