// PgBouncer in transaction mode, in front of a test's own PostgreSQL server.
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { unpackDebianPackage } from '../../scripts/debian.mjs';
import { freePort, serverHome } from './server-process.mjs';

const unpacked = unpackDebianPackage('pgbouncer');
if (!unpacked && process.env.CI) throw new Error('CI needs apt, to fetch PgBouncer.');

/** For node:test's `skip` option. */
export const skipWithoutPgBouncer = !unpacked && 'PgBouncer is fetched by apt';

export async function startPgBouncer(serverPort) {
  const { folder, start, stop } = serverHome('pgbouncer', join(unpacked, 'usr/sbin'));
  const port = await freePort();
  const settings = [
    '[databases]',
    `postgres = host=127.0.0.1 port=${serverPort} user=postgres`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${port}`,
    'unix_socket_dir =',
    'auth_type = any',
    'pool_mode = transaction',
    'default_pool_size = 3',
  ];
  writeFileSync(join(folder, 'pgbouncer.ini'), settings.join('\n'));
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;
  const libraries = readdirSync(unpacked, { recursive: true })
    .filter((path) => path.endsWith('-linux-gnu'))
    .map((path) => join(unpacked, path));
  // It refuses to run as root.
  const user = process.getuid() === 0 ? ['--user', 'nobody'] : [];
  await start(
    'pgbouncer',
    [...user, 'pgbouncer.ini'],
    { LD_LIBRARY_PATH: libraries.join(':') },
    async () => {
      const client = new pg.Client(url);
      await client.connect();
      await client.end();
    },
  );
  return { url, stop };
}
