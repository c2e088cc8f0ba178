// In a stored result, each part that JSON cannot hold is written as `{ $: type, value }`.

export const LEFT_OUT = Symbol('left out');

/** No object starts deeper than this, so that the JSON and its tags keep to the wire's limit. */
export const DEEPEST = 59;

export const tagged = (type: keyof typeof FROM_CONTENT, value?: unknown) => ({ $: type, value });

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
  Uint8Array: (base64: string) => new Uint8Array(Buffer.from(base64, 'base64')),
};

export function untag(json: unknown): unknown {
  if (typeof json !== 'object' || json === null) return json;
  if (Array.isArray(json)) return json.map(untag);
  if (!('$' in json)) return mapValues(json, untag);
  const { $: type, value } = json as ReturnType<typeof tagged>;
  return (FROM_CONTENT[type] as (content: unknown) => unknown)(untag(value));
}

function mapValues(object: object, change: (value: unknown) => unknown): object {
  return Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value)]));
}
