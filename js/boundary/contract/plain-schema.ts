import { tagOf } from '../plain-data.js';
import type { JsonSchema } from './schema-types.js';

export interface StandardSchema {
  '~standard': {
    vendor: string;
    jsonSchema?: { input(options: { target: string; libraryOptions?: object }): unknown };
  };
}

/** A rule that was written in a schema and will not be enforced. */
export interface LostRule {
  pointer: string;
  what: string;
}

type Node = Record<string | symbol, unknown>;

export function isStandardSchema(value: unknown): value is StandardSchema {
  // zod brands the JSON Schema that it generates too, and the user may have edited that since.
  const candidate = value as { '~standard'?: { vendor?: unknown }; $schema?: unknown } | null;
  return typeof candidate?.['~standard']?.vendor === 'string' && candidate.$schema === undefined;
}

/** Copies a schema as frozen JSON, and refuses whatever `JSON.stringify` would quietly change. */
export function copySchema(source: unknown, lost: LostRule[]): JsonSchema {
  if (typeof source === 'boolean') return copySchema(source ? {} : { not: {} }, lost);
  if (typeof source !== 'object' || source === null || Array.isArray(source)) {
    throw new Error('a schema must be a JSON Schema object, or a zod, ArkType or Valibot schema');
  }
  const ancestors = new Set<unknown>();

  function copy(value: unknown, pointer: string): unknown {
    if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
    if (Number.isFinite(value)) return value;
    const fault = ancestors.has(value) ? 'the schema contains itself; use $ref' : whyNotJson(value);
    if (fault) throw new Error(`at #${pointer}: ${fault}`);
    ancestors.add(value);
    const result = Array.isArray(value)
      ? Array.from(value, (item, index) => copy(item, `${pointer}/${index}`))
      : Object.fromEntries(
          Object.entries(fromTypeBox(value as Node, pointer, lost))
            .filter(([, member]) => member !== undefined)
            .map(([key, member]) => [key, copy(member, child(pointer, key))]),
        );
    ancestors.delete(value);
    return Object.freeze(result);
  }

  return copy(source, '') as JsonSchema;
}

function whyNotJson(value: unknown): string | undefined {
  if (isStandardSchema(value)) {
    return `a ${value['~standard'].vendor} schema cannot stand inside JSON Schema or a plain object`;
  }
  const kind = tagOf(value);
  if (kind === 'Object' && typeof (value as Node).toJSON === 'function') {
    return 'an object with toJSON() is not a schema; of a contract, take versions[n] or schema';
  }
  if (kind === 'Object' || kind === 'Array') return undefined;
  return `${kind === 'Number' || kind === 'Undefined' ? value : `a ${kind}`} is not JSON`;
}

/** TypeBox is JSON Schema, but for its draft 7 tuples and the code that it hangs on a schema. */
function fromTypeBox(node: Node, pointer: string, lost: LostRule[]): Node {
  const kind = node['~kind'] ?? node[Symbol.for('TypeBox.Kind')];
  if (typeof kind !== 'string') return node;
  if ('~refine' in node) lost.push({ pointer, what: 'Refine() is not enforced' });
  if ('~codec' in node || Symbol.for('TypeBox.Transform') in node) {
    lost.push({ pointer, what: 'the codec is not run' });
  }
  if (kind === 'Tuple' && node.$schema === undefined) {
    const { items, additionalItems: _, ...rest } = node;
    return { ...rest, prefixItems: (items as unknown[])?.length ? items : undefined, items: false };
  }
  if (tagOf(node.pattern) === 'RegExp') {
    const pattern = node.pattern as RegExp;
    lost.push(...lostFlags(pattern, pointer));
    return { ...node, pattern: pattern.source };
  }
  return node;
}

export function lostFlags(pattern: RegExp, pointer: string): LostRule[] {
  // The other flags do not change which strings a JSON Schema pattern matches.
  const flags = pattern.flags.replace(/[^imsy]/g, '');
  return flags ? [{ pointer, what: `the pattern is matched without its flags (${flags})` }] : [];
}

export function child(pointer: string, key: string | number): string {
  return `${pointer}/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`;
}

const HOLDS_ONE =
  /^(items|(additional|unevaluated)(Items|Properties)|propertyNames|contains|not|if|then|else)$/;
const HOLDS_MANY =
  /^(properties|patternProperties|dependen(cies|tSchemas)|\$defs|definitions|prefixItems|(all|any|one)Of)$/;

/** Every schema within a schema, with its JSON Pointer. */
export function* subschemas(schema: unknown, pointer = ''): Iterable<[string, JsonSchema]> {
  if (typeof schema !== 'object' || schema === null) return;
  yield [pointer, schema as JsonSchema];
  for (const [keyword, value] of Object.entries(schema)) {
    const isOldTuple = keyword === 'items' && Array.isArray(value);
    if (!isOldTuple && !HOLDS_MANY.test(keyword)) {
      if (HOLDS_ONE.test(keyword)) yield* subschemas(value, child(pointer, keyword));
      continue;
    }
    for (const [key, member] of Object.entries(value ?? {})) {
      yield* subschemas(member, child(child(pointer, keyword), key));
    }
  }
}
