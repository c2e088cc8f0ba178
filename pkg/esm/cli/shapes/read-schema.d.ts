import { type Place } from '../../files/document.js';
import { type Draft } from '../../files/drafts.js';
import { type Shape } from './shape.js';
export interface Reading {
    draft: Draft;
    follow(from: Place, reference: string): Shape;
}
/** `outerTypes` are those of the schema whose `allOf`, `anyOf` or `oneOf` this one stands in. */
export declare function readSchema(place: Place, outer: Reading, outerTypes?: string[]): Shape;
/** Tabs and carriage returns are ordinary in prose, and would be printed as escapes. */
export declare const plainLines: (text: string) => string;
