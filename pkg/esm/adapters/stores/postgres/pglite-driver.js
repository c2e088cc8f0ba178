import { withPlainArray } from './binary-array.js';
import { toStoreError } from './driver.js';
/** It needs no deadlines: there is no network to go silent, and no other session to wait for. */
export function pgliteDriver(database) {
    return {
        hasOneConnection: true,
        isEmbedded: true,
        connect: (work) => work(sessionOf(database)),
        async transaction(work) {
            let hasBegun = false;
            try {
                return await database.transaction((transaction) => {
                    hasBegun = true;
                    return work(sessionOf(transaction));
                });
            }
            catch (error) {
                throw hasBegun ? error : toStoreError(error);
            }
        },
    };
}
function sessionOf(client) {
    return {
        async query({ text, values, parsers }) {
            const options = parsers && { parsers };
            const { rows, affectedRows } = await client.query(text, values?.map(withPlainArray), options);
            // As in pg, a SELECT counts the rows that it returns.
            return { rows, rowCount: affectedRows || rows.length };
        },
    };
}
