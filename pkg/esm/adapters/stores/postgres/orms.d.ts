import type { Transaction } from '../../../store/records.js';
/** For the argument of `prisma.$transaction(async (tx) => …)`. */
export declare function fromPrisma(tx: {
    $queryRawUnsafe(text: string, ...values: unknown[]): PromiseLike<unknown>;
}): Transaction;
/** For the argument of `db.transaction(async (tx) => …)`, on any of Drizzle's PostgreSQL drivers. */
export declare function fromDrizzle(tx: {
    execute(query: never): PromiseLike<unknown>;
}): Transaction;
/** For the argument of `db.transaction().execute(async (trx) => …)`. */
export declare function fromKysely(trx: {
    executeQuery(query: never): PromiseLike<{
        rows: unknown[];
    }>;
}): Transaction;
/** For the argument of `knex.transaction(async (trx) => …)`. */
export declare function fromKnex(trx: {
    raw(text: string, values: never): PromiseLike<unknown>;
}): Transaction;
/** For the argument of `dataSource.transaction(async (manager) => …)`, or a QueryRunner. */
export declare function fromTypeorm(manager: {
    query(text: string, values: unknown[]): PromiseLike<unknown>;
}): Transaction;
/** For the argument of `sql.begin(async (sql) => …)`. */
export declare function fromPostgresJs(sql: {
    unsafe(text: string, values: never): PromiseLike<Iterable<unknown>>;
}): Transaction;
