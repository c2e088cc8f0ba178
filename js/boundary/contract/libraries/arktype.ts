// Exports an ArkType type to JSON Schema by walking its internal nodes.

import { nativeSchema, type SchemaNode } from '../plain-schema.js';
import { annotate, withDefault } from './annotations.js';
import {
  boundCheck,
  type Check,
  formatCheck,
  lengthCheck,
  patternCheck,
  refinement,
  transformation,
} from './checks.js';
import type { Exporter } from './exporter.js';
import { neverSent, withGaps } from './gaps.js';
import { constantsOf, type ExportedField, objectOf, tupleOf, unionOf } from './nodes.js';

type ArkChildKey = 'in' | 'signature' | 'value' | 'structure' | 'sequence' | 'variadic';
type ListKey = 'branches' | 'required' | 'optional' | 'index' | 'prefix' | 'optionals' | 'postfix';

/** An internal node of ArkType. Its `kind` decides which members of `inner` are present. */
export interface ArkNode {
  kind: string;
  id: string;
  meta: { format?: string; jsonSchema?: { format?: string }; keyword?: string };
  resolution: ArkNode;
  inner: Record<ArkChildKey, ArkNode> &
    Partial<Record<ListKey, ArkNode[]>> & {
      morphs: unknown[];
      defaultables?: [ArkNode, unknown][];
      [other: string]: unknown;
    };
}

export function readArkType(node: ArkNode, exporter: Exporter<ArkNode>): SchemaNode {
  const schema = readKind(node, exporter);
  return annotate(schema, node.meta.keyword === undefined ? node.meta : undefined);
}

function partOf(node: ArkNode, exporter: Exporter<ArkNode>): SchemaNode {
  // Each use of an alias may resolve to a copy.
  const target = node.kind === 'alias' ? node.resolution : node;
  return exporter.export(target, undefined, node.kind === 'alias' ? target.id : target);
}

function readKind(node: ArkNode, exporter: Exporter<ArkNode>): SchemaNode {
  const { kind, inner } = node;
  switch (kind) {
    case 'alias':
      return partOf(node, exporter);
    case 'unit':
      if (inner.unit instanceof Date) {
        return withGaps(nativeSchema('date'), {
          what: 'the date is not compared',
          code: [inner.unit],
        });
      }
      return constantsOf([inner.unit]);
    case 'domain':
      if (inner.domain === 'bigint') return nativeSchema('bigint');
      if (inner.domain === 'symbol') return neverSent('a symbol');
      return { type: inner.domain === 'object' ? ['object', 'array'] : inner.domain };
    case 'proto':
      if (inner.proto === Date) return nativeSchema('date');
      if (inner.proto === Object) return { type: ['object', 'array'] };
      return inner.proto === Array ? { type: 'array' } : neverSent('a class instance');
    case 'union':
      return readUnion(inner.branches ?? [], exporter);
    case 'morph': {
      const steps = inner.in ? [inner.in, ...inner.morphs] : inner.morphs;
      const [first, ...rest] = steps.map((step) => (isNode(step) ? partOf(step, exporter) : step));
      const [input, code] = isNode(steps[0]) ? [first as SchemaNode, rest] : [{}, steps];
      return exporter.withChecks(input, [transformation('the morph', ...code)]);
    }
    case 'intersection':
      return readIntersection(node, exporter);
    default:
      return exporter.leftToLibrary(`ArkType's ${kind}`);
  }
}

function isNode(step: unknown): step is ArkNode {
  return typeof (step as Partial<ArkNode>).kind === 'string';
}

function readUnion(branches: ArkNode[], exporter: Exporter<ArkNode>): SchemaNode {
  const isConstant = ({ kind, inner }: ArkNode) => kind === 'unit' && !(inner.unit instanceof Date);
  const units = branches.filter(isConstant).map(({ inner }) => inner.unit);
  const hasBoth = units.includes(true) && units.includes(false);
  return unionOf([
    ...branches.filter((branch) => !isConstant(branch)).map((branch) => partOf(branch, exporter)),
    ...(hasBoth ? [{ type: 'boolean' }] : []),
    constantsOf(hasBoth ? units.filter((unit) => typeof unit !== 'boolean') : units),
  ]);
}

