// Follows a `$ref` within one contract. The contract has compiled, so every target is present.
import type { Document, Place } from '../../files/document.js';
import { BASE_URI, joinUri, outlineOf, resourceAt } from '../../files/outline.js';
import { addToIndex, type PlacesById, placeOfFragment } from '../../files/repository.js';

/** Wraps a schema as a document. `key` is its key in `refs`, or empty for a version's schema. */
export function topOf(schema: unknown, key = ''): Place {
  return { document: { value: schema, file: key } as Document, pointer: '' };
}

/** Returns a reference's target, or undefined if the target is an official metaschema. */
export type Resolve = (from: Place, reference: string) => Place | undefined;

export function resolverOf(refs: Record<string, unknown>): (root: Place) => Resolve {
  const index: PlacesById = new Map();
  const tops = Object.entries(refs).map(([key, schema]) => topOf(schema, key));
  for (const top of tops) index.set(joinUri(BASE_URI, top.document.file), [top]);
  for (const { document } of tops) addToIndex(index, document);

  return (root) => (from, reference) => {
    const [uri, fragment = ''] = reference.split(/#(.*)/s);
    const { document } = from;
    const resource = resourceAt(from);
    if (uri === '') return placeOfFragment({ document, pointer: resource.pointer }, fragment);
    // A relative `$id` is resolved against its document's key first, and then on its own.
    const underKey = joinUri(joinUri(BASE_URI, document.file), resource.uri.replace(BASE_URI, ''));
    for (const base of [underKey, resource.uri]) {
      const wanted = joinUri(base, uri);
      const pointer = outlineOf(root.document).pointers.get(wanted);
      const start = pointer === undefined ? index.get(wanted)?.[0] : { ...root, pointer };
      if (start) return placeOfFragment(start, fragment);
    }
    return undefined;
  };
}
