// Reads the deployed and proposed sides of a comparison, each with its own version of shared files.
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Contract } from '../../boundary/contract/contract-types.js';
import type { Document } from '../../files/document.js';
import { type FindOptions, type FoundContract, findSources } from '../../files/find-contracts.js';
import { listFiles } from '../../files/folder.js';
import { readSource } from '../../files/load-contract.js';
import { isWithin } from '../../files/paths.js';
import { cached, type LoadOptions, Repository } from '../../files/repository.js';
import { contractOf, type Source } from '../../files/source.js';
import { UsageError } from '../command.js';
import { type ContractSource, fromModule, onlyContract } from '../load-contract.js';
import { withCheckout } from './checkout.js';
import { formerFolders, holdsContracts, readAll } from './former-folders.js';
import { fragmentOf } from './pairs.js';

export interface Side {
  contract: Contract;
  /** Absent for a module or a built-in contract. */
  source?: Source;
}

export async function readSide(
  named: ContractSource,
  label: string,
  options: FindOptions,
): Promise<Side> {
  if (named.kind === 'built-in') return named;
  if (named.kind === 'module') {
    return { contract: onlyContract(await fromModule(named.path, named.exportName, label), label) };
  }
  const source = await readSource(named, new Repository(options, options.nameOf));
  return { contract: await contractOf(source, label), source };
}

/** Calls `read` on the named file or module as it was at the git revision `ref`. */
export async function readAt<Read>(
  ref: string,
  named: ContractSource,
  options: LoadOptions,
  read: (named: ContractSource, options: FindOptions) => Promise<Read>,
): Promise<Read> {
  if (named.kind === 'built-in') throw new UsageError('--against needs a file or a module');
  // What a module imports may have changed as well, so it runs in a copy of the whole commit.
  const wanted = { ref, path: named.path, refs: options.refs, isWhole: named.kind === 'module' };
  return withCheckout(wanted, async ({ path, refs, nameOf }) => {
    if (!existsSync(path)) {
      throw new Error(
        `${named.path} does not exist at ${ref}: it is new, renamed or not committed. For a built file, commit what \`queue-contract export\` writes, and compare with that`,
      );
    }
    return read({ ...named, path }, { ...options, refs, nameOf }).catch((cause) => {
      throw new Error(`at ${ref}, ${cause.message}`, { cause });
    });
  });
}

interface DeployedFolder {
  contracts: FoundContract[];
  /** Set if the folder did not exist. It names the folders that were read in its place. */
  formerFolders?: string[];
}

/** Finds a folder's contracts at the git revision `ref`, also if it had another name then. */
export function findSourcesAt(
  ref: string,
  folder: string,
  options: FindOptions,
): Promise<DeployedFolder> {
  return withCheckout({ ref, path: folder, refs: options.refs }, async (checkout) => {
    const { path, refs, nameOf } = checkout;
    if (existsSync(path))
      return { contracts: await findSources(path, { ...options, refs, nameOf }) };
    const vanished = (await checkout.vanished()).filter(holdsContracts);
    const recognised = await formerFolders(folder, vanished);
    // Contracts that were both renamed and changed cannot be recognised. As within one folder,
    // they must then count as removed.
    const folders =
      recognised.length > 0 ? recognised : [...new Set(vanished.map((it) => dirname(it.path)))];
    const [contracts, filesByName] = [new Map<string, FoundContract>(), new Map<string, string>()];
    for (const former of folders) {
      const isExcluded = (location: string) =>
        checkout.isKept(join(former, location)) || options.isExcluded?.(location) === true;
      const given = { ...options, refs: [...refs, ...folders], nameOf, isExcluded };
      for (const found of await findSources(former, given)) {
        const { file } = found;
        // Two folders may each have had a file of this name, and one folder may be within another.
        const name = cached(filesByName, found.name, () => file) === file ? found.name : file;
        const location = name + fragmentOf(found);
        cached(contracts, file + fragmentOf(found), () => ({ ...found, name, location }));
      }
    }
    return {
      contracts: [...contracts.values()],
      formerFolders: folders.map((it) => nameOf(it) || '.'),
    };
  });
}

/**
 * Translates the `--refs` folders to the side `own`. When comparing `old/events` with `new/events`,
 * `--refs new/common` means `old/common` for the old side. Otherwise a change in that folder would
 * go unnoticed. If there is no `old/common`, the folder is looked for under another name.
 */
export async function refsFor(
  own: string,
  other: string,
  { refs = [] }: LoadOptions,
): Promise<string[]> {
  let [ownTop, otherTop] = [resolve(own), resolve(other)];
  while (
    ownTop !== otherTop &&
    basename(ownTop) === basename(otherTop) &&
    dirname(ownTop) !== ownTop
  ) {
    [ownTop, otherTop] = [dirname(ownTop), dirname(otherTop)];
  }
  async function translate(folder: string): Promise<string[]> {
    const isOwn = isWithin(ownTop, folder) && isWithin(otherTop, ownTop);
    if (!isWithin(otherTop, folder) || isOwn) return [folder];
    const twin = join(ownTop, relative(otherTop, folder));
    if (existsSync(twin)) return [twin];
    return [...(await formerFolders(folder, await filesOnlyIn(ownTop, otherTop))), folder];
  }
  return (await Promise.all([refs].flat().map(translate))).flat();
}

/** Reads the files of `own` that have no counterpart in `other`, which may be within `own`. */
async function filesOnlyIn(own: string, other: string): Promise<Document[]> {
  if (!statSync(own).isDirectory()) return [];
  const files = await listFiles(own, (name) => join(own, name) === other);
  return readAll(
    files.filter(({ name }) => !existsSync(join(other, name))).map(({ path }) => path),
  );
}
