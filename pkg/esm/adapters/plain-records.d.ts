export declare const hex: (hash: Buffer) => string;
/** A copy, without the members that say nothing. */
export declare function compact<T extends object>(record: {
    [K in keyof T]: T[K] | undefined;
}): T;
