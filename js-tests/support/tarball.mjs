import { execFileSync } from 'node:child_process';
import { mkdtempSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { root } from '../../scripts/shell.mjs';

export const npm = (args, cwd, env) =>
  execFileSync('npm', args, { cwd, env, encoding: 'utf8', shell: process.platform === 'win32' });

/** An empty project outside the checkout. The caller removes it. */
export function emptyProject() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'queue-contract-user-')));
  writeFileSync(join(folder, 'package.json'), '{ "private": true }\n');
  return folder;
}

/** A project that has installed the packed package, and nothing else. */
export function projectWithTarball() {
  const folder = emptyProject();
  const name = npm(['pack', '--silent', '--pack-destination', folder], root).trim();
  npm(['install', '--prefer-offline', '--no-audit', '--no-fund', `./${name}`], folder);
  return { folder, tarball: join(folder, name) };
}

/** Lends a project some of this checkout's dev dependencies, or whole scopes of them. */
export function linkDependencies(project, names) {
  for (const name of names) {
    symlinkSync(join(root, 'node_modules', name), join(project, 'node_modules', name), 'junction');
  }
}
