// Exports the encoded side of an Effect 4 schema. Effect itself runs the schema's checks.

import { nativeSchema, type SchemaNode } from '../plain-schema.js';
import { annotate } from './annotations.js';
import { refinement } from './checks.js';
import type { Exporter } from './exporter.js';
import { UNSEEN, withGaps } from './gaps.js';
import { constantsOf, type ExportedField, NEVER, objectOf, tupleOf, unionOf } from './nodes.js';

interface Annotated {
  annotations?: { representation?: { id: string }; [name: string]: unknown };
}

export interface EffectNode extends Annotated {
  _tag: string;
  checks?: Annotated[];
  /** The chain of transformations, from the decoded side to the encoded side. */
  encoding?: {
    to: EffectNode;
    transformation: { _tag: string; decode?: { transform?: unknown } };
  }[];
  context?: { isOptional: boolean };
  literal?: unknown;
  enums: [string, unknown][];
  types: EffectNode[];
  elements: EffectNode[];
  rest: EffectNode[];
  propertySignatures: { name: PropertyKey; type: EffectNode }[];
  indexSignatures: { parameter: EffectNode; type: EffectNode }[];
  thunk(): EffectNode;
}

export function readEffect(node: EffectNode, exporter: Exporter<EffectNode>): SchemaNode {
  const checks = (node.checks ?? []).map(({ annotations }) =>
    refinement('a check', annotations?.representation ?? UNSEEN),
  );
  const decoded = exporter.withChecks(readType(node, exporter), checks);
  const { encoding = [] } = node;
  if (encoding.length === 0) return annotate(decoded, node.annotations);
  const sides = encoding.map(({ to }) => exporter.export(to));
  const code = [
    decoded,
    sides,
    encoding.map((link) => link.transformation.decode?.transform ?? UNSEEN),
  ];
  const what = 'the transformation is not run';
  // Middleware, such as catchDecoding, may recover from any value.
  const schema = encoding.some(({ transformation }) => transformation._tag !== 'Transformation')
    ? exporter.widen(sides.at(-1) as SchemaNode, what, 'catch', ...code)
    : withGaps(sides.at(-1) as SchemaNode, { what, code, changesValue: true });
  return annotate(schema, node.annotations);
}

function readType(node: EffectNode, exporter: Exporter<EffectNode>): SchemaNode {
  const part = (inner: EffectNode) => exporter.export(inner);
  switch (node._tag) {
    case 'String':
    case 'Number':
    case 'Boolean':
    case 'Null':
      return { type: node._tag.toLowerCase() };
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
      return constantsOf([node.literal]);
    case 'Enum':
      return constantsOf(node.enums.map(([, value]) => value));
    case 'Union':
      return unionOf(node.types.map(part));
    case 'Suspend':
      return exporter.lazy(node.thunk, () => part(node.thunk()));
    case 'Arrays': {
      const minItems = node.elements.filter((element) => !isOptional(element)).length;
      const rest = node.rest.length > 0 && unionOf(node.rest.map(part));
      return tupleOf(node.elements.map(part), minItems, rest);
    }
    case 'Objects':
      return readObject(node, exporter);
    default: {
      const known = node.annotations?.representation;
      if (known?.id === 'effect/schema/Date') return nativeSchema('date');
      return exporter.leftToLibrary(`Effect's ${node._tag}`, known ?? UNSEEN);
    }
  }
}

function readObject(node: EffectNode, exporter: Exporter<EffectNode>): SchemaNode {
  const fields = node.propertySignatures.map(
    ({ name, type }): ExportedField => [String(name), exporter.export(type), !isOptional(type)],
  );
  const [index, ...more] = node.indexSignatures.map(({ parameter, type }) => ({
    key: exporter.export(parameter),
    value: exporter.export(type),
    isForEveryKey: parameter._tag === 'String' && !parameter.checks,
  }));
  // For a struct with no fields and no index signature, Effect accepts every value but null.
  if (!index) return fields.length > 0 ? objectOf(fields, 'strip') : { not: { type: 'null' } };
  if (index.isForEveryKey && more.length === 0) return objectOf(fields, index.value);
  const gap = { what: 'the index signature is not enforced', code: [index, more] };
  return withGaps(objectOf(fields, {}), gap);
}

function isOptional(node: EffectNode): boolean {
  const link = node.encoding?.at(-1);
  if (!link) return node.context?.isOptional === true;
  return link.transformation._tag !== 'Transformation' || isOptional(link.to);
}
