declare const TYPE_IDS: {
    bytea: number;
    text: number;
};
type Item = Buffer | string | null;
/**
 * An array parameter that `pg` sends in PostgreSQL's binary format, which neither side has to escape
 * or parse. Other clients are given its `items`.
 */
export declare class BinaryArray {
    #private;
    readonly items: readonly Item[];
    constructor(type: keyof typeof TYPE_IDS, items: readonly Item[]);
    toPostgres(): Buffer;
}
export declare const withPlainArray: (value: unknown) => unknown;
export {};
