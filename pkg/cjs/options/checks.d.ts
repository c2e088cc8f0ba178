/** Node runs a longer timer at once. */
export declare const LONGEST_TIMER_MS: number;
export declare function wholeNumber(value: unknown, what: string, min: number, max?: number): number;
/** A misspelled limit or check would otherwise be no limit or check at all. */
export declare function refuseUnknown(rest: object, where: string): void;
export declare function optionalFunction(value: unknown, what: string): void;
/** Destructuring finds no members in `retry: false` or `retry: 1`, and would give the defaults. */
export declare function optionalObject(value: unknown, what: string, example: string): void;
