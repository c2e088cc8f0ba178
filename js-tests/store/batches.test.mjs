// Writes that are in flight together share statements, and one job's fault stays its own.
import assert from 'node:assert/strict';
import { test as unbounded } from 'node:test';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { RateLimitedError } from 'queue-contract/consumer';
import { postgresStore } from 'queue-contract/postgres';
import { Batches } from '../../pkg/esm/adapters/postgres/batches.js';
import { skipWithoutPgBouncer, startPgBouncer } from '../support/pgbouncer.mjs';
import { tcpProxy } from '../support/tcp-proxy.mjs';
import { until } from '../support/until.mjs';
import {
  assertHas,
  digest,
  gate,
  hearWarnings,
  onPGlite,
  onPostgresJs,
  onServer,
  REVIEW,
} from './setup.mjs';

/** Without what they test, some of these would wait for ever. */
const test = (name, run, options) => unbounded(name, { timeout: 120_000, ...options }, run);

const JOBS = ['j0', 'j1', 'j2', 'j3', 'j4', 'j5'];
const sending = (job, ctx) => ctx.once('send', () => `mail ${job.job_id}`, REVIEW);
const deliver = (worker, jobs = JOBS) =>
  Promise.all(jobs.map((job) => worker.process(digest(job), { messageId: job })));
const summary = (outcomes) => outcomes.map(({ status, reason }) => reason ?? status);
const all = (status, jobs = JOBS) => jobs.map(() => status);
const isJob = (job) => `identifiers like '%"${job}"%'`;

/** How many transactions wrote these rows. */
const commits = async ({ sql }, rows) =>
  (await sql(`select distinct xmin::text from ${rows}`)).length;

