// Finds every contract in a folder. A file that cannot be read is one result, and hides no other.
import type { Contract } from '../boundary/contract/contract-types.js';
import { messagesOf } from './asyncapi.js';
import { entriesOf } from './catalog.js';
import type { Document, Place } from './document.js';
import { type ListedFile, listFiles } from './folder.js';
import { type FileKind, kindAmongOthers, kindWhenNamed } from './kinds.js';
import { definitionsIn } from './load-contract.js';
import { type LoadOptions, Repository } from './repository.js';
import { contractOf, fromContractFile, fromMessage, fromSchema, type Source } from './source.js';

export interface FindOptions extends LoadOptions {
  /** Is asked about each folder, file and contract, by its location. */
  isExcluded?: ((location: string) => boolean) | undefined;
  /** Whether a file is known to have held contracts, and so must not be passed over. */
  isExpected?: ((name: string) => boolean) | undefined;
  nameOf?: ((path: string) => string) | undefined;
  onFile?: ((done: number, total: number) => void) | undefined;
}

interface Located {
  /** From the folder, with any fragment: `orders/asyncapi.yaml#OrderPlaced`. */
  location: string;
  /** The location without its fragment. A file's name may have # in it too. */
  name: string;
  /** As people are told it. */
  file: string;
}

export interface Readable extends Located {
  kind: FileKind;
  source: Source;
  /** Whether another contract refers to it. */
  isShared: boolean;
  error?: undefined;
}

export interface Unreadable extends Located {
  error: Error;
}

export type FoundContract = Readable | Unreadable;

/** Definitions that only serve other contracts are left out. */
export async function compileAll(
  sources: readonly FoundContract[],
): Promise<((Readable & { contract: Contract }) | Unreadable)[]> {
  const results = [];
  for (const found of sources) {
    if (found.error) results.push(found);
    if (found.error || isOnlyAPart(found)) continue;
    results.push(
      await contractOf(found.source, found.file).then(
        (contract) => ({ ...found, contract }),
        (error: Error) => ({ ...found, error }),
      ),
    );
  }
  return results;
}

export const isOnlyAPart = ({ kind, isShared }: Readable) => kind === 'definitions' && isShared;

/** In the order of their locations. Nothing is compiled. */
export async function findSources(folder: string, options: FindOptions): Promise<FoundContract[]> {
  const { refs = [], draft, strict, nameOf, isExcluded, isExpected, onFile } = options;
  const repository = new Repository({ refs: [folder, refs].flat(), draft, strict }, nameOf);
  const files = await listFiles(folder, isExcluded);
  const found: FoundContract[] = [];
  for (const [done, listed] of files.entries()) {
    onFile?.(done, files.length);
    const file = repository.nameOf(listed.path);
    const unreadable = (error: Error) => ({
      location: listed.name,
      name: listed.name,
      file,
      error,
    });
    const reading = readFile(listed, repository, isExpected?.(listed.name) === true);
    found.push(...(await reading.catch((error) => [unreadable(error)])));
  }
  markShared(found.filter((one) => !one.error) as Readable[]);
  return found.filter(({ location }) => !isExcluded?.(location));
}

async function readFile(
  { name, path, error }: ListedFile,
  repository: Repository,
  isExpected: boolean,
): Promise<FoundContract[]> {
  if (error) throw error;
  const document = await repository.read(path);
  const { value, fault } = document;
  const kind =
    kindAmongOthers(value, name) ?? (isExpected ? kindWhenNamed(value, name) : undefined);
  if (fault && (kind || isExpected)) throw fault;
  return kind ? contractsIn(document, kind, name, repository) : [];
}

/** `name` is the file's, as locations are to have it. */
export async function contractsIn(
  document: Document,
  kind: FileKind,
  name: string,
  repository: Repository,
) {
  const { file } = document;
  const top = { document, pointer: '' };
  const found: FoundContract[] = [];

  async function add(fragment: string, reading: Promise<Source>): Promise<void> {
    const located = { location: fragment ? `${name}#${fragment}` : name, name, file };
    found.push(
      await reading.then(
        (source) => ({ ...located, kind, source, isShared: false }),
        (error: Error) => ({ ...located, error }),
      ),
    );
  }

  if (kind === 'contract file') await add('', fromContractFile(document, repository));
  for (const [type, read] of kind === 'catalog' ? entriesOf(document, repository) : []) {
    await add(type, read());
  }
  if (kind === 'schema') await add('', fromSchema(top, repository));
  for (const [, place] of kind === 'definitions' ? definitionsIn(top) : []) {
    await add(place.pointer, fromSchema(place, repository));
  }
  for (const message of kind === 'AsyncAPI' ? await messagesOf(document, repository) : []) {
    await add(message.fragment, fromMessage(message, repository));
  }
  return found;
}

/** Two that refer only to each other do not count, or neither would be judged. */
function markShared(contracts: Readable[]): void {
  const keyOf = ({ document, pointer }: Place) => `${document.path}#${pointer}`;
  // Each type of a catalog counts as a document of its own, at the catalog's path.
  const ofFiles = contracts.filter(({ kind }) => kind !== 'catalog');
  const byPlace = new Map(ofFiles.map((contract) => [keyOf(contract.source.place), contract]));
  const used = new Map(
    contracts.map((contract) => {
      const places = [...contract.source.targets, ...contract.source.schemas.values()];
      return [contract, new Set(places.map((place) => byPlace.get(keyOf(place))))];
    }),
  );
  for (const [user, others] of used) {
    for (const other of others) {
      if (other && other !== user && !used.get(other)?.has(user)) other.isShared = true;
    }
  }
}
