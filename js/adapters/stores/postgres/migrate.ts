// Applies migrations while workers go on working.
import { sleep, systemClock } from '../../../clock.js';
import { sha256 } from '../../../store/keys.js';
import type { Database, Query } from './database.js';
import { LOCK_NOT_AVAILABLE } from './driver.js';
import { type Index, MIGRATIONS, type Migration } from './migrations.js';

/** Every worker's statement waits behind a migration that waits for a table. */
const LOCK_TIMEOUT_MS = 250;
const PAUSE_BETWEEN_TRIES_MS = 750;
/** Below this, building an index blocks its table for some milliseconds. */
export const SMALL_TABLE_BYTES = 4 * 1024 * 1024;

export const CREATE_MIGRATIONS = `create table queue_contract.migrations (
      number integer primary key,
      applied_at timestamptz not null default now()
    )`;

/** Returns the numbers of the migrations that this call applied. */
export async function migrate(database: Database, migrations = MIGRATIONS): Promise<number[]> {
  // With nothing to do it needs no lock, and no right to create anything.
  const isCurrent = (await currentNumber(database.query, database.schema)) >= migrations.length;
  const applied = isCurrent ? [] : await applyWhenFree(database, migrations);
  await buildIndexes(
    database,
    migrations.flatMap(({ indexes = [] }) => indexes),
  );
  return applied;
}

async function applyWhenFree(database: Database, migrations: readonly Migration[]) {
  const deadline = systemClock.monotonic() + database.timeouts.maintenanceTimeoutMs;
  for (;;) {
    try {
      return await database.transaction((query) => apply(query, database.schema, migrations));
    } catch (error) {
      const isBusy = Object(error).code === LOCK_NOT_AVAILABLE;
      if (!isBusy || systemClock.monotonic() > deadline) throw error;
      await sleep(PAUSE_BETWEEN_TRIES_MS);
    }
  }
}

async function apply(query: Query, schema: string, migrations: readonly Migration[]) {
  await query(`set local lock_timeout = ${LOCK_TIMEOUT_MS}`);
  await query('select pg_advisory_xact_lock($lock::text::bigint)', { lock: lockNamed(schema) });
  const current = await currentNumber(query, schema);
  if (current === 0) await prepareSchema(query, schema);
  const applied: number[] = [];
  for (let number = current + 1; number <= migrations.length; number++) {
    const { statements, indexes = [] } = migrations[number - 1];
    for (const statement of statements) await query(statement);
    for (const index of indexes) {
      const size = `select pg_relation_size('queue_contract.${index.table}')::float8 as bytes`;
      const [{ bytes }] = await query<{ bytes: number }>(size);
      if (bytes < SMALL_TABLE_BYTES) await query(createIndex(index));
    }
    await query('insert into queue_contract.migrations (number) values ($number)', { number });
    applied.push(number);
  }
  for (const { grant } of await query<{ grant: string }>(GRANTS_FOR_NEW_TABLES)) {
    await query(grant);
  }
  return applied;
}

/** A role that could work on the jobs can work on the tables that this transaction has created. */
export const GRANTS_FOR_NEW_TABLES = `
  select format('grant %s on %s to %s', privilege_type, created.oid::regclass,
    case when grantee = 0 then 'public' else grantee::regrole::text end) as "grant"
  from pg_class jobs, aclexplode(jobs.relacl), pg_class created
  join pg_type row_type on row_type.oid = created.reltype
  where jobs.oid = 'queue_contract.jobs'::regclass
    and created.relnamespace = jobs.relnamespace and created.relkind = 'r'
    and row_type.xmin::text = (txid_current() % 4294967296)::text`;

/** Only their table's owner can build them. One whose build was interrupted is there, but invalid. */
const IS_TO_BE_BUILT = `
  select from pg_class owned
  where owned.oid = $table::text::regclass and pg_has_role(owned.relowner, 'usage') and not exists (
    select from pg_index join pg_class on oid = indexrelid
    where indrelid = owned.oid and relname = $name and indisvalid)`;

/** Concurrently, and so outside any transaction. Of several callers one builds, and the rest go on. */
async function buildIndexes(database: Database, indexes: readonly Index[]): Promise<void> {
  const lock = lockNamed(`${database.schema} indexes`);
  const tryLock = 'select where pg_try_advisory_lock($lock::text::bigint)';
  const concurrently = database.driver.isEmbedded ? '' : 'concurrently';
  for (const index of indexes) {
    const wanted = { name: index.name, table: `"${database.schema}".${index.table}` };
    const isToBeBuilt = async (query: Query) => (await query(IS_TO_BE_BUILT, wanted)).length > 0;
    if (!(await isToBeBuilt(database.query))) continue;
    // After a failure the connection is destroyed, and its lock goes with it.
    await database.session(async (query) => {
      if ((await query(tryLock, { lock })).length === 0) return;
      if (await isToBeBuilt(query)) {
        await query(`drop index ${concurrently} if exists queue_contract.${index.name}`);
        await query(createIndex(index, concurrently));
      }
      await query('select pg_advisory_unlock($lock::text::bigint)', { lock });
    });
  }
}

export function createIndex({ name, table, definition }: Index, how = ''): string {
  return `create index ${how} ${name} on queue_contract.${table} ${definition}`;
}

export function lockNamed(name: string): string {
  return sha256(`queue-contract ${name}`).readBigInt64BE().toString();
}

async function currentNumber(query: Query, schema: string): Promise<number> {
  const tables = await query(
    "select from pg_tables where schemaname = $schema and tablename = 'migrations'",
    { schema },
  );
  if (tables.length === 0) return 0;
  const [{ number }] = await query<{ number: number }>(
    'select coalesce(max(number), 0) as number from queue_contract.migrations',
  );
  return number;
}

async function prepareSchema(query: Query, schema: string): Promise<void> {
  const [{ encoding, hasSchema }] = await query<{ encoding: string; hasSchema: boolean }>(
    `select current_setting('server_encoding') as encoding,
      exists (select from pg_namespace where nspname = $schema) as "hasSchema"`,
    { schema },
  );
  // Elsewhere one message with an unusual character could never be recorded.
  if (encoding !== 'UTF8' && encoding !== 'SQL_ASCII') {
    throw new Error(`The store needs a database in UTF8, and this one is in ${encoding}.`);
  }
  // IF NOT EXISTS would still need the right to create a schema.
  if (!hasSchema) await query('create schema queue_contract');
  await query(CREATE_MIGRATIONS);
}
