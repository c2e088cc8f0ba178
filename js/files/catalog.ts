// Reads a catalog's file, in which each type has a contract file of its own.
import { defineCatalog } from '../boundary/contract/catalog.js';
import type { Catalog } from '../boundary/contract/catalog-types.js';
import { type Document, innerDocument, inside, isMembers, placesIn } from './document.js';
import { FileFault } from './file-errors.js';
import { kindWhenNamed } from './kinds.js';
import type { Repository } from './repository.js';
import { contractOf, fromContractFile, type Source } from './source.js';

/**
 * Returns a reader for each job type. As in `defineCatalog`, an entry may be a bare schema, and
 * need not state a name.
 */
export function entriesOf(document: Document, repository: Repository) {
  const places = placesIn(inside({ document, pointer: '' }, 'contracts'));
  return new Map(
    places.map(([type, place]): [string, () => Promise<Source>] => {
      const entry = innerDocument(place);
      const { value } = entry;
      const isFile = isMembers(value) && ('schema' in value || 'versions' in value);
      const file = isFile
        ? { ...entry, value: { name: type, ...value } }
        : {
            ...entry,
            value: { name: type, schema: value },
            lineOf: (at: string) => entry.lineOf(at.replace(/^\/schema/, '')),
          };
      return [type, () => fromContractFile(file, repository)];
    }),
  );
}

export async function catalogIn(document: Document, repository: Repository): Promise<Catalog> {
  const { file, value } = document;
  if (kindWhenNamed(value, file) !== 'catalog') {
    throw new FileFault(
      { file },
      'this is not a catalog, which has the form { "name": "...", "contracts": { ... } }',
    );
  }
  const contracts = [];
  for (const [type, read] of entriesOf(document, repository)) {
    contracts.push([type, await contractOf(await read(), file)]);
  }
  try {
    return defineCatalog({ ...Object(value), contracts: Object.fromEntries(contracts) }) as Catalog;
  } catch (cause) {
    throw new FileFault({ file }, (cause as Error).message, { cause });
  }
}

/**
 * Presents a catalog from a JavaScript module as the file that `queue-contract export` would write.
 */
export function documentOf(catalog: Catalog, path: string, file: string): Document {
  return { value: catalog.toJSON(), path, file, isYaml: false, lineOf: async () => 1 };
}
