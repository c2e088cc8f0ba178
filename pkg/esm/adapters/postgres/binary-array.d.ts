declare const FORMATS: {
    bytea: {
        id: number;
        mostBytes: (item: Buffer) => number;
        write(bytes: Buffer, item: Buffer, at: number): number;
    };
    text: {
        id: number;
        mostBytes: (item: string) => number;
        write: (bytes: Buffer, item: string, at: number) => number;
    };
    uuid: {
        id: number;
        mostBytes: () => number;
        write(bytes: Buffer, item: string, at: number): number;
    };
    integer: {
        id: number;
        mostBytes: () => number;
        write: (bytes: Buffer, item: number, at: number) => number;
    };
    bigint: {
        id: number;
        mostBytes: () => number;
        write(bytes: Buffer, item: number, at: number): number;
    };
    float8: {
        id: number;
        mostBytes: () => number;
        write: (bytes: Buffer, item: number, at: number) => number;
    };
};
export type ItemType = keyof typeof FORMATS;
/**
 * An array parameter that `pg` sends in PostgreSQL's binary format, which neither side has to escape
 * or parse. Other clients are given its `items`.
 */
export declare class BinaryArray {
    #private;
    readonly items: readonly unknown[];
    constructor(type: ItemType, items: readonly unknown[]);
    toPostgres(): Buffer;
}
export declare const withPlainArray: (value: unknown) => unknown;
export {};
