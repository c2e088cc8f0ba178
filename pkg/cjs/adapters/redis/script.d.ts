export interface Script {
    readonly text: string;
    readonly sha: string;
}
interface Traits {
    /** For what ends a job or frees memory, which Redis would otherwise refuse at `maxmemory`. */
    readonly runsWhenFull?: boolean;
    /** For what would have a second effect if a client sent it again after a lost reply. */
    readonly runsOnce?: boolean;
}
/** `body` may use what `parts` define. It returns a value for JSON and then, if it likes, bytes. */
export declare function script(parts: readonly string[], body: string, traits?: Traits): Script;
/**
 * Users' text and numbers pass through Lua as JSON that it never opens, since its own parser
 * refuses a lone surrogate and rounds to 14 digits.
 */
export type Sealed<T> = string & {
    readonly sealed?: T;
};
export declare function seal<T>(value: T): undefined extends T ? Sealed<T> | undefined : Sealed<T>;
export declare function unseal<T>(sealed: Sealed<T>): T;
export declare function unseal<T>(sealed: Sealed<T> | undefined): T | undefined;
/** Lua cannot tell an empty list from an empty object, and writes `{}`. */
export type List<T> = T[] | Record<string, never>;
export declare const itemsOf: <T>(list: List<T> | undefined) => T[];
export declare const hex: (hash: Buffer) => string;
/** A copy, without the members that say nothing. */
export declare function compact<T extends object>(record: {
    [K in keyof T]: T[K] | undefined;
}): T;
export {};
