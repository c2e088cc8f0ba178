import {
  child,
  type LostRule,
  lostFlags,
  type Node,
  nativeSchema,
  subschemas,
} from '../plain-schema.js';
import {
  ASYNCHRONOUS,
  type Export,
  loosen,
  type Parser,
  type Path,
  pathsOf,
  takeMarks,
  unexportable,
} from './library.js';

interface ZodNode {
  _zod: { def: Def; bag: { Class?: unknown }; optin?: string; toJSONSchema?: unknown };
}

interface Def {
  type: string;
  check?: string;
  checks?: ZodNode[];
  coerce?: boolean;
  format?: string;
  pattern?: RegExp;
  protocol?: RegExp;
  hostname?: RegExp;
  values?: unknown[];
  shape?: Record<string, ZodNode>;
  in?: ZodNode;
  mode?: string;
  keyType?: ZodNode;
  items?: ZodNode[];
  discriminator?: string;
  defaultValue?: unknown;
}

interface Step {
  zodSchema: ZodNode;
  jsonSchema: Node;
  path: Path;
}

/** `loosen` says what may stay of the export under parse, where the rule makes it refuse too much. */
type Gap = Omit<LostRule, 'pointer'> & { loosen?: 'type' | 'nothing' };

const stricter = (what: string, loosen?: Gap['loosen']): Gap => ({
  what,
  effect: 'stricter',
  loosen,
});

const PIPE = 'transform(), preprocess() and pipe() are not run';
const GAPS: Record<string, Gap> = {
  custom: { what: 'refine() is not enforced' },
  property: { what: 'z.property() is not enforced' },
  overwrite: stricter(
    'trim(), toLowerCase() and the like are not applied; the text is checked as sent',
    'type',
  ),
  catch: stricter('catch() is not applied; a wrong value is refused', 'nothing'),
};

const LENGTHS = ['min_length', 'max_length', 'length_equals'];
/** zod exports a check only from a schema of the type that it is for, and not from a wrapper. */
const EXPORTED_CHECKS: Record<string, string[]> = {
  string: [...LENGTHS, 'string_format'],
  number: ['greater_than', 'less_than', 'multiple_of', 'number_format'],
  array: LENGTHS,
  tuple: LENGTHS,
};
const STANDARD_FORMAT = /^(date|time|date-time|duration|email|hostname|ipv4|ipv6|uri|uuid)$/;

export function exportZod(run: Export): Node {
  function override({ zodSchema, jsonSchema, path }: Step): void {
    const pointer = path.reduce(child, '');
    const { def } = zodSchema._zod;
    if (!zodSchema._zod.toJSONSchema) Object.assign(jsonSchema, beyondJson(zodSchema, run));
    const checks = [...(def.check ? [zodSchema] : []), ...(def.checks ?? [])].map(
      ({ _zod }) => _zod.def,
    );
    const gaps = [
      ...gapsOfSchema(def, jsonSchema),
      ...checks.flatMap((check) => [...gapsOfCheck(check, def.type, jsonSchema)]),
    ];
    for (const { what, effect, loosen: keep } of gaps) {
      const isLeftToZod = run.parse && keep && loosen(jsonSchema, keep);
      run.lost.push({ pointer, what, effect: isLeftToZod ? undefined : effect });
    }
    if (run.parse) allowAsZodDoes(def, jsonSchema);
    // A format of zod's own has a pattern or a warning by now, and its name means nothing elsewhere.
    const format = String(jsonSchema.format);
    const isOwn = checks.some((check) => check.format === format);
    if (isOwn && !STANDARD_FORMAT.test(format)) delete jsonSchema.format;
  }
  const schema = run.input({ unrepresentable: 'any', override });
  run.lost.push(...takeMarks(schema), ...closedIntersections(schema));
  return schema;
}

/** What to export for a type that zod gives up on. */
function beyondJson({ _zod: { def, bag } }: ZodNode, run: Export): Node | undefined {
  const type = bag.Class === Date ? 'date' : def.type;
  if (type === 'date' || type === 'bigint') return nativeSchema(type);
  if (type === 'undefined' || type === 'void') return { not: {} };
  if (/^(custom|transform|map|set|symbol|nan|function)$/.test(type)) {
    return unexportable(`z.${type}()`, type === 'custom' || type === 'transform', run);
  }
  const values =
    type === 'literal' ? def.values?.filter((value) => value !== undefined) : undefined;
  if (values?.length === 0) return { not: {} };
  if (!values?.some((value) => typeof value === 'bigint')) return undefined;
  return values.every((value) => typeof value === 'bigint')
    ? { ...nativeSchema('bigint'), const: undefined, enum: values.map(String) }
    : unexportable('a literal of big integers and other values', false, run);
}

