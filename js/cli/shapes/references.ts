// Follows a `$ref` within one contract, which has compiled and so holds all that it refers to.
import type { Document, Place } from '../../files/document.js';
import { BASE_URI, joinUri, outlineOf, resourceAt } from '../../files/outline.js';
import { addToIndex, type PlacesById, placeOfFragment } from '../../files/repository.js';

/** `key` is the schema's key in `refs`, or empty for a version's own. */
export function topOf(schema: unknown, key = ''): Place {
  return { document: { value: schema, file: key } as Document, pointer: '' };
}

/** Undefined for a draft's own document. */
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
    // A relative `$id` is read against its document's key first, and then on its own.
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
