// Converts a user's schema, from any library, to plain JSON Schema, and reports the rules that JSON
// Schema cannot express.

import type { Parsing } from './conversion.js';
import { type ArkNode, readArkType } from './libraries/arktype.js';
import { LENGTH_UNIT } from './libraries/checks.js';
import { type EffectNode, readEffect } from './libraries/effect.js';
import { Exporter } from './libraries/exporter.js';
import { allGaps, fieldNamesIn, withGaps } from './libraries/gaps.js';
import { readJoi } from './libraries/joi.js';
import { REPAIR, UNDECLARED } from './libraries/nodes.js';
import { parserOf, type StandardSchema } from './libraries/parser.js';
import { UNEXPORTED, unexportedIn } from './libraries/unexported.js';
import { readValibot, unwrapValibot } from './libraries/valibot.js';
import { readYup, undeclaredFinder, type Yup } from './libraries/yup.js';
import { isZod, readZod } from './libraries/zod.js';
import { isZod3, readZod3 } from './libraries/zod3.js';
import {
  copySchema,
  type LostRule,
  type SchemaNode,
  subschemas,
  vendorOf,
} from './plain-schema.js';
import type { JsonSchema } from './schema-types.js';

/** A keyword at the root of a library's exported schema. */
const LIBRARY = 'x-queue-contract-library';

const DRAFT = 'https://json-schema.org/draft/2020-12/schema';

interface Converted {
  schema: JsonSchema;
  /** The schema as the user wrote it in a library. */
  source?: unknown;
  parser?: Parsing;
  lost: (LostRule & { isFormat?: boolean | undefined })[];
}

/**
 * Remembers each conversion by the schema that it produced. A derived contract starts from that
 * schema, which alone reveals neither the parser nor the lost rules.
 */
const converted = new WeakMap<object, Converted>();

/** The schema comes back frozen, with a warning for each rule that will not be enforced. */
export function toJsonSchema(given: unknown, parse: boolean, formats = 'auto') {
  const { schema, parser, lost } = convert(given, parse);
  const warnings = lost
    .filter(({ isFormat }) => !isFormat || formats === 'auto')
    .map(({ pointer, what }) => `at #${pointer}: ${what}`);
  const paths = schema[UNEXPORTED];
  if (!parser && Array.isArray(paths)) {
    const places = paths.map((path) => path || 'the message').join(', ');
    warnings.push(`a schema library checks more of ${places} than this file holds`);
  }
  return { schema, parser, warnings };
}

function convert(given: unknown, parse: boolean): Converted {
  const known = converted.get(given as object);
  if (known && (!known.source || Boolean(known.parser) === parse)) return known;
  const source = known?.source ?? given;
  const vendor = isZod3(source) ? 'zod' : vendorOf(source);
  const lost: LostRule[] = [];
  const result = vendor
    ? fromLibrary(source, vendor, parse)
    : { schema: copySchema(source, lost), lost };
  converted.set(result.schema, result);
  return result;
}

function fromLibrary(source: unknown, vendor: string, parse: boolean): Converted {
  const exported = exportOf(source, vendor, parse);
  const gaps = allGaps(exported);
  for (const [pointer, { what, effect }] of gaps) {
    if (effect === 'fault') throw new Error(`at #${pointer}: ${what}`);
  }
  const isNeeded = gaps.length > 0;
  const parts = Array.from(subschemas(exported), ([, part]) => part);
  const repairs = parts.flatMap((part) => part[REPAIR] ?? []);
  for (const part of parts) {
    // A repair may hide a closed object's refusal, so encode must look for its other fields itself.
    if (repairs.length > 0 && part.additionalProperties === false) part[UNDECLARED] = 'keep';
    // Undeclared fields are not stripped if the library runs, since it must see what was sent. Nor
    // are they stripped with `parse: false`, which never changes a value.
    if (UNDECLARED in part && (isNeeded || !parse)) part[UNDECLARED] = 'keep';
    if (!parse) delete part[LENGTH_UNIT];
  }
  const root = { $schema: DRAFT, ...exported, [LIBRARY]: vendor };
  if (parse) {
    const parser: Parsing = {
      run: parserOf(source, vendor, fieldNameTest(exported)),
      isNeeded,
      preprocesses: repairs.includes('preprocess'),
      findUndeclared: vendor === 'yup' ? undeclaredFinder(source as Yup) : undefined,
    };
    const schema = copySchema({ ...root, ...unexportedIn(exported) }, []);
    return { schema, source, parser, lost: [] };
  }
  const lost = gaps.flatMap(([pointer, { what, isFormat }]) =>
    what === undefined ? [] : [{ pointer, what, isFormat }],
  );
  return { schema: copySchema(root, []), source, lost };
}

/** If the export shows no field at all, every word counts as a field's name. */
function fieldNameTest(exported: SchemaNode): (name: string) => boolean {
  let names: Set<string> | undefined;
  return (name) => {
    names ??= new Set(fieldNamesIn(exported));
    return names.size > 0 ? names.has(name) : /^[a-z_]\w*$/i.test(name);
  };
}

function exportOf(source: unknown, vendor: string, parse: boolean): SchemaNode {
  if (isZod(source)) return Exporter.run(source, readZod, parse);
  if (isZod3(source)) {
    const schema = Exporter.run(source, readZod3, parse);
    const what = "with parse: false, only a zod 3 schema's types and fields are enforced";
    return parse ? schema : withGaps(schema, { what });
  }
  const valibot = vendor === 'valibot' ? unwrapValibot(source) : undefined;
  if (valibot) return Exporter.run(valibot, readValibot, parse);
  const { internal, ast } = source as { internal?: ArkNode; ast?: EffectNode };
  if (vendor === 'arktype' && internal) return Exporter.run(internal, readArkType, parse);
  if (vendor === 'effect' && ast) {
    // Always run Effect, since options that were given alongside the schema may change its output.
    return withGaps(Exporter.run(ast, readEffect, parse), { effect: 'output' });
  }
  if (vendor === 'joi' && parse) return readJoi(source as Parameters<typeof readJoi>[0]);
  if (vendor === 'yup' && parse) return readYup(source as Yup);
  return ownExport(source as StandardSchema, parse);
}

/** Uses the export of a library that we cannot read. What it omits is unknown, so it gets a gap. */
function ownExport(
  { '~standard': { vendor, jsonSchema } }: StandardSchema,
  parse: boolean,
): SchemaNode {
  const gap = { what: `${vendor} may check more than it exports` };
  try {
    if (!jsonSchema) throw new Error('it does not implement Standard JSON Schema');
    return withGaps(
      structuredClone(jsonSchema.input({ target: 'draft-2020-12' })) as SchemaNode,
      gap,
    );
  } catch (cause) {
    if (parse) return withGaps({}, gap);
    const reason = (cause as Error).message;
    throw new Error(`this ${vendor} schema needs parse: true, since ${reason}`, { cause });
  }
}
