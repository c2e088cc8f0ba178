import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { probe, root, run } from './shell.mjs';

const toolchain = join(root, '.toolchain');
const lock = join(toolchain, 'installing.pid');
/** After a reboot, the id in a lock that was left behind may belong to another process. */
const LONGEST_INSTALL_MS = 900_000;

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

/** Test files run side by side, and all environments share the client's download cache. */
function oneAtATime(install) {
  mkdirSync(toolchain, { recursive: true });
  while (!takeLock()) {
    // The random wait keeps two processes from clearing an abandoned lock at the same moment.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100 + Math.random() * 400);
    if (isLockAbandoned()) rmSync(lock, { force: true });
  }
  try {
    install();
  } finally {
    rmSync(lock, { force: true });
  }
}

function takeLock() {
  try {
    writeFileSync(lock, String(process.pid), { flag: 'wx' });
    return true;
  } catch (error) {
    if (error.code === 'EEXIST') return false;
    throw error;
  }
}

function isLockAbandoned() {
  try {
    // Signal 0 sends nothing: it only asks whether the process exists.
    process.kill(Number(readFileSync(lock, 'utf8')), 0);
    return Date.now() - statSync(lock).mtimeMs > LONGEST_INSTALL_MS;
  } catch (error) {
    return error.code === 'ESRCH';
  }
}
