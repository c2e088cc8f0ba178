// Exports a zod 4 or zod/mini schema to JSON Schema.

import { nativeSchema, type SchemaNode } from '../plain-schema.js';
import { annotate, fallbackCode, withDefault } from './annotations.js';
import { type Check, pipeInto } from './checks.js';
import type { Exporter } from './exporter.js';
import { neverSent, withGaps } from './gaps.js';
import {
  constantsOf,
  type ExportedField,
  NEVER,
  objectOf,
  orNull,
  recordOf,
  tupleOf,
  UNDECLARED,
  unionOf,
} from './nodes.js';
import { type CheckDefinition, checksOf, isFrom } from './zod-checks.js';
import { stringBoolWords } from './zod-settings.js';

export interface Zod {
  _zod: {
    def: ZodDefinition;
    version: { minor: number };
    bag: { Class?: unknown };
    optin?: string;
    values?: Set<unknown>;
    propValues?: Record<string, Set<unknown>>;
    pattern: RegExp;
    innerType: Zod;
  };
  meta?(): Record<string, unknown> | undefined;
}

type ZodInnerKey =
  'innerType' | 'element' | 'in' | 'out' | 'left' | 'right' | 'keyType' | 'valueType';

interface ZodDefinition extends Record<ZodInnerKey, Zod>, CheckDefinition {
  type: string;
  coerce?: boolean;
  shape: Record<string, Zod>;
  catchValue?: unknown;
  catchall?: Zod;
  options: Zod[];
  discriminator?: string;
  inclusive?: boolean;
  items: Zod[];
  rest?: Zod | null;
  mode?: string;
  partial?: boolean;
  getter(): Zod;
  defaultValue: unknown;
  transform?: unknown;
}

type Registry = { get(schema: Zod): Record<string, unknown> | undefined };

const PIPE = 'transform(), preprocess() or pipe()';

export function isZod(value: unknown): value is Zod {
  return typeof (value as Partial<Zod> | null)?._zod?.def?.type === 'string';
}

export function readZod(source: Zod, exporter: Exporter<Zod>): SchemaNode {
  const checked = exporter.withChecks(readType(source, exporter), checksIn(source, exporter));
  const schema = source._zod.def.coerce ? exporter.coerced(checked) : checked;
  return annotate(schema, metadataOf(source));
}

function checksIn(source: Zod, exporter: Exporter<Zod>): Check[] {
  return checksOf(source, (inner) => partOf(inner as Zod, exporter));
}

function metadataOf(source: Zod): Record<string, unknown> | undefined {
  const { __zod_globalRegistry: registry } = globalThis as { __zod_globalRegistry?: Registry };
  return source.meta?.() ?? registry?.get(source);
}

function partOf(source: Zod, exporter: Exporter<Zod>): SchemaNode {
  return exporter.export(source, metadataOf(source)?.id as string | undefined);
}

function readType(source: Zod, exporter: Exporter<Zod>): SchemaNode {
  const { def, bag, values } = source._zod;
  const part = (inner: Zod) => partOf(inner, exporter);
  switch (def.type) {
    case 'string':
    case 'number':
    case 'boolean':
    case 'null':
      return { type: def.type };
    case 'template_literal':
      return { type: 'string' };
    case 'date':
    case 'bigint':
      return nativeSchema(def.type);
    case 'any':
    case 'unknown':
      return {};
    case 'never':
    case 'undefined':
    case 'void':
      return NEVER;
    case 'literal':
    case 'enum':
      return constantsOf([...(values ?? [])]);
    case 'optional':
    case 'nonoptional':
      return part(def.innerType);
    case 'nullable':
      return orNull(part(def.innerType));
    case 'readonly':
      return withGaps(part(def.innerType), { effect: 'output' });
    case 'default':
    case 'prefault':
      return withDefault(part(def.innerType), () => def.defaultValue);
    case 'catch':
    case 'success': {
      const what = `${def.type}() is not applied`;
      return exporter.widen(part(def.innerType), what, 'catch', fallbackCode(def.catchValue));
    }
    case 'lazy':
      return exporter.lazy(def.getter, () => part(source._zod.innerType));
    case 'pipe':
      return def.in._zod.def.type === 'transform'
        ? exporter.widen(part(def.out), `${PIPE} is not run`, 'preprocess', part(def.in))
        : exporter.withChecks(part(def.in), [
            pipeInto(part(def.out), PIPE, def.transform, stringBoolWords(def.transform)),
          ]);
    case 'array':
      return { type: 'array', items: part(def.element) };
    case 'tuple':
      return readTuple(source, exporter);
    case 'object':
      return readObject(source, exporter);
    case 'record':
      return readRecord(source, exporter);
    case 'union':
      return readUnion(def, def.options.map(part), exporter.parse);
    case 'intersection':
      return readIntersection([part(def.left), part(def.right)], exporter);
    case 'custom':
      if (bag.Class === Date) return nativeSchema('date');
      return exporter.leftToLibrary('z.custom()', def.fn);
    case 'transform': {
      const gap = { changesValue: true, code: [def.transform] };
      return withGaps(exporter.leftToLibrary('z.transform()'), gap);
    }
    default:
      return /^(map|set|symbol|nan|function|file)$/.test(def.type)
        ? neverSent(`z.${def.type}()`)
        : exporter.leftToLibrary(`z.${def.type}()`);
  }
}

