import { type Store } from '../../../store/store.js';
import { type PGliteDatabase } from './pglite-driver.js';
import type { PgPool } from './pool.js';
import { type PostgresJs } from './postgres-js-pool.js';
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
export declare function postgresStore(client: Client, options?: StoreOptions): Store;
export {};
