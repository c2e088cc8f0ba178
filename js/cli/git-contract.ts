import { execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import type { Contract } from '../boundary/contract/contract-types.js';
import { UsageError } from './command.js';
import { contractSource, fromModule, loadContract } from './load-contract.js';

/** Loads a contract as it was at a git ref. It leaves the repository and its index untouched. */
export async function loadContractAt(operand: string, ref: string): Promise<Contract> {
  const source = contractSource(operand);
  if (source.kind === 'built-in') throw new UsageError('--against needs a file or a module');
  const path = realpathSync(source.path);
  const notTracked = `${source.path} is not in a git repository`;
  const root = realpathSync(line(git(dirname(path), ['rev-parse', '--show-toplevel'], notTracked)));
  const unknownRef = `git does not know '${ref}'. In a shallow clone, fetch it first`;
  const commit = line(
    git(root, ['rev-parse', '--verify', '--end-of-options', `${ref}^{commit}`], unknownRef),
  );
  const inRepository = relative(root, path);
  git(
    root,
    ['cat-file', 'blob', `${commit}:${inRepository.replaceAll(sep, '/')}`],
    `${source.path} does not exist at ${ref}: it is new, renamed or not committed. For a built file, commit what \`queue-contract export\` writes, and compare with that`,
  );
  const label = `${operand} at ${ref}`;

  // What a module imports may have changed as well, so it runs in a copy of the whole commit.
  const scratch = mkdtempSync(join(tmpdir(), 'queue-contract-'));
  try {
    const copy = join(scratch, 'tree');
    const env = { ...process.env, GIT_INDEX_FILE: join(scratch, 'index') };
    const failed = `git could not check out ${ref}`;
    git(root, ['read-tree', commit], failed, env);
    git(root, ['checkout-index', '--all', `--prefix=${copy}/`], failed, env);
    lendPackages(dirname(path), root, copy);
    if (source.kind === 'file')
      return await loadContract(`${join(copy, inRepository)}#${source.fragment}`);
    return await fromModule(join(copy, inRepository), source.exportName, label);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/**
 * Links the packages that are installed for `folder` into the copy. A package of the same
 * repository is linked to its place in the copy, or a change to it would compare as no change.
 */
function lendPackages(folder: string, root: string, copy: string): void {
  const inCopy = (path: string) => {
    const inside = relative(root, path);
    const parts = inside.split(sep);
    const isOutside = isAbsolute(inside) || parts[0] === '..' || parts.includes('node_modules');
    return isOutside ? undefined : join(copy, inside);
  };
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

function git(cwd: string, args: string[], onFailure: string, env = process.env): Buffer {
  try {
    return execFileSync('git', args, { cwd, env, stdio: 'pipe', maxBuffer: Infinity });
  } catch (cause) {
    const said = (cause as { stderr?: Buffer }).stderr;
    throw new Error(said ? `${onFailure}\n${line(said)}` : '--against needs git', { cause });
  }
}

function line(output: Buffer): string {
  return output.toString().trimEnd();
}
