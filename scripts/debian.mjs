import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { oneAtATime } from './install-lock.mjs';
import { probe, root, run } from './shell.mjs';

/**
 * Unpacks a Debian package, and what the machine lacks for it, into `.toolchain/<name>`, once, and
 * returns that folder. It needs no root and starts no service. Undefined where there is no apt.
 */
export function unpackDebianPackage(name) {
  const folder = join(root, '.toolchain', name);
  const receipt = join(folder, 'installed.txt');
  if (existsSync(receipt)) return folder;
  if (!probe('apt-get', ['--version'])) return undefined;
  oneAtATime(() => {
    if (existsSync(receipt)) return;
    unpack(name, folder);
    writeFileSync(receipt, name);
  });
  return folder;
}

function unpack(name, folder) {
  mkdirSync(join(folder, 'lists/partial'), { recursive: true });
  const apt = ['-o', `Dir::State::Lists=${join(folder, 'lists')}`, '-o', `Dir::Cache=${folder}`];
  run('apt-get', [...apt, '-qq', 'update']);
  const plan = probe('apt-get', [...apt, '--simulate', '--no-install-recommends', 'install', name]);
  const missing = [...plan.matchAll(/^Inst (\S+)/gm)].map(([, dependency]) => dependency);
  run('apt-get', [...apt, '-qq', 'download', ...new Set([name, ...missing])], { cwd: folder });
  for (const file of readdirSync(folder).filter((entry) => entry.endsWith('.deb'))) {
    run('dpkg', ['--extract', file, '.'], { cwd: folder });
  }
}
