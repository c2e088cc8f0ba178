import { Transaction } from './consumer.js';
import { Store } from '../shared/store.js';
export { ActionOptions, Activity, ConsumerHealth, ConsumerStatus, Correction, DeadLetter, DeadLetterFilter, DeadLetterGroup, DeadLetterState, Erased, HistoryEvent, JobHistory, MigrationProgress, Outbox, OutboxOptions, OutcomeCounts, Pruned, RedriveReport, RelayOptions, Resolution, ResolveReport, Retention, SearchResult } from '../shared/store.js';
export { StoreError } from '../shared/errors2.js';
export { CorrectionError } from '../shared/correction-error.js';
import '../shared/offloads.js';
import '../shared/delivery.js';
import '../shared/contract-types.js';
import '../shared/checks.js';
import '../shared/errors.js';
import '../shared/catalog-types.js';
import '../shared/envelope.js';

/** Wraps a Prisma transaction: the `tx` of `prisma.$transaction(async (tx) => …)`. */
declare function fromPrisma(tx: {
    $queryRawUnsafe(text: string, ...values: unknown[]): PromiseLike<unknown>;
}): Transaction;
/**
 * Wraps a Drizzle transaction: the `tx` of `db.transaction(async (tx) => …)`. It works with any of
 * Drizzle's PostgreSQL drivers.
 */
declare function fromDrizzle(tx: {
    execute(query: never): PromiseLike<unknown>;
}): Transaction;
/** Wraps a Kysely transaction: the `trx` of `db.transaction().execute(async (trx) => …)`. */
declare function fromKysely(trx: {
    withoutPlugins(): {
        executeQuery(query: never): PromiseLike<{
            rows: unknown[];
        }>;
    };
}): Transaction;
/** Wraps a Knex transaction: the `trx` of `knex.transaction(async (trx) => …)`. */
declare function fromKnex(trx: {
    raw(text: string, values: never): PromiseLike<unknown>;
}): Transaction;
/**
 * Wraps a TypeORM transaction: the `manager` of `dataSource.transaction(async (manager) => …)`, or
 * a QueryRunner.
 */
declare function fromTypeorm(manager: {
    query(text: string, values: unknown[]): PromiseLike<unknown>;
}): Transaction;
/** Wraps a postgres.js transaction: the inner `sql` of `sql.begin(async (sql) => …)`. */
declare function fromPostgresJs(sql: {
    unsafe(text: string, values: never): PromiseLike<Iterable<unknown>>;
}): Transaction;

interface PGliteQueryable {
    query(text: string, values?: unknown[], options?: {
        parsers?: Record<number, (text: string) => unknown>;
    }): Promise<{
        rows: unknown[];
        affectedRows?: number;
    }>;
}
/** The part of PGlite that the store uses. */
interface PGliteDatabase extends PGliteQueryable {
    readonly waitReady: Promise<void>;
    transaction<T>(work: (transaction: PGliteQueryable) => Promise<T>): Promise<T>;
}

interface PgClient {
    query(config: {
        text: string;
        values?: unknown[] | undefined;
        name?: string | undefined;
        types?: {
            getTypeParser(type: number): (text: string) => unknown;
        } | undefined;
    }): Promise<{
        rows: unknown[];
        rowCount: number | null;
    }>;
    release(destroy?: boolean): void;
    /**
     * True for postgres.js. It does not say which connection it has lent, so each loan gets a new
     * client object.
     */
    readonly isForOneLoan?: boolean;
    cancelRunning?(): void;
    /** Whether pg asks for every result in binary. */
    readonly binary?: boolean;
}
/** The part of `pg.Pool` that the store uses. */
interface PgPool {
    /** Every pool has it, but older type declarations of `pg` leave it out. */
    readonly options?: {
        readonly max?: number | undefined;
    };
    connect(): Promise<PgClient>;
    on(event: 'error', listener: () => void): unknown;
}

/** The part of postgres.js that the store uses. */
interface PostgresJs {
    readonly options: {
        readonly max: number;
        readonly prepare: boolean;
    };
    reserve(): Promise<unknown>;
}

/** The options of `postgresStore`. */
interface StoreOptions {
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
declare function postgresStore(client: PostgresClient, options?: StoreOptions): Store;

export { Store, fromDrizzle, fromKnex, fromKysely, fromPostgresJs, fromPrisma, fromTypeorm, postgresStore };
export type { StoreOptions };
