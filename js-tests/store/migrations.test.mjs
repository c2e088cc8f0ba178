import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { weeklyDigest } from 'queue-contract';
import { postgresStore, StoreError } from 'queue-contract/postgres';
import { createProducer } from 'queue-contract/producer';
import { Database } from '../../pkg/esm/adapters/stores/postgres/database.js';
import { migrate } from '../../pkg/esm/adapters/stores/postgres/migrate.js';
import { MIGRATIONS } from '../../pkg/esm/adapters/stores/postgres/migrations.js';
import { poolDriver } from '../../pkg/esm/adapters/stores/postgres/pool-driver.js';
import { project } from '../support/command-line.mjs';
import { until } from '../support/until.mjs';
import { assertHas, digest, onEachDatabase, onServer } from './setup.mjs';

const COLUMNS = `
  select concat_ws(' ', table_name || '.' || column_name, udt_name,
    case when is_nullable = 'NO' then 'not null' end, 'default ' || column_default,
    case when is_identity = 'YES' then 'identity' end) as line
  from information_schema.columns where table_schema = $1 order by table_name, ordinal_position`;
const INDEXES = `
  select replace(indexdef, schemaname || '.', '') as line
  from pg_indexes where schemaname = $1 order by tablename, indexname`;

const shapeOf = async (sql, schema) => [await sql(COLUMNS, [schema]), await sql(INDEXES, [schema])];

/** Applies `migrations` in place of the package's own. */
function migrateTo(pool, schema, migrations) {
  const timeouts = { timeoutMs: 60_000, maintenanceTimeoutMs: 60_000 };
  return migrate(new Database(pool, poolDriver(pool, timeouts), schema, timeouts), migrations);
}

onEachDatabase((open) => {
  // Users' rows are in these tables. A line of schema.txt may be added, by a new migration, but
  // changing or removing a column or a unique index breaks the workers of the release before.
  test('the migrated tables are those on record', async () => {
    const { sql, schema } = await open();
    const rows = (await shapeOf(sql, schema)).flat();
    const recorded = readFileSync(new URL('./schema.txt', import.meta.url), 'utf8');
    assert.deepEqual(
      rows.map(({ line }) => line),
      recorded.trimEnd().split(/\r?\n/),
    );
  });

  test('migrating again does nothing, also behind a later release', async () => {
    const { store, sql, consumer } = await open();
    await consumer().process(digest());
    assert.deepEqual(await store.migrate(), []);
    await sql('insert into @migrations (number) values (99)');
    assert.deepEqual(await store.migrate(), []);
    assertHas(await consumer().process(digest()), { status: 'duplicate' });
  });

  test('a migration that fails leaves nothing behind', async () => {
    const { client, sql } = await open();
    await sql('create schema taken');
    await sql('create table taken.payloads (theirs text)');
    const store = postgresStore(client, { schema: 'taken' });
    await assert.rejects(store.migrate(), /"payloads" already exists/);
    const tables = await sql("select tablename from pg_tables where schemaname = 'taken'");
    assert.deepEqual(tables, [{ tablename: 'payloads' }]);
    await assert.rejects(store.status(), StoreError);
  });
});

