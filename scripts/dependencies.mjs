import { statSync } from 'node:fs';
import { join } from 'node:path';
import { root, run } from './shell.mjs';

/** Installs the dev dependencies, unless that was done since the lock file last changed. */
export function installDependencies() {
  const changed = (file) => statSync(join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changed('node_modules/.package-lock.json') >= changed('package-lock.json')) return;
  const flags = ['--include=dev', '--ignore-scripts', '--no-save'];
  run('npm', ['install', ...flags], { shell: process.platform === 'win32' });
}
