import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { TerminalError } from 'queue-contract/consumer';
import {
  assertHas,
  DAY_MS,
  digest,
  gate,
  hearWarnings,
  onEachDatabase,
  onServer,
  REVIEW,
} from '../store/setup.mjs';
import { until } from '../support/until.mjs';

/** Adds a table of the user's own to a setup. */
async function withLedger(opening) {
  const setup = await opening;
  await setup.sql('create table @ledger (job text unique deferrable initially deferred)');
  return {
    ...setup,
    book: (tx, job = 'j1') => tx.query(`insert into ${setup.schema}.ledger values ($1)`, [job]),
    booked: async () => (await setup.sql('select from @ledger')).length,
    transacting: (fn, options) =>
      setup.consumer((job, ctx) => ctx.transaction((tx) => fn(tx, job, ctx)), options),
  };
}

onEachDatabase((open) => {
  test("its SQL commits with the job, and its value is the job's result", async () => {
    const { consumer, book, booked } = await withLedger(open());
    const worker = consumer(async (_, ctx) => {
      await ctx.transaction(async (tx) => (await book(tx)).rowCount);
      throw new Error('too late to matter');
    });
    assert.deepEqual(await worker.process(digest()), { status: 'completed', result: 1 });
    assert.deepEqual(await worker.process(digest()), { status: 'duplicate', result: 1 });
    assert.equal(await booked(), 1);
  });

  test('a failure anywhere, the commit included, rolls both back and spends an attempt', async () => {
    const { transacting, book, booked, history } = await withLedger(open());
    const failures = {
      thrown: () => Promise.reject(new Error()),
      'bad SQL': (tx) => tx.query('select from nowhere'),
      'swallowed bad SQL': (tx) => tx.query('select 1 / 0').catch(() => {}),
      'at commit': (tx) => book(tx),
    };
    for (const [job, fail] of Object.entries(failures)) {
      const worker = transacting((tx) => book(tx).then(() => fail(tx)));
      assertHas(await worker.process(digest(job)), { status: 'retry' });
      assertHas(await history(job), { state: 'waiting', attempts: 1 });
    }
    const terminal = transacting((tx) =>
      book(tx).then(() => Promise.reject(new TerminalError('X'))),
    );
    assertHas(await terminal.process(digest()), { reason: 'X' });
    assert.equal(await booked(), 0);
  });

  test('one that fails without being awaited fails the attempt', async () => {
    const handler = (_, ctx) => void ctx.transaction((tx) => tx.query('select 1 / 0'));
    assertHas(await (await open()).consumer(handler).process(digest()), { status: 'retry' });
  });

  test('ctx calls inside or after it are refused, and so is its connection afterwards', async () => {
    const { consumer } = await open();
    const late = [];
    await consumer(async (_, ctx) => {
      const call = () => [ctx.once('send', assert.fail, REVIEW), ctx.transaction(assert.fail)];
      let connection;
      await ctx.transaction(async (tx) => {
        connection = tx;
        late.push(...(await Promise.allSettled(call())));
      });
      late.push(...(await Promise.allSettled([...call(), connection.query('select 1')])));
    }).process(digest());
    const messages = late.map(({ reason }) => /last act|has ended/.exec(reason.message)[0]);
    assert.deepEqual(messages, [...Array(4).fill('last act'), 'has ended']);
  });

  test('an error after it is reported, though the job stays complete', async (t) => {
    const [{ consumer }, warnings, errors] = [await open(), hearWarnings(t), []];
    async function handler(_, ctx) {
      await ctx.transaction(() => {});
      await ctx.once('send', assert.fail, REVIEW);
    }
    const onError = (error) => errors.push(error.message);
    assertHas(await consumer(handler, { onError }).process(digest()), { status: 'completed' });
    assert.match(errors.join(), /^ctx.once is refused: .* last act.$/);
    assertHas(warnings()[0], { code: 'ERROR_AFTER_COMMIT' });
  });

  test("a statement in the form of pg's objects is refused by name", async () => {
    const { transacting } = await withLedger(open());
    const query = (tx) => tx.query({ text: 'select 1' }).catch(({ message }) => message);
    assert.match((await transacting(query).process(digest())).result, /takes its SQL as a string/);
  });

  test('the store can be read from inside it', async () => {
    const { transacting, store } = await withLedger(open());
    const { ref } = await store.payloads.put({ key: 'k', subject: 'c1', data: 7, ttlMs: 1e6 });
    assertHas(
      await transacting(() => store.payloads.get(ref, { subject: 'c1' })).process(digest()),
      { result: 7 },
    );
  });

  test('it may choose its isolation level', async () => {
    const { transacting } = await withLedger(open());
    const worker = transacting((tx) => tx.query('set transaction isolation level serializable'));
    assertHas(await worker.process(digest()), { status: 'completed' });
  });

  test("a repository's own BEGIN and COMMIT are a savepoint, which commits with the job", async () => {
    const { transacting, book, booked, makeDue } = await withLedger(open());
    async function save(tx, job, end) {
      await tx.query('BEGIN');
      await book(tx, job);
      await tx.query(end);
    }
    const worker = transacting(async (tx, _, ctx) => {
      await save(tx, `kept ${ctx.attempt}`, '/* done /* ; */ */ Commit work; -- rollback');
      await save(tx, 'undone', 'ROLLBACK');
      await tx.query("select 'a; commit', e'\\'; end', $x$; rollback$x$ as \"; commit\"");
      await tx.query('savepoint mine').then(() => tx.query('rollback to savepoint mine'));
      if (ctx.attempt === 1) throw new RangeError();
    });
    assertHas(await worker.process(digest()), { status: 'retry' });
    assert.equal(await booked(), 0);
    await makeDue();
    assertHas(await worker.process(digest()), { status: 'completed' });
    assert.equal(await booked(), 1);
  });

  test('what cannot be nested is refused, and commits nothing', async () => {
    const { transacting, book, booked } = await withLedger(open());
    const statements = [
      'commit',
      'select 1; END',
      'begin; begin',
      'begin read only',
      "prepare transaction 'x'",
    ];
    const worker = transacting(async (tx) => {
      await book(tx);
      for (const text of statements) await assert.rejects(tx.query(text), /is refused inside/);
      throw new TerminalError('CHECKED');
    });
    assertHas(await worker.process(digest()), { reason: 'CHECKED' });
    assert.equal(await booked(), 0);
  });

  test('a statement that nobody awaits cannot come between the completion and the commit', async () => {
    const { transacting, book, booked, history } = await withLedger(open());
    const strays = { fails: ['select 1', 'select 1 / 0'], 'rolls back': ['begin', 'rollback'] };
    for (const [job, [first, second]] of Object.entries(strays)) {
      let late;
      const worker = transacting(async (tx) => {
        await book(tx, job);
        late = assert.rejects(
          tx.query(first).then(() => tx.query(second)),
          /has ended/,
        );
      });
      assertHas(await worker.process(digest(job)), { status: 'completed' });
      assertHas(await history(job), { state: 'completed' });
      await late;
    }
    assert.equal(await booked(), 2);
  });

  test('a ROLLBACK with no BEGIN to match undoes the whole attempt, and hides no error', async () => {
    const { transacting, book, booked } = await withLedger(open());
    const quietly = (tx, texts) =>
      texts.reduce(
        (last, text) => last.then(() => tx.query(text)).catch(() => {}),
        Promise.resolve(),
      );
    const cases = [
      [['rollback'], () => Promise.reject(new TerminalError('GONE')), 'dead-lettered'],
      [['rollback'], () => {}, 'retry'],
      [['select 1 / 0', 'begin', 'rollback'], () => {}, 'retry'],
    ];
    for (const [i, [texts, end, status]] of cases.entries()) {
      const worker = transacting(async (tx) => {
        await quietly(tx, ['begin', 'rollback']).then(() => book(tx));
        return quietly(tx, texts).then(end);
      });
      assertHas(await worker.process(digest(`j${i}`)), { status });
    }
    assert.equal(await booked(), 0);
  });

  test('it does not complete a job whose step has failed unheard', async () => {
    const { consumer, book, booked, history } = await withLedger(open());
    const worker = consumer(async (_, ctx) => {
      ctx.once('send', () => Promise.reject(new TerminalError('GONE')), REVIEW);
      await until(async () => (await history()).steps[0]?.state === 'not-performed');
      await until(() =>
        ctx.transaction(book).then(
          () => true,
          (error) => error.reason && Promise.reject(error),
        ),
      );
    });
    assertHas(await worker.process(digest()), { reason: 'GONE' });
    assert.equal(await booked(), 0);
  });

  test('a hung one is rolled back at the timeout, and frees the database', async () => {
    const { transacting, book, booked } = await withLedger(open());
    const worker = transacting((tx) => book(tx).then(gate().pass), { timeoutMs: 200 });
    assertHas(await worker.process(digest()), { status: 'retry' });
    assert.equal(await booked(), 0);
  });

  test('many at once neither deadlock nor mix', async () => {
    const { transacting, book, booked } = await withLedger(open());
    const worker = transacting((tx, job) => book(tx, job.job_id).then(() => job.job_id));
    const jobs = Array.from({ length: 40 }, (_, i) => `j${i}`);
    const outcomes = await Promise.all(jobs.map((job) => worker.process(digest(job))));
    assert.deepEqual([outcomes.map(({ result }) => result), await booked()], [jobs, 40]);
  });
});

