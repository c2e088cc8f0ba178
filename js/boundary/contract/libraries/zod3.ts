// Exports a zod 3 schema to JSON Schema.

import { nativeSchema, type SchemaNode } from '../plain-schema.js';
import { annotate, fallbackCode, withDefault } from './annotations.js';
import {
  boundCheck,
  type Check,
  integerCheck,
  lengthCheck,
  patternCheck,
  pipeInto,
  refinement,
  textCheck,
  transformation,
} from './checks.js';
import type { Exporter } from './exporter.js';
import { neverSent, UNSEEN, withGaps } from './gaps.js';
import {
  constantsOf,
  type ExportedField,
  enumValues,
  NEVER,
  objectOf,
  orNull,
  recordOf,
  tupleOf,
  unionOf,
} from './nodes.js';

export interface Zod3 {
  _def: Zod3Definition;
}

type Zod3InnerKey =
  | ('innerType' | 'schema' | 'type' | 'in' | 'out' | 'left' | 'right')
  | ('catchall' | 'keyType' | 'valueType');
type Length = 'minLength' | 'maxLength' | 'exactLength';

interface Zod3Definition
  extends Record<Zod3InnerKey, Zod3>,
    Partial<Record<Length, { value: number }>> {
  typeName: string;
  description?: string;
  coerce?: boolean;
  checks?: Zod3Check[];
  effect: { type: string; transform?: unknown; refinement?: unknown };
  value?: unknown;
  values: Record<string, unknown>;
  unknownKeys?: string;
  shape(): Record<string, Zod3>;
  getter(): Zod3;
  defaultValue(): unknown;
  catchValue?: unknown;
  options: Zod3[];
  items: Zod3[];
  rest: Zod3 | null;
}

interface Zod3Check {
  kind: string;
  value: never;
  inclusive?: boolean;
  regex: RegExp;
  position?: number;
  message?: string;
}

const WRAPPED: Record<string, Zod3InnerKey> = {
  Nullable: 'innerType',
  Readonly: 'innerType',
  Effects: 'schema',
  Branded: 'type',
  Pipeline: 'in',
};

export function isZod3(value: unknown): value is Zod3 {
  return /^Zod/.test((value as Partial<Zod3> | null)?._def?.typeName ?? '');
}

const kindOf = ({ _def }: Zod3) => _def.typeName.slice('Zod'.length);

export function readZod3(source: Zod3, exporter: Exporter<Zod3>): SchemaNode {
  const { _def: def } = source;
  const checks = exporter.parse ? checksOf(source) : [];
  const checked = exporter.withChecks(readType(source, exporter), checks);
  return annotate(def.coerce ? exporter.coerced(checked) : checked, {
    description: def.description,
  });
}

function readType(source: Zod3, exporter: Exporter<Zod3>): SchemaNode {
  const { _def: def } = source;
  const kind = kindOf(source);
  const part = (inner: Zod3) => exporter.export(inner);
  switch (kind) {
    case 'String':
    case 'Number':
    case 'Boolean':
    case 'Null':
      return { type: kind.toLowerCase() };
    case 'Date':
      return nativeSchema('date');
    case 'BigInt':
      return nativeSchema('bigint');
    case 'Any':
    case 'Unknown':
      return {};
    case 'Never':
    case 'Undefined':
    case 'Void':
      return NEVER;
    case 'Literal':
      return constantsOf([def.value]);
    case 'Enum':
    case 'NativeEnum':
      return constantsOf(enumValues(def.values));
    case 'Optional':
      return part(def.innerType);
    case 'Branded':
      return part(def.type);
    case 'Nullable':
      return orNull(part(def.innerType));
    case 'Readonly':
      return withGaps(part(def.innerType), { effect: 'output' });
    case 'Default':
      return withDefault(part(def.innerType), def.defaultValue);
    case 'Catch': {
      const value = fallbackCode(def.catchValue);
      return exporter.widen(part(def.innerType), 'catch() is not applied', 'catch', value);
    }
    case 'Effects':
      return readEffect(def, part(def.schema), exporter);
    case 'Pipeline':
      return exporter.withChecks(part(def.in), [pipeInto(part(def.out), 'pipe()')]);
    case 'Lazy':
      return exporter.lazy(def.getter, () => part(def.getter()));
    case 'Union':
    case 'DiscriminatedUnion':
      return unionOf(def.options.map(part));
    case 'Intersection':
      return { allOf: [part(def.left), part(def.right)] };
    case 'Array':
      return { type: 'array', items: part(def.type) };
    case 'Tuple':
      return tupleOf(def.items.map(part), def.items.length, def.rest ? part(def.rest) : false);
    case 'Record':
      return recordOf(part(def.keyType), part(def.valueType));
    case 'Object': {
      const fields = Object.entries(def.shape()).map(
        ([name, field]): ExportedField => [name, part(field), !mayBeAbsent(field, exporter.parse)],
      );
      if (kindOf(def.catchall) !== 'Never') return objectOf(fields, part(def.catchall));
      const isLoose = def.unknownKeys === 'passthrough';
      return objectOf(fields, def.unknownKeys === 'strict' ? false : isLoose ? {} : 'strip');
    }
    default:
      return neverSent(`z.${kind.toLowerCase()}()`);
  }
}

