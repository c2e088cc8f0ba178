export declare function wholeNumber(value: unknown, what: string, min: number, max?: number): number;
/** A misspelled limit or check would otherwise be no limit or check at all. */
export declare function refuseUnknown(rest: object, where: string): void;
/** Null counts as not set, as it does in a JSON file of settings. */
export declare function optionalType(value: unknown, type: 'string' | 'number' | 'boolean' | 'object', what: string): void;
/** For an object of plain values that is passed on to code that would not object to a function. */
export declare function refuseFunctions(values: object | undefined, what: string): void;
export declare function optionalFunction(value: unknown, what: string): void;
/** Destructuring finds no members in `retry: false` or `retry: 1`, and would give the defaults. */
export declare function optionalObject(value: unknown, what: string, example: string): void;
/** A length of time that only the database counts, and so may be more than a timer takes. */
export declare function spanMs(value: unknown, what: string, min: number): number;
/** Names of consumers and steps are stored and compared as they are. */
export declare function checkName(value: unknown, what: string): void;
