declare const FORMATS: {
    /** In hexadecimal. */
    hash: {
        id: number;
        mostBytes: () => number;
        write: (bytes: Buffer, item: string, at: number) => number;
    };
    /** Text that is kept as bytes. */
    bytea: {
        mostBytes: (item: string) => number;
        write: (bytes: Buffer, item: string, at: number) => number;
        id: number;
    };
    text: {
        mostBytes: (item: string) => number;
        write: (bytes: Buffer, item: string, at: number) => number;
        id: number;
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
/** One item as any client takes it. */
export declare function plainItem(type: ItemType, item: unknown): unknown;
/** An array parameter that `pg` sends in PostgreSQL's binary format, which neither side has to parse. */
export declare class BinaryArray {
    readonly type: ItemType;
    readonly items: readonly unknown[];
    constructor(type: ItemType, items: readonly unknown[]);
    toPostgres(): Buffer;
}
export declare const withPlainArray: (value: unknown) => unknown;
export {};
