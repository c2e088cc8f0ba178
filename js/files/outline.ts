// Indexes what is needed to resolve references in a document: its `$id`s and its anchors.
import { type SchemaNode, subschemas } from '../boundary/contract/plain-schema.js';
import {
  type Document,
  inside,
  isMembers,
  keysOf,
  memberOf,
  type Place,
  placesIn,
  valueAt,
} from './document.js';
import { draftOf } from './drafts.js';
import { DEFINITIONS } from './kinds.js';

/** The base URI against which a relative `$id` is resolved. The Rust core uses the same one. */
export const BASE_URI = 'json-schema:///';

export function joinUri(base: string, reference: string): string {
  const [uri] = reference.split('#');
  if (uri === '') return base;
  return URL.canParse(uri, base) ? new URL(uri, base).href : uri;
}

/**
 * A schema resource: the innermost schema with an `$id` around some place, or else the document.
 */
export interface Resource {
  uri: string;
  pointer: string;
}

export interface Outline {
  /** The JSON Pointer of each `$id` and anchor, by URI. An anchor's URI ends in `#name`. */
  pointers: Map<string, string>;
  /** The schemas that have an `$id`, by JSON Pointer. */
  resources: Map<string, Resource>;
  /**
   * Whether the document uses dynamic references or anchors. The target of such a reference depends
   * on each `$id` on the way to it.
   */
  isDynamic: boolean;
}

const DYNAMIC = ['$dynamicRef', '$dynamicAnchor', '$recursiveRef', '$recursiveAnchor'];
const outlines = new WeakMap<Document, Outline>();

/** Draft 4 uses `id`, and later drafts use `$id`. If the document names no draft, both count. */
export function idKeywords({ value }: Document): string[] {
  const draft = draftOf(value);
  return draft === undefined ? ['$id', 'id'] : [draft === '4' ? 'id' : '$id'];
}

export function outlineOf(document: Document): Outline {
  const known = outlines.get(document);
  if (known) return known;
  const outline: Outline = { pointers: new Map(), resources: new Map(), isDynamic: false };
  outlines.set(document, outline);
  const top = { document, pointer: '' };
  const components = placesIn(inside(top, 'components', 'schemas')).map(([, place]) => place);
  const keywords = idKeywords(document);
  const isOld = /^[467]$/.test(String(draftOf(document.value) ?? document.assumedDraft));
  for (const start of [top, ...components]) {
    for (const [pointer, schema] of subschemas(valueAt(start), start.pointer)) {
      // Up to draft 7, whatever stands beside a `$ref` is ignored.
      if (isOld && pointer !== '' && '$ref' in schema) continue;
      const id = keywords.map((keyword) => schema[keyword]).find((id) => typeof id === 'string');
      const [uri, oldAnchor] = id?.split('#') ?? [];
      const anchors = [oldAnchor, schema.$anchor, schema.$dynamicAnchor].filter(Boolean);
      outline.isDynamic ||= DYNAMIC.some((keyword) => keyword in schema);
      if (!uri && anchors.length === 0) continue;
      const base = joinUri(resourceAt({ document, pointer }).uri, uri ?? '');
      if (uri) outline.resources.set(pointer, { uri: base, pointer });
      for (const name of [...(uri ? [base] : []), ...anchors.map((name) => `${base}#${name}`)]) {
        if (!outline.pointers.has(name)) outline.pointers.set(name, pointer);
      }
    }
  }
  return outline;
}

export function resourceAt({ document, pointer }: Place): Resource {
  const { resources } = outlineOf(document);
  for (let outer = pointer; ; outer = outer.slice(0, outer.lastIndexOf('/'))) {
    const resource = resources.get(outer);
    if (resource || outer === '') return resource ?? { uri: BASE_URI, pointer: '' };
  }
}

/**
 * Returns the schema at `place` and its subschemas. Definitions are skipped, since they apply only
 * through a reference, unless the document has dynamic references.
 */
export function appliedSchemas(place: Place): [string, SchemaNode][] {
  const keepsDefinitions = outlineOf(place.document).isDynamic;
  const unapplied = new Set<unknown>();
  const applied: [string, SchemaNode][] = [];
  let skipped: string | undefined;
  for (const [pointer, schema] of subschemas(valueAt(place), place.pointer)) {
    if (unapplied.has(schema)) skipped = `${pointer}/`;
    if (!isMembers(schema) || (skipped && `${pointer}/`.startsWith(skipped))) continue;
    applied.push([pointer, schema]);
    for (const keyword of keepsDefinitions ? [] : DEFINITIONS) {
      for (const definition of Object.values(schema[keyword] ?? {})) unapplied.add(definition);
    }
  }
  return applied;
}

/** Returns the values on the way to a place, from the document's root to the place's own value. */
export function valuesDownTo({ document, pointer }: Place): unknown[] {
  const values = [document.value];
  for (const key of keysOf(pointer)) values.push(memberOf(values.at(-1), key));
  return values;
}
