// Runs the same tests on PGlite and on a real PostgreSQL server, each in a schema of its own.
import assert from 'node:assert/strict';
import { after, afterEach, before, describe } from 'node:test';
import { PGlite } from '@electric-sql/pglite';
import { weeklyDigest } from 'queue-contract';
import { createConsumer } from 'queue-contract/consumer';
import { postgresStore } from 'queue-contract/postgres';
import { skipWithoutPostgres, startPostgres } from '../support/postgres.mjs';

export const REVIEW = { ifUncertain: 'review' };
export const DAY_MS = 86_400_000;

export function digest(job_id = 'j1', fields = {}) {
  const command = { schema_version: 1, job_id, customer_id: 'c1', digest_ref: 'r1', ...fields };
  return JSON.stringify(command);
}

/** `define` is given `open`, which makes a setup. */
export function onEachDatabase(define) {
  describe('on PGlite', () => {
    let database;
    before(async () => {
      database = await PGlite.create();
    });
    afterEach(openGates);
    after(() => database.close());
    define(() => openSetup(database));
  });
  onServer(define);
}

/** Here `open` may be given the options of a pool. */
export function onServer(define) {
  describe('on PostgreSQL', { skip: skipWithoutPostgres }, () => {
    let server;
    let pool;
    before(async () => {
      server = await startPostgres();
      pool = server.pool();
    });
    afterEach(openGates);
    after(() => server.stop());
    define(async (options) => ({
      server,
      ...(await openSetup(options ? server.pool(options) : pool)),
    }));
  });
}

let schemas = 0;

async function openSetup(client) {
  const schema = `test_${++schemas}`;
  const store = postgresStore(client, { schema });
  await store.migrate();
  const audit = [];
  /** `@jobs` stands for that table of this setup's schema. */
  const sql = async (text, values) =>
    (await client.query(text.replaceAll('@', `${schema}.`), values)).rows;
  const tables = ['jobs', 'steps', 'dead_letters', 'audit', 'payloads'];

  return {
    client,
    schema,
    store,
    audit,
    sql,
    /** Each is a worker of its own, with the same name. */
    consumer: (handler = () => 'done', options = {}) =>
      createConsumer({
        name: 'mailer',
        contract: weeklyDigest,
        store,
        handler,
        onAudit: (record) => audit.push(record),
        ...options,
      }),
    history: (job = 'j1', customer = 'c1') =>
      store.history({ consumer: 'mailer', key: [customer, job] }),
    /** Ends every backoff and lease. */
    makeDue: () => sql('update @jobs set due_at = now()'),
    /** Moves every stored time back, as if `ms` had passed. */
    async age(ms) {
      const columns = await sql(
        `select table_name, column_name from information_schema.columns
        where table_schema = $1 and data_type like 'timestamp%'`,
        [schema],
      );
      for (const { table_name: table, column_name: name } of columns) {
        await sql(`update @${table} set ${name} = ${name} - interval '${ms} milliseconds'`);
      }
    },
    /** The names of the tables that hold `text` in any column, as text or as bytes. */
    async tablesHolding(text) {
      const forms = [text, Buffer.from(text).toString('hex')];
      const found = [];
      for (const table of tables) {
        const rows = await sql(`select whole::text from @${table} whole`);
        if (rows.some(({ whole }) => forms.some((form) => whole.includes(form)))) found.push(table);
      }
      return found;
    },
  };
}

export function throwing(error) {
  return () => {
    throw error;
  };
}

const gates = [];

/** A handler that a failed test left waiting would keep the process alive until its timeout. */
function openGates() {
  for (const open of gates.splice(0)) open();
}

/** Stops a handler at `await gate.pass()`, so that a test can act while it is there. */
export function gate() {
  let arrive;
  let open;
  const reached = new Promise((resolve) => {
    arrive = resolve;
  });
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  gates.push(open);
  function pass(seen) {
    arrive(seen);
    return opened;
  }
  return { pass, reached, open };
}

/** Asserts the members that `expected` has, and ignores the rest. */
export function assertHas(actual, expected) {
  const names = Object.keys(expected);
  assert.deepEqual(Object.fromEntries(names.map((name) => [name, actual?.[name]])), expected);
}

/** The process warnings from now to the test's end, which are then not printed. */
export function hearWarnings(t) {
  const { mock } = t.mock.method(process, 'emitWarning', () => {});
  return () => mock.calls.map(({ arguments: [text, { code }] }) => ({ text, code }));
}
