// A real server that restarts, and a network that goes silent, under a pool with no options.
import assert from 'node:assert/strict';
import { test as unbounded } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { postgresStore } from 'queue-contract/postgres';
import { assertHas, digest, gate, hearWarnings, onServer } from '../store/setup.mjs';
import { tcpProxy } from '../support/tcp-proxy.mjs';
import { until } from '../support/until.mjs';

/** Without what they test, most of these would wait for ever. */
const test = (name, run) => unbounded(name, { timeout: 240_000 }, run);

const DOWN = { status: 'deferred', reason: 'STORE_UNAVAILABLE' };
const range = (count) => Array.from({ length: count }, (_, i) => `j${i}`);

/** Redelivers, as an impatient broker would, and returns every outcome. */
async function deliverUntilSettled(worker, body) {
  const outcomes = [await worker.process(body)];
  while (outcomes.at(-1).delayMs !== undefined) {
    await sleep(50).then(() => worker.ready());
    outcomes.push(await worker.process(body));
  }
  return outcomes;
}

onServer((open) => {
  async function withLedger(t) {
    hearWarnings(t);
    const setup = await open();
    const { sql, schema, server } = setup;
    await sql('create table @ledger (job text primary key)');
    const proxy = await tcpProxy(server.port);
    t.after(proxy.close);
    const pool = (options) =>
      server.pool({ connectionString: server.url.replace(server.port, proxy.port), ...options });
    return {
      ...setup,
      proxy,
      pool,
      storeOn: (client, options) => postgresStore(client, { schema, ...options }),
      booking: (job, ctx) =>
        ctx.transaction(async (tx) => {
          await tx.query(`insert into ${schema}.ledger values ($1)`, [job.job_id]);
          await tx.query('select pg_sleep(0.02)');
        }),
      booked: async () => (await sql('select from @ledger')).length,
    };
  }

  test('fast restarts under 24 transactions defer jobs, which then finish', async (t) => {
    const { consumer, booking, booked, server } = await withLedger(t);
    const worker = consumer(booking, { leaseMs: 2_000 });
    const outcomes = [];
    let [jobs, isOver] = [0, false];
    const lanes = range(24).map(async () => {
      while (!isOver) outcomes.push(...(await deliverUntilSettled(worker, digest(`j${jobs++}`))));
    });
    for (let restart = 0; restart < 3; restart++) {
      const before = jobs;
      await until(() => jobs > before + 24);
      await server.restartFast();
    }
    isOver = true;
    await Promise.all(lanes);
    assert.equal(await booked(), jobs);
    assert.ok(outcomes.some(({ reason }) => reason === DOWN.reason));
    assert.deepEqual(
      outcomes.filter(({ status }) => /retry|dead/.test(status)),
      [],
    );
  });

  test('an error that comes with a connection, before its promise settles, ends no process', async (t) => {
    const { pool, storeOn } = await withLedger(t);
    const client = pool();
    const store = storeOn(client);
    let isHeard;
    client.once('acquire', (connection) => {
      queueMicrotask(() => {
        isHeard = connection.listenerCount('error') > 0;
      });
    });
    await store.status();
    assert.equal(isHeard, true);
  });

  test('after lost packets it recovers, though every old connection stays silent', async (t) => {
    const { consumer, booking, booked, proxy, pool, storeOn } = await withLedger(t);
    const client = pool();
    const worker = consumer(booking, {
      store: storeOn(client, { timeoutMs: 1_000 }),
      leaseMs: 2_000,
    });
    const settled = range(60).map((job) => deliverUntilSettled(worker, digest(job)));
    await until(async () => (await booked()) >= 10);
    proxy.silence();
    // By then the pool has filled its places again, with handshakes that get no answer either.
    await sleep(3_000);
    await proxy.restore();
    const outcomes = (await Promise.all(settled)).flat();
    assert.equal(await booked(), 60);
    assert.ok(outcomes.some(({ reason }) => reason === DOWN.reason));
    await until(() => proxy.clients <= 10);
  });

  test('one missed deadline is enough to drop the idle connections that went silent', async (t) => {
    const { proxy, pool, storeOn } = await withLedger(t);
    const client = pool({ idleTimeoutMillis: 0 });
    const store = storeOn(client, { timeoutMs: 1_000 });
    const read = () => store.deadLetters.show('1');
    await until(() => Promise.allSettled(range(10).map(read)).then(() => client.idleCount === 10));
    proxy.silence();
    await proxy.restore();
    await assert.rejects(read(), { name: 'StoreError', code: 'ETIMEDOUT' });
    await until(() => client.totalCount < 10);
    assert.equal(await read(), undefined);
  });

  test('a worker that goes silent before its COMMIT holds up no other, and is taken over', async (t) => {
    const { consumer, booking, booked, proxy, pool, storeOn, history, server } =
      await withLedger(t);
    const store = storeOn(pool(), { timeoutMs: 600_000 });
    const silent = proxy.silenceWhen((chunk) => chunk.includes('commit\0'));
    const doomed = consumer(booking, { store, leaseMs: 2_000 }).process(digest());
    await silent;
    const healthy = consumer(booking, { store: storeOn(server.pool({ max: 2 })) });
    const copies = await Promise.all(range(20).map(() => healthy.process(digest())));
    assertHas(await healthy.process(digest('other')), { status: 'completed' });
    assert.equal(copies[0].reason, 'IN_PROGRESS');
    await deliverUntilSettled(healthy, digest());
    assertHas(await history(), { state: 'completed', attempts: 2 });
    assert.equal(await booked(), 2);
    proxy.cut();
    assertHas(await doomed, DOWN);
  });

  test("nothing waits long for a job's row that another session holds", async (t) => {
    const { consumer, makeDue, server, schema, store } = await withLedger(t);
    const claim = t.mock.method(store['~records'], 'claim');
    const held = gate();
    const outcome = consumer(held.pass, { leaseMs: 600_000 }).process(digest());
    await held.reached.then(makeDue);
    const holder = await server.pool().connect();
    await holder.query(`begin; update ${schema}.jobs set updated_at = now()`);
    assertHas(await consumer().process(digest()), { reason: 'IN_PROGRESS' });
    const [{ lease }] = claim.mock.calls[0].arguments;
    await assert.rejects(store['~records'].renew(lease), { code: 'RECORD_LOCKED' });
    holder.release(true);
    held.open();
    assertHas(await outcome, { status: 'completed' });
  });

  test('a worker ends its own silent transaction on the server, which frees its locks', async (t) => {
    const { consumer, booking, booked, proxy, pool, storeOn } = await withLedger(t);
    const worker = consumer(booking, {
      store: storeOn(pool(), { timeoutMs: 1_000 }),
      leaseMs: 600_000,
    });
    proxy.silenceWhen((chunk) => chunk.includes('commit\0'));
    const outcomes = await deliverUntilSettled(worker, digest());
    assertHas(outcomes[0], DOWN);
    assert.deepEqual([outcomes.at(-1).status, await booked()], ['completed', 1]);
  });

  test("a handler's statement is waited for while the server works on it, and no longer", async (t) => {
    const { consumer, proxy, pool, storeOn } = await withLedger(t);
    const store = storeOn(pool(), { timeoutMs: 500 });
    const running = (text) =>
      consumer(
        (_, ctx) =>
          ctx.transaction((tx) =>
            tx.query(text).then(
              () => 'done',
              () => 'caught',
            ),
          ),
        { store },
      );
    const outcomes = await deliverUntilSettled(running('select pg_sleep(2)'), digest());
    assertHas(outcomes.at(-1), { result: 'done' });
    proxy.silenceWhen((chunk) => chunk.includes('is lost'));
    assertHas(await running("select 'is lost'").process(digest('j2')), DOWN);
  });

  test('transactions that time out on a slow statement leave none running', async (t) => {
    const { consumer, server, storeOn, sql } = await withLedger(t);
    const store = storeOn(server.pool({ application_name: 'slow' }));
    const handler = (_, ctx) => ctx.transaction((tx) => tx.query('select pg_sleep(600)'));
    const worker = consumer(handler, { store, timeoutMs: 400, breaker: false });
    const sleeping = async () =>
      (
        await sql(
          "select from pg_stat_activity where application_name = 'slow' and wait_event = 'PgSleep'",
        )
      ).length;
    let most = 0;
    for (let round = 0; round < 4; round++) {
      const outcomes = Promise.all(
        range(12).map((job) => worker.process(digest(`${job} ${round}`))),
      );
      let isOver = false;
      outcomes.then(() => {
        isOver = true;
      });
      while (!isOver) most = Math.max(most, await sleeping());
    }
    assert.ok(most > 0 && most <= 10, `${most}`);
    await until(async () => (await sleeping()) === 0);
  });

  test('a statement that waits too long for a lock is cancelled on the server', async (t) => {
    const { server, storeOn, sql, schema } = await withLedger(t);
    const holder = await server.pool().connect();
    await holder.query(`begin; lock table ${schema}.jobs`);
    const store = storeOn(server.pool(), { maintenanceTimeoutMs: 300 });
    for (const call of [() => store.status(), () => store.erase('c1')]) {
      await assert.rejects(call(), { name: 'StoreError', code: 'ETIMEDOUT' });
      await until(async () => (await sql('select from pg_locks where not granted')).length === 0);
    }
    holder.release(true);
  });

  test('a transaction that waits for its turn ends with its attempt', async (t) => {
    const { consumer, server, storeOn } = await withLedger(t);
    const store = storeOn(server.pool({ max: 2 }));
    const held = gate();
    const first = consumer((_, ctx) => ctx.transaction(() => held.pass()), { store }).process(
      digest(),
    );
    await held.reached;
    let waiting;
    const handler = (_, ctx) => {
      waiting = ctx.transaction(assert.fail);
      return waiting;
    };
    assertHas(await consumer(handler, { store, timeoutMs: 50 }).process(digest('j2')), {
      status: 'retry',
    });
    await assert.rejects(waiting, { name: 'TimeoutError' });
    held.open();
    assertHas(await first, { status: 'completed' });
  });
});
