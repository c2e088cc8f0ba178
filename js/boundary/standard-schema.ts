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
  warnings: string[];
}

/**
 * Gives a user's schema as plain JSON Schema, with a warning for each rule that stays behind.
 * `formats` is the contract's setting as the user wrote it: once they have chosen, there is no
 * warning about formats.
 */
export function toJsonSchema(source: unknown, formats?: string): ConvertedSchema {
  const lost: LostRule[] = [];
  const exported = isStandardSchema(source);
  const schema = copySchema(exported ? exportSchema(source, lost) : source, lost);
  if (exported) lost.push(...annotationsOnly(schema, formats));
  const warnings = new Set(lost.map(({ pointer, what }) => `at #${pointer}: ${what}`));
  return { schema, exported, warnings: [...warnings] };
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
function* annotationsOnly(root: JsonSchema, formats: string | undefined): Iterable<LostRule> {
  for (const [pointer, schema] of subschemas(root)) {
    if ('default' in schema) yield { pointer, what: 'the default is not filled in' };
    const hasPattern = 'pattern' in schema || 'allOf' in schema;
    if (formats === undefined && 'format' in schema && !hasPattern) {
      const what = `the format "${schema.format}" is checked only with formats: 'assert'`;
      yield { pointer, what };
    }
  }
}
