// Tells objects that JSON carries whole from those that it would change.

/** What `object` is, in the words of src/report/wording.rs, or undefined if it is plain data. */
export function whyNotData(object: object): string | undefined {
  const prototype: object | null = Object.getPrototypeOf(object);
  if (prototype !== Object.prototype && prototype !== null && !Array.isArray(object)) {
    const kind = whyNotDataClass(object, prototype);
    if (kind !== undefined) return kind;
  }
  if ('toJSON' in object && typeof object.toJSON === 'function') return 'toJSON';
  return undefined;
}

/** Goes by the built-in tag, which an object from another realm has too. */
function whyNotDataClass(object: object, prototype: object): string | undefined {
  if (ArrayBuffer.isView(object)) return 'bytes';
  const tag = Object.prototype.toString.call(object).slice('[object '.length, -1);
  if (tag === 'ArrayBuffer' || tag === 'SharedArrayBuffer') return 'bytes';
  if (tag !== 'Object') return ['Date', 'Map', 'Set'].includes(tag) ? tag : 'object';
  return Object.keys(object).length === 0 && hidesItsState(prototype) ? 'object' : undefined;
}

/** An instance with no fields, but getters or inherited values, would be sent as `{}`. */
function hidesItsState(prototype: object): boolean {
  const members = Object.entries(Object.getOwnPropertyDescriptors(prototype));
  return members.some(([key, { get, enumerable }]) => key !== '__proto__' && (get || enumerable));
}
