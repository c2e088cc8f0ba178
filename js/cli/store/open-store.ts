import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { storeOnRedis } from '../../adapters/stores/redis/store.js';
import { postgresStore, type Store } from '../../entries/postgres.js';
import { UsageError, type Values } from '../command.js';
import { openRedis } from './open-redis.js';

export const STORE_OPTIONS = {
  database: {
    type: 'string',
    short: 'd',
    placeholder: 'URL|DIR',
    help: 'A postgres:// or redis:// URL, or a PGlite folder (default: $DATABASE_URL)',
  },
  schema: {
    type: 'string',
    placeholder: 'NAME',
    help: "The PostgreSQL schema of the store's tables",
    default: 'queue_contract',
  },
  prefix: {
    type: 'string',
    placeholder: 'NAME',
    help: "The prefix of the store's Redis keys (default: queue-contract)",
  },
} as const;

const CONNECT_TIMEOUT_MS = 10_000;

/**
 * Opens the store, runs `work`, and closes it. A new PGlite folder is made only with `mayCreate`.
 */
export async function withStore<T>(
  { database = process.env.DATABASE_URL, schema, prefix }: Values<typeof STORE_OPTIONS>,
  work: (store: Store) => Promise<T>,
  { mayCreate = false, checksSettings = false } = {},
): Promise<T> {
  if (!database) throw new UsageError('Name the database with --database, or set DATABASE_URL');
  if (/^rediss?:\/\//.test(database)) {
    if (schema !== STORE_OPTIONS.schema.default) {
      throw new UsageError('--schema is for PostgreSQL. On Redis, use --prefix');
    }
    const { client, close, keyPrefix } = await openRedis(database, CONNECT_TIMEOUT_MS);
    try {
      return await work(storeOnRedis(client, { prefix }, { keyPrefix, checksSettings }));
    } finally {
      close();
    }
  }
  if (prefix !== undefined)
    throw new UsageError('--prefix is for Redis. On PostgreSQL, use --schema');
  const isServer = /^postgres(ql)?:\/\//.test(database);
  const { client, close } = await (isServer ? openPool(database) : openFolder(database, mayCreate));
  try {
    return await work(postgresStore(client, { schema }));
  } finally {
    await close();
  }
}

async function openPool(connectionString: string) {
  const { default: pg } = await import('pg').catch(missing('pg'));
  const client = new pg.Pool({ connectionString, connectionTimeoutMillis: CONNECT_TIMEOUT_MS });
  return { client, close: () => client.end() };
}

async function openFolder(folder: string, mayCreate: boolean) {
  // The text is not quoted back, since it may hold a password.
  if (/:\/\/|[@=]|:\d+(\/|$)/.test(folder) && !existsSync(folder)) {
    throw new UsageError('The database must be a postgres:// or redis:// URL, or a PGlite folder');
  }
  if (!existsSync(join(folder, 'PG_VERSION'))) prepareFolder(folder, mayCreate);
  // PGlite takes no lock, and a second process would damage the folder. This file is the only sign
  // that the folder is in use.
  const marker = join(folder, 'postmaster.pid');
  if (existsSync(marker)) {
    throw new Error(
      `${folder} is open in another process, or was not closed. If no process uses it, delete ${marker}.`,
    );
  }
  const { PGlite } = await import('@electric-sql/pglite').catch(missing('@electric-sql/pglite'));
  const client = await PGlite.create(folder);
  return { client, close: () => client.close() };
}

function prepareFolder(folder: string, mayCreate: boolean): void {
  if (!mayCreate) {
    throw new Error(`${folder} holds no PGlite database. \`queue-contract migrate\` creates one.`);
  }
  mkdirSync(folder, { recursive: true });
  if (readdirSync(folder).length > 0) {
    throw new Error(`${folder} holds other files. A PGlite database needs a folder of its own.`);
  }
}

function missing(name: string) {
  return (cause: NodeJS.ErrnoException): never => {
    if (cause.code !== 'ERR_MODULE_NOT_FOUND') throw cause;
    throw new Error(`This database needs a package that is not installed: npm install ${name}`);
  };
}
