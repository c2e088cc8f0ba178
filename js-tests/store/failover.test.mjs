// Nothing is acknowledged or sent on a write that a failover could lose.
import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { postgresStore } from 'queue-contract/postgres';
import { redisStore } from 'queue-contract/redis';
import { systemClock, withConsumers } from '../../pkg/esm/internals.js';
import { skipWithoutPostgres, startPostgres } from '../support/postgres.mjs';
import { DURABLE, skipWithoutRedis, startRedis, startRedisCluster } from '../support/redis.mjs';
import { CLIENTS, closeClient } from '../support/redis-clients.mjs';
import { tcpProxy } from '../support/tcp-proxy.mjs';
import { until } from '../support/until.mjs';
import { assertHas, digest, hearWarnings, REVIEW } from './setup.mjs';

const DOWN = { status: 'deferred', reason: 'STORE_UNAVAILABLE' };
const put = (store, key) =>
  store.payloads.put({ key: `k${key}`, subject: 'c1', data: 1, ttlMs: 60_000 });
const SHORT = { leaseMs: 400 };
const settled = (worker, body) =>
  until(async () => {
    const { status } = await worker.process(body);
    return status !== 'deferred' && status;
  }, 30_000);

describe('on PostgreSQL', { skip: skipWithoutPostgres }, () => {
  test('a commit that has not reached the standby makes no copy a duplicate', async (t) => {
    hearWarnings(t);
    const server = await startPostgres();
    t.after(server.stop);
    const pool = server.pool();
    const { consumer, store, history } = withConsumers(
      postgresStore(pool, { timeoutMs: 500 }),
      systemClock,
    );
    await store.migrate();
    await pool.query('create table ledger ()');
    const standby = await server.addStandby();
    const booking = (before) => (_, ctx) =>
      ctx.transaction((tx) => tx.query('insert into ledger default values').then(before));
    assertHas(await consumer(booking(standby.cut), { leaseMs: 2_000 }).process(digest()), DOWN);
    await until(async () => (await history()).state === 'completed');
    const other = consumer(
      booking(() => {}),
      SHORT,
    );
    assertHas(await other.process(digest()), DOWN);
    await standby.promote();
    assert.equal(await settled(other, digest()), 'completed');
    assert.equal((await pool.query('select from ledger')).rowCount, 1);
  });

  test('workers wait while the disk is full, although a probe may pass', async (t) => {
    hearWarnings(t);
    const server = await startPostgres();
    t.after(server.stop);
    const pool = server.pool();
    const { consumer, store } = withConsumers(postgresStore(pool), systemClock);
    await store.migrate();
    await pool.query(`create function no_room() returns trigger language plpgsql as 'begin raise disk_full; end';
      create trigger no_room before insert on queue_contract.jobs for each row execute function no_room()`);
    const worker = consumer();
    let deliveries = 0;
    for (const signal = AbortSignal.timeout(2_500); !signal.aborted; deliveries++) {
      assertHas(await worker.process(digest()), DOWN);
      await worker.ready({ signal }).catch(() => {});
    }
    assert.ok(deliveries <= 3, `${deliveries} deliveries`);
    await pool.query('drop function no_room cascade');
    await worker.ready();
    assertHas(await worker.process(digest()), { status: 'completed' });
  });
});

