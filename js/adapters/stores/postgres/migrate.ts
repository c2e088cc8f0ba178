// Applies migrations in one transaction, so that an interrupted run leaves the database as it was.
import { sleep, systemClock } from '../../../clock.js';
import { sha256 } from '../../../sha256.js';
import type { MigrationProgress } from '../../../store/adapter.js';
import type { Database } from './database.js';
import { LOCK_NOT_AVAILABLE } from './driver.js';
import { MIGRATIONS, type Migration, refuseNewer } from './migrations.js';
import type { Query } from './sql.js';

/**
 * Kept short, because while a migration waits for a table's lock, every other statement on that
 * table waits behind it.
 */
const LOCK_TIMEOUT_MS = 250;
const PAUSE_BETWEEN_TRIES_MS = 750;

type OnProgress = (progress: MigrationProgress) => void;

/** The store's statements use `as materialized`, which the migrations themselves would not show. */
export const IS_TOO_OLD = "current_setting('server_version_num')::integer < 120000";
export const TOO_OLD = 'The store needs PostgreSQL 12 or later.';

export const CREATE_MIGRATIONS = `create table queue_contract.migrations (
      number integer primary key,
      applied_at timestamptz not null default now()
    )`;

/** Returns the numbers of the migrations that this call applied. */
export async function migrate(
  database: Database,
  onProgress: OnProgress,
  migrations = MIGRATIONS,
): Promise<number[]> {
  // Check first, so that an up-to-date database needs no lock and no right to create anything.
  const current = await currentNumber(database.query, database.schema);
  refuseNewer(current);
  if (current >= migrations.length) return [];
  const deadline = systemClock.monotonic() + database.timeouts.maintenanceTimeoutMs;
  for (;;) {
    try {
      return await database.transaction((query) =>
        apply(query, database.schema, migrations, onProgress),
      );
    } catch (error) {
      const isBusy = Object(error).code === LOCK_NOT_AVAILABLE;
      if (!isBusy || systemClock.monotonic() > deadline) throw error;
      await sleep(PAUSE_BETWEEN_TRIES_MS);
    }
  }
}

/** A migration's statements, grouped into tasks whose names are shown as progress. */
export function tasksOf({ statements, backfills = {}, indexes = [] }: Migration, number: number) {
  const record = `insert into queue_contract.migrations (number) values (${number})`;
  const tasks: [string, ...string[]][] = [
    ['changing the tables', ...statements, record],
    ...Object.entries(backfills),
    ...indexes.map(({ name, table, definition }): [string, string] => [
      `building the index ${name}`,
      `create index if not exists ${name} on queue_contract.${table} ${definition}`,
    ]),
  ];
  return tasks.map(([task, ...sql]) => ({ number, task: `Migration ${number}: ${task}`, sql }));
}

async function apply(
  query: Query,
  schema: string,
  migrations: readonly Migration[],
  onProgress: OnProgress,
) {
  await query(`set local lock_timeout = ${LOCK_TIMEOUT_MS}`);
  await query("set local client_min_messages = 'warning'");
  await query('select pg_advisory_xact_lock($lock::text::bigint)', { lock: lockNamed(schema) });
  if ((await query(`select where ${IS_TOO_OLD}`)).length > 0) throw new Error(TOO_OLD);
  const current = await currentNumber(query, schema);
  if (current === 0) await prepareSchema(query, schema);
  const tasks = migrations.flatMap((migration, at) =>
    at < current ? [] : tasksOf(migration, at + 1),
  );
  for (const [done, { task, sql }] of tasks.entries()) {
    onProgress({ task, done, total: tasks.length });
    for (const statement of sql) await query(statement);
  }
  for (const { grant } of await query<{ grant: string }>(GRANTS_FOR_NEW_TABLES)) {
    await query(grant);
  }
  return [...new Set(tasks.map(({ number }) => number))];
}

/**
 * Generates the GRANT statements that give each role the same rights on the tables created in this
 * transaction as it has on `jobs`.
 */
export const GRANTS_FOR_NEW_TABLES = `
  select format('grant %s on %s to %s', privilege_type, created.oid::regclass,
    case when grantee = 0 then 'public' else grantee::regrole::text end) as "grant"
  from pg_class jobs, aclexplode(jobs.relacl), pg_class created
  join pg_type row_type on row_type.oid = created.reltype
  where jobs.oid = 'queue_contract.jobs'::regclass
    and created.relnamespace = jobs.relnamespace and created.relkind = 'r'
    and row_type.xmin::text = (txid_current() % 4294967296)::text`;

export function lockNamed(name: string): string {
  return BigInt.asIntN(64, BigInt(`0x${sha256(`queue-contract ${name}`).slice(0, 16)}`)).toString();
}

async function currentNumber(query: Query, schema: string): Promise<number> {
  const tables = await query(
    // The column tells the store's table from one that another migration tool has made.
    `select from pg_attribute join pg_class on attrelid = pg_class.oid
      join pg_namespace on relnamespace = pg_namespace.oid
    where nspname = $schema and relname = 'migrations' and attname = 'number'`,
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
  // In any other encoding, a message with an unusual character could never be recorded.
  if (encoding !== 'UTF8' && encoding !== 'SQL_ASCII') {
    throw new Error(`The store needs a database in UTF8, and this one is in ${encoding}.`);
  }
  // IF NOT EXISTS would still need the right to create a schema.
  if (!hasSchema) await query('create schema queue_contract');
  await query(CREATE_MIGRATIONS);
}