/** Holds every job at `meet()` until all are there, and then until `open()`. */
function meeting(count = JOBS.length) {
  const { pass, open } = gate();
  let arrived = 0;
  const meet = () => {
    arrived++;
    return pass();
  };
  return { meet, open, isFull: () => until(() => arrived === count) };
}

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

  /** Runs `text` in a transaction that stays open until the returned function is called. */
  async function hold(t, { server, schema }, text) {
    const pool = server.pool();
    const holder = await pool.connect();
    let isOpen = true;
    const end = () => {
      if (isOpen) holder.release(true);
      isOpen = false;
    };
    t.after(end);
    await holder.query(`begin; ${text.replaceAll('@', `${schema}.`)}`);
    return end;
  }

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
      const { consumer, sql } = await open();
      const options = { retry: { baseMs: 1, maxMs: 1 } };
      await deliverAll(
        ids.map((messageId, n) => () => {
          const body = digest(`j${n}"\\`, { customer_id: `c${n}` });
          return consumer(handler, options).process(body, { messageId });
        }),
      );
      const times = "'{at,due_at,opened_at,created_at,updated_at,started_at,finished_at}'::text[]";
      const rowsOf = (table, order) =>
        sql(`select to_jsonb(r) - ${times} - 'token' - 'position' - 'detail' as row,
          (to_jsonb(r) ->> 'detail')::jsonb - 'delayMs' as detail from @${table} r order by ${order}`);
      return [
        await rowsOf('jobs', 'key'),
        await rowsOf('steps', 'job_key'),
        await rowsOf('audit', 'job_key, position'),
        await sql("select key from @jobs where due_at > now() + interval '30 s'"),
        (await sql('select distinct xmin::text from @audit')).length,
      ];
    }
    const together = await stored((jobs) => Promise.all(jobs.map((job) => job())));
    const alone = await stored(async (jobs) => {
      for (const job of jobs) await job();
    });
    assert.deepEqual([together.pop(), alone.pop()], [2, 2 * ids.length]);
    assert.deepEqual(together, alone);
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
  });

  for (const [write, handlerWith] of Object.entries({
    completion: (meet) => meet,
    step: (meet, ran) => (job, ctx) =>
      meet().then(() => ctx.once('send', () => ran.push(job.job_id), REVIEW)),
  })) {
    test(`a ${write} under a lost lease changes nothing, and the others land`, async () => {
      const { consumer, sql, history } = await open();
      const { meet, open: goOn, isFull } = meeting();
      const ran = [];
      const outcomes = deliver(consumer(handlerWith(meet, ran)));
      await isFull();
      await sql(`update @jobs set token = gen_random_uuid() where ${isJob('j0')};
        update @jobs set state = 'waiting' where ${isJob('j1')}`);
      goOn();
      const [lost, ended, ...rest] = summary(await outcomes);
      assert.deepEqual([lost, ended, rest], ['LEASE_LOST', 'LEASE_LOST', all('completed', rest)]);
      assertHas(await history('j0'), { state: 'running', steps: [] });
      assertHas(await history('j1'), { state: 'waiting', steps: [] });
    });
  }

  test("a step that is on record is not begun again, and a step's first result stands", async (t) => {
    const { consumer, store, makeDue, sql } = await open();
    const finish = t.mock.method(store['~records'], 'finishStep');
    await deliver(consumer((job, ctx) => sending(job, ctx).then(assert.fail)));
    const late = Buffer.from('"late"');
    const calls = finish.mock.calls.map(({ arguments: given }) => given);
    await Promise.all(calls.map(([key, call]) => store['~records'].finishStep(key, call, late)));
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

  test('a value that the server refuses fails its own job only', async (t) => {
    hearWarnings(t);
    const { consumer, sql } = await open();
    await sql("alter table @audit add check (message_id <> 'j0')");
    const [refused, ...rest] = summary(await deliver(consumer(sending)));
    assert.deepEqual([refused, rest], ['STORE_UNAVAILABLE', all('completed', rest)]);
  });

  test('a huge result is sent alone', async () => {
    const setup = await open();
    const resultOf = ({ job_id }) => (job_id === 'j0' ? 'x'.repeat(1e6) : 'small');
    const { meet, open: goOn, isFull } = meeting();
    const handler = (job, ctx) => ctx.once('send', () => resultOf(job), REVIEW).finally(meet);
    const outcomes = deliver(setup.consumer(handler));
    await isFull().then(goOn);
    assert.deepEqual(summary(await outcomes), all('completed'));
    assert.deepEqual([await commits(setup, '@jobs'), await commits(setup, '@steps')], [2, 2]);
  });

  const lockRow = `update @jobs set updated_at = now() where ${isJob('j0')}`;
  for (const [write, lock, handlerWith] of [
    ['completions', lockRow, (meet) => meet],
    ['decisions', lockRow, (meet) => (job, ctx) => meet().then(() => sending(job, ctx))],
    [
      "steps' results",
      `select from @steps where job_key = (select key from @jobs where ${isJob('j0')}) for update`,
      (meet) => (_, ctx) => ctx.once('send', meet, REVIEW),
    ],
  ]) {
    test(`${write} pass over a row that another transaction holds`, async (t) => {
      hearWarnings(t);
      const setup = await open({}, { timeoutMs: 600_000 });
      const { meet, open: goOn, isFull } = meeting();
      const worker = setup.consumer(handlerWith(meet), { leaseMs: 600_000 });
      const [blocked, ...others] = JOBS.map((job) => worker.process(digest(job)));
      await isFull();
      const release = await hold(t, setup, lock);
      goOn();
      assert.deepEqual(summary(await Promise.all(others)), all('completed', others));
      assert.equal(await commits(setup, "@jobs where state = 'completed'"), 1);
      release();
      assertHas(await blocked, { status: 'completed' });
    });
  }

  test('claims pass over a job that another transaction is changing', async (t) => {
    const setup = await open();
    await setup.consumer().process(digest('j0'));
    await hold(t, setup, lockRow);
    const [copy, ...rest] = summary(await deliver(setup.consumer()));
    assert.deepEqual([copy, rest], ['duplicate', all('completed', rest)]);
    assert.equal(await commits(setup, "@audit where event = 'claimed'"), 2);
  });

  test("claims wait only briefly for an erasure that is inserting one job's record", async (t) => {
    const setup = await open({}, { timeoutMs: 600_000 });
    await setup.consumer().process(digest('j0'));
    const [{ key }] = await setup.sql("delete from @jobs returning encode(key, 'hex') as key");
    const release = await hold(
      t,
      setup,
      `insert into @jobs (key, consumer, state, attempts, due_at) values ('\\x${key}', 'mailer', 'erased', 0, now())`,
    );
    const worker = setup.consumer(undefined, { leaseMs: 600_000 });
    const [blocked, ...others] = JOBS.map((job) => worker.process(digest(job)));
    assert.deepEqual(summary(await Promise.all(others)), all('completed', others));
    release();
    assertHas(await blocked, { status: 'completed' });
  });

  test('claims insert in the order of their keys, so two batches cannot deadlock', async () => {
    const { consumer, sql } = await open();
    const { meet, open: goOn, isFull } = meeting();
    const outcomes = deliver(consumer(meet));
    await isFull();
    const keysBy = (order) => sql(`select key from @jobs order by ${order}`);
    assert.deepEqual(await keysBy('ctid'), await keysBy('key'));
    goOn();
    await outcomes;
  });

  for (const isolation of ['read\\ committed', 'serializable']) {
    test(`workers that race each other, erase and prune meet no outage: ${isolation.replace('\\', '')}`, async (t) => {
      const warnings = hearWarnings(t);
      const options = `-c default_transaction_isolation=${isolation}`;
      const { consumer, server, schema, store } = await open();
      const ran = [];
      const handler = (job, ctx) => ctx.once('send', () => ran.push(job.job_id), REVIEW);
      const [left, right] = [0, 1].map(() =>
        consumer(handler, { store: postgresStore(server.pool({ options, max: 4 }), { schema }) }),
      );
      for (let round = 0; round < 8; round++) {
        const jobs = Array.from({ length: 20 }, (_, i) => `${round} ${i}`);
        await Promise.all([
          deliver(left, jobs),
          deliver(right, jobs.toReversed()),
          round % 2 ? store.erase('c1') : store.prune({ jobsMs: 60_000 }),
        ]);
      }
      assert.ok(ran.length >= 80);
      assert.deepEqual([new Set(ran).size, warnings()], [ran.length, []]);
    });
  }

  for (const [write, statement] of Object.entries({
    claims: 'created as',
    decisions: 'begun as',
    "steps' results": 'unfinished as',
    completions: 'state = held.state',
  })) {
    test(`when the reply to a batch of ${write} is lost, each job runs once, at its first attempt`, async (t) => {
      hearWarnings(t);
      const { consumer, server, schema, sql } = await open();
      let lost = 0;
      const pool = server.pool().on('connect', (client) => {
        const query = client.query.bind(client);
        client.query = async (config) => {
          const answer = await query(config);
          if (!config.text.includes(statement) || lost++ > 0) return answer;
          throw Object.assign(new Error('reset'), { code: 'ECONNRESET' });
        };
      });
      const worker = consumer(sending, { store: postgresStore(pool, { schema }) });
      let outcomes = await deliver(worker);
      if (write === 'claims') {
        assert.deepEqual(summary(outcomes), all('STORE_UNAVAILABLE'));
        await until(
          async () => (await sql("select from @jobs where state = 'running'")).length === 0,
        );
        outcomes = await deliver(worker);
      }
      assert.ok(lost > 0);
      assert.deepEqual(summary(outcomes), all('completed'));
      assert.deepEqual(
        await sql("select attempt from @audit where event = 'completed'"),
        all({ attempt: 1 }),
      );
    });
  }

  test('batches on silent connections hold up no later job', async (t) => {
    hearWarnings(t);
    const { consumer, server, schema } = await open();
    const proxy = await tcpProxy(server.port);
    t.after(proxy.close);
    const pool = server.pool({ connectionString: server.url.replace(server.port, proxy.port) });
    const store = postgresStore(pool, { schema, timeoutMs: 600_000 });
    const worker = consumer(undefined, { store, leaseMs: 600_000 });
    const stuck = [];
    for (const batch of ['a', 'b', 'c']) {
      const silenced = proxy.silenceWhen((chunk) => chunk.includes('created as'));
      stuck.push(deliver(worker, [`${batch}1`, `${batch}2`]));
      await silenced;
    }
    assert.deepEqual(summary(await deliver(worker)), all('completed'));
    proxy.closeSilent();
    assert.deepEqual(
      new Set(summary((await Promise.all(stuck)).flat())),
      new Set(['STORE_UNAVAILABLE']),
    );
  });

  test('plans that were made for empty tables are kept, and scan none of them', async () => {
    const { consumer, sql } = await open({ max: 1 });
    for (let round = 0; round < 8; round++) {
      await deliver(consumer(sending), [`${round} a`, `${round} b`]);
    }
    const plans =
      await sql(`select name, generic_plans::integer, cardinality(parameter_types) as count
      from pg_prepared_statements`);
    assert.equal(plans.length, 4);
    for (const { name, generic_plans, count } of plans) {
      assert.ok(generic_plans > 0);
      const plan = JSON.stringify(
        await sql(`explain execute ${name} (${Array(count).fill('null')})`),
      );
      assert.doesNotMatch(plan, /Seq Scan on (jobs|steps)/);
    }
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
  const batches = new Batches({ together: send, alone: (write) => send([write]) });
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
