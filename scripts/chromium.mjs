import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { oneAtATime } from './install-lock.mjs';
import { run } from './shell.mjs';

const onPath = () =>
  ['chromium', 'chromium-browser', 'google-chrome']
    .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
    .find(existsSync);

/** Its path, if it is installed. conda-forge has none, so CI installs Debian's for the machine. */
export function findChromium() {
  // It is on the PATH before its installation has ended, so even the look waits for the lock.
  if (process.env.CI) oneAtATime(() => onPath() || install());
  return onPath();
}

function install() {
  const [program, ...prefix] = process.getuid?.() === 0 ? ['apt-get'] : ['sudo', '-n', 'apt-get'];
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  for (const args of ['update', 'install --yes --no-install-recommends chromium']) {
    run(program, [...prefix, '-qq', ...args.split(' ')], { env });
  }
  if (!onPath()) throw new Error('CI needs chromium on the PATH.');
}
