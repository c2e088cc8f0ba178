// The store under what a database's administrators set, restore and move.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { TerminalError } from 'queue-contract/consumer';
import { postgresStore } from 'queue-contract/postgres';
import { storeOffload } from 'queue-contract/store';
import { subjectHash, systemClock, withConsumers } from '../../pkg/esm/internals.js';
import { skipWithoutPostgres, startPostgres } from '../support/postgres.mjs';
import { until } from '../support/until.mjs';
import { withOutbox } from './outbox-setup.mjs';
import { assertHas, digest, hearWarnings, throwing } from './setup.mjs';

async function open(t, settings, poolOptions) {
  const server = await startPostgres(settings);
  const pool = server.pool(poolOptions);
  const setup = withConsumers(postgresStore(pool), systemClock);
  await setup.store.migrate();
  const outbox = withOutbox(t, setup);
  t.after(server.stop);
  return { ...setup, ...outbox, server, pool };
}

const restart = (name) => `select setval('queue_contract.${name}_seq', 1, false)`;

describe('on PostgreSQL', { skip: skipWithoutPostgres }, () => {
  const WRITES = {
    jobs: ({ consumer }) => consumer().process(digest()),
    dead_letters: ({ consumer }) => consumer().process('no job'),
    outbox: ({ publish }) => publish('j1'),
    payloads: ({ store }) => store.payloads.put({ key: 'k', subject: 'c', data: 1, ttlMs: 1e6 }),
    offloads: ({ store }) =>
      storeOffload(store)['~offload'].put(Buffer.from('{}'), [subjectHash('c')], 0),
  };

  test('what the store has confirmed outlasts a crash, even with synchronous_commit off', async (t) => {
    const setup = await open(t, { synchronous_commit: 'off', wal_writer_delay: '10s' });
    const { server, pool } = setup;
    await pool.query('checkpoint');
    for (const [table, write] of Object.entries(WRITES)) {
      await write(setup);
      await server.restart();
      const count = `select from queue_contract.${table}`;
      assert.equal((await until(() => pool.query(count).catch(() => false))).rowCount, 1, table);
    }
    assert.deepEqual((await pool.query('show synchronous_commit')).rows, [
      { synchronous_commit: 'off' },
    ]);
  });

  const ERASED = {
    payloads: [WRITES.payloads, 'data is null', 1],
    outbox: [({ publish }) => publish('j1', {}, { customer_id: 'c' }), 'true', 0],
    offloads: [WRITES.offloads, 'data is not null', 0],
    tombstones: [({ pool }) => pool.query('truncate queue_contract.tombstones'), 'true', 1],
  };

  test('so does an erasure', async (t) => {
    const setup = await open(t, { synchronous_commit: 'off', wal_writer_delay: '10s' });
    const { server, pool, store } = setup;
    await pool.query('checkpoint');
    for (const [table, [write, condition, expected]] of Object.entries(ERASED)) {
      await write(setup);
      await store.erase('c');
      await server.restart();
      const rows = `select from queue_contract.${table} where ${condition}`;
      assert.equal(
        (await until(() => pool.query(rows).catch(() => false))).rowCount,
        expected,
        table,
      );
    }
  });

  test('prune finds every job, however few digits the server gives a float', async (t) => {
    const { consumer, store, pool } = await open(t, { extra_float_digits: 0 });
    await Promise.all(Array.from({ length: 12 }, (_, id) => consumer().process(digest(`${id}`))));
    await pool.query("update queue_contract.jobs set created_at = '2025-01-01 00:00:00.000007Z'");
    await sleep(5);
    assertHas(await store.prune({ jobsMs: 0, batchSize: 5 }), { jobs: 12 });
  });

  test('the outbox takes a message without a subject where arrays have no nulls', async (t) => {
    const { publish, store } = await open(t, { array_nulls: 'off' });
    await publish('j1');
    assert.equal((await store.erase('c1')).outbox, 1);
  });

  test("a pool is not taken for a transaction, whatever the application's parsers", async (t) => {
    hearWarnings(t);
    const getTypeParser = (type) => (type === 16 ? String : pg.types.getTypeParser(type));
    const { publish, consumer, pool } = await open(t, {}, { types: { getTypeParser } });
    await assert.rejects(publish('j1', { transaction: pool }), /in no transaction/);
    const outcome = await consumer((_, ctx) => ctx.completeIn(pool)).process(digest());
    assertHas(outcome, { reason: 'UNRECORDED_EFFECT' });
  });

  test("pg's binary mode is refused by name", async (t) => {
    const { server } = await open(t);
    await assert.rejects(postgresStore(server.pool({ binary: true })).migrate(), /`binary`/);
  });

  test('a running relay skips nothing after a restore has set the positions back', async (t) => {
    const { publish, relay, drained, ids, pool } = await open(t);
    const running = await relay();
    for (const id of ['a', 'b', 'c']) await publish(id);
    await drained();
    // The relay has now learned that nothing can come before the fourth position.
    await sleep(600);
    const restoring = await pool.connect();
    await restoring.query('begin; truncate queue_contract.outbox restart identity');
    for (const id of ['d', 'e', 'f', 'g']) await publish(id, { transaction: restoring });
    await restoring.query('commit').finally(() => restoring.release());
    await until(() => ids().length === 7, 5_000).finally(running.stop);
    assert.deepEqual(ids(), [...'abcdefg']);
  });

  test('migrate brings forward a sequence that is a little behind, if its role may', async (t) => {
    const { store, publish, pool, server } = await open(t);
    await pool.query(`
      insert into queue_contract.outbox (name, delay_ms, envelope, body)
      select 'other', 0, '', '' from generate_series(1, 1500);
      select setval('queue_contract.outbox_id_seq', 1200);
      create role reader login;
      grant usage on schema queue_contract to reader;
      grant update on queue_contract.outbox_id_seq to reader;
      grant all on queue_contract.audit_position_seq to reader;
      grant select on queue_contract.migrations, queue_contract.outbox to reader`);
    const connectionString = server.url.replace('postgres@', 'reader@');
    assert.deepEqual(await postgresStore(server.pool({ connectionString })).migrate(), []);
    await store.migrate();
    await publish('j1');
    assert.equal((await pool.query('select from queue_contract.outbox')).rowCount, 1501);
  });

  test('migrate brings forward the sequences that logical replication has left behind', async (t) => {
    const { consumer, store, history, publish, relay, drained, ids, pool } = await open(t);
    const failing = consumer(throwing(new TerminalError('GONE')));
    for (const id of ['j1', 'j2']) await Promise.all([failing.process(digest(id)), publish(id)]);
    for (const name of ['dead_letters_id', 'audit_position', 'outbox_id', 'outbox_position']) {
      await pool.query(restart(name));
    }
    assert.deepEqual(await store.migrate(), []);
    await publish('j3');
    const running = await relay();
    await drained().finally(running.stop);
    assert.deepEqual(ids(), ['j1', 'j2', 'j3']);
    await store.deadLetters.discard({ ids: ['2'] });
    assert.equal((await history('j2')).events.at(-1).event, 'discarded');
    const { rows } = await pool.query("select nextval('queue_contract.dead_letters_id_seq')");
    assert.ok(Number(rows[0].nextval) > 2);
  });
});
