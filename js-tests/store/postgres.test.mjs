// What is particular to PostgreSQL: its settings, its poolers, and writes that race.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { weeklyDigest } from 'queue-contract';
import { TerminalError } from 'queue-contract/consumer';
import { postgresStore } from 'queue-contract/postgres';
import { memoryTransport } from 'queue-contract/testing';
import { skipWithoutPgBouncer, startPgBouncer } from '../support/pgbouncer.mjs';
import { stalledFor } from '../support/stall.mjs';
import { until } from '../support/until.mjs';
import { assertHas, DAY_MS, digest, hearWarnings, onServer, REVIEW, throwing } from './setup.mjs';

/** A call that finds a record locked tries again by itself, so the server shows no waiter. */
const WHILE_IT_TRIES_MS = 200;

const sending = (_, ctx) => ctx.once('send', () => 'm1', REVIEW);

onServer((open) => {
  test('a job costs two statements, and each step two more', async (t) => {
    const { consumer, client } = await open({ max: 1 });
    const connection = await client.connect();
    const { mock } = t.mock.method(connection, 'query');
    connection.release();
    for (const steps of [0, 1, 3]) {
      mock.resetCalls();
      const handler = async (_, ctx) => {
        for (let i = 0; i < steps; i++) await ctx.once(`step ${i}`, () => i, REVIEW);
      };
      await consumer(handler, { leaseMs: 1e6 }).process(digest(`j${steps}`));
      assert.equal(mock.callCount(), 2 + 2 * steps);
    }
  });

  test('a stall of this process is no outage, with a connection at hand or without', async () => {
    const { consumer, client } = await open({ max: 1 }, { timeoutMs: 1000 });
    for (const job of ['connected', 'connecting']) {
      if (job === 'connecting') (await client.connect()).release(true);
      const outcome = await stalledFor(5500, () => consumer(sending).process(digest(job)));
      assertHas(outcome, { status: 'completed' });
    }
  });

  test('a store without its tables says what to do, and then recovers', async (t) => {
    const warnings = hearWarnings(t);
    const { client, consumer } = await open();
    const store = postgresStore(client, { schema: 'not_yet' });
    const worker = consumer(undefined, { store });
    assertHas(await worker.process(digest()), { reason: 'STORE_UNAVAILABLE' });
    assert.match(warnings()[0].text, /store\.migrate\(\)/);
    await store.migrate();
    assertHas(await worker.process(digest()), { status: 'completed' });
  });

  test('a payload that has changed in the table is PAYLOAD_CORRUPT', async () => {
    const { store, sql } = await open();
    const { ref } = await store.payloads.put({ key: 'k', subject: 'c1', data: 7, ttlMs: DAY_MS });
    await sql("update @payloads set data = '8'");
    await assert.rejects(store.payloads.get(ref, { subject: 'c1' }), { reason: 'PAYLOAD_CORRUPT' });
  });

  test('health may look at the newest jobs alone, and then says so', async () => {
    const { consumer, store, age } = await open();
    for (const job of ['j1', 'j2', 'j3']) {
      await consumer(throwing(new Error())).process(digest(job));
      await age(DAY_MS);
    }
    const [partial] = await store.health({ newestJobs: 2 });
    assert.deepEqual([partial.waiting, partial.isPartial], [2, true]);
    assert.deepEqual(
      partial.oldestOverdue.map((job) => job.identifiers.job_id),
      ['j2', 'j3'],
    );
    assert.deepEqual(await store.health({ newestJobs: 3 }), await store.health());
  });

  test('an erasure that meets a correction naming its subject removes that too', async () => {
    const { consumer, store, client, schema, tablesHolding } = await open();
    await consumer().process(digest('j1', { customer_id: undefined }));
    const holder = await client.connect();
    await holder.query(`begin; select from ${schema}.dead_letters for update`);
    const body = digest('j1', { digest_ref: 'private' });
    const correcting = store.deadLetters.correct('1', {
      body,
      contract: weeklyDigest,
      to: memoryTransport(),
    });
    // It may be refused at any moment from here on.
    const corrected = correcting.catch(() => {});
    await sleep(WHILE_IT_TRIES_MS);
    const erasing = store.erase('c1');
    await Promise.race([erasing, sleep(WHILE_IT_TRIES_MS)]);
    await holder.query('rollback').finally(() => holder.release());
    await Promise.all([corrected, erasing]);
    assert.deepEqual(await tablesHolding('private'), []);
  });

  test("the session's formats and the application's type parsers change nothing", async () => {
    const usual = await open();
    const { consumer, age, store, schema, server } = usual;
    const { ref } = await store.payloads.put({
      key: 'k',
      subject: 'c1',
      data: 'é\\',
      ttlMs: 9 * DAY_MS,
    });
    await consumer(sending).process(digest('done'));
    await consumer(throwing(new Error())).process(digest('overdue'));
    await consumer((_, ctx) => ctx.once('send', assert.fail, REVIEW)).process(digest('unsure'));
    await consumer().process(Buffer.from([0xff, 0x5c, 0]));
    await age(DAY_MS);
    const settings = [
      'datestyle=SQL,DMY',
      'timezone=Asia/Kathmandu',
      'bytea_output=escape',
      'intervalstyle=sql_standard',
    ];
    const pool = server.pool({
      options: settings.map((setting) => `-c ${setting}`).join(' '),
      types: { getTypeParser: () => () => 'parsed by the application' },
    });
    const unusual = postgresStore(pool, { schema });
    const now = new Date();
    const readAll = async (from) => [
      await from.migrate(),
      await from.payloads.put({ key: 'k', subject: 'c1', data: 0, ttlMs: 1 }),
      await from.payloads.get(ref, { subject: 'c1' }),
      await from.status(),
      await from.health({ newestJobs: 2 }),
      await from.deadLetters.summary({ until: now }),
      await from.outcomes({ since: new Date(now - 2 * DAY_MS), until: now }),
      await from.deadLetters.history('2'),
      await from.deadLetters.list({ since: new Date(0) }),
      await from.deadLetters.show('2', { body: true }),
      await from.deadLetters.redrive({}, { dryRun: true }),
      await from.subjectHistory('c1'),
    ];
    assert.deepEqual(await readAll(unusual), await readAll(store));
    const worker = consumer(sending, { store: unusual });
    assert.deepEqual(await worker.process(digest('done')), { status: 'duplicate', result: 'm1' });
    assert.deepEqual(await worker.process(digest('overdue')), {
      status: 'completed',
      result: 'm1',
    });
    const own = consumer((_, ctx) => ctx.transaction((tx) => tx.query('select 1 as n')), {
      store: unusual,
    });
    assert.deepEqual((await own.process(digest())).result.rows, [
      { n: 'parsed by the application' },
    ]);
    assert.deepEqual(await unusual.erase('c1'), {
      jobs: 4,
      deadLetters: 1,
      payloads: 1,
      notSearched: 1,
    });
    const pruned = await unusual.prune({
      jobsMs: 0,
      deadLettersMs: 0,
      openDeadLettersMs: 0,
      batchSize: 1,
    });
    assert.deepEqual(pruned, { jobs: 4, deadLetters: 2, payloads: 0 });
  });

  test('statements are prepared, unless preparedStatements is false', async () => {
    const { client, schema, consumer, sql } = await open({ max: 1 });
    const store = postgresStore(client, { schema, preparedStatements: false });
    assertHas(await consumer(sending, { store }).process(digest()), { result: 'm1' });
    assert.equal((await sql('select from pg_prepared_statements')).length, 0);
    await consumer(sending).process(digest('j2'));
    assert.equal((await sql('select from pg_prepared_statements')).length, 3);
  });

  test('a transaction that the server ends for idling says so', async (t) => {
    const warnings = hearWarnings(t);
    const { server, schema, consumer, sql } = await open();
    const options = '-c idle_in_transaction_session_timeout=100';
    const store = postgresStore(server.pool({ options }), { schema });
    const hasEnded = async () =>
      (await sql("select from pg_stat_activity where state = 'idle in transaction'")).length === 0;
    const idling = (_, ctx) => ctx.transaction(() => until(hasEnded).then(() => sleep(100)));
    assertHas(await consumer(idling, { store }).process(digest()), { reason: 'STORE_UNAVAILABLE' });
    assert.match(warnings()[0].text, /idle-in-transaction timeout/);
  });

  test('behind PgBouncer in transaction mode, the defaults work', {
    skip: skipWithoutPgBouncer,
  }, async (t) => {
    const warnings = hearWarnings(t);
    const { server, consumer, sql } = await open();
    const pooler = await startPgBouncer(server.port);
    t.after(pooler.stop);
    const pool = server.pool({ connectionString: pooler.url });
    const store = postgresStore(pool, { schema: 'pooled' });
    assert.deepEqual(await store.migrate(), [1, 2, 3, 4, 5, 6]);
    const handler = (job, ctx) =>
      sending(job, ctx).then(() => ctx.transaction((tx) => tx.query('select')));
    const deliverAll = (worker, prefix) =>
      Promise.all(Array.from({ length: 40 }, (_, i) => worker.process(digest(prefix + i))));
    const outcomes = await deliverAll(consumer(handler, { store }), 'j');
    assert.deepEqual(
      [outcomes.filter(({ status }) => status !== 'completed'), warnings()],
      [[], []],
    );
    // Here nothing but a cancel request reaches the server's work.
    const slow = (_, ctx) => ctx.transaction((tx) => tx.query('select pg_sleep(600)'));
    await consumer(slow, { store, timeoutMs: 1_000 }).process(digest('slow'));
    const asleep = () => sql("select from pg_stat_activity where wait_event = 'PgSleep'");
    await until(async () => (await asleep()).length === 0, 30_000);
    const insisting = postgresStore(pool, { schema: 'pooled', preparedStatements: true });
    const unlucky = consumer(undefined, { store: insisting, leaseMs: 1_000 });
    // Batches use few connections, so it may take a while until two meet at one backend.
    for (let round = 0; round < 50 && warnings().length === 0; round++) {
      await Promise.all(
        ['k', 'l', 'm', 'n'].map((each) => deliverAll(unlucky, `${each}${round} `)),
      );
    }
    assert.match(warnings()[0].text, /preparedStatements: false/);
  });

  /**
   * Holds each audit record back before its insert, until `act` has ended or is held up: so
   * `act` starts while `write` has read its job, and has not yet committed.
   */
  async function race({ sql, server }, write, act) {
    await sql(`create function @hold() returns trigger language plpgsql as $$ begin
        if new.event <> 'erased' then perform pg_advisory_xact_lock_shared(7); end if; return new; end $$;
      create trigger hold before insert on @audit for each row execute function @hold()`);
    const holder = await server.pool().connect();
    await holder.query('select pg_advisory_lock(7)');
    const waiting = async () => (await sql('select from pg_locks where not granted')).length;
    const writing = write();
    await until(async () => (await waiting()) === 1);
    const acting = act();
    await Promise.race([acting, sleep(WHILE_IT_TRIES_MS)]);
    holder.release(true);
    await Promise.all([writing, acting]);
  }

  const ada = (fields) => digest('j1', { customer_id: 'cus_ada', ...fields });
  const writes = {
    'a duplicate': ({ consumer }) => consumer().process(ada(), { messageId: 'cus_ada' }),
    'an invalid copy': ({ consumer }) =>
      consumer().process(ada({ digest_ref: 7 }), { messageId: 'cus_ada' }),
    'a resolution': ({ store }) => store.deadLetters.resolve('1', { as: 'sent' }),
  };
  for (const [name, write] of Object.entries(writes)) {
    test(`erasure that races ${name} misses nothing`, async () => {
      const setup = await open();
      await setup.consumer((_, ctx) => ctx.once('cus_ada', assert.fail, REVIEW)).process(ada());
      await race(
        setup,
        () => write(setup),
        () => setup.store.erase('cus_ada'),
      );
      assert.deepEqual(await setup.tablesHolding('cus_ada'), []);
    });
  }

  test('pruning that races a write leaves nothing that erasure would miss', async () => {
    const setup = await open();
    await setup.consumer().process(ada());
    await race(
      setup,
      () => writes['a duplicate'](setup),
      () => setup.store.prune({ jobsMs: 0 }),
    );
    await setup.store.erase('cus_ada');
    assert.deepEqual(await setup.tablesHolding('cus_ada'), []);
  });

  test('a write that waits for an erasure sees it', async () => {
    const { consumer, store, server, schema, tablesHolding } = await open();
    await consumer(throwing(new TerminalError('GONE'))).process(ada());
    const holder = await server.pool().connect();
    await holder.query(`begin; select from ${schema}.dead_letters for update`);
    const erasing = store.erase('cus_ada');
    await sleep(WHILE_IT_TRIES_MS);
    const copies = [ada(), ada({ digest_ref: 7 })].map((body) =>
      consumer().process(body, { messageId: 'cus_ada' }),
    );
    await Promise.race([Promise.all(copies), sleep(WHILE_IT_TRIES_MS)]);
    holder.release(true);
    await Promise.all([erasing, ...copies]);
    assert.deepEqual(await tablesHolding('cus_ada'), []);
  });
});
