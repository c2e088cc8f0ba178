// Writes that are in flight together share statements, and store what each would have alone.
import assert from 'node:assert/strict';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { RateLimitedError, TerminalError } from 'queue-contract/consumer';
import { postgresStore } from 'queue-contract/postgres';
import { Batches, BinaryArray, withPlainArray } from '../../pkg/esm/internals.js';
import { skipWithoutPgBouncer, startPgBouncer } from '../support/pgbouncer.mjs';
import {
  all,
  commits,
  deliver,
  isJob,
  JOBS,
  meeting,
  sending,
  summary,
  test,
} from './batch-setup.mjs';
import {
  assertHas,
  digest,
  gate,
  hearWarnings,
  onPGlite,
  onPostgresJs,
  onServer,
  REVIEW,
  throwing,
} from './setup.mjs';

async function sharesCommits(setup, store = setup.store) {
  const { meet, open, isFull } = meeting();
  const handler = (job, ctx) => ctx.once('send', () => meet().then(() => job.job_id), REVIEW);
  const outcomes = deliver(setup.consumer(handler, { store }));
  await isFull();
  assert.deepEqual([await commits(setup, '@jobs'), await commits(setup, '@steps')], [1, 1]);
  open();
  assert.deepEqual(summary(await outcomes), all('completed'));
  // Each record of a claim or a completion has committed with it.
  assert.equal(
    await commits(setup, '(select xmin from @audit union all select xmin from @jobs) r'),
    2,
  );
  assert.equal(await commits(setup, '@steps'), 1);
  const copies = await deliver(setup.consumer(assert.fail, { store }));
  assert.deepEqual(
    copies,
    JOBS.map((result) => ({ status: 'duplicate', result })),
  );
  assert.equal(await commits(setup, "@audit where event = 'duplicate'"), 1);
}

for (const on of [onPGlite, onPostgresJs]) {
  on((open) =>
    test('jobs in flight together share commits', async () => sharesCommits(await open())),
  );
}

