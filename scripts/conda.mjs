import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { probe, root, run } from './shell.mjs';

/**
 * Installs conda-forge packages into `.toolchain/<name>`, once, and returns its `bin` folder.
 * Returns undefined if they are not there yet and no conda client is installed.
 */
export function condaEnvironment(name, packages) {
  const prefix = join(root, '.toolchain', name);
  const receipt = join(prefix, 'installed.txt');
  const wanted = packages.join('\n');
  if (!existsSync(receipt) || readFileSync(receipt, 'utf8') !== wanted) {
    const client = ['micromamba', 'mamba', 'conda'].find((name) => probe(name, ['--version']));
    if (!client) return undefined;
    rmSync(prefix, { recursive: true, force: true });
    const channel = ['--override-channels', '--channel', 'conda-forge'];
    run(client, ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, ...packages]);
    writeFileSync(receipt, wanted);
  }
  return join(prefix, 'bin');
}
