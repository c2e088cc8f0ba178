import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { root, run } from './shell.mjs';

function install(args) {
  const flags = ['--ignore-scripts', '--no-save'];
  run('npm', ['install', ...flags, ...args], { shell: process.platform === 'win32' });
}

/** Installs the dev dependencies, unless that was done since the lock file last changed. */
export function installDependencies() {
  const changed = (file) => statSync(join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changed('node_modules/.package-lock.json') >= changed('package-lock.json')) return;
  install(['--include=dev']);
}

/** Installs those of `names` that are missing, at the lock file's versions. */
export function installOnly(names) {
  const missing = names.filter((name) => !existsSync(join(root, 'node_modules', name)));
  if (missing.length === 0) return;
  const { packages } = JSON.parse(readFileSync(join(root, 'package-lock.json'), 'utf8'));
  const wanted = missing.map((name) => `${name}@${packages[`node_modules/${name}`].version}`);
  // In the project's own folder, npm would install everything that package.json lists.
  const elsewhere = mkdtempSync(join(tmpdir(), 'queue-contract-demo-'));
  try {
    install(['--no-audit', '--no-fund', '--prefix', elsewhere, ...wanted]);
    // npm's own record stays behind, so that installDependencies still sees its work undone.
    const filter = (path) => !basename(path).startsWith('.');
    const options = { recursive: true, force: false, filter };
    cpSync(join(elsewhere, 'node_modules'), join(root, 'node_modules'), options);
  } finally {
    rmSync(elsewhere, { recursive: true });
  }
}
