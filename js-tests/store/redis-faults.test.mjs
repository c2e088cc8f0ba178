// The Redis store on a bad night: a server that is full, demoted, restarted or silent.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import { bullmqProcessor } from 'queue-contract/bullmq';
import { redisStore } from 'queue-contract/redis';
import { createClient, createClientPool, createSentinel } from 'redis';
import { systemClock, withConsumers } from '../../pkg/esm/internals.js';
import { skipWithoutRedis, startRedis, startRedisCluster } from '../support/redis.mjs';
import { CLIENTS, closeClient } from '../support/redis-clients.mjs';
import { freePort } from '../support/server-process.mjs';
import { stalledFor } from '../support/stall.mjs';
import { tcpProxy } from '../support/tcp-proxy.mjs';
import { until } from '../support/until.mjs';
import { openRedis } from './redis-setup.mjs';
import { assertHas, digest, gate, REVIEW } from './setup.mjs';

const SAFE = { appendonly: 'yes', appendfsync: 'no' };
const TIMEOUT_MS = 1000;
const payload = (key = 'k') => ({ key, subject: 'c1', data: 'private', ttlMs: 60_000 });
const succeeds = (call) => until(() => call().then(Boolean, () => false));
const failureOf = (call) => call.then(assert.fail, (error) => error);

