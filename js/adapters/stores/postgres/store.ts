import { LeaseLostError } from '../../../errors.js';
import { optionalType, refuseUnknown, wholeNumber } from '../../../options.js';
import type { JobRecords, TransactionRequest } from '../../../store/records.js';
import { createStore, type Store } from '../../../store/store.js';
import { batchedClaims } from './batched-claims.js';
import { batchedWrites } from './batched-writes.js';
import { completeIn, findCommit, LEASES_TO_COMMIT } from './callers-transaction.js';
import { hasEnded, renew } from './claims.js';
import { Database, type Query } from './database.js';
import { deadLetterRecords } from './dead-letters.js';
import type { Driver, Session } from './driver.js';
import { erase } from './erase.js';
import { history, subjectHistory } from './history.js';
import type { PoolSettings } from './loan.js';
import { migrate } from './migrate.js';
import { withNesting } from './nested-transactions.js';
import { outboxRecords } from './outbox.js';
import { payloadRecords } from './payloads.js';
import { type PGliteDatabase, pgliteDriver } from './pglite-driver.js';
import type { PgPool } from './pool.js';
import { poolDriver } from './pool-driver.js';
import { type PostgresJs, postgresJsPool } from './postgres-js-pool.js';
import { prune } from './prune.js';
import { deadLetter, IS_HELD, settle } from './settlements.js';
import { checkSchema } from './sql.js';
import { outcomes, status } from './status.js';
import { cancelStep } from './steps.js';

export interface StoreOptions {
  /** The PostgreSQL schema that holds the tables. Default `queue_contract`. */
  readonly schema?: string | undefined;
  /** By default they are used, except behind a pooler such as PgBouncer, which may not keep them. */
  readonly preparedStatements?: boolean | undefined;
  /**
   * How long a statement about one job or payload may take, before it is cancelled and its
   * connection destroyed. Getting a connection may take three times as long. Default 10 s.
   */
  readonly timeoutMs?: number | undefined;
  /** The same for a statement that may read a whole table, as in `status`. Default 10 minutes. */
  readonly maintenanceTimeoutMs?: number | undefined;
}

type Client = PgPool | PostgresJs | PGliteDatabase;

/** Keeps job records in PostgreSQL. The client stays the caller's to close. */
export function postgresStore(client: Client, options: StoreOptions = {}): Store {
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
  return createStore({
    jobs: jobRecords(database),
    deadLetters: deadLetterRecords(database),
    payloads: payloadRecords(database.query),
    outbox: outboxRecords(database),
    migrate: () => migrate(database),
    history: history.bind(null, database.query),
    subjectHistory: subjectHistory.bind(null, database.maintenance),
    status: status.bind(null, database.maintenance),
    outcomes: outcomes.bind(null, database),
    erase: erase.bind(null, database),
    prune: prune.bind(null, database),
  });
}

function driverOf(client: Client, settings: PoolSettings): Driver {
  if (typeof client === 'function' && 'reserve' in client) {
    const sql = client as PostgresJs;
    const prepares = settings.prepares ?? sql.options.prepare;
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

/** It changes nothing, yet fails on a replica, or without the newest tables or the right to write. */
const PROBE = 'update queue_contract.jobs set cohort = 0 where false';

function jobRecords(database: Database): JobRecords {
  const query = database.prepared;
  return {
    probe: async () => void (await query(PROBE)),
    claim: batchedClaims(query, database.driver.isEmbedded),
    ...batchedWrites(query),
    renew: renew.bind(null, query),
    deadLetter: deadLetter.bind(null, query),
    hasEnded: hasEnded.bind(null, query),
    cancelStep: cancelStep.bind(null, query),
    transact: transact.bind(null, database),
    completeIn: completeIn.bind(null, database),
    findCommit: findCommit.bind(null, query),
  };
}

const LOCK = `select from queue_contract.jobs where ${IS_HELD} for no key update`;

function transact(database: Database, { lease, signal, timeoutMs, work }: TransactionRequest) {
  // With no second connection to renew a lease on, the row's lock keeps other processes off.
  const needsLock = database.driver.hasOneConnection && !database.driver.isEmbedded;
  const commitMs = LEASES_TO_COMMIT * lease.leaseMs;
  async function workAndComplete(session: Session, query: Query) {
    if (needsLock && (await query(LOCK, lease)).length === 0) throw new LeaseLostError();
    const command = await withNesting(session, work);
    if (!(await settle(query, command, session.idleLimit(commitMs)))) throw new LeaseLostError();
  }
  // A worker that is alive ends its own transaction first, and so reports the timeout as one.
  return database.handlerTransaction(workAndComplete, { signal, idleMs: timeoutMs + commitMs });
}
