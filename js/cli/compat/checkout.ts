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
import { displayName, isWithin } from '../../files/paths.js';
import type { LoadOptions } from '../../files/repository.js';

interface CheckoutRequest extends Pick<LoadOptions, 'refs'> {
  ref: string;
  /** Today's file or folder. */
  path: string;
  /** Otherwise only what a `$ref` may name is copied, which in a large repository is far less. */
  isWhole?: boolean;
}

/** `path` and `refs` are those that were wanted, in the copy. */
interface Checkout {
  path: string;
  refs: string[];
  /** Names a file of the copy as today's is named. */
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

  function checkOut(top: string, commit: string): void {
    const failed = `git could not check out ${ref}`;
    git(top, ['read-tree', commit], failed, { env });
    const listed = git(top, ['ls-files', '--stage', '-z'], failed, { env });
    const entries = [...listed.matchAll(/(\d+) (\w+) \d\t([^\0]+)/g)];
    const input = entries
      .filter(([, mode, , name]) => mode === LINK || isWanted(join(top, name)))
      .map(([, , , name]) => `${name}\0`)
      .join('');
    const prefix = `--prefix=${inCopy(top)}/`;
    git(top, ['checkout-index', '--stdin', '-z', prefix], failed, { env, input });
    for (const [, , pinned, name] of entries.filter(([, mode]) => mode === SUBMODULE)) {
      const submodule = join(top, name);
      if (hasCommit(submodule, pinned)) checkOut(submodule, pinned);
      else if (
        [path, ...folders].some((at) => isWithin(submodule, at) || isWithin(at, submodule))
      ) {
        // One that is not checked out has no files on either side.
        if (!existsSync(join(submodule, '.git'))) continue;
        throw new Error(`The submodule ${name} lacks ${pinned}, its commit at ${ref}: fetch it`);
      }
    }
  }

  try {
    mkdirSync(copy);
    checkOut(root, commit);
    // A folder that the commit lacks was downloaded or installed, and today's has to serve.
    const wasThere = (folder: string) =>
      isWithin(root, folder) && !isInstalled(root, folder) && existsSync(inCopy(folder));
    lendPackages(folder, root, copy);
    return await use({
      path: inCopy(path),
      refs: folders.map((folder) => (wasThere(folder) ? inCopy(folder) : folder)),
      nameOf: (file) => displayName(isWithin(copy, file) ? join(root, relative(copy, file)) : file),
    });
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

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

/** Build output is in no commit, and would count as added on every run. */
export function ignoredByGit(folder: string): Set<string> {
  const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  if (spawnSync('git', ['check-ignore', '--quiet', '.'], { cwd: folder }).status === 0) {
    throw new Error(`git ignores ${folder}, so no commit has it to compare with`);
  }
  const listed = git(folder, args, `${folder} is not in a git repository`);
  return new Set(listed.split(/\/?\0/));
}

/**
 * Links the packages that are installed for `folder` into the copy. A package of the same
 * repository is linked to its place in the copy, or a change to it would compare as no change.
 */
function lendPackages(folder: string, root: string, copy: string): void {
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
  if (dirname(folder) !== folder) lendPackages(dirname(folder), root, copy);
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
    const said = (cause as { stderr?: Buffer }).stderr?.toString().trimEnd();
    throw new Error(said === undefined ? '--against needs git' : `${onFailure}\n${said}`, {
      cause,
    });
  }
}
