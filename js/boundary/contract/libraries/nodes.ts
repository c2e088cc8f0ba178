// The pieces of JSON Schema that every library's export is made of.

import { tagOf } from '../../plain-data.js';
import { nativeSchema, type SchemaNode } from '../plain-schema.js';
import { type Gap, gapsOf, withGaps } from './gaps.js';

/**
 * A keyword on a library's object. It says whether decode keeps or strips undeclared fields. Encode
 * refuses such fields by default.
 */
export const UNDECLARED = 'x-queue-contract-undeclared';

export const NEVER: SchemaNode = { not: {} };

export type ExportedField = readonly [name: string, schema: SchemaNode, isRequired: boolean];

/** `others` says what the library does with undeclared fields, or gives the schema for them. */
export function objectOf(
  fields: readonly ExportedField[],
  others: 'strip' | 'keep' | false | SchemaNode,
): SchemaNode {
  const required = fields.filter(([, , isRequired]) => isRequired).map(([name]) => name);
  return {
    type: 'object',
    properties: Object.fromEntries(fields.map(([name, schema]) => [name, schema])),
    required: required.length > 0 ? required : undefined,
    [typeof others === 'string' ? UNDECLARED : 'additionalProperties']: others,
  };
}

/**
 * JSON has only string keys. For any other key type, such as numbers, the library checks the keys.
 */
export function recordOf(key: SchemaNode, value: SchemaNode): SchemaNode {
  const record = { type: 'object', additionalProperties: value };
  if (key.type !== 'string') {
    return withGaps(record, { what: "the record's keys are not checked", code: [key] });
  }
  const hasRules = Object.keys(key).length > 1 || gapsOf(key).length > 0;
  return hasRules ? { ...record, propertyNames: key } : record;
}

export function tupleOf(
  items: readonly SchemaNode[],
  minItems: number,
  rest: SchemaNode | false,
): SchemaNode {
  return {
    type: 'array',
    prefixItems: items.length > 0 ? items : undefined,
    items: rest,
    minItems: minItems > 0 ? minItems : undefined,
  };
}

export function unionOf(branches: readonly SchemaNode[]): SchemaNode {
  const possible = branches.filter((branch) => branch !== NEVER);
  return possible.length > 1 ? { anyOf: possible } : (possible[0] ?? NEVER);
}

export function orNull(schema: SchemaNode): SchemaNode {
  return unionOf([schema, { type: 'null' }]);
}

/** The schema of a list of constants. Values that JSON cannot hold, such as NaN, are left out. */
export function constantsOf(all: readonly unknown[]): SchemaNode {
  const listing = (values: unknown[], base: SchemaNode) =>
    values.length === 0
      ? NEVER
      : { ...base, ...(values.length === 1 ? { const: values[0] } : { enum: values }) };
  const distinct = [...new Set(all)];
  const plain = distinct.filter(
    (value) => value === null || /^(string|boolean)$/.test(typeof value) || Number.isFinite(value),
  );
  const types = new Set(plain.map((value) => (value === null ? 'null' : typeof value)));
  const digits = distinct.filter((value) => typeof value === 'bigint').map(String);
  return unionOf([
    listing(plain, types.size === 1 ? { type: [...types][0] } : {}),
    listing(digits, nativeSchema('bigint')),
  ]);
}

/** Returns an enum's values, without the number-to-name entries that a numeric enum also has. */
export function enumValues(members: Record<string, unknown>): unknown[] {
  return Object.values(members).filter((value) => typeof members[value as string] !== 'number');
}

/** Adds keywords to a schema. Of two bounds the tighter is kept, and of two patterns both are. */
export function constrain(schema: SchemaNode, keywords: SchemaNode): SchemaNode {
  const result = { ...schema };
  for (const [keyword, value] of Object.entries(keywords)) {
    const known = result[keyword];
    if (value === undefined) continue;
    if (known === undefined) result[keyword] = value;
    else if (/^(min|exclusiveMin)/.test(keyword))
      result[keyword] = Math.max(Number(known), Number(value));
    else if (/^(max|exclusiveMax)/.test(keyword))
      result[keyword] = Math.min(Number(known), Number(value));
    else if (keyword !== 'pattern' && keyword !== 'multipleOf') result[keyword] = value;
    else result.allOf = [...((result.allOf as SchemaNode[]) ?? []), { [keyword]: value }];
  }
  return result;
}

/**
 * Copies the standard annotations from `notes`. Other metadata is ignored, since it could add
 * rules.
 */
export function annotate(
  schema: SchemaNode,
  notes: Record<string, unknown> | undefined,
): SchemaNode {
  const kept = ['title', 'description', 'deprecated', 'examples'].flatMap((name) => {
    const value = stableJson(notes?.[name]);
    return value === undefined ? [] : [[name, JSON.parse(value)]];
  });
  return kept.length > 0 ? { ...schema, ...Object.fromEntries(kept) } : schema;
}

/**
 * Adds a default to the schema, if its value is fixed. A generated default, such as an id or the
 * time, would change the contract file on each run. Libraries do not say which defaults are
 * generated, so the value is made twice and compared.
 */
export function withDefault(schema: SchemaNode, given: unknown): SchemaNode {
  const make = () => (typeof given === 'function' ? given() : given);
  const gap: Gap = { what: 'the default is not filled in', effect: 'output' };
  try {
    const text = stableJson(make());
    const isFixed = text !== undefined && text === stableJson(make());
    return withGaps(isFixed ? { ...schema, default: JSON.parse(text) } : schema, gap);
  } catch {
    // The function needs something that exists only while a message is read.
    return withGaps(schema, gap);
  }
}

/** Returns a value's JSON, or undefined if it holds a Date, a big integer or the current time. */
function stableJson(value: unknown): string | undefined {
  let isStable = true;
  const text = JSON.stringify(value, function (this: SchemaNode, key, member) {
    const isNative = typeof member === 'bigint' || tagOf(this[key]) === 'Date';
    isStable &&= !isNative && !isNow(member);
    return isNative ? null : member;
  });
  return isStable ? text : undefined;
}

/** Detects the current time, which two calls within one millisecond would show as a fixed value. */
function isNow(value: unknown): boolean {
  const times = typeof value === 'number' ? [value, 1000 * value] : [Date.parse(String(value))];
  return times.some((time) => Math.abs(time - Date.now()) < 60_000);
}
