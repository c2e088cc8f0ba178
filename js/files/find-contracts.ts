// Finds every contract in a folder. An unreadable file gives one error, and the search continues.
import type { Contract } from '../boundary/contract/contract-types.js';
import { messagesOf } from './asyncapi.js';
import { entriesOf } from './catalog.js';
import { type Document, memberOf, type Place } from './document.js';
import { type ListedFile, listFiles } from './folder.js';
import { type FileKind, kindAmongOthers, kindWhenNamed } from './kinds.js';
import { definitionsIn } from './load-contract.js';
import { type LoadOptions, Repository } from './repository.js';
import { contractOf, fromContractFile, fromMessage, fromSchema, type Source } from './source.js';

export interface FindOptions extends LoadOptions {
  /** Called with the location of each folder, file and contract. Return true to skip it. */
  isExcluded?: ((location: string) => boolean) | undefined;
  /** Whether a file is known to have held contracts, and so must not be silently skipped. */
  isExpected?: ((name: string) => boolean) | undefined;
  nameOf?: ((path: string) => string) | undefined;
  onFile?: ((done: number, total: number) => void) | undefined;
}

interface Located {
  /** The path relative to the folder, with any fragment: `orders/asyncapi.yaml#OrderPlaced`. */
  location: string;
  /** The location without its fragment. It is stored because a file's name may itself contain #. */
  name: string;
  /** The file's name as it is shown in messages. */
  file: string;
}

export interface Readable extends Located {
  kind: FileKind;
  source: Source;
  /** The name of the catalog, if the contract is one of a catalog's types. */
  catalog?: unknown;
  /** Whether another contract refers to it. */
  isShared: boolean;
  error?: undefined;
}

export interface Unreadable extends Located {
  error: Error;
}

export type FoundContract = Readable | Unreadable;

/** Compiles the contracts that were found, except for definitions that other contracts refer to. */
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

/** Returns the folder's contracts, uncompiled, in the order of their files' names. */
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

/** Returns the contracts in one document. `name` is the file's name as it appears in locations. */
export async function contractsIn(
  document: Document,
  kind: FileKind,
  name: string,
  repository: Repository,
) {
  const { file } = document;
  const top = { document, pointer: '' };
  const found: FoundContract[] = [];
  const catalog = kind === 'catalog' ? memberOf(document.value, 'name') : undefined;

  async function add(fragment: string, reading: Promise<Source>): Promise<void> {
    const located = { location: fragment ? `${name}#${fragment}` : name, name, file };
    found.push(
      await reading.then(
        (source) => ({ ...located, kind, source, catalog, isShared: false }),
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

/**
 * Marks the contracts that another contract refers to. Two that refer to each other do not mark
 * each other, since both could then be skipped.
 */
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
