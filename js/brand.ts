type Class = abstract new (...args: never) => object;

/**
 * Makes `instanceof` hold between copies of this package, as when one process loads both the ESM
 * and the CJS build. Subclasses keep the ordinary prototype test. An error class also gets a name.
 */
export function shareAcrossCopies(type: Class, name: string, shownName = name): void {
  if (type.prototype instanceof Error) {
    // Without one of its own, assigning a name throws where Error.prototype is frozen.
    const own = { value: shownName, writable: true, configurable: true };
    Object.defineProperty(type.prototype, 'name', own);
  }
  const brand = addBrand(type, name);
  Object.defineProperty(type, Symbol.hasInstance, {
    value(this: unknown, candidate: unknown): boolean {
      if (this !== type) return Function.prototype[Symbol.hasInstance].call(this, candidate);
      return typeof candidate === 'object' && candidate !== null && brand in candidate;
    },
  });
}

/** Makes instances of `type` count as instances of the shared class with this name. */
export function addBrand(type: Class, name: string): symbol {
  const brand = Symbol.for(`queue-contract.${name}`);
  Object.defineProperty(type.prototype, brand, { value: true });
  return brand;
}
