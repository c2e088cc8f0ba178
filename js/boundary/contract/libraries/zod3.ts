// zod 3 exports nothing. Its types and fields are read here, which is what it takes to find dates,
// keys and unknown fields. Every other rule is left to zod.

import { type Node, nativeSchema } from '../plain-schema.js';
import { type Export, loosen, takeMarks, unexportable } from './library.js';

export interface Zod3 {
  _def: {
    typeName: string;
    coerce?: boolean;
    effect?: { type: string };
    value?: unknown;
    values?: Record<string, unknown>;
    unknownKeys?: string;
    shape(): Record<string, Zod3>;
    getter(): Zod3;
    options: Zod3[];
    items: Zod3[];
  } & Record<Inner, Zod3>;
}

type Inner =
  'innerType' | 'schema' | 'type' | 'in' | 'left' | 'right' | 'catchall' | 'valueType' | 'rest';

const WRAPPED: Record<string, Inner> = {
  Optional: 'innerType',
  Default: 'innerType',
  Readonly: 'innerType',
  Catch: 'innerType',
  Effects: 'schema',
  Branded: 'type',
  Pipeline: 'in',
};

export function isZod3(value: unknown): value is Zod3 {
  return /^Zod/.test((value as Partial<Zod3> | null)?._def?.typeName ?? '');
}

const kindOf = ({ _def }: Zod3) => _def.typeName.slice('Zod'.length);

export function exportZod3(source: Zod3, run: Export): Node {
  const $defs: Node = {};
  /** By getter, since each call of one may build a new schema. */
  const lazyNames = new Map<unknown, string>();

  function convert(schema: Zod3): Node {
    const { _def: def } = schema;
    const exported = convertType(schema);
    const takesOthers =
      def.coerce || kindOf(schema) === 'Catch' || def.effect?.type === 'preprocess';
    if (run.parse && takesOthers) loosen(exported, 'nothing');
    return exported;
  }

  function convertType(schema: Zod3): Node {
    const { _def: def } = schema;
    const kind = kindOf(schema);
    if (kind in WRAPPED) return convert(def[WRAPPED[kind]]);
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
        return { not: {} };
      case 'Literal':
        if (typeof def.value === 'bigint')
          return { ...nativeSchema('bigint'), const: `${def.value}` };
        return def.value === undefined ? { not: {} } : { const: def.value };
      case 'Enum':
      case 'NativeEnum':
        return { enum: enumValues(def.values ?? {}) };
      case 'Nullable':
        return { anyOf: [convert(def.innerType), { type: 'null' }] };
      case 'Union':
      case 'DiscriminatedUnion':
        return { anyOf: def.options.map(convert) };
      case 'Intersection':
        return { allOf: [convert(def.left), convert(def.right)] };
      case 'Array':
        return { type: 'array', items: convert(def.type) };
      case 'Tuple': {
        const prefixItems = def.items.length > 0 ? def.items.map(convert) : undefined;
        const items = def.rest ? convert(def.rest) : false;
        return { type: 'array', prefixItems, items, minItems: def.items.length };
      }
      case 'Record':
        return { type: 'object', additionalProperties: convert(def.valueType) };
      case 'Object':
        return convertObject(schema);
      case 'Lazy':
        return { $ref: `#/$defs/${nameOfLazy(schema)}` };
      default:
        return unexportable(`z.${kind.toLowerCase()}()`, false, run);
    }
  }

  function convertObject({ _def: def }: Zod3): Node {
    const fields = Object.entries(def.shape());
    const byUnknownKeys = { strict: false, passthrough: {} }[def.unknownKeys as string];
    return {
      type: 'object',
      properties: Object.fromEntries(fields.map(([key, field]) => [key, convert(field)])),
      required: fields.filter(([, field]) => !mayBeAbsent(field)).map(([key]) => key),
      additionalProperties:
        kindOf(def.catchall) === 'Never' ? byUnknownKeys : convert(def.catchall),
    };
  }

  function nameOfLazy({ _def: { getter } }: Zod3): string {
    const known = lazyNames.get(getter);
    if (known) return known;
    const name = `lazy${lazyNames.size}`;
    lazyNames.set(getter, name);
    $defs[name] = convert(getter());
    return name;
  }

  const root = { ...convert(source), ...(lazyNames.size > 0 && { $defs }) };
  const what = "only a zod 3 schema's types and fields are enforced; set parse: true for the rest";
  run.lost.push({ pointer: '', what }, ...takeMarks(root));
  return root;
}

/** zod's own `isOptional()` would run the schema's refinements and transforms to find out. */
function mayBeAbsent(schema: Zod3): boolean {
  const { _def: def } = schema;
  const kind = kindOf(schema);
  if (/^(Optional|Default|Catch|Any|Unknown|Undefined|Void)$/.test(kind)) return true;
  if (kind === 'Literal') return def.value === undefined;
  if (kind === 'Union') return def.options.some(mayBeAbsent);
  if (kind === 'Lazy') return mayBeAbsent(def.getter());
  const inner = kind === 'Nullable' ? 'innerType' : WRAPPED[kind];
  return inner !== undefined && mayBeAbsent(def[inner]);
}

/** A numeric TypeScript enum also maps each number back to its name. */
function enumValues(members: Record<string, unknown>): unknown[] {
  const values = Object.values(members);
  return [...new Set(values.filter((value) => typeof members[value as string] !== 'number'))];
}
