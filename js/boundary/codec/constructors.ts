// Makes objects whose keys the sender chose.

export type Constructor = (values: { read(): unknown }) => object;

let canGenerateCode = true;

/** An object literal is several times faster than adding the same properties one by one. */
export function constructorFor(keys: string[]): Constructor {
  if (canGenerateCode) {
    // A key enters the code only as a JSON string. Uncomputed, "__proto__" would set the prototype.
    const names = keys.map((key) => (key === '__proto__' ? '["__proto__"]' : JSON.stringify(key)));
    const members = names.map((name) => `${name}:values.read()`);
    try {
      return new Function('values', `return {${members.join()}}`) as Constructor;
    } catch {
      canGenerateCode = false;
    }
  }
  return (values) => {
    const object = {};
    for (const key of keys) addProperty(object, key, values.read());
    return object;
  };
}

export function addProperty(object: Record<string, unknown>, key: string, value: unknown): void {
  // Assigning would run the setter of `__proto__`, or fail on a frozen Object.prototype.
  if (key in Object.prototype) {
    const ordinary = { value, writable: true, enumerable: true, configurable: true };
    Object.defineProperty(object, key, ordinary);
  } else {
    object[key] = value;
  }
}
