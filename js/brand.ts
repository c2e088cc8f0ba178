type Class = abstract new (...args: never) => object;

/**
 * Makes `instanceof` work across copies of this package, as when one process loads both the ESM and
 * the CJS build. Subclasses keep the ordinary prototype test. If `type` is an error class, its
 * `name` is set to `shownName`.
 */
export function shareAcrossCopies(type: Class, name: string, shownName = name): void {
  if (type.prototype instanceof Error) {
    // Where Error.prototype is frozen, assigning `name` throws unless the class has its own `name`.
    const nameProperty = { value: shownName, writable: true, configurable: true };
    Object.defineProperty(type.prototype, 'name', nameProperty);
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
