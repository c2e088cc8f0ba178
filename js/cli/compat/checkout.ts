// Copies files of a git commit to a temporary folder. The repository and its index stay untouched.
import { type ExecFileSyncOptions, execFileSync, spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import type { Document } from '../../files/document.js';
import { displayName, isWithin } from '../../files/paths.js';
import type { LoadOptions } from '../../files/repository.js';
import { formerFolders, readAll } from './former-folders.js';

interface CheckoutRequest extends Pick<LoadOptions, 'refs'> {
  ref: string;
  /** The file or folder in the working tree. */
  path: string;
  /** Whether to copy the whole commit. By default, only files that a `$ref` may name are copied. */
  isWhole?: boolean;
}

/** `path` and `refs` are the requested paths, translated to the temporary copy. */
interface Checkout {
  path: string;
  refs: string[];
  /** Reads the commit's files that the working tree no longer has. */
  vanished(): Promise<Document[]>;
  /** Whether the working tree still has a file at this path of the copy. */
  isKept(path: string): boolean;
  /** Returns the name that a file of the copy has in the working tree, for messages. */
  nameOf(path: string): string;
}

const MAY_BE_NAMED = /\.(json|ya?ml)$|schema/i;
const [LINK, SUBMODULE] = ['120000', '160000'];

export async function withCheckout<Result>(
  { ref, path: named, refs = [], isWhole }: CheckoutRequest,
  use: (checkout: Checkout) => Promise<Result>,
): Promise<Result> {
  const path = realpathSync(named);
  const folder = statSync(path).isDirectory() ? path : dirname(path);
  const notTracked = `${named} is not in a git repository`;
  const root = realpathSync(git(folder, ['rev-parse', '--show-toplevel'], notTracked));
  const unknownRef = `git does not know '${ref}'. In a shallow clone, fetch it first`;
  const commit = git(
    root,
    ['rev-parse', '--verify', '--end-of-options', `${ref}^{commit}`],
    unknownRef,
  );
  const folders = [refs].flat().map((folder) => realpathSync(folder));
  const isWanted = (file: string) =>
    isWhole ||
    MAY_BE_NAMED.test(relative(root, file)) ||
    [path, ...folders].some((wanted) => isWithin(wanted, file));

  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'queue-contract-')));
  const copy = join(scratch, 'tree');
  const inCopy = (today: string) => join(copy, relative(root, today));
  const env = { ...process.env, GIT_INDEX_FILE: join(scratch, 'index'), GIT_LFS_SKIP_SMUDGE: '1' };
  const inWorkingTree = (file: string) => join(root, relative(copy, file));
  const copied: string[] = [];

  function checkOut(top: string, commit: string): void {
    const failed = `git could not check out ${ref}`;
    git(top, ['read-tree', commit], failed, { env });
    const listed = git(top, ['ls-files', '--stage', '-z'], failed, { env });
    const entries = [...listed.matchAll(/(\d+) (\w+) \d\t([^\0]+)/g)];
    const names = entries
      .filter(([, mode, , name]) => mode === LINK || isWanted(join(top, name)))
      .map(([, , , name]) => name);
    for (const name of names) copied.push(inCopy(join(top, name)));
    const input = names.map((name) => `${name}\0`).join('');
    const prefix = `--prefix=${inCopy(top)}/`;
    git(top, ['checkout-index', '--stdin', '-z', prefix], failed, { env, input });
    for (const [, , pinned, name] of entries.filter(([, mode]) => mode === SUBMODULE)) {
      const submodule = join(top, name);
      if (hasCommit(submodule, pinned)) checkOut(submodule, pinned);
      else if (
        [path, ...folders].some((at) => isWithin(submodule, at) || isWithin(at, submodule))
      ) {
        // A submodule that is not checked out has no files on either side.
        if (!existsSync(join(submodule, '.git'))) continue;
        throw new Error(`The submodule ${name} lacks ${pinned}, its commit at ${ref}: fetch it`);
      }
    }
  }

  try {
    mkdirSync(copy);
    checkOut(root, commit);
    linkPackages(folder, root, copy);
    const isKept = (file: string) => isRealFile(inWorkingTree(file));
    const vanished = () =>
      readAll(
        copied.filter(
          (file) => MAY_BE_NAMED.test(relative(copy, file)) && !isKept(file) && isRealFile(file),
        ),
      );
    async function asItWas(folder: string): Promise<string[]> {
      if (!isWithin(root, folder) || isInstalled(root, folder)) return [folder];
      if (existsSync(inCopy(folder))) return [inCopy(folder)];
      // A folder that the commit lacks was renamed, or else downloaded. So the current one is
      // searched last.
      return [...(await formerFolders(folder, await vanished())), folder];
    }
    return await use({
      path: inCopy(path),
      refs: (await Promise.all(folders.map(asItWas))).flat(),
      vanished,
      isKept,
      nameOf: (file) => displayName(isWithin(copy, file) ? inWorkingTree(file) : file),
    });
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/** A link may have been left in the place of a renamed folder, and does not count as its files. */
const isRealFile = (path: string) =>
  existsSync(path) && realpathSync(path) === path && statSync(path).isFile();

const isInstalled = (root: string, path: string) =>
  relative(root, path).split(/[/\\]/).includes('node_modules');

function hasCommit(submodule: string, commit: string): boolean {
  const options = { cwd: submodule, stdio: 'ignore' } as const;
  return spawnSync('git', ['cat-file', '-e', `${commit}^{commit}`], options).status === 0;
}

export function repositoryRoot(cwd: string): string | undefined {
  const { status, stdout } = spawnSync('git', ['rev-parse', '--show-toplevel'], { cwd });
  return status === 0 ? realpathSync(stdout.toString().trimEnd()) : undefined;
}

/** Lists the paths that git ignores. Build output would otherwise count as added on every run. */
export function ignoredByGit(folder: string): Set<string> {
  const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  if (spawnSync('git', ['check-ignore', '--quiet', '.'], { cwd: folder }).status === 0) {
    throw new Error(`git ignores ${folder}, so no commit has it to compare with`);
  }
  const listed = git(folder, args, `${folder} is not in a git repository`);
  return new Set(listed.split(/\/?\0/));
}

/**
 * Links the packages that are installed for `folder` into the copy. A package from the same
 * repository is linked to its own copy. Otherwise both sides would use the current package, and a
 * change to it would go unnoticed.
 */
function linkPackages(folder: string, root: string, copy: string): void {
  const inCopy = (path: string) =>
    isWithin(root, path) && !isInstalled(root, path) ? join(copy, relative(root, path)) : undefined;
  const installed = join(folder, 'node_modules');
  for (const name of packageNames(installed)) {
    const link = join(inCopy(folder) ?? dirname(copy), 'node_modules', name);
    if (existsSync(link) || !existsSync(join(installed, name))) continue;
    const target = realpathSync(join(installed, name));
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(inCopy(target) ?? target, link, 'junction');
  }
  if (dirname(folder) !== folder) linkPackages(dirname(folder), root, copy);
}

function packageNames(folder: string): string[] {
  if (!existsSync(folder)) return [];
  return readdirSync(folder)
    .filter((name) => !name.startsWith('.'))
    .flatMap((name) =>
      name.startsWith('@') ? readdirSync(join(folder, name)).map((n) => join(name, n)) : [name],
    );
}

function git(cwd: string, args: string[], onFailure: string, more: ExecFileSyncOptions = {}) {
  try {
    const output = execFileSync('git', args, { cwd, stdio: 'pipe', maxBuffer: Infinity, ...more });
    return output.toString().trimEnd();
  } catch (cause) {
    const gitOutput = (cause as { stderr?: Buffer }).stderr?.toString().trimEnd();
    throw new Error(
      gitOutput === undefined ? '--against needs git' : `${onFailure}\n${gitOutput}`,
      {
        cause,
      },
    );
  }
}