function readEffect(
  { effect }: Zod3Definition,
  inner: SchemaNode,
  exporter: Exporter<Zod3>,
): SchemaNode {
  const { type, transform } = effect;
  if (type === 'preprocess')
    return exporter.widen(inner, 'preprocess() is not run', 'preprocess', transform);
  // refine() wraps the user's function in one of zod's own, so the user's code cannot be seen.
  const check = transform
    ? transformation('transform()', transform)
    : refinement('refine()', effect.refinement, UNSEEN);
  return exporter.withChecks(inner, [check]);
}

function checksOf(source: Zod3): Check[] {
  const { checks = [], minLength, maxLength, exactLength } = source._def;
  const lengths = [
    { min: minLength?.value, max: maxLength?.value },
    { min: exactLength?.value, max: exactLength?.value },
  ];
  if (kindOf(source) === 'Array') return lengths.map((range) => lengthCheck(range, 'utf16'));
  return checks.map((check) => readCheck(check, kindOf(source) === 'String'));
}

function readCheck({ message: _, ...check }: Zod3Check, isString: boolean): Check {
  const { kind, value } = check;
  if (kind === 'min' || kind === 'max') {
    const isInclusive = check.inclusive ?? true;
    return isString
      ? lengthCheck({ [kind]: value }, 'utf16')
      : boundCheck(kind, value, isInclusive);
  }
  if (kind === 'length') return lengthCheck({ min: value, max: value }, 'utf16');
  if (kind === 'int') return integerCheck();
  if (kind === 'finite') return { name: kind, number: {} };
  if (kind === 'regex') return patternCheck(check.regex);
  if (kind === 'startsWith') return textCheck('start', value);
  if (kind === 'endsWith') return textCheck('end', value);
  if (kind === 'includes' && !check.position) return textCheck('anywhere', value);
  return { name: kind, changesValue: /^(trim|to\w+Case)$/.test(kind), code: [check] };
}

/** zod's own `isOptional()` would run the schema's refinements and transforms to find out. */
function mayBeAbsent(source: Zod3, parse: boolean): boolean {
  const { _def: def } = source;
  const kind = kindOf(source);
  const isOptional = (inner: Zod3) => mayBeAbsent(inner, parse);
  if (/^(Optional|Default|Catch|Any|Unknown|Undefined|Void)$/.test(kind)) return true;
  const coercesUndefined = def.coerce && (kind === 'String' || kind === 'Boolean');
  if (parse && (coercesUndefined || def.effect?.type === 'preprocess')) return true;
  if (kind === 'Literal') return def.value === undefined;
  if (kind === 'Union') return def.options.some(isOptional);
  if (kind === 'Intersection') return isOptional(def.left) && isOptional(def.right);
  if (kind === 'Lazy') return isOptional(def.getter());
  return kind in WRAPPED && isOptional(def[WRAPPED[kind]]);
}
