import { type Document, type Place } from './document.js';
import type { Source } from './source.js';
/** Each document that has changed in a part that the contract uses, with what it was before. */
export declare function changedDocuments(before: Source, after: Source): Map<Document, Document>;
/**
 * The subschema that best explains a finding at `path`: the innermost on the way there that has
 * changed, or the field's own definition in it.
 */
export declare function placeOfField(source: Source, { version, path }: {
    version?: number;
    path: string;
}, changed: Map<Document, Document>): Promise<Place | undefined>;
