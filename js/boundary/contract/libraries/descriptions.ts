// Exports a Joi or Yup schema from the result of its `describe()`. Both libraries coerce almost any
// value to the declared type. So only the field names and the dates are exported, and the library
// does all of the checking.

import { NATIVE_TYPE, type SchemaNode } from '../plain-schema.js';
import { UNSEEN, withGaps } from './gaps.js';
import { type ExportedField, objectOf } from './nodes.js';

interface JoiDescription {
  type: string;
  flags?: { presence?: string; unknown?: boolean; default?: unknown; result?: string };
  preferences?: JoiPreferences;
  keys?: Record<string, JoiDescription>;
  items?: JoiDescription[];
  matches?: Partial<Record<'schema' | 'then' | 'otherwise', JoiDescription>>[];
  patterns?: unknown;
  renames?: unknown;
  ordered?: unknown;
  whens?: unknown;
}

interface JoiPreferences {
  presence?: string;
  allowUnknown?: boolean;
}

interface YupDescription {
  type: string;
  optional?: boolean;
  default?: unknown;
  fields?: Record<string, YupDescription>;
  innerType?: YupDescription | YupDescription[];
}

const DATE = { [NATIVE_TYPE]: 'coerced-date' };

export function readJoi(source: { describe(): JoiDescription }): SchemaNode {
  const description = source.describe();
  return withGaps(fromJoi(description, {}), { code: [description] });
}

export function readYup(source: { describe(): YupDescription }): SchemaNode {
  const description = source.describe();
  // Defaults are left out of the fingerprinted rules, since a default may be the current time.
  const rules = JSON.stringify(description, (key, value) =>
    key === 'default' ? undefined : value,
  );
  return withGaps(fromYup(description), { code: [rules, UNSEEN] });
}

/** An object's schema without `type`, since the library may also accept null or cast a string. */
function outline(fields: ExportedField[], others: 'keep' | SchemaNode): SchemaNode {
  return { ...objectOf(fields, others), type: undefined };
}

function fromJoi(description: JoiDescription, inherited: JoiPreferences): SchemaNode {
  const { type, flags, keys, items, matches, whens } = description;
  const preferences = { ...inherited, ...description.preferences };
  const part = (inner: JoiDescription) => fromJoi(inner, preferences);
  if (whens) return {};
  if (type === 'date') return flags?.result === 'raw' ? {} : DATE;
  if (items && !description.ordered) return { items: anyOfObjects(items.map(part)) };
  if (matches?.every(({ schema }) => schema)) {
    return anyOfObjects(matches.map(({ schema }) => part(schema as JoiDescription)));
  }
  if (!keys) return {};
  const isLoose =
    description.patterns || description.renames || flags?.unknown || preferences.allowUnknown;
  const fields = Object.entries(keys).map(([name, field]): ExportedField => {
    const isRequired = (field.flags?.presence ?? preferences.presence) === 'required';
    const isCertain = !description.renames && !field.whens && field.flags?.default === undefined;
    return [name, part(field), isRequired && isCertain];
  });
  return outline(fields, isLoose ? {} : 'keep');
}

/**
 * Combines alternatives, giving each a type. An untyped branch without fields would match any
 * object, and so let every undeclared field through.
 */
function anyOfObjects(branches: SchemaNode[]): SchemaNode {
  if (branches.length === 1) return branches[0];
  const scalar = { not: { type: ['object', 'array'] } };
  const typed = branches.map((branch) => {
    if (branch.properties) return { ...branch, type: 'object' };
    return branch.items ? { ...branch, type: 'array' } : scalar;
  });
  // biome-ignore lint/suspicious/noThenProperty: it is JSON Schema's keyword.
  return { if: { anyOf: typed }, then: { anyOf: typed } };
}

function fromYup({ type, fields = {}, innerType }: YupDescription): SchemaNode {
  if (type === 'date') return DATE;
  if (Array.isArray(innerType)) return { prefixItems: innerType.map(fromYup) };
  if (innerType) return { items: fromYup(innerType) };
  const entries = Object.entries(fields);
  if (entries.length === 0) return {};
  // No field is exported as required, since `when()` may make any field optional.
  return outline(
    entries.map(([name, field]) => [name, fromYup(field), false]),
    'keep',
  );
}
