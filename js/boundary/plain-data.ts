// Tells objects that JSON carries whole from those that it would change.

const { propertyIsEnumerable: isEnumerable } = Object.prototype;

/** What `object` is, in the words of src/report/wording.rs, or undefined if it is plain data. */
export function whyNotData(object: object): string | undefined {
  const kind = Array.isArray(object) ? undefined : whyNotRecord(object);
  if (kind !== undefined) return kind;
  return typeof (object as { toJSON?: unknown }).toJSON === 'function' ? 'toJSON' : undefined;
}

function whyNotRecord(object: object): string | undefined {
  const prototype: object | null = Object.getPrototypeOf(object);
  if (prototype !== Object.prototype && prototype !== null) {
    const kind = whyNotDataClass(object, prototype);
    if (kind !== undefined) return kind;
  }
  const symbols = Object.getOwnPropertySymbols(object);
  return symbols.length > 0 && symbols.some(isEnumerable, object) ? 'symbol key' : undefined;
}

/** The built-in tag, which an object from another realm has too: 'Date', 'Uint8Array'. */
export function tagOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}

function whyNotDataClass(object: object, prototype: object): string | undefined {
  const tag = tagOf(object);
  if (ArrayBuffer.isView(object) || tag.endsWith('ArrayBuffer')) return 'bytes';
  if (tag !== 'Object') return ['Date', 'Map', 'Set'].includes(tag) ? tag : 'object';
  return Object.keys(object).length === 0 && hidesItsState(prototype) ? 'object' : undefined;
}

/** An instance with no fields, but getters or inherited values, would be sent as `{}`. */
function hidesItsState(prototype: object): boolean {
  const members = Object.entries(Object.getOwnPropertyDescriptors(prototype));
  return members.some(([key, { get, enumerable }]) => key !== '__proto__' && (get || enumerable));
}
