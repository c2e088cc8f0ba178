import { type Connection, type Driver, type TransactionOptions } from './driver.js';
/**
 * Runs one of the store's own statements, and rejects with a StoreError. The SQL names its tables
 * `queue_contract.jobs` and its parameters `$key`. An absent parameter is null. It returns only the
 * types in PARSERS, whose text no setting of the server's changes: see sql.ts.
 */
export type Query = <Row>(sql: string, parameters?: object) => Promise<Row[]>;
export interface Timeouts {
    /** For a statement about one job or payload. */
    readonly timeoutMs: number;
    /** For one that may read or change a whole table. */
    readonly maintenanceTimeoutMs: number;
}
export declare class Database {
    #private;
    readonly driver: Driver;
    readonly schema: string;
    readonly timeouts: Timeouts;
    /** The code of the latest error, which tells a probe what to try. */
    lastFailure: string | undefined;
    constructor(client: object, driver: Driver, schema: string, timeouts: Timeouts);
    /** For the consumer's statements, which run for every job. */
    readonly prepared: Query;
    /** For a user's calls. Inside a handler's transaction that holds the only connection, they join it. */
    readonly query: Query;
    readonly maintenance: Query;
    /** For the store's own transactions, whose statements must each see what others have committed. */
    transaction<T>(work: (query: Query) => Promise<T>): Promise<T>;
    /**
     * For a handler's transaction. Errors stay the client's own here, even those of `query`: they may
     * be the handler's doing, and no outage.
     */
    handlerTransaction(work: (session: Connection, query: Query) => Promise<void>, options: TransactionOptions & {
        readonly signal: AbortSignal;
    }): Promise<void>;
}
