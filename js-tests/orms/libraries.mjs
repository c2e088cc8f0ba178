// One face for each database library. `open(url, max)` gives:
//
//   transaction(work)   calls `work(handle, insert)`, where `insert(id)` adds an invoice the library's way
//   outside             a handle that is in no transaction
//   pool                the library's connections, where the store can share them
//   close()
import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import pg from 'pg';
import {
  fromDrizzle,
  fromKnex,
  fromKysely,
  fromPostgresJs,
  fromPrisma,
  fromTypeorm,
} from 'queue-contract/postgres';

const require = createRequire(import.meta.url);
const newPool = (connectionString, max) =>
  new pg.Pool({ connectionString, max }).on('error', () => {});

/** Generating needs no schema engine, and naming any program as one keeps Prisma from fetching it. */
export function generatePrismaClient() {
  const schema = fileURLToPath(new URL('./schema.prisma', import.meta.url));
  const command = [require.resolve('prisma/build/index.js'), 'generate', '--schema', schema];
  const settings = { PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: '1' };
  return promisify(execFile)(process.execPath, command, { env: { ...process.env, ...settings } });
}

const postgresJs = (name) => async (url, max) => {
  const { default: postgres } = await import(name);
  const sql = postgres(url, { max, onnotice() {}, transform: postgres.pascal });
  return {
    pool: name === 'postgres' ? sql : undefined,
    outside: fromPostgresJs(sql),
    transaction: (work) =>
      sql.begin((tx) => work(fromPostgresJs(tx), (id) => tx`insert into invoices values (${id})`)),
    close: () => sql.end(),
  };
};

async function drizzleOn(driver, pool) {
  const { pgTable, text } = await import('drizzle-orm/pg-core');
  const invoices = pgTable('invoices', { id: text() });
  const db = (await import(`drizzle-orm/${driver}`)).drizzle(pool);
  return {
    pool: pool instanceof pg.Pool ? pool : undefined,
    outside: fromDrizzle(db),
    transaction: (work) =>
      db.transaction((tx) => work(fromDrizzle(tx), (id) => tx.insert(invoices).values({ id }))),
    close: () => pool.end(),
  };
}

export const LIBRARIES = {
  async pg(url, max) {
    const pool = newPool(url, max);
    async function transaction(work) {
      const client = await pool.connect();
      try {
        await client.query('begin');
        await work(client, (id) => client.query('insert into invoices values ($1)', [id]));
        await client.query('commit');
      } catch (error) {
        await client.query('rollback');
        throw error;
      } finally {
        client.release();
      }
    }
    return { pool, outside: pool, transaction, close: () => pool.end() };
  },

  'postgres.js 4': postgresJs('postgres'),
  'postgres.js 3': postgresJs('postgres-3'),

  async Prisma(url, max) {
    const { PrismaClient } = require('../../node_modules/.cache/queue-contract-prisma');
    const { PrismaPg } = await import('@prisma/adapter-pg');
    const pool = newPool(url, max);
    const prisma = new PrismaClient({ adapter: new PrismaPg(pool) });
    const patient = { maxWait: 60_000, timeout: 60_000 };
    const insertIn = (tx) => (id) => tx.invoices.create({ data: { id } });
    return {
      pool,
      outside: fromPrisma(prisma),
      transaction: (work) =>
        prisma.$transaction((tx) => work(fromPrisma(tx), insertIn(tx)), patient),
      close: () => prisma.$disconnect().then(() => pool.end()),
    };
  },

  Drizzle: (url, max) => drizzleOn('node-postgres', newPool(url, max)),
  'Drizzle on postgres.js': async (url, max) =>
    drizzleOn('postgres-js', (await import('postgres-3')).default(url, { max })),

  async Kysely(url, max) {
    const { CamelCasePlugin, Kysely, ParseJSONResultsPlugin, PostgresDialect } = await import(
      'kysely'
    );
    const pool = newPool(url, max);
    const dialect = new PostgresDialect({ pool });
    const db = new Kysely({
      dialect,
      plugins: [new CamelCasePlugin(), new ParseJSONResultsPlugin()],
    });
    const insertIn = (trx) => (id) => trx.insertInto('invoices').values({ id }).execute();
    return {
      pool,
      outside: fromKysely(db),
      transaction: (work) =>
        db.transaction().execute((trx) => work(fromKysely(trx), insertIn(trx))),
      close: () => pool.end(),
    };
  },

  async Knex(connection, max) {
    const knex = require('knex')({ client: 'pg', connection, pool: { min: 0, max } });
    return {
      outside: fromKnex(knex),
      transaction: (work) =>
        knex.transaction((trx) => work(fromKnex(trx), (id) => trx('invoices').insert({ id }))),
      close: () => knex.destroy(),
    };
  },

  async TypeORM(url, poolSize) {
    const { DataSource, EntitySchema } = require('typeorm');
    const columns = { id: { type: 'text', primary: true } };
    const entities = [new EntitySchema({ name: 'invoices', columns })];
    const source = await new DataSource({ type: 'postgres', url, poolSize, entities }).initialize();
    const insertIn = (manager) => (id) => manager.insert('invoices', { id });
    return {
      pool: source.driver.master,
      outside: fromTypeorm(source.manager),
      transaction: (work) => source.transaction((tx) => work(fromTypeorm(tx), insertIn(tx))),
      close: () => source.destroy(),
    };
  },
};
