"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.IN_NO_TRANSACTION = exports.IS_SAME_TRANSACTION = void 0;
exports.transactions = transactions;
exports.queryIn = queryIn;
const binary_array_js_1 = require("./binary-array.js");
const nested_transactions_js_1 = require("./nested-transactions.js");
const read_js_1 = require("./read.js");
const sql_js_1 = require("./sql.js");
const write_js_1 = require("./write.js");
/** How long a transaction may keep its completed job locked, and so from being taken over. */
const LEASES_TO_COMMIT = 3;
const LARGEST_SETTING = 2 ** 31 - 1;
/** On a pool or in autocommit, each statement has a transaction id of its own. */
exports.IS_SAME_TRANSACTION = 'txid_current()::text = $transactionId::text';
exports.IN_NO_TRANSACTION = "This handle is in no transaction. Pass the one that your library gives to the transaction's function.";
/** Always true. It leaves a stricter limit of the server's own as it is. */
const LIMITS_IDLING = `(select set_config('idle_in_transaction_session_timeout', least($idleMs::bigint,
  nullif(${(0, sql_js_1.epochMs)("current_setting('idle_in_transaction_session_timeout')::interval")}, 0)::bigint
)::text, true) <> '')`;
function transactions(database) {
    const { hasOneConnection, isEmbedded } = database.driver;
    function recordsOn(query, guard, leaseMs) {
        const idleMs = Math.min(LEASES_TO_COMMIT * leaseMs, LARGEST_SETTING);
        const limiting = (sql, parameters) => query(sql, { ...parameters, idleMs });
        return {
            read: (wanted) => (0, read_js_1.read)(query, wanted, isEmbedded),
            write: (changes) => (0, write_js_1.write)(limiting, changes, guard),
        };
    }
    return {
        blocksRenewals: hasOneConnection && !isEmbedded,
        run(work, { signal, timeoutMs, leaseMs }) {
            // On one connection the job is locked from the start, and the handler may still idle.
            const guard = hasOneConnection ? 'true' : LIMITS_IDLING;
            // A worker that is alive ends its own transaction first, and so reports the timeout as one.
            const idleMs = timeoutMs + LEASES_TO_COMMIT * leaseMs;
            return database.handlerTransaction((session, query) => work((task) => (0, nested_transactions_js_1.withNesting)(session, task), recordsOn(query, guard, leaseMs)), { signal, idleMs });
        },
        async join(transaction, leaseMs) {
            const query = await queryIn(database, transaction);
            const records = recordsOn(query, `${exports.IS_SAME_TRANSACTION} and ${LIMITS_IDLING}`, leaseMs);
            return {
                ...records,
                async read(wanted, isShared) {
                    const [{ inside }] = await query(`select ${exports.IS_SAME_TRANSACTION} as inside`);
                    if (!inside)
                        throw new TypeError(exports.IN_NO_TRANSACTION);
                    return records.read(wanted, isShared);
                },
            };
        },
    };
}
/**
 * For statements that end in a SELECT, cast every parameter, and write only under
 * IS_SAME_TRANSACTION. Libraries convert values and rename columns in ways of their own, so values
 * cross as text, and a column's name must be one word. Errors stay the library's.
 */
async function queryIn({ schema }, transaction) {
    const { rows } = await transaction.query('select txid_current()::text as id');
    return async (sql, parameters) => {
        const named = { ...parameters, transactionId: rows[0].id };
        const values = [];
        const text = sql
            .replace(/\$([a-z]\w*)/g, (_, key) => `$${values.push((0, sql_js_1.asText)((0, binary_array_js_1.withPlainArray)(named[key])))}::text`)
            .replace(/\bqueue_contract\b/g, `"${schema}"`);
        return (await transaction.query(text, values)).rows;
    };
}