onServer((open) => {
  test('of eight workers that start at once, one migrates', async () => {
    const { server } = await open();
    const options = '-c default_transaction_isolation=serializable';
    const pools = Array.from({ length: 8 }, () => server.pool({ options }));
    await Promise.all(pools.map((pool) => pool.query('select')));
    const applied = await Promise.all(pools.map((pool) => postgresStore(pool).migrate()));
    assert.deepEqual(applied.flat(), [1, 2, 3, 4, 5]);
  });

  test('a worker needs no right to create anything', async () => {
    const { server, schema, sql, consumer } = await open();
    await sql(`create role worker; grant usage on schema ${schema} to worker;
      grant select, insert, update, delete on all tables in schema ${schema} to worker`);
    const store = postgresStore(server.pool({ options: '-c role=worker' }), { schema });
    assert.deepEqual(await store.migrate(), []);
    assertHas(await consumer(undefined, { store }).process(digest()), { status: 'completed' });
    assertHas(await consumer(undefined, { store }).process('{'), { status: 'dead-lettered' });
  });

  test('the script from migrate --sql makes the same tables, from any release, twice over', async (t) => {
    const { client, sql } = await open();
    for (const applied of [0, 1]) {
      const [scripted, called] = [`scripted_${applied}`, `called_${applied}`];
      for (const name of [scripted, called]) {
        await migrateTo(client, name, MIGRATIONS.slice(0, applied));
      }
      const { stdout } = project(t).run(`migrate --sql --schema ${scripted}`);
      for (const _ of [1, 2]) await client.query(stdout);
      await migrateTo(client, called, MIGRATIONS);
      assert.deepEqual(await shapeOf(sql, scripted), await shapeOf(sql, called));
      assert.deepEqual(await postgresStore(client, { schema: scripted }).migrate(), []);
    }
  });

  test("0.1.0's tables keep the index that it needs, until the step in the manual replaces it", async () => {
    const { client, schema, sql } = await open();
    await migrateTo(client, 'older', MIGRATIONS.slice(0, 1));
    await migrateTo(client, 'older', MIGRATIONS);
    const indexes = JSON.stringify(await sql(INDEXES, ['older']));
    assert.deepEqual(indexes.match(/audit_by_(job|cohort)/g), ['audit_by_job']);
    const manual = readFileSync(new URL('../../docs/upgrading.md', import.meta.url), 'utf8');
    for (const statement of manual.match(/(create|drop) index .*;/g)) {
      await sql(statement.replace('queue_contract', 'older'));
    }
    assert.deepEqual(await shapeOf(sql, 'older'), await shapeOf(sql, schema));
  });

  test('the probe that ends an outage fails until the last migration is applied', async () => {
    const { client } = await open();
    await migrateTo(client, 'behind', MIGRATIONS.slice(0, -1));
    const store = postgresStore(client, { schema: 'behind' });
    const { probe } = store['~records'];
    await assert.rejects(probe(), /out of date/);
    await store.migrate();
    await probe();
  });

  test('after that script, a role with only its old grants can do everything', async (t) => {
    const { client, server, consumer } = await open();
    await migrateTo(client, 'locked', MIGRATIONS.slice(0, 1));
    await client.query(`create role service; grant usage on schema locked to service;
      grant select, insert, update, delete on all tables in schema locked to service`);
    const pool = server.pool({ options: '-c role=service' });
    const store = postgresStore(pool, { schema: 'locked' });
    await assert.rejects(store.migrate(), { name: 'StoreError', code: '42501' });
    await client.query(project(t).run('migrate --sql --schema locked').stdout);
    await assert.rejects(pool.query('create table locked.mine ()'), { code: '42501' });

    assert.deepEqual(await store.migrate(), []);
    const outcomes = [];
    const worker = consumer((_, ctx) => ctx.once('send', () => 1, { ifUncertain: 'review' }), {
      store,
    });
    const transport = { send: async ({ body }) => void outcomes.push(await worker.process(body)) };
    const outbox = store.outbox({ name: 'mailer', transport });
    await createProducer({ contract: weeklyDigest, transport: outbox }).publish(
      JSON.parse(digest()),
    );
    const relay = await outbox.relay();
    await until(() => outcomes.length > 0).finally(relay.stop);
    assert.deepEqual(outcomes, [{ status: 'completed', result: 1 }]);
    await worker.process('{');
    assert.equal(await store.deadLetters.discard({ consumer: 'mailer' }), 1);
    assertHas((await store.status())[0], { consumer: 'mailer', outbox: undefined });
    assertHas(await store.erase('c1'), { jobs: 1 });
    assertHas(await store.prune({ jobsMs: 0, deadLettersMs: 0 }), { jobs: 1, deadLetters: 1 });
  });

  test('a database that cannot hold every character is refused', async () => {
    const { server, sql } = await open();
    await sql("create database latin encoding 'LATIN1' template template0");
    const pool = server.pool({ connectionString: server.url.replace(/postgres$/, 'latin') });
    await assert.rejects(postgresStore(pool).migrate(), /needs a database in UTF8.*LATIN1/);
  });

  test("a new table gets the old ones' grants, and the application's own tables none", async () => {
    const { client, schema, sql } = await open();
    await sql(
      `create role reader; grant select, delete on @jobs to reader; create table @theirs ()`,
    );
    const statements = ['create table queue_contract.later ()'];
    assert.deepEqual(await migrateTo(client, schema, [...MIGRATIONS, { statements }]), [6]);
    const grants = await sql(
      `select table_name || ' ' || privilege_type as line from information_schema.table_privileges
      where grantee = 'reader' and table_name <> 'jobs' order by 1`,
    );
    assert.deepEqual(grants, [{ line: 'later DELETE' }, { line: 'later SELECT' }]);
  });

  test('on a large table, writes go on while it waits for its lock and builds its index', async () => {
    const { client, server } = await open();
    await migrateTo(client, 'large', MIGRATIONS.slice(0, 1));
    const insert = (from, to) =>
      client.query(`set local lock_timeout = '20s';
        insert into large.jobs (key, consumer, state, attempts, due_at)
        select sha256(int4send(n)), 'mailer', 'completed', 1, now() from generate_series(${from}, ${to}) n`);
    await insert(1, 60_000);
    const rows = async (text) => (await client.query(text)).rows;
    const indexes = () =>
      rows(
        "select indisvalid from pg_index where indexrelid = to_regclass('large.jobs_by_other_subjects')",
      );
    const [reader, snapshot] = await Promise.all([0, 1].map(() => server.pool().connect()));
    await reader.query('begin; select from large.jobs limit 1');
    await snapshot.query('begin isolation level repeatable read; select');

    const store = postgresStore(client, { schema: 'large' });
    const migrating = store.migrate();
    await until(async () => (await rows('select from pg_locks where not granted')).length > 0);
    await insert(-1, -1);
    await reader.query('commit');
    // A concurrent build waits for the older snapshot, and so can be interrupted here.
    await until(async () => (await indexes()).length > 0);
    await insert(-2, -2);
    assert.deepEqual(await store.migrate(), []);
    const interrupted = assert.rejects(migrating, StoreError);
    await rows('select pg_cancel_backend(pid) from pg_stat_progress_create_index');
    await interrupted;
    await snapshot.query('commit');
    for (const connection of [reader, snapshot]) connection.release();
    assert.deepEqual(await indexes(), [{ indisvalid: false }]);
    await until(async () => (await store.migrate()) && (await indexes())[0].indisvalid);
  });
});
