// Describes what decides the values that a library's code is given. A `refine` that has not changed
// may still refuse a message, if it now sees other fields or defaults than the producer's did.

import { readField } from '../fields.js';
import { NATIVE_TYPE, type SchemaNode, subschemas } from '../plain-schema.js';
import { gapsOf, type RefResolver } from './gaps.js';

const ANNOTATIONS = new Set(['title', 'description', 'deprecated', 'examples']);

/**
 * Lists the fields, defaults and conversions within `schema`. Rules that only accept or refuse a
 * value are left out, since they do not change it and `compat` can judge them itself.
 */
export function valueShapeOf(schema: SchemaNode, resolve: RefResolver): unknown[] {
  const facts: [place: string, fact: unknown][] = [];
  const pending: [string, SchemaNode][] = [['', schema]];
  const firstPlaces = new Map<unknown, string>();
  for (const [start, top] of pending) {
    const parts = Array.from(subschemas(top))
      .filter(([pointer]) => !pointer.startsWith('/$defs/'))
      .map(([pointer, part]): [string, SchemaNode] => [start + placeOf(pointer, top), part]);
    for (const [place, part] of parts.sort(byPlace)) {
      for (const fact of factsOf(part)) facts.push([place, fact]);
      const target = resolve(part.$ref);
      if (!target) continue;
      if (firstPlaces.has(target)) facts.push([place, { sameAs: firstPlaces.get(target) }]);
      else pending.push([place, target]);
      firstPlaces.set(target, firstPlaces.get(target) ?? place);
    }
  }
  return facts.sort(byPlace);
}

const byPlace = ([one]: [string, unknown], [other]: [string, unknown]) =>
  Number(one > other) - Number(one < other);

function factsOf(part: SchemaNode): unknown[] {
  const conversions = gapsOf(part).filter(
    ({ changesValue, effect, what }) => changesValue || (effect === 'output' && what),
  );
  return [
    ...Object.keys(part.properties ?? {})
      .sort()
      .map((field) => ({ field })),
    ...['default', NATIVE_TYPE].filter((key) => key in part).map((key) => ({ [key]: part[key] })),
    ...(part.additionalProperties ? ['keeps other fields'] : []),
    ...conversions.map(({ code }) => ({ conversion: code })),
  ];
}

/**
 * Lists the other branches of each union around `pointer` that may take the same values. A producer
 * may have accepted a value by such a branch, without the consent of the code at `pointer`.
 */
export function rivalBranchesOf(pointer: string, root: SchemaNode, resolve: RefResolver) {
  const steps = pointer.matchAll(/\/(?:properties|\$defs)\/[^/]*|(\/anyOf)\/(\d+)/g);
  return Array.from(steps).flatMap(({ 1: keyword, 2: number, index }) => {
    if (!keyword) return [];
    const listed = readField(root, pointer.slice(0, index) + keyword) as SchemaNode[];
    const branches = listed.map((branch) => resolve(branch.$ref) ?? branch);
    const [own] = branches.splice(Number(number), 1);
    return branches.filter((other) => mayOverlap(own, other)).map(withoutAnnotations);
  });
}

function mayOverlap(one: SchemaNode, other: SchemaNode): boolean {
  const [kind, otherKind] = [one, other].map(({ type }) => (type === 'integer' ? 'number' : type));
  if (typeof kind === 'string' && typeof otherKind === 'string' && kind !== otherKind) return false;
  // A tag that both branches let a value omit does not tell them apart.
  const required = [one, other].flatMap((branch) => (branch.required ?? []) as string[]);
  return !required.some((name) => {
    const [tags, otherTags] = [one, other].map((branch) => tagsOf(branch, name));
    return tags && otherTags && !tags.some((tag) => otherTags.includes(tag));
  });
}

/** Returns the constants that a branch allows in the field `name`, if it allows nothing else. */
function tagsOf(branch: SchemaNode, name: string): unknown[] | undefined {
  const field: SchemaNode = Object(Object(branch.properties)[name]);
  return 'const' in field ? [field.const] : (field.enum as unknown[] | undefined);
}

/** Copies a schema without its annotations. A field or a default's key of such a name is kept. */
function withoutAnnotations(schema: SchemaNode): unknown {
  const parts = new Set<unknown>(Array.from(subschemas(schema), ([, part]) => part));
  function copy(value: unknown): unknown {
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map(copy);
    // Spreading keeps the gaps, which are under a symbol.
    const copied: SchemaNode = { ...value };
    for (const [key, member] of Object.entries(value)) {
      if (parts.has(value) && ANNOTATIONS.has(key)) delete copied[key];
      else copied[key] = copy(member);
    }
    return copied;
  }
  return copy(schema);
}

/**
 * Says where code runs, so that moving it to another field changes the fingerprint. A union's branch
 * is known by its constant fields and a definition by nothing, since their numbers may shift.
 */
export function placeOf(pointer: string, root: SchemaNode): string {
  const steps = /\/properties\/[^/]*|(\/\$defs\/[^/]*)|(\/(?:any|one|all)Of\/\d+)/g;
  return pointer.replace(steps, (step, definition, branch, at) => {
    if (!branch) return definition ? '' : step;
    const { properties = {} } = readField(root, pointer.slice(0, at) + step) as SchemaNode;
    const fields = Object.values(properties as Record<string, SchemaNode>);
    return fields.flatMap((field) => field.const ?? []).join();
  });
}
