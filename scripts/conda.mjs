import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { oneAtATime } from './install-lock.mjs';
import { probe, root, run } from './shell.mjs';

const toolchain = join(root, '.toolchain');

/**
 * Installs conda-forge packages into `.toolchain/<name>`, once, and returns its `bin` folder.
 * Returns undefined if they are not there yet and no conda client is installed.
 */
export function condaEnvironment(name, packages) {
  const prefix = join(toolchain, name);
  const receipt = join(prefix, 'installed.txt');
  const wanted = packages.join('\n');
  const isInstalled = () => existsSync(receipt) && readFileSync(receipt, 'utf8') === wanted;
  if (!isInstalled()) {
    const client = ['micromamba', 'mamba', 'conda'].find((name) => probe(name, ['--version']));
    if (!client) return undefined;
    oneAtATime(() => {
      if (isInstalled()) return;
      rmSync(prefix, { recursive: true, force: true });
      const channel = ['--override-channels', '--channel', 'conda-forge'];
      run(client, ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, ...packages]);
      writeFileSync(receipt, wanted);
    });
  }
  return join(prefix, 'bin');
}
