// A user's schema, from any library, as plain JSON Schema and the rules that stay behind.

import { tagOf } from '../plain-data.js';
import { type ArkType, exportArkType } from './libraries/arktype.js';
import {
  type Export,
  type Parser,
  type StandardSchema,
  standardParser,
  TARGET,
} from './libraries/library.js';
import { exportValibot } from './libraries/valibot.js';
import { exportZod, type ZodSchema, zodParser } from './libraries/zod.js';
import { exportZod3, isZod3 } from './libraries/zod3.js';
import {
  copySchema,
  type LostRule,
  NATIVE_TYPE,
  type Node,
  subschemas,
  vendorOf,
} from './plain-schema.js';
import type { JsonSchema } from './schema-types.js';

/** On a version's schema: the places in a message where, under parse, the library checks more. */
export const UNEXPORTED = 'x-queue-contract-unexported';

export interface ConvertedSchema {
  schema: JsonSchema;
  /** The library that exported it, and the schema as the user wrote it there. */
  library?: { vendor: string; source: unknown };
  /** If the library is to run on each message. */
  parser?: Parser;
  lost: LostRule[];
}

/** A contract keeps only what a library exported, from which neither its code nor its losses follow. */
const converted = new WeakMap<object, ConvertedSchema>();

/** The schema comes back frozen. */
export function toJsonSchema(given: unknown, parse: boolean): ConvertedSchema {
  const known = converted.get(given as object);
  if (known && (!known.library || Boolean(known.parser) === parse)) return known;
  const source = known?.library?.source ?? given;
  const vendor = isZod3(source) ? 'zod' : vendorOf(source);
  const lost: LostRule[] = [];
  const result = vendor
    ? fromLibrary(source, vendor, parse)
    : { schema: copySchema(source, lost), lost };
  converted.set(result.schema, result);
  return result;
}

function fromLibrary(source: unknown, vendor: string, parse: boolean): ConvertedSchema {
  const lost: LostRule[] = [];
  const schema = runExport(source, vendor, parse, lost);
  lost.push(...annotationsOnly(schema, vendor));
  dropUnstableDefaults(schema, parse ? undefined : () => runExport(source, vendor, parse, []));
  escapeReferences(schema);
  const library = { vendor, source };
  if (!parse) return { schema: copySchema(schema, lost), library, lost };

  const unchecked = [...lost, ...uncheckedFormats(schema, vendor)].filter(
    ({ effect }) => effect !== 'output',
  );
  const paths = [...new Set(unchecked.map(({ pointer }) => pathInMessage(pointer)))].sort();
  const marked = paths.length > 0 ? { ...schema, [UNEXPORTED]: paths } : schema;
  const stricter = lost.filter(({ effect }) => effect === 'stricter');
  const parser =
    vendor === 'zod' ? zodParser(source as ZodSchema) : standardParser(source as StandardSchema);
  return { schema: copySchema(marked, stricter), library, parser, lost: stricter };
}

function runExport(source: unknown, vendor: string, parse: boolean, lost: LostRule[]): Node {
  const exporter = (source as Partial<StandardSchema>)['~standard']?.jsonSchema;
  if (exporter === undefined && !isZod3(source)) {
    const cure =
      vendor === 'valibot'
        ? 'wrap it in toStandardJsonSchema() from @valibot/to-json-schema'
        : 'upgrade the library, or pass the JSON Schema that it generates';
    throw new Error(`this ${vendor} schema does not implement Standard JSON Schema: ${cure}`);
  }
  const run: Export = {
    input: (libraryOptions) => exporter?.input({ target: TARGET, libraryOptions }) as Node,
    parse,
    lost,
  };
  try {
    if (isZod3(source)) return exportZod3(source, run);
    if (vendor === 'zod') return exportZod(run);
    if (vendor === 'arktype') return exportArkType(source as ArkType, run);
    if (vendor === 'valibot') return exportValibot(run);
    // Nothing says what another library's export leaves out.
    if (parse) lost.push({ pointer: '', what: `${vendor} may check more` });
    return structuredClone(run.input());
  } catch (cause) {
    const reason = (cause as Error).message;
    throw new Error(`${reason} (in ${vendor}'s export to JSON Schema)`, { cause });
  }
}

