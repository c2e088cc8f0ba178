import { type Node } from '../plain-schema.js';
export interface Gap {
    /** The warning, if the library is not run. Without one, the loss is not worth a warning. */
    readonly what?: string | undefined;
    /**
     * `output` if the library only gives another value, and `fault` if no message can have this type.
     * Otherwise the library may refuse what the export accepts.
     */
    readonly effect?: 'output' | 'fault' | undefined;
    /** Whether the checks that follow see another value than was sent, such as a trimmed one. */
    readonly changesValue?: boolean | undefined;
    /** Whether `formats: 'assert'` checks the same, more or less. */
    readonly isFormat?: boolean | undefined;
    /** The rule's functions and settings, by which `compat` knows that it has not changed. */
    readonly code?: readonly unknown[] | undefined;
}
/** In `code`, for a function that the library keeps out of sight. */
export declare const UNSEEN: unique symbol;
export declare function gapsOf(schema: Node): readonly Gap[];
export declare function withGaps(schema: Node, ...gaps: readonly Gap[]): Node;
/** Every gap in a schema, with its JSON Pointer. */
export declare function allGaps(root: Node): [pointer: string, gap: Gap][];
/** For a type that no message can hold, such as a Map. */
export declare function neverSent(what: string): Node;
/** The text of some gaps' code, and whether that is all of it. */
export declare function codeText(gaps: readonly Gap[]): {
    text: string;
    isWhole: boolean;
};
