// `ctx.completeIn` and the outbox, in each library's real transactions.
import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { before, describe, test } from 'node:test';
import { weeklyDigest } from 'queue-contract';
import { fromKnex, postgresStore } from 'queue-contract/postgres';
import { createProducer } from 'queue-contract/producer';
import { assertHas, digest, gate, inMemory, onServer, REVIEW } from '../store/setup.mjs';
import { until } from '../support/until.mjs';
import { generatePrismaClient, LIBRARIES } from './libraries.mjs';

const RESULT = { note: 'it\'s "$1" ? \\ \0 é', at: new Date(0) };

onServer((open) => {
  /** The store shares the library's pool, where the library has one that it takes. */
  async function setup(t, library, max = 3) {
    const base = await open();
    const { server, schema, sql } = base;
    await sql('drop table if exists invoices; create table invoices (id text primary key)');
    const orm = await LIBRARIES[library](server.url, max);
    t.after(orm.close);
    const store = postgresStore(orm.pool ?? server.pool({ max }), { schema });
    const bill = (then) => (job, ctx) =>
      orm.transaction(async (handle, insert) => {
        await insert(job.job_id);
        await ctx.completeIn(handle, RESULT);
        await then?.(handle, ctx);
      });
    return {
      ...base,
      orm,
      store,
      bill,
      run: (handler, body = digest(), options = {}) =>
        base.consumer(handler, { store, ...options }).process(body),
      invoices: async () => (await sql('select id from invoices order by 1')).map(({ id }) => id),
    };
  }

  const fail = () => Promise.reject(new Error('no'));

  for (const library of Object.keys(LIBRARIES)) {
    describe(library, () => {
      if (library === 'Prisma') before(generatePrismaClient);

      for (const max of [3, 1]) {
        test(`a commit completes the job, on a pool of ${max}`, async (t) => {
          const { run, bill, invoices, history } = await setup(t, library, max);
          assert.deepEqual(await run(bill()), { status: 'completed', result: RESULT });
          assert.deepEqual(await run(bill()), { status: 'duplicate', result: RESULT });
          assert.deepEqual(await invoices(), ['j1']);
          const events = (await history()).events.map(({ event }) => event);
          assert.deepEqual(events, ['claimed', 'completed', 'duplicate']);
        });
      }

      test('a rollback does not complete it, even if the handler hides that', async (t) => {
        const { run, bill, invoices, makeDue } = await setup(t, library);
        assertHas(await run(bill(fail)), { status: 'retry' });
        await makeDue();
        assertHas(await run((job, ctx) => bill(fail)(job, ctx).catch(() => 'fine')), {
          status: 'retry',
        });
        assert.deepEqual(await invoices(), []);
        await makeDue();
        assertHas(await run(bill()), { status: 'completed' });
      });

      test('a kill before the commit undoes the work, and one after it repeats nothing', async (t) => {
        const { run, bill, invoices, makeDue, server, schema } = await setup(t, library);
        const [committed, uncommitted] = [digest('committed'), digest('uncommitted')];
        const settings = JSON.stringify({
          library,
          url: server.url,
          schema,
          committed,
          uncommitted,
        });
        const child = fork(new URL('./dying-worker.mjs', import.meta.url), [settings]);
        assert.deepEqual(await once(child, 'exit'), [null, 'SIGKILL']);
        await makeDue();
        assert.deepEqual(await invoices(), ['committed']);
        assert.deepEqual(await run(bill(), committed), { status: 'duplicate', result: 'first' });
        assertHas(await run(bill(), uncommitted), { status: 'completed' });
        assert.deepEqual(await invoices(), ['committed', 'uncommitted']);
      });

      test('a lost lease rolls the work back', async (t) => {
        const { run, orm, bill, invoices, makeDue } = await setup(t, library);
        const stalled = gate();
        const first = run((_, ctx) =>
          orm.transaction(async (handle, insert) => {
            await insert('stale');
            await stalled.pass();
            await ctx.completeIn(handle);
          }),
        );
        await stalled.reached;
        await makeDue();
        assertHas(await run(bill()), { status: 'completed' });
        stalled.open();
        assertHas(await first, { status: 'deferred', reason: 'LEASE_LOST' });
        assert.deepEqual(await invoices(), ['j1']);
      });

      test("a conflict with the worker's own renewal uses up no attempt", async (t) => {
        const { run, orm, sql, schema } = await setup(t, library);
        const outcome = await run((job, ctx) =>
          orm.transaction(async (handle, insert) => {
            await handle.query('set transaction isolation level repeatable read');
            await insert(job.job_id);
            await sql(`update ${schema}.jobs set attempts = attempts`);
            await ctx.completeIn(handle);
          }),
        );
        assertHas(outcome, { status: 'deferred', reason: 'SERIALIZATION_FAILURE' });
      });

      test('a handle that is in no transaction is refused', async (t) => {
        const { run, orm, history } = await setup(t, library, 1);
        let refusal;
        const outcome = await run((_, ctx) =>
          ctx.completeIn(orm.outside).catch((error) => {
            refusal = error;
          }),
        );
        assert.match(refusal.message, /in no transaction/);
        assert.deepEqual(
          [outcome.reason, (await history()).state],
          ['UNRECORDED_EFFECT', 'dead-lettered'],
        );
      });

      test('a completion that is not awaited does not repeat the work', async (t) => {
        const { run, orm, invoices } = await setup(t, library);
        const outcome = await run((job, ctx) =>
          orm.transaction(async (handle, insert) => {
            await insert(job.job_id);
            ctx.completeIn(handle);
          }),
        );
        assert.deepEqual(await invoices(), ['j1']);
        assert.match(outcome.reason ?? outcome.status, /^(UNRECORDED_EFFECT|completed)$/);
      });

      test('the outbox sends what was committed and nothing else, on a pool of one', async (t) => {
        const { orm, store } = await setup(t, library, 1);
        const sent = [];
        const transport = { send: async ({ body }) => void sent.push(JSON.parse(body).job_id) };
        const outbox = store.outbox({ name: 'digests', transport });
        const producer = createProducer({ contract: weeklyDigest, transport: outbox });
        const publish = (id, transaction) =>
          producer.publish(JSON.parse(digest(id)), { transaction });
        await assert.rejects(
          orm.transaction((handle) => publish('undone', handle).then(fail)),
          /no$/,
        );
        await assert.rejects(publish('outside', orm.outside), /in no transaction/);
        await orm.transaction((handle) => publish('committed', handle));
        const relay = await outbox.relay();
        await until(() => sent.length > 0).finally(relay.stop);
        assert.deepEqual([sent, await store.status()], [['committed'], []]);
      });
    });
  }

  test('a throw after the commit does not undo the completion', async (t) => {
    const { run, bill } = await setup(t, 'pg');
    const outcome = await run((job, ctx) => bill()(job, ctx).then(fail));
    assert.deepEqual(outcome, { status: 'completed', result: RESULT });
  });

  test('a transaction may be run anew, and a second commit is refused', async (t) => {
    const { run, bill, invoices } = await setup(t, 'pg');
    const outcome = await run(async (job, ctx) => {
      await bill(fail)(job, ctx).catch(() => bill()(job, ctx));
      await bill()({ job_id: 'again' }, ctx);
    });
    assert.deepEqual([outcome.status, await invoices()], ['completed', ['j1']]);
  });

  test('a commit that the handler did not await is waited for', async (t) => {
    const { run, bill, consumer } = await setup(t, 'pg');
    const beforeCommit = gate();
    const outcome = run((job, ctx) => {
      bill(beforeCommit.pass)(job, ctx);
      return beforeCommit.reached;
    });
    await beforeCommit.reached;
    assertHas(await consumer().process(digest()), { status: 'deferred', reason: 'IN_PROGRESS' });
    beforeCommit.open();
    assertHas(await outcome, { status: 'completed' });
  });

  test('the server ends a transaction that idles after its completion, by the stricter limit', async (t) => {
    const { run, orm } = await setup(t, 'pg');
    const limits = [];
    for (const own of [0, '1h', '1min']) {
      const handler = (_, ctx) =>
        orm.transaction(async (client) => {
          await client.query(`set local idle_in_transaction_session_timeout = '${own}'`);
          await ctx.completeIn(client);
          const { rows } = await client.query('show idle_in_transaction_session_timeout');
          limits.push(...Object.values(rows[0]));
        });
      await run(handler, digest(`j${own}`), { leaseMs: 60_000 });
    }
    assert.deepEqual(limits, ['3min', '3min', '1min']);
  });

  test("ctx.transaction's argument serves as it is", async (t) => {
    const { run } = await setup(t, 'pg');
    const handler = (_, ctx) => ctx.transaction((tx) => ctx.completeIn(tx, 7));
    assert.deepEqual(await run(handler), { status: 'completed', result: 7 });
    assert.deepEqual(await run(handler), { status: 'duplicate', result: 7 });
  });

  test('mistakes are named', async (t) => {
    const { run, bill } = await setup(t, 'pg');
    assert.throws(() => fromKnex({}), /fromKnex takes that library's transaction/);
    const outcome = await run(
      bill(async (_, ctx) => {
        await assert.rejects(
          ctx.once('late', () => {}, REVIEW),
          /ctx.completeIn has been called/,
        );
        await assert.rejects(ctx.completeIn({ execute() {} }), /wrapped as in fromPrisma/);
      }),
    );
    assertHas(outcome, { status: 'completed' });
  });
});

inMemory((open) => {
  test('a store elsewhere says that it has neither', async () => {
    const { store, consumer } = await open();
    assert.throws(() => store.outbox({ name: 'a', transport: {} }), /a store in your database/);
    const handler = (_, ctx) => ctx.completeIn({ query() {} }).catch((error) => error.message);
    assert.match((await consumer(handler).process(digest())).result, /a store in your database/);
  });
});
