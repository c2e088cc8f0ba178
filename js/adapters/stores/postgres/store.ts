import { optionalType, refuseUnknown, wholeNumber } from '../../../options.js';
import type { Change, StoreAdapter } from '../../../store/adapter.js';
import { createStore, type Store } from '../../../store/store.js';
import { Database } from './database.js';
import type { PostgresDriver } from './driver.js';
import { lists } from './lists.js';
import type { PoolSettings } from './loan.js';
import { migrate } from './migrate.js';
import { offloadRecords } from './offloads.js';
import { outboxRecords } from './outbox.js';
import { payloadRecords } from './payloads.js';
import { type PGliteDatabase, pgliteDriver } from './pglite-driver.js';
import type { PgPool } from './pool.js';
import { poolDriver } from './pool-driver.js';
import { type PostgresJs, postgresJsPool } from './postgres-js-pool.js';
import { probe } from './probe.js';
import { pulseRecords } from './pulses.js';
import { read } from './read.js';
import { removeExpired, removeJobs, writeAndForget } from './removal.js';
import { catchUpSequences } from './sequences.js';
import { bytea, checkSchema, DURABLY } from './sql.js';
import { outcomes, status } from './status.js';
import { transactions } from './transactions.js';
import { unfinishedBounds } from './unfinished.js';
import { write } from './write.js';

/** The options of `postgresStore`. */
export interface StoreOptions {
  /**
   * The PostgreSQL schema that holds the tables. Stores with different schemas share nothing.
   * Default `queue_contract`.
   */
  readonly schema?: string | undefined;
  /**
   * Whether to prepare the statements that run for every job, which saves planning them each time.
   * By default they are prepared, except behind a pooler such as PgBouncer, which may not keep
   * them. Nor are they if postgres.js has `prepare: false`.
   */
  readonly preparedStatements?: boolean | undefined;
  /**
   * How long a statement about one job or payload may take, before it is cancelled and its
   * connection destroyed. Getting a connection may take three times as long. Default 10 s.
   */
  readonly timeoutMs?: number | undefined;
  /**
   * How long a statement that may read a whole table, as in `status`, may take before it is
   * cancelled. Default 10 minutes.
   */
  readonly maintenanceTimeoutMs?: number | undefined;
}

type PostgresClient = PgPool | PostgresJs | PGliteDatabase;

/**
 * Makes a store that keeps its records in PostgreSQL, through a `pg.Pool`, postgres.js or PGlite.
 * The store never closes the client.
 */
export function postgresStore(client: PostgresClient, options: StoreOptions = {}): Store {
  const {
    schema = 'queue_contract',
    preparedStatements: prepares,
    timeoutMs = 10_000,
    maintenanceTimeoutMs = 600_000,
    ...rest
  } = options;
  refuseUnknown(rest, 'postgresStore');
  checkSchema(schema);
  optionalType(prepares, 'boolean', 'preparedStatements');
  wholeNumber(timeoutMs, 'timeoutMs', 1);
  wholeNumber(maintenanceTimeoutMs, 'maintenanceTimeoutMs', 1);
  const driver = driverOf(client, { timeoutMs, prepares });
  const database = new Database(client, driver, schema, { timeoutMs, maintenanceTimeoutMs });
  return createStore(postgresAdapter(database));
}

function driverOf(client: PostgresClient, settings: PoolSettings): PostgresDriver {
  if (typeof client === 'function' && 'reserve' in client) {
    const sql = client as PostgresJs;
    const prepares = settings.prepares ?? (sql.options.prepare ? undefined : false);
    return poolDriver(postgresJsPool(sql), { ...settings, prepares });
  }
  if (typeof client === 'object' && client !== null) {
    if ('waitReady' in client) return pgliteDriver(client);
    if ('totalCount' in client) return poolDriver(client as PgPool, settings);
  }
  throw new TypeError(
    'postgresStore takes a pg.Pool or a PGlite, or postgres.js, not a single client or a URL.',
  );
}

/** A larger batch saves little more, and the server would sit idle while Node fills it. */
const MOST_IN_A_BATCH = 32;

/**
 * SQLSTATEs for which a single change in a batch may be to blame: a bad value, a constraint, a
 * deadlock, a security policy, a size limit, a lock, `statement_timeout` or a trigger. The batch
 * has been rolled back, so each change is then written alone.
 */
const SINGLE_CHANGE_FAULTS = /^(22|23|40[0P]01|42501|54|55P03|57014|P0)/;

const LEAVE_TOMBSTONE = `
  insert into queue_contract.tombstones (hash) values ($hash::text::bytea)
  on conflict (hash) do update set created_at = now() returning ${DURABLY}`;

function postgresAdapter(database: Database): StoreAdapter {
  const boundsOf = unfinishedBounds(database.maintenance);
  const queryFor = (isShared: boolean) => (isShared ? database.prepared : database.query);
  const writeAll = (changes: readonly Change[], isShared: boolean) =>
    changes.some(({ forgets }) => forgets)
      ? writeAndForget(database, changes)
      : write(queryFor(isShared), changes);
  return {
    mostInABatch: MOST_IN_A_BATCH,
    read: (wanted, isShared) => read(queryFor(isShared), wanted, database.driver.isEmbedded),
    write: (changes, isShared) =>
      writeAll(changes, isShared).catch((error) => {
        if (changes.length === 1 || !SINGLE_CHANGE_FAULTS.test(error.code)) throw error;
        return changes.map(async (change) => (await writeAll([change], isShared))[0]);
      }),
    ...lists(database, boundsOf),
    pulses: pulseRecords(database.query),
    offloads: offloadRecords(database.query),
    payloads: payloadRecords(database.query),
    transactions: transactions(database),
    outbox: outboxRecords(database),
    async migrate(onProgress) {
      const applied = await migrate(database, onProgress);
      await catchUpSequences(database.maintenance);
      return applied;
    },
    probe: () => probe(database),
    status: (query) => status(database.maintenance, boundsOf, query),
    outcomes: (query) => outcomes(database, query),
    leaveTombstone: async (hash) =>
      void (await database.query(LEAVE_TOMBSTONE, { hash: bytea(hash) })),
    removeJobs: (jobs) => removeJobs(database, jobs),
    removeExpired: (expiry) => removeExpired(database, expiry),
  };
}
