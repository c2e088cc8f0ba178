// How to make the objects and arrays that JSON.parse would, without V8's slow paths.

/**
 * The highest integer key that is simply assigned. For a higher key, such as "1023", V8 would
 * allocate an array of that length.
 */
export const HIGHEST_DENSE_INDEX = 32;

const RESERVED = [...Object.getOwnPropertyNames(Object.prototype), 'prototype'];

/** Use this in place of an array literal, for the reason given at `plainObjectCode`. */
export const listOf = (...items: unknown[]): unknown[] => items;

/**
 * Returns the source of an expression that makes an object from `keys` and the expressions in
 * `values`, and a prelude that must precede it. An object literal would be faster at first. But
 * once a large message has survived a garbage collection, V8 allocates all objects of that literal
 * in the old generation, which halves the speed.
 */
export function plainObjectCode(keys: string[], values: string[]) {
  const stores = keys.map((key, at) => `this[${JSON.stringify(key)}]=value${at}`);
  const parameters = keys.map((_, at) => `value${at}`);
  return {
    prelude: `const Plain=function(${parameters}){${stores.join(';')}};Plain.prototype=Object.prototype;`,
    object: `new Plain(${values})`,
  };
}

/**
 * Whether a key is a name such as `__proto__`. Assigning such a key would run a setter, or fail
 * where Object.prototype is frozen.
 */
export function isReserved(key: string): boolean {
  return key in Object.prototype || key === 'prototype';
}

export function hasReserved(object: object): boolean {
  return RESERVED.some((key) => Object.hasOwn(object, key));
}

export function isIndexAbove(highest: number, key: string): boolean {
  return key.length <= '4294967295'.length && key.charCodeAt(0) <= 0x39 && Number(key) > highest;
}

/** Whether a key can be set by plain assignment, with no special handling. */
export function isOrdinaryKey(key: string): boolean {
  return !isIndexAbove(HIGHEST_DENSE_INDEX, key) && !isReserved(key);
}
