"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.pgliteDriver = pgliteDriver;
const binary_array_js_1 = require("./binary-array.js");
const driver_js_1 = require("./driver.js");
/** It needs no deadlines: there is no network to go silent, and no other session to wait for. */
function pgliteDriver(database) {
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
                throw hasBegun ? error : (0, driver_js_1.toStoreError)(error);
            }
        },
    };
}
function sessionOf(client) {
    return {
        async query({ text, values, parsers }) {
            const options = parsers && { parsers };
            const { rows, affectedRows } = await client.query(text, values?.map(binary_array_js_1.withPlainArray), options);
            // As in pg, a SELECT counts the rows that it returns.
            return { rows, rowCount: affectedRows || rows.length };
        },
    };
}
