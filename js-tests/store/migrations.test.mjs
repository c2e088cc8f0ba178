import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import pg from 'pg';
import { postgresStore, StoreError } from 'queue-contract/postgres';
import { assertHas, digest, onEachDatabase, onServer, REVIEW } from './setup.mjs';

const COLUMNS = `
  select concat_ws(' ', table_name || '.' || column_name, udt_name,
    case when is_nullable = 'NO' then 'not null' end, 'default ' || column_default,
    case when is_identity = 'YES' then 'identity' end) as line
  from information_schema.columns where table_schema = $1 order by table_name, ordinal_position`;
const INDEXES = `
  select replace(indexdef, schemaname || '.', '') as line
  from pg_indexes where schemaname = $1 order by tablename, indexname`;

onEachDatabase((open) => {
  // Users' rows are in these tables. A line of schema.txt may be added, by a new migration, but
  // changing or removing one breaks the workers of the release before.
  test('the migrated tables are those on record', async () => {
    const { sql, schema } = await open();
    const rows = [...(await sql(COLUMNS, [schema])), ...(await sql(INDEXES, [schema]))];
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
    assert.deepEqual(applied.flat(), [1]);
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

  test('a database that cannot hold every character is refused', async () => {
    const { server, sql } = await open();
    await sql("create database latin encoding 'LATIN1' template template0");
    const pool = server.pool({ connectionString: server.url.replace(/postgres$/, 'latin') });
    await assert.rejects(postgresStore(pool).migrate(), /needs a database in UTF8.*LATIN1/);
  });

  test("the application's type parsers and time zone change nothing", async () => {
    const { INT8, TIMESTAMPTZ } = pg.types.builtins;
    const parsers = { [INT8]: BigInt, [TIMESTAMPTZ]: String };
    const { consumer, store } = await open({
      options: '-c timezone=Asia/Kathmandu',
      types: { getTypeParser: (oid) => parsers[oid] ?? pg.types.getTypeParser(oid) },
    });
    assertHas(await consumer().process('{'), { deadLetterId: '1' });
    const { createdAt, bytes } = await store.deadLetters.show('1');
    assert.deepEqual([Math.abs(createdAt - Date.now()) < 600_000, bytes], [true, 1]);
  });

  test('preparedStatements: false leaves none on the connection, for a pooler', async () => {
    const { client, schema, consumer, sql } = await open({ max: 1 });
    const store = postgresStore(client, { schema, preparedStatements: false });
    const handler = (_, ctx) => ctx.once('send', () => 1, REVIEW);
    assertHas(await consumer(handler, { store }).process(digest()), { result: 1 });
    assert.equal((await sql('select from pg_prepared_statements')).length, 0);
    await consumer(handler).process(digest('j2'));
    assert.equal((await sql('select from pg_prepared_statements')).length, 4);
  });
});
