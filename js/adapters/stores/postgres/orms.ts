// Wraps each database library's transaction as a `Transaction`. The arguments are typed by shape,
// so none of the libraries is a dependency.
import type { Transaction } from '../../../store/records.js';

type Run = (text: string, values: unknown[]) => PromiseLike<Iterable<unknown>>;

/** `rowCount` counts the rows returned, which is all that the store's statements need. */
function transactionOf(caller: string, handle: unknown, method: string, run: Run): Transaction {
  if (typeof Object(handle)[method] !== 'function') {
    throw new TypeError(`${caller} takes that library's transaction, which has \`${method}\`.`);
  }
  return {
    async query(text, values = []) {
      const rows = [...(await run(text, [...values]))] as never[];
      return { rows, rowCount: rows.length };
    },
  };
}

const PLACEHOLDER = /\$(\d+)/g;

/** Wraps a Prisma transaction: the `tx` of `prisma.$transaction(async (tx) => …)`. */
export function fromPrisma(tx: {
  $queryRawUnsafe(text: string, ...values: unknown[]): PromiseLike<unknown>;
}): Transaction {
  const run: Run = (text, values) => tx.$queryRawUnsafe(text, ...values) as Promise<unknown[]>;
  return transactionOf('fromPrisma', tx, '$queryRawUnsafe', run);
}

/**
 * Wraps a Drizzle transaction: the `tx` of `db.transaction(async (tx) => …)`. It works with any of
 * Drizzle's PostgreSQL drivers.
 */
export function fromDrizzle(tx: { execute(query: never): PromiseLike<unknown> }): Transaction {
  return transactionOf('fromDrizzle', tx, 'execute', async (sql, params) => {
    // Using Drizzle's `sql` tag would need an import. Its dialect calls only these two methods of a
    // query.
    const query = { getSQL: () => query, toQuery: () => ({ sql, params }) };
    const result = Object(await tx.execute(query as never));
    return result.rows ?? result;
  });
}

/** Wraps a Kysely transaction: the `trx` of `db.transaction().execute(async (trx) => …)`. */
export function fromKysely(trx: {
  withoutPlugins(): { executeQuery(query: never): PromiseLike<{ rows: unknown[] }> };
}): Transaction {
  return transactionOf('fromKysely', trx, 'withoutPlugins', async (sql, parameters) => {
    const query = { kind: 'RawNode', sqlFragments: [sql], parameters: [] };
    const queryId = { queryId: 'queue-contract' };
    // A plugin may change the rows, as one does that parses every text which looks like JSON.
    const plain = trx.withoutPlugins();
    return (await plain.executeQuery({ sql, parameters, query, queryId } as never)).rows;
  });
}

/** Wraps a Knex transaction: the `trx` of `knex.transaction(async (trx) => …)`. */
export function fromKnex(trx: {
  raw(text: string, values: never): PromiseLike<unknown>;
}): Transaction {
  return transactionOf('fromKnex', trx, 'raw', async (text, values) => {
    const inOrder = Array.from(text.matchAll(PLACEHOLDER), ([, n]) => values[Number(n) - 1]);
    const marked = text.replaceAll('?', '\\?').replace(PLACEHOLDER, '?');
    return Object(await trx.raw(marked, inOrder as never)).rows;
  });
}

/**
 * Wraps a TypeORM transaction: the `manager` of `dataSource.transaction(async (manager) => …)`, or
 * a QueryRunner.
 */
export function fromTypeorm(manager: {
  query(text: string, values: unknown[]): PromiseLike<unknown>;
}): Transaction {
  const run: Run = (text, values) => manager.query(text, values) as Promise<unknown[]>;
  return transactionOf('fromTypeorm', manager, 'query', run);
}

/** Wraps a postgres.js transaction: the inner `sql` of `sql.begin(async (sql) => …)`. */
export function fromPostgresJs(sql: {
  unsafe(text: string, values: never): PromiseLike<Iterable<unknown>>;
}): Transaction {
  const run: Run = (text, values) => sql.unsafe(text, values as never);
  return transactionOf('fromPostgresJs', sql, 'unsafe', run);
}
