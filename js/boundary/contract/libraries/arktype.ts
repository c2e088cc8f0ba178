import { type LostRule, lostFlags, type Node, nativeSchema, subschemas } from '../plain-schema.js';
import { type Export, mark, takeMarks, unexportable } from './library.js';

export interface ArkType {
  json: unknown;
  toJsonSchema(options: object): Node;
}

/** What ArkType hands to its `fallback` hook. */
interface Gap {
  code: string;
  base?: Node;
  domain?: string;
  unit?: unknown;
  pattern?: string;
  after?: Date;
  before?: Date;
  value?: unknown;
}

const LOST: Record<string, string> = {
  predicate: 'narrow(), or a keyword that is checked by code, is not enforced',
  patternFlags: 'a pattern with flags is not enforced',
};

export function exportArkType(source: ArkType, run: Export): Node {
  function bridge({ code, base, domain, unit, pattern, after, before, value }: Gap): unknown {
    if (code === 'defaultValue') return value;
    if (code === 'date') {
      const date = { ...base, ...nativeSchema('date') };
      return after || before ? mark(date, "the date's bounds are not enforced") : date;
    }
    if (domain === 'bigint') return { ...base, ...nativeSchema('bigint') };
    if (typeof unit === 'bigint') return { ...base, ...nativeSchema('bigint'), const: `${unit}` };
    if (code === 'proto' || code === 'domain') {
      return unexportable('a symbol or a class instance', false, run);
    }
    if (code === 'unit') return { not: {} }; // such as `undefined`, which no message holds
    if (code === 'patternIntersection') {
      return { ...base, allOf: [...((base?.allOf as Node[]) ?? []), { pattern }] };
    }
    return base && mark(base, LOST[code] ?? `ArkType's ${code} is not enforced`);
  }
  const schema = run.input({ fallback: bridge });
  run.lost.push(...takeMarks(schema), ...patternsWithoutFlags(source, schema, run.parse));
  // The input side has no morphs in it, so a second export, of the whole type, finds those.
  const fallback = ({ code, base }: Gap) =>
    code === 'morph' && base ? mark(base, 'the morph is not run') : base;
  run.lost.push(...takeMarks(source.toJsonSchema({ fallback })));
  return schema;
}

/** ArkType 2 exports such a pattern without its flags, and tells no hook. */
function* patternsWithoutFlags({ json }: ArkType, root: Node, parse: boolean): Iterable<LostRule> {
  const flagsByPattern = new Map<unknown, string>();
  JSON.stringify(json, (_, node) => {
    if (typeof node?.flags === 'string') flagsByPattern.set(node.rule, node.flags);
    return node;
  });
  for (const [pointer, schema] of subschemas(root)) {
    for (const rule of lostFlags(flagsByPattern.get(schema.pattern) ?? '', pointer)) {
      if (parse) delete schema.pattern;
      yield rule;
    }
  }
}
