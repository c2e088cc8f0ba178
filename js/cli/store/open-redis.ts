// Connects the command to Redis, with whichever client the project has installed.
import { errorMonitor } from 'node:events';
import { isIP } from 'node:net';
import type { IoRedis, NodeRedis } from '../../adapters/stores/redis/clients.js';
import { toStoreError } from '../../adapters/stores/redis/failures.js';
import { withDeadline } from '../../deadline.js';
import { UsageError } from '../command.js';

/**
 * A client that may not be connected yet. Once connected, it reconnects by itself, which the
 * long-running console needs.
 */
interface Opening {
  readonly client: (IoRedis | NodeRedis) & {
    on(event: string | symbol, listener: (error: unknown) => void): unknown;
    connect(): Promise<unknown>;
    info(section: string): Promise<unknown>;
  };
  close(): void;
}

type Address = ReturnType<typeof addressOf>;
type Opener = (address: Address, isCluster: boolean) => Opening;

/** The URL may name any node of a cluster. */
export async function openRedis(url: string, timeoutMs: number) {
  const address = addressOf(url);
  const open = (await ioredis().catch(ifMissing)) ?? (await nodeRedis().catch(ifMissing));
  if (!open) {
    throw new Error('Redis needs a client, and none is installed: npm install ioredis');
  }
  const { keyPrefix } = address;
  const node = open(address, false);
  // If this user may not run INFO, assume a single node. A cluster then shows up as a later error.
  const ask = () => node.client.info('server').catch(() => '');
  const info = String(await connect(node, timeoutMs, ask));
  const [, mode] = /_mode:(cluster|sentinel)/.exec(info) ?? [];
  if (!mode) return { ...node, keyPrefix };
  node.close();
  if (mode === 'sentinel') {
    throw new UsageError('This is the address of a Sentinel. Name its current primary instead');
  }
  const cluster = open(address, true);
  await connect(cluster, timeoutMs);
  return { ...cluster, keyPrefix };
}

async function connect({ client, close }: Opening, timeoutMs: number, then?: () => unknown) {
  const connecting = new Promise((resolve, reject) => {
    client.on('error', () => {});
    client.on(errorMonitor, reject);
    client.connect().then(then).then(resolve, reject);
  });
  try {
    return await withDeadline(
      connecting,
      timeoutMs,
      () => new Error(`no answer in ${timeoutMs} ms`),
    );
  } catch (error) {
    close();
    throw toStoreError(error);
  }
}

/**
 * Parses a Redis URL. The error quotes no part of the URL, since a password that contains `/` or
 * `#` could end up in any part.
 */
function addressOf(text: string) {
  try {
    const url = new URL(text);
    const { keyPrefix = '', family = '0', ...unknown } = Object.fromEntries(url.searchParams);
    const isPlain = /^(\/\d*)?$/.test(url.pathname) && !url.hash && !Object.keys(unknown).length;
    if (isPlain) {
      const host = url.hostname.replace(/^\[(.*)\]$/, '$1') || 'localhost';
      return {
        node: { host, port: Number(url.port || 6379) },
        family: Number(family),
        tls: url.protocol === 'rediss:' ? { ...(!isIP(host) && { servername: host }) } : undefined,
        login: {
          ...(url.username && { username: decodeURIComponent(url.username) }),
          ...(url.password && { password: decodeURIComponent(url.password) }),
        },
        database: Number(url.pathname.slice(1)),
        keyPrefix,
      };
    }
  } catch {}
  throw new UsageError(
    'A Redis URL is redis[s]://[user:password@]host[:port][/database][?keyPrefix=text], with the password percent-encoded',
  );
}

async function ioredis(): Promise<Opener> {
  // The module itself is the class. It has the name `Redis` only from 5.2.5.
  const library = (await import('ioredis')).default;
  const [Redis, { Cluster }] = [library as unknown as typeof library.Redis, library];
  return ({ node, family, tls, login, database }, isCluster) => {
    const redisOptions = { ...login, family, ...(tls && { tls }) };
    const client = isCluster
      ? new Cluster([node], { lazyConnect: true, redisOptions })
      : new Redis({
          lazyConnect: true,
          ...node,
          ...redisOptions,
          db: database,
          disconnectTimeout: 0,
        });
    return { client, close: () => client.disconnect() };
  };
}

async function nodeRedis(): Promise<Opener> {
  const { createClient, createCluster, RESP_TYPES } = await import('redis');
  if (!RESP_TYPES)
    throw new Error('node-redis must be version 5 or later. Or: npm install ioredis');
  return ({ node, family, tls, login, database }, isCluster) => {
    const socket = { family, ...(tls && { ...tls, tls: true as const }) };
    const defaults = { ...login, socket };
    const client = isCluster
      ? createCluster({ defaults, rootNodes: [{ socket: { ...socket, ...node } }] })
      : createClient({ ...login, database, socket: { ...socket, ...node } });
    return { client, close: () => void (client.isOpen && client.destroy()) } as Opening;
  };
}

function ifMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ERR_MODULE_NOT_FOUND') throw error;
}
