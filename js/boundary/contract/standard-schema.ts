// A user's schema, from any library, as plain JSON Schema and the rules that stay behind.

import { fingerprint } from '../wasm/core.js';
import type { Parsing } from './conversion.js';
import { type ArkNode, readArkType } from './libraries/arktype.js';
import { LENGTH_UNIT } from './libraries/checks.js';
import { readJoi, readYup } from './libraries/descriptions.js';
import { type EffectNode, readEffect } from './libraries/effect.js';
import { Exporter } from './libraries/exporter.js';
import { allGaps, codeText, type Gap, withGaps } from './libraries/gaps.js';
import { UNDECLARED } from './libraries/nodes.js';
import { parserOf, type StandardSchema } from './libraries/parser.js';
import { readValibot, unwrapValibot } from './libraries/valibot.js';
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

// These three stand at the root of a library's export.
const LIBRARY = 'x-queue-contract-library';
/** The places in a message where the library checks more. */
const UNEXPORTED = 'x-queue-contract-unexported';
/** For each of those, a fingerprint of that code. It ends in `?` if some of it cannot be seen. */
const CODE = 'x-queue-contract-code';

const DRAFT = 'https://json-schema.org/draft/2020-12/schema';

interface Converted {
  schema: JsonSchema;
  /** The schema as the user wrote it in a library. */
  source?: unknown;
  parser?: Parsing;
  lost: (LostRule & { isFormat?: boolean | undefined })[];
}

/** A contract keeps only what was exported, from which neither its code nor its losses follow. */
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
  for (const [, part] of subschemas(exported)) {
    // Where the library runs, it must see what was sent. Where it is turned off, nothing is changed.
    if (UNDECLARED in part && (isNeeded || !parse)) part[UNDECLARED] = 'keep';
    if (!parse) delete part[LENGTH_UNIT];
  }
  const root = { $schema: DRAFT, ...exported, [LIBRARY]: vendor };
  if (parse) {
    const parser = { run: parserOf(source, vendor), isNeeded };
    return { schema: copySchema({ ...root, ...unexported(gaps) }, []), source, parser, lost: [] };
  }
  const lost = gaps.flatMap(([pointer, { what, isFormat }]) =>
    what === undefined ? [] : [{ pointer, what, isFormat }],
  );
  return { schema: copySchema(root, []), source, lost };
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
    // Options that it was given beside the schema may change what Effect does.
    return withGaps(Exporter.run(ast, readEffect, parse), { effect: 'output' });
  }
  if (vendor === 'joi' && parse) return readJoi(source as Parameters<typeof readJoi>[0]);
  if (vendor === 'yup' && parse) return readYup(source as Parameters<typeof readYup>[0]);
  return ownExport(source as StandardSchema, parse);
}

/** Nothing says what another library's export leaves out. */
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

function unexported(gaps: [pointer: string, gap: Gap][]): SchemaNode {
  const byPath = new Map<string, Gap[]>();
  for (const [pointer, gap] of gaps.filter(([, { effect }]) => effect !== 'output')) {
    const path = pathInMessage(pointer);
    byPath.set(path, [...(byPath.get(path) ?? []), gap]);
  }
  if (byPath.size === 0) return {};
  const paths = [...byPath.keys()].sort();
  const fingerprints = paths.flatMap((path) => {
    const here = byPath.get(path) as Gap[];
    if (here.some(({ code }) => code === undefined)) return [];
    const { text, isWhole } = codeText(here);
    return [[path, `${fingerprint(text)}${isWhole ? '' : '?'}`]];
  });
  return { [UNEXPORTED]: paths, [CODE]: Object.fromEntries(fingerprints) };
}

/** As far as a pointer into a schema goes through fields. */
function pathInMessage(pointer: string): string {
  const steps = pointer.match(/^(\/properties\/[^/]*|\/(any|one|all)Of\/\d+)*/)?.[0] ?? '';
  return steps.replace(/\/properties(\/[^/]*)|\/\w+\/\d+/g, '$1');
}