onServer((open) => {
  test('jobs in flight together share commits', async () => sharesCommits(await open()));

  test('so they do on a pool of one', async () => sharesCommits(await open({ max: 1 })));

  test(
    'and behind PgBouncer',
    async (t) => {
      const setup = await open();
      const pooler = await startPgBouncer(setup.server.port);
      t.after(pooler.stop);
      const pool = setup.server.pool({ connectionString: pooler.url });
      await sharesCommits(setup, postgresStore(pool, { schema: setup.schema }));
    },
    { skip: skipWithoutPgBouncer },
  );

  test('a batch stores what its writes would have stored alone', async (t) => {
    hearWarnings(t);
    const ids = ['plain', 'NULL', '', 'a"b\\c,{d}', 'nul\0', 'é😀', 'half \ud83d', undefined];
    const handler = async ({ job_id }, ctx) => {
      const n = Number(job_id[1]);
      await ctx.once('send', () => (n % 2 ? { id: n } : undefined), REVIEW);
      if (n === 0) throw new RateLimitedError('slow down', { retryAfterMs: 60_000 });
      if (n === 1) throw new RangeError();
      return [undefined, () => {}, Buffer.of(0, 255)][n % 3];
    };
    async function stored(deliverAll) {
      const { consumer, sql, makeDue } = await open();
      const options = { retry: { baseMs: 1, maxMs: 1 } };
      const jobs = ids.map((messageId, n) => () => {
        const body = digest(`j${n}"\\`, { customer_id: `c${n}` });
        return consumer(handler, options).process(body, { messageId });
      });
      await deliverAll(jobs);
      await makeDue();
      const secondOutcomes = (await deliverAll(jobs)).map(({ status, result }) => [status, result]);
      const times =
        "'{at,due_at,opened_at,created_at,updated_at,started_at,finished_at,cohort}'::text[]";
      const rowsOf = (table, order) =>
        sql(`select to_jsonb(r) - ${times} - 'lease_token' - 'revision' - 'position' - 'detail' as row,
          (to_jsonb(r) ->> 'detail')::jsonb - 'delayMs' as detail from @${table} r order by ${order}`);
      return [
        secondOutcomes,
        await rowsOf('jobs', 'key'),
        await rowsOf('steps', 'job_key'),
        await rowsOf('audit', 'job_key, position'),
        await sql("select key from @jobs where due_at > now() + interval '30 s'"),
        (await sql('select distinct xmin::text from @audit')).length,
      ];
    }
    const together = await stored((jobs) => Promise.all(jobs.map((job) => job())));
    const alone = await stored(async (jobs) => {
      const outcomes = [];
      for (const job of jobs) outcomes.push(await job());
      return outcomes;
    });
    assert.ok(together.pop() <= 7);
    assert.equal(alone.pop(), 3 * ids.length + 2);
    assert.deepEqual(together, alone);
  });

  test('the server reads a binary array as it reads the same items in text', async () => {
    const { client } = await open();
    for (const [type, items] of Object.entries({
      hash: ['00ff'.repeat(16), '00ff'.repeat(16)],
      bytea: ['', 'é\0'],
      text: ['', 'NULL', 'é😀', '€'.repeat(9000), 'half \ud83d'],
      uuid: ['01234567-89ab-cdef-fedc-ba9876543210', 'ABCDEF00-0000-4000-8000-0000000000FF'],
      integer: [0, -1, 2 ** 31 - 1],
      bigint: [0, -1, 2 ** 31, 2 ** 32, Number.MAX_SAFE_INTEGER, Number.MIN_SAFE_INTEGER],
      float8: [0, 0.1, 30_000, 1e300],
    })) {
      const sqlType = type === 'hash' ? 'bytea' : type;
      const text = `select $1::${sqlType}[]::text as sent, $2::${sqlType}[]::text as meant`;
      const array = new BinaryArray(type, [undefined, ...items]);
      const [row] = (await client.query(text, [array, withPlainArray(array)])).rows;
      assert.equal(row.sent, row.meant);
    }
  });

  test('retries and duplicates share statements too, and a run of lone ones pays no extra', async (t) => {
    const { consumer, client, makeDue } = await open({ max: 1 });
    const connection = await client.connect();
    const { mock } = t.mock.method(connection, 'query');
    connection.release();
    async function statementsOf(worker, jobs, status) {
      mock.resetCalls();
      assert.deepEqual(summary(await deliver(worker, jobs)), all(status, jobs));
      return mock.callCount();
    }
    await deliver(consumer(assert.fail, { retry: { baseMs: 1e9, maxMs: 1e9 } }));
    assert.deepEqual(summary(await deliver(consumer())), all('NOT_DUE'));
    await makeDue();
    const worker = consumer((_, ctx) => assert.equal(ctx.attempt, 2));
    assert.equal(await statementsOf(worker, JOBS, 'completed'), 3);
    assert.equal(await statementsOf(worker, JOBS, 'duplicate'), 2);
    assert.equal(await statementsOf(worker, ['j0'], 'duplicate'), 2);
    const other = consumer();
    assert.equal(await statementsOf(other, ['first new'], 'completed'), 3);
    assert.equal(await statementsOf(other, ['second new'], 'completed'), 2);
    assert.equal(await statementsOf(other, ['j1'], 'duplicate'), 3);
  });

  test('an expired lease is taken over as one, in a batch too', async () => {
    const { consumer, makeDue, sql } = await open();
    const { meet, open: goOn, isFull } = meeting();
    const late = deliver(consumer(meet, { leaseMs: 600_000 }));
    await isFull().then(makeDue);
    assert.deepEqual(summary(await deliver(consumer())), all('completed'));
    assert.deepEqual(await sql('select takeovers from @jobs'), all({ takeovers: 1 }));
    goOn();
    assert.deepEqual(summary(await late), all('LEASE_LOST'));
  });

  test('a completion lands although its job has changed since the worker last wrote it', async () => {
    const { consumer, sql } = await open();
    const { meet, open: goOn, isFull } = meeting();
    const outcomes = deliver(consumer(meet));
    await isFull();
    await sql(`update @jobs set revision = 7 where ${isJob('j5')}`);
    goOn();
    assert.deepEqual(summary(await outcomes), all('completed'));
    assert.equal((await sql("select from @jobs where state = 'completed'")).length, JOBS.length);
    assert.equal((await sql("select from @audit where event = 'completed'")).length, JOBS.length);
  });

  test('copies with other content are conflicts, whether their jobs are due or completed', async () => {
    const { consumer, makeDue } = await open();
    await deliver(consumer(({ job_id }) => assert.ok(job_id < 'j3')));
    await makeDue();
    const worker = consumer();
    const copies = JOBS.map((job) => worker.process(digest(job, { digest_ref: 'other' })));
    assert.deepEqual(summary(await Promise.all(copies)), all('KEY_CONFLICT'));
  });

  test("a copy's record names its job's dead letter, and no message id of another subject", async () => {
    const { consumer, sql } = await open();
    const first = ({ job_id }) => {
      if (job_id < 'j3') throw new TerminalError('GONE');
    };
    await deliver(consumer(first));
    await sql(
      "delete from @audit; update @jobs set subject_hash = 'other' where state = 'completed'",
    );
    await deliver(consumer());
    assert.deepEqual(
      await sql(
        'select message_id as id, dead_letter_id is not null as named from @audit order by 1',
      ),
      JOBS.map((id) => (id < 'j3' ? { id, named: true } : { id: null, named: false })),
    );
  });

  test('of two copies in a batch, the first runs', async () => {
    const setup = await open();
    const held = gate();
    const worker = setup.consumer(held.pass);
    const [first, copy, other] = ['j1', 'j1', 'j2'].map((job) => worker.process(digest(job)));
    assertHas(await copy, { reason: 'IN_PROGRESS' });
    held.open();
    assert.deepEqual(summary([await first, await other]), ['completed', 'completed']);
    assert.equal((await setup.sql("select from @audit where event = 'claimed'")).length, 2);
  });

  test('a job that is known, or whose letter is erased, is not created', async () => {
    const { consumer, store, sql } = await open();
    await consumer().process(digest('j0'));
    // It was refused before its key could be read, so there is no record of the job.
    const erased = digest('j1', { customer_id: 'cus_ada' });
    await consumer(undefined, { key: () => [] }).process(erased);
    await store.erase('cus_ada');
    assert.equal((await sql('select from @jobs')).length, 1);
    const worker = consumer();
    const outcomes = [digest('j0'), erased, digest('j2')].map((body) => worker.process(body));
    assert.deepEqual(summary(await Promise.all(outcomes)), ['duplicate', 'duplicate', 'completed']);
    assertHas(await worker.process(erased), { status: 'duplicate' });
  });

  for (const [write, handlerWith] of Object.entries({
    completion: (meet) => meet,
    retry: (meet) => () => meet().then(throwing(new Error())),
    step: (meet, ran) => (job, ctx) =>
      meet().then(() => ctx.once('send', () => ran.push(job.job_id), REVIEW)),
  })) {
    test(`a ${write} under a lost lease changes nothing, and the others land`, async () => {
      const { consumer, sql, history } = await open();
      const { meet, open: goOn, isFull } = meeting();
      const ran = [];
      const outcomes = deliver(consumer(handlerWith(meet, ran)));
      await isFull();
      const endedAs = write === 'retry' ? 'completed' : 'waiting';
      await sql(`update @jobs set revision = 7, lease_token = gen_random_uuid() where ${isJob('j0')};
        update @jobs set revision = 7, state = '${endedAs}' where ${isJob('j1')}`);
      goOn();
      const [lost, ended, ...rest] = summary(await outcomes);
      const landed = all(write === 'retry' ? 'retry' : 'completed', rest);
      assert.deepEqual([lost, ended, rest], ['LEASE_LOST', 'LEASE_LOST', landed]);
      assertHas(await history('j0'), { state: 'running', steps: [] });
      assertHas(await history('j1'), { state: endedAs, steps: [] });
    });
  }

  test("a step that is on record is not begun again, and a step's first result stands", async (t) => {
    const { consumer, store, makeDue, sql } = await open();
    const finish = t.mock.method(store['~records'], 'finishStep');
    await deliver(consumer((job, ctx) => sending(job, ctx).then(assert.fail)));
    const late = Buffer.from('"late"');
    const calls = finish.mock.calls.map(({ arguments: given }) => given);
    await Promise.all(
      calls.map(([lease, call]) => store['~records'].finishStep(lease, call, late)),
    );
    await sql(
      'update @steps set finished_at = null, open_calls = array[gen_random_uuid()] where result = $1',
      [Buffer.from('"mail j0"')],
    );
    await makeDue();
    const { meet, open: goOn, isFull } = meeting();
    const outcomes = deliver(
      consumer((_, ctx) => meet().then(() => ctx.once('send', () => 'again', REVIEW))),
    );
    await isFull().then(goOn);
    assert.deepEqual(
      (await outcomes).map(({ reason, result }) => reason ?? result),
      ['OUTCOME_UNKNOWN', ...JOBS.slice(1).map((job) => `mail ${job}`)],
    );
  });

  test('jobs that are completed together leave the indexes alone', async () => {
    const { consumer, sql } = await open();
    const jobs = Array.from({ length: 32 }, (_, n) => `job ${n}`);
    const pages = () => sql('select (ctid::text::point)[0] as page from @jobs order by key');
    const { meet, open: goOn, isFull } = meeting(jobs.length);
    const outcomes = deliver(consumer(meet), jobs);
    await isFull();
    const claimedOn = await pages();
    goOn();
    assert.deepEqual(summary(await outcomes), all('completed', jobs));
    assert.deepEqual(await pages(), claimedOn);
  });
});