/** As far as a pointer into a schema goes through fields. */
function pathInMessage(pointer: string): string {
  const steps = pointer.match(/^(\/properties\/[^/]*|\/(any|one|all)Of\/\d+)*/)?.[0] ?? '';
  return steps.replace(/\/properties(\/[^/]*)|\/\w+\/\d+/g, '$1');
}

/** Rules that the library acts on, but exports as keywords that check nothing. */
function* annotationsOnly(root: Node, vendor: string): Iterable<LostRule> {
  for (const [pointer, schema] of subschemas(root)) {
    if ('default' in schema)
      yield { pointer, what: 'the default is not filled in', effect: 'output' };
    if ('contentEncoding' in schema && !hasOwnPattern(schema, vendor)) {
      yield { pointer, what: `the encoding "${schema.contentEncoding}" is not checked` };
    }
    if ('contentMediaType' in schema) {
      yield { pointer, what: `the text is not checked to be ${schema.contentMediaType}` };
    }
  }
}

/** What `formats: 'ignore'` leaves unchecked. */
export function* uncheckedFormats(root: Node, vendor: string | undefined): Iterable<LostRule> {
  for (const [pointer, schema] of subschemas(root)) {
    // No library has a pattern for URLs, so one that stands there is the user's own.
    const isCovered = hasOwnPattern(schema, vendor) && schema.format !== 'uri';
    if (!('format' in schema) || isCovered || NATIVE_TYPE in schema) continue;
    yield { pointer, what: `the format "${schema.format}" is checked only with formats: 'assert'` };
  }
}

/** Libraries but Valibot put a pattern beside a format, and a second pattern under `allOf`. */
function hasOwnPattern(schema: Node, vendor: string | undefined): boolean {
  return vendor !== undefined && vendor !== 'valibot' && ('pattern' in schema || 'allOf' in schema);
}

/**
 * A default that a function makes, such as an id or the time, would change the contract file on
 * each run. Libraries do not say which those are, so a second export is compared with the first.
 * Without one, no default is kept: the library fills them in.
 */
function dropUnstableDefaults(root: Node, exportAgain?: () => Node): void {
  const holders = [...subschemas(root)].filter(([, schema]) => 'default' in schema);
  const again = new Map(holders.length > 0 ? subschemas(exportAgain?.()) : []);
  for (const [pointer, schema] of holders) {
    const text = stableText(schema.default);
    const isSame = exportAgain && text && text === stableText(again.get(pointer)?.default);
    if (!isSame) delete schema.default;
  }
}

/** Undefined for a value that holds a Date, a big integer or the present time. */
function stableText(value: unknown): string | undefined {
  let isStable = true;
  const text = JSON.stringify(value, function (this: Node, key, member) {
    const isNative = typeof member === 'bigint' || tagOf(this[key]) === 'Date';
    isStable &&= !isNative && !isNow(member);
    return isNative ? null : member;
  });
  return isStable ? text : undefined;
}

/** Two exports may well fall within one millisecond. */
function isNow(value: unknown): boolean {
  const times = typeof value === 'number' ? [value, 1000 * value] : [Date.parse(String(value))];
  return times.some((time) => Math.abs(time - Date.now()) < 60_000);
}

/** A library puts a schema's name into `$ref` as it is, spaces and all. */
function escapeReferences(root: Node): void {
  for (const [, schema] of subschemas(root)) {
    if (typeof schema.$ref !== 'string' || !schema.$ref.startsWith('#/')) continue;
    const notInUri = /%(?![\da-f]{2})|[^\w%~!$&'()*+,;=:@/?.-]/giu;
    schema.$ref = `#${schema.$ref.slice(1).replace(notInUri, encodeURIComponent)}`;
  }
}
