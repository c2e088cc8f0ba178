// Real Redis servers for tests, on loopback. Unless told otherwise, they never wait for the disk.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { freePort, install, serverHome } from './server-process.mjs';
import { tcpProxy } from './tcp-proxy.mjs';
import { until } from './until.mjs';

const { bin, skip } = install('redis', 'redis-server=8');
export const skipWithoutRedis = skip;

/** With these settings, no write that was answered is lost. */
export const DURABLE = { appendonly: 'yes', appendfsync: 'always' };

/** `connection` is what BullMQ takes under that name. Other options are those of redis.conf. */
export async function startRedis({ password = '', ...settings } = {}) {
  const port = await freePort();
  const connection = { host: '127.0.0.1', port };
  const home = serverHome('redis', bin);
  const pidfile = join(home.folder, 'redis.pid');
  const all = {
    bind: connection.host,
    port,
    save: '',
    appendonly: 'yes',
    appendfsync: 'no',
    requirepass: password,
    pidfile,
    ...settings,
  };
  const args = Object.entries(all).flatMap(([name, value]) => [`--${name}`, String(value)]);
  let pid;

  async function start() {
    await home.start('redis-server', args, {}, async () => {
      const socket = connect(connection);
      await once(socket, 'connect');
      socket.destroy();
    });
    await until(() => {
      const written = Number(readFileSync(pidfile, { encoding: 'utf8', flag: 'a+' }));
      if (!written || written === pid) return false;
      pid = written;
      return true;
    });
  }

  async function end(signal) {
    process.kill(pid, signal);
    await until(() => !isAlive(pid));
  }

  /** Its `cut()` silences the link. `promote()` kills this server, and puts the replica's data in its place. */
  async function addStandby() {
    const { Redis } = await import('ioredis');
    const link = await tcpProxy(port);
    const replica = await startRedis(DURABLE);
    const [primary, admin] = [connection, replica.connection].map((address) => new Redis(address));
    await primary.config('SET', 'repl-diskless-sync-delay', 0);
    await admin.replicaof('127.0.0.1', link.port);
    await until(async () => /state=online/.test(await primary.info('replication')));
    await until(async () =>
      /master_link_status:up.*aof_enabled:1/s.test(
        (await admin.info('replication')) + (await admin.info('persistence')),
      ),
    );
    await until(async () =>
      /aof_rewrite_in_progress:0\s+aof_rewrite_scheduled:0/.test(await admin.info('persistence')),
    );
    const [[, to], [, from]] = await Promise.all(
      [primary, admin].map((one) => one.config('GET', 'dir')),
    );
    primary.disconnect();
    return {
      cut: link.silence,
      async promote() {
        await end('SIGKILL');
        link.close();
        await admin.replicaof('NO', 'ONE');
        admin.disconnect();
        await replica.crash();
        // Unlike cpSync, this keeps the files' owner.
        execFileSync('sh', [
          '-c',
          'rm -r "$1"/appendonlydir && cp -pr "$0"/appendonlydir "$1"',
          from,
          to,
        ]);
        await replica.stop();
        await start();
      },
    };
  }

  await start();
  return {
    port,
    connection,
    stop: home.stop,
    crash: () => end('SIGKILL'),
    resume: start,
    addStandby,
    restartFast: () => end('SIGTERM').then(start),
  };
}

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

const SLOT_RANGES = [
  [0, 5460],
  [5461, 10922],
  [10923, 16383],
];

/** Three primaries. `ownerOf` finds the node that a key was given to at the start. */
export async function startRedisCluster(settings = {}) {
  const { Redis } = await import('ioredis');
  const nodes = [];
  const admins = [];
  for (const range of SLOT_RANGES) {
    const busPort = await freePort();
    const node = await startRedis({
      'cluster-enabled': 'yes',
      'cluster-port': busPort,
      ...settings,
    });
    const admin = new Redis(node.connection).on('error', () => {});
    await admin.cluster('ADDSLOTSRANGE', ...range);
    for (const other of admins) await other.cluster('MEET', '127.0.0.1', node.port, busPort);
    nodes.push(node);
    admins.push(admin);
  }
  for (const admin of admins) {
    await until(async () => (await admin.cluster('INFO')).includes('cluster_state:ok'));
  }
  return {
    nodes,
    admins,
    async ownerOf(key) {
      const slot = await admins[0].cluster('KEYSLOT', key);
      return nodes[SLOT_RANGES.findIndex(([, last]) => slot <= last)];
    },
    async stop() {
      for (const admin of admins) admin.disconnect();
      await Promise.all(nodes.map((node) => node.stop()));
    },
  };
}
