type Class = abstract new (...args: never) => object;
/**
 * Makes `instanceof` hold between copies of this package, as when one process loads both the ESM
 * and the CJS build. Subclasses keep the ordinary prototype test. An error class also gets a name.
 */
export declare function shareAcrossCopies(type: Class, name: string, shownName?: string): void;
/** Makes instances of `type` count as instances of the shared class with this name. */
export declare function addBrand(type: Class, name: string): symbol;
export {};
