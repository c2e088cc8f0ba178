import {
  type LostRule,
  NATIVE_TYPE,
  type Node,
  nativeSchema,
  subschemas,
} from '../plain-schema.js';
import { type Export, loosen, mark, takeMarks, unexportable } from './library.js';

interface Step {
  valibotAction: { type: string };
  valibotSchema: { type: string; class?: unknown; literal?: unknown };
  jsonSchema: Node;
  errors?: string[];
}

/** After these, Valibot accepts a value that the rest of the pipe would refuse as it was sent. */
const WIDENING = /^(trim(_start|_end)?|to_(lower|upper)_case|to_(min|max)_value|normalize|regex)$/;
const NEVER_JSON = /^(map|set|symbol|nan|blob|file|function|promise|instance)$/;
const FALLBACK = 'fallback() is not applied';

export function exportValibot(run: Export): Node {
  const schema = run.input({
    errorMode: 'ignore',
    overrideSchema: (step: Step) => step.errors && beyondJson(step, run),
    overrideAction: ({ jsonSchema: { multipleOf: _, ...rest } }: Step) =>
      NATIVE_TYPE in rest ? rest : undefined,
  });
  run.lost.push(...takeMarks(schema));
  // The input side ends at a pipe's first transformation or second schema, so a second export
  // visits the rest.
  const wholePipes = run.input({
    errorMode: 'ignore',
    typeMode: 'ignore',
    ignoreActions: ['brand', 'flavor', 'readonly'], // These change the type alone.
    overrideAction({ valibotAction: { type }, jsonSchema, errors }: Step) {
      const effect = WIDENING.test(type) ? 'stricter' : undefined;
      const isLost = errors || (NATIVE_TYPE in jsonSchema && type === 'multiple_of');
      return isLost && mark(jsonSchema, `the "${type}" action is not applied as written`, effect);
    },
    overrideSchema(step: Step) {
      const exported = step.errors && nativeOf(step);
      if (!('fallback' in step.valibotSchema)) return exported;
      return mark(exported ?? step.jsonSchema, FALLBACK, 'stricter');
    },
  });
  const inputSide = new Map(subschemas(schema));
  const rules = takeMarks(wholePipes);
  for (const rule of run.parse ? rules : []) {
    const part = rule.effect === 'stricter' && inputSide.get(rule.pointer);
    if (part && loosen(part, rule.what === FALLBACK ? 'nothing' : 'type')) rule.effect = undefined;
  }
  run.lost.push(...rules);
  run.lost.push(...laterSchemas(inputSide, wholePipes, run.lost));
  return schema;
}

function nativeOf({ valibotSchema: { type, class: Class, literal }, jsonSchema }: Step) {
  if (type === 'date' || Class === Date) return { ...jsonSchema, ...nativeSchema('date') };
  if (type === 'bigint') return { ...jsonSchema, ...nativeSchema('bigint') };
  if (typeof literal === 'bigint') return { ...nativeSchema('bigint'), const: `${literal}` };
  return type === 'undefined' || type === 'void' ? { not: {} } : undefined;
}

function beyondJson(step: Step, run: Export): Node {
  const { type } = step.valibotSchema;
  return (
    nativeOf(step) ?? {
      ...step.jsonSchema,
      ...unexportable(`this "${type}" schema`, !NEVER_JSON.test(type), run),
    }
  );
}

/** No hook is told of a pipe's second schema. It shows where the two exports differ. */
function laterSchemas(inputSide: Map<string, Node>, whole: Node, known: LostRule[]): LostRule[] {
  const explained = new Set(known.map(({ pointer }) => pointer));
  const ownRules = (schema: Node) =>
    Object.entries(schema)
      .filter(([keyword]) => keyword !== 'default')
      .map(([keyword, value]) => {
        const isNested = typeof value === 'object' && keyword !== 'enum' && keyword !== 'required';
        return `${keyword} ${isNested ? '' : value}`;
      })
      .sort()
      .join();
  return [...subschemas(whole)].flatMap(([pointer, schema]) => {
    const input = inputSide.get(pointer);
    if (!input || explained.has(pointer) || ownRules(input) === ownRules(schema)) return [];
    return [{ pointer, what: 'the pipe is enforced only up to its second schema' }];
  });
}
