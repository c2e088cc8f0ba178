import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './shell.mjs';

const toolchain = join(root, '.toolchain');
const lock = join(toolchain, 'installing.pid');
/** After a reboot, the id in a lock that was left behind may belong to another process. */
const LONGEST_INSTALL_MS = 900_000;

/** Test files run side by side, but neither conda nor apt can run twice at once. */
export function oneAtATime(install) {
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
