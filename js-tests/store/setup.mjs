// Gives each test a store of its own, and consumers on it.
import { after, afterEach, before, describe } from 'node:test';
import { PGlite } from '@electric-sql/pglite';
import postgres from 'postgres';
import { postgresStore, StoreError } from 'queue-contract/postgres';
import { createStore } from 'queue-contract/store';
import {
  createGate,
  intercepted,
  memoryAdapter,
  systemClock,
  Tables,
  virtualClock,
  withConsumers,
} from '../../pkg/esm/internals.js';
import { skipWithoutPostgres, startPostgres } from '../support/postgres.mjs';

export { assertHas, DAY_MS, digest, REVIEW, throwing } from '../../pkg/esm/internals.js';
export { virtualClock };

// Each of these gives `define` a function `open`, which makes a setup. Its `clock` is the consumers'.

export function inMemory(define) {
  describe('in memory', () => {
    afterEach(openGates);
    define(async () => openMemory());
  });
}

export function onPGlite(define, newClock = () => systemClock) {
  describe('on PGlite', () => {
    let database;
    before(async () => {
      database = await PGlite.create();
    });
    afterEach(openGates);
    after(() => database.close());
    define(() => openDatabase(database, newClock()));
  });
}

/** Here `open` may be given the options of a pool, and of the store. */
export function onServer(define, newClock = () => systemClock) {
  describe('on PostgreSQL', { skip: skipWithoutPostgres }, () => {
    let server;
    let pool;
    before(async () => {
      server = await startPostgres();
      pool = server.pool();
    });
    afterEach(openGates);
    after(() => server.stop());
    define(async (options, storeOptions) => ({
      server,
      ...(await openDatabase(options ? server.pool(options) : pool, newClock(), storeOptions)),
    }));
  });
}

/** The store is on postgres.js, which is told to rename columns. The tests' own SQL goes through `pg`. */
export function onPostgresJs(define, newClock = () => systemClock) {
  describe('on postgres.js', { skip: skipWithoutPostgres }, () => {
    let server;
    let pool;
    let sql;
    before(async () => {
      server = await startPostgres();
      pool = server.pool();
      sql = postgres(server.url, { onnotice() {}, transform: postgres.camel });
    });
    afterEach(openGates);
    after(() => sql.end({ timeout: 0 }).finally(server.stop));
    define(async () => ({ server, ...(await openDatabase(pool, newClock(), {}, sql)) }));
  });
}

export function onEachDatabase(define) {
  onPGlite(define);
  onServer(define);
}

const holds = (whole, text) =>
  [text, Buffer.from(text).toString('hex')].some((form) => whole.includes(form));

/** The store and its consumers are on one virtual clock. */
export function openMemory() {
  const clock = virtualClock();
  let agedMs = 0;
  const tables = new Tables(() => clock.now() + agedMs);
  const rows = () => ({
    jobs: [...tables.jobs.values()],
    steps: [...tables.steps.values()].flatMap((steps) => [...steps]),
    dead_letters: [...tables.letters].map(([id, letter]) => ({
      ...letter,
      ...tables.contents.get(id),
    })),
    audit: tables.trail,
    payloads: [...tables.payloads.values()],
    offloads: [...tables.offloads.values()],
    tombstones: [...tables.tombstones],
  });
  const asText = (row) =>
    JSON.stringify(row, (_, value) =>
      value?.type === 'Buffer' ? Buffer.from(value.data).toString('hex') : value,
    );
  return {
    ...withConsumers(createStore(memoryAdapter(tables), clock), clock),
    now: tables.now,
    async makeDue() {
      for (const job of tables.jobs.values()) job.dueAt = tables.now();
    },
    async age(ms) {
      agedMs += ms;
    },
    dump: () => Object.values(rows()).flat().map(asText),
    tablesHolding: async (text) =>
      TABLES.filter((table) => rows()[table].some((row) => holds(asText(row), text))),
  };
}

export const TABLES = [
  'jobs',
  'steps',
  'dead_letters',
  'audit',
  'payloads',
  'offloads',
  'tombstones',
];

let schemas = 0;

async function openDatabase(client, clock, options, storeClient = client) {
  const schema = `test_${++schemas}`;
  const store = postgresStore(storeClient, { schema, ...options });
  await store.migrate();
  /** `@jobs` stands for that table of this setup's schema. */
  const sql = async (text, values) =>
    (await client.query(text.replaceAll('@', `${schema}.`), values)).rows;
  const rowsOf = async (table) =>
    (await sql(`select whole::text from @${table} whole`)).map(({ whole }) => whole);

  return {
    ...withConsumers(store, clock),
    client,
    schema,
    sql,
    /** The time by the store's clock. */
    now: Date.now,
    /** Ends every backoff and lease. */
    makeDue: () => sql('update @jobs set due_at = now()'),
    /** As if `ms` had passed for the store. */
    async age(ms) {
      const tables = await sql(
        `select table_name as name, string_agg(format('%s = %1$s - $1::interval', column_name), ', ') as changes
        from information_schema.columns
        where table_schema = $1 and data_type like 'timestamp%' group by 1`,
        [schema],
      );
      for (const { name, changes } of tables)
        await sql(`update @${name} set ${changes}`, [`${ms / 1000} s`]);
      // The server's start cannot be moved, and a lease from before it would be given more time.
      await sql(
        "update @jobs set updated_at = greatest(updated_at, pg_postmaster_start_time()) where state = 'running'",
      );
    },
    dump: async () => (await Promise.all(TABLES.map(rowsOf))).flat(),
    /** The names of the tables that hold `text` in any column, as text or as bytes. */
    async tablesHolding(text) {
      const found = [];
      for (const table of TABLES) {
        if ((await rowsOf(table)).some((row) => holds(row, text))) found.push(table);
      }
      return found;
    },
  };
}

/** The same store, whose consumers' calls pass through `line.carry(send, method)`. */
export function overLine(store) {
  const line = { carry: (send) => send() };
  return Object.assign(line, {
    store: intercepted(store, (send, method) => line.carry(send, method)),
    use: (carry) => Object.assign(line, { carry }),
    cut: () => line.use(reset),
    mend: () => line.use((send) => send()),
  });
}

export const reset = () => Promise.reject(new StoreError('reset', { code: 'ECONNRESET' }));

const gates = [];

/** A handler that a failed test left waiting would keep the process alive until its timeout. */
function openGates() {
  for (const open of gates.splice(0)) open();
}

export function gate() {
  const made = createGate();
  gates.push(made.open);
  return made;
}

/** The process warnings from now to the test's end, which are then not printed. */
export function hearWarnings(t) {
  const { mock } = t.mock.method(process, 'emitWarning', () => {});
  return () => mock.calls.map(({ arguments: [text, { code }] }) => ({ text, code }));
}
