import {
  copySchema,
  isStandardSchema,
  type LostRule,
  type StandardSchema,
  subschemas,
} from './plain-schema.js';
import type { JsonSchema } from './schema-types.js';
import { exportInput } from './schema-vendors.js';

export interface ConvertedSchema {
  schema: JsonSchema;
  /** Whether it came from a library through Standard JSON Schema. */
  exported: boolean;
  lost: LostRule[];
}

/** A contract keeps only what a library exported, from which its losses cannot be found again. */
const converted = new WeakMap<object, ConvertedSchema>();

/** Gives a user's schema as frozen, plain JSON Schema, with the rules that stay behind. */
export function toJsonSchema(source: unknown): ConvertedSchema {
  const known = converted.get(source as object);
  if (known) return known;
  const lost: LostRule[] = [];
  const exported = isStandardSchema(source);
  const schema = copySchema(exported ? exportSchema(source, lost) : source, lost);
  if (exported) lost.push(...annotationsOnly(schema));
  const result = { schema, exported, lost };
  converted.set(schema, result);
  return result;
}

function exportSchema(source: StandardSchema, lost: LostRule[]): unknown {
  const { vendor, jsonSchema } = source['~standard'];
  if (jsonSchema === undefined) {
    const cure =
      vendor === 'valibot'
        ? 'wrap it in toStandardJsonSchema() from @valibot/to-json-schema'
        : 'upgrade the library, or pass the JSON Schema that it generates';
    throw new Error(`this ${vendor} schema does not implement Standard JSON Schema: ${cure}`);
  }
  try {
    return exportInput(source, jsonSchema, lost);
  } catch (cause) {
    const reason = (cause as Error).message;
    throw new Error(`${reason} (in ${vendor}'s export to JSON Schema)`, { cause });
  }
}

/** Rules that the library acts on, but exports as keywords that check nothing. */
function* annotationsOnly(root: JsonSchema): Iterable<LostRule> {
  for (const [pointer, schema] of subschemas(root)) {
    if ('default' in schema) yield { pointer, what: 'the default is not filled in' };
    if ('contentEncoding' in schema && !hasPattern(schema)) {
      yield { pointer, what: `the encoding "${schema.contentEncoding}" is not checked` };
    }
  }
}

/** What `formats: 'ignore'` leaves unchecked. Beside most of its formats, a library puts a pattern. */
export function* ignoredFormats({ schema: root, exported }: ConvertedSchema): Iterable<LostRule> {
  for (const [pointer, schema] of subschemas(root)) {
    // No library has a pattern for URLs, so one that stands there is the user's own.
    const isCovered = exported && hasPattern(schema) && schema.format !== 'uri';
    if (!('format' in schema) || isCovered) continue;
    yield { pointer, what: `the format "${schema.format}" is checked only with formats: 'assert'` };
  }
}

/** Libraries export a second pattern under `allOf`. */
function hasPattern(schema: JsonSchema): boolean {
  return 'pattern' in schema || 'allOf' in schema;
}
