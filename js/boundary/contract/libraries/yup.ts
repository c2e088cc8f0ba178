// Exports a Yup schema. Yup coerces almost any value to the declared type. So only the field names,
// the dates and the defaults are exported, and Yup does all the checking.

import type { Path } from '../../codec/checks.js';
import { readPath } from '../fields.js';
import type { SchemaNode } from '../plain-schema.js';
import { withDefault } from './annotations.js';
import { UNSEEN, withGaps } from './gaps.js';
import { COERCED_DATE, outline } from './nodes.js';

/** A schema, a `lazy()` or a `ref()`. */
export interface Yup {
  type?: string;
  spec?: { default?: unknown; types?: Yup | Yup[] };
  fields?: Record<string, Yup>;
  innerType?: Yup;
  conditions?: unknown[];
  transforms?: ((value: unknown, sent: unknown, schema: Yup, options: object) => unknown)[];
  tests?: { OPTIONS?: { test: unknown } }[];
  builder?: unknown;
  describe(): unknown;
  resolve(options: { value: unknown; parent: unknown }): Yup;
}

export function readYup(source: Yup): SchemaNode {
  // Defaults are left out of the fingerprinted rules, since a default may be the current time.
  const rules = JSON.stringify(source.describe(), function (this: Yup, key, value) {
    if (key === 'default' && typeof this.type === 'string') return undefined;
    return value instanceof RegExp ? String(value) : value;
  });
  const functions = partsOf(source).map(({ tests, transforms, builder }) => [
    tests?.map(({ OPTIONS }) => OPTIONS?.test),
    transforms,
    builder,
  ]);
  return withGaps(fromYup(source, false), { code: [rules, functions, UNSEEN] });
}

const tupleIn = ({ spec }: Yup) => (Array.isArray(spec?.types) ? spec.types : undefined);

function partsOf(schema: Yup): Yup[] {
  const { fields = {}, innerType } = schema;
  const inner = [Object.values(fields), innerType ?? tupleIn(schema) ?? []].flat();
  return [schema, ...inner.flatMap(partsOf)];
}

/** Whether only a value can tell which fields are declared, here or further down. */
function dependsOnValue({ type = '', conditions = [], transforms = [] }: Yup): boolean {
  const hasCode = conditions.length + transforms.length > 0;
  return type === 'lazy' || (hasCode && /^(mixed|object|array|tuple)$/.test(type));
}

function fromYup(source: Yup, isWithinOpen: boolean): SchemaNode {
  const { type, fields = {}, innerType, spec } = source;
  const isOpen = isWithinOpen || dependsOnValue(source);
  const part = (inner: Yup) => fromYup(inner, isOpen);
  const entries = Object.entries(fields);
  let schema: SchemaNode = {};
  if (type === 'date') schema = COERCED_DATE;
  else if (type === 'tuple') schema = { prefixItems: tupleIn(source)?.map(part) };
  else if (innerType) schema = { items: part(innerType) };
  else if (entries.length > 0) {
    // No field is exported as required, since `when()` may make any field optional.
    const named = entries.map(([name, field]) => [name, part(field), false] as const);
    schema = outline(named, isOpen ? {} : 'keep');
  }
  return spec?.default === undefined ? schema : withDefault(schema, spec.default);
}

/**
 * Returns a function that finds a message's undeclared fields, if the export cannot say them all. It
 * takes the message as it was sent and as Yup has returned it.
 */
export function undeclaredFinder(source: Yup) {
  if (!partsOf(source).some(dependsOnValue)) return undefined;
  return (message: unknown, output: unknown): Path[] => {
    function find(given: Yup | undefined, sent: unknown, path: Path): Path[] {
      if (!given || typeof sent !== 'object' || sent === null) return [];
      const parent = path.length > 0 ? readPath(output, path.slice(0, -1)) : undefined;
      const schema = given.resolve({ value: sent, parent });
      const { fields = {}, innerType, transforms = [] } = schema;
      // A transform may rename fields, as `camelCase()` does.
      const value = transforms.reduce<unknown>(
        (last, transform) => transform.call(schema, last, sent, schema, {}),
        sent,
      );
      if (Array.isArray(value)) {
        return value.flatMap((item, at) =>
          find(innerType ?? tupleIn(schema)?.[at], item, [...path, at]),
        );
      }
      if (Object.keys(fields).length === 0) return [];
      return Object.entries(value ?? {}).flatMap(([name, member]) =>
        Object.hasOwn(fields, name)
          ? find(fields[name], member, [...path, name])
          : [[...path, name]],
      );
    }
    return find(source, message, []);
  };
}
