import { tagOf } from '../plain-data.js';
import type { JsonSchema } from './schema-types.js';

/** A rule that was written in a schema and that the contract does not apply as written. */
export interface LostRule {
  pointer: string;
  what: string;
}

export type SchemaNode = Record<string | symbol, unknown>;

export const NATIVE_TYPE = 'x-queue-contract-type';

/**
 * The schema of a date or a big integer. Our validator reads only `NATIVE_TYPE`. The format and the
 * pattern are for other validators.
 */
export function nativeSchema(type: 'date' | 'bigint'): SchemaNode {
  const form = type === 'date' ? { format: 'date-time' } : { pattern: '^(?:0|-?[1-9][0-9]*)$' };
  return { type: 'string', ...form, [NATIVE_TYPE]: type };
}

/**
 * Returns the name of the library that made a Standard Schema, or undefined for any other value.
 */
export function vendorOf(value: unknown): string | undefined {
  const candidate = value as { '~standard'?: { vendor?: unknown }; $schema?: unknown } | null;
  const vendor = candidate?.['~standard']?.vendor;
  // zod also marks the JSON Schema that it generates. The user may have edited that, so a value
  // with `$schema` counts as plain JSON Schema.
  return typeof vendor === 'string' && candidate?.$schema === undefined ? vendor : undefined;
}

/** Copies a schema as frozen JSON, and refuses whatever `JSON.stringify` would quietly change. */
export function copySchema(source: unknown, lost: LostRule[]): JsonSchema {
  if (typeof source === 'boolean') return copySchema(source ? {} : { not: {} }, lost);
  if (Object.hasOwn(Object(source), 'ast') && typeof source === 'function') {
    throw new Error('an Effect schema must be wrapped in Schema.toStandardSchemaV1()');
  }
  if (typeof source !== 'object' || source === null || Array.isArray(source)) {
    throw new Error("a schema must be a JSON Schema object, or a Standard Schema such as zod's");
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
          Object.entries(fromTypeBox(value as SchemaNode, pointer, lost))
            .filter(([, member]) => member !== undefined)
            .map(([key, member]) => [key, copy(member, child(pointer, key))]),
        );
    ancestors.delete(value);
    return Object.freeze(result);
  }

  return copy(source, '') as JsonSchema;
}

function whyNotJson(value: unknown): string | undefined {
  const vendor = vendorOf(value);
  if (vendor) return `a ${vendor} schema cannot stand inside JSON Schema or a plain object`;
  const kind = tagOf(value);
  if (kind === 'Object' && typeof (value as SchemaNode).toJSON === 'function') {
    return 'an object with toJSON() is not a schema; of a contract, take versions[n] or schema';
  }
  if (kind === 'Object' || kind === 'Array') return undefined;
  return `${kind === 'Number' || kind === 'Undefined' ? value : `a ${kind}`} is not JSON`;
}

/**
 * Converts a TypeBox node to standard JSON Schema. TypeBox differs only in its dates, big integers
 * and draft 7 tuples, and in the code that it attaches to a schema.
 */
function fromTypeBox(node: SchemaNode, pointer: string, lost: LostRule[]): SchemaNode {
  const kind = node['~kind'] ?? node[Symbol.for('TypeBox.Kind')];
  if (typeof kind !== 'string') return node;
  if ('~refine' in node) lost.push({ pointer, what: 'Refine() is not enforced' });
  if ('~codec' in node || Symbol.for('TypeBox.Transform') in node) {
    lost.push({ pointer, what: 'the codec is not run' });
  }
  if (kind === 'Date' || kind === 'BigInt') {
    if (
      Object.keys(node).some((keyword) => /^(exclusiveM|m)(inimum|aximum|ultipleOf)/.test(keyword))
    ) {
      lost.push({ pointer, what: `the bounds of a ${kind} are not enforced` });
    }
    const { title, description } = node;
    return { title, description, ...nativeSchema(kind === 'Date' ? 'date' : 'bigint') };
  }
  if (kind === 'Tuple' && node.$schema === undefined) {
    const { items, additionalItems: _, ...rest } = node;
    return { ...rest, prefixItems: (items as unknown[])?.length ? items : undefined, items: false };
  }
  if (tagOf(node.pattern) === 'RegExp') {
    const pattern = node.pattern as RegExp;
    const what = lostFlags(pattern.flags);
    if (what) lost.push({ pointer, what });
    return { ...node, pattern: pattern.source };
  }
  return node;
}

/** Returns the warning for a pattern whose flags are dropped, or undefined if no flag matters. */
export function lostFlags(allFlags: string): string | undefined {
  // The other flags do not change which strings a JSON Schema pattern matches.
  const flags = allFlags.replace(/[^imsy]/g, '');
  return flags ? `the pattern is matched without its flags (${flags})` : undefined;
}

export function child(pointer: string, key: string | number): string {
  return `${pointer}/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`;
}

const HOLDS_ONE =
  /^(items|(additional|unevaluated)(Items|Properties)|propertyNames|contains|not|if|then|else)$/;
const HOLDS_MANY =
  /^(properties|patternProperties|dependen(cies|tSchemas)|\$defs|definitions|prefixItems|(all|any|one)Of)$/;

/** Every schema within a schema, with its JSON Pointer. */
export function* subschemas(schema: unknown, pointer = ''): Iterable<[string, SchemaNode]> {
  if (typeof schema !== 'object' || schema === null) return;
  yield [pointer, schema as SchemaNode];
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
