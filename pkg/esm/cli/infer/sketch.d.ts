import { type Format } from './formats.js';
export type JsonType = 'object' | 'array' | 'string' | 'integer' | 'number' | 'boolean' | 'null';
export declare const MOST_FIELDS = 500;
export declare const MOST_PLACES = 50000;
/** A level of a message takes two of a contract file, which may have 127. */
export declare const MOST_LEVELS = 48;
/** What the sketches of one run share. */
export declare class Budget {
    places: number;
    /** Whether some part has been left undescribed, because of one of the limits above. */
    isExceeded: boolean;
}
export declare class Sketch {
    #private;
    /** How many values, by type. */
    readonly counts: Map<JsonType, number>;
    /** Past a limit nothing more is noted, and any value is allowed. */
    isAnything: boolean;
    /** That of every string. */
    format: Format | undefined;
    /** Every string, unless there were too many. They are payload, so only `--enums` shows them. */
    choices: Set<string> | undefined;
    items: Sketch | undefined;
    readonly fields: Map<string, Sketch>;
    /** The values under every key that is not in `fields`. */
    others: Sketch | undefined;
    /** Once a name has gone to `others`, a new field could be that name, and miss its earlier values. */
    takesNewFields: boolean;
    countOf(type: JsonType): number;
    get total(): number;
    add(value: unknown, budget: Budget, level?: number): void;
    /** Takes in all that `other` has seen, and uses it up. */
    merge(other: Sketch): this;
    /** Forgets the names of some fields, whose values then count among the others. */
    foldFields(isFolded: (name: string, field: Sketch) => boolean): void;
}
