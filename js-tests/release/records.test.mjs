// What one release wrote to the database, another must carry on from: after an upgrade, and in
// both directions while a deploy is under way.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import {
  invoicer,
  JOBS,
  PAYLOAD,
  REFUSED,
  readRecords,
  writeRecords,
} from '../../fixtures/releases/0.1.0/records.mjs';
import * as release from '../../fixtures/releases/0.1.0/workers.bundle.mjs';
import { skipWithoutPostgres, startPostgres } from '../support/postgres.mjs';
import { until } from '../support/until.mjs';
import * as main from './entry-points.mjs';
import { assertStillHas, fixture, fixtureText } from './fixtures.mjs';

const recorded = fixture('database.json');
const server = skipWithoutPostgres ? undefined : await startPostgres();
after(() => server?.stop());

let databases = 0;
async function newDatabase() {
  const name = `database_${databases++}`;
  await server.pool({ max: 1 }).query(`create database ${name}`);
  const url = new URL(name, server.url).href;
  return { url, pool: (options) => server.pool({ connectionString: url, max: 3, ...options }) };
}

const neverRuns = () => assert.fail('It must not run.');
const body = (name, changes) => JSON.stringify({ ...JOBS[name], ...changes });
const keyOf = (name) => ({
  consumer: 'invoicer',
  key: [JOBS[name].customer_id, JOBS[name].invoice_no],
});

/** A deferral only means that a lease or a backoff has not ended yet. */
const deliver = (consumer, text) =>
  until(async () => {
    const outcome = await consumer.process(text);
    return outcome.status !== 'deferred' && outcome;
  }, 30_000);

