// Exports a Valibot schema to JSON Schema.

import { nativeSchema, type SchemaNode } from '../plain-schema.js';
import { annotate, fallbackCode, withDefault } from './annotations.js';
import {
  boundCheck,
  type Check,
  formatCheck,
  integerCheck,
  lengthCheck,
  multipleCheck,
  patternCheck,
  textCheck,
} from './checks.js';
import type { Exporter } from './exporter.js';
import { neverSent, UNSEEN, withGaps } from './gaps.js';
import {
  constantsOf,
  type ExportedField,
  NEVER,
  objectOf,
  orNull,
  recordOf,
  tupleOf,
  unionOf,
} from './nodes.js';
import type { StandardSchema } from './parser.js';

/** A schema, or an action in a pipe. */
export interface Valibot extends Record<'wrapped' | 'item' | 'key' | 'value' | 'rest', Valibot> {
  kind: string;
  type: string;
  async?: boolean;
  pipe?: Valibot[];
  fallback?: unknown;
  default?: unknown;
  entries: Record<string, Valibot>;
  items: Valibot[];
  options: Valibot[];
  literal?: unknown;
  class?: unknown;
  check?: unknown;
  getter(input: unknown): Valibot;
  requirement: never;
}

const FORMATS: Record<string, string> = {
  email: 'email',
  rfc_email: 'email',
  uuid: 'uuid',
  url: 'uri',
  iso_date: 'date',
  iso_timestamp: 'date-time',
  ipv4: 'ipv4',
  ipv6: 'ipv6',
};
/** These actions change only the TypeScript type. */
const TYPE_ONLY = /^(brand|flavor|readonly)$/;
/** The members in which an action keeps its settings and the user's functions. */
const SETTINGS = ['requirement', 'operation', 'config', 'form', 'locales', 'paths', 'initial'];
/** Valibot does not expose the functions of these actions. */
const HIDDEN = /^raw_(check|transform)$/;

/**
 * Returns the Valibot schema, even if it is wrapped in `toStandardJsonSchema()`. The wrapper does
 * not expose the schema. But its export looks the schema up in `referenceMap`, which a hook can
 * reach, so the hook intercepts that lookup.
 */
export function unwrapValibot(source: unknown): Valibot | undefined {
  if ((source as Valibot).kind === 'schema') return source as Valibot;
  let wrapped: Valibot | undefined;
  const overrideSchema = ({ referenceMap }: { referenceMap: { get(schema: Valibot): string } }) => {
    referenceMap.get = (schema) => {
      wrapped = schema;
      return 'any';
    };
  };
  const libraryOptions = { definitions: { any: { type: 'any' } }, overrideSchema };
  const { jsonSchema } = (source as StandardSchema)['~standard'];
  jsonSchema?.input({ target: 'draft-2020-12', libraryOptions });
  return wrapped;
}

export function readValibot(source: Valibot, exporter: Exporter<Valibot>): SchemaNode {
  const typed = source.pipe ? readPipe(source.pipe, exporter) : readType(source, exporter);
  // This gap makes the library run, so that an asynchronous schema is reported as a mistake.
  const schema = source.async ? withGaps(typed, { code: [] }) : typed;
  return 'fallback' in source
    ? exporter.widen(schema, 'fallback() is not applied', 'catch', fallbackCode(source.fallback))
    : schema;
}

function readPipe([first, ...steps]: Valibot[], exporter: Exporter<Valibot>): SchemaNode {
  const notes = steps.filter(({ kind }) => kind === 'metadata');
  const checks = steps
    .filter(({ kind, type }) => kind !== 'metadata' && !TYPE_ONLY.test(type))
    .map((step) => readStep(step, exporter));
  return annotate(exporter.withChecks(exporter.export(first), checks), Object.assign({}, ...notes));
}

