type Link = [kind: 'field' | 'pattern', by: string, to: number] | [kind: 'case' | 'item' | 'otherwise' | 'otherFields' | 'otherItems', by: unknown, to: number];
/** Null for a place that leads to no date or big integer. */
export type PlaceMap = ({
    type: 'date' | 'bigint' | null;
    form: string | null;
    tag: string | null;
    links: Link[];
} | null)[];
/** A place in a message that has a date or a big integer, or leads to one. */
export declare class Place {
    type: 'date' | 'bigint' | 'either' | undefined;
    /** In an open object of another branch of a union, the string here was never checked. */
    form: RegExp | undefined;
    /** The field whose value picks one of `cases`, in a discriminated union. */
    tag: string | undefined;
    readonly cases: Map<unknown, Place | undefined>;
    otherwise: Place | undefined;
    readonly fields: Map<string, Place | undefined>;
    readonly patterns: [RegExp, Place | undefined][];
    otherFields: Place | undefined;
    /** The only keys that need a look, unless the object is a record. */
    keys: string[] | undefined;
    readonly items: (Place | undefined)[];
    otherItems: Place | undefined;
    /** Follows the tags of a discriminated union. */
    branchOf(value: object): Place | undefined;
    field(key: string): Place | undefined;
    item(index: number): Place | undefined;
}
/** The place of the message itself. */
export declare function linkPlaces(map: PlaceMap): Place;
/** A map that has both types everywhere. */
export declare function anywhere(): Place;
/** Changes a message that decode has just built, and returns it. */
export declare function fromWire(value: unknown, at: Place | undefined): unknown;
/**
 * Copies the objects on the way to each date and big integer, and never changes the caller's. What
 * JSON cannot carry is left as it is, for encode to refuse.
 */
export declare function toWire(message: unknown, root: Place | undefined): unknown;
export {};