function readObject(source: Zod, exporter: Exporter<Zod>): SchemaNode {
  const { shape, catchall } = source._zod.def;
  // Since zod 4.4, a field is required unless marked optional, even if its schema accepts
  // undefined.
  const mayBeAbsent = (field: Zod) =>
    field._zod.optin !== undefined || (!isFrom(source, 4) && takesUndefined(field));
  const fields = Object.entries(shape).map(
    ([name, field]): ExportedField => [name, partOf(field, exporter), !mayBeAbsent(field)],
  );
  const others = catchall && partOf(catchall, exporter);
  return objectOf(fields, catchall?._zod.def.type === 'never' ? false : (others ?? 'strip'));
}

function readTuple(source: Zod, exporter: Exporter<Zod>): SchemaNode {
  const { items, rest } = source._zod.def;
  const minItems = items.findLastIndex((item) => !takesUndefined(item)) + 1;
  const parts = items.map((item) => partOf(item, exporter));
  const tuple = tupleOf(parts, minItems, rest ? partOf(rest, exporter) : false);
  // zod's releases differ in how they treat missing items that are not plainly optional().
  const isPlain = items.slice(minItems).every(({ _zod }) => _zod.def.type === 'optional');
  return isPlain ? tuple : withGaps(tuple, { code: [] });
}

function readRecord(source: Zod, exporter: Exporter<Zod>): SchemaNode {
  const { keyType, valueType, mode, partial } = source._zod.def;
  const [key, value] = [partOf(keyType, exporter), partOf(valueType, exporter)];
  const names = partial ? undefined : keyType._zod.values;
  if (names) {
    const isRequired = !takesUndefined(valueType);
    const fields = [...names].map((name): ExportedField => [String(name), value, isRequired]);
    const object = objectOf(fields, mode === 'loose' ? {} : false);
    const isPlain = isRequired && /^(enum|literal)$/.test(keyType._zod.def.type);
    return isPlain ? object : withGaps(object, { code: [key] });
  }
  if (mode !== 'loose') return recordOf(key, value);
  const [check, ...more] = checksIn(keyType, exporter);
  if (key.type === 'string' && check === undefined) return recordOf(key, value);
  if (key.pattern !== undefined && !check?.isApproximate && more.length === 0) {
    return { type: 'object', patternProperties: { [key.pattern as string]: value } };
  }
  const what = 'looseRecord() also checks the keys that zod would let pass';
  return { type: 'object', additionalProperties: exporter.widen(value, what, undefined, key) };
}

function readUnion(def: ZodDefinition, branches: SchemaNode[], parse: boolean): SchemaNode {
  const { discriminator: tag, options } = def;
  if (tag === undefined && def.inclusive === false) {
    // `oneOf` would refuse a value if its branches differ only in code that was not exported.
    return parse ? withGaps(unionOf(branches), { code: ['xor'] }) : { oneOf: branches };
  }
  const untagged = options.filter(({ _zod }) => tag && _zod.propValues?.[tag]?.has(undefined));
  return untagged.length > 0 ? withGaps(unionOf(branches), { code: [tag] }) : unionOf(branches);
}

/**
 * zod allows a key that either side of an intersection declares. In `allOf` each side knows only
 * its own keys, so closed sides are opened when the library runs too.
 */
function readIntersection(sides: SchemaNode[], exporter: Exporter<Zod>): SchemaNode {
  let hasClosedSide = false;
  function open(side: SchemaNode): SchemaNode {
    const { additionalProperties, propertyNames, ...rest } = exporter.resolve(side);
    if (additionalProperties === false || propertyNames) {
      hasClosedSide = true;
      return propertyNames ? { type: 'object' } : { ...rest, [UNDECLARED]: 'strip' };
    }
    const keyword = ['anyOf', 'allOf'].find((name) => name in rest && !('type' in rest));
    return keyword ? { ...rest, [keyword]: (rest[keyword] as SchemaNode[]).map(open) } : side;
  }
  const opened = sides.map(open);
  if (!hasClosedSide) return { allOf: sides };
  const what = "a closed side of the intersection refuses the other side's fields; use extend()";
  return withGaps({ allOf: exporter.parse ? opened : sides }, { what, code: sides });
}

/** zod's own `isOptional()` would run the schema's refinements and transforms to find out. */
function takesUndefined({ _zod: { def, optin, values, innerType } }: Zod): boolean {
  if (optin !== undefined || def.coerce || values?.has(undefined)) return true;
  if (def.type === 'union') return def.options.some(takesUndefined);
  if (def.type === 'intersection') return [def.left, def.right].every(takesUndefined);
  if (def.type === 'nonoptional' && def.innerType._zod.def.type === 'optional') return false;
  if (/^(any|unknown|void|custom|transform|catch|success)$/.test(def.type)) return true;
  const inner = def.innerType ?? def.in ?? innerType;
  return inner !== undefined && takesUndefined(inner);
}