function readType(source: Valibot, exporter: Exporter<Valibot>): SchemaNode {
  const { type } = source;
  const part = (inner: Valibot) => exporter.export(inner);
  const defaulted = (schema: SchemaNode) =>
    source.default === undefined ? schema : withDefault(schema, source.default);
  switch (type) {
    case 'string':
    case 'number':
    case 'boolean':
    case 'null':
      return { type };
    case 'date':
    case 'bigint':
      return nativeSchema(type);
    case 'any':
    case 'unknown':
      return {};
    case 'never':
    case 'undefined':
    case 'void':
      return NEVER;
    case 'literal':
      return constantsOf([source.literal]);
    case 'picklist':
    case 'enum':
      return constantsOf(source.options);
    case 'optional':
    case 'exact_optional':
    case 'undefinedable':
      return defaulted(part(source.wrapped));
    case 'nullable':
    case 'nullish':
      return defaulted(orNull(part(source.wrapped)));
    case 'non_optional':
      return part(source.wrapped);
    case 'non_nullable':
    case 'non_nullish':
      return { allOf: [part(source.wrapped), { not: { type: 'null' } }] };
    case 'lazy':
      // A getter that looks at the value may return any schema.
      if (source.getter.length > 0)
        return exporter.leftToLibrary('this lazy()', source.getter, UNSEEN);
      return exporter.lazy(source.getter, () => part(source.getter(undefined)));
    case 'union':
    case 'variant':
      return unionOf(source.options.map(part));
    case 'intersect':
      return source.options.length > 0 ? { allOf: source.options.map(part) } : NEVER;
    case 'array':
      return { type: 'array', items: part(source.item) };
    case 'record':
      return recordOf(part(source.key), part(source.value));
    case 'tuple':
    case 'loose_tuple':
    case 'strict_tuple':
    case 'tuple_with_rest':
      return readTuple(source, exporter);
    case 'object':
    case 'loose_object':
    case 'strict_object':
    case 'object_with_rest': {
      const fields = Object.entries(source.entries).map(
        ([name, field]): ExportedField => [name, part(field), !mayBeAbsent(field)],
      );
      return objectOf(fields, type === 'object' ? 'strip' : restOf(source, exporter));
    }
    default:
      if (source.class === Date) return nativeSchema('date');
      return /^(map|set|symbol|nan|blob|file|function|promise|instance)$/.test(type)
        ? neverSent(`this "${type}" schema`)
        : exporter.leftToLibrary(`this "${type}" schema`, source.check ?? UNSEEN);
  }
}

function restOf({ type, rest }: Valibot, exporter: Exporter<Valibot>): SchemaNode | false {
  return rest ? exporter.export(rest) : !type.startsWith('strict') && {};
}

function readTuple(source: Valibot, exporter: Exporter<Valibot>): SchemaNode {
  const { items, type } = source;
  const minItems = items.findLastIndex((item) => !mayTakeUndefined(item)) + 1;
  const parts = items.map((item) => exporter.export(item));
  const tuple = tupleOf(parts, minItems, restOf(source, exporter));
  // Valibot pads an array that is too short, and tuple() truncates one that is too long.
  if (minItems < items.length) return withGaps(tuple, { changesValue: true, code: [] });
  return type === 'tuple' ? withGaps(tuple, { effect: 'output', changesValue: true }) : tuple;
}

function mayBeAbsent(field: Valibot): boolean {
  return /^(optional|exact_optional|nullish)$/.test(field.type) || field.fallback !== undefined;
}

function mayTakeUndefined(source: Valibot): boolean {
  const { type, wrapped, options } = source;
  if (/^(optional|nullish|undefined(able)?|void|any|unknown|custom|lazy)$/.test(type)) return true;
  if (type === 'union' || type === 'intersect')
    return options.some(mayTakeUndefined) || 'fallback' in source;
  return 'fallback' in source || (wrapped !== undefined && mayTakeUndefined(wrapped));
}

function readStep(step: Valibot, exporter: Exporter<Valibot>): Check {
  const { kind, type, requirement } = step;
  if (kind === 'schema') {
    const what = 'the pipe is enforced only up to its second schema';
    const next = exporter.export(step);
    return { name: type, what, changesValue: true, code: [next], next };
  }
  const settings = SETTINGS.map((name) => Reflect.get(step, name));
  const code = [...settings, HIDDEN.test(type) ? UNSEEN : undefined];
  const other = { name: type, code, changesValue: kind !== 'validation' };
  if (kind !== 'validation' || step.async) return other;
  const format = FORMATS[type];
  const isPattern = (requirement as unknown) instanceof RegExp;
  if (format && !(isPattern && exporter.parse)) return formatCheck(format, code);
  if (isPattern) return patternCheck(requirement, format);
  return exactCheck(type, requirement) ?? other;
}

function exactCheck(type: string, requirement: never): Check | undefined {
  const length = (min?: number, max?: number) => lengthCheck({ min, max }, 'utf16');
  const checks: Record<string, () => Check> = {
    min_length: () => length(requirement),
    max_length: () => length(undefined, requirement),
    length: () => length(requirement, requirement),
    non_empty: () => length(1),
    empty: () => length(undefined, 0),
    min_value: () => boundCheck('min', requirement, true),
    max_value: () => boundCheck('max', requirement, true),
    gt_value: () => boundCheck('min', requirement, false),
    lt_value: () => boundCheck('max', requirement, false),
    integer: () => integerCheck(),
    safe_integer: () => integerCheck(Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER),
    finite: () => ({ name: type, number: {} }),
    multiple_of: () => multipleCheck(requirement),
    starts_with: () => textCheck('start', requirement),
    ends_with: () => textCheck('end', requirement),
  };
  return checks[type]?.();
}
