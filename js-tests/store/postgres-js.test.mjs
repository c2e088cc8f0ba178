// What the conformance suite does not reach on postgres.js: transactions, and a failing network.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import postgres from 'postgres';
import postgres3 from 'postgres-3';
import { postgresStore } from 'queue-contract/postgres';
import { skipWithoutPgBouncer, startPgBouncer } from '../support/pgbouncer.mjs';
import { tcpProxy } from '../support/tcp-proxy.mjs';
import { until } from '../support/until.mjs';
import { assertHas, digest, onServer } from './setup.mjs';

onServer((open) => {
  async function setup(t, { max = 2, timeoutMs } = {}) {
    const base = await open();
    const proxy = await tcpProxy(base.server.port);
    const sql = postgres(`postgres://postgres@127.0.0.1:${proxy.port}/postgres`, { max });
    t.after(() => sql.end({ timeout: 0 }).finally(proxy.close));
    const store = postgresStore(sql, { schema: base.schema, timeoutMs });
    const run = (handler, id, options) =>
      base.consumer(handler, { store, ...options }).process(digest(id));
    const ask = () => store.history({ consumer: 'mailer', key: ['c1', 'j1'] });
    const recovers = () =>
      until(
        () =>
          ask().then(
            () => true,
            () => false,
          ),
        60_000,
      );
    return { ...base, proxy, run, ask, recovers };
  }

  test('ctx.transaction commits or rolls back, on a pool of one', async (t) => {
    const { run, sql, schema } = await setup(t, { max: 1 });
    await sql('create table @rows (id text, at timestamptz)');
    const handler = ({ job_id }, ctx) =>
      ctx.transaction(async (tx) => {
        const insert = `insert into ${schema}.rows values ($1, $2) returning at`;
        const answer = await tx.query(insert, [job_id, new Date(5)]);
        if (job_id === 'bad') await tx.query('select 1 / 0');
        return answer;
      });
    assertHas(await run(handler, 'bad'), { status: 'retry' });
    assertHas(await run(handler, 'good'), {
      result: { rows: [{ at: new Date(5) }], rowCount: 1 },
    });
    assert.deepEqual(await sql('select id from @rows'), [{ id: 'good' }]);
  });

  test('statements are prepared, except behind a pooler', {
    skip: skipWithoutPgBouncer,
  }, async (t) => {
    const { server, schema, consumer } = await open();
    const pooler = await startPgBouncer(server.port);
    t.after(pooler.stop);
    async function preparesThrough(url) {
      const sql = postgres(url, { max: 1 });
      await consumer(undefined, { store: postgresStore(sql, { schema }) }).process(digest());
      const prepared = await sql.unsafe(
        "select from pg_prepared_statements where statement ~ 'jobs'",
      );
      await sql.end();
      return prepared.length > 0;
    }
    assert.deepEqual(
      [await preparesThrough(server.url), await preparesThrough(pooler.url)],
      [true, false],
    );
  });

  test('a statement that outlasts its attempt is cancelled on the server', async (t) => {
    const { run, sql, recovers } = await setup(t, { max: 1 });
    const handler = (_, ctx) => ctx.transaction((tx) => tx.query('select pg_sleep(600)'));
    assertHas(await run(handler, 'j1', { timeoutMs: 1500 }), { status: 'retry' });
    const sleepers = "select from pg_stat_activity where wait_event = 'PgSleep'";
    await until(async () => (await sql(sleepers)).length === 0, 30_000);
    await recovers();
  });

  test('it works again after its connections were cut, in a transaction too', async (t) => {
    const { run, proxy, recovers } = await setup(t);
    const handler = (_, ctx) =>
      ctx.transaction(async (tx) => {
        proxy.cut();
        await proxy.restore();
        await new Promise((resolve) => setTimeout(resolve, 200));
        await tx.query('select');
      });
    assertHas(await run(handler, 'j1'), { status: 'deferred', reason: 'STORE_UNAVAILABLE' });
    await recovers();
  });

  test('a silent connection costs one deadline', async (t) => {
    const { ask, proxy, recovers } = await setup(t, { max: 1, timeoutMs: 1000 });
    await recovers();
    void proxy.silenceWhen(() => true);
    await assert.rejects(ask(), { name: 'StoreError', code: 'ETIMEDOUT' });
    await recovers();
  });
});

test('postgres.js 3 is refused, with a way out', () => {
  assert.throws(() => postgresStore(postgres3({ host: '127.0.0.1' })), /give it a pg.Pool/);
});