/** Batches whose statements are answered when the test says so, and whose timers never fire. */
function manualBatches(t) {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const sent = [];
  const answers = [];
  const send = (writes) => {
    sent.push(writes);
    return new Promise((resolve) => answers.push(() => resolve(writes)));
  };
  const batches = new Batches({ most: 32, send });
  async function write(...writes) {
    for (const each of writes) void batches.send(each);
    await nextTurn();
  }
  return { sent, answers, write };
}

test('a lone write waits for no timer, and those behind two others gather', async (t) => {
  const { sent, answers, write } = manualBatches(t);
  for (const each of ['a', 'b', 'c', 'd']) await write(each);
  assert.deepEqual(sent, [['a'], ['b']]);
  answers[0]();
  await nextTurn();
  assert.deepEqual(sent.slice(2), [['c', 'd']]);
});

test('a full batch waits for nothing', async (t) => {
  const { sent, write } = manualBatches(t);
  await write(...Array(100).keys());
  assert.deepEqual(
    sent.map(({ length }) => length),
    [32, 32, 32],
  );
});

test('slow batches are waited for once, and not by every later write', async (t) => {
  const { sent, answers, write } = manualBatches(t);
  for (const each of ['slow', 'slower', 'a']) await write(each);
  t.mock.timers.tick(25);
  answers[2]();
  await write('b');
  assert.deepEqual(sent.slice(2), [['a'], ['b']]);
});
