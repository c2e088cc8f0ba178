export interface FieldSize {
    /** A JSON Pointer, in which `*` stands for all the items of an array. */
    path: string;
    /** The name, the colon and the value, wherever the field occurs. */
    bytes: number;
    /** Largest first. */
    fields: FieldSize[];
}
/** Adds up a field over an array's items: what one can shrink is the field, seldom one item. */
export declare function fieldSizes(message: unknown, depth: number): FieldSize[];
