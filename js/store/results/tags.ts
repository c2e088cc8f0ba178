// In a stored result, each part that JSON cannot hold is written as `{ $: type, value }`.

export const LEFT_OUT = Symbol('left out');

/** No object starts deeper than this, so that the JSON and its tags keep to the wire's limit. */
export const DEEPEST = 59;

export const tagged = (type: keyof typeof FROM_CONTENT | keyof typeof VIEWS, value?: unknown) => ({
  $: type,
  value,
});

/** Returns the JSON of a value that is not an object, or `LEFT_OUT`. */
export function taggedScalar(value: unknown): unknown {
  if (value === undefined) return tagged('undefined');
  if (typeof value === 'bigint') return tagged('BigInt', String(value));
  if (typeof value === 'number') {
    return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : tagged('Number', String(value));
  }
  if (typeof value === 'string')
    return value.isWellFormed() ? value : tagged('String', JSON.stringify(value));
  return typeof value === 'boolean' || value === null ? value : LEFT_OUT;
}

const VIEWS = {
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  BigInt64Array,
  BigUint64Array,
  Float32Array,
  Float64Array,
};

const isView = (type: string): type is keyof typeof VIEWS => type in VIEWS;

/** Returns the JSON of a Buffer, an ArrayBuffer or a typed array, and otherwise undefined. */
export function taggedBytes(value: object, type: string): unknown {
  if (type === 'ArrayBuffer')
    return tagged(type, Buffer.from(value as ArrayBuffer).toString('base64'));
  if (!ArrayBuffer.isView(value) || !isView(type)) return undefined;
  const base64 = Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('base64');
  return tagged(Buffer.isBuffer(value) ? 'Buffer' : type, base64);
}

/** The bytes are copied, because a small Buffer shares its memory with others. */
const arrayBufferOf = (base64: string) => new Uint8Array(Buffer.from(base64, 'base64')).buffer;

const FROM_CONTENT = {
  undefined: () => undefined,
  BigInt,
  Number,
  String: (json: string): string => JSON.parse(json),
  Object: Object.fromEntries,
  Date: (time: number) => new Date(time),
  Map: (entries: [unknown, unknown][]) => new Map(entries),
  Set: (items: unknown[]) => new Set(items),
  Buffer: (base64: string) => Buffer.from(base64, 'base64'),
  ArrayBuffer: arrayBufferOf,
};

export function untag(json: unknown): unknown {
  if (typeof json !== 'object' || json === null) return json;
  if (Array.isArray(json)) return json.map(untag);
  if (!('$' in json)) return mapValues(json, untag);
  const { $: type, value } = json as ReturnType<typeof tagged>;
  if (isView(type)) return Reflect.construct(VIEWS[type], [arrayBufferOf(value as string)]);
  return (FROM_CONTENT[type] as (content: unknown) => unknown)(untag(value));
}

function mapValues(object: object, change: (value: unknown) => unknown): object {
  return Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value)]));
}
