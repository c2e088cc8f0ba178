// How to make the objects and arrays that JSON.parse would, without V8's slow paths.

/** For a key such as "1023", V8 makes an array that long, unless the key is this small. */
export const HIGHEST_DENSE_INDEX = 32;

const RESERVED = [...Object.getOwnPropertyNames(Object.prototype), 'prototype'];

/** In place of an array literal, for the reason that `plainObjectCode` gives. */
export const listOf = (...items: unknown[]): unknown[] => items;

/**
 * Code that makes an object of these keys from these expressions, and what must stand before it. A
 * literal would be faster. But once a large message has outlived a collection, V8 would make all
 * objects of that literal in the old generation, which halves the speed.
 */
export function plainObjectCode(keys: string[], values: string[]) {
  const stores = keys.map((key, at) => `this[${JSON.stringify(key)}]=value${at}`);
  const parameters = keys.map((_, at) => `value${at}`);
  return {
    prelude: `const Plain=function(${parameters}){${stores.join(';')}};Plain.prototype=Object.prototype;`,
    object: `new Plain(${values})`,
  };
}

/** Such as `__proto__`. Assigning it would run a setter, or fail on a frozen Object.prototype. */
export function isReserved(key: string): boolean {
  return key in Object.prototype || key === 'prototype';
}

export function hasReserved(object: object): boolean {
  return RESERVED.some((key) => Object.hasOwn(object, key));
}

export function isIndexAbove(highest: number, key: string): boolean {
  return key.length <= '4294967295'.length && key.charCodeAt(0) <= 0x39 && Number(key) > highest;
}

/** Whether it can simply be assigned. */
export function isOrdinaryKey(key: string): boolean {
  return !isIndexAbove(HIGHEST_DENSE_INDEX, key) && !isReserved(key);
}
