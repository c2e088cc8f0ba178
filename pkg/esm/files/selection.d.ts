import { type Members } from './document.js';
/** The parts of a value that are needed: all of it, or only some members. */
export interface Selection {
    isWhole: boolean;
    members: Map<string, Selection>;
}
export declare const selectNothing: () => Selection;
/** Returns false if that part was selected already. */
export declare function select(top: Selection, pointer: string): boolean;
export interface Edits {
    /** By subschema. Undefined takes a keyword out. */
    keywords: Map<unknown, Members>;
    /** Any other value is used as it is, since hundreds of contracts may share it. */
    mayChange(value: object): boolean;
    /** Otherwise a subschema in `keywords` keeps only the definitions that are selected. */
    keepsDefinitions: boolean;
}
export declare function copySelected(top: unknown, selection: Selection, edits: Edits): unknown;
