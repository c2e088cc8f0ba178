// Each library's transaction as a `Transaction`. They are taken by shape, so none is a dependency.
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

/** For the argument of `prisma.$transaction(async (tx) => …)`. */
export function fromPrisma(tx: {
  $queryRawUnsafe(text: string, ...values: unknown[]): PromiseLike<unknown>;
}): Transaction {
  const run: Run = (text, values) => tx.$queryRawUnsafe(text, ...values) as Promise<unknown[]>;
  return transactionOf('fromPrisma', tx, '$queryRawUnsafe', run);
}

/** For the argument of `db.transaction(async (tx) => …)`, on any of Drizzle's PostgreSQL drivers. */
export function fromDrizzle(tx: { execute(query: never): PromiseLike<unknown> }): Transaction {
  return transactionOf('fromDrizzle', tx, 'execute', async (sql, params) => {
    // Drizzle's `sql` tag would have to be imported. This is all that its dialect asks of a query.
    const query = { getSQL: () => query, toQuery: () => ({ sql, params }) };
    const result = Object(await tx.execute(query as never));
    return result.rows ?? result;
  });
}

/** For the argument of `db.transaction().execute(async (trx) => …)`. */
export function fromKysely(trx: {
  executeQuery(query: never): PromiseLike<{ rows: unknown[] }>;
}): Transaction {
  return transactionOf('fromKysely', trx, 'executeQuery', async (sql, parameters) => {
    const query = { kind: 'RawNode', sqlFragments: [sql], parameters: [] };
    const queryId = { queryId: 'queue-contract' };
    return (await trx.executeQuery({ sql, parameters, query, queryId } as never)).rows;
  });
}

/** For the argument of `knex.transaction(async (trx) => …)`. */
export function fromKnex(trx: {
  raw(text: string, values: never): PromiseLike<unknown>;
}): Transaction {
  return transactionOf('fromKnex', trx, 'raw', async (text, values) => {
    const inOrder = Array.from(text.matchAll(PLACEHOLDER), ([, n]) => values[Number(n) - 1]);
    const marked = text.replaceAll('?', '\\?').replace(PLACEHOLDER, '?');
    return Object(await trx.raw(marked, inOrder as never)).rows;
  });
}

/** For the argument of `dataSource.transaction(async (manager) => …)`, or a QueryRunner. */
export function fromTypeorm(manager: {
  query(text: string, values: unknown[]): PromiseLike<unknown>;
}): Transaction {
  const run: Run = (text, values) => manager.query(text, values) as Promise<unknown[]>;
  return transactionOf('fromTypeorm', manager, 'query', run);
}

/** For the argument of `sql.begin(async (sql) => …)`. */
export function fromPostgresJs(sql: {
  unsafe(text: string, values: never): PromiseLike<Iterable<unknown>>;
}): Transaction {
  const run: Run = (text, values) => sql.unsafe(text, values as never);
  return transactionOf('fromPostgresJs', sql, 'unsafe', run);
}
