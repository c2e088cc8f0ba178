/** `rowCount` counts the rows returned, which is all that the store's statements need. */
function transactionOf(caller, handle, method, run) {
    if (typeof Object(handle)[method] !== 'function') {
        throw new TypeError(`${caller} takes that library's transaction, which has \`${method}\`.`);
    }
    return {
        async query(text, values = []) {
            const rows = [...(await run(text, [...values]))];
            return { rows, rowCount: rows.length };
        },
    };
}
const PLACEHOLDER = /\$(\d+)/g;
/** For the argument of `prisma.$transaction(async (tx) => …)`. */
export function fromPrisma(tx) {
    const run = (text, values) => tx.$queryRawUnsafe(text, ...values);
    return transactionOf('fromPrisma', tx, '$queryRawUnsafe', run);
}
/** For the argument of `db.transaction(async (tx) => …)`, on any of Drizzle's PostgreSQL drivers. */
export function fromDrizzle(tx) {
    return transactionOf('fromDrizzle', tx, 'execute', async (sql, params) => {
        // Drizzle's `sql` tag would have to be imported. This is all that its dialect asks of a query.
        const query = { getSQL: () => query, toQuery: () => ({ sql, params }) };
        const result = Object(await tx.execute(query));
        return result.rows ?? result;
    });
}
/** For the argument of `db.transaction().execute(async (trx) => …)`. */
export function fromKysely(trx) {
    return transactionOf('fromKysely', trx, 'executeQuery', async (sql, parameters) => {
        const query = { kind: 'RawNode', sqlFragments: [sql], parameters: [] };
        const queryId = { queryId: 'queue-contract' };
        return (await trx.executeQuery({ sql, parameters, query, queryId })).rows;
    });
}
/** For the argument of `knex.transaction(async (trx) => …)`. */
export function fromKnex(trx) {
    return transactionOf('fromKnex', trx, 'raw', async (text, values) => {
        const inOrder = Array.from(text.matchAll(PLACEHOLDER), ([, n]) => values[Number(n) - 1]);
        const marked = text.replaceAll('?', '\\?').replace(PLACEHOLDER, '?');
        return Object(await trx.raw(marked, inOrder)).rows;
    });
}
/** For the argument of `dataSource.transaction(async (manager) => …)`, or a QueryRunner. */
export function fromTypeorm(manager) {
    const run = (text, values) => manager.query(text, values);
    return transactionOf('fromTypeorm', manager, 'query', run);
}
/** For the argument of `sql.begin(async (sql) => …)`. */
export function fromPostgresJs(sql) {
    const run = (text, values) => sql.unsafe(text, values);
    return transactionOf('fromPostgresJs', sql, 'unsafe', run);
}
