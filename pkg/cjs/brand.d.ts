/**
 * Makes `instanceof` hold between copies of this package, as when one process loads both the ESM
 * and the CJS build. Subclasses keep the ordinary prototype test. An error class also gets `name`.
 */
export declare function shareAcrossCopies(type: abstract new (...args: never) => object, name: string): void;
