import { toStoreError } from './driver.js';
export function pgliteDriver(database) {
    return {
        ...connectionOf(database),
        hasOneConnection: true,
        isEmbedded: true,
        async transaction(work) {
            let hasBegun = false;
            try {
                return await database.transaction((transaction) => {
                    hasBegun = true;
                    return work(connectionOf(transaction));
                });
            }
            catch (error) {
                throw hasBegun ? error : toStoreError(error);
            }
        },
    };
}
function connectionOf(client) {
    return {
        async query(text, values) {
            const { rows, affectedRows } = await client.query(text, values);
            // As in pg, a SELECT counts the rows that it returns.
            return { rows, rowCount: affectedRows || rows.length };
        },
    };
}