for (const name of ['ioredis', 'node-redis']) {
  describe(`on Redis, with ${name}`, { skip: skipWithoutRedis }, () => {
    async function connected(t, port, options) {
      const client = await CLIENTS[name](port);
      t.after(() => closeClient(client));
      const store = redisStore(client, { timeoutMs: 400, ...options });
      return { ...withConsumers(store, systemClock), client };
    }

    test('no mail leaves on a decision that the replica lacks', async (t) => {
      hearWarnings(t);
      const server = await startRedis(DURABLE);
      t.after(server.stop);
      const standby = await server.addStandby();
      const { consumer, store } = await connected(t, server.port);
      const send = t.mock.fn();
      const sending = (before) => (_, ctx) => {
        before();
        return ctx.once('send', send, REVIEW);
      };
      assertHas(await consumer(sending(standby.cut), SHORT).process(digest()), DOWN);
      await assert.rejects(store.migrate(), { name: 'StoreError' });
      await (await connected(t, server.port, { acceptDataLoss: true })).store.migrate();
      await standby.promote();
      assert.equal(
        await settled(
          consumer(
            sending(() => {}),
            SHORT,
          ),
          digest(),
        ),
        'completed',
      );
      assert.equal(send.mock.callCount(), 1);
    });

    async function withTwoReplicas(t, options) {
      const server = await startRedis(DURABLE);
      t.after(server.stop);
      const standbys = [await server.addStandby(), await server.addStandby()];
      for (const { stop } of standbys) t.after(stop);
      const { store, client } = await connected(t, server.port, options);
      await store.migrate();
      return { store, standbys, client, port: server.port };
    }

    test('a write waits for each replica, since any of them may be promoted', async (t) => {
      const { store, standbys } = await withTwoReplicas(t);
      standbys[0].cut();
      await assert.rejects(store.migrate(), { code: 'NOT_REPLICATED' });
      // A replica that stays silent is no longer waited for.
      await until(() => store.migrate().catch(() => false), 8_000);
    });

    test('a silent replica holds up the client briefly, however many writes are in flight', async (t) => {
      const { store, standbys, client, port } = await withTwoReplicas(t, { timeoutMs: 2_000 });
      standbys[0].cut();
      const puts = Promise.allSettled(Array.from({ length: 30 }, (_, n) => put(store, n)));
      await sleep(100);
      const admin = await CLIENTS.ioredis(port);
      t.after(() => closeClient(admin));
      await Promise.all([puts, client.ping()]);
      const [, waits] = /cmdstat_wait:calls=(\d+)/.exec(await admin.info('commandstats'));
      assert.ok(waits < 12, `${waits} waits`);
    });

    test('writes that share a wait for the replicas each get their own answer', async (t) => {
      const { store } = await withTwoReplicas(t, { timeoutMs: 10_000 });
      const subject = 'c1';
      const numbers = Array.from({ length: 50 }, (_, n) => n);
      const stored = await Promise.all(
        numbers.map((n) => store.payloads.put({ key: `k${n}`, subject, data: n, ttlMs: 60_000 })),
      );
      assert.deepEqual(
        stored.map(({ contentHash }) => contentHash),
        numbers.map((n) => createHash('sha256').update(`${n}`).digest('hex')),
      );
    });

    test('a replica that is still loading its data is not waited for', async (t) => {
      const server = await startRedis({ ...DURABLE, 'repl-diskless-sync-delay': 0 });
      const slowly = { 'key-load-delay': 100_000, 'loading-process-events-interval-bytes': 1024 };
      const replica = await startRedis(slowly);
      const [first, second] = await Promise.all(
        [server, replica].map(({ port }) => CLIENTS.ioredis(port)),
      );
      t.after(() => {
        [first, second].forEach(closeClient);
        return Promise.all([server.stop(), replica.stop()]);
      });
      for (let key = 0; key < 60; key++) await first.set(key, randomBytes(2_000));
      await second.replicaof('127.0.0.1', server.port);
      await until(async () => /state=online/.test(await first.info('replication')));
      await first.set('later', 1);
      await put((await connected(t, server.port)).store, 1);
      assert.match(await second.info('persistence'), /\bloading:1/);
    });

    // Sentinel promotes one replica, and only afterwards takes the others from the old primary.
    test('when one of two replicas leaves, the other vouches for no write at first', async (t) => {
      const { store, standbys } = await withTwoReplicas(t);
      await standbys[0].stop();
      for (const signal = AbortSignal.timeout(2_500); !signal.aborted; await sleep(100))
        await assert.rejects(store.migrate(), { code: 'NOT_REPLICATED' });
      await until(() => store.migrate().catch(() => false), 15_000);
    });

    test('a restart of the primary does not end the wait for its replica', async (t) => {
      const server = await startRedis(DURABLE);
      t.after(server.stop);
      const standby = await server.addStandby();
      t.after(standby.stop);
      const { store } = await connected(t, server.port);
      await store.migrate();
      standby.cut();
      await server.restartFast();
      await until(() => store.status().catch(() => false));
      await assert.rejects(store.migrate(), { code: 'NOT_REPLICATED' });
    });

    test('while the replica is silent, no write holds up the connection', async (t) => {
      const server = await startRedis(DURABLE);
      t.after(server.stop);
      const standby = await server.addStandby();
      t.after(standby.stop);
      const { store } = await connected(t, server.port);
      const admin = await CLIENTS.ioredis(server.port);
      t.after(() => closeClient(admin));
      await store.migrate();
      standby.cut();
      await until(async () => /lag=3/.test(await admin.info('replication')));
      await admin.config('RESETSTAT');
      await assert.rejects(put(store, 1), { code: 'NOT_REPLICATED' });
      assert.doesNotMatch(await admin.info('commandstats'), /cmdstat_wait/);
      // It may be the record of an effect that has happened, so the primary has it all the same.
      assert.equal((await admin.keys('*:payload:*')).length, 1);
    });

    test('a replica that answers is never taken for silent, even as a second turns', async (t) => {
      const server = await startRedis(DURABLE);
      t.after(server.stop);
      t.after((await server.addStandby()).stop);
      const client = await CLIENTS[name](server.port);
      t.after(() => closeClient(client));
      for (const signal = AbortSignal.timeout(2_200); !signal.aborted; )
        await redisStore(client).migrate();
    });

    test('after FAILOVER behind one address, it reconnects', async (t) => {
      hearWarnings(t);
      const primary = await startRedis({ 'repl-diskless-sync-delay': 0 });
      const replica = await startRedis();
      const address = await tcpProxy(primary.port);
      const [first, second] = await Promise.all(
        [primary, replica].map(({ port }) => CLIENTS.ioredis(port)),
      );
      const { consumer } = await connected(t, address.port);
      t.after(() => {
        [first, second].forEach(closeClient);
        address.close();
        return Promise.all([primary.stop(), replica.stop()]);
      });
      await second.replicaof('127.0.0.1', primary.port);
      await until(async () => (await first.wait(1, 100)) === 1);
      const worker = consumer();
      assert.equal(await settled(worker, digest()), 'completed');
      await first.call('FAILOVER');
      await until(async () =>
        /role:slave.*master_link_status:up/s.test(await first.info('replication')),
      );
      address.leadTo(replica.port);
      // The store then examines the former primary again before it writes there.
      await sleep(1_100);
      assert.equal(await settled(worker, digest('j2')), 'completed');
      assert.equal(await settled(worker, digest()), 'duplicate');
    });
  });
}

