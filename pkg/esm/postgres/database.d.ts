import { type Connection, type Driver } from './driver.js';
/**
 * Runs one of the store's own statements, and rejects with a StoreError. The SQL names its tables
 * `queue_contract.jobs` and its parameters `$key`. An absent parameter is null.
 */
export type Query = <Row>(sql: string, parameters?: object) => Promise<Row[]>;
export declare class Database {
    #private;
    readonly schema: string;
    constructor(driver: Driver, schema: string, prepares: boolean);
    get hasOneConnection(): boolean;
    get isEmbedded(): boolean;
    /** For the consumer's statements, which run for every job. */
    readonly prepared: Query;
    /** For a user's calls. Inside a handler's transaction that holds the only connection, they join it. */
    readonly query: Query;
    /** For the store's own transactions, whose statements must each see what others have committed. */
    transaction<T>(work: (query: Query) => Promise<T>): Promise<T>;
    /**
     * For a handler's transaction, which is rolled back when `signal` aborts. Errors stay the
     * client's own here, even those of `query`: they may be the handler's doing, and no outage.
     */
    handlerTransaction(work: (connection: Connection, query: Query) => Promise<void>, signal: AbortSignal): Promise<void>;
}
/** A parameter in milliseconds, as an interval. */
export declare function interval(parameter: string): string;
/** PostgreSQL's text holds no NUL. For text that is only ever shown, it is spelled out instead. */
export declare function withoutNul(text: string | undefined): string | undefined;