describe('on Redis', { skip: skipWithoutRedis }, () => {
  let server;
  let admin;
  before(async () => {
    server = await startRedis(SAFE);
    admin = await CLIENTS.ioredis(server.port, { maxRetriesPerRequest: null });
  });
  after(() => {
    closeClient(admin);
    return server.stop();
  });

  async function open(t, name, { port = server.port, clientOptions, ...options } = {}) {
    const client = await CLIENTS[name](port, clientOptions);
    t.after(() => closeClient(client));
    const opened = openRedis(client, admin, options);
    await opened.store.migrate();
    return { client, ...opened, ...withConsumers(opened.store, systemClock) };
  }

  async function openBehindProxy(t, name, options) {
    const proxy = await tcpProxy(server.port);
    t.after(proxy.close);
    const clientOptions = name === 'ioredis' ? { maxRetriesPerRequest: null } : {};
    return { proxy, ...(await open(t, name, { port: proxy.port, clientOptions, ...options })) };
  }

  async function configure(t, settings) {
    const old = await admin.config('GET', ...Object.keys(settings));
    await admin.config('SET', ...Object.entries(settings).flat());
    const undo = () => admin.config('SET', ...old);
    t.after(undo);
    return undo;
  }

  for (const name of ['ioredis', 'node-redis']) {
    describe(name, () => {
      test('scripts that Redis has forgotten are sent again', async (t) => {
        const { consumer } = await open(t, name);
        const worker = consumer((_, ctx) => ctx.once('send', () => admin.script('FLUSH'), REVIEW));
        assertHas(await worker.process(digest()), { status: 'completed', result: 'OK' });
      });

      test('a stall of this process is no outage, whether or not the call had left', async (t) => {
        const { store } = await open(t, name, { timeoutMs: TIMEOUT_MS });
        for (const hasScripts of [true, false]) {
          await store.health();
          if (!hasScripts) await admin.script('FLUSH');
          await assert.doesNotReject(stalledFor(TIMEOUT_MS + 200, () => store.health()));
        }
      });

      test('a full Redis lets running jobs finish, defers new ones, and can be pruned', async (t) => {
        const { consumer, store } = await open(t, name);
        const held = gate();
        const worker = consumer((_, ctx) => ctx.once('send', held.pass, REVIEW));
        const running = worker.process(digest());
        await held.reached;
        await configure(t, { maxmemory: 1 });
        held.open('sent');
        assertHas(await running, { status: 'completed' });
        assertHas(await worker.process(digest('j2')), { reason: 'STORE_UNAVAILABLE' });
        const error = await failureOf(store.payloads.put(payload()));
        assertHas(error, { name: 'StoreError', code: 'OOM' });
        assert.match(error.message, /maxmemory/);
        assert.doesNotMatch(inspect(error, { depth: 9 }), /private|70 72 69/);
        assertHas((await store.status())[0].jobs, { completed: 1, running: 0 });
        assertHas(await store.erase('c1'), { jobs: 1 });
        assertHas(await store.prune({ jobsMs: 0 }), { jobs: 1 });
      });

      test('a replica is named as one', async (t) => {
        const { store } = await open(t, name);
        await admin.replicaof('127.0.0.1', await freePort());
        t.after(() => admin.replicaof('NO', 'ONE'));
        const expected = { name: 'StoreError', code: 'READONLY', message: /read-only replica/ };
        await assert.rejects(store.migrate(), expected);
      });

      test('a silent connection is replaced, also in its handshake', async (t) => {
        const { proxy, store, client } = await openBehindProxy(t, name, { timeoutMs: 300 });
        proxy.silence();
        await assert.rejects(store.status(), { name: 'StoreError', code: 'ETIMEDOUT' });
        const first = proxy.silenceWhen(() => true);
        await proxy.restore();
        await first;
        await succeeds(() => store.status());
        await until(() => proxy.silentClients === 0 && proxy.clients === 1);
        assert.equal(await client.ping(), 'PONG');
      });

      test('a call that the client sends after its deadline has no effect', async (t) => {
        const { proxy, store, dump } = await openBehindProxy(t, name, { timeoutMs: TIMEOUT_MS });
        await store.payloads.put(payload('first'));
        proxy.cut();
        await sleep(50);
        const error = await failureOf(store.payloads.put(payload('late')));
        assert.match(error.message, /did not answer within 1000 ms.*ECONNREFUSED/);
        await proxy.restore();
        await succeeds(() => store.status());
        assert.equal((await dump()).filter((text) => text.includes('private')).length, 1);
      });
    });
  }

  test("it shares a BullMQ service's connection", async (t) => {
    const clientOptions = { maxRetriesPerRequest: null };
    const { client: connection, consumer, store } = await open(t, 'ioredis', { clientOptions });
    const handler = t.mock.fn();
    const queue = new Queue('mail', { connection });
    const worker = new Worker('mail', bullmqProcessor(consumer(handler)), { connection });
    for (const job of ['j1', 'j1', 'j2']) await queue.add('digest', JSON.parse(digest(job)));
    await until(async () => (await queue.getCompletedCount()) === 3);
    await Promise.all([worker.close(), queue.close()]);
    assert.deepEqual([handler.mock.callCount(), (await store.status())[0].jobs.completed], [2, 2]);
  });

  test('a call that arrives twice takes effect once', async (t) => {
    const { client, consumer, store, history } = await open(t, 'ioredis');
    // As ioredis does when a connection breaks between a command and its reply.
    const send = client.evalshaBuffer.bind(client);
    client.evalshaBuffer = (...call) => send(...call).then(() => send(...call));
    const worker = consumer((_, ctx) => ctx.once('send', () => 'sent', REVIEW));
    for (const round of [1, 2]) {
      await worker.process(digest(`j${round}`));
      await worker.process(digest(`j${round}`));
      const { deadLetterId: id } = await worker.process(`{${round}`);
      assertHas(await store.deadLetters.show(id), { deliveries: 1 });
      assert.equal(await store.deadLetters.discard({ ids: [id] }), 1);
      const { events } = await history(`j${round}`);
      assert.deepEqual(
        events.map(({ event }) => event),
        ['claimed', 'completed', 'duplicate'],
      );
      assertHas(await store.erase('c1'), { jobs: 1 });
    }
  });

  test("leases go by the server's clock, whatever the worker's says", async (t) => {
    const { consumer, history } = await open(t, 'ioredis');
    const [seconds] = await admin.time();
    t.mock.method(Date, 'now', () => 0);
    const held = gate();
    const running = consumer(held.pass, { leaseMs: 60_000 }).process(digest());
    await held.reached;
    assert.ok((await history()).dueAt >= seconds * 1000 + 60_000);
    held.open();
    await running;
  });

  test('records that Redis evicted stop no erasure, pruning or report', async (t) => {
    const { consumer, store, root, dump } = await open(t, 'ioredis');
    const worker = consumer(() => Promise.reject(new Error()));
    await worker.process(digest(), { messageId: 'private' });
    await worker.process(digest('j2', { digest_ref: 7 }));
    await admin.del(...(await admin.keys(`${root}job:*`)), `${root}letter:1`);
    await store.deadLetters.summary({ since: new Date(0) });
    await store.status({ overdueAfterMs: 0 });
    assertHas(await store.erase('c1'), { jobs: 1 });
    assert.doesNotMatch((await dump()).join(), /private/);
    assertHas(await store.prune({ jobsMs: 0, deadLettersMs: 0 }), { jobs: 1 });
  });

  for (const [settings, danger] of [
    [{ 'maxmemory-policy': 'allkeys-lru', maxmemory: '1gb' }, /Set maxmemory-policy to noeviction/],
    [{ 'maxmemory-policy': 'allkeys-lru', maxmemory: 0 }],
    [{ 'maxmemory-policy': 'volatile-lru', maxmemory: '1gb' }],
    [{ appendonly: 'no' }, /Set appendonly to yes/],
  ]) {
    test(`with ${JSON.stringify(settings)}, the first call is ${danger ? 'refused' : 'served'}`, async (t) => {
      const undo = await configure(t, settings);
      const { store } = openRedis(admin, admin);
      if (danger) {
        await assert.rejects(store.status(), { code: 'MAY_LOSE_DATA', message: danger });
        await assert.rejects(store.payloads.put(payload()), { code: 'MAY_LOSE_DATA' });
        await openRedis(admin, admin, { acceptDataLoss: true }).store.payloads.put(payload());
        await undo();
      }
      await store.payloads.put(payload());
    });
  }

  test('settings that become unsafe under a running worker are noticed', async (t) => {
    const { store, dump } = await open(t, 'ioredis');
    const undo = await configure(t, { 'maxmemory-policy': 'allkeys-lru', maxmemory: '1gb' });
    await until(() => store.migrate().then(() => false, Boolean));
    await assert.rejects(store.payloads.put(payload()), { code: 'MAY_LOSE_DATA' });
    // It may be the record of an effect that has happened, so Redis has it all the same.
    assert.match((await dump()).join(), /private/);
    await undo();
    await store.migrate();
  });

  test('a step that returns while writes fail is recorded, even after a renewal', async (t) => {
    const { consumer, store, history } = await open(t, 'ioredis');
    const held = gate();
    const worker = consumer((_, ctx) => ctx.once('send', held.pass, REVIEW), { leaseMs: 600 });
    const running = worker.process(digest());
    await held.reached;
    const undo = await configure(t, { 'maxmemory-policy': 'allkeys-lru', maxmemory: '1gb' });
    await until(() => store.migrate().then(() => false, Boolean));
    const { dueAt } = await history();
    await until(async () => (await history()).dueAt > dueAt, 5000);
    held.open('sent');
    await until(async () => (await history()).steps[0].state === 'done', 5000);
    await undo();
    await running;
  });

  test('a worker on a full Redis still prunes it, and reports on itself', async (t) => {
    const { consumer, store } = await open(t, 'ioredis');
    const worker = consumer();
    await worker.process(digest());
    await configure(t, { maxmemory: 1 });
    await worker['~beat'](1);
    await store['~pruneInTurn']({ jobsMs: 0 }, { name: worker.name }, () => false);
    const [{ jobs, activity }] = await store.status();
    assert.deepEqual([jobs.completed, activity.workers.alive], [0, 1]);
  });

  test('a Redis that may not be asked is refused', async (t) => {
    await admin.acl('SETUSER', 'blind', 'on', '>secret', '~*', '+@all', '-info');
    const client = createClient({ url: `redis://blind:secret@127.0.0.1:${server.port}` });
    t.after(() => closeClient(client));
    await client.connect();
    await assert.rejects(redisStore(client).status(), {
      code: 'MAY_LOSE_DATA',
      message: /Allow INFO/,
    });
    assert.deepEqual(await redisStore(client, { acceptDataLoss: true }).status(), []);
  });

  test('the permissions that a refusal names are enough', async (t) => {
    await admin.acl('SETUSER', 'least', 'on', '>secret', '~*', '+@read', '+@scripting');
    const client = createClient({ url: `redis://least:secret@127.0.0.1:${server.port}` });
    t.after(() => closeClient(client));
    await client.connect();
    const { store, consumer } = withConsumers(redisStore(client, { prefix: 'least' }), systemClock);
    const { message } = await failureOf(store.status());
    const named = /It needs (.*?), on every key/.exec(message)[1].split(' ');
    await admin.acl('SETUSER', 'least', 'resetkeys', '~{least}:*', '-@all', ...named);
    const worker = consumer((_, ctx) => ctx.once('send', () => 1, REVIEW));
    assertHas(await worker.process(digest()), { status: 'completed' });
    assertHas(await worker.process('no job'), { status: 'dead-lettered' });
    assertHas((await store.status())[0], { openDeadLetters: 1 });
    assertHas(await store.erase('c1'), { jobs: 1 });
    await store.prune({ jobsMs: 0 });
  });

  test('records of a later release are left alone', async (t) => {
    const { store, root, consumer } = await open(t, 'ioredis');
    await admin.set(`${root}layout`, 3);
    await assert.rejects(store.status(), { code: 'STORE_TOO_NEW', message: /Upgrade the package/ });
    assertHas(await consumer(assert.fail).process(digest()), { reason: 'STORE_UNAVAILABLE' });
  });

  test('a wrong password fails at once, and is not quoted', async (t) => {
    await admin.acl('SETUSER', 'service', 'on', '>right', '~*', '+@all');
    const url = `redis://service:hunter2@127.0.0.1:${server.port}`;
    const nodeRedis = createClient({ url }).on('error', () => {});
    nodeRedis.connect().catch(() => {});
    const ioredis = new Redis(url, { maxRetriesPerRequest: null }).on('error', () => {});
    t.after(() => [nodeRedis, ioredis].forEach(closeClient));
    for (const client of [ioredis, nodeRedis]) {
      const error = await failureOf(redisStore(client, { timeoutMs: 60_000 }).migrate());
      assertHas(error, { name: 'StoreError', code: 'WRONGPASS' });
      assert.match(error.message, /^Redis refused the user name or the password/);
      assert.doesNotMatch(inspect(error, { depth: 9 }), /hunter2/);
    }
  });

  test('a Redis that is loading its data says so', async (t) => {
    const slow = await startRedis({
      appendonly: 'no',
      'key-load-delay': 20_000,
      'loading-process-events-interval-bytes': 1024,
    });
    t.after(slow.stop);
    const client = await CLIENTS.ioredis(slow.port, { enableReadyCheck: false });
    t.after(() => closeClient(client));
    await client.config('SET', 'rdbcompression', 'no');
    for (let i = 0; i < 1000; i++) client.set(`key-${i}`, 'x'.repeat(2000));
    await client.save();
    await slow.restartFast();
    await assert.rejects(redisStore(client).status(), {
      code: 'LOADING',
      message: /still loading/,
    });
  });

  test('after a restart, a worker has one more lease to renew its own', async (t) => {
    const { consumer, store } = await open(t, 'ioredis', {
      clientOptions: { maxRetriesPerRequest: null },
    });
    const held = gate();
    const stalled = { '~records': { ...store['~records'], renew: () => new Promise(() => {}) } };
    const running = consumer(held.pass, { store: stalled, leaseMs: 500 }).process(digest());
    await held.reached;
    await server.crash();
    await sleep(2200);
    await server.resume();
    await succeeds(() => store.status());
    const takeOver = (leaseMs) => consumer(undefined, { leaseMs }).process(digest());
    assertHas(await takeOver(600_000), { reason: 'IN_PROGRESS' });
    await until(async () => (await takeOver(500)).status === 'completed');
    held.open();
    await running;
  });
});