describe("with node-redis's cluster client", { skip: skipWithoutRedis }, () => {
  /** The store's node has a replica, and the client reaches that node through a proxy. */
  async function setup(t, options) {
    hearWarnings(t);
    const settings = { 'repl-diskless-sync-delay': 0 };
    const cluster = await startRedisCluster(settings);
    t.after(cluster.stop);
    const owner = await cluster.ownerOf('queue-contract');
    const first = cluster.admins[cluster.nodes.indexOf(owner)];
    const second = await cluster.addReplicaOf(first, 'queue-contract');
    const line = await tcpProxy(owner.port);
    t.after(line.close);
    const { port } = cluster.nodes.find((node) => node !== owner);
    const through = { [owner.port]: line.port };
    const client = await CLIENTS['node-redis cluster'](port, { through, ...options });
    t.after(() => closeClient(client));
    const worker = withConsumers(redisStore(client, { timeoutMs: 400 }), systemClock).consumer();
    assert.equal(await settled(worker, digest()), 'completed');
    return { worker, first, second, line, failOverTo: cluster.failOverTo };
  }

  test('under useReplicas, the store follows a failover and the way back', async (t) => {
    const { worker, first, second, failOverTo } = await setup(t, { useReplicas: true });
    for (const [round, admin] of [second, first].entries()) {
      await failOverTo(admin);
      assert.equal(await settled(worker, digest(`round ${round}`)), 'completed');
    }
  });

  test('the store leaves a primary that takes connections and answers none', async (t) => {
    const { worker, second, line, failOverTo } = await setup(t);
    line.silence();
    await failOverTo(second);
    assert.equal(await settled(worker, digest('j2')), 'completed');
  });
});
