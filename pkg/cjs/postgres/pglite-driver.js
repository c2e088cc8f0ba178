"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.pgliteDriver = pgliteDriver;
const driver_js_1 = require("./driver.js");
function pgliteDriver(database) {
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
                throw hasBegun ? error : (0, driver_js_1.toStoreError)(error);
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
