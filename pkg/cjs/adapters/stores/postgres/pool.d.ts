import { StoreError } from '../../../errors.js';
export interface PgClient {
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
    /** Of postgres.js, which does not say which of its connections it has lent. */
    readonly isForOneLoan?: boolean;
    cancelRunning?(): void;
}
/** The part of `pg.Pool` that the store uses. */
export interface PgPool {
    readonly options: {
        readonly max?: number | undefined;
    };
    connect(): Promise<PgClient>;
    on(event: 'error', listener: () => void): unknown;
}
export declare function missedDeadline(what: string, ms: number): StoreError;
export declare class Connections {
    #private;
    constructor(pool: PgPool, connectMs: number);
    heardFrom(client: PgClient): void;
    /** Other connections have probably gone silent too, and each would cost a deadline to find out. */
    noteSilence(): void;
    /** Whether it has not been heard from since another went silent. */
    isSuspect(client: PgClient): boolean;
    bytesRead(client: PgClient): number | undefined;
    acquire(): Promise<PgClient>;
    /** The pool alone would say goodbye, and on a silent socket wait for ever for the answer. */
    destroy(client: PgClient): void;
    /** Asks the server to cancel what `client` is running. It takes no place in the pool. */
    cancel(client: PgClient, withinMs: number): void;
}
