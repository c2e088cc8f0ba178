// Exports a Joi schema from the result of its `describe()`. Joi coerces almost any value to the
// declared type. So only the field names and the dates are exported, and Joi does all the checking.

import type { SchemaNode } from '../plain-schema.js';
import { withGaps } from './gaps.js';
import { COERCED_DATE, type ExportedField, ifItFits, outline } from './nodes.js';

interface JoiDescription {
  type: string;
  flags?: {
    presence?: string;
    unknown?: boolean;
    default?: unknown;
    failover?: unknown;
    result?: string;
  };
  preferences?: JoiPreferences;
  keys?: Record<string, JoiDescription>;
  items?: JoiDescription[];
  matches?: JoiChoice[];
  whens?: JoiChoice[];
  patterns?: unknown;
  renames?: unknown;
  ordered?: unknown;
}

interface JoiChoice extends Partial<Record<'schema' | 'then' | 'otherwise', JoiDescription>> {
  switch?: JoiChoice[];
}

interface JoiPreferences {
  presence?: string;
  allowUnknown?: boolean;
  stripUnknown?: unknown;
}

export function readJoi(source: { describe(): JoiDescription }): SchemaNode {
  const description = source.describe();
  return withGaps(fromJoi(description, {}), { code: [description] });
}

/** `isCertain` is false under a `when()`, which may change any rule but adds only known fields. */
function fromJoi(given: JoiDescription, inherited: JoiPreferences, isCertain = true): SchemaNode {
  if (given.whens) return fromJoi(withEveryBranch(given), inherited, false);
  const { type, flags = {}, keys, items, matches, renames } = given;
  const preferences = { ...inherited, ...given.preferences };
  const isExact = isCertain && flags.failover === undefined;
  const part = (inner: JoiDescription) => fromJoi(inner, preferences, isExact);
  const anyOf = (all: JoiDescription[]) =>
    all.some(isFreeForm) ? {} : anyOfObjects(all.map(part));
  if (type === 'date') return flags.result === 'raw' || !isCertain ? {} : COERCED_DATE;
  if (items && !given.ordered) return { items: anyOf(items) };
  if (matches) return anyOf(matches.flatMap(branchesOf));
  if (!keys) return {};
  const fields = Object.entries(keys).map(([name, field]): ExportedField => {
    const isRequired = (field.flags?.presence ?? preferences.presence) === 'required';
    const isSent = !renames && !field.whens && field.flags?.default === undefined;
    return [name, part(field), isRequired && isSent && isExact];
  });
  if (given.patterns || renames || flags.unknown || preferences.allowUnknown) {
    return outline(fields, {});
  }
  return outline(fields, isExact && !preferences.stripUnknown ? false : 'keep');
}

function branchesOf({ schema, then, otherwise, switch: cases = [] }: JoiChoice): JoiDescription[] {
  return [schema ?? then ?? [], otherwise ?? [], cases.flatMap(branchesOf)].flat();
}

function isFreeForm({ type, keys, items, matches, flags }: JoiDescription): boolean {
  const mayHoldFields = /^(any|object|array|link)$/.test(type) && flags?.presence !== 'forbidden';
  return mayHoldFields && !(keys ?? items ?? matches);
}

/**
 * Joi adds the chosen branch of a `when()` to the schema that it is on. This adds every branch, so
 * that a field is declared if any of them declares it.
 */
function withEveryBranch({ whens = [], ...base }: JoiDescription): JoiDescription {
  const branches = whens.flatMap(branchesOf);
  const isExhaustive = whens.every((when) => (when.switch?.at(-1) ?? when).otherwise);
  if (isFreeForm(base) && (!isExhaustive || branches.some(isFreeForm))) return base;
  return branches.reduce(withBranch, base);
}

function withBranch(base: JoiDescription, branch: JoiDescription): JoiDescription {
  const added = branch.whens ? withEveryBranch(branch) : branch;
  const merged = { ...added, ...base, flags: { ...added.flags, ...base.flags } };
  if (base.items && added.items) merged.items = [...base.items, ...added.items];
  if (base.matches && added.matches) merged.matches = [...base.matches, ...added.matches];
  if (!base.keys) return merged;
  const keys = { ...base.keys };
  for (const [name, field] of Object.entries(added.keys ?? {})) {
    const known = keys[name];
    keys[name] = known ? { ...known, whens: [...(known.whens ?? []), { schema: field }] } : field;
  }
  return { ...merged, keys };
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
  return ifItFits({ anyOf: typed });
}
