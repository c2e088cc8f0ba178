// Finds where a change was made: in which files, and on which line for a field of the message.
import { isDeepStrictEqual } from 'node:util';
import {
  type Document,
  inside,
  isMembers,
  keysOf,
  type Place,
  placesIn,
  valueAt,
} from './document.js';
import type { Source } from './source.js';

interface Piece {
  document: Document;
  /** The part of the document that was bundled into the contract. */
  bundled: unknown;
}

function piecesOf({ definition, schemas, documents }: Source): Map<string, Piece> {
  const { schema, versions, refs } = definition;
  const pieces = new Map<string, Piece>();
  for (const [version, { document }] of schemas) {
    pieces.set(`version ${version}`, { document, bundled: versions?.[Number(version)] ?? schema });
  }
  for (const [key, document] of documents) pieces.set(key, { document, bundled: refs?.[key] });
  return pieces;
}

const differences = new WeakMap<Document, WeakMap<Document, boolean>>();

/** The result is cached, since hundreds of contracts may share one file. */
function differ(one: Document, other: Document): boolean {
  const known = differences.get(one) ?? new WeakMap();
  const answer = known.get(other) ?? !isDeepStrictEqual(one.value, other.value);
  differences.set(one, known.set(other, answer));
  return answer;
}

/**
 * Maps each document that has changed, in a part that the contract uses, to its earlier version.
 */
export function changedDocuments(before: Source, after: Source): Map<Document, Document> {
  const earlier = piecesOf(before);
  const changed = new Map<Document, Document>();
  for (const [key, { document, bundled }] of piecesOf(after)) {
    const was = earlier.get(key);
    if (was && differ(document, was.document) && !isDeepStrictEqual(bundled, was.bundled)) {
      changed.set(document, was.document);
    }
  }
  return changed;
}

/**
 * Returns the subschema that best explains a finding at `path`. That is the innermost changed
 * subschema on the way to the field, or the field's own definition within that subschema.
 */
export async function placeOfField(
  source: Source,
  { version, path }: { version?: number; path: string },
  changed: Map<Document, Document>,
): Promise<Place | undefined> {
  const hasChanged = (place: Place) => {
    const document = changed.get(place.document);
    return document && !isDeepStrictEqual(valueAt(place), valueAt({ ...place, document }));
  };
  const root = source.schemas.get(String(version ?? '')) ?? source.schemas.get('');
  let level = await appliedInPlace(root ? [root] : [], source);
  let best = level.findLast(hasChanged);
  for (const key of keysOf(path)) {
    const withinBest = best && level.includes(best) ? schemasOfMember(best, key)[0] : undefined;
    const members = level.flatMap((place) => schemasOfMember(place, key));
    level = await appliedInPlace(members, source);
    best = level.findLast(hasChanged) ?? withinBest ?? best;
  }
  // The change may lie deeper than the finding's path, as within one branch of a union.
  const [document] = changed.keys();
  best ??= document && { document, pointer: '' };
  while (best) {
    const parts: [string, Place][] = placesIn(best).filter(([, part]) => hasChanged(part));
    if (parts.length !== 1 || hasLostMember(best, changed)) break;
    best = parts[0][1];
  }
  return best;
}

function hasLostMember(place: Place, changed: Map<Document, Document>): boolean {
  const before = placesIn({ ...place, document: changed.get(place.document) as Document });
  return before.some(([key]) => valueAt(inside(place, key)) === undefined);
}

function schemasOfMember(place: Place, key: string): Place[] {
  const ways = [['properties', key], ['prefixItems', key], ['items'], ['additionalProperties']];
  const places = ways.map((keys) => inside(place, ...keys));
  return places.filter((member) => isMembers(valueAt(member))).slice(0, 1);
}

/**
 * Returns `places`, and every schema that applies to the same value through `$ref`, `allOf`,
 * `anyOf` or `oneOf`.
 */
async function appliedInPlace(places: Place[], source: Source): Promise<Place[]> {
  const found = new Map(places.map((place) => [valueAt(place), place]));
  for (const [schema, place] of found) {
    if (!isMembers(schema)) continue;
    const parts = ['allOf', 'anyOf', 'oneOf'].flatMap((key) => placesIn(inside(place, key)));
    const target = '$ref' in schema ? await source.resolve(place, schema.$ref) : undefined;
    for (const part of [target, ...parts.map(([, part]) => part)]) {
      if (part && !found.has(valueAt(part))) found.set(valueAt(part), part);
    }
  }
  return [...found.values()];
}
