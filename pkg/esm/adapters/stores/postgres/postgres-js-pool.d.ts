import type { PgPool } from './pool.js';
/** The part of postgres.js that the store uses. */
export interface PostgresJs {
    readonly options: {
        readonly max: number;
        readonly prepare: boolean;
    };
    reserve(): Promise<unknown>;
}
export declare function postgresJsPool(sql: PostgresJs): PgPool;
