// Reads the deployed and proposed sides of a comparison, each with its own version of shared files.
import { existsSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Contract } from '../../boundary/contract/contract-types.js';
import { type FindOptions, type FoundContract, findSources } from '../../files/find-contracts.js';
import { readSource } from '../../files/load-contract.js';
import { isWithin } from '../../files/paths.js';
import { type LoadOptions, Repository } from '../../files/repository.js';
import { contractOf, type Source } from '../../files/source.js';
import { UsageError } from '../command.js';
import { type ContractSource, fromModule, onlyContract } from '../load-contract.js';
import { withCheckout } from './checkout.js';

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
  return withCheckout(wanted, async ({ path, ...there }) => {
    if (!existsSync(path)) {
      throw new Error(
        `${named.path} does not exist at ${ref}: it is new, renamed or not committed. For a built file, commit what \`queue-contract export\` writes, and compare with that`,
      );
    }
    return read({ ...named, path }, { ...options, ...there }).catch((cause) => {
      throw new Error(`at ${ref}, ${cause.message}`, { cause });
    });
  });
}

/**
 * Finds a folder's contracts at the git revision `ref`. Returns undefined if it did not exist then.
 */
export function findSourcesAt(
  ref: string,
  folder: string,
  options: FindOptions,
): Promise<FoundContract[] | undefined> {
  return withCheckout({ ref, path: folder, refs: options.refs }, async ({ path, ...there }) =>
    existsSync(path) ? findSources(path, { ...options, ...there }) : undefined,
  );
}

/**
 * Translates the `--refs` folders to the side `own`. When comparing `old/events` with `new/events`,
 * `--refs new/common` means `old/common` for the old side. Otherwise a change in that folder would
 * go unnoticed.
 */
export function refsFor(own: string, other: string, { refs = [] }: LoadOptions): string[] {
  let [ownTop, otherTop] = [resolve(own), resolve(other)];
  while (
    ownTop !== otherTop &&
    basename(ownTop) === basename(otherTop) &&
    dirname(ownTop) !== ownTop
  ) {
    [ownTop, otherTop] = [dirname(ownTop), dirname(otherTop)];
  }
  return [refs].flat().map((folder) => {
    const isOwn = isWithin(ownTop, folder) && isWithin(otherTop, ownTop);
    const twin = join(ownTop, relative(otherTop, folder));
    return isWithin(otherTop, folder) && !isOwn && existsSync(twin) ? twin : folder;
  });
}