function* gapsOfSchema(def: Def, exported: Node): Iterable<Gap> {
  if (def.type === 'catch') yield GAPS.catch;
  if (def.type === 'pipe') {
    yield def.in?._zod.def.type === 'transform' ? stricter(PIPE, 'nothing') : { what: PIPE };
  }
  // The string on the wire is what a coerced date or big integer was written for.
  if (def.coerce && def.type !== 'date' && def.type !== 'bigint') {
    yield stricter('coerce is not applied', 'nothing');
  }
  if (def.type === 'default' && typeof def.defaultValue === 'bigint') {
    yield { what: 'the default is not filled in', effect: 'output' };
  }
  if (
    def.items &&
    !('minItems' in exported || 'maxItems' in exported || def.items[0]?._zod.optin)
  ) {
    yield { what: "the tuple's length is not checked; a later zod exports it" };
  }
  if (def.type === 'record' && def.mode === 'loose' && !isOnePattern(def.keyType as ZodNode)) {
    yield stricter('looseRecord() also checks the keys that zod would let pass');
  }
}

function isOnePattern({ _zod: { def } }: ZodNode): boolean {
  const checks = [...(def.check ? [def] : []), ...(def.checks ?? []).map(({ _zod }) => _zod.def)];
  return def.type === 'string' && checks.length <= 1 && checks.every(({ pattern }) => pattern);
}

function* gapsOfCheck(check: Def, type: string, exported: Node): Iterable<Gap> {
  const { check: kind = '', format, pattern } = check;
  // z.custom() is its own check, and `beyondJson` has dealt with it.
  if (check.type === 'custom' && type === 'custom') return;
  if (kind in GAPS) return yield GAPS[kind];
  if (kind === 'describe' || kind === 'meta') return;
  if (!EXPORTED_CHECKS[type]?.includes(kind)) {
    return yield { what: `the "${format ?? kind}" check on z.${type}() is not enforced` };
  }
  if (check.protocol || check.hostname)
    yield { what: "the URL's protocol and hostname are not checked" };
  if (kind !== 'string_format') return;
  // zod exports only a string's last format, and counts regex() as one.
  if (!pattern && !(format === 'url' && exported.format === 'uri')) {
    yield { what: `the "${format}" check is not enforced` };
  }
  for (const { what } of lostFlags(pattern?.flags ?? '', '')) yield stricter(what, 'type');
  // zod checks these by code, and the pattern that it exports only comes near.
  if (format === 'ipv6' || format === 'cidrv6') {
    yield stricter(`the "${format}" pattern refuses forms such as ::ffff:1.2.3.4`, 'type');
  }
  if (format === 'credit_card' || format === 'iban') {
    yield { what: `the "${format}" checksum is not checked` };
  }
}

/** Under parse, for what a parent's export says about its children. */
function allowAsZodDoes({ type, shape, discriminator }: Def, exported: Node): void {
  if (shape && Array.isArray(exported.required)) {
    exported.required = exported.required.filter((key) => shape[key]?._zod.def.type !== 'catch');
  }
  // Branches that only zod's code tells apart would all match.
  if (type === 'union' && !discriminator && exported.oneOf) {
    exported.anyOf = exported.oneOf;
    delete exported.oneOf;
  }
}

/** zod pools the keys of an intersection's sides. In `allOf`, each side sees only its own. */
function* closedIntersections(root: Node): Iterable<LostRule> {
  const all = new Map(subschemas(root));
  function isClosed(side: Node, seen: Set<Node>): boolean {
    if (seen.has(side)) return false;
    seen.add(side);
    const target = typeof side.$ref === 'string' ? all.get(side.$ref.slice(1)) : undefined;
    const parts = [target, side.anyOf, side.oneOf].flat().filter(Boolean) as Node[];
    return (
      side.additionalProperties === false ||
      Object.keys(side.propertyNames ?? {}).length > 1 ||
      parts.some((part) => isClosed(part, seen))
    );
  }
  for (const [pointer, { allOf }] of all) {
    if (!Array.isArray(allOf) || !allOf.some((side) => isClosed(side, new Set()))) continue;
    const what = "a closed side of the intersection refuses the other side's fields; use extend()";
    yield { pointer, what, effect: 'stricter' };
  }
}

export interface ZodSchema {
  safeParse(value: unknown): { data?: unknown; error?: { issues: { path: Path }[] } };
}

/** For zod 3 and 4, whose `~standard.validate` answers a throw with a promise, as if it were asynchronous. */
export function zodParser(schema: ZodSchema): Parser {
  return (value) => {
    try {
      const { data, error } = schema.safeParse(value);
      return error ? { paths: pathsOf(error.issues), cause: error } : { value: data };
    } catch (cause) {
      if (/synchronous parse/i.test((cause as Error)?.message)) {
        throw new TypeError(ASYNCHRONOUS, { cause });
      }
      return { paths: [], cause };
    }
  };
}
