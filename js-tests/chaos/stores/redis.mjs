// Redis has no transactions, so a job's row is its result, written once for each completion on record.
import { redisStore } from 'queue-contract/redis';
import { DURABLE, skipWithoutRedis, startRedis, startRedisCluster } from '../../support/redis.mjs';
import { CLIENTS, closeClient, contentsOf } from '../../support/redis-clients.mjs';
import { DEADLINE_MS } from '../settings.mjs';

/** Workers take turns, so that each run has both clients. ioredis is set up as BullMQ needs it. */
export const single = {
  skip: skipWithoutRedis,
  async start(atEnd) {
    const server = await startRedis(DURABLE);
    atEnd(server.stop);
    return { ...(await inspect(server, 'ioredis', atEnd)), addStandby: server.addStandby };
  },
  connect: ({ port, slot }) =>
    forWorker(
      slot % 2
        ? CLIENTS['node-redis'](port)
        : CLIENTS.ioredis(port, { maxRetriesPerRequest: null }),
    ),
};

/** The faults strike the node that holds the store. It has no replica, and so no failover. */
export const cluster = {
  skip: skipWithoutRedis,
  async start(atEnd) {
    const { ownerOf, stop } = await startRedisCluster(DURABLE);
    atEnd(stop);
    return inspect(await ownerOf('queue-contract'), 'ioredis cluster', atEnd);
  },
  connect: ({ port, serverPort, slot }) =>
    forWorker(
      CLIENTS[slot % 2 ? 'node-redis cluster' : 'ioredis cluster'](port, {
        through: { [serverPort]: port },
      }),
    ),
};

async function inspect(server, clientName, atEnd) {
  const [client, admin] = [
    await CLIENTS[clientName](server.port),
    await CLIENTS.ioredis(server.port),
  ];
  atEnd(() => [client, admin].forEach(closeClient));
  const store = redisStore(client);
  return {
    server,
    store,
    connectionsPerWorker: 1,
    connections: (proxy) => proxy.clients,
    async findings() {
      const found = { completed: new Set(), named: new Set(), rows: [] };
      for (const [key, text] of await contentsOf(admin, '*')) {
        for (const [id] of text.matchAll(/job-\d+/g)) found.named.add(id);
        const [, jobKey] = /:job:(\w+)$/.exec(key) ?? [];
        const job = jobKey && (await store.history({ jobKey }));
        if (job?.state !== 'completed') continue;
        found.completed.add(job.identifiers.job_id);
        const [row] =
          /\{"job_id":"[^"]+","receipt":"[^"]+"\}/.exec(text.replaceAll('\\', '')) ?? [];
        const completions = job.events.filter(({ event }) => event === 'completed');
        if (row) found.rows.push(...completions.map(() => JSON.parse(row)));
      }
      return found;
    },
  };
}

async function forWorker(connecting) {
  return {
    store: redisStore(await connecting, { timeoutMs: DEADLINE_MS }),
    writeRow: (_, row, beforeCommit) => beforeCommit().then(() => row),
  };
}