onServer((open) => {
  test('transactions that could fill the pool leave room for renewals', async () => {
    const { transacting, history } = await withLedger(open({ max: 2 }));
    const held = gate();
    const worker = transacting(() => held.pass(), { leaseMs: 150 });
    const outcomes = ['j1', 'j2', 'j3'].map((job) => worker.process(digest(job)));
    await held.reached;
    const inAWhile = Date.now() + 600;
    await until(async () => (await history())?.dueAt > inAWhile);
    held.open();
    for (const outcome of outcomes) assertHas(await outcome, { status: 'completed' });
  });

  test('on a pool of one connection, the job is locked instead', async () => {
    const { transacting, store, server, schema } = await withLedger(open({ max: 1 }));
    const { ref } = await store.payloads.put({ key: 'k', subject: 'c1', data: 7, ttlMs: 1e6 });
    const held = gate();
    const worker = transacting(() =>
      held.pass().then(() => store.payloads.get(ref, { subject: 'c1' })),
    );
    const outcome = worker.process(digest());
    await held.reached;
    const grab = server.pool().query(`select from ${schema}.jobs for update nowait`);
    await assert.rejects(grab, { code: '55P03' }).finally(held.open);
    assertHas(await outcome, { result: 7 });
  });

  test('a takeover while it is open rolls it back', async () => {
    const { transacting, book, booked, makeDue } = await withLedger(open());
    const held = gate();
    const stale = transacting((tx) => book(tx, 'A').then(held.pass)).process(digest());
    await held.reached;
    await makeDue();
    assertHas(await transacting((tx) => book(tx, 'B')).process(digest()), { status: 'completed' });
    held.open();
    assertHas(await stale, { reason: 'LEASE_LOST' });
    assert.equal(await booked(), 1);
  });

  test('a connection that dies inside it spends no attempt', async (t) => {
    hearWarnings(t);
    const { transacting, history } = await withLedger(open());
    const worker = transacting((tx) => tx.query('select pg_terminate_backend(pg_backend_pid())'));
    assertHas(await worker.process(digest()), { reason: 'STORE_UNAVAILABLE' });
    await until(async () => (await history()).state === 'waiting');
    assertHas(await history(), { attempts: 0 });
  });

  test('a job that loses its connection every time is dead-lettered after maxAgeMs', async (t) => {
    hearWarnings(t);
    const { transacting, history, age } = await withLedger(open());
    const worker = transacting(async (tx) => {
      await tx.query('set local idle_in_transaction_session_timeout = 1');
      for (;;) await sleep(20).then(() => tx.query('select'));
    });
    assertHas(await worker.process(digest()), { reason: 'STORE_UNAVAILABLE' });
    await until(async () => (await history()).state === 'waiting');
    await age(DAY_MS);
    assertHas(await worker.process(digest()), { reason: 'RETRIES_EXHAUSTED' });
  });

  test('BEGIN and COMMIT in one string with other statements are nested too', async () => {
    const { transacting, booked, schema } = await withLedger(open());
    const worker = transacting(async (tx) => {
      await tx.query(`begin; insert into ${schema}.ledger values ('j1'); commit;`);
      await tx.query(`create function ${schema}.one() returns integer begin atomic select 1; end`);
      throw new TerminalError('CHECKED');
    });
    assertHas(await worker.process(digest()), { reason: 'CHECKED' });
    assert.equal(await booked(), 0);
  });

  test("the server's own limit on an idle transaction stands, and the job backs off", async (t) => {
    hearWarnings(t);
    const options = '-c idle_in_transaction_session_timeout=200';
    const { transacting, history, sql } = await withLedger(open({ options }));
    const worker = transacting(async (tx) => {
      const [{ pid }] = (await tx.query('select pg_backend_pid() as pid')).rows;
      await until(
        async () => (await sql('select from pg_stat_activity where pid = $1', [pid])).length === 0,
      );
    });
    for (const ceiling of [5_000, 10_000, 20_000]) {
      const { reason, delayMs } = await worker.process(digest());
      assert.deepEqual([reason, delayMs > ceiling / 2], ['STORE_UNAVAILABLE', true]);
      await until(async () => (await history()).state === 'waiting');
    }
  });
});
