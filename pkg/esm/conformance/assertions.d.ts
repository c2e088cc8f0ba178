export declare function assertSame(actual: unknown, expected: unknown): void;
/** Asserts the members that `expected` has, and ignores the rest. */
export declare function assertHas(actual: unknown, expected: object): void;
/** For an argument that the types forbid, and that a JavaScript caller can still pass. */
export declare const mistaken: (value?: unknown) => never;
