// Distinguishes plain data from objects that JSON.stringify would change or lose parts of.

const { propertyIsEnumerable: isEnumerable } = Object.prototype;

/**
 * Returns undefined for plain data, or else the object's kind as src/report/wording.rs names it.
 */
export function whyNotData(object: object): string | undefined {
  // Read `toJSON` first: V8 then knows the object's layout, and need not look up its prototype.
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

/** Returns the built-in tag, such as 'Date'. Unlike `instanceof`, it works across realms. */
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

/**
 * Whether the object inherits data, as from `Object.create(defaults)`. Methods and the members of
 * Object.prototype do not count.
 */
function inheritsFields(object: object): boolean {
  for (const key in object) {
    if (Object.hasOwn(object, key) || key in Object.prototype) continue;
    if (typeof Reflect.get(object, key) !== 'function') return true;
  }
  return false;
}
