// A real PostgreSQL server for tests and benchmarks: on loopback, in a temporary folder.
import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  chownSync,
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import pg from 'pg';
import { condaEnvironment } from '../../scripts/conda.mjs';
import { freePort } from './server-process.mjs';
import { tcpProxy } from './tcp-proxy.mjs';
import { until } from './until.mjs';

/** PostgreSQL refuses to run as root, so root runs it as `nobody`. */
const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;
const installed = findPrograms();
if (!installed && process.env.CI) throw new Error('CI needs PostgreSQL or a conda client.');

/** For node:test's `skip` option: false, or why no server can be had. */
export const skipWithoutPostgres = installed ? false : 'PostgreSQL is not installed';

function findPrograms() {
  const debian = '/usr/lib/postgresql';
  const majors = existsSync(debian) ? readdirSync(debian).sort((a, b) => b - a) : [];
  const folders = [
    ...(process.env.PATH ?? '').split(delimiter),
    ...majors.map((major) => join(debian, major, 'bin')),
  ];
  const hasServer = (folder) => ['initdb', 'postgres'].every((p) => existsSync(join(folder, p)));
  const found = folders.find(hasServer);
  // A folder on the PATH may link to only some of the programs.
  return found
    ? dirname(realpathSync(join(found, 'postgres')))
    : condaEnvironment('postgres', ['postgresql']);
}

/** The installed programs or, where they lie in a folder that is closed to `nobody`, a copy. */
function reachablePrograms(folder) {
  const { status } = spawnSync(join(installed, 'postgres'), ['--version'], {
    ...user,
    cwd: folder,
  });
  if (status === 0) return installed;
  const copy = join(folder, 'programs');
  cpSync(dirname(installed), copy, { recursive: true, verbatimSymlinks: true });
  return join(copy, 'bin');
}

/**
 * Starts a new, empty server. `settings` are postgresql.conf values; fsync is off unless they say
 * otherwise, which loses nothing while the machine itself stays up.
 *
 * - `url` names the database `postgres`; `pool(options)` opens a pool that `stop` will end.
 * - `crash()` ends the server without a checkpoint, and `resume()` recovers it on the same port.
 *   `restart()` is both, and `restartFast()` does as `pg_ctl restart -m fast`.
 * - `addStandby()` starts a synchronous standby. Its `cut()` silences the link, and `promote()` kills
 *   this server and puts the standby in its place, with whatever has reached it.
 * - `stop()` ends it for good and removes its files.
 */
export async function startPostgres(settings = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'queue-contract-postgres-'));
  if (user) chownSync(folder, user.uid, user.gid);
  const programs = reachablePrograms(folder);
  const asUser = { ...user, cwd: folder, env: { ...process.env, LC_ALL: 'C', TZ: 'GMT' } };
  const initdb = ['-D', 'data', '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-sync'];
  await promisify(execFile)(join(programs, 'initdb'), initdb, asUser);

  const port = await freePort();
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;
  const flags = Object.entries({
    port,
    listen_addresses: '127.0.0.1',
    unix_socket_directories: '',
    fsync: 'off',
    ...settings,
  }).flatMap(([name, value]) => ['-c', `${name}=${value}`]);
  const pools = [];
  let server;
  const isRunning = () => server.exitCode === null && server.signalCode === null;
  let standby;
  const quit = () => [server, standby].map((one) => one?.kill('SIGQUIT'));

  async function resume() {
    let log = '';
    const stdio = ['ignore', 'ignore', 'pipe'];
    server = spawn(join(programs, 'postgres'), ['-D', 'data', ...flags], { ...asUser, stdio });
    server.stderr.on('data', (text) => {
      log = (log + text).slice(-4000);
    });
    const deadline = Date.now() + 120_000;
    while (!(await accepts(url))) {
      if (!isRunning() || Date.now() > deadline) throw new Error(`PostgreSQL failed:\n${log}`);
      await sleep(50);
    }
  }

  async function crash() {
    if (!isRunning()) return;
    server.kill('SIGQUIT');
    await once(server, 'close');
  }

  async function addStandby() {
    const link = await tcpProxy(port);
    const run = (program, ...args) => promisify(execFile)(join(programs, program), args, asUser);
    const source = ['-h', '127.0.0.1', '-p', String(link.port), '-U', 'postgres'];
    await run('pg_basebackup', ...source, '-D', 'standby', '-R', '-c', 'fast', '--no-sync');
    const ownFlags = [...flags, '-c', `port=${await freePort()}`];
    standby = spawn(join(programs, 'postgres'), ['-D', 'standby', ...ownFlags], {
      ...asUser,
      stdio: 'ignore',
    });
    const admin = new pg.Client(url);
    await admin.connect();
    await admin.query("alter system set synchronous_standby_names = '*'");
    await admin.query('select pg_reload_conf()');
    await until(
      async () =>
        (await admin.query("select from pg_stat_replication where sync_state = 'sync'")).rowCount,
    );
    await admin.end();
    return {
      cut: link.silence,
      async promote() {
        await crash();
        link.close();
        await run('pg_ctl', 'promote', '-D', 'standby');
        standby.kill('SIGINT');
        await once(standby, 'close');
        rmSync(join(folder, 'data'), { recursive: true });
        renameSync(join(folder, 'standby'), join(folder, 'data'));
        await resume();
      },
    };
  }

  process.on('exit', quit);
  await resume();
  return {
    url,
    port,
    crash,
    resume,
    addStandby,
    restart: () => crash().then(resume),
    async restartFast() {
      server.kill('SIGINT');
      await once(server, 'close');
      await resume();
    },
    pool(options = {}) {
      // An idle connection that the server drops is reported here; unheard, it ends the process.
      const pool = new pg.Pool({ connectionString: url, ...options }).on('error', () => {});
      pools.push(pool);
      return pool;
    },
    async stop() {
      await Promise.all(pools.filter((pool) => !pool.ending).map((pool) => pool.end()));
      await crash();
      quit();
      process.off('exit', quit);
      rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}

async function accepts(url) {
  const client = new pg.Client(url).on('error', () => {});
  try {
    await client.connect();
    await client.end();
    return true;
  } catch {
    return false;
  }
}
