// The pieces of JSON Schema that every library's export is made of.

import { NATIVE_TYPE, nativeSchema, type SchemaNode } from '../plain-schema.js';
import { gapsOf, withGaps } from './gaps.js';

/**
 * A keyword on a library's object. It says whether decode keeps or strips undeclared fields. Encode
 * refuses such fields by default.
 */
export const UNDECLARED = 'x-queue-contract-undeclared';

/**
 * A keyword on a schema that accepts any value, because the library may repair one that does not
 * fit.
 */
export const REPAIR = 'x-queue-contract-repair';
export type Repair = 'preprocess' | 'catch';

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

/**
 * Accepts any value. One that fits `schema` has its dates and undeclared fields recognised. With
 * `repair`, so do the undeclared fields of one that does not fit.
 */
export function ifItFits(schema: SchemaNode, repair?: Repair): SchemaNode {
  // biome-ignore lint/suspicious/noThenProperty: it is JSON Schema's keyword.
  return { if: schema, then: schema, ...(repair && { [REPAIR]: repair }) };
}

/** An object's schema without `type`, for a library that may also accept null or cast a string. */
export function outline(...object: Parameters<typeof objectOf>): SchemaNode {
  return { ...objectOf(...object), type: undefined };
}

export const COERCED_DATE: SchemaNode = { [NATIVE_TYPE]: 'coerced-date' };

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