describe('on a cluster', { skip: skipWithoutRedis }, () => {
  let cluster;
  before(async () => {
    cluster = await startRedisCluster(SAFE);
  });
  after(() => cluster.stop());

  for (const name of ['ioredis cluster', 'node-redis cluster']) {
    test(`while the store's slot moves, ${name} runs no job twice`, async (t) => {
      const client = await CLIENTS[name](cluster.nodes[0].port);
      t.after(() => closeClient(client));
      const prefix = name.replace(' ', '-');
      const store = redisStore(client, { prefix, timeoutMs: TIMEOUT_MS });
      const handler = t.mock.fn();
      const worker = withConsumers(store, systemClock).consumer(handler);
      await worker.process(digest());

      const from = cluster.nodes.indexOf(await cluster.ownerOf(prefix));
      const to = (from + 1) % 3;
      const [source, target] = [cluster.admins[from], cluster.admins[to]];
      const [sourceId, targetId] = [await source.cluster('MYID'), await target.cluster('MYID')];
      const slot = await source.cluster('KEYSLOT', prefix);
      const move = (keys) =>
        source.migrate('127.0.0.1', cluster.nodes[to].port, '', 0, 5000, 'KEYS', ...keys);
      await target.cluster('SETSLOT', slot, 'IMPORTING', sourceId);
      await source.cluster('SETSLOT', slot, 'MIGRATING', targetId);
      assertHas(await worker.process(digest()), { reason: 'STORE_UNAVAILABLE' });
      await move(await source.cluster('GETKEYSINSLOT', slot, 1000));
      for (const admin of [target, source]) await admin.cluster('SETSLOT', slot, 'NODE', targetId);
      await until(async () => (await worker.process(digest())).status === 'duplicate');
      assert.equal(handler.mock.callCount(), 1);
    });
  }

  test('a client for one server is told that it needs to be a cluster client', async () => {
    const owner = cluster.nodes.indexOf(await cluster.ownerOf('queue-contract'));
    const store = redisStore(cluster.admins[(owner + 1) % 3]);
    await assert.rejects(store.status(), { code: 'MOVED', message: /needs a cluster client/ });
  });
});

test('what is no client, or no option, is refused by name', () => {
  const client = new Redis({ lazyConnect: true });
  for (const wrong of ['redis://localhost', { host: 'localhost' }, Promise.resolve(client), null]) {
    assert.throws(() => redisStore(wrong), /takes a client or a cluster/);
  }
  const sentinelRootNodes = [{ host: '127.0.0.1', port: 1 }];
  for (const several of [createClientPool(), createSentinel({ name: 'a', sentinelRootNodes })]) {
    assert.throws(() => redisStore(several), /cannot wait for a replica/);
    assert.doesNotThrow(() => redisStore(several, { acceptDataLoss: true }));
  }
  assert.throws(() => redisStore(client, { schema: 'a' }), /no option 'schema'/);
  assert.throws(() => redisStore(client, { prefix: '{billing}' }), /puts the braces/);
  assert.throws(() => redisStore(client, { timeoutMs: 0 }), /timeoutMs must be/);
  assert.throws(() => redisStore(client).outbox({ name: 'a' }), /needs a store in your database/);
  assert.equal(client.status, 'wait');
});
