// Reads the checks on a zod 4 schema.

import {
  boundCheck,
  type Check,
  formatCheck,
  integerCheck,
  lengthCheck,
  multipleCheck,
  patternCheck,
  refinement,
  textCheck,
  transformation,
} from './checks.js';
import { UNSEEN } from './gaps.js';
import { normalForm } from './zod-settings.js';

export interface CheckDefinition {
  check?: string;
  checks?: { _zod: { def: CheckDefinition; check?: unknown } }[];
  when?: unknown;
  fn?: unknown;
  /** The function that runs the check. After `check(fn)` it is the user's own. */
  run?: unknown;
  tx?: unknown;
  value?: unknown;
  inclusive?: boolean;
  minimum?: number;
  maximum?: number;
  length?: number;
  format?: string;
  pattern?: RegExp;
  prefix?: string;
  suffix?: string;
  includes?: string;
  position?: number;
  protocol?: RegExp;
  hostname?: RegExp;
  alg?: string;
  normalize?: boolean;
  property?: string;
  schema?: unknown;
  shape?: Record<string, unknown>;
}

/** Exports a schema that a check holds. */
type PartExporter = (schema: unknown) => unknown;

interface SchemaWithChecks {
  _zod: {
    def: CheckDefinition & { type: string };
    version: { minor: number };
    pattern: RegExp;
  };
}

const FLOAT32 = 3.4028234663852886e38;
const NUMBER_FORMATS: Record<string, Check> = {
  safeint: integerCheck(Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER),
  int32: integerCheck(-(2 ** 31), 2 ** 31 - 1),
  uint32: integerCheck(0, 2 ** 32 - 1),
  float32: { name: 'float32', number: { minimum: -FLOAT32, maximum: FLOAT32 } },
  float64: { name: 'float64', number: {} },
};

/** zod checks these formats by their pattern alone. It may check any other format with code. */
const BY_PATTERN =
  /^(regex|g?uu?id|email|emoji|nanoid|cuid2?|ulid|xid|ksuid|date(time)?|time|duration|ipv4|cidrv4|mac|e164|(lower|upper)case)$/;
const STANDARD_FORMATS: Record<string, string> = {
  guid: 'uuid',
  datetime: 'date-time',
  ...Object.fromEntries(
    ['uuid', 'email', 'date', 'duration', 'hostname', 'ipv4', 'ipv6'].map((name) => [name, name]),
  ),
};
const BASE64 = /^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/;

/** Whether the schema comes from zod 4.`minor` or a later release. */
export function isFrom(
  { _zod: { version } }: Pick<SchemaWithChecks, '_zod'>,
  minor: number,
): boolean {
  return version.minor >= minor;
}

export function checksOf(source: SchemaWithChecks, part: PartExporter): Check[] {
  const { def } = source._zod;
  // A format schema is also its own first check. So is z.custom(), but zod.ts treats that as a
  // type.
  const own: CheckDefinition[] = def.check && def.type !== 'custom' ? [def] : [];
  const checks = [
    ...own,
    ...(def.checks ?? []).map(({ _zod }) => ({ ..._zod.def, run: _zod.check })),
  ]
    .filter(({ check }) => check !== 'describe' && check !== 'meta')
    .map((check) => readCheck(check, isFrom(source, 5) ? 'code points' : 'utf16', part));
  return def.type === 'template_literal' ? [patternCheck(source._zod.pattern), ...checks] : checks;
}

function readCheck(def: CheckDefinition, unit: 'code points' | 'utf16', part: PartExporter): Check {
  const { check = '', minimum, maximum, length, format = '' } = def;
  if (/^(min_length|max_length|length_equals)$/.test(check)) {
    return lengthCheck({ min: minimum ?? length, max: maximum ?? length }, unit);
  }
  // superRefine() wraps the user's function in one of zod's own, so that code cannot be seen.
  if (check === 'custom') {
    return refinement('refine()', ...(def.fn ? [def.fn] : [def.run, UNSEEN]), def.when);
  }
  if (check === 'overwrite') {
    return transformation('trim(), toLowerCase() or the like', def.tx, normalForm(def.tx));
  }
  if (check === 'property' || check === 'properties') {
    const schemas = Object.entries(def.shape ?? { [String(def.property)]: def.schema });
    return { name: check, code: schemas.map(([name, schema]) => [name, part(schema)]) };
  }
  const byName = { name: format || check, code: [format || UNSEEN] };
  if (def.when) return byName;
  switch (check) {
    case 'greater_than':
    case 'less_than':
      return boundCheck(check === 'less_than' ? 'max' : 'min', def.value, Boolean(def.inclusive));
    case 'multiple_of':
      return multipleCheck(def.value);
    case 'number_format':
      return NUMBER_FORMATS[format] ?? byName;
    case 'string_format':
      return readFormat(def, format);
    default:
      return byName;
  }
}

function readFormat(def: CheckDefinition, name: string): Check {
  const { pattern, prefix, suffix, includes, protocol, hostname, fn } = def;
  if (prefix !== undefined) return textCheck('start', prefix);
  if (suffix !== undefined) return textCheck('end', suffix);
  if (includes !== undefined && !def.position) return textCheck('anywhere', includes);
  if (name === 'url') {
    const url = { ...formatCheck('uri', [protocol, hostname, def.normalize]), changesValue: true };
    if (!protocol && !hostname) return url;
    return { ...url, isFormat: false, what: "the URL's protocol and hostname are not checked" };
  }
  const code = [pattern, fn, def.alg];
  if (!pattern) return { name, code };
  const check = patternCheck(name === 'base64' ? BASE64 : pattern, STANDARD_FORMATS[name]);
  // A check with a pattern and a function is z.stringFormat(), whose function only tests the
  // pattern.
  if (BY_PATTERN.test(name) || fn) return check;
  const what = /^base64/.test(name) ? undefined : `the "${name}" check is only approximated`;
  return { ...check, name, isApproximate: true, what, code };
}