/** Tests that `api` carries on from the records in `open()`'s database. They run in order. */
function carriesOn(api, open) {
  let store;
  let payloadRefs;
  before(async () => {
    const opened = await open();
    payloadRefs = opened.payloadRefs;
    store = api.postgresStore(opened.database.pool());
    assert.deepEqual(await store.migrate(), []);
  });
  // No lease is taken over until the server has been up for as long as a lease.
  const consumer = (handler = neverRuns) => invoicer(api, store, handler, 5000);
  const letterOf = async (name) => (await store.history(keyOf(name))).deadLetterId;

  test('status counts the jobs in every state', async () => {
    const [{ jobs, openDeadLetters }] = await store.status();
    assertStillHas({ jobs, openDeadLetters }, recorded.counts);
  });

  test('job keys and step keys are those of 0.1.0', async () => {
    for (const [name, { jobKey, state, steps }] of Object.entries(recorded.histories)) {
      assertStillHas(await store.history(keyOf(name)), {
        jobKey,
        state,
        steps: steps.map(({ name, key, state }) => ({ name, key, state })),
      });
    }
  });

  test('a completed job is a duplicate with its result, however it is spelled', async () => {
    for (const name of ['completed', 'completedWithoutVersion']) {
      const reversed = Object.fromEntries(Object.entries(JOBS[name]).reverse());
      for (const text of [body(name), JSON.stringify(reversed, null, 2)]) {
        const result = { invoiced: JOBS[name].invoice_no };
        assertStillHas(await consumer().process(text), { status: 'duplicate', result });
      }
    }
  });

  test('other content under a completed key is a conflict', async () => {
    const outcome = await consumer().process(body('completed', { cents: 1 }));
    assert.equal(outcome.reason, 'KEY_CONFLICT');
  });

  for (const name of ['waiting', 'running']) {
    test(`a ${name} job keeps its finished step, and repeats the other under its key`, async () => {
      const worker = consumer(async (_job, ctx) => [
        ctx.attempt,
        await ctx.once('charge', neverRuns, { ifUncertain: 'review' }),
        await ctx.once('mail', (key) => key, { ifUncertain: { retryWithinMs: 3e12 } }),
      ]);
      const { key } = recorded.histories[name].steps.find((step) => step.name === 'mail');
      const result = [2, { charged: JOBS[name].cents }, key];
      assertStillHas(await deliver(worker, body(name)), { status: 'completed', result });
    });
  }

  test('an uncertain step waits for its review, and then the job finishes', async () => {
    const id = await letterOf('uncertain');
    const worker = consumer((_job, ctx) => ctx.once('mail', neverRuns, { ifUncertain: 'review' }));
    const to = api.memoryTransport();
    assert.equal((await worker.process(body('uncertain'))).reason, 'OUTCOME_UNKNOWN');
    const { skipped } = await store.deadLetters.redrive({ ids: [id] }, { to });
    assertStillHas(skipped, [{ id, reason: 'UNCERTAIN_STEP' }]);

    await store.deadLetters.resolve(id, { as: 'sent', result: 'mail_1' });
    await store.deadLetters.redrive({ ids: [id] }, { to });
    const outcome = await deliver(worker, to.messages[0].body);
    assertStillHas(outcome, { status: 'completed', result: 'mail_1' });
  });

  test('a dead-lettered or discarded job does not run, and a redriven one does', async () => {
    for (const name of ['terminal', 'discarded']) {
      const expected = { status: 'dead-lettered', deadLetterId: await letterOf(name) };
      assertStillHas(await consumer().process(body(name)), expected);
    }
    const worker = consumer(() => 'again');
    assertStillHas(await deliver(worker, body('redriven')), { result: 'again' });
  });

  test('a refused message keeps its bytes, and another copy joins the same dead letter', async () => {
    for (const [reason, bytes] of Object.entries(REFUSED)) {
      const [{ id }] = await store.deadLetters.list({ reason });
      assert.equal((await consumer().process(bytes)).deadLetterId, id);
      const letter = await store.deadLetters.show(id, { body: true });
      assert.deepEqual([letter.body, letter.deliveries], [bytes, 2]);
    }
  });

  test('a payload opens, and its key still gives its reference', async () => {
    const { subject, data } = PAYLOAD;
    assert.deepEqual(await store.payloads.get(payloadRefs.kept, { subject }), data);
    assert.equal((await store.payloads.put(PAYLOAD)).ref, recorded.payloadRefs.kept);
  });

  test('the erased subject stays erased', async () => {
    let calls = 0;
    const worker = consumer(() => calls++);
    for (const name of ['erased', 'erasedDeadLetter']) {
      assert.match((await worker.process(body(name))).status, /duplicate|dead-lettered/);
      assertStillHas(await store.history(keyOf(name)), { state: 'erased' });
    }
    assert.equal(calls, 0);
    await assert.rejects(store.payloads.get(payloadRefs.erased), { name: 'TerminalError' });
    const shown = JSON.stringify(await readRecords(store));
    assert.ok(!shown.includes(JOBS.erased.customer_id));
  });

  test("erase finds a subject's jobs, dead letters and payloads", async () => {
    const { subject } = PAYLOAD;
    // The two refused messages that name the subject have a history, but never became jobs.
    assert.equal((await store.subjectHistory(subject)).length, 10);
    assertStillHas(await store.erase(subject), { jobs: 8, payloads: 1 });
    assert.ok(!JSON.stringify(await readRecords(store)).includes(subject));
    assertStillHas(await store.deadLetters.list({ reason: 'SCHEMA_VIOLATION' }), []);
  });

  test('prune removes what is past its retention', async () => {
    await until(async () => {
      await store.prune({ jobsMs: 1, deadLettersMs: 1 });
      const letters = await store.deadLetters.list({ state: 'any' });
      return letters.length === 0 && !(await store.history(keyOf('completed')));
    }, 10_000);
  });
}

describe('the database that 0.1.0 left, after migrate', { skip: skipWithoutPostgres }, () => {
  async function restore() {
    const database = await newDatabase();
    await database.pool().query(fixtureText('database.sql'));
    await main.postgresStore(database.pool()).migrate();
    return { database, payloadRefs: recorded.payloadRefs };
  }

  test('shows all that 0.1.0 showed', async () => {
    const { database } = await restore();
    const { histories, deadLetters } = recorded;
    const records = await readRecords(main.postgresStore(database.pool()));
    assertStillHas(records, { histories, deadLetters });
  });

  describe('main carries on', () => carriesOn(main, restore));
  describe('0.1.0 carries on', () => carriesOn(release, restore));
});