function readIntersection({ inner, meta }: ArkNode, exporter: Exporter<ArkNode>): SchemaNode {
  const { domain, proto, structure, ...constraints } = inner;
  const basis = (domain ?? proto) as ArkNode | undefined;
  let schema = basis ? readKind(basis, exporter) : {};
  if (structure?.inner.sequence) schema = readSequence(structure, exporter);
  else if (structure && domain) schema = readObject(structure, exporter);
  else if (structure) schema = withGaps(schema, { what: 'its properties are not checked' });
  const checks = (Object.values(constraints).flat() as ArkNode[]).map((constraint) =>
    readConstraint(constraint, constraint.meta.format ?? meta.format),
  );
  return exporter.withChecks(schema, checks);
}

function readConstraint({ kind, inner, meta }: ArkNode, format: string | undefined): Check {
  const rule = inner.rule as never;
  switch (kind) {
    case 'minLength':
      return lengthCheck({ min: rule }, 'utf16');
    case 'maxLength':
      return lengthCheck({ max: rule }, 'utf16');
    case 'exactLength':
      return lengthCheck({ min: rule, max: rule }, 'utf16');
    case 'min':
    case 'max':
      return boundCheck(kind, rule, !inner.exclusive);
    case 'divisor':
      return { name: kind, number: { type: 'integer', multipleOf: rule === 1 ? undefined : rule } };
    case 'pattern':
      return patternCheck(new RegExp(rule, inner.flags as string | undefined), format);
    case 'predicate': {
      const standard = meta.jsonSchema?.format ?? format;
      if (standard) return formatCheck(standard, [inner.predicate]);
      return refinement('narrow(), or a keyword that is checked by code,', inner.predicate);
    }
    default:
      return { name: kind, code: [rule] };
  }
}

function readObject({ inner }: ArkNode, exporter: Exporter<ArkNode>): SchemaNode {
  const { required = [], optional = [], index = [], undeclared } = inner;
  const fields = [...required, ...optional]
    .filter(({ inner: { key } }) => typeof key === 'string')
    .map(({ kind, inner: field }): ExportedField => {
      const value = partOf(field.value, exporter);
      const schema = 'default' in field ? withDefault(value, field.default) : value;
      return [field.key as string, schema, kind === 'required'];
    });
  const others = undeclared === 'reject' ? false : undeclared === 'delete' ? 'strip' : 'keep';
  const entries = index.map(({ inner: { signature, value } }) => {
    const [{ type, pattern, ...more }, schema] = [
      partOf(signature, exporter),
      partOf(value, exporter),
    ];
    const isPlain =
      type === 'string' && Reflect.ownKeys(more).every((key) => key === 'description');
    return { pattern: isPlain ? ((pattern as string) ?? '') : undefined, schema, more };
  });
  if (entries.some(({ pattern }) => pattern === undefined)) {
    const gap = { what: 'the index signature is not enforced', code: entries };
    return withGaps(objectOf(fields, {}), gap);
  }
  if (entries.length === 0) return objectOf(fields, others);
  const [only] = entries;
  if (fields.length === 0 && entries.length === 1 && only.pattern === '') {
    return { type: 'object', additionalProperties: only.schema };
  }
  const patternProperties = Object.fromEntries(entries.map((it) => [it.pattern, it.schema]));
  return { ...objectOf(fields, others), patternProperties };
}

function readSequence({ inner: structure }: ArkNode, exporter: Exporter<ArkNode>): SchemaNode {
  const {
    prefix = [],
    defaultables = [],
    optionals = [],
    variadic,
    postfix,
  } = structure.sequence.inner;
  const part = (node: ArkNode) => partOf(node, exporter);
  const items = [
    ...prefix.map(part),
    ...defaultables.map(([node, value]) => withDefault(part(node), value)),
    ...optionals.map(part),
  ];
  const rest = variadic ? unionOf([variadic, ...(postfix ?? [])].map(part)) : false;
  const tuple = tupleOf(items, prefix.length, rest);
  if (Object.keys(structure).some((key) => /^(required|optional|index)$/.test(key))) {
    return withGaps(tuple, { what: "the array's properties are not checked" });
  }
  return postfix
    ? withGaps(tuple, { what: 'the types of the last items are not checked by position', code: [] })
    : tuple;
}
