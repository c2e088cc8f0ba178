import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { weeklyDigest } from 'queue-contract';
import { postgresStore, StoreError } from 'queue-contract/postgres';
import { createProducer } from 'queue-contract/producer';
import { Database, MIGRATIONS, migrate, poolDriver } from '../../pkg/esm/internals.js';
import { project } from '../support/command-line.mjs';
import { until } from '../support/until.mjs';
import { assertHas, digest, hearWarnings, onEachDatabase, onServer } from './setup.mjs';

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
  return migrate(
    new Database(pool, poolDriver(pool, timeouts), schema, timeouts),
    () => {},
    migrations,
  );
}

onEachDatabase((open) => {
  // Users' rows are in these tables, so schema.txt changes only by a new migration.
  test('the migrated tables are those on record', async () => {
    const { sql, schema } = await open();
    const rows = (await shapeOf(sql, schema)).flat();
    const recorded = readFileSync(new URL('./schema.txt', import.meta.url), 'utf8');
    assert.deepEqual(
      rows.map(({ line }) => line),
      recorded.trimEnd().split(/\r?\n/),
    );
  });

  test('migrating again does nothing, and a database of a later release takes no job', async (t) => {
    const warnings = hearWarnings(t);
    const { store, sql, consumer } = await open();
    await consumer().process(digest());
    assert.deepEqual(await store.migrate(), []);
    await sql('insert into @migrations (number) values (99)');
    await assert.rejects(store.migrate(), { code: 'STORE_TOO_NEW' });
    const worker = consumer(assert.fail);
    assertHas(await worker.process(digest('new')), { reason: 'STORE_UNAVAILABLE' });
    assert.deepEqual([worker.isReady, (await sql('select from @jobs')).length], [false, 1]);
    assert.match(warnings()[0].text, /at migration 99.*Upgrade the package/);
    await sql('delete from @migrations where number = 99');
    await worker.ready();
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

  test("another tool's table of migrations is named as the obstacle", async () => {
    const { client, sql } = await open();
    await sql('create schema shared');
    await sql('create table shared.migrations (id serial, name text)');
    const store = postgresStore(client, { schema: 'shared' });
    await assert.rejects(store.migrate(), /"migrations" already exists/);
  });
});

onServer((open) => {
  test('of eight workers that start at once, one migrates', async () => {
    const { server } = await open();
    const options = '-c default_transaction_isolation=serializable';
    const pools = Array.from({ length: 8 }, () => server.pool({ options }));
    await Promise.all(pools.map((pool) => pool.query('select')));
    const applied = await Promise.all(pools.map((pool) => postgresStore(pool).migrate()));
    assert.deepEqual(applied.flat(), [1, 2, 3, 4, 5, 6]);
  });

  test('a worker needs no right to create anything', async () => {
    const { server, schema, sql, consumer } = await open();
    const guide = readFileSync(new URL('../../docs/guides/postgres.md', import.meta.url), 'utf8');
    const grants = guide
      .match(/^grant .*$/gm)
      .join('')
      .replaceAll('queue_contract', schema);
    // A dump with --no-acl loses the grants that a migration makes.
    await sql(
      `revoke all on all sequences in schema ${schema} from public; create role worker; ${grants}`,
    );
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

  test('an upgraded database has the schema of a new one, from any migration', async () => {
    const { client, schema, sql } = await open();
    const routines = `select tgname from pg_trigger join pg_class on pg_class.oid = tgrelid
      where relnamespace = $1::regnamespace union select proname from pg_proc where pronamespace = $1::regnamespace order by 1`;
    for (let applied = 1; applied < MIGRATIONS.length; applied++) {
      const older = `older_${applied}`;
      await migrateTo(client, older, MIGRATIONS.slice(0, applied));
      // As an interrupted concurrent build leaves it.
      await sql(
        `update pg_index set indisvalid = false where indexrelid = to_regclass('${older}.audit_by_outcome')`,
      );
      await migrateTo(client, older, MIGRATIONS);
      assert.deepEqual(await shapeOf(sql, older), await shapeOf(sql, schema));
      assert.deepEqual(await sql(routines, [older]), [
        { tgname: 'outbox_take_position' },
        { tgname: 'take_position' },
      ]);
    }
    assert.deepEqual(await sql('select from pg_index where not indisvalid'), []);
  });

  test('erasure and pruning work while every table is published', async () => {
    const { consumer, store, sql } = await open();
    await sql("set client_min_messages = 'error'; create publication everything for all tables");
    await consumer().process(digest(), { messageId: 'm1' });
    assertHas(await store.erase('c1'), { jobs: 1 });
    assertHas(await store.prune({ jobsMs: 0 }), { jobs: 1 });
    await sql('drop publication everything');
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

  test('a server that is too old for the statements is refused', async () => {
    const { server, sql } = await open();
    await sql(`create schema aged; create function aged.current_setting(name text) returns text language sql
      return case name when 'server_version_num' then '110022' else pg_catalog.current_setting(name) end`);
    const pool = server.pool({ options: '-c search_path=aged,pg_catalog' });
    await assert.rejects(
      postgresStore(pool, { schema: 'old' }).migrate(),
      /PostgreSQL 12 or later/,
    );
  });

  test("a new table gets the old ones' grants, and the application's own tables none", async () => {
    const { client, schema, sql } = await open();
    await sql(
      `create role reader; grant select, delete on @jobs to reader; create table @theirs ()`,
    );
    const statements = ['create table queue_contract.later ()'];
    assert.deepEqual(await migrateTo(client, schema, [...MIGRATIONS, { statements }]), [7]);
    const grants = await sql(
      `select table_name || ' ' || privilege_type as line from information_schema.table_privileges
      where grantee = 'reader' and table_name <> 'jobs' order by 1`,
    );
    assert.deepEqual(grants, [{ line: 'later DELETE' }, { line: 'later SELECT' }]);
  });

  test('a migration shows its progress, and one that is interrupted can be run again', async () => {
    const { client, sql } = await open();
    await migrateTo(client, 'large', MIGRATIONS.slice(0, 1));
    const before = await shapeOf(sql, 'large');
    const store = postgresStore(client, { schema: 'large' });
    const onProgress = ({ task }) => assert.doesNotMatch(task, /audit_by_cohort/);
    await assert.rejects(store.migrate({ onProgress }), /audit_by_cohort/);
    assert.deepEqual(await shapeOf(sql, 'large'), before);
    const steps = [];
    assert.deepEqual(
      await store.migrate({ onProgress: (step) => steps.push(step) }),
      [2, 3, 4, 5, 6],
    );
    assert.deepEqual(
      steps.map(({ done, total }) => [done, total]),
      steps.map((_, at) => [at, steps.length]),
    );
  });

  test('writes go on while a migration waits for its lock', async () => {
    const { client, server, sql } = await open();
    await migrateTo(client, 'busy', MIGRATIONS.slice(0, 1));
    const reader = await server.pool().connect();
    await reader.query('begin; select from busy.jobs');
    const migrating = postgresStore(client, { schema: 'busy' }).migrate();
    await until(async () => (await sql('select from pg_locks where not granted')).length > 0);
    await sql("set local lock_timeout = '20s'; delete from busy.jobs");
    await reader.query('commit');
    reader.release();
    assert.deepEqual(await migrating, [2, 3, 4, 5, 6]);
  });
});
