// What the broker servers share: finding a program, and running it on loopback in a temporary folder.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { condaEnvironment } from '../../scripts/conda.mjs';

// A signal would otherwise end this process with no `exit` event, and leave its servers running.
for (const signal of ['SIGHUP', 'SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));

/** The folder of a conda-forge package's programs, and node:test's `skip`: false, or why not. */
export function install(name, spec) {
  const bin = condaEnvironment(name, [spec]);
  if (!bin && process.env.CI) throw new Error(`CI needs a conda client, to install ${spec}.`);
  return { bin, skip: bin ? false : `${spec} is installed by micromamba, mamba or conda` };
}

export async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/** Rejects unless something listens on this port of loopback. */
export async function listensOn(port) {
  const socket = connect(port, '127.0.0.1');
  await once(socket, 'connect');
  socket.destroy();
}

/** A temporary folder in which to run programs from `bin`, or else from the PATH. They inherit no settings but PATH. */
export function serverHome(name, bin = '') {
  const folder = mkdtempSync(join(tmpdir(), `queue-contract-${name}-`));
  const running = new Set();
  // Each program leads a process group. Redis forks to rewrite its log, and a fork that lived on
  // would write into the folder while that is being removed.
  const killAll = () => {
    for (const { pid } of running) {
      try {
        process.kill(-pid, 'SIGKILL');
      } catch {
        // The program never started, or has ended and its `exit` event is still to come.
      }
    }
  };
  const remove = () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  process.on('exit', killAll).on('exit', remove);

  /** Starts a program, and resolves once `answers()` does. */
  async function start(program, args, env, answers) {
    const child = spawn(join(bin, program), args, {
      cwd: folder,
      detached: true,
      env: {
        PATH: [bin, process.env.PATH].filter(Boolean).join(delimiter),
        HOME: folder,
        LANG: 'C.UTF-8',
        ...env,
      },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    running.add(child);
    child.on('exit', () => running.delete(child));
    let log = '';
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (text) => {
        log = (log + text).slice(-4000);
      });
    }
    const deadline = Date.now() + 240_000;
    for (;;) {
      try {
        return await answers();
      } catch (cause) {
        if (running.has(child) && Date.now() < deadline) await sleep(100);
        else throw await stop().then(() => new Error(`${program} failed:\n${log}`, { cause }));
      }
    }
  }

  /** Leaves the folder, for another start. */
  async function kill() {
    killAll();
    await Promise.all([...running].map((child) => once(child, 'exit')));
  }

  async function stop() {
    await kill();
    process.off('exit', killAll).off('exit', remove);
    remove();
  }

  return { folder, start, kill, stop };
}
