// Tells objects that JSON carries whole from those that it would change.

const { propertyIsEnumerable: isEnumerable } = Object.prototype;

/** What `object` is, in the words of src/report/wording.rs, or undefined if it is plain data. */
export function whyNotData(object: object): string | undefined {
  // Read first, since V8 then knows the object's layout and need not look its prototype up.
  const hasToJson = typeof (object as { toJSON?: unknown }).toJSON === 'function';
  const kind = Array.isArray(object) ? undefined : whyNotRecord(object);
  return kind ?? (hasToJson ? 'toJSON' : undefined);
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
  const isOpaque = Object.keys(object).length === 0 && hasGetters(prototype);
  return isOpaque || inheritsFields(object) ? 'object' : undefined;
}

/** An instance with getters and no fields keeps its state private, and would be sent as `{}`. */
function hasGetters(prototype: object): boolean {
  const members = Object.entries(Object.getOwnPropertyDescriptors(prototype));
  return members.some(([key, { get }]) => key !== '__proto__' && get);
}

/** As from `Object.create(defaults)`. Methods are no fields, nor is what every object inherits. */
function inheritsFields(object: object): boolean {
  for (const key in object) {
    if (Object.hasOwn(object, key) || key in Object.prototype) continue;
    if (typeof Reflect.get(object, key) !== 'function') return true;
  }
  return false;
}
