import { type Definition } from '../shapes/shape.js';
export declare class Anchors {
    #private;
    /** The definitions that need a section of their own. It grows as links to them are written. */
    readonly linked: Set<Definition>;
    constructor(roots: Definition[]);
    /** An id like `name` that no other element has. */
    newId(name: string): string;
    /** Says that the definition is shown in the element with this id. */
    place(definition: Definition, id: string): void;
    /** Whether it has no place yet, and no other use that would need one. */
    canStandInline(definition: Definition): boolean;
    idOf(definition: Definition): string;
}
