// Real Redis servers for tests, on loopback. Unless told otherwise, they never wait for the disk.
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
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

  async function start(more = []) {
    await home.start('redis-server', [...args, ...more], {}, () => knock(port));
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
    await untilInStep(admin);
    primary.disconnect();
    function stop() {
      link.close();
      admin.disconnect();
      return replica.stop();
    }
    return {
      cut: link.silence,
      stop,
      async promote() {
        await end('SIGKILL');
        await admin.replicaof('NO', 'ONE');
        await admin.config('SET', 'repl-diskless-sync-delay', 0);
        // To keep its address, this server copies the replica's data and is then promoted itself.
        await start(['--replicaof', '127.0.0.1', String(replica.port)]);
        const successor = new Redis(connection);
        await untilInStep(successor);
        await successor.replicaof('NO', 'ONE');
        successor.disconnect();
        await stop();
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

async function knock(port) {
  const socket = connect({ host: '127.0.0.1', port });
  await once(socket, 'connect');
  socket.destroy();
}

/** A Sentinel that watches nothing. */
export async function startSentinel() {
  const [port, home] = [await freePort(), serverHome('redis', bin)];
  const file = join(home.folder, 'sentinel.conf');
  writeFileSync(file, `bind 127.0.0.1\nport ${port}\n`);
  await home.start('redis-server', [file, '--sentinel'], {}, () => knock(port));
  return { port, stop: home.stop };
}

/** Waits until a replica has all of its primary's data, in its append-only file too. */
async function untilInStep(replica) {
  const inStep =
    /aof_enabled:1\s+aof_rewrite_in_progress:0\s+aof_rewrite_scheduled:0.*master_link_status:up/s;
  await until(async () => inStep.test(await replica.info()));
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
  async function addNode(range) {
    const busPort = await freePort();
    const node = await startRedis({
      'cluster-enabled': 'yes',
      'cluster-port': busPort,
      ...settings,
    });
    const admin = new Redis(node.connection).on('error', () => {});
    if (range) await admin.cluster('ADDSLOTSRANGE', ...range);
    for (const other of admins) await other.cluster('MEET', '127.0.0.1', node.port, busPort);
    nodes.push(node);
    admins.push(admin);
    return admin;
  }
  /** Waits until every node lists `admin` as a slot's primary (place 2) or replica (place 3). */
  async function untilKnown(admin, place) {
    const lists = (slots) => slots.some((range) => range[place]?.[1] === admin.options.port);
    for (const other of admins)
      await until(async () => lists(await other.cluster('SLOTS')), 30_000);
  }
  for (const range of SLOT_RANGES) await addNode(range);
  for (const admin of admins) {
    await until(async () => (await admin.cluster('INFO')).includes('cluster_state:ok'));
  }
  return {
    nodes,
    admins,
    /** Resolves to the admin of the new node. */
    async addReplicaOf(primary, keyOfPrimary) {
      const [admin, id] = [await addNode(), await primary.cluster('MYID')];
      await until(() => admin.cluster('REPLICATE', id).catch(() => false));
      await untilInStep(admin);
      // A replica is listed only once it has copied a write.
      await primary.set(keyOfPrimary, '', 'PX', 1);
      await untilKnown(admin, 3);
      return admin;
    },
    async failOverTo(replica) {
      await untilInStep(replica);
      await replica.cluster('FAILOVER');
      await untilKnown(replica, 2);
    },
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
