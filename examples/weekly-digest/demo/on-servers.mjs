import { fork } from 'node:child_process';
import { once } from 'node:events';
import { Queue } from 'bullmq';
import { Redis } from 'ioredis';
import pg from 'pg';
import { bullmqTransport } from 'queue-contract/bullmq';
import { postgresStore } from 'queue-contract/postgres';

const WORKERS = 3;

/** `name` is the run's schema and its queue. */
export function openDatabase({ database, name }) {
  const onConnect = (client) => client.query(`SET search_path = ${name}`);
  const db = new pg.Pool({ connectionString: database, onConnect });
  return { db, store: postgresStore(db, { schema: name }) };
}

/** Each run has a schema and a queue of its own, and removes both. */
export async function onServers(urls) {
  const name = `digest_demo_${Date.now()}`;
  const connection = new Redis(urls.redis, { lazyConnect: true, retryStrategy: null });
  await connection.connect();
  const queue = new Queue(name, { connection });
  const { db, store } = openDatabase({ ...urls, name });
  await db.query(`CREATE SCHEMA ${name}`);
  const workers = [];

  return {
    description: `PostgreSQL and BullMQ, with ${WORKERS} worker processes`,
    db,
    schema: name,
    store,
    transport: bullmqTransport(queue),
    read: (id) => connection.hget(queue.toKey(id), 'data'),
    async inject(body) {
      // BullMQ's own client writes only JSON, so the text goes to Redis directly.
      const { id } = await queue.add(name, {});
      await connection.hset(queue.toKey(id), 'data', body);
      return id;
    },
    work({ smtpUrl, onAudit }) {
      while (workers.length < WORKERS) {
        const env = { ...process.env, DEMO: JSON.stringify({ ...urls, name, smtpUrl }) };
        const child = fork(new URL('worker-process.mjs', import.meta.url), { env });
        workers.push({ child: child.on('message', onAudit), exited: once(child, 'exit') });
      }
    },
    async close() {
      for (const { child } of workers) child.kill();
      await Promise.all(workers.map(({ exited }) => exited));
      await queue.obliterate({ force: true });
      await db.query(`DROP SCHEMA ${name} CASCADE`);
      await Promise.all([db.end(), queue.close(), connection.quit()]);
    },
  };
}
