// Standard JSON Schema cannot say what an export left out. Each library has hooks of its own
// that can, and this is the only file that knows them.
import {
  child,
  type LostRule,
  lostFlags,
  type StandardSchema,
  subschemas,
} from './plain-schema.js';

type Exporter = NonNullable<StandardSchema['~standard']['jsonSchema']>;

const target = 'draft-2020-12';

/** Exports the input side, and adds to `lost` the rules that it lacks. */
export function exportInput(source: StandardSchema, exporter: Exporter, lost: LostRule[]): unknown {
  const { vendor } = source['~standard'];
  if (vendor === 'zod') return fromZod(exporter, lost);
  if (vendor === 'arktype') return fromArkType(source as ArkType, exporter, lost);
  if (vendor === 'valibot') return fromValibot(exporter, lost);
  return exporter.input({ target });
}

interface ZodNode {
  _zod: {
    def: {
      type: string;
      check?: string;
      checks?: ZodNode[];
      coerce?: boolean;
      format?: string;
      pattern?: RegExp;
      protocol?: RegExp;
      hostname?: RegExp;
    };
  };
}

interface ZodStep {
  zodSchema: ZodNode;
  jsonSchema: { format?: string };
  path: ZodPath;
}

type ZodPath = (string | number)[];

const LOST_FROM_ZOD: Record<string, string> = {
  custom: 'refine() is not enforced',
  property: 'z.property() is not enforced',
  overwrite: 'trim(), toLowerCase() and the like are not applied; the text is checked as sent',
  pipe: 'transform(), preprocess() and pipe() are not run',
  catch: 'catch() is not applied; a wrong value is refused',
};

const STANDARD_IN_ZOD = /^(date|time|date-time|duration|email|hostname|ipv4|ipv6|uri|uuid)$/;

/** What is lost of one schema or one of its checks, given what zod exported for the whole. */
function* lostInZod({ _zod: { def } }: ZodNode, exported: ZodStep['jsonSchema']): Iterable<string> {
  const kind = def.check ?? def.type;
  if (kind in LOST_FROM_ZOD) yield LOST_FROM_ZOD[kind];
  if (def.coerce) yield 'coerce is not applied';
  if (def.protocol || def.hostname) yield "the URL's protocol and hostname are not checked";
  if (kind !== 'string_format' || def.pattern) return;
  // zod exports only a string's last format, and counts regex() as one.
  const isExported = def.format === 'url' && exported.format === 'uri';
  if (!isExported) yield `the "${def.format}" check is not enforced`;
}

function fromZod(exporter: Exporter, lost: LostRule[]): unknown {
  function override({ zodSchema, jsonSchema, path }: ZodStep): void {
    const pointer = path.reduce(child, '');
    const nodes = [zodSchema, ...(zodSchema._zod.def.checks ?? [])];
    for (const node of nodes) {
      for (const what of lostInZod(node, jsonSchema)) lost.push({ pointer, what });
      if (node._zod.def.pattern) lost.push(...lostFlags(node._zod.def.pattern, pointer));
    }
    // A format of zod's own has a pattern or a warning by now, and its name means nothing elsewhere.
    const { format = '' } = jsonSchema;
    const isOwn = nodes.some(({ _zod }) => _zod.def.format === format);
    if (isOwn && !STANDARD_IN_ZOD.test(format)) delete jsonSchema.format;
  }
  function unrepresentable({ path, message }: { path: ZodPath; message: string }): never {
    throw new Error(`at #${path.reduce(child, '')}: ${message}`);
  }
  try {
    return exporter.input({ target, libraryOptions: { override } });
  } catch (error) {
    // Only now, to learn the place: a zod without this hook would take it as leave to accept anything.
    exporter.input({ target, libraryOptions: { unrepresentable } });
    throw error;
  }
}

const LOST_FROM_ARKTYPE: Record<string, string> = {
  predicate: 'narrow(), or a keyword that is checked by code, is not enforced',
  patternFlags: 'a pattern with flags is not enforced',
};

interface ArkType extends StandardSchema {
  toJsonSchema(options: object): unknown;
}

interface ArkTypeGap {
  code: string;
  base?: object;
  pattern?: string;
}

function fromArkType(source: ArkType, exporter: Exporter, lost: LostRule[]): unknown {
  function bridge({ code, base, pattern }: ArkTypeGap): object | undefined {
    if (['date', 'proto', 'domain'].includes(code)) {
      return { [FAULT]: 'JSON has no Date, bigint, symbol or class instance' };
    }
    if (code === 'unit') return { not: {} }; // such as `undefined`, which no message holds
    if (code === 'patternIntersection') {
      return { ...base, allOf: [...((base as { allOf?: object[] }).allOf ?? []), { pattern }] };
    }
    return base && mark(base, LOST_FROM_ARKTYPE[code] ?? `ArkType's ${code} is not enforced`);
  }
  const schema = exporter.input({ target, libraryOptions: { fallback: bridge } });
  lost.push(...takeMarks(schema));
  // The input side has no morphs in it, so a second export, of the whole type, finds those.
  const fallback = ({ code, base }: ArkTypeGap) =>
    code === 'morph' && base ? mark(base, 'the morph is not run') : base;
  lost.push(...takeMarks(source.toJsonSchema({ fallback })));
  return schema;
}

interface ValibotStep {
  valibotAction: { type: string };
  valibotSchema: object;
  jsonSchema: object;
  errors?: string[];
}

function fromValibot(exporter: Exporter, lost: LostRule[]): unknown {
  const input = (options: object) =>
    exporter.input({ target, libraryOptions: { errorMode: 'ignore', ...options } });
  const schema = input({
    overrideSchema: ({ errors }: ValibotStep) => errors && { [FAULT]: errors.join(' ') },
  });
  lost.push(...takeMarks(schema));
  // The input side ends at a pipe's first transformation, so a second export visits the rest.
  const wholePipes = input({
    typeMode: 'ignore',
    ignoreActions: ['brand', 'flavor', 'readonly'], // These change the type alone.
    overrideAction: ({ valibotAction, jsonSchema, errors }: ValibotStep) =>
      errors && mark(jsonSchema, `the "${valibotAction.type}" action is not applied as written`),
    overrideSchema: ({ valibotSchema, jsonSchema }: ValibotStep) =>
      'fallback' in valibotSchema ? mark(jsonSchema, 'fallback() is not applied') : undefined,
  });
  lost.push(...takeMarks(wholePipes));
  return schema;
}

// ArkType's and Valibot's hooks are not told where they are, so they leave a mark in the export.
const MARK = 'x-queue-contract-lost';
const FAULT = 'x-queue-contract-fault';
type Marked = { [MARK]?: string[] };

function mark(schema: Marked, what: string): Marked {
  return { ...schema, [MARK]: [...(schema[MARK] ?? []), what] };
}

function takeMarks(root: unknown): LostRule[] {
  return [...subschemas(root)].flatMap(([pointer, schema]) => {
    if (FAULT in schema) throw new Error(`at #${pointer}: ${schema[FAULT]}`);
    const marks = (schema as Marked)[MARK] ?? [];
    delete schema[MARK];
    return marks.map((what) => ({ pointer, what }));
  });
}