describe('a rolling deploy', { skip: skipWithoutPostgres }, () => {
  const writtenBy = (api) => async () => {
    const database = await newDatabase();
    await release.postgresStore(database.pool()).migrate();
    await main.postgresStore(database.pool()).migrate();
    const store = api.postgresStore(database.pool());
    return { database, payloadRefs: await writeRecords(api, store, database.url) };
  };
  describe('main carries on from 0.1.0', () => carriesOn(main, writtenBy(release)));
  describe('0.1.0 carries on from main', () => carriesOn(release, writtenBy(main)));

  test("0.1.0's prepared statements outlive the migration", async () => {
    const database = await newDatabase();
    const store = release.postgresStore(database.pool({ max: 1, idleTimeoutMillis: 0 }));
    await store.migrate();
    const worker = invoicer(release, store, async (_job, ctx) => {
      await ctx.once('charge', () => 1, { ifUncertain: 'review' });
      if (ctx.attempt === 1) throw new Error('Try again.');
    });
    async function statuses(invoice_no) {
      const text = body('completed', { invoice_no });
      const seen = [];
      for (const copy of [text, text, text, '{']) seen.push((await worker.process(copy)).status);
      return seen;
    }
    const expected = ['retry', 'completed', 'duplicate', 'dead-lettered'];
    assert.deepEqual(await statuses(1), expected);
    await main.postgresStore(database.pool()).migrate();
    assert.deepEqual(await statuses(2), expected);
  });

  async function onBothReleases() {
    const pool = (await newDatabase()).pool();
    const [old, store] = [release, main].map((api) => api.postgresStore(pool));
    await store.migrate();
    const failing = (api, error) =>
      invoicer(api, api === main ? store : old, () => {
        throw Object.assign(new api.TerminalError('GONE'), error);
      });
    return { pool, old, store, failing };
  }

  test("0.1.0's letters are grouped and filtered by what they have", async () => {
    const { store, old, failing } = await onBothReleases();
    const busy = { code: 'BUSY', status: 503 };
    await failing(release, busy).process(body('terminal'));
    await failing(main, busy).process(body('terminal', { invoice_no: 99 }));
    const letters = store.deadLetters;
    const ids = async (filter) => (await letters.list(filter)).map(({ id }) => id);
    const groups = await letters.summary({ errorName: 'TerminalError', errorCode: 'BUSY' });
    assert.deepEqual(await Promise.all(groups.map(({ filter }) => ids(filter))), [['2'], ['1']]);

    await old.deadLetters.redrive({ ids: ['2'] }, { to: release.memoryTransport() });
    await failing(release, { code: 'OTHER', message: 'other' }).process(
      body('terminal', { invoice_no: 99 }),
    );
    assert.deepEqual(await ids({ errorCode: 'OTHER' }), ['2']);
    assert.equal((await letters.show('2', { body: true })).stack, undefined);
  });

  test("0.1.0's discard and erase remove a stack and a corrected body", async () => {
    const { pool, store, old, failing } = await onBothReleases();
    const { contract } = failing(main);
    const to = { send: () => Promise.reject(new main.TransportError('BROKER_REJECTED', 'No.')) };
    for (const invoice_no of [1, 2]) {
      await failing(main, { stack: 'frames' }).process(body('terminal', { invoice_no }), {
        type: 'send',
      });
      const corrected = body('terminal', { invoice_no, cents: 1 });
      const correcting = store.deadLetters.correct(`${invoice_no}`, {
        body: corrected,
        contract,
        to,
      });
      await assert.rejects(correcting, { code: 'REFUSED_BY_BROKER' });
    }
    const kept =
      'select num_nonnulls(stack, corrected_body, resend, type) as n from queue_contract.dead_letters order by id';
    const counts = async () => (await pool.query(kept)).rows.map(({ n }) => n);
    await old.deadLetters.discard({ ids: ['1'] });
    assert.deepEqual(await counts(), [1, 4]);
    await old.erase(JOBS.terminal.customer_id);
    assert.deepEqual(await counts(), [0, 0]);
  });

  test('when both get every message at once, each job runs once', async () => {
    const database = await newDatabase();
    await main.postgresStore(database.pool()).migrate();
    const ran = [];
    const workers = [release, main].map((api) =>
      invoicer(api, api.postgresStore(database.pool()), (job) => ran.push(job.invoice_no)),
    );
    const numbers = Array.from({ length: 30 }, (_, index) => index);
    const bodies = numbers.map((invoice_no) => body('completed', { invoice_no }));
    await Promise.all(bodies.flatMap((text) => workers.map((worker) => deliver(worker, text))));
    assert.deepEqual(
      ran.sort((a, b) => a - b),
      numbers,
    );
  });
});
