export interface Script {
    readonly text: string;
    readonly sha: string;
}
/** `body` returns a value for JSON and then, if it likes, a list of binary values. */
export declare function script(body: string): Script;
/** Lua cannot tell an empty list from an empty object, and writes `{}`. */
export declare const itemsOf: <T>(list: T[] | object | undefined) => T[];
